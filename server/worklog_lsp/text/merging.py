"""What the three-way merges of all formats share."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, TypeVar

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
    for tag, a, b, c, d in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if tag == "equal":
            yield from ours[a:b]
            continue
        # A line of the base that only one side still has was changed or deleted by the other.
        for lines, other in ((ours[a:b], theirs), (theirs[c:d], ours)):
            yield from (each for each in lines if each not in base or each in other)


def saved_like(lines: Sequence[str], base: Document, ours: Document, theirs: Document) -> Document:
    """The lines with the sides' line ends, byte order mark and final newline."""
    newline = pick(base.newline, ours.newline, theirs.newline)
    has_final_newline = pick(not base.lines[-1], not ours.lines[-1], not theirs.lines[-1])
    lines = [*lines, ""] if has_final_newline or not lines else [*lines]
    ends = [newline] * (len(lines) - 1) + [""]
    return Document(lines, ends, pick(base.bom, ours.bom, theirs.bom))
