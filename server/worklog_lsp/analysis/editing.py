"""The findings of a file that is open in an editor: half typed, and perhaps behind the disk."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from worklog_lsp.analysis.catalogue import CHANGED_ON_DISK, RULES
from worklog_lsp.analysis.checking import findings, turned_off
from worklog_lsp.analysis.files import File, file_in
from worklog_lsp.results import Action, Finding, Safety
from worklog_lsp.text.diff import edits_between, hunks_between
from worklog_lsp.text.document import Document, Position
from worklog_lsp.text.rebasing import line_mapping, own_lines


@dataclass(frozen=True)
class Editing:
    #: Where the last edit ended, until the file is saved.
    cursor: Position | None = None
    #: The buffer with what someone else has written to the file, if it lacks that.
    merged: Document | None = None
    has_unsaved_typing: bool = False
    #: The buffer with what a save has dropped from the file, if it still lacks that.
    restored: Document | None = None


def own_findings(file: File, editing: Editing) -> list[Finding]:
    """The findings that can be fixed in the text that the user sees, which is that of `file`."""
    if not file.kind.is_markdown:
        # That git failed is said in the LOG.
        return findings(file, unchecked={})
    return [] if editing.merged else findings(file)


def findings_in_editor(file: File, editing: Editing, own: list[Finding]) -> list[Finding]:
    if not file.kind.is_markdown:
        return own
    found = [*_as_if_merged(file, editing.merged)] if editing.merged else own
    if cursor := editing.cursor:
        typed = file.document.lines[cursor.line][: cursor.column]
        found = [finding for finding in found if not _may_become_right(finding, cursor.line, typed)]
    return [*disk_findings(file, editing), *found]


def _may_become_right(finding: Finding, line: int, typed: str) -> bool:
    """Typing goes on at the cursor, so what lies wholly before it stays as it is."""
    rule, span = RULES[finding.code], finding.span
    if span.line != line or not finding.severity.fails or rule.about_the_file or not typed.strip():
        return False
    if rule.even_while_typing:
        # These may end as `[redacted]`, `[promoted]` or an ignore comment.
        return re.search(r"\[[a-z]*$|^\s*<(?:!.*)?$", typed) is not None
    is_finished = span.end < (line, len(typed.rstrip()))
    return not is_finished or rule.about_absence or rule.about_identity or rule.about_the_line


def _as_if_merged(file: File, merged: Document) -> Iterator[Finding]:
    """Their fixes and related places are in the merged text, which the user does not have."""
    whole = file_in(file.project.with_drafts({file.path: merged}), file.path)
    moved = line_mapping(merged, file.document)
    for finding in findings(whole) if whole else ():
        line, end_line = moved(finding.span.line), moved(finding.span.end_line)
        if line is not None and end_line is not None and end_line < len(file.document.lines):
            span = finding.span._replace(line=line, end_line=end_line)
            yield replace(finding, span=span, fixes=(), related=())


def disk_findings(file: File, editing: Editing) -> list[Finding]:
    """Warn if the buffer lacks what another writer has saved.

    A buffer with no typing in it gets no warning, because the editor reloads it.
    """
    if editing.merged and editing.has_unsaved_typing:
        wanted, title = editing.merged, "Bring in the changes from disk, and keep my typing"
        message = (
            "This file has changed on disk since you began typing. Bring those changes in "
            "before you save, or the save drops them."
        )
    elif editing.restored and not editing.merged:
        wanted, title = editing.restored, "Put back what the save dropped"
        message = (
            "A save dropped what someone else had written to this file. It is kept until you put "
            "it back or discard it."
        )
    else:
        return []
    document, code = file.document, CHANGED_ON_DISK.code
    hunks = hunks_between(own_lines(document), own_lines(wanted))
    if not hunks or not file.kind.is_markdown or code in turned_off(file, ()):
        return []
    # A blank line cannot be underlined.
    below = (n for n in range(hunks[0].start, len(document.lines)) if document.lines[n].strip())
    line = next(below, max(document.content_end(0, hunks[0].start) - 1, 0))
    fix = Action(title, Safety.MANUAL, lambda: edits_between(document, wanted), code)
    severity = file.project.settings.severity.get(code, CHANGED_ON_DISK.severity)
    return [Finding(code, severity, document.line_span(line), message, [fix])]
