"""A change as the protocol carries it, for the editor to apply."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from worklog_lsp import analysis
from worklog_lsp.lsp.buffer import fingerprint
from worklog_lsp.lsp.outcomes import conclude, outcome_of, told
from worklog_lsp.lsp.session import Session, out_of_date
from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.diff import edits_between
from worklog_lsp.text.document import Document
from worklog_lsp.writing import storage

_REPLY_SECONDS = 60
_ECHO_SECONDS = 1
_FORGET_SECONDS = 5

_DocumentChange = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def _awaits_echo(session: Session, path: Path) -> bool:
    """Whether the editor has made an edit for us, and has not sent us the new text yet."""
    when, before = session.edited_for_us.get(path, (None, None))
    is_recent = when is not None and time.monotonic() - when < _FORGET_SECONDS
    return is_recent and session.text_of(path) is before


def _text_edits(session: Session, file: FileChange) -> list[types.TextEdit]:
    buffer = session.by_path.get(file.path)
    if buffer and buffer.document is not file.before:
        raise out_of_date(file.path)
    if _awaits_echo(session, file.path):
        raise RefusedError(f"the editor is still applying the last change to {file.path.name}")
    session.our_edits.append((fingerprint(file.before or Document.of("")), fingerprint(file.after)))
    if file.before is None or not file.before.line_count:
        # An empty range here would make Neovim add a blank line.
        whole = types.Range(types.Position(0, 0), types.Position(1, 0))
        return [types.TextEdit(whole, file.after.raw(0, len(file.after.lines)))]
    positions = session.positions(file.path, file.before)
    return [
        types.TextEdit(positions.range(span), text)
        for span, text in edits_between(file.before, file.after)
    ]


def workspace_edit(session: Session, change: Change) -> types.WorkspaceEdit | None:
    if not change.files:
        return None
    # Neovim applies `documentChanges` without saying so.
    file_operations = session.capability("workspace.workspace_edit.resource_operations") or ()
    for file in change.files:
        needed = {
            "create": file.before is None,
            "rename": file.renamed_to,
            "delete": file.is_deleted,
        }
        for operation in (name for name, is_needed in needed.items() if is_needed):
            if operation not in file_operations:
                raise RefusedError(
                    f"this editor cannot {operation} a file for us; use the command line"
                )
    if not file_operations and not session.supports("workspace.workspace_edit.document_changes"):
        return types.WorkspaceEdit(
            {session.uri_of(file.path): _text_edits(session, file) for file in change.files}
        )
    steps: list[_DocumentChange] = []
    for file in change.files:
        uri, buffer = session.uri_of(file.path), session.by_path.get(file.path)
        if file.is_deleted:
            steps.append(types.DeleteFile(uri))
            if file.takes_its_folder:
                options = types.DeleteFileOptions(recursive=True, ignore_if_not_exists=True)
                steps.append(types.DeleteFile(session.uri_of(file.path.parent), options=options))
            continue
        if file.before is None:
            steps.append(types.CreateFile(uri))
        if edits := _text_edits(session, file):
            # With the version, the editor refuses an edit that was made for an older text.
            versioned = types.OptionalVersionedTextDocumentIdentifier(
                uri, buffer.version if buffer else None
            )
            steps.append(types.TextDocumentEdit(versioned, [*edits]))
        if file.renamed_to:
            steps.append(types.RenameFile(uri, session.uri_of(file.renamed_to)))
    return types.WorkspaceEdit(document_changes=steps)


async def _request_edit(session: Session, edit: types.WorkspaceEdit) -> None:
    if not session.supports("workspace.apply_edit"):
        raise RefusedError("this editor takes no edits from a command; use the command line")
    request = session.server.workspace_apply_edit_async(
        types.ApplyWorkspaceEditParams(edit, "Worklog")
    )
    try:
        result = await asyncio.wait_for(request, _REPLY_SECONDS)
    except (JsonRpcException, TimeoutError) as error:
        reason = str(error) or "it did not reply"
        raise RefusedError(f"the editor may not have applied the change ({reason})") from None
    if not (result and result.applied):
        reason = (result and result.failure_reason) or "no reason given"
        raise RefusedError(f"the editor did not apply the change ({reason})")


async def apply(
    session: Session, build: Callable[[], Awaitable[Change]], origin: str | None = None
) -> Change:
    """One change at a time, each built on the last one's result, so a double click is harmless."""
    async with session.applying:
        deadline = time.monotonic() + _ECHO_SECONDS
        while time.monotonic() < deadline and any(
            _awaits_echo(session, path) for path in session.edited_for_us
        ):
            await asyncio.sleep(0.02)
        change = await build()
        edit, outcome = workspace_edit(session, change), outcome_of(session, change, origin)
        if edit:
            await _request_edit(session, edit)
            now = time.monotonic()
            session.edited_for_us = {file.path: (now, file.before) for file in change.files}
    conclude(session, outcome)
    return change


async def write_to_disk(
    session: Session, root: Path, operation: Callable[[analysis.Project], Change]
) -> Change:
    """Write an operation's change as a command would. The editor then reloads the files."""
    for path, buffer in session.by_path.items():
        is_ours = path.is_relative_to(root / ".worklog")
        if is_ours and session.look_at_disk(buffer).has_unsaved_typing:
            raise RefusedError(f"save {path.name} first")
    project = analysis.open_snapshot().project(root)
    change = await asyncio.to_thread(storage.commit, project, operation)
    conclude(session, {"files": [], **told([change.summary, *change.notes])})
    return change
