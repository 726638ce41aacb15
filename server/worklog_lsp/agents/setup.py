"""Our hooks in an agent's project configuration, beside whatever is there."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from worklog_lsp.agents.adapters import AFTER, BEFORE, START, STOP
from worklog_lsp.analysis import Draft, Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.json_layout import with_value

_SECONDS = 30
_EDITS = "Edit|MultiEdit|Write"
# Copilot, which reads Claude Code's hooks too, denies every edit if the command is not found.
_IF_INSTALLED = "command -v worklog-lsp >/dev/null || exit 0; worklog-lsp hook"


class Configuration(NamedTuple):
    path: str
    hooks: dict[str, dict[str, Any]]
    version: int | None = None
    advice: str = ""


def _grouped(command: str, edits: str, reads: str) -> dict[str, dict[str, Any]]:
    hooks = {"hooks": [{"type": "command", "command": command, "timeout": _SECONDS}]}
    tools = {BEFORE: {"matcher": edits}, AFTER: {"matcher": f"{edits}|{reads}"}}
    return {event: tools.get(event, {}) | hooks for event in (START, BEFORE, AFTER, STOP)}


_FOR_COPILOT = {
    "type": "command",
    "bash": f"{_IF_INSTALLED} --agent copilot",
    "powershell": (
        "if (Get-Command worklog-lsp -ErrorAction Ignore) { worklog-lsp hook --agent copilot }"
    ),
    "timeoutSec": _SECONDS,
}
_FOR_CURSOR = {"command": "worklog-lsp hook --agent cursor", "timeout": _SECONDS}
CONFIGURATIONS = {
    "claude": Configuration(".claude/settings.json", _grouped(_IF_INSTALLED, _EDITS, "Read")),
    "codex": Configuration(
        ".codex/hooks.json",
        _grouped("worklog-lsp hook --agent codex", "apply_patch", "Bash"),
        advice="Codex runs a hook only once you have trusted it, with `/hooks`.",
    ),
    "copilot": Configuration(
        ".github/hooks/worklog-lsp.json",
        dict.fromkeys((START, BEFORE, AFTER, STOP), _FOR_COPILOT),
        1,
    ),
    "cursor": Configuration(
        ".cursor/hooks.json",
        dict.fromkeys(("sessionStart", "preToolUse", "postToolUse", "stop"), _FOR_CURSOR),
        1,
    ),
}


def _command(hook: dict[str, Any]) -> object:
    return _command(hook["hooks"][0]) if "hooks" in hook else hook.get("command", hook.get("bash"))


def _without(command: object, hooks: list[Any]) -> list[Any]:
    """A group of hooks goes only if ours were all that it had."""
    kept = []
    for hook in hooks:
        fields = hook if isinstance(hook, dict) else {}
        if isinstance(inner := fields.get("hooks"), list) and inner:
            kept += [fields | {"hooks": rest}] if (rest := _without(command, inner)) else []
        elif "hooks" in fields or _command(fields) != command:
            kept.append(hook)
    return kept


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(table := dict(pairs)) < len(pairs):
        raise ValueError("a key is there twice, and one of its values would be lost")
    return table


def _parsed(name: str, text: str) -> dict[str, Any]:
    try:
        settings = json.loads(text.strip() or "{}", object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{name} is not valid JSON ({error}), so it is left as it is") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(each, list) for each in hooks.values()):
        raise RefusedError(f"{name} has an unknown shape under `hooks`, so it is left as it is")
    return dict(settings)


def configure(project: Project, configuration: Configuration, remove: bool) -> Change:
    draft, path = Draft(project), project.root / configuration.path
    text = "\n".join(draft.source(path).document.lines) if project.exists(path) else ""
    old = _parsed(configuration.path, text)
    hooks = {**old.get("hooks", {})}
    for event, ours in configuration.hooks.items():
        present = hooks.get(event, [])
        if remove or ours not in present:
            hooks[event] = [*_without(_command(ours), present), *([] if remove else [ours])]
        if not hooks[event] and old.get("hooks", {}).get(event) != []:
            del hooks[event]
    if hooks == old.get("hooks", {}):
        return Change()
    version = {"version": configuration.version} if configuration.version else {}
    new = version | old | {"hooks": hooks}
    if not hooks:
        del new["hooks"]
    draft.write(path, with_value(text, new).split("\n"))
    if not remove:
        draft.warn_if_ignored(path, "only this clone has the hooks")
        draft.summary = configuration.advice
    change = draft.change()
    is_empty = not new.keys() - {"version"}
    return replace(change, files=tuple(replace(f, is_deleted=is_empty) for f in change.files))
