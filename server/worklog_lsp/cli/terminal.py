"""Printing. A user's text never steers the terminal, and no character is too strange for it."""

import codecs
import dataclasses
import errno
import io
import json
import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TextIO

import click

from worklog_lsp.analysis import plain
from worklog_lsp.text.escape import printable
from worklog_lsp.text.secrets import without_secrets

_ASCII = {"→": "->", "—": "--", "–": "-", "…": "...", "·": "-", "“": '"', "”": '"', "’": "'"}
_PROGRESS_AFTER_SECONDS = 1


def _ascii_replacement(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    odd = error.object[error.start : error.end]
    return "".join(_ASCII.get(char, "?") for char in odd), error.end


def prepare() -> None:
    codecs.register_error("stand-in", _ascii_replacement)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and stream.isatty():
            stream.reconfigure(errors="stand-in")
        elif isinstance(stream, io.TextIOWrapper):
            # Programs read this, and a patch has to keep its file's own line ends.
            stream.reconfigure(encoding="utf-8", errors="stand-in", newline="\n")


def has_colour(stream: TextIO) -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        stream.isatty() and os.environ.get("TERM") != "dumb"
    )


def styled(text: str, **style: Any) -> str:
    text = printable(without_secrets(text))
    return click.style(text, **style) if any(style.values()) and has_colour(sys.stdout) else text


def write(text: str) -> None:
    """Print text that is safe already: secrets are covered before a text is styled or encoded."""
    _print(text, sys.stdout)


def _print(text: str, stream: TextIO) -> None:
    """If the reader has gone, the command still finishes."""
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL):
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _harmless(text: str) -> str:
    return "\n".join(map(printable, without_secrets(text).split("\n")))


def say(text: str) -> None:
    write(_harmless(text))


def warn(text: str) -> None:
    _print(_harmless(text), sys.stderr)


def write_json(value: object) -> None:
    write(json.dumps(plain(value), indent=2))


@dataclasses.dataclass
class Progress:
    text: str = ""


@contextmanager
def progress(text: str) -> Iterator[Progress]:
    """On a terminal, show the text once a run has taken a second."""
    state, done = Progress(text), threading.Event()

    began = time.monotonic()

    def show() -> None:
        if done.wait(_PROGRESS_AFTER_SECONDS):
            return
        while not done.is_set():
            line = f"{printable(state.text).rstrip('…')[:70]} ({time.monotonic() - began:.0f} s)"
            print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
            done.wait(0.1)
        print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show if sys.stderr.isatty() else None, daemon=True)
    thread.start()
    try:
        yield state
    finally:
        done.set()
        thread.join()
