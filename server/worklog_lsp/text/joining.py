"""Several files read as one text, and the way back from a place in that text to its file."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, EditedRange, Position, Span


class JoinedFile(NamedTuple):
    path: Path
    document: Document
    #: Lines that no file has, and that separate this file from the one above.
    lead: tuple[str, ...] = ()


class Joined:
    """An empty line follows each file. Usually that is the line after its final newline."""

    def __init__(self, files: Sequence[JoinedFile], earlier: "Joined | None" = None) -> None:
        self.files = files
        #: The line on which each file's own text starts.
        self._starts: list[int] = []
        lines: list[str] = []
        for _, document, lead in files:
            lines += lead
            self._starts.append(len(lines))
            lines += document.lines
            if lines[-1]:
                lines.append("")
        ends = [files[0].document.newline] * len(lines)
        ends[-1] = ""
        self.document = Document(lines, ends)
        self.document.memo[JoinedFile] = self._stop(0)
        self.document.edited_range = self._edited_since(earlier) if earlier else None

    def _edited_since(self, earlier: "Joined") -> EditedRange | None:
        """The lines that differ from the earlier text. A reader need not read the others again."""
        if len(self.files) != len(earlier.files):
            return None
        changed = [n for n, file in enumerate(self.files) if file != earlier.files[n]]
        if len(changed) != 1:
            return None
        index = changed[0]
        file, old = self.files[index], earlier.files[index]
        start, stop = self._starts[index] - len(file.lead), self._stop(index)
        own = file.document.edited_range
        is_next = own and own.memo is old.document.memo and file.lead == old.lead
        if own and is_next and own.stop < len(file.document.lines):
            start, stop = self._starts[index] + own.start, self._starts[index] + own.stop
        shift = len(self.document.lines) - len(earlier.document.lines)
        return EditedRange(earlier.document.memo, start, stop - shift, stop)

    def _stop(self, index: int) -> int:
        if index + 1 == len(self.files):
            return len(self.document.lines)
        return self._starts[index + 1] - len(self.files[index + 1].lead)

    def _index_at(self, line: int) -> int:
        index = bisect_right(self._starts, line) - 1
        return index + (line >= self._stop(index) and index + 1 < len(self.files))

    def _within(self, index: int, position: Position) -> Position:
        line = position.line - self._starts[index]
        return Position(0, 0) if line < 0 else self.files[index].document.clamp(line, position[1])

    @cached_property
    def _indexes(self) -> dict[Path, int]:
        return {file.path: index for index, file in enumerate(self.files)}

    def lines_of(self, path: Path) -> range | None:
        index = self._indexes.get(path)
        return None if index is None else range(self._starts[index], self._stop(index))

    def locate(self, span: Span) -> tuple[Path, Span]:
        """The file in which a span starts, and the span within that file."""
        index = self._index_at(span.line)
        ends = (*self._within(index, span.start), *self._within(index, span.end))
        return self.files[index].path, Span(*ends)

    def split(self, edits: Iterable[Edit]) -> dict[Path, list[Edit]]:
        """The edits by file.

        New text goes to the file where its edit starts; a removal may span files.
        """
        found = defaultdict(list)
        for span, text in edits:
            for index in range(self._index_at(span.line), self._index_at(span.end_line) + 1):
                path, document, _ = self.files[index]
                own = Span(*self._within(index, span.start), *self._within(index, span.end))
                if text and span.line - self._starts[index] >= len(document.lines):
                    text = self.document.newline + text
                if text or own.start != own.end:
                    found[path].append(
                        Edit(own, text.replace(self.document.newline, document.newline))
                    )
                text = ""
        return found


def first_file_length(document: Document) -> int:
    """How many lines are from the first file.

    For a text that was not joined, that is all of them.
    """
    length: int = document.memo.get(JoinedFile, len(document.lines))
    return length
