"""Codex."""

from worklog_lsp.agents.events import AFTER, BEFORE, Agent, Event, grouped, with_usual_events


class Codex(Agent):
    path = ".codex/hooks.json"
    arguments = "hook --agent codex"
    earlier_command = "worklog-lsp hook --agent codex"
    advice = "Codex runs a hook only once you have trusted it, with `/hooks`."

    def hooks(self, command: str) -> dict[str, dict[str, object]]:
        tools = {BEFORE: "apply_patch", AFTER: "apply_patch|Bash"}
        return grouped(command, with_usual_events(tools))

    def has_sent(self, event: Event) -> bool:
        return "turn_id" in event.raw
