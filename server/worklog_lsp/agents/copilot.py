"""Copilot CLI, and VS Code's agent, which reads the same hooks."""

from worklog_lsp.agents.events import (
    AFTER,
    BEFORE,
    PROMPT,
    SECONDS,
    START,
    STOP,
    SUBAGENT,
    Agent,
    Event,
    nested,
    plain_fields,
)


class Copilot(Agent):
    path = ".github/hooks/worklog-lsp.json"
    arguments = "hook --agent copilot"
    earlier_command = (
        "command -v worklog-lsp >/dev/null || exit 0; worklog-lsp hook --agent copilot"
    )
    version = 1

    def hooks(self, command: str) -> dict[str, dict[str, object]]:
        hook = {"type": "command", "bash": command, "powershell": command, "timeoutSec": SECONDS}
        return dict.fromkeys((START, SUBAGENT, PROMPT, BEFORE, AFTER, STOP, "preCompact"), hook)

    def has_sent(self, event: Event) -> bool:
        is_cursors = "conversation_id" in event.raw
        has_path = "path" in event.input and event.own_name[:1].isupper()
        return not is_cursors and ("timestamp" in event.raw or has_path)

    def reply(self, event: Event, text: str) -> dict[str, object]:
        """Copilot CLI reads the fields at the top level, and VS Code's agent the nested ones."""
        fields = plain_fields(event, text)
        return fields | nested(event.name, fields)
