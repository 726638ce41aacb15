"""Claude Code."""

from worklog_lsp.agents.events import (
    AFTER,
    BEFORE,
    FAILURE,
    START,
    Agent,
    Event,
    grouped,
    with_usual_events,
)

_EDITS, _SHELLS = "Edit|MultiEdit|Write", "Bash|PowerShell"


class Claude(Agent):
    path = ".claude/settings.json"
    skill = ".claude/skills/worklog-lsp/SKILL.md"
    arguments = "hook"
    earlier_command = "command -v worklog-lsp >/dev/null || exit 0; worklog-lsp hook"

    def hooks(self, command: str) -> dict[str, dict[str, object]]:
        tools = {BEFORE: _EDITS, AFTER: f"{_EDITS}|Read|{_SHELLS}", FAILURE: _SHELLS}
        return grouped(command, with_usual_events(tools))

    def has_sent(self, event: Event) -> bool:
        return True

    def reply(self, event: Event, text: str) -> dict[str, object] | str:
        return text if event.name == START else super().reply(event, text)
