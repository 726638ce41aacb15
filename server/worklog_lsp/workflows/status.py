"""What someone who has just arrived needs to know, across all four formats."""

import re
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from worklog_lsp.formats.history.files import BRIEF_PATH
from worklog_lsp.formats.history.model.brief import read_brief
from worklog_lsp.formats.history.model.reader import log_of, log_source
from worklog_lsp.formats.history.queries.status import entries_behind, listable
from worklog_lsp.formats.plan.files import find_plans
from worklog_lsp.formats.plan.operations.write_doc import is_ready
from worklog_lsp.formats.worklog import files
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worksheet.queries import Overview, overviews
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.workflows.merge_drivers import has_drivers


@dataclass(frozen=True)
class PartStatus:
    number: int | None
    name: str
    status: str


@dataclass(frozen=True)
class OpenItem:
    number: int | None
    text: str
    blocks: str


@dataclass(frozen=True)
class WorkLogStatus:
    slug: str
    label: str
    path: Path | None = None
    title: str = ""
    progress: str = ""
    parts: tuple[PartStatus, ...] = ()
    open_items: tuple[OpenItem, ...] = ()


@dataclass(frozen=True)
class Question:
    date: date | None
    headline: str
    line: int


@dataclass(frozen=True)
class HistoryStatus:
    entries: int
    has_brief: bool
    brief_through: date | None
    brief_behind: int
    open_questions: list[Question]
    has_merge_drivers: bool | None


@dataclass(frozen=True)
class Status:
    work_logs: list[WorkLogStatus]
    history: HistoryStatus | None
    worksheets: list[Overview]
    plans_ready: list[Path]


def _work_log(name: str, label: str, source: Source | None) -> WorkLogStatus:
    if source is None or label not in ("active", "closed"):
        return WorkLogStatus(name, label, source.path if source else None)
    log = read_worklog(source.document)
    return WorkLogStatus(
        name,
        label,
        source.path,
        re.sub(r"(?i)^work\s*log\s*:\s*", "", log.title.text) if log.title else "",
        log.progress,
        tuple(PartStatus(p.number, p.name, p.status or p.written_status) for p in log.parts),
        tuple(OpenItem(item.number, item.name, item.text("Blocks")) for item in log.items),
    )


def work_logs(project: Project) -> list[WorkLogStatus]:
    return [_work_log(*each) for each in files.listing(project)]


def _history(project: Project) -> HistoryStatus | None:
    source, brief = log_source(project), project.readable(project.root / BRIEF_PATH)
    if source is None:
        return None
    log = log_of(source)
    return HistoryStatus(
        len(log.entries),
        brief is not None,
        read_brief(brief.document).through if brief else None,
        entries_behind(project),
        [Question(e.day, e.headline, e.line + 1) for e in listable(log) if e.type == "question"],
        has_drivers(project),
    )


def status(project: Project) -> Status:
    def is_included(path: Path | None) -> bool:
        return path is not None and not project.is_excluded(path)

    active = files.active_slugs(project)
    plans = (project.readable(path) for path in find_plans(project) if is_included(path))
    return Status(
        [each for each in work_logs(project) if each.slug in active],
        _history(project),
        [
            each
            for each in overviews(project)
            if is_included(each.path)
            and (each.open_todos or each.open_questions or each.unanswered_comments)
        ],
        [plan.path for plan in plans if plan and is_ready(plan)],
    )
