"""Starting, updating and closing a work log."""

from collections.abc import Sequence

from worklog_lsp.formats.worklog import commits, template, writing
from worklog_lsp.formats.worklog.files import link_in, path_for, require_included
from worklog_lsp.formats.worklog.reader import read_worklog
from worklog_lsp.formats.worklog.session import Session
from worklog_lsp.formats.worklog.status_line import format_status_line
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.document import Edit
from worklog_lsp.text.escape import for_cell, listed, quoted, shorten


def require_free(project: Project, slug: str) -> None:
    path = path_for(project, slug)
    if link := link_in(project, path):
        raise RefusedError(f"{link} is a symbolic link; a work log must be a regular file")
    require_included(project, path)
    if project.exists(path):
        raise RefusedError(f"{project.relative(path)} exists already, and is never overwritten")


def new(
    project: Project,
    slug: str,
    title: str = "",
    goal: str = "",
    done_when: str = "",
    parts: Sequence[str] = (),
    admission_rule: str = "",
) -> Change:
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
            names = enumerate(filter(None, (for_cell(draft.fit(each)) for each in parts)), 1)
            lines += [
                template.table_row([str(n), name, template.NOT_STARTED, "", "", ""])
                for n, name in names
            ]
        elif section == template.ITEMS:
            lines += ["", f"{template.COUNTER}: 1"]
    document = draft.write(path, lines)
    draft.edit(path, writing.set_counter(document, read_worklog(document).next_item))
    draft.show(path, 2)
    draft.summary = "It is not committed yet. `worklog-lsp status` lists it from now on."
    draft.warn_if_ignored(path, "`git add` leaves it out")
    return draft.change()


def update(project: Project, slug: str | None = None) -> Change:
    session = Session(project, slug)
    for name in template.SECTIONS:
        section = session.log.sections.get(name)
        if section is None or section.is_misspelt:
            session.edit([writing.restore_section(session.document, name)[0]])
            session.note(
                f'Corrected the heading "{section.heading.text}" to "{name}".'
                if section
                else f'Added the heading "{name}".'
            )
    counter, value = session.log.counter, session.log.next_item
    if counter is None or counter.value is None:
        session.note(
            f"Rebuilt `{template.COUNTER}: {value}`. That is a lower bound, because a fixed item "
            "leaves no number behind: please confirm it."
        )
    elif counter.value != value:
        session.note(f"Raised `{template.COUNTER}` to {value}.")
    session.raise_counter(value)
    _fill_commits(session)
    change = session.finish()
    if change.files:
        return change
    return Change(notes=(*change.notes, f"{session.path.stem} is up to date."))


def _fill_commits(session: Session) -> None:
    # A filled cell takes its commit out of the candidates for the parts below it.
    for index in range(len(session.log.parts)):
        source, part = session.draft.source(session.path), session.log.parts[index]
        if not part.lacks_commit:
            continue
        try:
            found = commits.candidates(source, part)
        except GitFailedError as failure:
            session.note(f"No Commit cell was filled in: {failure}.")
            break
        best = found.likely[0] if found.likely else None
        if best and found.certain:
            session.edit(writing.write_cells(source.document, part, {"Commit": best.short}))
            session.note(
                f"Part {part.id}: filled in the commit {best.short} ({shorten(best.subject)})."
            )
        elif best:
            session.note(
                f"Part {part.id}: its Commit cell stays empty. It may be {best.short} "
                f"({shorten(best.subject)}), but that is not certain."
            )
        elif source.project.git.repository:
            session.note(
                f"Part {part.id}: its Commit cell stays empty, as no commit is clearly its own."
            )


def close(project: Project, slug: str | None = None, anyway: bool = False) -> Change:
    session = Session(project, slug)
    log = session.log
    if log.left_to_do and not anyway:
        rows = [
            f"part {p.id} ({p.written_status or 'no status'}): {p.name}" for p in log.unfinished
        ]
        rows += [f"item #{item.id}: {item.name}" for item in log.items]
        rows += [note.title for note in log.loose_items]
        raise RefusedError(
            f"the work log {session.path.stem} has {listed(log.left_to_do)}; if that is meant, "
            'use `--anyway` or the action "Close work log anyway"'
            + "".join(f"\n  {row}" for row in rows)
        )
    if log.left_to_do:
        left = [f"part {part.id} {part.status or 'unfinished'}" for part in log.unfinished]
        left += [f"item #{item.id} open" for item in log.items]
        left += [f"{quoted(note.title)} open" for note in log.loose_items]
        session.retire(log.items, "open at closing")
        title = f"Closed with {listed(log.left_to_do)}"
        shown = [*left[:100], f"{len(left) - 100} more"] if len(left) > 100 else left
        decision = f"The user closed this work log with {listed(shown)}."
        session.edit([writing.add_decision(session.document, session.today, title, decision)])
    _fill_commits(session)
    session.raise_counter()
    line = format_status_line(session.path.stem, log.status.values["created"], session.today)
    session.edit([Edit(session.document.line_span(0), line)])
    session.draft.summary = f"Closed {session.path.stem}."
    session.draft.reveal = None
    return session.finish()
