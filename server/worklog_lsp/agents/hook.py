"""The command `hook`."""

import gc
import json
import os
import sys

from worklog_lsp.agents.adapters import Event, agent_of, reply
from worklog_lsp.agents.handlers import handle

#: On this exit code Claude Code is held back, and is shown standard error.
_BLOCK = 2


def run_hook(agent: str | None = None) -> int:
    """Whatever goes wrong here is no reason to disturb the agent."""
    # The process is short, and nearly all that it allocates lives until its end.
    gc.disable()
    try:
        data = sys.stdin.buffer.read()
        # Cursor on Windows can send two byte order marks.
        event = Event(
            json.loads(data.decode(json.detect_encoding(data), "replace").lstrip("\ufeff"))
        )
        os.chdir(event.folder if os.path.isdir(event.folder) else os.curdir)
        if not (text := handle(event)):
            return 0
        said = reply(agent or agent_of(event), event, text)
        stream = sys.stdout if said else sys.stderr
        stream.buffer.write(f"{said or text}\n".encode(errors="replace"))
        stream.flush()
        return 0 if said else _BLOCK
    except Exception:
        return 0
