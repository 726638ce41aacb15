"""The door to the operations that take arguments. Each returns a change or a report, or refuses."""

from worklog_lsp.formats.history.files import BRIEF_PATH, LOG_PATH
from worklog_lsp.formats.history.model.heading import TYPES as ENTRY_TYPES
from worklog_lsp.formats.history.operations.append import add_entry
from worklog_lsp.formats.history.operations.init import init, with_history
from worklog_lsp.formats.history.operations.migrate import migrate
from worklog_lsp.formats.history.operations.promote import PROMOTION_TARGETS
from worklog_lsp.formats.history.operations.promote import promote_by_text as promote
from worklog_lsp.formats.history.operations.regenerate import REGENERATE, regenerate_brief
from worklog_lsp.formats.history.queries.by_path import named_paths
from worklog_lsp.formats.history.queries.status import has_the_right_entries
from worklog_lsp.formats.plan.operations.write_doc import document_plan
from worklog_lsp.formats.worklog.files import active_slugs, path_for
from worklog_lsp.formats.worklog.model.template import DEFAULT_ADMISSION_RULE, STATUSES
from worklog_lsp.formats.worklog.operations.lifecycle import (
    close,
    follow_rename,
    new,
    require_free,
    update,
)
from worklog_lsp.formats.worklog.operations.records import (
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
from worklog_lsp.formats.worksheet.queries import changes as worksheet_changes
from worklog_lsp.formats.worksheet.queries import overviews as worksheets
from worklog_lsp.formats.worksheet.queries import search as search_worksheets
from worklog_lsp.project.snapshot import Project
from worklog_lsp.workflows.guard import refusal_reason
from worklog_lsp.workflows.merge_drivers import (
    CONFLICT_BEFORE_FALLBACK,
    MERGE_DRIVERS,
    driver_installation,
    set_git_setting,
)
from worklog_lsp.workflows.overview import overview
from worklog_lsp.workflows.recalling import (
    STATES,
    Mention,
    Recalled,
    histories_above,
    list_entries,
    recall,
    show_entry,
    standing_entries,
    summary_of,
    unfollowed,
    why,
)
from worklog_lsp.workflows.related import REPEATS_FAILURE, related_history
from worklog_lsp.workflows.status import Status, status, work_logs
