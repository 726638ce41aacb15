"""Moving the pending entries to the end of the LOG."""

from dataclasses import replace

from worklog_lsp.declaration import operation
from worklog_lsp.formats.common.ignores import IGNORE_COMMENT
from worklog_lsp.formats.history.model.pending import pending_paths
from worklog_lsp.formats.history.model.whole import (
    joined_history,
    line_named,
    pending_entries,
    require_log_file,
)
from worklog_lsp.formats.history.operations.regenerate import build_brief
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document
from worklog_lsp.text.edits import append_block
from worklog_lsp.text.escape import some
from worklog_lsp.text.joining import JoinedFile


def _require_sound(source: Source) -> None:
    """Refuse an unclosed block or a conflict, which would swallow the entries below it."""
    blocks = scan_blocks(source.document)
    for line in blocks.unclosed:
        raise RefusedError(f"{line_named(source, line)} opens a block that is never closed")
    for conflict in blocks.conflicts:
        raise RefusedError(f"{line_named(source, conflict.markers[0])} begins a merge conflict")


def _lines_of(file: JoinedFile) -> list[str]:
    """A pending file's lines for the LOG.

    A comment that ignores a rule for its whole file is narrowed, or it would cover the whole LOG.
    """
    text = "\n".join([*file.lead, *file.document.lines]).strip("\n")
    return [
        line.replace(found[1], "", 1)
        if (found := IGNORE_COMMENT.match(line)) and found[1]
        else line
        for line in (text.split("\n") if text.strip() else ())
    ]


@operation(
    "log fold",
    "fold",
    "Fold the Pending Entries into the LOG",
    "--diff",
    on_disk=True,
    needs_history=True,
)
def fold(project: Project) -> Change:
    """Append the pending entries to the LOG, delete their files and regenerate the BRIEF."""
    draft, log = Draft(project), require_log_file(project)
    files = [*map(draft.source, filter(project.exists, pending_paths(project)))]
    for source in [log, *files]:
        _require_sound(source)
    joined = joined_history(project)
    texts = filter(None, map(_lines_of, joined.files[1:] if joined else ()))
    if lines := [line for text in texts for line in ("", *text)][1:]:
        ending = [""] if log.document.lines[-1] else []
        draft.edit(log.path, [append_block(log.document, [*lines, *ending])])
    build_brief(draft)
    count = counted(len(pending_entries(project)), "pending entry", "pending entries")
    draft.summary = f"Folded {count} into the LOG."
    if below := [project.relative(p.root) for p in with_nested(project)[1:] if pending_paths(p)]:
        draft.notes.append(f"To fold a nested project's entries, run this in it: {some(below)}.")
    # They go last: a run that is killed leaves copies, which count for nothing and go next time.
    gone = (FileChange(f.path, f.document, Document.of(""), is_deleted=True) for f in files)
    change = draft.change(appending=log.path)
    return replace(change, files=(*change.files, *gone))
