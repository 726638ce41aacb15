"""Each agent's shapes of event and answer. It runs for every tool call, so it imports little."""

import json
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

START, BEFORE, AFTER, STOP = "SessionStart", "PreToolUse", "PostToolUse", "Stop"
_NAMES = {name.lower(): name for name in (START, BEFORE, AFTER, STOP)} | {"afterfileedit": AFTER}
PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.*\S)\s*$", re.MULTILINE)
_EDIT_KEYS = ("old_string", "old_str", "edits", "content", "file_text")
_EDIT_TOOLS = ("edit", "multiedit", "write", "create", "strreplace", "delete")


class Event:
    """What the handlers need of any agent's event. It raises if the event is not understood."""

    def __init__(self, raw: "dict[str, Any]") -> None:
        self.raw = raw
        self.name = _NAMES[raw["hook_event_name"].lower()]
        self.session = str(raw.get("session_id") or raw.get("conversation_id") or "")
        self.folder: str = raw.get("cwd") or (raw.get("workspace_roots") or [os.getcwd()])[0]
        given = raw.get("tool_input", raw)
        self.input: dict[str, Any] = {"input": given} if isinstance(given, str) else given
        texts = (self.input.get(key) for key in ("command", "input", "patch"))
        text = next((each for each in texts if isinstance(each, str)), "")
        self.patch = text if "*** Begin Patch" in text else ""
        self.tool = tool = str(raw.get("tool_name")).lower()
        self.is_edit = (
            bool(self.patch) or tool in _EDIT_TOOLS or any(k in self.input for k in _EDIT_KEYS)
        )
        if self.patch:
            names = [name for _, name in PATCHED_FILE.findall(text)]
        elif name := self.input.get("file_path") or self.input.get("path"):
            names = [name]
        else:
            # An agent with no tool for reading names the file in a shell command.
            words = re.findall(r"""[^\s'"|;&<>()]+""", text)[:50]
            folders = (self.input.get("workdir") or "", *re.findall(r"\bcd ([^\s;&]+)", text)[:1])
            paths = (os.path.join(*folders, each) for each in words)
            names = [each for each in paths if os.path.isfile(self.absolute(each))]
        self.paths = [self.absolute(name) for name in dict.fromkeys(names)]

    def absolute(self, name: str) -> str:
        return os.path.abspath(os.path.join(self.folder, name))


class Claude:
    """Each method gives what to print. `refusal` gives None where exit code 2 says it."""

    def context(self, event: Event, text: str) -> str:
        if event.name == START:
            return text
        return _json(hookSpecificOutput={"hookEventName": event.name, "additionalContext": text})

    def refusal(self, event: Event, reason: str) -> str | None:
        return None


class Codex(Claude):
    def context(self, event: Event, text: str) -> str:
        return _json(hookSpecificOutput={"hookEventName": event.name, "additionalContext": text})

    def refusal(self, event: Event, reason: str) -> str | None:
        if event.name == STOP:
            return _json(decision="block", reason=reason)
        denial = {"permissionDecision": "deny", "permissionDecisionReason": reason}
        return _json(hookSpecificOutput={"hookEventName": event.name, **denial})


class Copilot(Claude):
    def context(self, event: Event, text: str) -> str:
        return _json(additionalContext=text)

    def refusal(self, event: Event, reason: str) -> str | None:
        if event.name == STOP:
            return _json(decision="block", reason=reason)
        return _json(permissionDecision="deny", permissionDecisionReason=reason)


class Cursor(Claude):
    def context(self, event: Event, text: str) -> str:
        return _json(additional_context=text)

    def refusal(self, event: Event, reason: str) -> str | None:
        if event.name == STOP:
            return _json(followup_message=reason)
        return _json(permission="deny", agent_message=reason, user_message=reason)


def _json(**fields: object) -> str:
    return json.dumps(fields, ensure_ascii=False)


ADAPTERS = {"claude": Claude, "codex": Codex, "copilot": Copilot, "cursor": Cursor}


def adapter_for(event: Event, agent: str | None) -> Claude:
    """Copilot and Cursor run Claude Code's hooks too, and then only the event tells who asks."""
    raw = event.raw
    if agent is None and ("conversation_id" in raw or raw["hook_event_name"][0].islower()):
        agent = "cursor"
    elif agent is None and ("timestamp" in raw or "path" in event.input):
        agent = "copilot"
    elif agent is None and "turn_id" in raw:
        agent = "codex"
    return ADAPTERS[agent or "claude"]()
