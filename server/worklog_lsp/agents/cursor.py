"""Cursor."""

from worklog_lsp.agents.events import AFTER, BEFORE, PROMPT, SECONDS, STOP, Agent, Event

_EVENTS = "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop"
_MOMENTS = {"afterFileEdit": AFTER, "beforeSubmitPrompt": PROMPT}


class Cursor(Agent):
    path = ".cursor/hooks.json"
    arguments = "hook --agent cursor"
    earlier_command = "worklog-lsp hook --agent cursor"
    version = 1
    moments = _MOMENTS

    def hooks(self, command: str) -> dict[str, dict[str, object]]:
        return {event: {"command": command, "timeout": SECONDS} for event in _EVENTS.split()}

    def has_sent(self, event: Event) -> bool:
        return "conversation_id" in event.raw or event.own_name[:1].islower()

    def reply(self, event: Event, text: str) -> dict[str, object]:
        if event.name == BEFORE:
            return {"permission": "deny", "agent_message": text, "user_message": text}
        if event.name == STOP:
            return {"followup_message": text}
        return {"additional_context": text} | ({"continue": True} if event.name == PROMPT else {})
