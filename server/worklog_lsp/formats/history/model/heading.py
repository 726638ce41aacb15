"""An entry's heading: what is meant as one, and what it says even when it is malformed."""

import re
from datetime import date
from typing import NamedTuple

from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.markdown import without_code
from worklog_lsp.text.patterns import lazy_pattern

TYPES = {
    "decision": "a choice between alternatives, with the reason and what was rejected",
    "failure": "something that was tried and did not work, with the cause",
    "gotcha": "a fact about the system that is easy to miss",
    "question": "something that is not settled yet",
}
OLD_TYPES = {"learning": "gotcha", "correction": "decision", "change": "decision"}
#: What we add to the headline of a copy, if its day has that headline already.
UPDATED = lazy_pattern(r" \(updated(?: \d+)?\)$")
PROMOTED = "[promoted]"
HEADLINE_PLACEHOLDER = "headline"
FORM = "#### YYYY-MM-DD | `type` | headline"

_TYPE_WORD = "(?i:" + "|".join([*TYPES, *OLD_TYPES]) + ")"
_SEPARATOR = r"\s*+(?:\\?\||[-–—:](?=\s))"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:\s?(?i:[ap]m)|Z|\s?UTC|[+-]\d\d:?\d\d)?"
_WELL_FORMED = lazy_pattern(r"####\s+(\d{4}-\d\d-\d\d)\s+\|\s+`([a-z]+)`\s+\|\s+(?=\S)")
_LOOSE = lazy_pattern(
    rf"\s*+#*+\s*+[*\[(]*+(?P<date>{DATE_LIKE}|\d[\d./-]*+(?=\s*+(?:\||$))|YYYY-MM-DD)?"
    rf"[*\])]*+(?:[\sT,]*+(?P<time>{_TIME}))?(?:{_SEPARATOR})?\s*+"
    rf"(?:(?P<open>[`'‘’\"“”*\[(]*+)(?P<type>{_TYPE_WORD}\b(?=[`'’\"”*\])]|{_SEPARATOR}|\s*$)"
    rf"|(?<![(\[])[^\W\d][\w-]*+(?=[`'’\"”*\])]*+\s*+\|(?!\s*+`{_TYPE_WORD}`\s*+\|)))"
    rf"(?P<close>[`'‘’\"“”*\])]*+)(?:{_SEPARATOR})?\s*+)?"
)
_MEANT_AS_ENTRY = lazy_pattern(
    rf" {{0,3}}(?:####(?!#)|#{{1,6}}\s*+[*\[]*+{DATE_LIKE}[*\]]*+\s*+\S"
    rf"|#{{1,6}}[^|]*+\|\s*+`?{_TYPE_WORD}`?\s*+\||#{{1,6}}\s*+`{_TYPE_WORD}`\s*+\|"
    rf"|\**+{DATE_LIKE}\**+\s*+\|\s*+`{_TYPE_WORD}`\s*+\|)"
)
_LATE_TYPE = lazy_pattern(rf"([^|]++)\|\s*+`({_TYPE_WORD})`\s*+\|\s*+(?=\S)")
_IN_MID_LINE = lazy_pattern(rf"(?<![#\\\"'“])####\s*+{DATE_LIKE}\s*+\|")
_TAG = lazy_pattern(r"\\?\[promoted\\?\]$", re.IGNORECASE)


class Heading(NamedTuple):
    """Columns are (start, end) pairs in the heading's line."""

    day: date | None
    date_text: str
    date_columns: tuple[int, int]
    type: str
    type_columns: tuple[int, int]
    headline: str
    headline_start: int
    promoted: bool
    #: What is wrong with the form. An invalid date and an unknown type have rules of their own.
    faults: tuple[str, ...] = ()
    time: str = ""
    #: Words between the date and the type, such as the writer's name.
    aside: str = ""


def starts_entry(line: str) -> bool:
    return _MEANT_AS_ENTRY.match(line) is not None


def mid_line_starts(line: str) -> list[int]:
    """The columns at which an entry was appended to a line that had no newline yet."""
    found = (match.start() for match in _IN_MID_LINE.finditer(without_code(line)))
    return [column for column in found if line[:column].strip(" \t>-*")]


def split_tag(text: str) -> tuple[str, bool]:
    text = text.rstrip()
    if text.endswith("]") and (tag := _TAG.search(text)):
        return text[: tag.start()].rstrip(), True
    return text, False


def format_heading(day: date | str, type_: str, headline: str, promoted: bool = False) -> str:
    return f"#### {day} | `{type_}` | {headline}" + (f" {PROMOTED}" if promoted else "")


def read_heading(line: str) -> Heading:
    line, promoted = split_tag(line)
    if good := _WELL_FORMED.match(line):
        start = good.end()
        return Heading(
            parse_loosely(good[1]), good[1], good.span(1), good[2], good.span(2),
            line[start:], start, promoted,
        )  # fmt: skip
    loose = _LOOSE.match(line)
    assert loose, "every part of the pattern is optional"
    date_text, headline = loose["date"] or "", line[loose.end() :]
    if date_text and not loose["type"] and (late := _LATE_TYPE.match(line, loose.end())):
        return Heading(
            parse_loosely(date_text), date_text, loose.span("date"), late[2].lower(), late.span(2),
            line[late.end() :], late.end(), promoted, ("its type must follow its date",),
            loose["time"] or "", late[1].strip(),
        )  # fmt: skip
    return Heading(
        parse_loosely(date_text), date_text, loose.span("date"),
        (loose["type"] or "").lower(), loose.span("type"),
        headline, loose.end(), promoted, _faults(loose, headline), loose["time"] or "",
    )  # fmt: skip


def _faults(loose: re.Match[str], headline: str) -> tuple[str, ...]:
    written_type = loose["type"] or ""
    checks = {
        "it must start with `#### `": not re.match(r"####(?:\s|$)", loose.string),
        "it has no date": not loose["date"],
        "it has a time of day": loose["time"],
        "it has no type": not written_type,
        "its type needs backticks": written_type and loose.group("open", "close") != ("`", "`"),
        "its type must be in lower case": written_type != written_type.lower(),
        "it has no headline": not headline,
    }
    if faults := tuple(fault for fault, holds in checks.items() if holds):
        return faults
    expected = format_heading(loose["date"], written_type, "")
    return () if loose[0].split() == expected.split() else ("its parts need ` | ` between them",)
