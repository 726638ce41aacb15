"""Pipe tables, read from raw lines so that every cell has a span and none is dropped."""

import unicodedata
from collections.abc import Container, Sequence
from itertools import pairwise
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.escape import for_cell
from worklog_lsp.text.markdown import without_code
from worklog_lsp.text.patterns import lazy_pattern

_PIPE = lazy_pattern(r"\|(?<!\\\|)")
# One picture, two columns wide: a sign in its emoji form or with a skin tone, or several joined.
_PICTURE = "[\u2190-\u2bff\U0001f300-\U0001faff]"
_FORM = "[\ufe0f\U0001f3fb-\U0001f3ff]"
_EMOJI = lazy_pattern(
    f"{_PICTURE}{_FORM}*(?:\u200d{_PICTURE}{_FORM}*)+|{_PICTURE}{_FORM}+|.\ufe0f\u20e3?"
)
_DELIMITER = lazy_pattern(r"[\s|:]*+[-–—][-–—\s|:]*+")


class Cell(NamedTuple):
    raw: str
    #: All that is between its two pipes, and where that begins.
    room: str
    line: int
    column: int

    @property
    def text(self) -> str:
        return self.raw.replace("\\|", "|")

    @property
    def span(self) -> Span:
        start = self.column + (self.room.find(self.raw) if self.raw else min(1, len(self.room)))
        return Span.on(self.line, start, start + len(self.raw))

    @property
    def outer_span(self) -> Span:
        return Span.on(self.line, self.column, self.column + len(self.room))


class Row(NamedTuple):
    line: int
    cells: tuple[Cell, ...]


class Table(NamedTuple):
    header: Row
    rows: tuple[Row, ...]
    stop: int
    padded: bool


def split_row(document: Document, line: int, ignoring: Container[int] = ()) -> Row:
    """Split at each unescaped pipe, except those in the columns `ignoring`."""
    text = document.lines[line]
    pipes = [pipe.start() for pipe in _PIPE.finditer(text) if pipe.start() not in ignoring]
    if not pipes or text[: pipes[0]].strip():
        pipes.insert(0, -1)
    if text[pipes[-1] + 1 :].strip():
        pipes.append(len(text))
    cells = [
        Cell((room := text[left + 1 : right]).strip(), room, line, left + 1)
        for left, right in pairwise(pipes)
    ]
    return Row(line, tuple(cells))


def pipes_in_code(text: str) -> list[int]:
    if "`" not in text:
        return []
    blanked = without_code(text)
    return [pipe.start() for pipe in _PIPE.finditer(text) if blanked[pipe.start()] != "|"]


def read_tables(document: Document, start: int, stop: int, hidden: Container[int]) -> list[Table]:
    """A row that a blank line cuts off from its table still belongs to it."""
    lines = document.lines
    groups: list[list[int]] = []
    for line in range(start, stop):
        text = lines[line]
        if line in hidden or "|" not in text or _is_delimiter(text):
            continue
        is_header = line + 1 < stop and _is_delimiter(lines[line + 1])
        has_border = text.lstrip().startswith("|")
        if is_header or (has_border and not groups):
            groups.append([line])
        elif groups and (has_border or _continues_borderless(lines, groups[-1], line)):
            groups[-1].append(line)
    return [_table(document, group) for group in groups]


def _is_delimiter(text: str) -> bool:
    return "|" in text and _DELIMITER.fullmatch(text) is not None


def _continues_borderless(lines: list[str], group: list[int], line: int) -> bool:
    adjacent = group[-1] == line - 1 or _is_delimiter(lines[line - 1])
    return adjacent and len(_PIPE.findall(lines[line])) >= 2


def _table(document: Document, group: list[int]) -> Table:
    header, *rows = (split_row(document, line) for line in group)
    stop = group[-1] + 1
    if not rows and stop < len(document.lines) and _is_delimiter(document.lines[stop]):
        stop += 1
    stretched = any(display_width(cell.room) > display_width(cell.raw) + 2 for cell in header.cells)
    return Table(header, tuple(rows), stop, stretched)


def display_width(text: str) -> int:
    if text.isascii():
        return len(text)
    text = _EMOJI.sub("  ", text)
    visible = (char for char in text if unicodedata.category(char) not in ("Mn", "Cf"))
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in visible)


def _fill(raw: str, width: int) -> str:
    text = f" {raw} " if raw else " "
    return text + " " * (width - display_width(text))


def _room(table: Table, column: int) -> int:
    return display_width(table.header.cells[column].room) if table.padded else 0


def format_row(document: Document, table: Table, values: Sequence[str]) -> str:
    """A new row in the table's own style, compact or padded."""
    cells = (_fill(for_cell(v), _room(table, n)) for n, v in enumerate(values))
    header = document.lines[table.header.line]
    return header[: len(header) - len(header.lstrip())] + "|" + "|".join(cells) + "|"


def set_cells(document: Document, table: Table, row: Row, values: dict[int, str]) -> list[Edit]:
    """Write text into columns of a row, lengthening the row if it is short."""
    filled = {n: _fill(for_cell(v), _room(table, n)) for n, v in values.items()}
    edits = [
        Edit(row.cells[n].outer_span, text) for n, text in filled.items() if n < len(row.cells)
    ]
    if added := range(len(row.cells), max(values, default=-1) + 1):
        text = document.lines[row.line]
        closed = text.rstrip().endswith("|") and not text.rstrip().endswith("\\|")
        cells = "".join(filled.get(n, _fill("", _room(table, n))) + "|" for n in added)
        end = len(text.rstrip()) if closed else len(text)
        edits.append(Edit(Span.at(row.line, end), cells if closed else " |" + cells))
    return edits
