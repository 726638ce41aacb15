"""The operations that keep an active work log true while the work goes on."""

import re
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, Question, RefusedError
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.escape import for_bullet, listed, quoted, shorten
from worklog_lsp.text.words import key

from .. import queries
from ..model import template
from ..model.worklog import HASH, Item, Part, is_blank_value, part_references
from .draft import NO_REASON, WorkLogDraft
from .edits import (
    add_bullets,
    add_row,
    follow_up_lines,
    insert_decision,
    require_section,
    write_cells,
)
from .parameters import Origin, Slug, numbered


def _known_status(text: str) -> str:
    status = " ".join(re.split(r"[\s_-]+", text.strip().lower()))
    if status not in template.STATUSES:
        raise RefusedError(
            f"{quoted(text)} is not a status; use {listed([*template.STATUSES], 'or')}"
        )
    return status


@operation("part add", "addPart", "Add a Part…", '"Command-line flag"')
def add_part(
    project: Project,
    name: Annotated[str, About(ask="The part's name")] = "",
    *,
    note: str = "",
    slug: Slug = None,
) -> Change:
    """Add a part to a work log, with the next number."""
    work = WorkLogDraft(project, slug)
    number, name, note = work.log.next_part, work.draft.fit(name), work.draft.fit(note)
    values = {"#": str(number), "Part": name, "Status": template.NOT_STARTED, "Note": note}
    work.edit([add_row(work.document, template.PARTS, values)])
    _show_cell(work, work.part(number), "Part")
    work.draft.summary = f"Added part {number}."
    return work.finish()


def _show_cell(work: WorkLogDraft, record: Part | Item, column: str) -> None:
    if (cell := record.cell(column)) and cell.raw:
        work.draft.show(work.path, *cell.span.end)
    elif cell:
        room = cell.outer_span
        # With a space on each side, what is typed keeps its padding.
        if room.end_column - room.column < 2:
            work.edit([Edit(room, "  ")])
        work.draft.leave_to_user(work.path, Span.at(room.line, room.column + 1))


def _why_dropped(project: Project, answers: Arguments) -> Question | None:
    if answers.get("status") != template.DROPPED or "reason" in answers:
        return None
    part = WorkLogDraft(project, answers.get("slug")).part(answers["number"])
    return None if part.status == template.DROPPED else Question("Why is it dropped?", (), "reason")


@operation("part set", "setPart", "Set a Part's Status…", "1 done --commit HEAD", asks_on=True)
def set_part(
    project: Project,
    number: Annotated[int, numbered("part", "Which part?")],
    status: Annotated[str, About(ask="Its status", choices=template.STATUSES, takes_words=True)],
    *,
    note: Annotated[str | None, About("Replace the part's note.")] = None,
    commit: Annotated[str, About("The commit of a done part, such as HEAD.")] = "",
    reason: Annotated[
        str, About("Why a part is dropped; goes into its decision.", question=_why_dropped)
    ] = "",
    slug: Slug = None,
) -> Change:
    """Set a part to not-started, in-progress, done or dropped."""
    work, status = WorkLogDraft(project, slug), _known_status(status)
    require_section(work.log, template.PARTS)
    part = work.part(number)
    if reason and (status != template.DROPPED or part.status == status):
        raise RefusedError("a reason is recorded only as a part is dropped", "use `--note` instead")
    values = {} if note is None else {"Note": work.draft.fit(note)}
    reason = work.draft.fit(reason)
    remarks = []
    if part.status != status:
        values |= {"Status": status, "Since": str(work.today)}
        remarks += [part.written_status] if part.status is None else []
        remarks.append(re.sub(DATE_LIKE, "", part.text("Since")).strip(" ()*_`"))
    if part.hash and status != template.DONE:
        values["Commit"] = ""
        remarks.append(f"was done in {part.text('Commit')}")
    # Words in a cell that is overwritten move to the note.
    if remarks := [remark for remark in remarks if not is_blank_value(remark)]:
        kept = values.get("Note", part.text("Note"))
        values["Note"] = "; ".join(([kept] if not is_blank_value(kept) else []) + remarks)
    if commit:
        values["Commit"] = commit_for(project, part, status, commit)
    work.edit(write_cells(work.document, part, values))
    if status == template.DROPPED and part.status != status:
        record_drop(work, part, reason)
    for item in work.log.items if status == template.DONE else ():
        if _blocks(item, part):
            work.note(f"Item #{item.id} is still open and blocks it: {shorten(item.name, 100)}")
    work.draft.summary = f"Part {number} is {status}."
    return work.finish()


def record_drop(work: WorkLogDraft, part: Part, reason: str) -> None:
    title, decision = f"Drop part {part.id}", f"Part {part.id} ({part.name}) is dropped."
    edit = insert_decision(work.document, work.today, title, decision, reason)
    work.insert(edit, "" if reason else title)


def _blocks(item: Item, part: Part) -> bool:
    numbers = [number for number, _ in part_references(item, "Blocks")]
    return part.id in numbers or key(item.text("Blocks")) == key(part.name) != ""


def commit_for(project: Project, part: Part, status: str, revision: str) -> str:
    if status != template.DONE:
        raise RefusedError("only a done part has a commit")
    found = project.git.ask(Repository.commit, revision)
    if found is None and (
        project.git.ask(Repository.resolve, "HEAD") is not None or not HASH.fullmatch(revision)
    ):
        raise RefusedError(f"{quoted(revision)} is not a commit of this repository")
    short = found.short if found else revision
    if part.hash and not (found.id if found else short).startswith(part.hash):
        if queries.is_unreachable(project, part.hash):
            return short
        raise RefusedError(f"part {part.id} has its commit already, {part.hash}; it is filled once")
    return part.hash or short


@operation("item add", "addItem", "Add an Open Item…", '"Quotes are dropped" --part 1')
def add_item(
    project: Project,
    text: Annotated[str, About(ask="What did you find?")] = "",
    *,
    part: Origin = None,
    blocks: Annotated[str, About("A part's number, or whole-work. Default: its own part.")] = "",
    slug: Slug = None,
) -> Change:
    """Add an open item to a work log, with the next number."""
    work = WorkLogDraft(project, slug)
    found_in = work.part(part) if part is not None else work.log.current_part
    blocks = " ".join(blocks.lower().replace("-", " ").split())
    if blocks.isascii() and blocks.isdigit():
        work.part(int(blocks[:18]))
    elif blocks not in ("", template.WHOLE_WORK):
        raise RefusedError(
            f"an item blocks a part's number or `{template.WHOLE_WORK}`, not {quoted(blocks)}"
        )
    number, part_id = work.log.next_item, found_in.id if found_in else ""
    values = {
        "#": str(number),
        "Item": work.draft.fit(text),
        "Part": part_id,
        "Found": str(work.today),
    }
    values["Blocks"] = blocks or part_id or template.WHOLE_WORK
    work.edit([add_row(work.document, template.ITEMS, values)])
    work.raise_counter(number + 1)
    _show_cell(work, work.item(number), "Item")
    work.draft.summary = f"Added item #{number}."
    return work.finish()


@operation("item resolve", "resolveItem", "Resolve an Item…", "1")
def resolve_item(
    project: Project,
    number: Annotated[int, numbered("open item", "Which item is fixed?")],
    *,
    slug: Slug = None,
) -> Change:
    """Remove an item that has been fixed."""
    work = WorkLogDraft(project, slug)
    require_section(work.log, template.ITEMS)
    item = work.item(number)
    work.retire([item], None)
    work.draft.summary = f"Resolved item #{number}: {item.name}"
    return work.finish()


@operation("item accept", "acceptItem", "Accept an Item as a Limit…", '2 --reason "Only in Excel"')
def accept_item(
    project: Project,
    number: Annotated[int, numbered("open item", "Which item?")],
    *,
    reason: Annotated[str, About(ask="Why will it not be fixed?")] = "",
    slug: Slug = None,
) -> Change:
    """Move an item that will not be fixed to the accepted limits."""
    work = WorkLogDraft(project, slug)
    require_section(work.log, template.ITEMS)
    work.retire([work.item(number)], work.draft.fit(reason) or NO_REASON)
    work.draft.summary = f"Item #{number} is now an accepted limit."
    return work.finish()


@operation("limit add", "addLimit", "Add an Accepted Limit…", '"Tabs become spaces"')
def add_limit(
    project: Project, text: Annotated[str, About(ask="The limit")] = "", *, slug: Slug = None
) -> Change:
    """Add an accepted limit to a work log, dated today."""
    work = WorkLogDraft(project, slug)
    limit = f"{work.today} {work.draft.fit(text)}"
    work.insert(add_bullets(work.document, template.LIMITS, [limit]))
    return work.finish()


@operation("rule add", "addRule", "Add a Rule for the Next Parts…", '"Quote every field." --part 1')
def add_rule(
    project: Project,
    text: Annotated[str, About(ask="The rule")] = "",
    *,
    part: Origin = None,
    slug: Slug = None,
) -> Change:
    """Add a rule for a work log's next parts."""
    work = WorkLogDraft(project, slug)
    origin = work.part(part) if part is not None else work.log.current_part
    source = f"(from part {origin.id}, {work.today})" if origin else f"({work.today})"
    rule = f"{work.draft.fit(text, for_bullet)} {source}"
    work.insert(add_bullets(work.document, template.RULES, [rule], numbered=True))
    if not text and (reveal := work.draft.reveal):
        before_source = Span.at(reveal.span.line, reveal.span.column - len(source) - 1)
        work.draft.leave_to_user(work.path, before_source)
    return work.finish()


@operation("decision add", "addDecision", "Add a Decision…", '"Plain CSV" --rejected Parquet')
def add_decision(
    project: Project,
    title: Annotated[str, About(ask="The decision, in one line")] = "",
    *,
    decision: Annotated[str, About("What was decided. Default: the title.")] = "",
    reason: Annotated[str, About(ask="The reason (optional)")] = "",
    rejected: Annotated[str, About("The alternatives.")] = "",
    slug: Slug = None,
) -> Change:
    """Add a decision to a work log, dated today."""
    work = WorkLogDraft(project, slug)
    title, decision, reason, rejected = map(work.draft.fit, (title, decision, reason, rejected))
    fields = (title, decision or title, reason, rejected)
    work.insert(insert_decision(work.document, work.today, *fields))
    return work.finish()


@operation("decision follow-up", "addFollowUp", "Follow Up a Decision…", '1 "Excel needs a BOM."')
def add_follow_up(
    project: Project,
    decision: Annotated[int, numbered("decision", "Which decision?")],
    text: Annotated[str, About(ask="The follow-up")] = "",
    *,
    slug: Slug = None,
) -> Change:
    """Add a follow-up below a work log's decision. The first decision is number 1."""
    work = WorkLogDraft(project, slug)
    decisions = work.log.decisions
    if not 1 <= decision <= len(decisions):
        raise RefusedError(f"there is no decision {decision}; this work log has {len(decisions)}")
    old = decisions[decision - 1]
    lines = follow_up_lines(work.document, old, work.today, work.draft.fit(text))
    work.insert(insert_lines(work.document, old.stop, lines))
    return work.finish()
