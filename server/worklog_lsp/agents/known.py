"""The agents that we have hooks for."""

from worklog_lsp.agents.claude import Claude
from worklog_lsp.agents.codex import Codex
from worklog_lsp.agents.copilot import Copilot
from worklog_lsp.agents.cursor import Cursor
from worklog_lsp.agents.events import Agent, Event
from worklog_lsp.agents.gemini import Gemini

#: In the order in which they are asked whether an event is theirs.
AGENTS: dict[str, Agent] = {
    "gemini": Gemini(),
    "copilot": Copilot(),
    "cursor": Cursor(),
    "codex": Codex(),
    "claude": Claude(),
}


def sender_of(event: Event) -> Agent:
    return next(agent for agent in AGENTS.values() if agent.has_sent(event))
