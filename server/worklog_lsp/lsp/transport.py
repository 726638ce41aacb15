"""Messages over standard input and output, for as long as the editor lives."""

import asyncio
import os
import signal
import sys
import threading
from collections.abc import Callable
from typing import BinaryIO

from worklog_lsp.lsp.protocol import Protocol

_WATCH_SECONDS, _LAST_SECONDS = 1, 0.1


class _Writer:
    def __init__(self, stream: BinaryIO, on_closed: Callable[[], None]) -> None:
        self._stream = stream
        self._on_closed = on_closed

    def write(self, data: bytes) -> None:
        try:
            self._stream.write(data)
            self._stream.flush()
        except OSError:
            self._on_closed()

    def close(self) -> None:
        self._on_closed()


def _feed(loop: asyncio.AbstractEventLoop, reader: asyncio.StreamReader) -> None:
    """Runs in a daemon thread, because a blocked read would otherwise keep the process alive."""
    try:
        while data := os.read(sys.stdin.fileno(), 1 << 20):
            loop.call_soon_threadsafe(reader.feed_data, data)
    except OSError:
        pass
    loop.call_soon_threadsafe(reader.feed_eof)


async def _next_body(reader: asyncio.StreamReader) -> bytes:
    length = None
    while (header := await reader.readuntil(b"\n")).strip() or length is None:
        name, _, value = header.partition(b":")
        if name.lower().endswith(b"content-length") and value.strip().isdigit():
            length = int(value[:20])
    return await reader.readexactly(length)


async def _read_messages(reader: asyncio.StreamReader, protocol: Protocol) -> None:
    """Messages that have arrived together are handled without a pause, so edits coalesce."""
    while not protocol.has_exited:
        try:
            body = await _next_body(reader)
        except (asyncio.IncompleteReadError, asyncio.LimitOverrunError):
            return
        if protocol.receive(body):
            # A request is about the text as it is now, so it starts before the next edit.
            await asyncio.sleep(0)


def _is_alive(process_id: int) -> bool:
    try:
        os.kill(process_id, 0)
    except PermissionError:
        return True
    except (OSError, OverflowError):
        return False
    return True


async def _until_editor_dies(editor: "asyncio.Future[int]") -> None:
    process_id = await editor
    # On Windows `os.kill` would end the process, and an editor in another container has an id that
    # is never alive here. For those the closed pipe is the only sign.
    if os.name != "posix" or process_id <= 0 or not _is_alive(process_id):
        await asyncio.Future()
    while _is_alive(process_id):
        await asyncio.sleep(_WATCH_SECONDS)


async def run(protocol: Protocol, editor: "asyncio.Future[int]") -> int:
    """Serve until the client says `exit` or goes away, and return the exit code."""
    loop, reader, closed = asyncio.get_running_loop(), asyncio.StreamReader(), asyncio.Event()
    protocol.set_writer(_Writer(open(os.dup(1), "wb"), closed.set))  # noqa: SIM115
    if os.name == "posix":
        # Neovim sends this right after `:wq`. What has arrived by then is still handled.
        loop.add_signal_handler(signal.SIGTERM, loop.call_later, _LAST_SECONDS, closed.set)
    # Nothing else may write between two messages.
    sys.stdout = sys.stderr
    threading.Thread(target=_feed, args=(loop, reader), daemon=True).start()
    endings = [_read_messages(reader, protocol), _until_editor_dies(editor), closed.wait()]
    await asyncio.wait([*map(asyncio.ensure_future, endings)], return_when=asyncio.FIRST_COMPLETED)
    return protocol.exit_code
