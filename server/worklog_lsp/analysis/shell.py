"""The entry point to the merge drivers, and to what only the command line needs."""

from worklog_lsp.formats.history.queries.status import has_the_right_entries
from worklog_lsp.workflows.merge_drivers import (
    CONFLICT_BEFORE_FALLBACK,
    MERGE_DRIVERS,
    driver_installation,
    set_git_setting,
)
