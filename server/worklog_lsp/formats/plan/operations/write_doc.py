"""The operation "Document this plan": its gates, its target and its report."""

import os
import re
from datetime import date, timedelta
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.project import disk
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.project.stamps import stamp
from worklog_lsp.results import Action, Change, Choice, Question, RefusedError, UsageError
from worklog_lsp.text.edits import replace_lines
from worklog_lsp.text.escape import quoted, shorten
from worklog_lsp.text.markdown import joined
from worklog_lsp.text.secrets import lines_without_secrets

from ...common.fixes import MANUAL
from .. import files
from ..model.generated_doc import linked_path, read_markers
from ..model.generated_text import hand_edits, record_lines
from ..model.plan import read_plan, read_status
from ..queries import git_facts
from ..queries.completion import completed_on, is_completed
from ..queries.docs import doc_for, whereabouts
from .render_doc import Composer

SETTLING_DAYS = 30


def eligible_on(source: Source) -> date | None:
    day = completed_on(source)
    return day + timedelta(SETTLING_DAYS) if day and day.year < date.max.year else None


def refusal_reason(source: Source) -> str:
    """Why the plan cannot be documented yet, if it cannot. Follows the plan's name."""
    if not is_completed(source):
        status = read_status(source.document)
        has = f"it says {quoted(status.written)}" if status else "it has no status"
        return (
            f"is not completed ({has}). It must say `status: completed` in its front matter, "
            "lie in a `completed/` folder or have every box ticked"
        )
    day = eligible_on(source)
    if day is None:
        return "has no known age: give it a `completed` date, or commit it as completed"
    if source.project.today < day:
        return (
            f"was completed recently ({completed_on(source)}). A plan is documented once it is "
            f"{SETTLING_DAYS} days old, so that follow-up changes can settle: it becomes eligible "
            f"on {day}"
        )
    return ""


def is_ready(source: Source) -> bool:
    """Worth a hint. Only a status shows that a project follows this format."""
    says_so = (status := read_status(source.document)) is not None and status.is_completed
    return says_so and not doc_for(source.project, source.path) and not refusal_reason(source)


def _chosen(project: Project, plan: str | None) -> Source:
    if plan is None:
        folders = (
            [path for path in disk.markdown_in(folder) if not project.is_excluded(path)]
            for folder in files.plan_folders(project)
        )
        candidates = next(filter(None, folders), [])
        if not candidates:
            raise RefusedError("there is no plan in docs/plans; name one")
        path = max(candidates, key=lambda path: stamp(path) or ())
    else:
        named = [path for path in files.find_plans(project) if plan in (path.name, path.stem)]
        given = Path(plan).absolute()
        given = Path(os.path.realpath(given.parent)) / given.name
        choices = [given, project.root / plan, *(named if len(named) == 1 else ())]
        path = Path(os.path.normpath(next(filter(project.exists, choices), given)))
    if not project.contains(path):
        raise RefusedError(f"{path} is outside the project at {project.root}, so it is not read")
    source = project.source(path)
    if source is None:
        raise UsageError(f"{plan}: no such plan")
    if reason := source.content.unreadable_reason:
        raise UsageError(f"{source.relative} {reason}")
    return source


def _target(source: Source, slug: str) -> Path:
    if slug and not re.fullmatch(r"[^./\\\0][^/\\\0]*", slug):
        raise RefusedError(f"{quoted(slug)} is no name for a file directly in {files.DOCS}/")
    existing = None if slug else doc_for(source.project, source.path)
    name = slug.removesuffix(".md") or source.path.stem
    return existing or source.project.root / files.DOCS / f"{name}.md"


def _ready_plans(project: Project, _: Arguments) -> dict[str, str]:
    sources = filter(None, map(project.readable, files.find_plans(project)))
    ready = (source for source in sources if not refusal_reason(source))
    if found := {source.relative: read_plan(source.document).title for source in ready}:
        return found
    raise RefusedError(f"no plan has been completed for {SETTLING_DAYS} days")


_EDITS = {"keep": "Keep it, below the end marker", "discard": "Overwrite it"}


@operation("plan document", "documentPlan", "Document a Plan…", "docs/plans/csv-export.md")
def document_plan(
    project: Project,
    plan: Annotated[str | None, About(ask="Which plan?", offer=_ready_plans)] = None,
    *,
    slug: Annotated[str, About("Write docs/SLUG.md. Default: the plan's file name.")] = "",
    overwrite: Annotated[bool, About("Replace an existing doc whole.")] = False,
    edits: Annotated[str, About("For a person's text between the markers.", choices=_EDITS)] = "",
) -> Change:
    """Write or refresh a plan's doc. Default: the plan changed last."""
    source = _chosen(project, plan)
    return write_doc(source, _target(source, slug), overwrite, edits)


def write_doc(source: Source, target: Path, overwrite: bool = False, edits: str = "") -> Change:
    project = source.project
    if reason := refusal_reason(source):
        raise RefusedError(f"{source.relative} {reason}")
    if os.path.realpath(target) == os.path.realpath(source.path):
        raise RefusedError(f"{source.relative} would overwrite itself", "choose another `--slug`")
    facts = git_facts.gather(source)
    composer, draft = Composer(source, facts, target), Draft(project)
    if overwrite or not project.exists(target):
        draft.write(target, lines_without_secrets(composer.whole()), like=source.document)
    else:
        _refresh(draft, draft.source(target), source, composer.generated(), edits)
    missing = sum(file.status == git_facts.MISSING for file in facts.files)
    window = "in the window {} – {}".format(*facts.window) if facts.window else "in all"
    draft.summary = f"Documented {source.path.name} in {project.relative(target)}."
    draft.details += [
        f"Output: {project.relative(target)}",
        f"Plan: {source.relative}",
        f"Shipped date: {facts.shipped or 'unknown'}",
        (
            f"Files indexed: {len(facts.files)} ({len(facts.files) - missing} found, {missing} "
            "missing)"
        ),
        f"Commits: {len(facts.commits)} {window}",
    ]
    draft.warn_if_ignored(target, "`git add` leaves it out")
    draft.show(target, 0)
    return draft.change()


def _refresh(draft: Draft, doc: Source, plan: Source, lines: list[str], edits: str) -> None:
    """`edits` says what becomes of a person's words between the markers: `keep` or `discard`."""
    document, (start, end) = doc.document, _markers_to_refresh(doc, plan)
    theirs, deleted, is_reordered = hand_edits(document, start + 1, end, lines)
    rows = [f"line {passage.line + 1}: {quoted(joined(passage.lines), 100)}" for passage in theirs]
    rows += [f"deleted: {quoted(joined(passage.lines), 100)}" for passage in deleted]
    rows += ["its passages are in another order"] if is_reordered else []
    if rows and record_lines(document) and edits not in _EDITS:
        reason = f"{doc.relative} has edits between its markers that a refresh would undo"
        same = {
            "plan": str(plan.path),
            "slug": doc.path.stem if doc.path != _target(plan, "") else "",
        }
        choices = [
            Choice(text, same | {"edits": way}, "; ".join(rows)) for way, text in _EDITS.items()
        ]
        advice = (
            "`--edits keep` moves what was written below the end marker, and `--edits discard` "
            "overwrites it; either way, the generated text comes back whole"
        )
        reason += f" ({shorten('; '.join(rows), 1000)})"
        raise RefusedError(reason, advice, Question(f"{doc.relative} was edited by hand", choices))
    kept = [line for passage in theirs for line in ("", *passage.lines)] if edits == "keep" else []
    gap = [""] if kept and end + 1 < document.line_count and document.lines[end + 1].strip() else []
    draft.edit(
        doc.path,
        [replace_lines(document, start + 1, end + 1, [*lines, document.lines[end], *kept, *gap])],
    )
    verb = "Moved below the end marker" if kept else "Removed"
    draft.notes += [f"{verb}: {joined(passage.lines)}" for passage in theirs]
    draft.notes += [f"Written again: {joined(passage.lines)}" for passage in deleted]


def _markers_to_refresh(doc: Source, plan: Source) -> tuple[int, int]:
    markers = read_markers(doc.document)
    linked, project = linked_path(doc), doc.project
    if not markers:
        reason = f"{doc.relative} exists and has no generated markers"
    elif [is_start for _, is_start in markers] != [True, False]:
        reason = f"the markers in {doc.relative} are not one start and one end"
    elif linked and plan.path not in whereabouts(project, linked).paths:
        reason = f"{doc.relative} documents another plan, {project.relative(linked)}"
    else:
        return markers[0][0], markers[1][0]
    name = Question("The doc's name in docs/", argument="slug", example=f"{doc.path.stem}-2")
    choices = [
        Choice("Write it under another name", {"plan": str(plan.path)}, follow_up=name),
        Choice(f"Overwrite {doc.relative}", {"plan": str(plan.path), "overwrite": True}),
    ]
    advice = "`--overwrite` replaces it, `--slug` names another file"
    raise RefusedError(reason, advice, Question(reason, choices))


def document_action(
    source: Source, title: str = "Document this plan", doc: Path | None = None
) -> Action:
    def build() -> Change:
        return write_doc(source, doc or _target(source, ""))

    return Action(title, MANUAL, build, "document-plan", "worklog.documentPlan")
