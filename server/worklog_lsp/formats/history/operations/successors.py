"""Starting an entry that supersedes or answers another, for the user to word."""

import os

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change
from worklog_lsp.text.document import Span
from worklog_lsp.text.secrets import without_secrets

from ..model.entry import Entry
from ..model.heading import format_heading
from ..model.whole import require_log
from .composing import append_entries, entry_lines


def start_successor(project: Project, entry: Entry) -> Change:
    """Append an entry that supersedes or answers another, for the user to word."""
    verb = "Answer to" if entry.type == "question" else "Replaces"
    heading = format_heading(
        project.today, "decision", f"{verb}: {without_secrets(entry.headline)}"
    )
    draft = Draft(project)
    # Another branch may start the very same lines, and word them differently.
    line = append_entries(draft, [entry_lines(heading, (), [entry.citation], ())], os.urandom(8))
    start = len(format_heading(project.today, "decision", ""))
    draft.leave_to_user(*require_log(draft.project).at(Span.on(line, start, len(heading))))
    return draft.change()
