"""Gemini CLI."""

from worklog_lsp.agents.events import (
    AFTER,
    BEFORE,
    PROMPT,
    SECONDS,
    START,
    STOP,
    Agent,
    Event,
    grouped,
    nested,
)

_EDITS = "write_file|replace"
# `PreCompress` is left out. Gemini CLI sends it before every turn, even if it compresses nothing.
_MOMENTS = {
    "BeforeTool": BEFORE,
    "AfterTool": AFTER,
    "BeforeAgent": PROMPT,
    "AfterAgent": STOP,
}


class Gemini(Agent):
    path = ".gemini/settings.json"
    arguments = "hook --agent gemini"
    moments = _MOMENTS

    def hooks(self, command: str) -> dict[str, dict[str, object]]:
        tools = {"BeforeTool": _EDITS, "AfterTool": f"{_EDITS}|read_file|run_shell_command"}
        events = {START: "", "BeforeAgent": "", **tools, "AfterAgent": ""}
        return grouped(command, events, timeout=SECONDS * 1000)

    def has_sent(self, event: Event) -> bool:
        return event.own_name in _MOMENTS

    def reply(self, event: Event, text: str) -> dict[str, object]:
        if event.name in (BEFORE, STOP):
            return {"decision": "deny", "reason": text}
        return nested(event.own_name, {"additionalContext": text})
