"""The operations that need input, as commands that any client can offer."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from worklog_lsp import analysis
from worklog_lsp.analysis import TIMEOUT_SECONDS, Project, Snapshot, operations
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.arguments import (
    COMMANDS,
    Arguments,
    OnHistory,
    OnWorkLog,
    Recall,
    read_arguments,
)
from worklog_lsp.lsp.outcomes import plain_place
from worklog_lsp.lsp.questions import QUESTIONS, plain_question
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, Place, RefusedError, UsageError
from worklog_lsp.text.secrets import without_secrets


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
    is_elsewhere = session.folders and not any(map(path.is_relative_to, session.folders))
    if is_elsewhere and not analysis.is_root(str(root)):
        return _project(session, snapshot, None)
    # With no repository and none of our files yet, the folder that the user opened is the project.
    if not analysis.is_project(root):
        root = max((each for each in session.folders if path.is_relative_to(each)), default=root)
    return snapshot.project(root), None


def _run(session: Session, snapshot: Snapshot, arguments: Arguments) -> Change:
    project, file = _project(session, snapshot, arguments.uri)
    if isinstance(arguments, OnWorkLog) and file and file.kind.name == "work log":
        arguments.slug = arguments.slug or file.path.stem
    return arguments.run(project)


async def _build(session: Session, arguments: Arguments) -> Change:
    return await session.with_git(
        None, lambda now: _run(session, now, arguments), TIMEOUT_SECONDS + 1, writes=True
    )


def _given(arguments: Sequence[Any]) -> dict[str, Any]:
    # Lua cannot tell an empty object from an empty list.
    given = (arguments[0] if arguments else None) or {}
    if not isinstance(given, dict) or len(arguments) > 1:
        raise JsonRpcInvalidParams("The command takes one argument, an object.")
    return given


def _failure(refusal: Exception) -> JsonRpcException:
    question = refusal.question if isinstance(refusal, RefusedError) else None
    data = {"question": plain_question(question)} if question else None
    return JsonRpcException(str(refusal), types.LSPErrorCodes.RequestFailed.value, data)


def register(session: Session, roots: Callable[[], list[Path]]) -> None:
    server = session.server

    def add(name: str, kind: type[Arguments]) -> None:
        @server.command(name)
        async def command(*arguments: Any) -> dict[str, Any]:
            build = partial(_build, session, read_arguments(kind, _given(arguments)))
            try:
                change = await changes.apply(session, build)
            except (RefusedError, UsageError) as refusal:
                raise _failure(refusal) from None
            files = [session.uri_of(each.path) for each in change.files]
            result = {
                "files": files,
                "notes": [*map(without_secrets, change.details + change.notes)],
            }
            hits = [plain_place(session, each) for each in change.places]
            return result | ({"hits": hits} if kind is Recall else {})

    for name, kind in COMMANDS.items():
        add(name, kind)

    @server.command("worklog.questions")
    def questions(name: Any) -> list[dict[str, Any]]:
        return [*map(plain_question, QUESTIONS.get(str(name), ()))]

    @server.command("worklog.checkAnswers")
    def check_answers(name: Any, given: Any) -> str | None:
        """Why the command would refuse these arguments. What it would only ask about is left."""
        if str(name) not in COMMANDS:
            raise JsonRpcInvalidParams(f"There is no command `{name}`.")
        arguments = read_arguments(COMMANDS[name], _given([given]))
        if isinstance(arguments, OnHistory):
            arguments.start = True
        try:
            _run(session, session.snapshot(skips_git=True), arguments)
        except (RefusedError, UsageError) as refusal:
            return str(refusal)
        return None

    @server.command("worklog.status")
    async def status(*arguments: Any) -> dict[str, Any]:
        uri = read_arguments(Arguments, _given(arguments)).uri
        places = await session.with_git(None, lambda now: _overview(session, now, uri, roots()), 1)
        return {"places": [plain_place(session, each) for each in places]}

    @server.command("worklog.why")
    async def why(*arguments: Any) -> dict[str, Any]:
        path = session.path_of(read_arguments(Arguments, _given(arguments)).uri or "")
        # An editor asks after each edit, and the LOG is no source file.
        paths = [path.resolve()] if path and path.parent.name != ".worklog" else []
        try:
            found = await session.with_git(None, lambda now: operations.why(now, paths), 2)
        except RefusedError as refusal:
            raise _failure(refusal) from None
        places = [plain_place(session, each.place) for each in found]
        notes = await session.with_git(None, lambda now: operations.unfollowed(now, paths), 2)
        return {"summary": operations.summary_of(found), "places": places, "notes": notes}


def _overview(
    session: Session, snapshot: Snapshot, uri: str | None, roots: list[Path]
) -> list[Place]:
    """Of several projects, each is a row of its own."""
    projects = [_project(session, snapshot, uri)[0]] if uri else map(snapshot.project, roots)
    trees = [(each.root, rows) for each in projects if (rows := operations.overview(each))]
    if len(trees) == 1:
        return trees[0][1]
    return [Place(root.name, rows[0].location, "", "group", rows) for root, rows in trees]
