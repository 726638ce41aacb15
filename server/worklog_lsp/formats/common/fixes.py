"""The three classes of fix, and fixes that are plain edits."""

from worklog_lsp.results import Action, Safety
from worklog_lsp.text.document import Edit, Span

SAFE, UNSAFE, MANUAL = Safety


def edit_fix(title: str, safety: Safety, *edits: Edit) -> Action:
    return Action(title, safety, lambda: edits)


def replace_fix(span: Span, text: str, safety: Safety) -> Action:
    return edit_fix(f"Change to `{text}`", safety, Edit(span, text))
