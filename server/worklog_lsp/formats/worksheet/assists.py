"""What an editor offers in a worksheet."""

import re
from collections.abc import Iterator
from functools import partial

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change, Completion, Lens, LineHint, Symbol, SymbolKind
from worklog_lsp.text.document import Position, Span

from ..common import completing
from ..common.fixes import MANUAL
from . import operations, queries
from .model import HUMAN, RESPONSE, SECTIONS, Task, read_worksheet
from .operations import tick_action


def completions(source: Source, position: Position) -> Iterator[Completion]:
    sheet = read_worksheet(source.document)
    absent = (name for name in (*SECTIONS, RESPONSE) if not sheet.named(name))
    yield from completing.headings(source, position, absent)
    yield from completing.today(source, position)
    if begun := re.fullmatch(r"\s*(-\s?\[?)", completing.typed(source, position)):
        # An editor may have closed the bracket already.
        closed = source.document.lines[position.line][position.column :].startswith("]")
        span = Span.on(position.line, begun.start(1), position.column + closed)
        yield Completion("- [ ]", span, "- [ ] ", "an open todo")
        yield Completion("- [x]", span, "- [x] ", "a todo that is done")


def actions(source: Source, span: Span) -> Iterator[Action]:
    for task in read_worksheet(source.document).tasks:
        if task.line == span.line and task.section != HUMAN:
            yield tick_action(task)
            if not task.is_question and task.section != RESPONSE:
                title = "Drop this todo (and record that under Decisions)"
                yield Action(title, MANUAL, partial(operations.drop, source, task), "drop-todo")
    if read_worksheet(source.document).section_at(span.line) != HUMAN:
        yield Action("Add a todo", MANUAL, partial(operations.add_todo, source), "add-todo")


def lenses(source: Source) -> list[Lens]:
    sheet, title = read_worksheet(source.document), queries.summary(source)
    lines = [comment.block.start for comment in queries.unanswered(source)]
    lines += [task.line for task in [*sheet.open_questions, *sheet.open_todos]]
    change = Change((), (title,), source.at_line(lines[0]) if lines else None)
    return [
        Lens(0, title, Action(f"Show what is waiting: {title}", MANUAL, lambda: change, "waiting"))
    ]


def marks(source: Source, span: Span) -> Iterator[LineHint]:
    return (
        LineHint(todo.line, "ticked since the last commit: verify")
        for todo in queries.newly_ticked(source)
        if span.line <= todo.line <= span.end_line
    )


def symbols(source: Source) -> Iterator[Symbol]:
    document = source.document
    sheet = read_worksheet(document)

    def symbol(task: Task) -> Symbol:
        kind = SymbolKind.PROBLEM if task.is_question else SymbolKind.TASK
        state = "done" if task.is_ticked else "open"
        return Symbol(
            task.text or "(empty)",
            kind,
            document.line_span(task.line),
            state,
            retired=task.is_ticked,
        )

    for section in sheet.sections:
        tasks = [task for task in sheet.tasks if section.heading.line < task.line < section.stop]
        detail = f"{sum(not task.is_ticked for task in tasks)} open" if tasks else ""
        span = document.block_span(section.heading.line, max(section.stop, section.heading.body))
        yield Symbol(section.heading.text, SymbolKind.SECTION, span, detail, [*map(symbol, tasks)])
    yield from (symbol(task) for task in sheet.tasks if not task.section)
