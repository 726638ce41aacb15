"""The decisions, limits and findings of work logs and worksheets, as stretches of lines."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from worklog_lsp.formats import worklog, worksheet
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worksheet.model import DECISIONS, FINDINGS, read_worksheet
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.patterns import lazy_pattern

_DATE = rf"{DATE_LIKE}\s*(?:\(part \w+\)\s*)?"
_SEPARATOR = r"[:—–-]+(?:\s+|$)"
# In a worksheet a date is bookkeeping only if it is set apart. Otherwise it is among the words.
_OPENING = lazy_pattern(rf"(?:\[[ xX]\]\s+)?(?:{_DATE}(?:{_SEPARATOR}|$))?")
_DATED_OPENING = lazy_pattern(rf"(?:{_DATE}(?:{_SEPARATOR})?)?")
_NEW_POINT = lazy_pattern(r"\s*(?:[-*+]\s+|\d+[.)]\s+|#+\s+|(?=\*\*[^*]+\*\*))")
_LABEL = lazy_pattern(r"^\*\*(?:([^*:]+):\*\*|([^*:]+)\*\*:)")


class Passage(NamedTuple):
    #: That of the entry which it would become.
    type: str
    start: int
    stop: int
    #: What stands before its words.
    opening: re.Pattern[str] = _OPENING


Passages = Callable[[Source], Iterable[Passage]]


def _in_worksheet(source: Source) -> Iterator[Passage]:
    sheet, structure = read_worksheet(source.document), read_structure(source.document)
    blocks = [(item.line, item.stop) for item in structure.items if not item.depth]
    # A heading within a section is a passage with its reasons, unless it only dates those below.
    own = {section.heading for section in sheet.sections}
    titled = [
        (heading.line, heading.stop)
        for heading in reversed(structure.headings)
        if heading not in own and not _OPENING.fullmatch(heading.text)
    ]
    for start, stop in [*blocks, *titled, *structure.paragraphs]:
        if type_ := {DECISIONS: "decision", FINDINGS: "gotcha"}.get(sheet.section_at(start)):
            yield Passage(type_, start, stop)


def _in_worklog(source: Source) -> Iterator[Passage]:
    log = read_worklog(source.document)
    yield from (Passage("decision", note.line, note.stop, _DATED_OPENING) for note in log.decisions)
    yield from (Passage("gotcha", note.line, note.stop, _DATED_OPENING) for note in log.limits)


PASSAGES: dict[FileKind, Passages] = {
    worksheet.WORKSHEET: _in_worksheet,
    worklog.WORKLOG: _in_worklog,
}


def points_in(lines: list[str]) -> list[str]:
    """Each heading, bullet, labelled field or paragraph, on one line."""
    points = [""]
    for line in lines:
        if opening := _NEW_POINT.match(line):
            points.append(_LABEL.sub(r"\1\2:", line[opening.end() :]))
        elif line.strip():
            points[-1] += f" {line.strip()}"
        else:
            points.append("")
    return [point.strip() for point in points if point.strip()]
