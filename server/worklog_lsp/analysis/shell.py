"""The door to what only the command line and the agents' hook need."""

from worklog_lsp.formats.history.operations.regenerate import REGENERATE
from worklog_lsp.formats.history.queries.by_path import named_paths
from worklog_lsp.formats.history.queries.status import has_the_right_entries
from worklog_lsp.project.changes import head_of, start_of_own_work
from worklog_lsp.workflows.guard import refusal_reason
from worklog_lsp.workflows.merge_drivers import (
    CONFLICT_BEFORE_FALLBACK,
    MERGE_DRIVERS,
    driver_installation,
    set_git_setting,
)
from worklog_lsp.workflows.recalling import (
    Recalled,
    histories_above,
    mentions,
    standing_entries,
    summary_of,
)
from worklog_lsp.workflows.related import REPEATS_FAILURE
from worklog_lsp.workflows.returning import returning_with
from worklog_lsp.workflows.status import status
