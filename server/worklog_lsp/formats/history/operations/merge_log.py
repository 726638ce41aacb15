"""Merging two LOGs entry by entry, where git's union merge goes line by line and loses some."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from worklog_lsp.text.document import Document
from worklog_lsp.text.merging import conflict, pick, united
from worklog_lsp.text.pairing import are_alike

from ..model.entry_text import EntryText
from ..model.heading import PROMOTED, split_tag
from ..model.reader import split_entries

#: An entry's date and headline, and a count among those that share them. None is the preamble.
_Key = tuple[str, int] | None


class _Piece(NamedTuple):
    """An entry, with the comments and group headings that stand above it."""

    above: tuple[str, ...]
    entry: EntryText | None
    below: tuple[str, ...] = ()

    @property
    def lines(self) -> tuple[str, ...]:
        body = self.entry.lines[: self.entry.length] if self.entry else ()
        return (*self.above, *body, *self.below)

    @property
    def content(self) -> tuple[str, str]:
        around = "".join("".join(self.above + self.below).split())
        return around, self.entry.fingerprint if self.entry else ""


def _trimmed(lines: list[str]) -> tuple[str, ...]:
    kept = [number for number, line in enumerate(lines) if line.strip()]
    return tuple(lines[kept[0] : kept[-1] + 1]) if kept else ()


def _pieces(document: Document) -> dict[_Key, _Piece]:
    chunks, lines = split_entries(document), document.lines
    cursor = chunks[0][0] if chunks else len(lines)
    while chunks and cursor and "worklog-ignore:" in lines[cursor - 1]:
        cursor -= 1
    preamble = lines[:cursor] + ([lines[cursor][: chunks[0][1]]] if chunks and chunks[0][1] else [])
    pieces: dict[_Key, _Piece] = {None: _Piece(_trimmed(preamble), None)}
    seen: Counter[str] = Counter()
    key: _Key = None
    for line, _, text in chunks:
        entry, above = EntryText(text), _trimmed(lines[cursor:line])
        gap = ("",) if above and not lines[line - 1].strip() else ()
        key = entry.identity, seen[entry.identity]
        seen[entry.identity] += 1
        pieces[key] = _Piece(above + gap, entry)
        cursor = line + entry.length
    if below := _trimmed(lines[cursor:]):
        pieces[key] = pieces[key]._replace(below=("", *below))
    return pieces


def _follow_reworded(base: dict[_Key, _Piece], side: dict[_Key, _Piece]) -> dict[_Key, _Piece]:
    """Give an entry whose heading changed the key that it has in the base."""
    renamed = {}
    following = dict(pairwise(base))
    previous: _Key = None
    for key, piece in side.items():
        expected = following.get(previous) if key else None
        if (
            key not in base
            and expected
            and expected not in side
            and _is_alike(base[expected], piece)
        ):
            key = expected
        renamed[key] = piece
        previous = key
    return renamed


def _is_alike(old: _Piece, new: _Piece) -> bool:
    a, b = old.entry, new.entry
    if a is None or b is None:
        return False
    same_body = bool(a.normalized_body) and a.normalized_body == b.normalized_body
    return same_body or (a.day == b.day and are_alike(a.headline_terms, b.headline_terms))


def _conflict(ours: _Piece | None, theirs: _Piece | None) -> list[str]:
    return conflict(ours.lines if ours else (), theirs.lines if theirs else ())


def _is_promoted(piece: _Piece | None) -> bool:
    return bool(piece and piece.entry and piece.entry.heading.promoted)


def _with_tag(piece: _Piece, promoted: bool) -> _Piece:
    if piece.entry is None or _is_promoted(piece) == promoted:
        return piece
    heading, *body = piece.entry.lines
    heading = f"{heading.rstrip()} {PROMOTED}" if promoted else split_tag(heading)[0]
    return piece._replace(entry=EntryText((heading, *body)))


def _merged(
    base: _Piece | None, ours: _Piece | None, theirs: _Piece | None
) -> Iterator[_Piece | None]:
    """What stands in the result for one key; None stands for a conflict."""
    if ours is None or theirs is None:
        present = ours or theirs
        if present and base is None:
            yield present
        elif present and base and present.content != base.content:
            yield None
        elif present and base and present.entry and base.entry:
            # One side removed it, as a repair may. A promotion on the other side still counts.
            yield from (
                [present] if present.entry.heading.promoted > base.entry.heading.promoted else []
            )
        return
    (our_frame, our_entry), (their_frame, their_entry) = ours.content, theirs.content
    base_frame, base_entry = base.content if base else ("", None)
    if our_entry != their_entry and base is None:
        yield from (ours, theirs)
    elif our_entry != their_entry and base_entry not in (our_entry, their_entry):
        yield None
    else:
        # Lines and all: one side may have repaired a heading's form, which no fingerprint shows.
        ours_as_before = (
            base is not None and _with_tag(base, _is_promoted(ours)).lines == ours.lines
        )
        takes_theirs = our_entry == base_entry and (their_entry != base_entry or ours_as_before)
        frame = theirs if our_frame == base_frame and their_frame != base_frame else ours
        if base_frame not in (our_frame, their_frame) and our_frame != their_frame:
            old = base or _Piece((), None)
            above = united(old.above, ours.above, theirs.above)
            frame = _Piece((*above,), None, (*united(old.below, ours.below, theirs.below),))
        promoted = pick(_is_promoted(base), _is_promoted(ours), _is_promoted(theirs))
        yield _with_tag(frame._replace(entry=(theirs if takes_theirs else ours).entry), promoted)


def merge_logs(base: Document, ours: Document, theirs: Document) -> tuple[Document, int]:
    """The merged LOG, and how many conflicts are marked in it. Their new entries follow ours."""
    old = _pieces(base)
    left, right = (_follow_reworded(old, _pieces(side)) for side in (ours, theirs))
    lines: list[str] = []
    conflicts = 0
    for key in {**left, **right}:
        for piece in _merged(old.get(key), left.get(key), right.get(key)):
            conflicts += piece is None
            block = piece.lines if piece else _conflict(left.get(key), right.get(key))
            lines += [*block, ""] if block else []
    ends = [ours.newline] * (len(lines) - 1) + [""]
    return Document(lines or [""], ends, ours.bom), conflicts
