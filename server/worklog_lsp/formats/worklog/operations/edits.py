"""The edits that the fixes and the operations share."""

import re
from collections.abc import Sequence
from datetime import date

from worklog_lsp.results import RefusedError
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.edits import insert_block, insert_lines
from worklog_lsp.text.escape import for_cell, inline
from worklog_lsp.text.lists import extend_list
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.tables import format_row, set_cells
from worklog_lsp.text.words import is_typo

from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import Record, Section, TextBlock, WorkLog


def require_section(log: WorkLog, name: str) -> Section:
    if name not in log.sections:
        raise RefusedError(f'the section "{name}" is missing', "`worklog-lsp update` adds it")
    return log.sections[name]


def require_well_formed(record: Record, columns: Sequence[str] = ()) -> None:
    if record.stray_pipes:
        raise RefusedError(f"the row on line {record.line + 1} has too many cells; escape its `|`")
    if absent := [name for name in columns if name not in record.grid.columns]:
        raise RefusedError(
            f"the table on line {record.grid.table.header.line + 1} has no column `{absent[0]}`"
        )


def write_cells(document: Document, record: Record, values: dict[str, str]) -> list[Edit]:
    require_well_formed(record, [*values])
    by_index = {record.grid.columns[name]: value for name, value in values.items()}
    return set_cells(document, record.grid.table, record.row, by_index)


def add_row(document: Document, name: str, values: dict[str, str]) -> Edit:
    log = read_worklog(document)
    section = require_section(log, name)
    if not log.grids[name]:
        row = template.table_row(
            [for_cell(values.get(column, "")) for column in template.COLUMNS[name]]
        )
        return insert_block(document, section.heading.body, [*template.empty_table(name), row])
    grid = log.grids[name][-1]
    if absent := [
        column
        for column in grid.missing
        if values.get(column) or column in template.COLUMNS[name][:2]
    ]:
        raise RefusedError(f'the table under "{name}" has no column `{absent[0]}`')
    by_index = {index: values.get(column, "") for column, index in grid.columns.items()}
    cells = [by_index.get(index, "") for index in range(len(grid.table.header.cells))]
    return insert_lines(document, grid.table.stop, [format_row(document, grid.table, cells)])


def add_bullets(
    document: Document, name: str, texts: Sequence[str], numbered: bool = False
) -> Edit:
    section = require_section(read_worklog(document), name)
    return extend_list(
        document, section.heading.line, section.stop, texts, "1." if numbered else "-"
    )


def insert_decision(
    document: Document, day: date, title: str, decision: str, reason: str = "", rejected: str = ""
) -> Edit:
    log = read_worklog(document)
    section = require_section(log, template.DECISIONS)
    fields = {"Decision": decision, "Reason": reason, "Rejected": rejected}
    if log.decisions and log.decisions[-1].is_bullet:
        rest = [f"{label}: {inline(text)}" for label, text in [*fields.items()][1:] if text]
        opening = inline(". ".join(dict.fromkeys(filter(None, [title, decision]))))
        return add_bullets(document, template.DECISIONS, [" ".join([f"{day}: {opening}", *rest])])
    body = [
        f"**{label}:** {inline(text)}".rstrip()
        for label, text in fields.items()
        if text or not decision
    ]
    heading = f"{'#' * min(section.heading.level + 1, 6)} {day} {inline(title)}"
    end = document.content_end(section.heading.line, section.stop)
    return insert_block(document, end, [heading, "", *body])


def follow_up_lines(document: Document, decision: TextBlock, day: date, text: str) -> list[str]:
    line = f"**Follow-up** {day}: {inline(text)}"
    if decision.is_bullet:
        (item,) = read_structure(document).items_in(decision.line, decision.line + 1)[:1]
        return ["", " " * item.column + line]
    return ["", line]


def set_counter(document: Document, value: int) -> list[Edit]:
    log = read_worklog(document)
    if counter := log.counter:
        before = document.lines[counter.line][: counter.span.column]
        gap = "" if counter.span.end_column > counter.span.column or before.endswith(" ") else " "
        return [Edit(counter.span, f"{gap}{value}")] if counter.value != value else []
    grids, section = log.grids[template.ITEMS], log.sections.get(template.ITEMS)
    if grids:
        line = grids[-1].table.stop
    elif section:
        line = document.content_end(section.heading.line, section.stop)
    else:
        return []
    return [insert_block(document, line, [f"{template.COUNTER}: {value}"])]


def restore_section(document: Document, name: str) -> tuple[Edit, bool]:
    """The edit that brings a heading back, and whether its place is certain."""
    log = read_worklog(document)
    if section := log.sections.get(name):
        return Edit(section.heading.span, name), is_typo(section.heading.text, name)
    level = min((section.heading.level for section in log.sections.values()), default=2)
    order = template.SECTIONS
    later = [
        line
        for later in order[order.index(name) + 1 :]
        if (line := _start_of(log, later)) is not None
    ]
    stop = min(later, default=document.line_count)
    if log.grids.get(name):
        return insert_block(
            document, log.grids[name][0].table.header.line, [f"{'#' * level} {name}"]
        ), True
    if (orphan := _orphaned_content(document, log, name, stop)) is not None:
        return insert_block(document, orphan, [f"{'#' * level} {name}"]), False
    if name == template.ITEMS and log.counter:
        stop = log.counter.line
    return insert_block(document, stop, template.section_lines(name, level)), True


def _start_of(log: WorkLog, name: str) -> int | None:
    if section := log.sections.get(name):
        return section.heading.line
    return next((grid.table.header.line for grid in log.grids.get(name, ())), None)


def _orphaned_content(document: Document, log: WorkLog, name: str, stop: int) -> int | None:
    """Where a section's text begins, if only its heading was deleted."""
    structure = read_structure(document)
    if name == template.DECISIONS:
        return next((h.line for h in structure.headings if re.match(DATE_LIKE, h.text)), None)
    if name == template.UPKEEP:
        labelled = re.compile(r"\W*(goal|done when|admission rule)\b", re.IGNORECASE)
        fields = [
            paragraph.stop
            for paragraph in structure.paragraphs
            if paragraph.start < stop and labelled.match(document.lines[paragraph.start])
        ]
        rest = range(fields[-1], stop) if fields else ()
        return next((line for line in rest if document.lines[line].strip()), None)
    above = {template.RULES: template.PARTS, template.LIMITS: template.ITEMS}.get(name)
    if above and log.grids[above]:
        return next(
            (item.line for item in structure.items_in(log.grids[above][-1].table.stop, stop)), None
        )
    return None
