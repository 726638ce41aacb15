"""A work log as a tree of the pieces that merge one by one, and finding a piece in two versions."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import Enum, auto
from functools import cached_property

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.pairing import paired
from worklog_lsp.text.patterns import lazy_pattern

from ..model.reader import read_worklog
from ..model.worklog import Record, RecordTable

_LABEL = lazy_pattern(r"\s*\*\*([^*]{1,40}?)(?::\*\*|\*\*:)")
_MARKER = lazy_pattern(r"^\s*(?:[-*+]|\d{1,9}[.)])\s")
# Comparing every changed piece with every other takes too long beyond this many pairs.
_MOST_PAIRS = 40_000


class Kind(Enum):
    PARAGRAPH = auto()
    HEADING = auto()
    BULLET = auto()
    TABLE = auto()
    ROW = auto()


@dataclass(eq=False)
class Node:
    kind: Kind
    #: Its own lines, without those of its children.
    lines: list[str]
    #: What it is in any version, whatever it says. Most text has no such name.
    name: str = ""
    children: list["Node"] = field(default_factory=list)
    #: The blank lines above it.
    gap: list[str] = field(default_factory=list)
    grid: RecordTable | None = None
    record: Record | None = None

    @cached_property
    def cells(self) -> dict[str, str]:
        """A record's cells by their column's title."""
        if self.record is None:
            return {}
        names, cells = titles(self.record.grid), self.record.row.cells
        names += [f"surplus {index}" for index in range(len(names), len(cells))]
        return {name: cell.raw for name, cell in zip(names, cells, strict=False) if cell.raw}

    @cached_property
    def said(self) -> str:
        """Its own words. Wrapping, padding and a bullet's marker do not count."""
        if self.record or self.grid:
            return repr(titles(self.grid) if self.grid else sorted(self.cells.items()))
        text = " ".join(self.lines)
        return " ".join((_MARKER.sub("", text) if self.kind is Kind.BULLET else text).split())

    @cached_property
    def all_said(self) -> str:
        return "\n".join([self.said, *(child.all_said for child in self.children)])

    @property
    def all_lines(self) -> list[str]:
        below = (line for child in self.children for line in (*child.gap, *child.all_lines))
        return [*self.lines, *below]


def titles(grid: RecordTable) -> list[str]:
    known = {index: name for name, index in grid.columns.items()}
    written = [known.get(n, cell.raw) for n, cell in enumerate(grid.table.header.cells)]
    return [f"{title} {n}" if title in written[:n] else title for n, title in enumerate(written)]


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        #: By its first line: a node, the end of its own lines, and the end of its children.
        self._starts: dict[int, tuple[Node, int, int]] = {}
        self._find_text()
        self._find_work_log()

    def _add(self, kind: Kind, start: int, body: int, stop: int, name: str = "") -> Node:
        body = max(self._document.content_end(start, body), start + 1)
        node = Node(kind, self._document.lines[start:body], name)
        self._starts[start] = node, body, max(stop, body)
        return node

    def _find_text(self) -> None:
        structure, blocks = read_structure(self._document), scan_blocks(self._document)
        for number, line in enumerate(self._document.lines):
            if line.lstrip().startswith("|"):
                self._add(Kind.ROW, number, number, number)
        for start, stop in [*blocks.comments, *blocks.fences]:
            self._add(Kind.PARAGRAPH, start, stop, stop)
        for item in reversed(structure.items):
            self._add(Kind.BULLET, item.line, item.text_stop, item.stop)
        sections = [
            section.heading.line for section in read_worklog(self._document).sections.values()
        ]
        for heading in structure.headings:
            stop = min([heading.stop, *(line for line in sections if line > heading.line)])
            self._add(Kind.HEADING, heading.line, heading.body, stop)

    def _find_work_log(self) -> None:
        log = read_worklog(self._document)
        if log.status.is_marked:
            self._add(Kind.PARAGRAPH, 0, 1, 1, "line 1")
        if title := log.title:
            self._add(Kind.HEADING, title.line, title.body, title.body, "title")
        for name, section in log.sections.items():
            self._add(Kind.HEADING, section.heading.line, section.heading.body, section.stop, name)
        for note in log.decisions:
            node, body, _ = self._starts[note.line]
            self._starts[note.line] = node, body, max(note.stop, body)
        for name, grids in log.grids.items():
            for grid in grids:
                table, start = grid.table, grid.table.header.line
                body = min(table.rows[0].line if table.rows else table.stop, start + 2)
                self._add(Kind.TABLE, start, body, table.stop, f"table of {name}").grid = grid
        for record in [*log.parts, *log.items]:
            name = f"row {record.id}" if record.id else ""
            self._add(Kind.ROW, record.line, record.line, record.line, name).record = record
        if counter := log.counter:
            self._add(Kind.PARAGRAPH, counter.line, counter.line, counter.line, "counter")

    def _paragraph(self, start: int, limit: int) -> tuple[Node, int, int]:
        lines = self._document.lines
        ends = (
            n
            for n in range(start + 1, limit)
            if n in self._starts or not lines[n].strip() or _LABEL.match(lines[n])
        )
        stop, label = next(ends, limit), _LABEL.match(lines[start])
        # Both sides may add a follow-up, but a goal or a reason is there only once.
        name = label[1] if label and not label[1].lower().startswith("follow") else ""
        return Node(Kind.PARAGRAPH, lines[start:stop], name), stop, stop

    def nodes(self, start: int, limit: int) -> tuple[list[Node], int]:
        """The nodes that start between two lines, and the line after the last of them."""
        lines, nodes, end = self._document.lines, [], start
        while (line := next((n for n in range(end, limit) if lines[n].strip()), None)) is not None:
            node, body, stop = self._starts.get(line) or self._paragraph(line, limit)
            node.gap = lines[end:line]
            node.children, end = self.nodes(body, min(stop, limit))
            nodes.append(node)
        return nodes, end


def read_tree(document: Document) -> Node:
    children, _ = _Reader(document).nodes(0, document.line_count)
    return Node(Kind.HEADING, [], children=children)


def _likeness(a: Node, b: Node) -> float:
    # The cost is quadratic, and the opening words are enough to tell.
    return SequenceMatcher(None, a.all_said.split()[:200], b.all_said.split()[:200]).ratio()


def _counterparts(base: list[Node], side: list[Node]) -> dict[Node, Node]:
    """For a side's nodes, the base's node that each once was."""
    found = paired(side, base, lambda n: (n.name, n.all_said), lambda n: n.name or (n.kind, n.said))
    taken = {*found.values()}
    gone = [old for old in base if old not in taken and not old.name]
    new = [node for node in side if node not in found and not node.name]
    for old in gone if len(gone) * len(new) <= _MOST_PAIRS else ():
        scores = {n: _likeness(old, n) for n in new if n.kind is old.kind and n not in found}
        if scores and max(scores.values()) >= 0.5:
            found[max(scores, key=scores.__getitem__)] = old
            taken.add(old)
    # A paragraph that was written anew is known only by its place.
    following = dict(zip([None, *base], base, strict=False))
    for above, node in zip([None, *side], side, strict=False):
        old_here = following.get(found.get(above, above) if above else None)
        is_free = old_here and old_here not in taken and node not in found
        if old_here and is_free and _is_prose(old_here) and _is_prose(node):
            found[node] = old_here
    return found


def _is_prose(node: Node) -> bool:
    return node.kind is Kind.PARAGRAPH and not node.name


def identified(base: list[Node], side: list[Node]) -> dict[Hashable, Node]:
    """A side's nodes in order, each under the base's node, or else under what both could add."""
    counterparts = _counterparts(base, side)
    seen: Counter[str] = Counter()
    nodes: dict[Hashable, Node] = {}
    for node in side:
        if node in counterparts:
            nodes[counterparts[node]] = node
        else:
            key = node.name or node.all_said
            nodes[key, seen[key]] = node
            seen[key] += 1
    return nodes
