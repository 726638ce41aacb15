"""The rules for plans, and for the docs that are generated from them."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from worklog_lsp.formats.plan import evidence, files
from worklog_lsp.formats.plan.document import document_plan, is_ready
from worklog_lsp.formats.plan.generated import (
    END,
    LINK,
    START,
    address_of,
    link_between,
    path_at,
    plan_links,
    read_generated,
)
from worklog_lsp.formats.plan.reader import COMPLETED, read_fields
from worklog_lsp.formats.rule import (
    HINT,
    INFORMATION,
    MANUAL,
    SAFE,
    UNSAFE,
    WARNING,
    Problem,
    Problems,
    Rules,
    edit_fix,
    replace_fix,
)
from worklog_lsp.project.workspace import Source
from worklog_lsp.results import Action
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.escape import as_code, for_cell, shorten
from worklog_lsp.text.markdown import code_spans, heading_key, read_structure
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.tables import Row, read_tables

PLAN_RULES = Rules()
DOC_RULES = Rules()

_SAYS_GONE = lazy_pattern(r"\b(missing|removed|deleted|gone|retired)\b", re.IGNORECASE)


@PLAN_RULES.define(
    "plan-status-spelling",
    HINT,
    example="---\nstatus: done\n---",
    fix="Change it to `completed` (unsafe).",
)
def plan_status_spelling(source: Source) -> Problems:
    """A plan's status is `Completed`, `complete`, `done` or `implemented`.

    Only `completed`, spelt just so, is a status that lets a plan be documented.
    """
    field = read_fields(source.document).get("status")
    if (
        field
        and field.value != COMPLETED
        and field.value.lower() in (COMPLETED, "complete", "done", "implemented")
    ):
        message = f"Tools look for `{COMPLETED}`, and do not take `{field.value}` for it."
        yield Problem(field.span, message, [replace_fix(field.span, COMPLETED, UNSAFE)])


def document_action(source: Source, title: str = "Document this plan") -> Action:
    return Action(title, MANUAL, partial(document_plan, source.project, str(source.path)))


@PLAN_RULES.define(
    "plan-ready-to-document",
    HINT,
    example="---\nstatus: completed\ncreated: 2026-03-02\n---",
    fix="Document it (manual).",
)
def plan_ready_to_document(source: Source) -> Problems:
    """A plan has had `status: completed` for 30 days, and no generated doc links to it.

    A plan says what was meant. Its doc says what shipped, and where that is now.
    """
    field = read_fields(source.document).get("status")
    if field and field.value == COMPLETED and is_ready(source):
        message = "This plan is completed and has settled, so its reference doc can be generated."
        yield Problem(field.span, message, [document_action(source)])


@DOC_RULES.define("generated-markers", WARNING, example=f"{END}\n\n{START}")
def generated_markers(source: Source) -> Problems:
    """The `generated:` markers are unpaired, repeated or reversed.

    A refresh rewrites what lies between them, so it must be clear where that is.
    """
    doc = read_generated(source.document)
    if doc is None or doc.is_paired:
        return
    starts, ends = (
        [n for n, is_start in doc.markers if is_start == each] for each in (True, False)
    )
    if repeated := starts[1:] or ends[1:]:
        line, message = repeated[0], "This marker is repeated. A doc has one start and one end."
    elif starts and ends:
        line, message = ends[0], "The end marker stands above the start marker."
    else:
        line, message = (
            (starts or ends)[0],
            f"This marker has no partner: `{END if starts else START}`.",
        )
    yield Problem(source.document.line_span(line), message)


def moved_plans(source: Source, old: Path) -> list[Path]:
    project = source.project
    namesakes = [path for path in project.once(files.find_plans) if path.name == old.name]
    if len(namesakes) == 1:
        return namesakes
    renamed = evidence.moved_to(project, project.relative(old))
    return [renamed] if renamed else namesakes


@DOC_RULES.define(
    "plan-link-broken",
    WARNING,
    example="**Status:** Shipped 2026-03-09 **Plan:** [gone.md](plans/gone.md)",
    fix="Point at the moved plan (safe; manual among several).",
)
def plan_link_broken(source: Source) -> Problems:
    """A generated doc's link to its plan leads nowhere.

    Finished plans get archived, and the doc then loses its evidence.
    """
    document, project = source.document, source.project
    links = ((span, path_at(source, span)) for span in plan_links(document))
    broken = next(((span, path) for span, path in links if path and not project.has(path)), None)
    if broken is None:
        return
    place, path = broken
    written = document.slice(place)
    spans = [
        address_of(number, link)
        for number, line in enumerate(document.lines)
        if written in line
        for link in LINK.finditer(line)
        if link[link.lastindex or 0] == written
    ]
    anchor, moved = "".join(written.partition("#")[1:]), moved_plans(source, path)
    fixes = [
        edit_fix(
            f"Point at {project.relative(plan)}",
            SAFE if len(moved) == 1 else MANUAL,
            *(Edit(span, link_between(source.path, plan) + anchor) for span in spans),
        )
        for plan in moved
    ]
    now = f" The plan is now at {project.relative(moved[0])}." if len(moved) == 1 else ""
    yield Problem(place, f"There is no plan at {shorten(project.relative(path), 200)}.{now}", fixes)


def file_rows(source: Source) -> Iterator[tuple[Row, Span, str, int | None]]:
    """Each row of `Files changed`: the span of its path, the path, and the status column."""
    document = source.document
    structure = read_structure(document)
    for heading in structure.headings:
        if not heading_key(heading.text).startswith("files changed"):
            continue
        for table in read_tables(document, heading.body, heading.stop, structure.hidden):
            titles = [heading_key(cell.raw) for cell in table.header.cells]
            column = next((n for n, title in enumerate(titles) if title in ("path", "file")), 0)
            for row in (row for row in table.rows if column < len(row.cells)):
                cell = row.cells[column]
                code = next(code_spans(cell.raw), None)
                if code and (path := evidence.as_path(code[2].strip(), may_have_spaces=True)):
                    span = Span.on(
                        row.line, cell.span.column + code.start(), cell.span.column + code.end()
                    )
                    is_last = titles[-1] == "status" and len(row.cells) >= len(titles)
                    status = (
                        len(row.cells) - 1
                        if is_last
                        else titles.index("status")
                        if "status" in titles
                        else None
                    )
                    yield (
                        row,
                        span,
                        path,
                        status if status is not None and status < len(row.cells) else None,
                    )


@DOC_RULES.define(
    "documented-file-missing",
    INFORMATION,
    example=(
        "## Files changed\n\n| Path | Role | Status |\n|---|---|---|\n| `src/gone.py` | Source "
        "| Created |"
    ),
    fix="Correct that row (safe if git recorded the move, else unsafe).",
)
def documented_file_missing(source: Source) -> Problems:
    """A file under `Files changed` has moved or gone, and its row does not say so.

    The doc sends its reader to a file that is not there.
    """
    project = source.project

    def is_there(path: str) -> bool:
        return not project.holds(project.root / path) or project.has(project.root / path)

    for row, span, path, column in file_rows(source):
        cell = row.cells[column] if column is not None else None
        line = source.document.lines[row.line]
        others = (evidence.as_path(code[2]) for code in code_spans(line))
        names_new_place = re.search(r"(?i)relocated|moved|renamed", line) and any(
            each and is_there(each) for each in others
        )
        if is_there(path) or _SAYS_GONE.search(cell.raw if cell else line) or names_new_place:
            continue
        moved = evidence.moved_to(project, path)
        was = f"was {cell.raw}" if cell and cell.raw else "was listed"
        if moved:
            message = f"`{shorten(path, 200)}` has moved to `{project.relative(moved)}`."
            edits = [Edit(span, for_cell(as_code(project.relative(moved))))]
            edits += (
                [Edit(cell.span, f"{evidence.RELOCATED} ({was} as {as_code(path)})")]
                if cell
                else []
            )
        else:
            message = f"`{shorten(path, 200)}` does not exist any more."
            edits = [Edit(cell.span, f"{evidence.MISSING} ({was})")] if cell else []
        is_sound = cell and not cell.span.contains(span.start)
        fixes = (
            [edit_fix("Correct this row", SAFE if moved else UNSAFE, *edits)] if is_sound else []
        )
        yield Problem(span, message, fixes)
