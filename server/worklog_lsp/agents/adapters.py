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


def agent_of(event: Event) -> str:
    """Copilot and Cursor run Claude Code's hooks too, and then only the event tells who asks."""
    raw = event.raw
    if "conversation_id" in raw or raw["hook_event_name"][0].islower():
        return "cursor"
    if "timestamp" in raw or "path" in event.input:
        return "copilot"
    return "codex" if "turn_id" in raw else "claude"


def reply(agent: str, event: Event, text: str) -> str | None:
    """What to print: a refusal before an edit or a stop, else context. None means exit code 2."""
    fields: dict[str, object] = {"additionalContext": text}
    if agent == "claude" and event.name != AFTER:
        return text if event.name == START else None
    if agent == "cursor":
        denial = {"permission": "deny", "agent_message": text, "user_message": text}
        shapes = {BEFORE: denial, STOP: {"followup_message": text}}
        return json.dumps(shapes.get(event.name, {"additional_context": text}), ensure_ascii=False)
    if event.name == STOP:
        return json.dumps({"decision": "block", "reason": text}, ensure_ascii=False)
    if event.name == BEFORE:
        fields = {"permissionDecision": "deny", "permissionDecisionReason": text}
    nested = {"hookSpecificOutput": {"hookEventName": event.name, **fields}}
    return json.dumps(fields if agent == "copilot" else nested, ensure_ascii=False)
