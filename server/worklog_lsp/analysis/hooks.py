"""The entry point to what only the agents' hook needs."""

from worklog_lsp.dead_ends.proposals import brought_back
from worklog_lsp.formats.history.operations.regenerate import REGENERATE
from worklog_lsp.formats.history.queries.briefing import briefing
from worklog_lsp.project.revisions import (
    documents_at,
    head_of,
    moves_of_head,
    start_of_own_work,
    unchanged_files,
)
from worklog_lsp.workflows.digest import answer
from worklog_lsp.workflows.guard import ENTRY_EDITED, refusal_reason
from worklog_lsp.workflows.hook_commands import hook_command, with_safe_commands
from worklog_lsp.workflows.notes_digest import QUESTION as NOTES
from worklog_lsp.workflows.notes_digest import notes_digest
from worklog_lsp.workflows.related import REPEATS_FAILURE
from worklog_lsp.workflows.status import status
from worklog_lsp.workflows.unrecorded import own_reverts
