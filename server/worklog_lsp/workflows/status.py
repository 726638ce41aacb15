"""What is active or waiting in a project: as data, and as a tree whose rows lead to their lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from worklog_lsp.dead_ends.entry_rules import all_doubts
from worklog_lsp.declaration import operation
from worklog_lsp.formats.common.rows import row_at
from worklog_lsp.formats.history.files import BRIEF_PATH
from worklog_lsp.formats.history.model.brief import read_brief
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source, pending_entries
from worklog_lsp.formats.history.queries.search import outcome
from worklog_lsp.formats.history.queries.status import entries_behind, listable
from worklog_lsp.formats.plan.files import find_plans
from worklog_lsp.formats.plan.model.plan import boxes, read_plan, read_status
from worklog_lsp.formats.plan.operations.write_doc import eligible_on, is_ready, refusal_reason
from worklog_lsp.formats.plan.queries.completion import is_completed
from worklog_lsp.formats.plan.queries.docs import doc_for
from worklog_lsp.formats.worklog import files
from worklog_lsp.formats.worklog.model.reader import has_mark, read_worklog
from worklog_lsp.formats.worksheet import files as worksheet_files
from worklog_lsp.formats.worksheet.queries import overview
from worklog_lsp.formats.worksheet.reports import worksheet_place
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Place, Report
from worklog_lsp.text.counting import counted
from worklog_lsp.text.escape import printable, shorten
from worklog_lsp.workflows.merge_drivers import has_drivers
from worklog_lsp.workflows.related import as_place
from worklog_lsp.workflows.unrecorded import unrecorded_reverts

Data = dict[str, Any]


def _group(label: str, members: Iterable[Place]) -> list[Place]:
    rows = [*members]
    return [Place(label, rows[0].location, str(len(rows)), "group", rows)] if rows else []


def _work_log(listed: files.Listed) -> tuple[Data, Place]:
    name, label, source = listed
    # An invalid name is shown only with its odd characters replaced.
    path = source.path if name == source.path.stem else None
    data: Data = {"slug": name, "label": label, "path": path, "project": source.project.root}
    if label not in ("active", "closed"):
        nothing = {"title": "", "progress": "", "parts": [], "open_items": []}
        return data | nothing, row_at(
            source,
            0,
            "broken",
            printable(source.path.name) if path is None else name,
            f"needs repair: {label}",
        )
    log = read_worklog(source.document)
    data |= {
        "title": re.sub(r"(?i)^work\s*log\s*:\s*", "", log.title.text) if log.title else "",
        "progress": log.progress,
        "parts": [
            {"number": p.number, "name": p.name, "status": p.status or p.written_status}
            for p in log.parts
        ],
        "open_items": [
            {"number": i.number, "text": i.name, "blocks": i.text("Blocks")} for i in log.items
        ],
    }
    rows = [
        row_at(source, p.line, p.status or "part", f"{p.id}. {p.name}", p.written_status)
        for p in log.parts
    ]
    for item in log.items:
        blocked = re.sub(r"^(?=\d)", "part ", item.text("Blocks"))
        detail = f"blocks {blocked}" if blocked else "open"
        rows.append(row_at(source, item.line, "item", f"#{item.id} {item.name}", detail))
    rows += [row_at(source, item.line, "item", item.title, "open") for item in log.loose_items]
    return data, row_at(source, 0, "work log", name, log.progress, rows)


@operation("list", "listWorkLogs", "List Work Logs", "--json")
def list_work_logs(project: Project) -> Report:
    """List every file in docs/worklogs, with its state."""
    found = [_work_log(listed) for own in with_nested(project) for listed in files.listing(own)]
    places = [
        Place(f"{data['slug']}: {data['label']}", place.location, data["progress"], place.kind)
        for data, place in found
    ]
    return Report([data for data, _ in found], places, "There are no work logs.")


def _history(source: Source, lists_dead_ends: bool) -> tuple[Data, Place]:
    project, log = source.project, log_of(source)
    brief, behind = project.readable(project.root / BRIEF_PATH), entries_behind(project)
    if brief is None:
        state = "not built yet; `worklog-lsp brief` builds it"
    elif behind:
        state = f"{counted(behind, 'entry', 'entries')} behind; `worklog-lsp brief` regenerates it"
    elif not log.entries:
        state = "has no entry to list yet"
    else:
        state = "lists the newest entries"
    rows, live = [row_at(brief or source, 0, "brief", "BRIEF", state)], listable(log)
    pending = pending_entries(project)
    if pending:
        advice = (
            f"{counted(len(pending), 'entry', 'entries')}; `worklog-lsp log fold` folds them in"
        )
        rows.append(row_at(source, pending[0].line, "brief", "Pending", advice))
    if (drivers := has_drivers(project)) is False:
        advice = "`worklog-lsp log init` installs them"
        rows.append(row_at(source, 0, "drivers", "This clone lacks the merge drivers", advice))
    groups = {"question": "Open questions"} | ({"failure": "Dead ends"} if lists_dead_ends else {})
    for type_, label in groups.items():
        entries = (entry for entry in live if entry.type == type_)
        rows += _group(
            label,
            (replace(as_place(project, log, entry), label=entry.headline) for entry in entries),
        )
    to_review, reverts = [*all_doubts(project, log)], unrecorded_reverts(project)
    rows += _group(
        "To review",
        (
            replace(
                row_at(source, d.entry.line, "broken", d.entry.headline, d.reason),
                remedies=d.remedies,
            )
            for d in to_review
        ),
    )
    rows += _group("Reverts to record", (replace(r.place, detail=r.reason) for r in reverts))
    data = {
        "project": project.root,
        "entries": len(log.entries),
        "pending": len(pending),
        "has_brief": brief is not None,
        "brief_through": read_brief(brief.document).through if brief else None,
        "brief_behind": behind,
        "open_questions": [
            {"date": entry.day, "headline": entry.headline, "file": file, "line": span.line + 1}
            for entry in live
            if entry.type == "question"
            for file, span in [source.at(entry.heading_span)]
        ],
        "has_merge_drivers": drivers,
        "to_review": len(to_review) + len(reverts),
        "dead_ends": [
            {
                "date": log.first_day(entry),
                "headline": entry.headline,
                "outcome": shorten(outcome(log, entry), 200),
            }
            for entry in live
            if entry.type == "failure" and lists_dead_ends
        ],
    }
    return data, row_at(
        source, 0, "group", "History", counted(len(log.entries), "entry", "entries"), rows
    )


def _plan(source: Source) -> Place:
    if not is_completed(source):
        ticks, status = boxes(source.document).values(), read_status(source.document)
        progress = f"{sum(ticks)} of {len(ticks)} done" if ticks else "not completed"
        state = status.value if status else progress
    elif not refusal_reason(source):
        state = "ready to document"
    else:
        day = eligible_on(source)
        state = f"can be documented on {day}" if day else "completed, on an unknown date"
    return row_at(source, 0, "plan", read_plan(source.document).title or source.path.stem, state)


def _included(sources: Iterable[Source | None]) -> Iterator[Source]:
    return (source for source in sources if source and not source.project.is_excluded(source.path))


def _overview(project: Project, data: Data, lists_dead_ends: bool) -> list[Place]:
    """The overview's rows. The same facts are added to `data`, for JSON."""
    # A work log that is broken may well be an active one, while a diary is none.
    logs = [
        _work_log(listed)
        for listed in files.listing(project)
        if listed.label != "closed" and not project.is_excluded(listed.source.path)
        if listed.label == "active" or has_mark(listed.source.document)
    ]
    sheets = [
        (sheet, worksheet_place(sheet)) for sheet in _included(worksheet_files.sources(project))
    ]
    history = [_history(source, lists_dead_ends)] if (source := log_source(project)) else []
    plans = _included(project.readable(p) for p in find_plans(project) if not doc_for(project, p))
    rows = [(plan, _plan(plan)) for plan in plans]
    data["work_logs"] += [facts for facts, _ in logs if facts["label"] == "active"]
    data["histories"] += [facts for facts, _ in history]
    data["worksheets"] += [overview(sheet) for sheet, place in sheets if place.children]
    data["plans_ready"] += [plan.path for plan, _ in rows if is_ready(plan)]
    return [
        *_group("Work logs", (place for _, place in logs)),
        *_group("Worksheets", (place for _, place in reversed(sheets) if place.children)),
        *(place for _, place in history),
        *_group("Plans", (place for _, place in rows)),
    ]


@operation("status", "status", "Show Overview")
def status(project: Project, _lists_dead_ends: bool = True) -> Report:
    """Show what is active, open, behind and ready."""
    data: Data = {"work_logs": [], "histories": [], "worksheets": [], "plans_ready": []}
    places: list[Place] = []
    for own in with_nested(project):
        rows = _overview(own, data, _lists_dead_ends)
        nested = (replace(row, detail="") for row in _group(project.relative(own.root), rows))
        places += rows if own.root == project.root else nested
    data["history"] = next((h for h in data["histories"] if h["project"] == project.root), None)
    return Report(data, places, "Nothing is active, open or waiting in this project.")
