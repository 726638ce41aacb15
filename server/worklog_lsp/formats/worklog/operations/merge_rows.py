"""Merging a row of parts or of items, cell by cell."""

from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.merging import clash, pick
from worklog_lsp.text.tables import display_width

from ..model import template
from ..model.worklog import HASH, RecordTable, is_blank_value
from .merge_tree import Node, titles

# Two dates do not contradict each other: a status was last set, and an item was first found.
_OF_TWO_DATES = {"Since": max, "Found": min}


def merge_cells(base: Node | None, ours: Node, theirs: Node) -> dict[str, str] | None:
    """None if both sides changed one cell differently."""
    cells = {}
    for title in ours.cells | theirs.cells:
        old, our, their = (row.cells.get(title, "") if row else "" for row in (base, ours, theirs))
        if not clash(old, our, their):
            cells[title] = pick(old, our, their)
        elif title in _OF_TWO_DATES and parse_iso(our) and parse_iso(their):
            cells[title] = _OF_TWO_DATES[title](our, their)
        else:
            return None
    cells = {title: text for title, text in cells.items() if text}
    return cells if cells in (ours.cells, theirs.cells) else _without_early_commit(cells)


def _without_early_commit(cells: dict[str, str]) -> dict[str, str]:
    """If the other side took the part up again, its commit moves to the note as in `part set`."""
    is_undone = cells.get("Status", "") in template.STATUSES.keys() - {template.DONE}
    if is_undone and HASH.search(cells.get("Commit", "")):
        notes = [cells.get("Note", ""), f"was done in {cells.pop('Commit')}"]
        cells["Note"] = "; ".join(note for note in notes if not is_blank_value(note))
    return cells


def _look(grid: RecordTable) -> list[tuple[str, int]]:
    return [(cell.raw, cell.outer_span.end_column) for cell in grid.table.header.cells]


def row_line(cells: dict[str, str], table: Node, *sides: Node) -> str | None:
    """The row in the style of the merged table. None if that has no column for one of the cells."""
    if table.grid is None:
        return None
    names, header = titles(table.grid), table.grid.table.header.cells
    for side in sides:
        # A side's own line serves if it was written below the same header.
        if side.cells == cells and side.record and _look(side.record.grid) == _look(table.grid):
            return side.lines[0]
    if cells.keys() - names:
        return None
    line = table.lines[0]
    texts = []
    for name, cell in zip(names, header, strict=True):
        text = f" {cells[name]} " if name in cells else " "
        room = (
            line[cell.outer_span.column : cell.outer_span.end_column]
            if table.grid.table.padded
            else ""
        )
        texts.append(text + " " * (display_width(room) - display_width(text)))
    return line[: len(line) - len(line.lstrip())] + "|" + "|".join(texts) + "|"
