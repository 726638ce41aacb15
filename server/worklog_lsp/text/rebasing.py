"""Putting a user's unsaved typing on top of what someone else has written meanwhile."""

from bisect import bisect_right
from collections.abc import Callable

from worklog_lsp.text.diff import Hunk, hunks_between
from worklog_lsp.text.document import Document


def own_lines(document: Document) -> list[str]:
    """Without the final newline, which editors add as they load a file."""
    return document.lines[: document.line_count]


def rebased(saved: Document, typed: Document, other: Document) -> Document:
    """Both sides' changes to `saved`. Where they meet there is no conflict: both texts are kept."""
    base, sides = own_lines(saved), (own_lines(typed), own_lines(other))
    hunks = sorted((hunk, side) for side in (0, 1) for hunk in hunks_between(base, sides[side]))
    lines: list[str] = []
    done, shifts, index = 0, [0, 0], 0
    while index < len(hunks):
        start = stop = hunks[index][0].start
        starts = [start + shift for shift in shifts]
        while index < len(hunks) and _continues(base, hunks[index - 1][0], stop, hunks[index][0]):
            hunk, side = hunks[index]
            stop, shifts[side], index = max(stop, hunk.stop), hunk.new_stop - hunk.stop, index + 1
        mine, theirs = (sides[n][starts[n] : stop + shifts[n]] for n in (0, 1))
        lines += [*base[done:start], *_both(base[start:stop], mine, theirs)]
        done = stop
    return Document.of(typed.newline.join([*lines, *base[done:], ""]))


def without_deletions(saved: Document, other: Document) -> Document:
    """`other`, with the saved lines put back wherever it has fewer in their place."""
    base, lines = own_lines(saved), own_lines(other)
    for start, stop, new_start, new_stop in reversed(hunks_between(base, lines)):
        if stop - start > new_stop - new_start:
            lines[new_start:new_stop] = _joined(base[start:stop], lines[new_start:new_stop])
    return Document.of(other.newline.join([*lines, ""]))


def _continues(base: list[str], last: Hunk, stop: int, hunk: Hunk) -> bool:
    """A diff can put one and the same insertion above a blank line or below it."""
    both_insert = last.start == last.stop and hunk.start == hunk.stop
    return hunk.start <= stop or (both_insert and not any(map(str.strip, base[stop : hunk.start])))


def _both(base: list[str], mine: list[str], theirs: list[str]) -> list[str]:
    if base in (mine, theirs):
        return theirs if mine == base else mine
    # What one side has changed or deleted goes from the other side too.
    gone = {*filter(str.strip, base)} - {*mine}.intersection(theirs)
    mine, theirs = ([line for line in side if line not in gone] for side in (mine, theirs))
    if _holds(theirs, mine) or _holds(mine, theirs):
        return _joined(theirs if _holds(theirs, mine) else mine)
    shared = {*filter(str.strip, base)}
    mine = [line for line in mine if line not in shared]
    # The user's new blocks go last, since the other side's may be committed by now.
    cut = next((n for n, line in enumerate(mine) if line.startswith("#")), len(mine))
    above = mine[:cut] if any(map(str.strip, mine[:cut])) else []
    return _joined(above, theirs, mine[cut:])


def _holds(whole: list[str], part: list[str]) -> bool:
    """Blank lines aside."""
    have, wanted = ("\n".join(["", *filter(str.strip, lines), ""]) for lines in (whole, part))
    return wanted in have


def _joined(*pieces: list[str]) -> list[str]:
    """With one blank line where two pieces have several, or a heading would have none."""
    lines: list[str] = []
    for piece in filter(None, pieces):
        first = next((n for n, line in enumerate(piece) if line.strip()), len(piece))
        has_gap = bool(lines) and not lines[-1].strip()
        needs_gap = first > 0 or (bool(lines) and piece[0].startswith("#"))
        lines += [*([""] if needs_gap and not has_gap else []), *piece[first:]]
    return lines


def line_mapping(old: Document, new: Document) -> Callable[[int], int | None]:
    """Where each line of the old text is in the new one, if it is there unchanged."""
    hunks = hunks_between(own_lines(old), own_lines(new))

    def moved(line: int) -> int | None:
        index = bisect_right(hunks, line, key=lambda hunk: hunk.start)
        if not index:
            return line
        hunk = hunks[index - 1]
        return None if line < hunk.stop else line + hunk.new_stop - hunk.stop

    return moved
