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


class _BadInputError(Exception):
    pass


def _read_event() -> Event:
    data = sys.stdin.buffer.read()
    try:
        # Cursor on Windows can send two byte order marks.
        raw = json.loads(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise _BadInputError(f"its input is not JSON ({error})") from None
    if not isinstance(raw, dict):
        raise _BadInputError("its input is not a JSON object")
    try:
        event = Event(raw, AGENTS.values())
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise _BadInputError(f"a field of the event has an unknown shape ({error})") from None
    if not event.own_name:
        raise _BadInputError("its input has no `hook_event_name`")
    return event


def _answer(agent: str | None) -> None:
    event = _read_event()
    os.chdir(event.folder if os.path.isdir(event.folder) else os.curdir)
    if event.name and (text := handle(event)):
        reply = (AGENTS[agent] if agent else sender_of(event)).reply(event, text)
        answer = reply if isinstance(reply, str) else json.dumps(reply, ensure_ascii=False)
        sys.stdout.buffer.write(f"{answer}\n".encode(errors="replace"))
        sys.stdout.flush()


def _note_error(error: Exception) -> None:
    import time
    import traceback

    from worklog_lsp.text.secrets import without_secrets

    if isinstance(error, _BadInputError):
        cause = f"{error}.\n"
    else:
        cause = f"this is a fault in worklog-lsp.\n{traceback.format_exc(limit=-20)}"
    report = f"The hook failed on {time.strftime('%Y-%m-%d at %H:%M:%S')}: {without_secrets(cause)}"
    Memory(_ERRORS).put("last", report)
    if os.environ.get(DEBUG):
        print(report, end="", file=sys.stderr, flush=True)


def last_error() -> str:
    return str(Memory(_ERRORS).get("last") or "The hook has met no error lately.")


def run_hook(agent: str | None = None) -> int:
    """Whatever goes wrong here is no reason to disturb the agent, so it is only noted."""
    # The process is short, and nearly all that it allocates lives until its end.
    gc.disable()
    try:
        _answer(agent)
    except Exception as error:
        with suppress(Exception):
            _note_error(error)
    return 0
