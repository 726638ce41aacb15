"""Reading a BRIEF: its header, its sections and the claims in them."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import NamedTuple

from worklog_lsp.text.blocks import CONFLICT_MARKER, scan_blocks
from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.markdown import Heading, Structure, heading_key, joined, read_structure
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import normal

from .heading import TYPES

RECENT_DAYS = 14
NO_ENTRIES = "no entries yet"


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    spellings: re.Pattern[str]
    types: tuple[str, ...]
    cap: int
    overflow: str


RECENT = Section("Recent (last 14 days)", re.compile(r"recent\b"), (*TYPES,), 10, "")
DEAD_ENDS = Section(
    "Don't retry (dead ends)",
    re.compile(r"(dont|do not) retry\b|dead ends\b"),
    ("failure",),
    15,
    '…{} more: grep LOG.md for "| `failure` |"',
)
CONSTRAINTS = Section(
    "Constraints in force",
    re.compile(r"constraints?\b"),
    ("decision", "gotcha"),
    10,
    "…{} more in LOG.md",
)
QUESTIONS = Section(
    "Open questions", re.compile(r"(open )?questions?\b"), ("question",), 5, "…{} more"
)
SECTIONS = (RECENT, DEAD_ENDS, CONSTRAINTS, QUESTIONS)

_DATED = lazy_pattern(rf"[*_`\[(]*+({DATE_LIKE})[*_`\])]*+(?:\s*+(?:--|[-–—−:|：]))?\**\s*+")
_DATED_AT_END = lazy_pattern(rf"[(\[]({DATE_LIKE})[)\]]\.?$")
_LABEL = lazy_pattern(rf"[*_`]*+({'|'.join(TYPES)})[*_`]*+\s*+[:：][*_]*+\s*+", re.IGNORECASE)
_OVERFLOW = lazy_pattern(
    r"[\s*_(-]*+(?:…|\.{3}|\+)\s*+(?:and\s)?\d+\s+more\b(?:.*\b(?:log|grep)\b|(?:\W++\w++){0,3}\W*$)",
    re.IGNORECASE,
)
_THROUGH = lazy_pattern(rf"\bthrough[\s:*_`>]++({DATE_LIKE})", re.IGNORECASE)
_HEADER_PHRASE = lazy_pattern(
    rf"built (?:from|through)|LOG\.md\W+through|through\W+\d|{NO_ENTRIES}|log it|n.t edit|not edit|"
    r"edit this|this file|merge conflict|either side|regenerate|from LOG|^\W*(?:file|LOG)\W*$",
    re.IGNORECASE,
)
_COMMENT = lazy_pattern(r"<!--(?:(?!<!--).)*?-->")
_POINTER = lazy_pattern(r"(?<=\])\([^()\s]*+\)|\bLOG\.md(?::|#L)\d+")


@dataclass(frozen=True, eq=False)
class Claim:
    line: int
    stop: int
    span: Span
    heading: Heading | None
    section: Section | None
    day: date | None
    date_span: Span | None
    #: All that follows the date; then the type that it starts with, and the text after that.
    wording: str
    label: str
    unlabelled: str

    @cached_property
    def text(self) -> str:
        """What it claims: a comment claims nothing, nor does the address of a link."""
        return _POINTER.sub("", _COMMENT.sub("", self.unlabelled)).strip()


class Brief(NamedTuple):
    header: Span | None
    through: date | None
    through_span: Span | None
    says_empty: bool
    sections: list[tuple[Heading, Section | None]]
    claims: list[Claim]
    header_lines: list[int]


def _section_named(heading: Heading | None) -> Section | None:
    key = heading_key(heading.text) if heading else ""
    return next((section for section in SECTIONS if section.spellings.match(key)), None)


@memoized
def read_brief(document: Document) -> Brief:
    structure, lines = read_structure(document), document.lines
    sections = [(heading, _section_named(heading)) for heading in structure.headings]
    if (
        sections
        and sections[0][1] is None
        and (sections[0][0].level == 1 or "brief" in sections[0][0].text.lower())
    ):
        del sections[0]
    body_start = sections[0][0].line if sections else len(lines)
    header_lines = [
        line
        for start, stop in sorted([*structure.paragraphs, *structure.quotes])
        for line in range(start, min(stop, body_start))
        if _HEADER_PHRASE.search(lines[line]) or _through_on(lines, line)
    ]
    blocks = [(item.line, item.text_stop, item.column) for item in structure.items]
    blocks += [(start, stop, 0) for start, stop in [*structure.paragraphs, *structure.quotes]]
    skipped = set(header_lines)
    claims = [
        claim
        for start, stop, column in sorted(blocks)
        for run in _runs(lines, start, stop, skipped)
        if (claim := _claim(document, structure, run, column * (run.start == start), body_start))
    ]
    through_span = next(filter(None, (_through_on(lines, line) for line in header_lines)), None)
    return Brief(
        document.line_span(through_span.line if through_span else header_lines[0])
        if header_lines
        else None,
        parse_loosely(document.slice(through_span)) if through_span else None,
        through_span,
        any(NO_ENTRIES in lines[line].lower() for line in header_lines),
        sections,
        claims,
        header_lines,
    )


def _through_on(lines: list[str], line: int) -> Span | None:
    """The header's date. The line above may have been wrapped just before it."""
    is_wrapped = line and lines[line - 1].rstrip().lower().endswith("through")
    lead = "through " if is_wrapped else ""
    found = _THROUGH.search(lead + lines[line])
    return Span.on(line, found.start(1) - len(lead), found.end(1) - len(lead)) if found else None


def unrecognized_texts(document: Document) -> list[str]:
    """What is no claim, and yet no part of a BRIEF: code, and remarks within the header."""
    brief, structure, lines = read_brief(document), read_structure(document), document.lines
    blocks = scan_blocks(document)
    comments = (comment for comment in blocks.comments if comment.start not in blocks.unclosed)
    markers = (line for conflict in blocks.conflicts for line in conflict.markers)
    unread = structure.hidden - {
        *markers,
        *(line for comment in comments for line in range(*comment)),
    }
    sentences = re.split(r"(?<=[.!?])\s+", joined([lines[n] for n in brief.header_lines]))
    return [
        *(
            sentence
            for sentence in sentences
            if sentence and not _HEADER_PHRASE.search(normal(sentence))
        ),
        *(lines[n].strip() for n in sorted(unread) if lines[n].strip(" \t`~-")),
    ]


def _runs(lines: list[str], start: int, stop: int, skipped: set[int]) -> list[range]:
    """A block's claims. Markdown joins an overflow line, or a dated line, to the one above."""
    runs: list[range] = []
    for line in range(start, stop):
        text = lines[line]
        if line in skipped or _OVERFLOW.match(text) or CONFLICT_MARKER.match(text):
            continue
        dated = _DATED.match(text.lstrip("•–— "))
        if runs and runs[-1].stop == line and not dated:
            runs[-1] = range(runs[-1].start, line + 1)
        else:
            runs.append(range(line, line + 1))
    return runs


def _claim(
    document: Document, structure: Structure, run: range, column: int, body_start: int
) -> Claim | None:
    first = document.lines[run.start]
    column = len(first) - len(first[column:].lstrip(" \t\u00a0>•–—"))
    wording = joined([first[column:], *document.lines[run.start + 1 : run.stop]])
    if not _COMMENT.sub("", wording).strip():
        return None
    date_span = None
    if dated := _DATED.match(first, column):
        date_span, wording = Span.on(run.start, *dated.span(1)), wording[len(dated[0]) :].lstrip()
    elif dated := _DATED_AT_END.search(document.lines[run.stop - 1].rstrip()):
        date_span, wording = (
            Span.on(run.stop - 1, *dated.span(1)),
            wording[: -len(dated[0])].rstrip(),
        )
    label = _LABEL.match(wording)
    heading = structure.heading_above(run.start) if run.start > body_start else None
    return Claim(
        run.start,
        run.stop,
        Span(run.start, column, *document.line_span(run.stop - 1).end),
        heading,
        _section_named(heading),
        parse_loosely(dated[1]) if dated else None,
        date_span,
        wording,
        label[1].lower() if label else "",
        wording[label.end() :] if label else wording,
    )
