"""Giving each part and item one number in all three versions of a merge.

Where both sides took a number, theirs yields. A rebase then brings their next commit, which still
uses the old number, so a row that one side has renumbered is followed to its new number too.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.patterns import lazy_pattern

from ..model.reader import read_worklog
from ..model.worklog import Item, Part, part_references
from .edits import set_counter

_ACCEPTED = lazy_pattern(r"\bitem #(\d{1,9}): (.+?) — ")
_LAST_NUMBER = lazy_pattern(r"\d+(?=\D*$)")

_Moves = dict[int, int]


class Versions(NamedTuple):
    base: Document
    ours: Document
    theirs: Document


class _Numbers:
    """How one version numbers its parts, or its items."""

    def __init__(self, document: Document, noun: str) -> None:
        log = read_worklog(document)
        self.document = document
        self.next = log.next_part if noun == "part" else log.next_item
        records: Sequence[Part | Item] = log.parts if noun == "part" else log.items
        accepted = (_ACCEPTED.search(limit.title) for limit in log.limits if noun == "item")
        names = {int(found[1]): found[2] for found in accepted if found}
        names |= {record.number: record.name for record in records if record.number is not None}
        self.names = {number: " ".join(name.split()) for number, name in names.items()}
        self.uses = {
            mention.span: mention.number for mention in log.mentions if mention.noun == noun
        }
        self.uses |= {
            record.span("#"): record.number for record in records if record.number is not None
        }
        for item in log.items if noun == "part" else ():
            cells = [*part_references(item, "Part"), *part_references(item, "Blocks")]
            self.uses |= {span: int(n) for n, span in cells if n.isdecimal() and len(n) < 10}

    def contexts(self) -> dict[tuple[str, int], int]:
        """Each number by the line around it, where no other line reads the same."""
        found: dict[tuple[str, int], set[int]] = {}
        for line, uses in groupby(sorted(self.uses.items()), lambda use: use[0].line):
            around = re.sub(r"(?<=#)\d+|\s", "", self.document.lines[line])
            for index, (_, number) in enumerate(uses):
                found.setdefault((around, index), set()).add(number)
        return {context: min(numbers) for context, numbers in found.items() if len(numbers) == 1}

    def edits(self, moves: _Moves, lines: set[int]) -> Iterator[Edit]:
        for span, number in self.uses.items():
            digits = _LAST_NUMBER.search(self.document.slice(span))
            if digits and span.line in lines and moves.get(number, number) != number:
                start, end = (span.column + offset for offset in digits.span())
                yield Edit(Span.on(span.line, start, end), str(moves[number]))


def _masked(name: str) -> str:
    """A name may mention another row, whose number has changed as well."""
    return re.sub(r"(?i)\b(item|part)s? #?\d+", r"\1", name)


def _moved(base: _Numbers, side: _Numbers) -> _Moves:
    """The base's numbers that this side has replaced with new ones."""
    names = {number: _masked(name) for number, name in side.names.items()}
    moves: _Moves = {}
    for number, name in sorted(base.names.items()):
        name = _masked(name)
        if name and names.get(number) != name:
            # Two rows that only swapped their names keep their numbers.
            has_grown = side.next > base.next
            same = (n for n in names if names[n] == name and _masked(base.names.get(n, "")) != name)
            if has_grown and (new := next((n for n in same if n not in moves.values()), None)):
                moves[number] = new
    # A resolved item has no row left, so only its mentions show where it went.
    contexts = side.contexts()
    for context, number in base.contexts().items():
        new = contexts.get(context, number)
        if number not in base.names and new > number and new not in side.names:
            moves.setdefault(number, new)
    return moves


def _final_numbers(
    base: _Numbers, ours: _Numbers, theirs: _Numbers
) -> tuple[_Moves, _Moves, _Moves]:
    """The final numbers for the base, for ours and for theirs, where they differ."""
    by_us, by_them = _moved(base, ours), _moved(base, theirs)
    origins = {new: old for old, new in by_them.items()}
    vacated = by_them.keys() - by_us.keys()
    our_new = {
        name: number
        for number, name in ours.names.items()
        if name and (number >= base.next or number in by_us) and number not in by_us.values()
    }
    free = count(max(ours.next, theirs.next))
    final: _Moves = {}
    for number in sorted({n for n in theirs.uses.values() if n < theirs.next}):
        is_inherited = number < base.next and number not in by_them and number not in origins
        origin = origins.get(number, number if is_inherited else None)
        if origin in by_us:
            final[number] = by_us[origin]
        elif is_inherited:
            continue
        elif (name := theirs.names.get(number)) in our_new:
            # Both sides have the same new row, as after a cherry-pick.
            final[number] = our_new.pop(name)
        elif number < ours.next and number not in vacated:
            final[number] = next(free)
    followed = {old: final.get(by_them[old], by_them[old]) for old in vacated}
    return by_us | followed, followed, final


def _renumbered(versions: Versions, noun: str) -> tuple[Versions, list[str]]:
    base, ours, theirs = (_Numbers(version, noun) for version in versions)
    for_base, for_ours, for_theirs = _final_numbers(base, ours, theirs)
    old_lines = {*versions.base.lines}

    def apply(numbers: _Numbers, moves: _Moves) -> Document:
        # A line that the base has already cannot mean a row that a side added.
        lines = numbers.document.lines
        old = {n for n, line in enumerate(lines) if line in old_lines}
        inherited = {n: new for n, new in moves.items() if n < base.next}
        edits = [*numbers.edits(inherited, old), *numbers.edits(moves, {*range(len(lines))} - old)]
        return numbers.document.apply(edits)

    sign = "#" if noun == "item" else ""
    notes = [
        f"both sides took {noun} {sign}{old}, so theirs is now {noun} {sign}{new}."
        for old, new in for_theirs.items()
        if old != new and old >= base.next
    ]
    return Versions(apply(base, for_base), apply(ours, for_ours), apply(theirs, for_theirs)), notes


def agree_on_numbers(versions: Versions) -> tuple[Versions, list[str]]:
    """The versions with one numbering and one counter, and a note on each row that had to yield."""
    versions, on_parts = _renumbered(versions, "part")
    versions, on_items = _renumbered(versions, "item")
    next_item = max(read_worklog(version).next_item for version in (versions.ours, versions.theirs))

    def counted(document: Document) -> Document:
        counter = read_worklog(document).counter
        has_value = counter and counter.value is not None
        return document.apply(set_counter(document, next_item) if has_value else [])

    return Versions(*map(counted, versions)), [*on_parts, *on_items]
