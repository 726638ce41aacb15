"""When a work log's file is renamed in the editor, its slug follows."""

from typing import Any

from lsprotocol import types

from worklog_lsp.analysis import follow_rename
from worklog_lsp.lsp import changes, unsaved
from worklog_lsp.lsp.outcomes import conclude, outcome_of
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, FileChange, RefusedError

_WORK_LOGS = types.FileOperationRegistrationOptions(
    [types.FileOperationFilter(types.FileOperationPattern("**/docs/worklogs/*.md"), "file")]
)


def register(session: Session) -> None:
    #: The editor leaves an edited file unsaved. This says how to save each, by its new URI.
    saving: dict[str, dict[str, Any]] = {}

    @session.server.feature(types.WORKSPACE_WILL_RENAME_FILES, _WORK_LOGS)
    def renaming(params: types.RenameFilesParams) -> types.WorkspaceEdit | None:
        snapshot = session.snapshot(skips_git=True)
        files: list[FileChange] = []
        saving.clear()
        for rename in params.files:
            file, new = session.file(snapshot, rename.old_uri), session.path_of(rename.new_uri)
            if file and new:
                change = follow_rename(file.source, new)
                files += change.files
                for step in outcome_of(session, change)["files"]:
                    saving[rename.new_uri] = step | {"uri": rename.new_uri}
        try:
            return changes.workspace_edit(session, Change(tuple(files)))
        except RefusedError:
            # `slug-mismatch` will offer the same fix.
            return None

    @session.server.feature(types.WORKSPACE_DID_RENAME_FILES, _WORK_LOGS)
    def renamed(params: types.RenameFilesParams) -> None:
        for rename in params.files:
            if (old := session.path_of(rename.old_uri)) and (
                new := session.path_of(rename.new_uri)
            ):
                # The buffer that was closed under this name had our edit, and no typing to resume.
                unsaved.remember(old, None)
                session.dropped.move(old, new)
        if files := [
            saving.pop(rename.new_uri) for rename in params.files if rename.new_uri in saving
        ]:
            conclude(session, {"files": files, "notes": []})
