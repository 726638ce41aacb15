"""An entry at its place in a LOG."""

from datetime import date

from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.secrets import without_secrets

from .entry_text import EntryText


class Entry:
    """An entry's text at its place in one LOG."""

    __slots__ = ("column", "line", "text")

    def __init__(self, text: EntryText, line: int, column: int) -> None:
        self.text = text
        self.line = line
        #: Above 0 only for an entry that was begun in the middle of a line.
        self.column = column

    @property
    def day(self) -> date | None:
        return self.text.day

    @property
    def type(self) -> str:
        return self.text.heading.type

    @property
    def headline(self) -> str:
        return self.text.heading.headline

    @property
    def promoted(self) -> bool:
        return self.text.heading.promoted

    @property
    def stop(self) -> int:
        return self.line + self.text.length

    @property
    def lines(self) -> tuple[str, ...]:
        return self.text.lines[: self.text.length]

    @property
    def order(self) -> tuple[date, int, int]:
        """Older first; on one date, as they stand in the file."""
        return self.text.day or date.min, self.line, self.column

    def precedes(self, other: "Entry") -> bool:
        """Whether it is earlier by date or by place. A colleague's time zone may be a day ahead."""
        return self.order < other.order or self.line < other.line

    @property
    def label(self) -> str:
        return f"{self.day or 'undated'} {quoted(self.headline)}"

    @property
    def citation(self) -> str:
        """What a `supersedes:` line says to mean this entry."""
        return f"{self.day} {without_secrets(self.headline)}"

    def place(self, span: Span) -> Span:
        """A span within the entry, as a span of the file."""
        shift = 0 if span.line else self.column
        line = self.line + span.line
        return Span(line, span.column + shift, line, span.end_column + shift)

    def in_heading(self, start: int, end: int) -> Span:
        return self.place(Span.on(0, start, end))

    @property
    def heading_span(self) -> Span:
        return self.in_heading(0, len(self.text.lines[0].rstrip()))

    @property
    def headline_span(self) -> Span:
        start = self.text.heading.headline_start
        return self.in_heading(start, start + len(self.headline))

    @property
    def span(self) -> Span:
        last = self.text.length - 1
        end = len(self.text.lines[last]) + (0 if last else self.column)
        return Span(self.line, self.column, self.line + last, end)
