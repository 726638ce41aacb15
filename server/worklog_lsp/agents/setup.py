"""Our hooks in an agent's project configuration, beside whatever is there."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from worklog_lsp.agents.events import Agent
from worklog_lsp.agents.known import AGENTS
from worklog_lsp.agents.skill import configure_skill
from worklog_lsp.analysis import Draft, Project
from worklog_lsp.analysis.hooks import hook_command, with_safe_commands
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.document import Document
from worklog_lsp.text.json_layout import with_value


def hooks_of(agent: Agent) -> dict[str, dict[str, Any]]:
    return agent.hooks(hook_command(agent.arguments))


def _command(hook: dict[str, Any]) -> object:
    return _command(hook["hooks"][0]) if "hooks" in hook else hook.get("command", hook.get("bash"))


def _without(commands: tuple[object, ...], hooks: list[Any]) -> list[Any]:
    """The hooks without these commands. A group is dropped only if that leaves it empty."""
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


def _parsed(name: str, text: str, events: Iterable[str]) -> dict[str, Any]:
    try:
        settings = json.loads(text.strip() or "{}", object_pairs_hook=_unique)
    except (ValueError, RecursionError) as error:
        raise RefusedError(f"{name} is not valid JSON ({error}), so it is left as it is") from None
    hooks = settings.get("hooks", {}) if isinstance(settings, dict) else None
    if not isinstance(hooks, dict) or not all(
        isinstance(hooks.get(event, []), list) for event in events
    ):
        raise RefusedError(f"{name} has an unknown shape under `hooks`, so it is left as it is")
    return dict(settings)


def configure(project: Project, agent: Agent, remove: bool) -> Change:
    hooks = _configure_hooks(project, agent, remove)
    others = (other for other in AGENTS.values() if other is not agent)
    sharing = (
        project.readable(project.root / other.path)
        for other in others
        if other.skill == agent.skill
    )
    if remove and any(source and "worklog-lsp hook" in source.document.text for source in sharing):
        return hooks
    skill = configure_skill(project, project.root / agent.skill, remove)
    return replace(hooks, files=hooks.files + skill.files, notes=hooks.notes + skill.notes)


def _configure_hooks(project: Project, agent: Agent, remove: bool) -> Change:
    draft, path = Draft(project), project.root / agent.path
    saved = draft.source(path).document if project.exists(path) else Document.of("")
    # Replaced in its place, a command keeps the time limit and the tools that the user gave it.
    text = "\n".join(with_safe_commands(saved).lines)
    old = _parsed(agent.path, text, hooks_of(agent))
    hooks = {**old.get("hooks", {})}
    for event, ours in hooks_of(agent).items():
        present = hooks.get(event, [])
        written = _command(ours), agent.earlier_command
        # One of today's commands stays, with whatever time limit or tools the user has given it.
        is_there = _without(written[:1], present) != present
        if remove or not is_there:
            hooks[event] = [*_without(written, present), *([] if remove else [ours])]
        if not hooks[event] and old.get("hooks", {}).get(event) != []:
            del hooks[event]
    if hooks == old.get("hooks", {}) and text == "\n".join(saved.lines):
        return Change()
    version = {"version": agent.version} if agent.version else {}
    new = version | old | {"hooks": hooks}
    if not hooks:
        del new["hooks"]
    draft.write(path, with_value(text, new).split("\n"))
    if not remove:
        draft.warn_if_ignored(path, "only this clone has the hooks")
        draft.summary = agent.advice
    change = draft.change()
    is_empty = not new.keys() - {"version"}
    return replace(change, files=tuple(replace(f, is_deleted=is_empty) for f in change.files))
