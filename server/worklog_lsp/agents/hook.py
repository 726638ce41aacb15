"""The command `hook`."""

import gc
import json
import os
import sys
from contextlib import suppress

from worklog_lsp.agents.events import Event
from worklog_lsp.agents.handlers import handle
from worklog_lsp.agents.known import AGENTS, sender_of
from worklog_lsp.project.memory import Memory

DEBUG = "WORKLOG_DEBUG"
_ERRORS = "the hook's errors"


def _answer(agent: str | None) -> None:
    data = sys.stdin.buffer.read()
    # Cursor on Windows can send two byte order marks.
    raw = json.loads(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
    if not isinstance(raw, dict):
        raise TypeError("the hook's input is not a JSON object")
    event = Event(raw, AGENTS.values())
    os.chdir(event.folder if os.path.isdir(event.folder) else os.curdir)
    if event.name and (text := handle(event)):
        reply = (AGENTS[agent] if agent else sender_of(event)).reply(event, text)
        answer = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        sys.stdout.buffer.write(f"{answer}\n".encode(errors="replace"))
        sys.stdout.flush()


def _note_error() -> None:
    import time
    import traceback

    from worklog_lsp.text.secrets import without_secrets

    report = f"{time.strftime('%Y-%m-%d %H:%M:%S')}\n{without_secrets(traceback.format_exc())}"
    Memory(_ERRORS).put("last", report[-10_000:])
    if os.environ.get(DEBUG):
        sys.stderr.write(report)


def last_error() -> str:
    return str(Memory(_ERRORS).get("last") or "The hook has met no error lately.")


def run_hook(agent: str | None = None) -> int:
    """Whatever goes wrong here is no reason to disturb the agent, so it is only noted."""
    # The process is short, and nearly all that it allocates lives until its end.
    gc.disable()
    try:
        _answer(agent)
    except Exception:
        with suppress(Exception):
            _note_error()
    return 0
