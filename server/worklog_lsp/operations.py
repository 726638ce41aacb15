"""The door to the operations that take arguments. Each returns a change or a report, or refuses."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from worklog_lsp.formats.history import recall as recalling
from worklog_lsp.formats.history.append import add_entry
from worklog_lsp.formats.history.brief_state import has_the_right_entries
from worklog_lsp.formats.history.heading import TYPES as ENTRY_TYPES
from worklog_lsp.formats.history.merge import merge_logs
from worklog_lsp.formats.history.merge_brief import merge_briefs
from worklog_lsp.formats.history.migrate import migrate
from worklog_lsp.formats.history.paths import BRIEF, LOG
from worklog_lsp.formats.history.promote import SURFACES
from worklog_lsp.formats.history.promote import promote_by_text as promote
from worklog_lsp.formats.history.reading import log_of, require_log
from worklog_lsp.formats.history.regenerate import regenerate_brief
from worklog_lsp.formats.history.setup import init
from worklog_lsp.formats.plan.document import document_plan
from worklog_lsp.formats.worklog.files import active_slugs, path_for
from worklog_lsp.formats.worklog.life_cycle import close, new, require_free, update
from worklog_lsp.formats.worklog.merge import merge_worklogs
from worklog_lsp.formats.worklog.slug import FOLDER as WORKLOG_FOLDER
from worklog_lsp.formats.worklog.template import DEFAULT_ADMISSION_RULE, STATUSES
from worklog_lsp.formats.worklog.upkeep import (
    accept_item,
    add_decision,
    add_follow_up,
    add_item,
    add_limit,
    add_part,
    add_rule,
    resolve_item,
    set_part,
)
from worklog_lsp.formats.worksheet.operations import new as new_worksheet
from worklog_lsp.formats.worksheet.reports import changes as worksheet_changes
from worklog_lsp.formats.worksheet.reports import overviews as worksheets
from worklog_lsp.formats.worksheet.reports import search as search_worksheets
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Change
from worklog_lsp.workflows.guard import objection
from worklog_lsp.workflows.related import related_history
from worklog_lsp.workflows.status import Status, status, work_logs

__all__ = [
    "BRIEF", "COMMANDS", "DEFAULT_ADMISSION_RULE", "ENTRY_TYPES", "LOG", "STATUSES", "SURFACES",
    "WORKLOG_FOLDER", "Status", "accept_item", "active_slugs", "add_entry", "add_item", "add_part",
    "close", "document_plan", "has_the_right_entries",
    "init", "merge_briefs", "merge_logs", "merge_worklogs", "migrate",
    "new", "new_worksheet", "objection", "path_for", "promote", "recall", "regenerate_brief",
    "require_free", "resolve_item", "search_worksheets", "set_part", "status", "update",
    "work_logs", "worksheet_changes", "worksheets",
]  # fmt: skip

#: The protocol's commands. Their arguments are these functions' parameters, in camelCase, so
#: renaming a parameter changes a public interface.
COMMANDS: dict[str, Callable[..., Change]] = {
    "worklog.newWorkLog": new,
    "worklog.updateWorkLog": update,
    "worklog.closeWorkLog": close,
    "worklog.addPart": add_part,
    "worklog.setPart": set_part,
    "worklog.addItem": add_item,
    "worklog.resolveItem": resolve_item,
    "worklog.acceptItem": accept_item,
    "worklog.addLimit": add_limit,
    "worklog.addRule": add_rule,
    "worklog.addDecision": add_decision,
    "worklog.addFollowUp": add_follow_up,
    "worklog.init": init,
    "worklog.appendEntry": add_entry,
    "worklog.promote": promote,
    "worklog.regenerateBrief": regenerate_brief,
    "worklog.recall": related_history,
    "worklog.migrate": migrate,
    "worklog.newWorksheet": new_worksheet,
    "worklog.documentPlan": document_plan,
}


@dataclass(frozen=True)
class Recalled:
    line: int
    date: date | None
    type: str
    headline: str
    state: str
    outcome: str


def recall(project: Project, text: str, most: int) -> list[Recalled]:
    log = log_of(require_log(project))
    return [
        Recalled(e.line + 1, e.day, e.type, e.headline, log.state(e), recalling.outcome(log, e))
        for e in recalling.recall(log, text, most)
    ]
