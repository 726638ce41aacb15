"""One fast pass that finds what is not prose: fences, comments and merge conflicts.

Every reader asks this scan what is code, so the formats cannot disagree about it.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import NamedTuple

from worklog_lsp.text.document import Document, line_finder
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

MAX_LINE_LENGTH = 10_000

_OPENER = lazy_pattern(r"( *)((?:(?:[-*+]|\d{1,9}[.)]) {1,4})*)(`{3,}(?!.*`)|~{3,}|<!--)")
_LIST_MARKERS = lazy_pattern(r" *(?:(?:[-*+]|\d{1,9}[.)]) {1,4})+")
_ONE_MARKER = lazy_pattern(r"\S+ +")
_RESUMING_HEADING = lazy_pattern(r"#{2,6}\s")
_STARTS_BLOCK = lazy_pattern(r" *(?:#{1,6}(?:\s|$)|>|([-*_])(?: *\1){2,} *$)")
CONFLICT_MARKER = lazy_pattern(r"(?:<{7}|>{7}|\|{7})(?: |$)|={7}\s*$")
#: A comment that only keeps git's merge from joining two LOG entries. A long LOG has thousands, so
#: this scan passes them over, and the reader of an entry leaves them out.
MERGE_MARK = lazy_pattern(r"[ \t]*<!-- entry:([0-9a-f]{6}) -->[ \t]*")
_MOST_LINES_IN_A_LIST_ITEM = 200


class Block(NamedTuple):
    start: int
    stop: int


class Conflict(NamedTuple):
    """`markers` holds each marker's line; a conflict half resolved by hand lacks some."""

    markers: tuple[int, ...]
    complete: bool


@dataclass(slots=True)
class Blocks:
    fences: list[Block] = field(default_factory=list)
    comments: list[Block] = field(default_factory=list)
    unclosed: list[int] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    overlong: list[int] = field(default_factory=list)
    #: Lines that hold no prose: all of the above, and of a conflict its markers.
    hidden: set[int] = field(default_factory=set)


@line_finder
def _marked_lines(lines: list[str]) -> list[int]:
    """The lines that could open or close a block. Most files lack most of the marks."""
    whole = "".join(lines)
    marks = [mark for mark in ("<", ">", "```", "~~~") if mark in whole]
    found = {number for mark in marks for number, line in enumerate(lines) if mark in line}
    return sorted(number for number in found if not MERGE_MARK.fullmatch(lines[number]))


@line_finder
def _overlong_lines(lines: list[str]) -> list[int]:
    if max(map(len, lines), default=0) <= MAX_LINE_LENGTH:
        return []
    return [number for number, line in enumerate(lines) if len(line) > MAX_LINE_LENGTH]


@memoized
def scan_blocks(document: Document) -> Blocks:
    return _Scanner(document).scan()


class _Scanner:
    def __init__(self, document: Document) -> None:
        self.lines = document.lines
        self.blocks = Blocks(overlong=_overlong_lines(document))
        self.marked = _marked_lines(document)
        self.openers: set[int] = set()
        # For each opening character, the shortest opener that nothing further down closes.
        self.unclosable: dict[str, int] = {}

    def scan(self) -> Blocks:
        lines, blocks = self.lines, self.blocks
        blocks.hidden.update(blocks.overlong)
        outer_markers = []
        for number in self.marked:
            if number in blocks.hidden:
                continue
            if CONFLICT_MARKER.match(lines[number]):
                outer_markers.append(number)
            elif opener := _OPENER.match(lines[number].expandtabs(4)):
                self._read_block(number, opener)
        self._read_conflicts(outer_markers)
        return blocks

    def _read_block(self, start: int, opener: re.Match[str]) -> None:
        indent, markers, mark = len(opener[1]), opener[2], opener[3]
        margin = self._margin(start, indent)
        if indent - margin > 3:
            return
        if markers:
            margin = indent + len(markers)
        stop = self._stop_in_list(start, mark, margin) if margin else self._stop(start, mark)
        if stop is None:
            self.blocks.unclosed.append(start)
            stop = self._next_heading(start)
        elif mark == "<!--" and stop == start + 1 and (markers or self._has_prose(start)):
            return
        (self.blocks.comments if mark == "<!--" else self.blocks.fences).append(Block(start, stop))
        self.openers.add(start)
        self.blocks.hidden.update(range(start, stop))

    def _has_prose(self, comment_line: int) -> bool:
        _, closer, rest = self.lines[comment_line].rpartition("-->")
        return bool(closer and rest.strip())

    def _margin(self, line: int, indent: int) -> int:
        """The content column of the list item that holds `line`, or 0 outside a list."""
        # Text further left ends the item, unless it lazily continues a paragraph above it.
        lazy_depth = indent
        for number in range(line - 1, max(line - _MOST_LINES_IN_A_LIST_ITEM, -1), -1):
            if indent < 2:
                break
            text = self.lines[number].expandtabs(4)
            depth = len(text) - len(text.lstrip(" "))
            starts_block = number in self.blocks.hidden or bool(_STARTS_BLOCK.match(text))
            if starts_block or not text.strip():
                indent = min(indent, lazy_depth)
            if not text.strip() or depth >= indent:
                continue
            is_inside_block = number in self.blocks.hidden and number not in self.openers
            if not is_inside_block and (markers := _LIST_MARKERS.match(text)):
                columns = [found.end() for found in _ONE_MARKER.finditer(markers[0])]
                if fitting := [column for column in columns if column <= indent]:
                    return fitting[-1]
                indent = depth
            elif starts_block:
                indent = depth
            else:
                lazy_depth = min(depth, lazy_depth)
        return 0

    def _closes(self, number: int, mark: str, margin: int) -> bool:
        text = self.lines[number].expandtabs(4)
        if mark == "<!--":
            return "-->" in text
        content = text.strip(" ")
        depth = len(text) - len(text.lstrip(" "))
        return depth - margin < 4 and content.startswith(mark) and not content.strip(mark[0])

    def _stop(self, start: int, mark: str) -> int | None:
        if len(mark) >= self.unclosable.get(mark[0], MAX_LINE_LENGTH + 1):
            return None
        first = bisect_right(self.marked, start) - (mark == "<!--")
        for index in range(first, len(self.marked)):
            if self._closes(self.marked[index], mark, 0):
                return self.marked[index] + 1
        self.unclosable[mark[0]] = len(mark)
        return None

    def _stop_in_list(self, start: int, mark: str, margin: int) -> int:
        """A block in a list item ends with the item, so it can swallow nothing."""
        for number in range(start + (mark != "<!--"), len(self.lines)):
            if number > start and self.lines[number].expandtabs(4)[:margin].strip(" "):
                return number
            if self._closes(number, mark, margin):
                return number + 1
        return len(self.lines)

    def _next_heading(self, start: int) -> int:
        following = range(start + 1, len(self.lines))
        headings = (n for n in following if _RESUMING_HEADING.match(self.lines[n]))
        return next(headings, len(self.lines))

    def _read_conflicts(self, outer_markers: list[int]) -> None:
        lines, blocks = self.lines, self.blocks
        pending = outer_markers[::-1]
        while pending:
            start = pending.pop()
            opens = lines[start][0] == "<"
            if opens and pending and lines[pending[-1]][0] == ">":
                inside = range(start, pending.pop() + 1)
                markers = tuple(n for n in inside if CONFLICT_MARKER.match(lines[n]))
                shape = "".join(lines[n][0] for n in markers)
                blocks.conflicts.append(Conflict(markers, shape in ("<=>", "<|=>")))
            elif lines[start][7:].strip():
                # A bare row of `<` or `>` with no partner is decoration.
                blocks.conflicts.append(Conflict((start,), complete=False))
        blocks.hidden.update(n for conflict in blocks.conflicts for n in conflict.markers)
