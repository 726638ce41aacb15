"""Reading a work log. Any text gives a model."""

import re
from collections.abc import Iterator
from itertools import pairwise

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.markdown import Heading, Structure, heading_key, read_structure, without_code
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.tables import Cell, Row, Table, pipes_in_code, read_tables, split_row
from worklog_lsp.text.words import nearest

from . import template
from .status_line import is_marked, read_status_line
from .worklog import (
    Counter,
    Item,
    Mention,
    Part,
    RecordTable,
    Section,
    TextBlock,
    WorkLog,
    as_number,
    is_blank_value,
)

_SECTION_KEYS = {heading_key(name): name for name in template.SECTIONS}
_NUMBER_HEADERS = ("", "no", "nr", "number", "id", "n")
_COUNTER = lazy_pattern(
    r"[\s>*_-]*+next\s+item\s+number[*_\s]*+[:：=]?[*_`#\s]*+([^\s*_`.]*)", re.IGNORECASE
)
_MENTIONS = lazy_pattern(
    r"\b(item|part)s?\s++(#?\d{1,9}\b(?:(?:\s*+,\s*+(?:and\s++)?|\s++(?:and|or|to|&)\s++)#?\d{1,9}\b(?![-.]\d))*+)",
    re.IGNORECASE,
)
_NUMBER = lazy_pattern(r"#?(\d+)")
_STATUS_CELL = lazy_pattern(
    r"[\s*`]*+(?:not.started|in.progress|done|dropped)[\s*`]*+$", re.IGNORECASE
)
_GROUP_NAME = lazy_pattern(r"\*\*[^\W\d].*\*\*")
_RULE_LINE = lazy_pattern(r"(?:[-*_] ?){3,}\s*")
_DATED = lazy_pattern(rf"\W*{DATE_LIKE}")


def _section_named(text: str) -> str | None:
    """A heading may be numbered, or go on with a count or a remark."""
    key = heading_key(re.split(r"[(:]|\s[-–—]\s", text)[0])
    return _SECTION_KEYS.get(re.sub(r"^\d{1,2} (?=\D)", "", key))


@memoized
def has_mark(document: Document) -> bool:
    """Whether the file shows any sign of being a work log, and not a diary in the same folder."""
    code = {line for fence in scan_blocks(document).fences for line in range(*fence)}
    lines = [line for n, line in enumerate(document.lines) if n not in code and len(line) < 1000]
    headings = {_section_named(line) for line in lines if line.lstrip().startswith("#")}
    return any(map(is_marked, lines)) or len(headings - {None}) >= 3


@memoized
def read_worklog(document: Document) -> WorkLog:
    structure = read_structure(document)
    sections = _sections(structure.headings)
    grids = _grids(document, structure, sections)
    parts = [Part(g, *_cells(document, g, row)) for g in grids[template.PARTS] for row in _rows(g)]
    items = [Item(g, *_cells(document, g, row)) for g in grids[template.ITEMS] for row in _rows(g)]
    upkeep = sections.get(template.UPKEEP)
    # The upkeep section explains the format, so its numbers are examples.
    examples = range(upkeep.heading.line, upkeep.stop) if upkeep else range(0)
    prose = [
        (n, line)
        for n, line in enumerate(document.lines)
        if line and n not in structure.hidden and (n not in examples or line.lstrip()[:1] == "|")
    ]
    known = {section.heading for section in sections.values()}
    return WorkLog(
        status=read_status_line(document.lines[0]),
        title=next((heading for heading in structure.headings[:1] if heading not in known), None),
        sections=sections,
        grids=grids,
        parts=parts,
        items=items,
        loose_items=[
            note
            for note in _bullets(structure, sections.get(template.ITEMS))
            if note.title.startswith("[ ]")
            or not (grids[template.ITEMS] or _is_settled(note.title))
        ],
        counter=next(_counters(prose), None),
        mentions=[mention for n, line in prose for mention in _mentions(n, line)],
        rules=_bullets(structure, sections.get(template.RULES)),
        limits=_bullets(structure, sections.get(template.LIMITS)),
        decisions=_decisions(document, structure, sections.get(template.DECISIONS)),
    )


def _is_settled(bullet: str) -> bool:
    return is_blank_value(bullet) or bullet.lower().startswith(("[x]", "~~", "next item"))


def _sections(headings: list[Heading]) -> dict[str, Section]:
    found: dict[str, Heading] = {}
    for heading in sorted(headings, key=lambda heading: heading.level):
        if name := _section_named(heading.text):
            found.setdefault(name, heading)
    deepest = max([2, *(heading.level for heading in found.values())])
    for heading in headings:
        for opening, name in _SECTION_KEYS.items() if 1 < heading.level <= deepest else ():
            if heading_key(heading.text).startswith(f"{opening} "):
                found.setdefault(name, heading)
    exact = {*found.values()}
    for heading in headings[:200]:
        absent = [key for key, name in _SECTION_KEYS.items() if name not in found]
        could_be_one = (
            absent
            and heading.level <= deepest
            and heading not in exact
            and not _section_named(heading.text)
        )
        if could_be_one and (key := nearest(heading_key(heading.text), absent, 75)):
            found[_SECTION_KEYS[key]] = heading
    starts = [heading.line for heading in found.values()]
    return {
        name: Section(heading, _stop(heading, name, headings, starts), heading not in exact)
        for name, heading in sorted(found.items(), key=lambda pair: pair[1].line)
    }


def _stop(heading: Heading, name: str, headings: list[Heading], starts: list[int]) -> int:
    stop = heading.stop
    if name == template.DECISIONS:
        # A dated heading is a decision, even at the section's own level.
        for later in headings:
            if later.line == stop and _DATED.match(later.text):
                stop = later.stop
    return min([stop, *(start for start in starts if start > heading.line)])


def _columns(table: Table, section: str) -> dict[str, int]:
    names = {heading_key(name) or "#": name for name in template.COLUMNS[section]}
    columns: dict[str, int] = {}
    for index, cell in enumerate(table.header.cells):
        key = heading_key(cell.raw)
        key = "#" if key in _NUMBER_HEADERS else key
        if name := names.get(key) or names.get(key.removesuffix("s")):
            columns.setdefault(name, index)
    return columns


def _grids(
    document: Document, structure: Structure, sections: dict[str, Section]
) -> dict[str, list[RecordTable]]:
    grids = {}
    starts = [0, *(heading.line for heading in structure.headings), len(document.lines)]
    tables = [
        table
        for start, stop in pairwise(starts)
        for table in read_tables(document, start, stop, structure.hidden)
    ]
    for name, expected in template.COLUMNS.items():
        section = sections.get(name)
        # A table is still known by its columns after its heading has been deleted.
        inside = [
            t for t in tables if not section or section.heading.line < t.header.line < section.stop
        ]
        fitting = [t for t in inside if len(_columns(t, name)) >= (3 if section else len(expected))]
        grids[name] = [
            RecordTable(
                table, columns, tuple(column for column in expected if column not in columns)
            )
            for table in fitting or (inside[:1] if section else [])
            for columns in [_columns(table, name)]
        ]
    return grids


def _rows(grid: RecordTable) -> list[Row]:
    """Without empty rows, and those that only name a group of the others."""

    def is_record(row: Row) -> bool:
        filled = (cell.raw for cell in row.cells if not is_blank_value(cell.raw))
        first = next(filled, None)
        return first is not None and (not _GROUP_NAME.fullmatch(first) or any(filled))

    return [*filter(is_record, grid.table.rows)]


def _column_shift(grid: RecordTable, cells: tuple[Cell, ...], suspects: int = 0) -> int | None:
    """How far stray pipes have pushed the column whose content can be recognised."""
    surplus = max(len(cells) - len(grid.table.header.cells), suspects)
    for name, pattern in (("Status", _STATUS_CELL), ("Found", _DATED)):
        if (index := grid.columns.get(name)) is not None:
            pushed = enumerate(cells[index : index + surplus + 1])
            return next((n for n, cell in pushed if pattern.match(cell.raw)), None)
    return None


def _cells(document: Document, grid: RecordTable, row: Row) -> tuple[Row, tuple[int, ...]]:
    """The row as it was meant, and the pipes that are taken to be text."""
    width = len(grid.table.header.cells)
    stray = pipes_in_code(document.lines[row.line])
    if len(row.cells) <= width and not stray:
        return row, ()
    is_overfull = any(cell.raw for cell in row.cells[width:])
    # A row may leave out its last cells, so a stray pipe need not make it too long.
    if not is_overfull and not _column_shift(grid, row.cells, len(stray)):
        return row, ()
    cells = split_row(document, row.line, stray).cells
    if (surplus := len(cells) - width) > 0:
        first = grid.columns.get("Item", grid.columns.get("Part", width - 1))
        shift = _column_shift(grid, cells)
        in_first = surplus if shift is None and "Item" in grid.columns else shift or 0
        last = grid.columns.get("Note", width - 1) + in_first
        joined = [*cells[first : first + in_first], *cells[last : last + surplus - in_first]]
        stray += [cell.outer_span.end_column for cell in joined]
    return split_row(document, row.line, {*stray}), tuple(sorted({*stray}))


def _counters(prose: list[tuple[int, str]]) -> Iterator[Counter]:
    for number, line in prose:
        if found := _COUNTER.match(line):
            yield Counter(number, Span.on(number, *found.span(1)), as_number(found[1]))


def _mentions(number: int, line: str) -> Iterator[Mention]:
    for found in _MENTIONS.finditer(without_code(line)):
        is_plural = found[0][4] in "sS"
        for index, digits in enumerate(_NUMBER.finditer(line, *found.span(2))):
            has_hash_sign = digits[0][0] == "#"
            # In "item #3, 40 rows later" the 40 is no item.
            if index and not (has_hash_sign or (is_plural and found[2][0] != "#")):
                break
            span = Span.on(number, digits.start() if index else found.start(), digits.end())
            yield Mention(found[1].lower(), int(digits[1]), span, has_hash_sign)


def _bullets(structure: Structure, section: Section | None) -> list[TextBlock]:
    items = structure.items_in(section.heading.line, section.stop) if section else []
    return [TextBlock(item.line, item.stop, item.text, True) for item in items if not item.depth]


def _is_rule(document: Document, line: int) -> bool:
    return bool(_RULE_LINE.fullmatch(document.lines[line])) and not document.lines[line - 1].strip()


def _decisions(
    document: Document, structure: Structure, section: Section | None
) -> list[TextBlock]:
    if section is None:
        return []
    headings = [h for h in structure.headings if section.heading.line < h.line < section.stop]
    top = min((heading.level for heading in headings), default=0)
    own: list[Heading] = []
    for candidate in headings:
        # Below a heading that only groups them, the dated ones are the decisions.
        is_detail = own and candidate.level > own[-1].level and _DATED.match(own[-1].text)
        own += (
            [candidate]
            if candidate.level == top or (_DATED.match(candidate.text) and not is_detail)
            else []
        )
    below_last = range(own[-1].body, section.stop) if own else ()
    footer = (n for n in below_last if n not in structure.hidden and _is_rule(document, n))
    stops = [*(heading.line for heading in own), next(footer, section.stop)]
    bullets = [
        note
        for note in _bullets(structure, section)
        if note.line < stops[0] and not is_blank_value(note.title)
    ]
    return bullets + [
        TextBlock(heading.line, document.content_end(heading.line, stop), heading.text, False)
        for heading, stop in zip(own, stops[1:], strict=True)
    ]
