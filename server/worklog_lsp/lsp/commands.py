"""The declared operations and queries, as commands that any client can offer."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidParams

from worklog_lsp import analysis
from worklog_lsp.analysis import TIMEOUT_SECONDS, Project, Snapshot, operations
from worklog_lsp.analysis.shell import driver_installation, set_git_setting
from worklog_lsp.declaration import Arguments, Operation
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.outcomes import conclude, outcome_of, plain_place, plain_question
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, Choice, Place, Question, RefusedError, Report, UsageError
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.writing import storage

_QUERY_SECONDS = 2
_INIT = "worklog.init"


def _patience(operation: Operation) -> float:
    """How many seconds an operation may wait for git in all. Each call also has its own limit."""
    return 30 * TIMEOUT_SECONDS if operation.is_slow else TIMEOUT_SECONDS + 1


def _project(session: Session, snapshot: Snapshot, uri: object) -> tuple[Project, Path]:
    path = session.path_of(uri) if isinstance(uri, str) else None
    if uri is None and len(session.folders) == 1:
        path = next(iter(session.folders))
    if path is None:
        raise JsonRpcInvalidParams("The argument `uri` must name a file or folder of the project.")
    if file := analysis.file_at(snapshot, path):
        return file.project, path
    root = analysis.project_root(path if path.is_dir() else path.parent)
    is_elsewhere = session.folders and not any(map(path.is_relative_to, session.folders))
    if is_elsewhere and not analysis.is_root(str(root)):
        return snapshot.project(min(session.folders)), path
    # With no repository and none of our files yet, the folder that the user opened is the project.
    if not analysis.is_project(root):
        root = max(
            (folder for folder in session.folders if path.is_relative_to(folder)), default=root
        )
    return snapshot.project(root), path


def _read(
    session: Session,
    snapshot: Snapshot,
    operation: Operation,
    given: Arguments,
    is_whole: bool = True,
) -> tuple[Project, Path, Arguments]:
    """The project, the file that the user is in, and the function's arguments."""
    project, path = _project(session, snapshot, given.get("uri"))
    own = {key: value for key, value in given.items() if key not in ("uri", operations.START)}
    try:
        arguments = operation.read(own, project, project.root, is_whole)
    except UsageError as error:
        raise JsonRpcInvalidParams(str(error)) from None
    return project, path, operations.with_defaults(operation, project, path, arguments)


def _install_drivers(root: Path) -> list[str]:
    """Install the merge drivers on disk, since no editor should open git's own files."""
    project = analysis.open_snapshot().project(root)
    try:
        change, settings = (
            driver_installation(project) if project.git.repository else (Change(), {})
        )
        for key, value in settings.items():
            set_git_setting(project, key, value)
        storage.write(change)
    except (RefusedError, UsageError) as refusal:
        return [f"The merge drivers were not installed: {refusal}."]
    return ["Installed the merge drivers for this clone."] if settings or change.files else []


async def _change(session: Session, operation: Operation, given: Arguments) -> dict[str, Any]:
    def compute(snapshot: Snapshot) -> Change:
        project, path, arguments = _read(session, snapshot, operation, given)
        start = {operations.START: given.get(operations.START) is True}
        change = operations.change(operation, project, arguments | start)
        if operation.lsp == _INIT or start[operations.START]:
            change = replace(change, notes=(*change.notes, *_install_drivers(project.root)))
        # Whoever records something about the code at hand wants to go on with that code.
        stays = path.is_file() and not analysis.file_at(snapshot, path) and "headline" in arguments
        return replace(change, reveal=None) if stays else change

    build = partial(session.with_git, None, compute, _patience(operation), writes=True)
    if operation.on_disk:
        project, _, arguments = _read(session, session.snapshot(skips_git=True), operation, given)
        run = partial(operations.change, operation, arguments=arguments)
        change = await changes.write_to_disk(session, project.root, run)
    else:
        change = await changes.apply(session, build)
    notes = [*map(without_secrets, change.details + change.notes)]
    return {"files": [session.uri_of(file.path) for file in change.files], "notes": notes}


async def _query(session: Session, operation: Operation, given: Arguments) -> Report:
    def compute(snapshot: Snapshot) -> Report:
        project, _, arguments = _read(session, snapshot, operation, given)
        report: Report = operation.function(project, **arguments)
        return report

    if given.get(operations.START) is True:
        await _change(session, _named(_INIT), {"uri": given.get("uri")})
    if not operation.is_slow:
        return await session.with_git(None, compute, _QUERY_SECONDS)
    project, _, arguments = _read(session, session.snapshot(skips_git=True), operation, given)
    root = project.root
    return await session.aside(
        lambda own: operations.report(operation, own.project(root), arguments)
    )


async def _answer(
    session: Session, operation: Operation, given: Arguments, roots: list[Path]
) -> dict[str, Any]:
    """With no `uri`, each of several projects is a row of its own."""
    tops = {
        root for root in session.folders.union(roots) if session.folders.isdisjoint(root.parents)
    }
    uris = [given["uri"]] if given.get("uri") else [*map(session.uri_of, sorted(tops))]
    reports = {uri: await _query(session, operation, given | {"uri": uri}) for uri in uris}
    places = [
        Place(
            unquote(uri).rpartition("/")[2], report.places[0].location, "", "group", report.places
        )
        for uri, report in reports.items()
        if report.places
    ]
    places = [*places[0].children] if len(places) == 1 else places
    notes = [note for report in reports.values() for note in report.notes]
    rows = [plain_place(session, place) for place in places]
    result = {
        "places": rows,
        "notes": notes or [report.if_empty for report in reports.values() if not places][:1],
        "summary": ", ".join(report.summary for report in reports.values()),
    }
    if operation.lsp != "worklog.recall":
        return result
    if not session.has_plugin:
        conclude(session, outcome_of(session, analysis.as_change(places)))
    return result | {"files": [], "hits": rows}


def _projects_that_would_do(
    session: Session, operation: Operation, snapshot: Snapshot, path: Path
) -> Iterator[Choice]:
    top = min((folder for folder in session.folders if path.is_relative_to(folder)), default=None)
    for project in analysis.with_nested(snapshot.project(top)) if top else ():
        try:
            next(operations.questions(operation, project, None, {}), None)
        except RefusedError as refusal:
            if not _only_needs_a_pick(refusal):
                continue
        name = project.root.relative_to(top or "").as_posix()
        yield Choice(f"In {name}", {"uri": session.uri_of(project.root)})


def _only_needs_a_pick(refusal: RefusedError) -> bool:
    choices = refusal.question.choices if refusal.question else ()
    return any(operations.START not in choice.arguments for choice in choices)


def _next_question(
    session: Session, operation: Operation, given: Arguments, snapshot: Snapshot
) -> list[Question]:
    project, path, arguments = _read(session, snapshot, operation, given, is_whole=False)
    will_start = given.get(operations.START) is True
    project = operations.with_a_history(project) if will_start else project
    try:
        return [*islice(operations.questions(operation, project, path, arguments), 1)]
    except RefusedError as refusal:
        own = refusal.question
        is_early = (
            not will_start
            and not _only_needs_a_pick(refusal)
            and given.keys() <= {"uri", "selection"}
        )
        others = [*_projects_that_would_do(session, operation, snapshot, path)] if is_early else []
        if others:
            return [Question("Which project?", [*others, *(own.choices if own else ())])]
        if own is None or will_start:
            raise
        return [own]


def _named(name: object) -> Operation:
    if found := next(
        (operation for operation in operations.operations() if operation.lsp == name), None
    ):
        return found
    raise JsonRpcInvalidParams(f"There is no command `{name}`.")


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

    def add(operation: Operation) -> None:
        @server.command(operation.lsp)
        async def command(*arguments: Any) -> dict[str, Any]:
            try:
                if operation.is_query:
                    return await _answer(session, operation, _given(arguments), roots())
                return await _change(session, operation, _given(arguments))
            except (RefusedError, UsageError) as refusal:
                raise _failure(refusal) from None

    for operation in operations.operations():
        add(operation)

    @server.command("worklog.operations")
    def described(*_: Any) -> list[dict[str, Any]]:
        return [
            {"command": operation.lsp, "usage": operation.usage, "title": operation.title}
            | {"asksOn": operation.asks_on}
            | {"arguments": {p.key: p.schema for p in operation.parameters}}
            for operation in operations.operations()
        ]

    @server.command("worklog.questions")
    async def questions(*arguments: Any) -> list[dict[str, Any]]:
        """Given the answers so far, just the next question."""
        operation = _named(arguments[0] if arguments else None)

        compute = partial(_next_question, session, operation, _given(arguments[1:]))
        try:
            if not arguments[1:]:
                return [*map(plain_question, operations.questions(operation, None, None, {}))]
            asked = await session.with_git(None, compute, _patience(operation), writes=True)
            return [*map(plain_question, asked)]
        except RefusedError as refusal:
            raise _failure(refusal) from None

    @server.command("worklog.checkAnswers")
    def check_answers(name: Any, given: Any) -> str | None:
        operation, snapshot = _named(name), session.snapshot(skips_git=True)
        project, _, arguments = _read(session, snapshot, operation, _given([given]), is_whole=False)
        try:
            operations.check_answers(operation, project, arguments)
        except (RefusedError, UsageError) as refusal:
            return str(refusal)
        return None
