"""Starting, updating and closing a work log."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import Commit
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Action, Change, Choice, Question, RefusedError
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Edit
from worklog_lsp.text.escape import for_cell, listed, quoted, shorten

from ...common.fixes import MANUAL
from .. import queries
from ..files import link_in, owns, path_for, require_included, write_refusal
from ..model import template
from ..model.reader import read_worklog
from ..model.status_line import format_status_line, slug_fault
from ..model.worklog import Part
from .commits import fill_commits, offer, settle_commits, which_commit
from .draft import WorkLogDraft
from .edits import insert_decision, restore_section, set_counter
from .parameters import SlugArgument


def require_free(project: Project, slug: str) -> None:
    path = path_for(project, slug)
    Draft(project).check_name(path)
    if link := link_in(project, path):
        raise RefusedError(f"{link} is a symbolic link; a work log must be a regular file")
    require_included(project, path)
    if project.exists(path):
        raise RefusedError(f"{project.relative(path)} exists already, and is never overwritten")


@operation(
    "new", "newWorkLog", "New Work Log…", 'csv-export --title "CSV export" --part Reader',
    short="new {slug} [title]", interviews=True,
)  # fmt: skip
def new(
    project: Project,
    slug: Annotated[
        str, About(ask="The work log's file name", example="csv-export", check=require_free)
    ],
    *,
    title: Annotated[str, About(ask="Its title (optional)")] = "",
    goal: Annotated[str, About(ask="What is the goal? (optional)")] = "",
    done_when: Annotated[str, About(ask="When is it done? (optional)")] = "",
    parts: Annotated[Sequence[str], About("A part.", "--part", "Its parts, one at a time")] = (),
    admission_rule: Annotated[str, About(ask="Which findings become open items? (optional)")] = "",
) -> Change:
    """Start a work log. On a terminal, it asks for what is missing."""
    require_free(project, slug)
    path, draft = path_for(project, slug), Draft(project)
    title = draft.fit(title) or slug.replace("-", " ").capitalize()
    lines = [format_status_line(slug, project.today), "", f"# Work log: {title}"]
    fields = {
        "Goal": draft.fit(goal) or title,
        "Done when": draft.fit(done_when) or "Every part is done or dropped, and no item is open.",
        "Admission rule": draft.fit(admission_rule) or template.DEFAULT_ADMISSION_RULE,
    }
    lines += [line for label, text in fields.items() for line in ("", f"**{label}:** {text}")]
    for section in template.SECTIONS:
        lines += ["", *template.section_lines(section)]
        if section == template.PARTS:
            names = enumerate(filter(None, (for_cell(draft.fit(part)) for part in parts)), 1)
            lines += [
                template.table_row([str(n), name, template.NOT_STARTED, "", "", ""])
                for n, name in names
            ]
        elif section == template.ITEMS:
            lines += ["", f"{template.COUNTER}: 1"]
    document = draft.write(path, lines)
    draft.edit(path, set_counter(document, read_worklog(document).next_item))
    draft.show_end_of(path, 2)
    draft.details.append(f"It is {path}, and is not committed yet.")
    draft.warn_if_ignored(path, "`git add` leaves it out")
    return draft.change()


def follow_rename(source: Source, new_path: Path) -> Change:
    """Correct the slug of a work log whose file is about to get another name."""
    draft, span = Draft(source.project), read_worklog(source.document).status.spans.get("slug")
    stays = new_path.parent == source.path.parent and owns(source.project, source.relative)
    is_writable = not write_refusal(source) and not source.content.fault
    if (
        span
        and stays
        and is_writable
        and new_path.suffix == ".md"
        and not slug_fault(new_path.stem)
    ):
        draft.edit(source.path, [Edit(span, new_path.stem)])
    return draft.change()


@operation("update", "updateWorkLog", "Update Work Log", "csv-export")
def update(project: Project, slug: SlugArgument = None) -> Change:
    """Repair a work log, and fill in the commits that are certain."""
    work = WorkLogDraft(project, slug)
    for name in template.SECTIONS:
        section = work.log.sections.get(name)
        if section is None or section.is_misspelt:
            work.edit([restore_section(work.document, name)[0]])
            work.note(
                f'Corrected the heading "{section.heading.text}" to "{name}".'
                if section
                else f'Added the heading "{name}".'
            )
    counter, value = work.log.counter, work.log.next_item
    if counter is None or counter.value is None:
        work.note(
            f"Rebuilt `{template.COUNTER}: {value}`. That is a lower bound, because a fixed item "
            "leaves no number behind: please confirm it."
        )
    elif counter.value != value:
        work.note(f"Raised `{template.COUNTER}` to {value}.")
    work.raise_counter(value)
    for part, commits in fill_commits(work):
        work.note(offer(work, part, commits))
    change = work.finish()
    return (
        change
        if change.files or change.notes
        else Change(notes=(f"{work.path.stem} is up to date.",))
    )


def _require_finished(
    work: WorkLogDraft, picks: Sequence[str], unsure: list[tuple[Part, list[Commit]]]
) -> None:
    """Nothing writes a closed work log, so this is the last moment to pick a commit."""
    log, slug = work.log, work.path.stem
    unsure = [(part, commits) for part, commits in unsure if commits]
    lacking = [f"{counted(len(unsure), 'part')} whose commit is not certain"] if unsure else []
    if left := listed([*log.remaining_work, *lacking]):
        rows = [
            f"part {p.id} ({p.written_status or 'no status'}): {p.name}" for p in log.unfinished
        ]
        rows += [f"item #{item.id}: {item.name}" for item in log.items]
        rows += [note.title for note in log.loose_items]
        arguments = {"slug": slug, "anyway": True, "commits": [*picks]}
        choices = [Choice("Close anyway", arguments, shorten("; ".join(rows), 400))]
        rows += [offer(work, *pair).replace("\n", "\n  ") for pair in unsure]
        raise RefusedError(
            f"the work log {slug} has {left}",
            "if that is meant, use `--anyway`" + "".join(f"\n  {row}" for row in rows),
            which_commit(slug, picks, *unsure[0])
            if unsure
            else Question(f"{slug} has {left}", choices),
        )


@operation("close", "closeWorkLog", "Close Work Log", "csv-export")
def close(
    project: Project,
    slug: SlugArgument = None,
    *,
    anyway: Annotated[bool, About("Close it with work left, or with commits in doubt.")] = False,
    commits: Annotated[Sequence[str], About("A part's commit, as in 2=HEAD.", "--commit")] = (),
) -> Change:
    """Close a work log. Nothing writes it after that."""
    work = WorkLogDraft(project, slug)
    unsure, log = settle_commits(work, commits), work.log
    if not anyway:
        _require_finished(work, commits, unsure)
    if empty := [part.id for part, _ in unsure if not part.hash]:
        work.note(f"No commit is recorded for part {listed(empty)}.")
    if log.remaining_work:
        left = [f"part {part.id} {part.status or 'unfinished'}" for part in log.unfinished]
        left += [f"item #{item.id} open" for item in log.items]
        left += [f"{quoted(note.title)} open" for note in log.loose_items]
        work.retire(log.items, "open at closing")
        title = f"Closed with {listed(log.remaining_work)}"
        shown = [*left[:100], f"{len(left) - 100} more"] if len(left) > 100 else left
        decision = f"This work log was closed with {listed(shown)}."
        work.edit([insert_decision(work.document, work.today, title, decision)])
    work.raise_counter()
    line = format_status_line(work.path.stem, log.status.values["created"], work.today)
    work.edit([Edit(work.document.line_span(0), line)])
    work.draft.summary = f"Closed {work.path.stem}."
    work.draft.reveal = None
    return work.finish()


def close_actions(source: Source) -> list[Action]:
    """The first asks for the commits in doubt. An editor that cannot ask has the second."""
    log = read_worklog(source.document)
    doubtful = (queries.candidates(source, part) for part in log.parts if part.lacks_commit)
    asks = any(candidates.likely and not candidates.certain for candidates in doubtful) or any(
        queries.has_lost_commit(source.project, part) and queries.successors(source, part)
        for part in log.parts
    )
    left = [*log.remaining_work, *(["a commit in doubt"] if asks else [])]
    build = partial(close, source.project, source.path.stem, anyway=True)
    anyway = Action(f"Close work log anyway ({listed(left)})", MANUAL, build, "close-anyway")
    plain = [close_action(source)] if asks or not left else []
    return [*plain, anyway] if left else plain


def close_action(source: Source) -> Action:
    return Action(
        "Close work log",
        MANUAL,
        partial(close, source.project, source.path.stem),
        "close",
        "worklog.closeWorkLog",
    )
