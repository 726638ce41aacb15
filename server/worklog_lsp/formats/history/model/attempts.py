"""Lines of a LOG that are meant as entries, and are too far from the form to be read as any."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Document, line_finder
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

from .entry import Entry
from .entry_text import EntryText
from .heading import TYPES, starts_entry
from .log import Log

_GAP = r"[*_`\])]*+\s*+(?:[|:–—]|-(?=\s))?[*_]*+\s*+"
_OPENING = lazy_pattern(
    rf"(?P<marker>[-*+]\s|\d+[.)]\s|#++)?\s*+(?:[*_`\[(]*+(?P<date>{DATE_LIKE}){_GAP})?"
    rf"(?:[*_`\[(]*+(?P<type>{'|'.join(TYPES)})(?=[*_`\])]*+\s*+[|:–—-]|[`\])]){_GAP})?",
    re.IGNORECASE,
)
_DATE = lazy_pattern(DATE_LIKE)
_GROUP_MARKS = ("# ", "## ", "### ")


_read = lru_cache(maxsize=4096)(EntryText)


class Attempt(NamedTuple):
    line: int
    date: str
    type: str
    headline: str


@line_finder
def _group_headings(lines: list[str]) -> list[int]:
    return [n for n, line in enumerate(lines) if "#" in line and line.startswith(_GROUP_MARKS)]


def _outside_entries(document: Document, log: Log) -> set[int]:
    """The lines above the first entry, and from each heading that only groups entries."""
    hidden, found = scan_blocks(document).hidden, set[int]()
    starts = (n for n in _group_headings(document) if not starts_entry(document.lines[n]))
    for start in (n for n in [0, *starts] if n not in found and not (n and n in hidden)):
        index = bisect_right(log.entries, start - 1, key=attrgetter("line"))
        found.update(
            range(
                start, log.entries[index].line if index < len(log.entries) else len(document.lines)
            )
        )
    return found - hidden


@memoized
def subsections(document: Document) -> list[Entry]:
    """Each heading that starts no entry but has text below it, read as if it did start one."""
    lines, hidden, found = document.lines, scan_blocks(document).hidden, []
    starts = [n for n in _group_headings(document) if n not in hidden]
    for start, limit in zip(starts, [*starts[1:], len(lines)], strict=False):
        below = range(start + 1, limit)
        stop = next((n for n in below if n not in hidden and starts_entry(lines[n])), limit)
        if not starts_entry(lines[start]) and (text := _read((*lines[start:stop],))).numbered_body:
            found.append(Entry(text, start, 0))
    return found


def attempted_entries(document: Document, log: Log) -> Iterator[Attempt]:
    lines, outside = document.lines, _outside_entries(document, log)
    written = [n for n in sorted(outside) if lines[n].strip()]
    for number, following in zip(written, [*written[1:], None], strict=False):
        line, opening = lines[number], _OPENING.match(lines[number])
        assert opening, "every part of the pattern is optional"
        marker, day, type_ = (opening[name] or "" for name in ("marker", "date", "type"))
        if marker.startswith("#"):
            # A dated heading with nothing but entries below it is their group's.
            has_body = (
                following and {*range(number, following)} <= outside and lines[following][0] != "#"
            )
            is_meant = type_ or (has_body and len(marker) > 1 and _DATE.search(line))
        else:
            is_meant = day and (marker or type_)
        if is_meant:
            yield Attempt(number, day, type_.lower(), line[opening.end() :].strip())
