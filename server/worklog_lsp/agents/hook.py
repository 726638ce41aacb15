"""The command `hook`."""

import json
import sys

from worklog_lsp.agents.adapters import Event, agent_of
from worklog_lsp.agents.gate import may_matter


def run_hook(agent: str | None = None) -> int:
    """Whatever goes wrong here is no reason to disturb the agent."""
    try:
        event = Event(json.loads(sys.stdin.buffer.read()))
        if not may_matter(event):
            return 0
        from worklog_lsp.agents.handlers import answer

        return answer(event, agent or agent_of(event))
    except Exception:
        return 0
