"""The rules for plans, and for the docs that are generated from them."""

import re
from functools import partial

from worklog_lsp.project.renames import moved_to
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.escape import as_code, for_cell, shorten
from worklog_lsp.text.markdown import code_spans
from worklog_lsp.text.patterns import lazy_pattern

from ..common.fixes import MANUAL, SAFE, UNSAFE, edit_fix, replace_fix
from ..common.rule import HINT, INFORMATION, WARNING, Problem, Problems, Rules
from .model.generated_doc import (
    END,
    LINK,
    START,
    address_of,
    link_between,
    path_at,
    plan_links,
    read_generated,
)
from .model.generated_text import Passage, record_lines
from .model.plan import COMPLETED, read_fields, read_status
from .operations.write_doc import document_action, is_ready
from .queries import git_facts
from .queries.docs import whereabouts
from .queries.file_facts import file_rows

PLAN_RULES = Rules()
DOC_RULES = Rules()

_SAYS_GONE = lazy_pattern(r"\b(missing|removed|deleted|gone|retired)\b", re.IGNORECASE)


@PLAN_RULES.define("plan-status-spelling", HINT)
def plan_status_spelling(source: Source) -> Problems:
    """A plan's status is `Completed`, `done`, `implemented` or the like.

    It counts as completed here, but the format's other tools know only `completed`.

    Wrong:
        ---
        status: done
        ---
    Right:
        ---
        status: completed
        ---
    Fix: Change it to `completed` (unsafe).
    """
    field = read_status(source.document)
    is_a_field = "status" in read_fields(source.document)
    if field and is_a_field and field.is_completed and field.value != COMPLETED:
        message = f"Other tools look for `{COMPLETED}`, and do not take `{field.value}` for it."
        yield Problem(field.span, message, [replace_fix(field.span, COMPLETED, UNSAFE)])


@PLAN_RULES.define("plan-ready-to-document", HINT)
def plan_ready_to_document(source: Source) -> Problems:
    """A plan has had a completed status for 30 days, and no generated doc links to it.

    A plan says what was meant. Its doc says what shipped, and where that is now.
    Wrong:
        ---
        status: completed
        created: 2026-03-02
        ---
    Right: (the doc that `worklog-lsp plan document` writes)
    Fix: Document it (manual).
    """
    if (field := read_status(source.document)) and is_ready(source):
        message = "This plan is completed and has settled, so its reference doc can be generated."
        yield Problem(field.span, message, [document_action(source)])


@DOC_RULES.define("generated-markers", WARNING)
def generated_markers(source: Source) -> Problems:
    """The `generated:` markers are unpaired, repeated or reversed.

    A refresh rewrites what lies between them, so it must be clear where that is.
    Wrong:
        <!-- generated:end -->

        <!-- generated:start -->
    Right: (one start marker, and one end marker below it)
    """
    doc = read_generated(source.document)
    if doc is None or doc.is_paired:
        return
    starts, ends = (
        [n for n, is_start in doc.markers if is_start == wanted] for wanted in (True, False)
    )
    if repeated := starts[1:] or ends[1:]:
        line, message = repeated[0], "This marker is repeated. A doc has one start and one end."
    elif starts and ends:
        line, message = ends[0], "The end marker stands above the start marker."
    else:
        line = (starts or ends)[0]
        message = f"This marker has no partner: `{END if starts else START}`."
    yield Problem(source.document.line_span(line), message)


@DOC_RULES.define("plan-link-broken", WARNING)
def plan_link_broken(source: Source) -> Problems:
    """A generated doc's link to its plan leads nowhere.

    Finished plans get archived, and the doc then loses its evidence.
    Wrong: **Status:** Shipped 2026-03-09 **Plan:** [gone.md](plans/gone.md)
    Right: **Status:** Shipped 2026-03-09 **Plan:** [add-exports.md](plans/add-exports.md)
    Fix: Point at the moved plan (safe if git recorded the move; unsafe for the only other plan
        that can be it, going by its file name; else manual).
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
    anchor, (moved, is_certain) = "".join(written.partition("#")[1:]), whereabouts(project, path)
    fixes = [
        edit_fix(
            f"Point at {project.relative(plan)}",
            SAFE if is_certain else MANUAL if moved[1:] else UNSAFE,
            *(Edit(span, link_between(source.path, plan) + anchor) for span in spans),
        )
        for plan in moved
    ]
    verb = "is now" if is_certain else "may be"
    now = f" The plan {verb} at {project.relative(moved[0])}." if len(moved) == 1 else ""
    yield Problem(place, f"There is no plan at {shorten(project.relative(path), 200)}.{now}", fixes)


@DOC_RULES.define("documented-file-missing", INFORMATION)
def documented_file_missing(source: Source) -> Problems:
    """A file under `Files changed` has moved or gone, and its row does not say so.

    The doc sends its reader to a file that is not there.
    Wrong:
        ## Files changed

        | Path | Role | Status |
        |---|---|---|
        | `src/gone.py` | Source | Created |
    Right: | `src/gone.py` | Source | Missing (was Created) |
    Fix: Correct that row (safe if git recorded the move, else unsafe).
    """
    project = source.project

    def is_there(path: str) -> bool:
        return not project.contains(project.root / path) or project.has(project.root / path)

    for row, span, path, column in file_rows(source):
        cell = row.cells[column] if column is not None else None
        line = source.document.lines[row.line]
        others = (git_facts.as_path(code[2]) for code in code_spans(line))
        names_new_place = re.search(r"(?i)relocated|moved|renamed", line) and any(
            other and is_there(other) for other in others
        )
        if is_there(path) or _SAYS_GONE.search(cell.raw if cell else line) or names_new_place:
            continue
        moved = moved_to(project, path)
        was = f"was {cell.raw}" if cell and cell.raw else "was listed"
        if moved:
            message = f"`{shorten(path, 200)}` has moved to `{moved}`."
            edits = [Edit(span, for_cell(as_code(moved)))]
            edits += (
                [Edit(cell.span, f"{git_facts.RELOCATED} ({was} as {as_code(path)})")]
                if cell
                else []
            )
        else:
            message = f"`{shorten(path, 200)}` does not exist any more."
            edits = [Edit(cell.span, f"{git_facts.MISSING} ({was})")] if cell else []
        correct = partial(_with_checksum, source.document, row.line, edits)
        is_sound = cell and not cell.span.contains(span.start)
        fixes = [Action("Correct this row", SAFE if moved else UNSAFE, correct)] if is_sound else []
        yield Problem(span, message, fixes)


def _with_checksum(document: Document, line: int, edits: list[Edit]) -> list[Edit]:
    """Add an edit of the row's checksum, so that our fix does not count as a person's edit."""
    old, new = (
        Passage(line, [version.lines[line]]) for version in (document, document.apply(edits))
    )
    for number in record_lines(document):
        for found in re.finditer(r"\w+", document.lines[number]):
            if found[0] == old.checksum_like(found[0]):
                return [*edits, Edit(Span.on(number, *found.span()), new.checksum_like(found[0]))]
    return edits
