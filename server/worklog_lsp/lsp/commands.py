"""The operations that need input, as commands that any client can offer."""

import inspect
import re
from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, get_args, get_origin

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from worklog_lsp import analysis, operations
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.session import Session
from worklog_lsp.project.git import TIMEOUT_SECONDS
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Change, RefusedError, UsageError


def parameters(operation: Callable[..., Change]) -> dict[str, inspect.Parameter]:
    """By their public, camelCase, names."""
    _project, *rest = inspect.signature(operation).parameters.values()
    public = (each for each in rest if each.kind is not each.KEYWORD_ONLY)
    return {re.sub("_(.)", lambda letter: letter[1].upper(), each.name): each for each in public}


def _fits(value: object, annotation: Any) -> bool:
    if isinstance(annotation, UnionType):
        return any(_fits(value, each) for each in get_args(annotation))
    if get_origin(annotation) is Sequence:
        return isinstance(value, list) and all(isinstance(each, str) for each in value)
    return type(value) is annotation


def _arguments(operation: Callable[..., Change], given: dict[str, Any]) -> dict[str, Any]:
    known = parameters(operation)
    if unknown := given.keys() - known.keys():
        raise JsonRpcInvalidParams(
            f"Unknown argument `{min(unknown)}`; there are: {', '.join(['uri', *known])}."
        )
    arguments = {}
    for name, parameter in known.items():
        value = given.get(name)
        if value is None and parameter.default is not parameter.empty:
            continue
        if isinstance(value, str) and get_origin(parameter.annotation) is Sequence:
            value = [value]
        if not _fits(value, parameter.annotation):
            problem = "is missing" if value is None else "has the wrong type"
            raise JsonRpcInvalidParams(f"The argument `{name}` {problem}.")
        arguments[parameter.name] = value
    return arguments


def _project(session: Session, uri: object) -> tuple[Project, analysis.File | None]:
    path = session.path_of(uri) if isinstance(uri, str) else None
    if uri is None and len(session.folders) == 1:
        path = next(iter(session.folders))
    if path is None:
        raise JsonRpcInvalidParams("The argument `uri` must name a file or folder of the project.")
    if file := session.file(path):
        return session.up_to_date(file.project), file
    root = analysis.project_root(path if path.is_dir() else path.parent)
    # With no repository and none of our files yet, the folder that the user opened is the project.
    if not analysis.is_project(root):
        root = max((each for each in session.folders if path.is_relative_to(each)), default=root)
    return session.up_to_date(session.workspace.project(root)), None


def _run(session: Session, operation: Callable[..., Change], given: dict[str, Any]) -> Change:
    given = dict(given)
    project, file = _project(session, given.pop("uri", None))
    slug = parameters(operation).get("slug")
    if file and file.kind.name == "work log" and slug and _fits(None, slug.annotation):
        given["slug"] = given.get("slug") or file.path.stem
    return operation(project, **_arguments(operation, given))


def register(session: Session) -> None:
    def add(name: str, operation: Callable[..., Change]) -> None:
        @session.server.command(name)
        async def command(*arguments: Any) -> dict[str, Any]:
            # Lua cannot tell an empty object from an empty list.
            given = (arguments[0] if arguments else None) or {}
            if not isinstance(given, dict) or len(arguments) > 1:
                raise JsonRpcInvalidParams("The command takes one argument, an object.")
            try:
                change = await session.with_git(
                    lambda: _run(session, operation, given), TIMEOUT_SECONDS + 1, writes=True
                )
                return await changes.apply(session, change, "Worklog")
            except (RefusedError, UsageError) as refusal:
                raise JsonRpcException(
                    str(refusal), types.LSPErrorCodes.RequestFailed.value
                ) from None

    for name, operation in operations.COMMANDS.items():
        add(name, operation)
