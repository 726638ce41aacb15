"""Small edits that turn one document into another."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, Position, Span

# difflib's cost is quadratic, so a longer stretch is first cut at the lines that are unique.
_MOST_LINES_TO_MATCH = 100
_CONTEXT = 3


class Hunk(NamedTuple):
    """Lines `start` to `stop` of the old text are lines `new_start` to `new_stop` of the new."""

    start: int
    stop: int
    new_start: int
    new_stop: int


def whole_lines(document: Document) -> list[str]:
    """Each line with its line end."""
    return list(map(str.__add__, document.lines, document.ends))[: document.line_count]


def edits_between(before: Document, after: Document) -> list[Edit]:
    old, new = whole_lines(before), whole_lines(after)
    hunks = hunks_between(old, new)
    if hunks and hunks[-1][0] > 0 and hunks[-1][1] == len(old):
        # Neovim adds a blank line for an edit past the last line, so start on the line above.
        old_start, old_stop, new_start, new_stop = hunks.pop()
        hunks.append(Hunk(old_start - 1, old_stop, new_start - 1, new_stop))
    return [
        _narrow(start, "".join(old[start:stop]), "".join(new[new_start:new_stop]))
        for start, stop, new_start, new_stop in hunks
    ]


def hunks_between(old: list[str], new: list[str]) -> list[Hunk]:
    return [*_hunks(old, new, Hunk(0, len(old), 0, len(new)), depth=3)]


def patch_lines(old: list[str], new: list[str]) -> Iterator[str]:
    """The hunks of a unified diff of whole lines. difflib's own takes quadratic time."""
    groups: list[list[Hunk]] = []
    for hunk in hunks_between(old, new):
        if not groups or hunk.start - groups[-1][-1].stop > 2 * _CONTEXT:
            groups.append([])
        groups[-1].append(hunk)
    for group in groups:
        first, last = group[0], group[-1]
        above, below = min(_CONTEXT, first.start), min(_CONTEXT, len(old) - last.stop)
        cursor = first.start - above
        before = _range(cursor, last.stop + below)
        yield f"@@ -{before} +{_range(first.new_start - above, last.new_stop + below)} @@\n"
        for start, stop, new_start, new_stop in group:
            yield from (f" {line}" for line in old[cursor:start])
            yield from (f"-{line}" for line in old[start:stop])
            yield from (f"+{line}" for line in new[new_start:new_stop])
            cursor = stop
        yield from (f" {line}" for line in old[cursor : cursor + below])


def _range(start: int, stop: int) -> str:
    return f"{start + (stop > start)}" + ("" if stop - start == 1 else f",{stop - start}")


def _hunks(old: list[str], new: list[str], within: Hunk, depth: int) -> Iterator[Hunk]:
    a, b = old[within.start : within.stop], new[within.new_start : within.new_stop]
    head = _shared_count(a, b)
    tail = _shared_count(a[head:][::-1], b[head:][::-1])
    a, b = a[head : len(a) - tail], b[head : len(b) - tail]
    top, new_top = within.start + head, within.new_start + head
    if a and b and max(len(a), len(b)) <= _MOST_LINES_TO_MATCH:
        for tag, start, stop, new_start, new_stop in SequenceMatcher(
            None, a, b, autojunk=False
        ).get_opcodes():
            if tag != "equal":
                yield Hunk(top + start, top + stop, new_top + new_start, new_top + new_stop)
    elif a and b and depth and (anchors := _unique_matches(a, b)):
        start = new_start = 0
        for stop, new_stop in [*anchors, (len(a), len(b))]:
            between = Hunk(top + start, top + stop, new_top + new_start, new_top + new_stop)
            yield from _hunks(old, new, between, depth - 1)
            start, new_start = stop + 1, new_stop + 1
    elif a or b:
        yield Hunk(top, top + len(a), new_top, new_top + len(b))


def _unique_matches(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The longest run, in order, of the lines that each text has once: a patience diff."""
    in_old, in_new = Counter(old), Counter(new)
    places = {line: n for n, line in enumerate(new) if in_new[line] == in_old[line] == 1}
    ends: list[int] = []
    earlier: dict[int, int | None] = {}
    for place in (places[line] for line in old if line in places):
        length = bisect_left(ends, place)
        earlier[place] = ends[length - 1] if length else None
        ends[length : length + 1] = [place]
    old_places = {line: n for n, line in enumerate(old)}
    run, last = [], ends[-1] if ends else None
    while last is not None:
        run.append((old_places[new[last]], last))
        last = earlier[last]
    return run[::-1]


def _shared_count(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _narrow(line: int, old: str, new: str) -> Edit:
    ending = _line_end(old)
    if ending and ending == _line_end(new):
        old, new = old.removesuffix(ending), new.removesuffix(ending)
    # A position cannot stand between CR and LF.
    head = len(old[: _shared_count(old, new)].removesuffix("\r"))
    backwards = old[head:][::-1]
    tail = len(backwards[: _shared_count(backwards, new[head:][::-1])].removesuffix("\n"))
    start, end = _advance(line, old[:head]), _advance(line, old[: len(old) - tail])
    return Edit(Span(*start, *end), new[head : len(new) - tail])


def _line_end(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if text.endswith(end)), "")


def _advance(line: int, text: str) -> Position:
    passed = Document.of(" " + text).end
    return Position(line + passed.line, passed.column - (passed.line == 0))
