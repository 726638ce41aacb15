"""Creating and changing worksheets. Nothing here writes under Human notes."""

import os
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Action, Change, RefusedError
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.edits import delete_lines, insert_block
from worklog_lsp.text.escape import for_bullet, inline, shorten
from worklog_lsp.text.lists import extend_list
from worklog_lsp.text.words import slugify

from ..common.fixes import MANUAL
from .files import FOLDER
from .model import DECISIONS, HUMAN, RESPONSE, SECTIONS, TASK, TODOS, Task, read_worksheet

_DROPPED = "Dropped the todo"


@operation(
    "worksheet new", "newWorksheet", "New Worksheet…", "fix-login", short="worksheet {name} [title]"
)
def new(
    project: Project,
    name: Annotated[str, About(ask="The worksheet's name", example="empty-cache")],
    *,
    title: Annotated[str, About(ask="Its title (optional)")] = "",
    task: Annotated[str, About("The text of the Task section.")] = "",
) -> Change:
    """Create a worksheet."""
    if not name.strip():
        raise RefusedError("a worksheet needs a name")
    slug = slugify(name) or "worksheet"
    path = project.root / FOLDER / f"ws-{time.time_ns() // 10**6}-{os.urandom(4).hex()}-{slug}.md"
    draft = Draft(project)
    name, task = draft.fit(name), draft.fit(task, for_bullet)
    title = draft.fit(title) or (name.replace("-", " ").capitalize() if name == slug else name)
    lines = [f"# {title} — {project.today} {time.strftime('%H:%M')}"]
    for section in SECTIONS:
        lines += ["", f"## {section}", *(["", task] if section == TASK and task else [])]
    draft.write(path, lines)
    draft.show(path, 5 if task else 3)
    return draft.change()


def _require_not_human(task: Task) -> None:
    if task.section == HUMAN:
        raise RefusedError(f'"{HUMAN}" belongs to the person, and is never rewritten')


def set_tick(task: Task, ticked: bool) -> list[Edit]:
    _require_not_human(task)
    box = "[x]" if ticked else "[ ]"
    return [Edit(task.box, box) if task.box else Edit(Span.at(task.line, task.column), f"{box} ")]


def add_sections(document: Document, names: Sequence[str]) -> list[Edit]:
    """Each goes above the next section of the template that is there, or at the end."""
    sheet, order = read_worksheet(document), [*SECTIONS, RESPONSE]
    hashes = "#" * min((section.heading.level for section in sheet.sections), default=2)
    places: dict[int, list[str]] = {}
    for name in names:
        later = (
            s.heading.line for later in order[order.index(name) + 1 :] for s in sheet.named(later)
        )
        places.setdefault(next(later, document.line_count), []).extend(["", f"{hashes} {name}"])
    return [insert_block(document, line, lines[1:]) for line, lines in places.items()]


def _add_bullet(draft: Draft, source: Source, name: str, text: str) -> int:
    """Add to a section, which is created if need be, and return the new line's number."""
    document = draft.source(source.path).document
    if not read_worksheet(document).named(name):
        document = draft.edit(source.path, add_sections(document, [name]))
    sections = read_worksheet(document).named(name)
    if not sections:
        raise RefusedError(
            f'the section "{name}" cannot be added below a block that is never closed'
        )
    start, stop = sections[-1].heading.line, sections[-1].stop
    if name == RESPONSE:
        # Replies are only ever appended, also below a paragraph.
        start = max(start, document.content_end(start, stop) - 1)
    edit = extend_list(document, start, stop, [text])
    after = draft.edit(source.path, [edit])
    return next(n for n in range(edit.span.line, len(after.lines)) if after.lines[n].endswith(text))


def drop(source: Source, task: Task) -> Change:
    _require_not_human(task)
    document, draft = source.document, Draft(source.project)
    indent = task.bullet.column
    details = [
        line[indent:] if line[:indent].isspace() else line
        for line in document.lines[task.line + 1 : task.stop]
    ]
    draft.edit(source.path, [delete_lines(document, task.line, task.stop)])
    line = _add_bullet(
        draft, source, DECISIONS, f"{source.project.today} {_DROPPED}: {task.text}".rstrip()
    )
    document = draft.source(source.path).document
    end = Span.at(line, len(document.lines[line]))
    draft.edit(source.path, [Edit(end, "".join(document.newline + detail for detail in details))])
    start = document.lines[line].index(_DROPPED)
    draft.leave_to_user(source.path, Span.on(line, start, start + len(_DROPPED)))
    return draft.change()


def _begin_bullet(source: Source, section: str, opening: str) -> Change:
    draft = Draft(source.project)
    line = _add_bullet(draft, source, section, opening)
    end = len(draft.source(source.path).document.lines[line])
    draft.leave_to_user(source.path, Span.at(line, end))
    return draft.change()


def reply(source: Source, comment: str) -> Change:
    opening = f'{source.project.today} On "{inline(shorten(comment))}": '
    return _begin_bullet(source, RESPONSE, opening)


def add_todo(source: Source) -> Change:
    return _begin_bullet(source, TODOS, "[ ] ")


def tick_action(task: Task) -> Action:
    verb = "Reopen" if task.is_ticked else "Tick"
    title = f"{verb} this {'question' if task.is_question else 'todo'}"
    return Action(title, MANUAL, partial(set_tick, task, not task.is_ticked), f"tick:{task.line}")
