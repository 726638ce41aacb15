"""What an editor completes in a work log."""

import re
from collections.abc import Iterator

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Completion
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.tables import format_row, split_row
from worklog_lsp.text.words import slugify

from ...common import completing
from .. import queries
from ..model import template
from ..model.reader import read_worklog
from ..model.status_line import format_status_line
from ..model.worklog import RecordTable, WorkLog

_AFTER_ITEM = lazy_pattern(
    r"\bitems?\s+(?:#\d+(?:\s*,\s*|\s+)(?:and\s+|or\s+)?)*#(\d*)$", re.IGNORECASE
)
_AFTER_PART = lazy_pattern(r"\bpart\s+#?(\d*)$", re.IGNORECASE)


def completions(source: Source, position: Position) -> Iterator[Completion]:
    log, typed = read_worklog(source.document), completing.typed(source, position)[-300:]
    if position.line == 0:
        yield from _line_one(source, position)
    elif found := _AFTER_ITEM.search(typed):
        yield from _item_numbers(log, completing.token(source, position, len(found[1]), r"\d*"))
    elif found := _AFTER_PART.search(typed):
        yield from _part_numbers(log, completing.token(source, position, len(found[1]), r"\d*"))
    elif place := _grid_at(log, position.line, typed):
        yield from (_padded(source, offer) for offer in _in_table(source, log, position, *place))
    else:
        absent = (name for name in template.SECTIONS if name not in log.sections)
        yield from completing.headings(source, position, absent)
        yield from completing.today(source, position)
        is_begun = re.fullmatch(r"#{0,3}\s*", source.document.lines[position.line])
        if is_begun and log.section_at(position.line) == template.DECISIONS:
            fields = "**Decision:** $2\n**Reason:** $3\n**Rejected:** $0"
            snippet = f"### {source.project.today} ${{1:{template.TITLE_PLACEHOLDER}}}\n\n{fields}"
            yield completing.from_snippet(
                "### new decision", completing.span_before(position, len(typed)), snippet
            )


def _padded(source: Source, offer: Completion) -> Completion:
    """Add spaces where a completion in an empty cell would touch the cell's borders."""
    line, span = source.document.lines[offer.span.line], offer.span
    if offer.snippet or span.start != span.end:
        return offer
    left, right = line[: span.column].endswith("|"), line[span.column :].startswith("|")
    return offer._replace(
        text=" " * left + offer.text + " " * right, filter_text=offer.filter_text or offer.label
    )


def _line_one(source: Source, position: Position) -> Iterator[Completion]:
    line, status = source.document.lines[0], read_worklog(source.document).status
    slug, today = slugify(source.path.stem), str(source.project.today)
    choices = {
        "status": ["active", "closed"],
        "slug": [slug],
        "created": [today],
        "closed": [today],
    }
    fields = [(name, span) for name, span in status.spans.items() if span.contains(position)]
    for name, span in fields:
        yield from (Completion(value, span, value) for value in choices[name])
    if not fields and re.fullmatch(r"(?i)(?:<[!\s-]*+(?:w\w*+\s?(?:l\w*)?:?)?)?[\s>-]*", line):
        text = format_status_line(slug, today)
        yield Completion(text, Span.on(0, 0, len(line)), text, "the status line")


def _item_numbers(log: WorkLog, span: Span) -> Iterator[Completion]:
    named = {item.id: (item.name, "open") for item in log.items if item.number is not None}
    for limit in log.limits:
        if found := re.search(r"\bitem #(\d+):\s*(.*)", limit.title):
            named.setdefault(found[1], (found[2], "accepted limit"))
    for number, (text, state) in named.items():
        yield Completion(number, span, number, f"{shorten(text, 100)} ({state})")


def _part_numbers(log: WorkLog, span: Span) -> Iterator[Completion]:
    return (
        Completion(part.id, span, part.id, shorten(part.name, 100)) for part in log.parts if part.id
    )


def _grid_at(log: WorkLog, line: int, typed: str) -> tuple[str, RecordTable] | None:
    for name, grids in log.grids.items():
        for grid in grids:
            inside = grid.table.header.line + 1 < line < grid.table.stop
            if (inside and "|" in typed) or (
                line in (grid.table.stop, grid.table.stop - 1) and not typed.strip(" |")
            ):
                return name, grid
    return None


def _in_table(
    source: Source, log: WorkLog, position: Position, name: str, grid: RecordTable
) -> Iterator[Completion]:
    document = source.document
    line = document.lines[position.line]
    number = str(log.next_part if name == template.PARTS else log.next_item)
    if not line.strip(" |") and line.count("|") < 2:
        yield _new_row(source, log, position, grid, number)
        if "|" not in line:
            return
    before = line[: position.column]
    index = len(re.findall(r"(?<!\\)\|", before)) - line.lstrip().startswith("|")
    cells = split_row(document, position.line).cells
    cell = cells[index] if 0 <= index < len(cells) and cells[index].raw else None
    start, end = (cell.span.column, cell.span.end_column) if cell else (position.column,) * 2
    span = Span.on(position.line, min(start, position.column), max(end, position.column))
    column = next((title for title, column in grid.columns.items() if column == index), "")
    if column == "#":
        yield Completion(number, span, number, "the next number")
    elif column == "Status":
        yield from (
            Completion(status, span, status, meaning)
            for status, meaning in template.STATUSES.items()
        )
    elif column in ("Since", "Found"):
        today = str(source.project.today)
        yield Completion(today, span, today, "today")
    elif name == template.ITEMS and column in ("Part", "Blocks"):
        if further := re.search(r"(?:,|\band)\s*(\d*)$", before[span.column :]):
            span = completing.token(source, position, len(further[1]), r"\d*")
        yield from _part_numbers(log, span)
        if column == "Blocks" and not further:
            yield Completion(
                template.WHOLE_WORK, span, template.WHOLE_WORK, "it holds up the whole work"
            )
    elif column == "Commit":
        for part in (part for part in log.parts if part.line == position.line):
            found = queries.candidates(source, part)
            for commit in [*found.likely, *found.others]:
                detail = f"{commit.date} {shorten(commit.subject, 100)}"
                yield Completion(
                    commit.short, span, commit.short, detail, filter_text=f"{commit.short} {detail}"
                )


def _new_row(
    source: Source, log: WorkLog, position: Position, grid: RecordTable, number: str
) -> Completion:
    part = log.current_part.id if log.current_part and log.current_part.number is not None else ""
    values = {"#": number, "Part": "$1", "Status": template.NOT_STARTED}
    if "Item" in grid.columns:
        values = {"#": number, "Item": "$1", "Part": part, "Found": str(source.project.today)}
        values["Blocks"] = part or template.WHOLE_WORK
    by_index = {index: values.get(title, "") for title, index in grid.columns.items()}
    cells = [by_index.get(index, "") for index in range(len(grid.table.header.cells))]
    span = Span.on(position.line, 0, len(source.document.lines[position.line]))
    row = format_row(source.document, grid.table, cells)
    return completing.from_snippet(f"| {number} | new row", span, row)
