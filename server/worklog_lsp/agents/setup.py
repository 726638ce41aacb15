"""Our hooks in an agent's project configuration, beside whatever is there."""

import json
from dataclasses import replace
from typing import Any, NamedTuple

from worklog_lsp.agents.adapters import AFTER, BEFORE, FAILURE, PROMPT, START, STOP, SUBAGENT
from worklog_lsp.agents.skill import configure_skill
from worklog_lsp.analysis import Draft, Project
from worklog_lsp.analysis.hooks import hook_command, with_safe_commands
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.document import Document
from worklog_lsp.text.json_layout import with_value

_SECONDS = 30
_EDITS = "Edit|MultiEdit|Write"
_SHELLS = "Bash|PowerShell"
_SKILL = "skills/worklog-lsp/SKILL.md"


class Configuration(NamedTuple):
    path: str
    hooks: dict[str, dict[str, Any]]
    #: The command that earlier releases wrote, which is replaced.
    earlier: str
    skill: str = f".agents/{_SKILL}"
    version: int | None = None
    advice: str = ""


def _for_sh(arguments: str) -> str:
    return f"command -v worklog-lsp >/dev/null || exit 0; worklog-lsp {arguments}"


def _grouped(arguments: str, tools: dict[str, str]) -> dict[str, dict[str, Any]]:
    hooks = {
        "hooks": [{"type": "command", "command": hook_command(arguments), "timeout": _SECONDS}]
    }
    matched = {event: {"matcher": names} | hooks for event, names in tools.items()}
    return dict.fromkeys((START, SUBAGENT, PROMPT), hooks) | matched | {STOP: hooks}


_FOR_COPILOT = {
    "type": "command",
    **dict.fromkeys(("bash", "powershell"), hook_command("hook --agent copilot")),
    "timeoutSec": _SECONDS,
}
_FOR_CURSOR = {"command": hook_command("hook --agent cursor"), "timeout": _SECONDS}
_CURSOR_EVENTS = "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure stop"
CONFIGURATIONS = {
    "claude": Configuration(
        ".claude/settings.json",
        _grouped("hook", {BEFORE: _EDITS, AFTER: f"{_EDITS}|Read|{_SHELLS}", FAILURE: _SHELLS}),
        _for_sh("hook"),
        f".claude/{_SKILL}",
    ),
    "codex": Configuration(
        ".codex/hooks.json",
        _grouped("hook --agent codex", {BEFORE: "apply_patch", AFTER: "apply_patch|Bash"}),
        "worklog-lsp hook --agent codex",
        advice="Codex runs a hook only once you have trusted it, with `/hooks`.",
    ),
    "copilot": Configuration(
        ".github/hooks/worklog-lsp.json",
        dict.fromkeys((START, SUBAGENT, PROMPT, BEFORE, AFTER, STOP), _FOR_COPILOT),
        _for_sh("hook --agent copilot"),
        version=1,
    ),
    "cursor": Configuration(
        ".cursor/hooks.json",
        dict.fromkeys(_CURSOR_EVENTS.split(), _FOR_CURSOR),
        "worklog-lsp hook --agent cursor",
        version=1,
    ),
}


def _command(hook: dict[str, Any]) -> object:
    return _command(hook["hooks"][0]) if "hooks" in hook else hook.get("command", hook.get("bash"))


def _without(commands: tuple[object, ...], hooks: list[Any]) -> list[Any]:
    """A group of hooks goes only if ours were all that it had."""
    kept = []
    for hook in hooks:
        fields = hook if isinstance(hook, dict) else {}
        if isinstance(inner := fields.get("hooks"), list) and inner:
            kept += [fields | {"hooks": rest}] if (rest := _without(commands, inner)) else []
        elif "hooks" in fields or _command(fields) not in commands:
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
    hooks = _configure_hooks(project, configuration, remove)
    others = (each for each in CONFIGURATIONS.values() if each is not configuration)
    sharing = (
        project.readable(project.root / e.path) for e in others if e.skill == configuration.skill
    )
    if remove and any(each and "worklog-lsp hook" in each.document.text for each in sharing):
        return hooks
    skill = configure_skill(project, project.root / configuration.skill, remove)
    return replace(hooks, files=hooks.files + skill.files, notes=hooks.notes + skill.notes)


def _configure_hooks(project: Project, configuration: Configuration, remove: bool) -> Change:
    draft, path = Draft(project), project.root / configuration.path
    saved = draft.source(path).document if project.exists(path) else Document.of("")
    # Replaced in its place, a command keeps the time limit and the tools that the user gave it.
    text = "\n".join(with_safe_commands(saved).lines)
    old = _parsed(configuration.path, text)
    hooks = {**old.get("hooks", {})}
    for event, ours in configuration.hooks.items():
        present = hooks.get(event, [])
        written = _command(ours), configuration.earlier
        # One of today's commands stays, with whatever time limit or tools the user has given it.
        is_there = _without(written[:1], present) != present
        if remove or not is_there:
            hooks[event] = [*_without(written, present), *([] if remove else [ours])]
        if not hooks[event] and old.get("hooks", {}).get(event) != []:
            del hooks[event]
    if hooks == old.get("hooks", {}) and text == "\n".join(saved.lines):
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
