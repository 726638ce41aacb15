"""The operations that keep an active work log true while the work goes on."""

import re

from worklog_lsp.formats.worklog import commits, template, writing
from worklog_lsp.formats.worklog.model import HASH, Item, Part, is_nothing
from worklog_lsp.formats.worklog.session import Session
from worklog_lsp.formats.worklog.table_rules import part_references
from worklog_lsp.project.git import Repository
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.escape import for_bullet, listed, quoted, shorten
from worklog_lsp.text.words import key


def _known_status(text: str) -> str:
    status = " ".join(re.split(r"[\s_-]+", text.strip().lower()))
    if status not in template.STATUSES:
        raise RefusedError(
            f"{quoted(text)} is not a status; use {listed([*template.STATUSES], 'or')}"
        )
    return status


def add_part(project: Project, slug: str | None, name: str = "", note: str = "") -> Change:
    session = Session(project, slug)
    number, name, note = session.log.next_part, session.draft.fit(name), session.draft.fit(note)
    values = {"#": str(number), "Part": name, "Status": template.NOT_STARTED, "Note": note}
    session.edit([writing.add_row(session.document, template.PARTS, values)])
    _show_cell(session, session.part(number), "Part")
    session.draft.summary = f"Added part {number}."
    return session.finish()


def _show_cell(session: Session, record: Part | Item, column: str) -> None:
    if cell := record.cell(column):
        session.draft.show(session.path, *cell.span.end)


def set_part(
    project: Project,
    slug: str | None,
    number: int,
    status: str,
    note: str | None = None,
    commit: str = "",
    reason: str = "",
) -> Change:
    session, status = Session(project, slug), _known_status(status)
    writing.require_section(session.log, template.PARTS)
    part = session.part(number)
    if reason and (status != template.DROPPED or part.status == status):
        raise RefusedError("a reason is recorded only as a part is dropped; use `--note` instead")
    values = {} if note is None else {"Note": session.draft.fit(note)}
    reason = session.draft.fit(reason)
    remarks = []
    if part.status != status:
        values |= {"Status": status, "Since": str(session.today)}
        remarks += [part.written_status] * (part.status is None)
        remarks.append(re.sub(DATE_LIKE, "", part.text("Since")).strip(" ()*_`"))
    if part.hash and status != template.DONE:
        values["Commit"] = ""
        remarks.append(f"was done in {part.text('Commit')}")
    # Words in a cell that is overwritten move to the note.
    if remarks := [each for each in remarks if not is_nothing(each)]:
        kept = values.get("Note", part.text("Note"))
        values["Note"] = "; ".join([kept] * (not is_nothing(kept)) + remarks)
    if commit:
        values["Commit"] = _commit_for(project, part, status, commit)
    session.edit(writing.write_cells(session.document, part, values))
    if status == template.DROPPED and part.status != status:
        decision = f"Part {number} ({part.name}) is dropped."
        session.insert(
            writing.add_decision(
                session.document, session.today, f"Drop part {number}", decision, reason
            )
        )
    for item in session.log.items if status == template.DONE else ():
        if _blocks(item, part):
            session.note(f"Item #{item.id} is still open and blocks it: {shorten(item.name, 100)}")
    session.draft.summary = f"Part {number} is {status}."
    return session.finish()


def _blocks(item: Item, part: Part) -> bool:
    numbers = [number for number, _ in part_references(item, "Blocks")]
    return part.id in numbers or key(item.text("Blocks")) == key(part.name) != ""


def _commit_for(project: Project, part: Part, status: str, revision: str) -> str:
    if status != template.DONE:
        raise RefusedError("only a done part has a commit")
    found = project.git.ask(Repository.commit, revision)
    if found is None and (
        project.git.ask(Repository.resolve, "HEAD") is not None or not HASH.fullmatch(revision)
    ):
        raise RefusedError(f"{quoted(revision)} is not a commit of this repository")
    short = found.short if found else revision
    if part.hash and not (found.id if found else short).startswith(part.hash):
        if commits.is_unreachable(project, part.hash):
            return short
        raise RefusedError(f"part {part.id} has its commit already, {part.hash}; it is filled once")
    return part.hash or short


def add_item(
    project: Project, slug: str | None, text: str = "", part: int | None = None, blocks: str = ""
) -> Change:
    session = Session(project, slug)
    found_in = session.part(part) if part is not None else session.log.current_part
    blocks = " ".join(blocks.lower().replace("-", " ").split())
    if blocks.isascii() and blocks.isdigit():
        session.part(int(blocks[:18]))
    elif blocks not in ("", template.WHOLE_WORK):
        raise RefusedError(
            f"an item blocks a part's number or `{template.WHOLE_WORK}`, not {quoted(blocks)}"
        )
    number, part_id = session.log.next_item, found_in.id if found_in else ""
    values = {
        "#": str(number),
        "Item": session.draft.fit(text),
        "Part": part_id,
        "Found": str(session.today),
    }
    values["Blocks"] = blocks or part_id or template.WHOLE_WORK
    session.edit([writing.add_row(session.document, template.ITEMS, values)])
    session.raise_counter(number + 1)
    _show_cell(session, session.item(number), "Item")
    session.draft.summary = f"Added item #{number}."
    return session.finish()


def resolve_item(project: Project, slug: str | None, number: int) -> Change:
    session = Session(project, slug)
    writing.require_section(session.log, template.ITEMS)
    item = session.item(number)
    session.retire([item], None)
    session.draft.summary = f"Resolved item #{number}: {item.name}"
    return session.finish()


def accept_item(project: Project, slug: str | None, number: int, reason: str = "") -> Change:
    session = Session(project, slug)
    writing.require_section(session.log, template.ITEMS)
    session.retire([session.item(number)], session.draft.fit(reason) or "will not be fixed")
    session.draft.summary = f"Item #{number} is now an accepted limit."
    return session.finish()


def add_limit(project: Project, slug: str | None, text: str = "") -> Change:
    session = Session(project, slug)
    limit = f"{session.today} {session.draft.fit(text)}"
    session.insert(writing.add_bullets(session.document, template.LIMITS, [limit]))
    return session.finish()


def add_rule(project: Project, slug: str | None, text: str = "", part: int | None = None) -> Change:
    session = Session(project, slug)
    origin = session.part(part) if part is not None else session.log.current_part
    source = f"(from part {origin.id}, {session.today})" if origin else f"({session.today})"
    rule = f"{session.draft.fit(text, for_bullet)} {source}"
    session.insert(writing.add_bullets(session.document, template.RULES, [rule], numbered=True))
    if reveal := session.draft.reveal:
        session.draft.show(session.path, reveal.span.line, reveal.span.column - len(source) - 1)
    return session.finish()


def add_decision(
    project: Project,
    slug: str | None,
    title: str = "",
    decision: str = "",
    reason: str = "",
    rejected: str = "",
) -> Change:
    session = Session(project, slug)
    title, decision, reason, rejected = map(session.draft.fit, (title, decision, reason, rejected))
    fields = (title, decision or title, reason, rejected)
    session.insert(writing.add_decision(session.document, session.today, *fields))
    return session.finish()


def add_follow_up(project: Project, slug: str | None, decision: int, text: str = "") -> Change:
    """`decision` counts the work log's decisions from 1."""
    session = Session(project, slug)
    decisions = session.log.decisions
    if not 1 <= decision <= len(decisions):
        raise RefusedError(f"there is no decision {decision}; this work log has {len(decisions)}")
    old = decisions[decision - 1]
    lines = writing.follow_up_lines(session.document, old, session.today, session.draft.fit(text))
    session.insert(insert_lines(session.document, old.stop, lines))
    return session.finish()
