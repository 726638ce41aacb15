"""What the three-way merges of all formats share."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document

T = TypeVar("T")


class Merged(NamedTuple):
    document: Document
    #: How many conflicts are marked in the document.
    conflicts: int = 0
    #: What the merge decided, and the user would not expect.
    notes: tuple[str, ...] = ()


def pick(base: object, ours: T, theirs: T) -> T:
    """The side that changed; ours if both did."""
    return theirs if ours == base else ours


def clash(base: object, ours: object, theirs: object) -> bool:
    """Whether both sides changed it, and differently."""
    return ours != theirs and base not in (ours, theirs)


def conflict(ours: Sequence[str], theirs: Sequence[str]) -> list[str]:
    return ["<<<<<<< ours", *ours, "=======", *theirs, ">>>>>>> theirs"]


def united(base: Sequence[str], ours: Sequence[str], theirs: Sequence[str]) -> Iterator[str]:
    """What either side wrote, each line in its place."""
    cursor, in_base, in_ours, in_theirs = 0, {*base}, {*ours}, {*theirs}
    for start, stop, their_start, their_stop in hunks_between([*ours], [*theirs]):
        yield from ours[cursor:start]
        cursor = stop
        # A line of the base that only one side still has was changed or deleted by the other.
        yield from (key for key in ours[start:stop] if key not in in_base or key in in_theirs)
        yield from (
            key for key in theirs[their_start:their_stop] if key not in in_base or key in in_ours
        )
    yield from ours[cursor:]


def saved_like(lines: Sequence[str], base: Document, ours: Document, theirs: Document) -> Document:
    """The lines with the sides' line ends, byte order mark and final newline."""
    newline = pick(base.newline, ours.newline, theirs.newline)
    has_final_newline = pick(not base.lines[-1], not ours.lines[-1], not theirs.lines[-1])
    lines = [*lines, ""] if has_final_newline or not lines else [*lines]
    ends = [newline] * (len(lines) - 1) + [""]
    return Document(lines, ends, pick(base.bom, ours.bom, theirs.bom))
