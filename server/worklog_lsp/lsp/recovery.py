"""What happens after a save has dropped another writer's words."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from worklog_lsp import analysis
from worklog_lsp.lsp import changes
from worklog_lsp.lsp.diagnostics import Publisher
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.rebasing import own_lines
from worklog_lsp.writing import storage

SETTLE = "worklog.settleDroppedText"
PUT_BACK, DISCARD = "Put back", "Discard"


def commands(session: Session, uri: str, has_quick_fix: bool) -> list[types.Command]:
    """The message's buttons as code actions, since a message may be hidden or have no buttons."""
    path = session.path_of(uri)
    choices = [DISCARD] if has_quick_fix else [PUT_BACK, DISCARD]
    return [
        types.Command(f"{choice} what the save dropped", SETTLE, arguments=[uri, choice])
        for choice in (choices if path and session.restored(path) else ())
    ]


class Recovery:
    def __init__(self, session: Session, publisher: Publisher) -> None:
        self._session = session
        self._publisher = publisher
        self._prompts: set[asyncio.Task[None]] = set()

        @session.server.command(SETTLE)
        async def settle(uri: Any, choice: Any) -> None:
            if path := session.path_of(str(uri)):
                await self._settle(path, choice)

    def follow_up(self, path: Path) -> None:
        """Put dropped text back, or ask.

        It is called after a save has dropped some, and on opening.
        """
        session = self._session
        if not session.dropped.has(path):
            return
        if path.as_posix().endswith(f"/{analysis.LOG_PATH}") and self._put_back_on_disk(path):
            message = (
                f"Your save of {path.name} dropped what someone else had written to it. That is "
                "back in the file now, since the LOG is append-only."
            )
            self._say(types.MessageType.Info, message)
        elif session.restored(path):
            self._prompts.add(task := asyncio.ensure_future(self._ask(path)))
            task.add_done_callback(self._prompts.discard)
        self._publisher.changed([path])
        self._publisher.recheck([path])

    def _put_back_on_disk(self, path: Path) -> bool:
        """Write the dropped text to disk ourselves. After `:wq` no editor is left to do it."""
        dropped = self._session.dropped

        def put_back(project: analysis.Project) -> Change:
            draft = analysis.Draft(project)
            if restored := dropped.restored(path, draft.source(path).document):
                draft.write(path, own_lines(restored))
            return draft.change()

        with suppress(RefusedError, OSError):
            written = storage.commit(analysis.open_snapshot().project(path.parents[1]), put_back)
            dropped.forget(path)
            return bool(written.files)
        return False

    def _say(self, kind: types.MessageType, message: str) -> None:
        self._session.server.window_show_message(types.ShowMessageParams(kind, message))

    async def _ask(self, path: Path) -> None:
        session = self._session
        # A notification would turn `[a](command:b)` in a file's name into a link.
        name = path.name.replace("](", "] (")
        message = f"A save of {name} dropped what someone else had written to it."
        if not session.supports("window.show_message.message_action_item"):
            self._say(types.MessageType.Warning, f"{message} A code action puts it back.")
            return
        buttons = [types.MessageActionItem(title) for title in (PUT_BACK, DISCARD)]
        prompt = types.ShowMessageRequestParams(types.MessageType.Warning, message, buttons)
        with suppress(JsonRpcException):
            if chosen := await session.server.window_show_message_request_async(prompt):
                await self._settle(path, chosen.title)

    async def _settle(self, path: Path, choice: object) -> None:
        session = self._session

        async def put_back() -> Change:
            session.require_current(path)
            text, restored = session.text_of(path), session.restored(path)
            if text is None:
                raise RefusedError(f"{path.name} is gone")
            summary = f"Put back what the save of {path.name} had dropped."
            return (
                Change((FileChange(path, text, restored),), summary=summary)
                if restored
                else Change()
            )

        if choice == DISCARD:
            session.dropped.forget(path)
        elif choice == PUT_BACK:
            try:
                await changes.apply(session, put_back)
            except RefusedError as refusal:
                self._say(types.MessageType.Warning, f"Not put back: {refusal}.")
        self._publisher.recheck([path])
