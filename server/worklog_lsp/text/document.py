"""An immutable text, held as lines, and the spans and edits that refer to it."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, Self

from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

BOM = "\ufeff"
# Only these end a line in Markdown and in the protocol; `str.splitlines` knows eight more.
_LINE_END = lazy_pattern(r"(\r\n|\r|\n)")


class Position(NamedTuple):
    """Both count from 0, the column in code points."""

    line: int
    column: int


class Span(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int

    @classmethod
    def on(cls, line: int, start: int, end: int) -> Self:
        # This is called for every cell and todo, and `cls(…)` would add a Python call.
        return tuple.__new__(cls, (line, start, line, end))

    @classmethod
    def at(cls, line: int, column: int = 0) -> Self:
        return cls(line, column, line, column)

    @property
    def start(self) -> Position:
        return Position(self.line, self.column)

    @property
    def end(self) -> Position:
        return Position(self.end_line, self.end_column)

    def contains(self, position: Position) -> bool:
        return self.start <= position <= self.end

    def shares_line(self, other: "Span") -> bool:
        return self.line <= other.end_line and other.line <= self.end_line


class Edit(NamedTuple):
    span: Span
    text: str


def _split(text: str) -> tuple[list[str], list[str]]:
    if "\r" not in text:
        lines = text.split("\n")
        return lines, ["\n"] * (len(lines) - 1) + [""]
    pieces = _LINE_END.split(text)
    return pieces[::2], [*pieces[1::2], ""]


class EditedRange(NamedTuple):
    """What was read from an earlier text, and which lines differ from it.

    Lines `start` to `old_stop` of that text have become lines `start` to `stop`.
    """

    memo: dict[object, Any]
    start: int
    old_stop: int
    stop: int

    @property
    def shift(self) -> int:
        return self.stop - self.old_stop

    def followed_by(self, start: int, old_stop: int, stop: int) -> "EditedRange":
        further = max(old_stop - self.stop, 0)
        new_stop = self.stop + further + stop - old_stop
        return EditedRange(self.memo, min(self.start, start), self.old_stop + further, new_stop)


class Document:
    """`lines[n] + ends[n]` is line n. After a final newline comes one more, empty, line."""

    __slots__ = ("_size", "bom", "edited_range", "ends", "lines", "memo")

    def __init__(self, lines: list[str], ends: list[str], bom: bool = False) -> None:
        self.lines = lines
        self.ends = ends
        self.bom = bom
        self.memo: dict[object, Any] = {}
        self.edited_range: EditedRange | None = None
        self._size: int | None = None

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(*_split(text.removeprefix(BOM)), bom=text.startswith(BOM))

    @property
    def text(self) -> str:
        """The whole text as it would be saved, with its byte order mark."""
        return (BOM if self.bom else "") + self.raw(0, len(self.lines))

    @property
    def size(self) -> int:
        """In characters, without the line ends."""
        if self._size is None:
            self._size = sum(map(len, self.lines))
        return self._size

    @property
    def newline(self) -> str:
        return self.ends[0] or "\n"

    @property
    def line_count(self) -> int:
        """The lines that a person would count."""
        return len(self.lines) - (self.lines[-1] == "")

    @property
    def end(self) -> Position:
        return Position(len(self.lines) - 1, len(self.lines[-1]))

    def same_as(self, other: "Document") -> bool:
        return self.lines == other.lines and self.ends == other.ends

    def raw(self, start: int, stop: int) -> str:
        return "".join(map(str.__add__, self.lines[start:stop], self.ends[start:stop]))

    def slice(self, span: Span) -> str:
        whole_lines = self.raw(span.line, span.end_line)
        return (whole_lines + self.lines[span.end_line][: span.end_column])[span.column :]

    def line_span(self, line: int) -> Span:
        """The line without the white space around it."""
        text = self.lines[line]
        end = len(text.rstrip())
        return Span.on(line, min(end, len(text) - len(text.lstrip())), end)

    def block_span(self, start: int, stop: int) -> Span:
        return Span(start, 0, stop - 1, len(self.lines[stop - 1]))

    def content_end(self, start: int, stop: int) -> int:
        """`stop`, moved up past blank lines."""
        while stop > start and not self.lines[stop - 1].strip():
            stop -= 1
        return stop

    def clamp(self, line: int, column: int) -> Position:
        if line >= len(self.lines):
            return self.end
        return Position(line, min(column, len(self.lines[line])))

    def apply(self, edits: Iterable[Edit]) -> "Document":
        """Apply edits that do not overlap. Insertions at one place keep their order."""
        ordered = sorted(edits, key=lambda edit: edit.span)
        if not ordered:
            return self
        # Starting a line early lets a lone CR there meet a new LF.
        first = max(ordered[0].span.line - 1, 0)
        cursor = Position(first, 0)
        pieces = []
        for span, text in ordered:
            if span.start < cursor:
                raise ValueError(f"edits overlap on line {span.line + 1}")
            pieces += [self.slice(Span(*cursor, *span.start)), text]
            cursor = span.end
        last = cursor.line
        pieces += [self.lines[last][cursor.column :], self.ends[last]]
        new_lines, new_ends = _split("".join(pieces))
        if self.ends[last]:
            del new_lines[-1], new_ends[-1]
        lines, ends = self.lines.copy(), self.ends.copy()
        lines[first : last + 1] = new_lines
        ends[first : last + 1] = new_ends
        edited, changed = Document(lines, ends, self.bom), (first, last + 1, first + len(new_lines))
        edited._size = (
            self.size + sum(map(len, new_lines)) - sum(map(len, self.lines[first : last + 1]))
        )
        if self.memo:
            edited.edited_range = EditedRange(self.memo, *changed)
        elif self.edited_range:
            edited.edited_range = self.edited_range.followed_by(*changed)
        return edited


def line_finder(select: Callable[[list[str]], list[int]]) -> Callable[[Document], list[int]]:
    """`select` judges each line by itself, so after an edit it is shown only the changed ones."""

    @memoized
    def find(document: Document) -> list[int]:
        changed_range = document.edited_range
        if changed_range is None or find not in changed_range.memo:
            return select(document.lines)
        old, shift = changed_range.memo[find], changed_range.shift
        changed = select(document.lines[changed_range.start : changed_range.stop])
        return [
            *old[: bisect_left(old, changed_range.start)],
            *(changed_range.start + number for number in changed),
            *(number + shift for number in old[bisect_left(old, changed_range.old_stop) :]),
        ]

    return find
