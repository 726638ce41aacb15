"""A change as the protocol carries it. The server never writes a file itself."""

import hashlib
from typing import Any

from lsprotocol import types

from worklog_lsp.lsp.session import Session, out_of_date
from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.diff import edits_between

#: Sent to our own plugins once the editor has applied a change.
APPLIED = "worklog/didApply"

_DocumentChange = types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile


def _text_edits(session: Session, file: FileChange) -> list[types.TextEdit]:
    buffer = session.by_path.get(file.path)
    if buffer and buffer.document is not file.before:
        raise out_of_date(file.path)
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
    has_file_operations = session.supports("workspace.workspace_edit.resource_operations")
    if not has_file_operations and any(
        each.before is None or each.renamed_to for each in change.files
    ):
        raise RefusedError("this editor cannot create or rename files for us; use the command line")
    if not has_file_operations and not session.supports(
        "workspace.workspace_edit.document_changes"
    ):
        return types.WorkspaceEdit(
            {session.uri_of(each.path): _text_edits(session, each) for each in change.files}
        )
    steps: list[_DocumentChange] = []
    for file in change.files:
        uri, buffer = session.uri_of(file.path), session.by_path.get(file.path)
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


def outcome_of(session: Session, change: Change, origin: str | None = None) -> dict[str, Any]:
    """What is left once the edit is in: files to save or show, a place to go, notes to read."""
    files = [
        {"uri": uri, "saveIf": _digest(each) if session.is_saved(each.path, each.before) else None}
        for each in change.files
        if (uri := session.uri_of(each.path)) != origin
    ]
    outcome: dict[str, Any] = {"files": files, "notes": [*change.notes]}
    if change.reveal:
        path, span = change.reveal
        after = next((each.after for each in change.files if each.path == path), None)
        position = session.positions(path, after).position(span.start)
        outcome["reveal"] = {
            "uri": session.uri_of(path),
            "line": position.line,
            "character": position.character,
        }
    return outcome


def _digest(file: FileChange) -> str:
    """A buffer with this text holds nothing but our edit, and so can be saved without asking."""
    text = "\n".join(file.after.lines).rstrip("\n")
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def conclude(session: Session, outcome: dict[str, Any]) -> None:
    server = session.server
    if session.has_plugin:
        server.protocol.notify(APPLIED, outcome)
        return
    if notes := outcome.get("notes"):
        server.window_show_message(
            types.ShowMessageParams(types.MessageType.Info, "\n".join(notes))
        )
    if (reveal := outcome.get("reveal")) and session.supports("window.show_document.support"):
        position = types.Position(reveal["line"], reveal["character"])
        selection = types.Range(position, position)
        server.window_show_document(
            types.ShowDocumentParams(reveal["uri"], take_focus=True, selection=selection)
        )


async def apply(
    session: Session, change: Change, label: str, origin: str | None = None
) -> dict[str, Any]:
    edit, outcome = workspace_edit(session, change), outcome_of(session, change, origin)
    if edit:
        result = await session.server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit, label)
        )
        if not result.applied:
            raise RefusedError(
                "the editor did not apply the change "
                f"({result.failure_reason or 'no reason given'})"
            )
    conclude(session, outcome)
    return {"files": [session.uri_of(each.path) for each in change.files], "notes": [*change.notes]}
