"""Between the core's code points and the protocol's columns, which count in the client's units."""

from bisect import bisect_right
from typing import NamedTuple

from lsprotocol import types

from worklog_lsp.text.document import BOM, Document, Position, Span

#: Each unit's size, and how many units of byte order mark the codec adds.
_UNITS = {"utf-8": (1, 0), "utf-16": (2, 1), "utf-32": (4, 1)}


class Positions(NamedTuple):
    document: Document
    encoding: str
    #: Editors hide a file's byte order mark. One that sends it counts it too.
    counts_bom: bool = False

    def _units(self, text: str) -> int:
        if text.isascii():
            return len(text)
        size, mark = _UNITS[self.encoding]
        return len(text.encode(self.encoding, "surrogatepass")) // size - mark

    def _offset(self, line: int) -> int:
        return self._units(BOM) if line == 0 and self.counts_bom and self.document.bom else 0

    def character(self, line: int, column: int) -> int:
        """For a line that the document has."""
        text = self.document.lines[line]
        units = min(column, len(text)) if text.isascii() else self._units(text[:column])
        return units if line else units + self._offset(line)

    def plain(self, position: Position) -> dict[str, int]:
        line, column = self.document.clamp(*position)
        return {"line": line, "character": self.character(line, column)}

    def position(self, position: Position) -> types.Position:
        return types.Position(**self.plain(position))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.start), self.position(span.end))

    def read(self, position: types.Position) -> Position:
        """A column past the end of its line means that end, never the next line."""
        if position.line >= len(self.document.lines):
            return self.document.end
        text = self.document.lines[position.line]
        units = max(position.character - self._offset(position.line), 0)
        column = min(units, len(text))
        if not text.isascii():
            column = bisect_right(range(column + 1), units, key=lambda n: self._units(text[:n])) - 1
        return Position(position.line, column)

    def read_range(self, range_: types.Range) -> Span:
        start, end = sorted((self.read(range_.start), self.read(range_.end)))
        return Span(*start, *end)
