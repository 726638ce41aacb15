"""What crosses from one format to another. The formats are registered here."""

from worklog_lsp.formats import history, plan, worklog, worksheet
from worklog_lsp.workflows.connect import connected

#: In the order in which they claim a file and in which their files are fixed.
KINDS = tuple(
    connected(kind) for format_ in (history, worklog, worksheet, plan) for kind in format_.KINDS
)
