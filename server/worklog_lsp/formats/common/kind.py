"""What a format tells the analysis about one kind of file."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import (
    Action,
    Completion,
    HoverTarget,
    Lens,
    LineHint,
    Link,
    Severity,
    Symbol,
)
from worklog_lsp.text.blocks import Block
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.markdown import read_structure

from .rule import Raised, Rule


def _nothing(*_: object) -> tuple[()]:
    return ()


def block_at(source: Source, line: int) -> Block:
    """The list item that starts on a line, or else the run of lines around it."""
    document = source.document
    for item in read_structure(document).items_in(line, line + 1):
        return Block(item.line, item.stop)
    start, stop = line, line + 1
    while (
        document.lines[line].lstrip().startswith("|") and start and "|" in document.lines[start - 1]
    ):
        start -= 1
    while stop < len(document.lines) and document.lines[stop].strip():
        stop += 1
    return Block(start, stop)


@dataclass(frozen=True, eq=False)
class FileKind:
    name: str
    #: Whether a path, relative to the root, is in this kind's place.
    owns: Callable[[Project, str], bool]
    find: Callable[[Project], Iterable[Path]]
    rules: Sequence[Rule]
    #: Any other file belongs to its own language's server, and gets only this kind's own rules.
    is_markdown: bool = True
    #: False for a file in our place that follows some other convention.
    recognises: Callable[[Source], bool] = lambda _: True
    #: Whether a file that is not there is checked as an empty one.
    may_be_absent: Callable[[Project], bool] = lambda _: False
    #: No finding is more severe than this, unless a setting says so.
    worst: Severity = Severity.ERROR
    #: Leaves out the findings that only follow from another.
    review: Callable[[Source, list[Raised]], list[Raised]] = lambda _, raised: raised
    #: Why the file must not be written, if it must not.
    write_refusal: Callable[[Source], str] = lambda _: ""
    #: What an ignore comment above a line covers.
    block_at: Callable[[Source, int], Block] = block_at
    conflict_fixes: Callable[[Source, Sequence[int]], Sequence[Action]] = _nothing
    completions: Callable[[Source, Position], Iterable[Completion]] = _nothing
    target: Callable[[Source, Position], HoverTarget | None] = lambda _source, _position: None
    actions: Callable[[Source, Span], Iterable[Action]] = _nothing
    symbols: Callable[[Source], Iterable[Symbol]] = _nothing
    links: Callable[[Source], Iterable[Link]] = _nothing
    marks: Callable[[Source, Span], Iterable[LineHint]] = _nothing
    lenses: Callable[[Source], Iterable[Lens]] = _nothing
