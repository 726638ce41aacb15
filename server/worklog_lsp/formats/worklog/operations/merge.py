"""Merging two work logs by row, limit, decision and paragraph."""

from collections.abc import Hashable
from dataclasses import replace
from itertools import groupby, pairwise

from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.merging import Merged, clash, conflict, pick, saved_like
from worklog_lsp.text.patterns import lazy_pattern

from ..model.reader import has_mark, read_worklog
from ..model.status_line import format_status_line
from .merge_numbers import Versions, agree_on_numbers
from .merge_rows import merge_cells, row_line
from .merge_tree import Kind, Node, identified, read_tree

_ORDINAL = lazy_pattern(r"^(\s*)(\d{1,9})(?=[.)]\s)")

_Siblings = dict[Hashable, Node]


def _order(base: list[Node], ours: _Siblings, theirs: _Siblings) -> list[Hashable]:
    """The order of the side that changed it, with the other's additions in their places."""
    shared = [node for node in base if node in ours and node in theirs]
    old, kept = {*base}, {*shared}
    our_order, their_order = ([key for key in side if key in kept] for side in (ours, theirs))
    first, second = (theirs, ours) if our_order == shared != their_order else (ours, theirs)
    keys, place = [*first], 0
    for key in second:
        if key in first:
            place = keys.index(key) + 1
            continue
        while place < len(keys) and keys[place] not in second and key not in old:
            place += 1
        keys.insert(place, key)
        place += 1
    return keys


def _gap(above: Node | None, node: Node) -> list[str]:
    """Between two nodes that were neighbours on neither side."""
    if above is None:
        return node.gap
    return [] if above.kind is node.kind and node.kind in (Kind.ROW, Kind.BULLET) else [""]


def _ordinals(nodes: list[Node]) -> list[int]:
    found = (_ORDINAL.match(node.lines[0]) for node in nodes if node.kind is Kind.BULLET)
    return [int(match[2]) for match in found if match]


def _count_on(nodes: list[Node]) -> None:
    """Number each ordered list anew, from its first number."""
    for is_numbered, group in groupby(nodes, lambda node: bool(_ordinals([node]))):
        run = [*group] if is_numbered else []
        for number, node in enumerate(run, min(_ordinals(run), default=1)):
            first = _ORDINAL.sub(rf"\g<1>{number}", node.lines[0], count=1)
            node.lines = [first, *node.lines[1:]]


def _repeats_a_number(nodes: list[Node]) -> bool:
    numbers = _ordinals(nodes)
    return len({*numbers}) < len(numbers)


def _row_number(node: Node) -> int:
    return (node.record.number or 0) if node.record else 0


def _counts_up(rows: list[Node]) -> bool:
    return all(_row_number(a) < _row_number(b) for a, b in pairwise(rows))


def _by_number(rows: _Siblings) -> _Siblings:
    if not all(map(_row_number, rows.values())):
        return rows
    return dict(sorted(rows.items(), key=lambda pair: _row_number(pair[1])))


class _TreeMerge:
    def __init__(self) -> None:
        self.conflicts = 0

    def _conflict(self, ours: list[str], theirs: list[str]) -> list[str]:
        self.conflicts += 1
        return conflict(ours, theirs)

    def node(self, base: Node | None, ours: Node, theirs: Node) -> Node:
        said, lines = (base.said, base.lines) if base else (None, None)
        # New words count for more than a new layout.
        takes_theirs = ours.lines == lines or said == ours.said != theirs.said
        merged = replace(theirs if takes_theirs else ours)
        merged.children = self._children(base.children if base else [], ours, theirs, merged)
        if clash(said, ours.said, theirs.said):
            merged.lines = self._conflict(ours.lines, theirs.lines)
        return merged

    def _row(self, base: Node | None, ours: Node, theirs: Node, table: Node) -> Node:
        cells = merge_cells(base, ours, theirs)
        line = None if cells is None else row_line(cells, table, ours, theirs)
        return replace(ours, lines=[line] if line else self._conflict(ours.lines, theirs.lines))

    def _child(
        self, base: Node | None, ours: Node | None, theirs: Node | None, parent: Node
    ) -> Node | None:
        if ours and theirs:
            is_record = ours.record and theirs.record and parent.grid
            return (
                self._row(base, ours, theirs, parent)
                if is_record
                else self.node(base, ours, theirs)
            )
        present = ours or theirs
        if present is None or (base and base.all_said == present.all_said):
            return None
        if base is None:
            line = row_line(present.cells, parent, present) if present.record else None
            return replace(present, lines=[line] if line else present.lines)
        # One side removed what the other changed.
        lines = self._conflict(ours.all_lines if ours else [], theirs.all_lines if theirs else [])
        return replace(present, lines=lines, children=[])

    def _children(self, base: list[Node], ours: Node, theirs: Node, parent: Node) -> list[Node]:
        left, right = identified(base, ours.children), identified(base, theirs.children)
        merged: _Siblings = {}
        for key in _order(base, left, right):
            old = key if isinstance(key, Node) else None
            if node := self._child(old, left.get(key), right.get(key), parent):
                merged[key] = node
        # A renumbered row goes to its place, unless the table has an order of its own.
        if _counts_up(ours.children) and _counts_up([right[key] for key in right if key in left]):
            merged = _by_number(merged)
        gaps = {
            (above, key): side[key].gap
            for side in (right, left)
            for above, key in pairwise([None, *side])
        }
        for above, key in pairwise([None, *merged]):
            merged[key].gap = gaps.get((above, key), _gap(merged.get(above), merged[key]))
        nodes = [*merged.values()]
        # Some lists number every line 1.
        sides_count = not any(_repeats_a_number(side.children) for side in (ours, theirs))
        if sides_count and _repeats_a_number(nodes):
            _count_on(nodes)
        return nodes


def _with_line_one(document: Document, line: str) -> Document:
    is_sound = read_worklog(document).status.verdict != "malformed"
    return document.apply([Edit(document.line_span(0), line)] if is_sound else [])


def _agree_on_line_one(versions: Versions) -> Versions:
    """Both sides may have started the work log, or closed it, on different days."""
    old, ours, theirs = (read_worklog(version).status for version in versions)
    if "malformed" in (ours.verdict, theirs.verdict):
        return versions
    values = {}
    for name, of_two in (("slug", None), ("created", min), ("closed", max)):
        was, our, their = (status.values.get(name, "") for status in (old, ours, theirs))
        if not clash(was, our, their):
            values[name] = pick(was, our, their)
        elif of_two:
            values[name] = of_two(our, their)
        else:
            return versions
    line = format_status_line(values["slug"], values["created"], values["closed"])
    return Versions(*(_with_line_one(version, line) for version in versions))


def _was_closed_too_early(merged: Document, versions: Versions) -> bool:
    """Whether one side closed it, and the other has work that the first did not know of."""
    log = read_worklog(merged)
    closers = [log for log in map(read_worklog, versions[1:]) if log.is_closed]
    if not log.is_closed or len(closers) != 1:
        return False
    known = {part.id for part in closers[0].unfinished}
    has_new_part = any(part.id not in known for part in log.unfinished)
    return has_new_part or log.open_count > closers[0].open_count


def merge_worklogs(base: Document, ours: Document, theirs: Document) -> Merged | None:
    """None for a diary, or any other file that is no work log."""
    if not (has_mark(ours) and has_mark(theirs)):
        return None
    versions, notes = agree_on_numbers(Versions(base, ours, theirs))
    merge = _TreeMerge()
    tree = merge.node(*map(read_tree, _agree_on_line_one(versions)))
    document = saved_like(tree.all_lines, base, ours, theirs)
    if _was_closed_too_early(document, versions):
        values = read_worklog(document).status.values
        document = _with_line_one(document, format_status_line(values["slug"], values["created"]))
        notes.append(
            f"{values['slug']} stays active: one side closed it, but the other has work left."
        )
    return Merged(document, merge.conflicts, tuple(notes))
