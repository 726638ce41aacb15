"""Starting an entry that supersedes or answers another, for the user to word."""

import os

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.renames import new_name
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change
from worklog_lsp.text.document import Span
from worklog_lsp.text.secrets import secret_named

from ..model.entry import Entry
from ..model.entry_text import identity_of
from ..model.heading import format_heading
from ..model.whole import require_log
from .composing import append_entries, entry_lines
from .copying import unused_headline
from .regenerate import refresh_brief


def start_successor(project: Project, entry: Entry) -> Change:
    """Append an entry that supersedes or answers another, for the user to word."""
    verb = "Answer to" if entry.type == "question" else "Replaces"
    headline = unused_headline(project, f"{verb}: {entry.headline}")
    heading, draft = format_heading(project.today, "decision", headline), Draft(project)
    files = [new_name(project, written.file) or written.path for written in entry.text.paths]
    lines = entry_lines(heading, (), [entry.citation], [f for f in files if not secret_named(f)])
    # Another branch may start the very same lines, and word them differently.
    line = append_entries(draft, [lines], os.urandom(8))
    refresh_brief(draft, identity_of(project.today, headline))
    start = len(format_heading(project.today, "decision", ""))
    draft.leave_to_user(*require_log(draft.project).at(Span.on(line, start, len(heading))))
    return draft.change()
