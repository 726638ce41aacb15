"""Line 1 of a work log, and the slug that it shares with the file's name."""

import re
from typing import Literal, NamedTuple

from worklog_lsp.text.dates import DATE_LIKE, parse_iso
from worklog_lsp.text.document import Span
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import slugify, typos

FOLDER = "docs/worklogs"
SLUG_PATTERN = r"[a-z0-9]+(?:-[a-z0-9]+)*"
MAX_LENGTH = 40
_COMMAND_WORDS = ("new", "update", "close")


def slug_fault(slug: str) -> str:
    """The part of the slug rule that it breaks, if any. Follows "it"."""
    if not re.fullmatch(SLUG_PATTERN, slug):
        advice = f", as in `{slugify(slug)}`" if slugify(slug) else ""
        return f"must be lower-case ASCII letters and digits, joined by single hyphens{advice}"
    if len(slug) > MAX_LENGTH:
        return f"has more than {MAX_LENGTH} characters"
    return "is a command word (new, update or close)" if slug in _COMMAND_WORDS else ""


PREFIX = "<!-- Work log: status="
ACTIVE_FORM = f"{PREFIX}active slug=<slug> created=YYYY-MM-DD -->"
CLOSED_FORM = f"{PREFIX}closed slug=<slug> created=YYYY-MM-DD closed=YYYY-MM-DD -->"

_DATE = "[0-9]{4}-[0-9]{2}-[0-9]{2}"
_ACTIVE = lazy_pattern(f"{PREFIX}active slug={SLUG_PATTERN} created={_DATE} -->")
_CLOSED = lazy_pattern(f"{PREFIX}closed slug={SLUG_PATTERN} created={_DATE} closed={_DATE} -->")
_MARK = lazy_pattern(r"\s*<!\s*[-–—]+\s*work[\s_-]*log\b(?!-ignore)\s*:?", re.IGNORECASE)
_FIELD = lazy_pattern(
    rf"\b(status|slug|created|closed)\s*[=:]\s*?[\"'“]?((?:\s*{DATE_LIKE}(?!\S*:))"
    r"|\s*(?!\w+\s*=)(?:(?!-->)[^\s\"'”,;])*)[\"'”]?[,;]?",
    re.IGNORECASE,
)
_END = lazy_pattern(r"(?<![-–—])[-–—]++\s*+>|→")

Verdict = Literal["active", "closed", "malformed"]


class StatusLine(NamedTuple):
    verdict: Verdict
    #: It is meant as a status line, however it is spelt.
    is_marked: bool
    values: dict[str, str]
    spans: dict[str, Span]
    #: What else the line says.
    extra: str = ""


def is_marked(line: str) -> bool:
    return _MARK.match(line) is not None


def format_status_line(name: str, created: object, closed: object = None) -> str:
    if closed:
        return f"{PREFIX}closed slug={name} created={created} closed={closed} -->"
    return f"{PREFIX}active slug={name} created={created} -->"


def read_status_line(line: str) -> StatusLine:
    forms: dict[Verdict, re.Pattern[str]] = {"active": _ACTIVE, "closed": _CLOSED}
    verdict: Verdict = next((name for name in forms if forms[name].fullmatch(line)), "malformed")
    mark = _MARK.match(line)
    if mark is None or (len(line) > 1000 and verdict == "malformed"):
        return StatusLine(verdict, False, {}, {})
    values: dict[str, str] = {}
    spans: dict[str, Span] = {}
    rest, cursor = [], mark.end()
    for field in _FIELD.finditer(line, mark.end()):
        if (name := field[1].lower()) not in values:
            values[name] = field[2].strip()
            spans[name] = Span.on(0, field.end(2) - len(values[name]), field.end(2))
            rest.append(line[cursor : field.start()])
            cursor = field.end()
    extra = _END.sub(" ", " ".join([*rest, line[cursor:]]))
    return StatusLine(verdict, True, values, spans, " ".join(extra.split()).strip("-–— "))


def line_meant(line: str, name: str) -> str | None:
    """The status line that this one is, but for a few typos outside its dates."""
    days = re.findall(_DATE, line[:200])
    if len(days) not in (1, 2) or slug_fault(name) or not all(map(parse_iso, days)):
        return None
    meant = format_status_line(name, *days)
    return meant if typos(line[:200], meant) <= 4 else None
