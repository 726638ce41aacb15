"""What crosses from one format to another. The formats are registered here."""

from worklog_lsp.formats import history, plan, worklog, worksheet
from worklog_lsp.workflows.connect import connected
from worklog_lsp.workflows.hook_commands import HOOK_CONFIGURATION

_FORMATS = (history, worklog, worksheet, plan)
#: In the order in which they claim a file and in which their files are fixed.
KINDS = (*(connected(kind) for format_ in _FORMATS for kind in format_.KINDS), HOOK_CONFIGURATION)
