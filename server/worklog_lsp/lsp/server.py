"""Building the server, and following what the editor opens, edits and closes."""

import asyncio
import gc
import logging
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NoReturn

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from worklog_lsp import __version__, analysis
from worklog_lsp.analysis import Background
from worklog_lsp.lsp import actions, commands, navigation, renaming, transport
from worklog_lsp.lsp.diagnostics import Publisher
from worklog_lsp.lsp.protocol import Protocol, lenient_converter
from worklog_lsp.lsp.recovery import Recovery
from worklog_lsp.lsp.session import Session
from worklog_lsp.lsp.watching import Watcher
from worklog_lsp.results import UsageError

_log = logging.getLogger(__name__)


class _Server(LanguageServer):
    protocol: Protocol

    def report_server_error(self, error: Exception, source: Any) -> None:
        """To the log, where pygls would show a pop-up."""
        if getattr(error, "code", None) == types.ErrorCodes.InternalError:
            _log.error("%s\n%s", error, getattr(error, "data", ""))


def build_server(editor: "asyncio.Future[int]") -> _Server:
    """`editor` is given the editor's process id, once it is known."""
    loop = asyncio.get_running_loop()
    server = _Server(
        "worklog-lsp", __version__, protocol_cls=Protocol, converter_factory=lenient_converter
    )
    background = Background(
        lambda: loop.call_soon_threadsafe(publisher.git_answered), loop.call_soon
    )
    session = Session(server, analysis.open_workspace(background))
    publisher = Publisher(session)
    watcher = Watcher(session, publisher)
    recovery = Recovery(session, publisher)
    session.on_overwrite = recovery.follow_up
    _register_life_cycle(session, watcher, editor)
    _register_documents(session, publisher, recovery)
    navigation.register(session, watcher.roots)
    actions.register(session)
    renaming.register(session)
    commands.register(session, watcher.roots)
    return server


def _register_life_cycle(session: Session, watcher: Watcher, editor: "asyncio.Future[int]") -> None:
    server = session.server

    def paths(uris: Iterable[str | None]) -> set[Path]:
        return {path for uri in uris if uri and (path := session.path_of(uri))}

    @server.feature(types.INITIALIZE)
    def initialize(params: types.InitializeParams) -> None:
        encoding = server.workspace.position_encoding or "utf-16"
        session.encoding = getattr(encoding, "value", encoding)
        folders = [folder.uri for folder in params.workspace_folders or ()]
        session.folders = paths(folders or [server.workspace.root_uri])
        options = params.initialization_options
        session.has_plugin = isinstance(options, dict) and options.get("plugin") is True
        if params.process_id and not editor.done():
            editor.set_result(params.process_id)

    @server.feature(types.INITIALIZED)
    def initialized(_: types.InitializedParams) -> None:
        watcher.start()

    @server.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)
    def folders_changed(params: types.DidChangeWorkspaceFoldersParams) -> None:
        session.folders -= paths(folder.uri for folder in params.event.removed)
        session.folders |= paths(folder.uri for folder in params.event.added)
        watcher.wake()

    @server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
    def files_changed(_: types.DidChangeWatchedFilesParams) -> None:
        watcher.wake()


def _register_documents(session: Session, publisher: Publisher, recovery: Recovery) -> None:
    server = session.server

    @server.feature("worklog/isOurs")
    async def is_ours(params: Any) -> bool:
        session.asks_for_ours = True
        path = session.path_of(str(getattr(params, "uri", "")))
        return path is not None and await session.with_git(
            None, lambda now: analysis.is_ours(now, path), analysis.TIMEOUT_SECONDS
        )

    @server.feature(types.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: types.DidOpenTextDocumentParams) -> None:
        if buffer := session.open(params.text_document):
            recovery.follow_up(buffer.path)
            publisher.edited(buffer.path)

    @server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: types.DidChangeTextDocumentParams) -> None:
        document = params.text_document
        if buffer := session.change(document.uri, document.version, params.content_changes):
            publisher.edited(buffer.path)

    @server.feature(types.TEXT_DOCUMENT_WILL_SAVE_WAIT_UNTIL)
    def before_saving(params: types.WillSaveTextDocumentParams) -> list[types.TextEdit]:
        """The editor waits for this answer, so the file is seen before the save goes over it."""
        if buffer := session.buffers.get(params.text_document.uri):
            session.look_at_disk(buffer).is_saving = True
        return []

    @server.feature(types.TEXT_DOCUMENT_WILL_SAVE)
    def saving(params: types.WillSaveTextDocumentParams) -> None:
        if buffer := session.buffers.get(params.text_document.uri):
            session.look_at_disk(buffer)
            buffer.is_auto_saving = params.reason != types.TextDocumentSaveReason.Manual

    @server.feature(types.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: types.DidSaveTextDocumentParams) -> None:
        if buffer := session.buffers.get(params.text_document.uri):
            session.finish_save(buffer)
            # Saving at each pause would otherwise flash errors on the line being typed.
            buffer.cursor = buffer.cursor if buffer.is_auto_saving else None
            buffer.is_auto_saving = False
            publisher.edited(buffer.path)

    @server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: types.DidCloseTextDocumentParams) -> None:
        if buffer := session.close(params.text_document.uri):
            publisher.changed([buffer.path, analysis.OPEN_FILES])
            publisher.recheck([buffer.path])


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A refusal or a stale request is an answer, not a fault."""
    return not (record.exc_info and isinstance(record.exc_info[1], JsonRpcException))


async def _serve() -> NoReturn:
    editor: asyncio.Future[int] = asyncio.Future()
    server = build_server(editor)
    # The modules live as long as the process, so the collector need not look at them again.
    gc.freeze()
    # The loop needs the interpreter many times for one keystroke, and waits this long for a thread.
    sys.setswitchinterval(0.0002)
    # Tasks and threads that still run have nothing to save, so they are not waited for.
    os._exit(await transport.run(server.protocol, editor))


def serve() -> None:
    handler = logging.StreamHandler()
    handler.addFilter(_is_worth_logging)
    logging.basicConfig(level=logging.ERROR, handlers=[handler])
    try:
        analysis.validate_today()
    except UsageError as error:
        _log.error("%s; the real date is used", error)
    asyncio.run(_serve())
