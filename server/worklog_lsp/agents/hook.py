"""The command `hook`."""

import gc
import json
import os
import sys

from worklog_lsp.agents.adapters import Event, agent_of, reply
from worklog_lsp.agents.handlers import handle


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
        if text := handle(event):
            answer = reply(agent or agent_of(event), event, text)
            sys.stdout.buffer.write(f"{answer}\n".encode(errors="replace"))
            sys.stdout.flush()
    except Exception:
        pass
    return 0
