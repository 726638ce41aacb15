"""Carrying a decision or finding into the project's history."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from textwrap import dedent
from typing import NamedTuple

from worklog_lsp.formats import worklog, worksheet
from worklog_lsp.formats.common.fixes import MANUAL
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.history.model.heading import TYPES
from worklog_lsp.formats.history.operations.init import with_history
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worksheet.model import DECISIONS, FINDINGS, read_worksheet
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Span
from worklog_lsp.text.markdown import read_structure, without_code
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.workflows.adding import add_entry

_DATE = rf"{DATE_LIKE}\s*(?:\(part \w+\)\s*)?"
_SEPARATOR = r"[:—–-]+(?:\s+|$)"
# In a worksheet a date is bookkeeping only if it is set apart. Otherwise it is among the words.
_OPENING = lazy_pattern(rf"(?:\[[ xX]\]\s+)?(?:{_DATE}(?:{_SEPARATOR}|$))?")
_DATED_OPENING = lazy_pattern(rf"(?:{_DATE}(?:{_SEPARATOR})?)?")
_NEW_POINT = lazy_pattern(r"\s*(?:[-*+]\s+|\d+[.)]\s+|#+\s+|(?=\*\*[^*]+\*\*))")
_LABEL = lazy_pattern(r"^\*\*(?:([^*:]+):\*\*|([^*:]+)\*\*:)")
_HEADLINE_LENGTH = 120


class Record(NamedTuple):
    type: str
    start: int
    stop: int
    #: What stands before its words.
    opening: re.Pattern[str] = _OPENING


Records = Callable[[Source], Iterable[Record]]


def _in_worksheet(source: Source) -> Iterator[Record]:
    sheet, structure = read_worksheet(source.document), read_structure(source.document)
    blocks = [(item.line, item.stop) for item in structure.items if not item.depth]
    # A heading within a section is a record with its reasons, unless it only dates those below.
    own = {section.heading for section in sheet.sections}
    titled = [
        (each.line, each.stop)
        for each in reversed(structure.headings)
        if each not in own and not _OPENING.fullmatch(each.text)
    ]
    for start, stop in [*blocks, *titled, *structure.paragraphs]:
        if type_ := {DECISIONS: "decision", FINDINGS: "gotcha"}.get(sheet.section_at(start)):
            yield Record(type_, start, stop)


def _in_worklog(source: Source) -> Iterator[Record]:
    log = read_worklog(source.document)
    yield from (Record("decision", note.line, note.stop, _DATED_OPENING) for note in log.decisions)
    yield from (Record("gotcha", note.line, note.stop, _DATED_OPENING) for note in log.limits)


RECORDS: dict[FileKind, Records] = {
    worksheet.WORKSHEET: _in_worksheet,
    worklog.WORKLOG: _in_worklog,
}


def _points(lines: list[str]) -> list[str]:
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


def promote_to_log(source: Source, record: Record, type_: str) -> Change:
    lines, own = source.document.lines, range(record.start, record.stop)
    fences = [range(*each) for each in scan_blocks(source.document).fences if each.start in own[1:]]
    code = [dedent("\n".join(lines[each.start : each.stop])) for each in fences]
    prose = ["" if any(n in each for each in fences) else lines[n] for n in own]
    first, *bullets = _points(prose) or [""]
    opening = record.opening.match(first)
    headline = first[opening.end() :] if opening else first
    if len(headline) > _HEADLINE_LENGTH and (
        end := re.search(r"(?<!\.\w)[.;]\s", without_code(headline))
    ):
        headline, bullets = headline[: end.start()], [headline[end.end() :], *bullets]
    files = [source.relative]
    return with_history(
        source.project,
        lambda project: add_entry(
            project, type_, headline, bullets=bullets, files=files, _fences=code
        ),
    )


def actions(source: Source, span: Span, records: Records) -> Iterator[Action]:
    for record in records(source):
        if record.start <= span.line < record.stop:
            # A decision is one. What was found may as well be a failure, or an open question.
            types = [record.type, *(TYPES if record.type != "decision" else ())]
            for type_ in dict.fromkeys(types):
                build = partial(promote_to_log, source, record, type_)
                yield Action(f"Promote to LOG as a {type_}", MANUAL, build, f"to-log:{type_}")
            return
