"""From a file to its LOG. A line scan cuts it into entries, which is far faster than parsing it.

After an edit, only the entries that it touched are read again.
"""

from bisect import bisect_left
from operator import attrgetter

from worklog_lsp.project.snapshot import Source
from worklog_lsp.project.workspace import RootState
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, line_finder
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import key

from .entry import Entry
from .entry_text import EntryText
from .heading import mid_line_starts, read_heading, starts_entry
from .log import Log

#: The line and column at which an entry starts, and its lines.
Chunk = tuple[int, int, tuple[str, ...]]
#: A line, a column, and whether an entry begins there or only ends.
_Cut = tuple[int, int, bool]

GROUP_HEADING = lazy_pattern(r"#{1,3}(?:\s|$)")


def _without_citations(lines: list[str], cuts: list[_Cut]) -> list[_Cut]:
    """After a space, a heading that another entry has is a sentence that cites that entry."""

    def opening(number: int, column: int) -> tuple[object, str]:
        heading = read_heading(lines[number][column : column + 200])
        return heading.day, key(heading.headline)[:6]

    known = {opening(number, 0) for number, column, _ in cuts if not column}
    return [
        (number, column, is_entry)
        for number, column, is_entry in cuts
        if not (column and lines[number][column - 1].isspace() and opening(number, column) in known)
    ]


@line_finder
def mid_line_suspects(lines: list[str]) -> list[int]:
    return [n for n, line in enumerate(lines) if "#" in line and "####" in line.lstrip("# ")]


def split_entries(document: Document, first: int = 0, last: int | None = None) -> list[Chunk]:
    """The entries between two lines, at each of which one must begin."""
    lines = document.lines
    hidden, last = scan_blocks(document).hidden, len(lines) if last is None else last
    suspects = {*mid_line_suspects(document)}
    cuts: list[_Cut] = []
    for number in [
        n for n, line in enumerate(lines[first:last], first) if "#" in line or "|" in line
    ]:
        if number in hidden:
            continue
        line = lines[number]
        if line[:5] == "#### " or starts_entry(line):
            cuts.append((number, 0, True))
        elif GROUP_HEADING.match(line):
            cuts.append((number, 0, False))
        if number in suspects:
            cuts += [(number, column, True) for column in mid_line_starts(line)]
    if suspects:
        cuts = _without_citations(lines, cuts)
    chunks = []
    ends = [*cuts[1:], (last, 0, False)]
    for (start, column, is_entry), (stop, stop_column, _) in zip(cuts, ends, strict=False):
        if not is_entry:
            continue
        text = lines[start:stop]
        if stop_column:
            text.append(lines[stop][:stop_column])
        if column:
            text[0] = text[0][column:]
        chunks.append((start, column, tuple(text)))
    return chunks


_LINE = attrgetter("line")


class EntryCache(dict[tuple[str, ...], EntryText]):
    """Readings by their text, so that a keystroke reads only the entry that it changed."""

    def __missing__(self, lines: tuple[str, ...]) -> EntryText:
        text = self[lines] = EntryText(lines)
        return text

    def read(self, document: Document) -> Log:
        if Log not in document.memo:
            log = document.memo[Log] = self._revised(document) or self._whole(document)
            if len(self) > len(log.entries) + 500:
                self.clear()
                self.update((entry.text.lines, entry.text) for entry in log.entries)
        result: Log = document.memo[Log]
        return result

    def _whole(self, document: Document) -> Log:
        entries = self._entries(document)
        return Log(entries, [entry for entry in entries if entry.column])

    def _entries(self, document: Document, first: int = 0, last: int | None = None) -> list[Entry]:
        chunks = split_entries(document, first, last)
        return [Entry(self[text], line, column) for line, column, text in chunks]

    def _revised(self, document: Document) -> Log | None:
        """The earlier LOG with the edited entries read again, unless the edit reaches further."""
        edited = document.edited_range
        if edited is None or Log not in edited.memo:
            return None
        shift, was_hidden = edited.shift, edited.memo[scan_blocks].hidden
        hidden = {
            n + shift * (n >= edited.start)
            for n in was_hidden
            if not edited.start <= n < edited.old_stop
        }
        if (
            mid_line_suspects(document)
            or edited.memo[mid_line_suspects]
            or hidden
            != {n for n in scan_blocks(document).hidden if not edited.start <= n < edited.stop}
        ):
            return None
        old: Log = edited.memo[Log]
        entries = old.entries
        above, below = (bisect_left(entries, n, key=_LINE) for n in (edited.start, edited.old_stop))
        first = entries[above - 1].line if above else 0
        last = entries[below].line + shift if below < len(entries) else None
        start, added = max(above - 1, 0), self._entries(document, first, last)
        if shift:
            moved = (Entry(entry.text, entry.line + shift, 0) for entry in entries[below:])
            return Log([*entries[:start], *added, *moved])
        return old.replacing(start, below, added)


@memoized
def entry_cache(_: RootState) -> EntryCache:
    return EntryCache()


def log_of(source: Source) -> Log:
    return entry_cache(source.project.state).read(source.document)
