"""The operations that need input, as commands that any client can offer."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from worklog_lsp import analysis
from worklog_lsp.analysis import TIMEOUT_SECONDS, Project, Snapshot
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.arguments import COMMANDS, Arguments, OnWorkLog, read_arguments
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, RefusedError, UsageError


def _project(
    session: Session, snapshot: Snapshot, uri: str | None
) -> tuple[Project, analysis.File | None]:
    path = session.path_of(uri) if uri else None
    if uri is None and len(session.folders) == 1:
        path = next(iter(session.folders))
    if path is None:
        raise JsonRpcInvalidParams("The argument `uri` must name a file or folder of the project.")
    if file := analysis.file_at(snapshot, path):
        return file.project, file
    root = analysis.project_root(path if path.is_dir() else path.parent)
    # With no repository and none of our files yet, the folder that the user opened is the project.
    if not analysis.is_project(root):
        root = max((each for each in session.folders if path.is_relative_to(each)), default=root)
    return snapshot.project(root), None


def _run(session: Session, snapshot: Snapshot, arguments: Arguments) -> Change:
    project, file = _project(session, snapshot, arguments.uri)
    if isinstance(arguments, OnWorkLog) and file and file.kind.name == "work log":
        arguments.slug = arguments.slug or file.path.stem
    return arguments.run(project)


def register(session: Session) -> None:
    def add(name: str, kind: type[Arguments]) -> None:
        @session.server.command(name)
        async def command(*arguments: Any) -> dict[str, Any]:
            # Lua cannot tell an empty object from an empty list.
            given = (arguments[0] if arguments else None) or {}
            if not isinstance(given, dict) or len(arguments) > 1:
                raise JsonRpcInvalidParams("The command takes one argument, an object.")
            try:
                change = await session.with_git(
                    None,
                    lambda now: _run(session, now, read_arguments(kind, given)),
                    TIMEOUT_SECONDS + 1,
                    writes=True,
                )
                return await changes.apply(session, change, "Worklog")
            except (RefusedError, UsageError) as refusal:
                raise JsonRpcException(
                    str(refusal), types.LSPErrorCodes.RequestFailed.value
                ) from None

    for name, kind in COMMANDS.items():
        add(name, kind)
