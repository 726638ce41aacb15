"""What is active or waiting in a project, as a tree whose every row leads to its line."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from worklog_lsp.formats.history.files import BRIEF_PATH
from worklog_lsp.formats.history.model.reader import log_of, log_source
from worklog_lsp.formats.history.queries.status import entries_behind, listable
from worklog_lsp.formats.plan.files import find_plans
from worklog_lsp.formats.plan.model.plan import boxes, read_plan, read_status
from worklog_lsp.formats.plan.operations.write_doc import eligible_on, refusal_reason
from worklog_lsp.formats.plan.queries.completion import is_completed
from worklog_lsp.formats.plan.queries.docs import doc_for
from worklog_lsp.formats.worklog.files import active
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worksheet import files as worksheet_files
from worklog_lsp.formats.worksheet.model import read_worksheet
from worklog_lsp.formats.worksheet.queries import summary, unanswered
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Place
from worklog_lsp.text.escape import counted, shorten
from worklog_lsp.workflows.related import as_place


def overview(project: Project) -> list[Place]:
    return [
        *_group("Work logs", _work_logs(project)),
        *_group("Worksheets", _worksheets(project)),
        *_history(project),
        *_group("Plans", _plans(project)),
    ]


def _group(label: str, members: Iterable[Place]) -> list[Place]:
    rows = [*members]
    return [Place(label, rows[0].location, str(len(rows)), "group", rows)] if rows else []


def _row(
    source: Source, line: int, kind: str, label: str, detail: str = "", below: Iterable[Place] = ()
) -> Place:
    return Place(shorten(label, 200), source.at_line(line), shorten(detail, 200), kind, [*below])


def _work_logs(project: Project) -> Iterator[Place]:
    for source in active(project):
        log = read_worklog(source.document)
        rows = [
            _row(source, p.line, p.status or "part", f"{p.id}. {p.name}", p.written_status)
            for p in log.parts
        ]
        rows += [_row(source, i.line, "item", f"#{i.id} {i.name}", "open") for i in log.items]
        rows += [_row(source, each.line, "item", each.title, "open") for each in log.loose_items]
        yield _row(source, 0, "work log", source.path.stem, log.progress, rows)


def _worksheets(project: Project) -> Iterator[Place]:
    for source in reversed(worksheet_files.sources(project)):
        sheet = read_worksheet(source.document)
        rows = [_row(source, c.block.start, "comment", c.text) for c in unanswered(source)]
        rows += [_row(source, each.line, "question", each.wording) for each in sheet.open_questions]
        rows += [_row(source, each.line, "todo", each.wording) for each in sheet.open_todos]
        if rows and not project.is_excluded(source.path):
            yield _row(
                source, 0, "worksheet", sheet.title or source.path.stem, summary(source), rows
            )


def _history(project: Project) -> Iterator[Place]:
    source, brief = log_source(project), project.readable(project.root / BRIEF_PATH)
    if source is None:
        return
    log, behind = log_of(source), entries_behind(project)
    if brief is None:
        state = "not built yet"
    elif behind:
        state = f"{counted(behind, 'entry', 'entries')} behind the LOG"
    else:
        state = "lists the newest entries"
    rows, live = [_row(brief or source, 0, "brief", "BRIEF", state)], listable(log)
    for type_, label in {"question": "Open questions", "failure": "Dead ends"}.items():
        entries = (entry for entry in live if entry.type == type_)
        places = (
            replace(as_place(project, log, e), label=shorten(e.headline, 200)) for e in entries
        )
        rows += _group(label, places)
    yield _row(source, 0, "group", "History", counted(len(log.entries), "entry", "entries"), rows)


def _plans(project: Project) -> Iterator[Place]:
    for path in find_plans(project):
        source = None if project.is_excluded(path) else project.readable(path)
        if source and not doc_for(project, path):
            title = read_plan(source.document).title or path.stem
            yield _row(source, 0, "plan", title, _plan_state(source))


def _plan_state(source: Source) -> str:
    if not is_completed(source):
        ticks = boxes(source.document).values()
        progress = f"{sum(ticks)} of {len(ticks)} done" if ticks else "not completed"
        return status.value if (status := read_status(source.document)) else progress
    if not refusal_reason(source):
        return "ready to document"
    day = eligible_on(source)
    return f"can be documented on {day}" if day else "completed, on an unknown date"
