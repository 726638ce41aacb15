"""The command `hook`. It runs after every read and edit of an agent's, so it first decides, with
next to no imports, whether there can be anything to say."""

import json
import os
import re
import sys
from unicodedata import normalize

from worklog_lsp.cli.agents.adapters import AFTER, BEFORE, START, Event, adapter_for
from worklog_lsp.project import layout
from worklog_lsp.project.memory import Memory


def run_hook(agent: str | None = None) -> int:
    """Whatever goes wrong here is no reason to disturb the agent."""
    try:
        event = Event(json.loads(sys.stdin.buffer.read()))
        if not _may_matter(event):
            return 0
        from worklog_lsp.cli.agents.handlers import answer

        return answer(event, adapter_for(event, agent))
    except Exception:
        return 0


def _may_matter(event: Event) -> bool:
    if event.name not in (BEFORE, AFTER):
        return event.name == START or not event.raw.get("stop_hook_active")
    if event.is_edit and any(
        layout.could_be_ours(layout.respelt(layout.through_log_link(path))) for path in event.paths
    ):
        return True
    return event.name == AFTER and any(
        _may_be_named(root, path) and not Memory(event.session).get(told_key(event, path))
        for path in map(os.path.realpath, event.paths)
        for root in layout.ancestors(path)
    )


def told_key(event: Event, path: str) -> object:
    """A subagent, and an agent whose context was compacted, have not heard what was told before."""
    return path, event.raw.get("agent_id"), Memory(event.session).get("compactions")


def history_stamp(root: str) -> list[int]:
    """It changes with the LOG and with every commit."""
    top = layout.repository_top(root) or root
    paths = (f"{root}/.worklog/LOG.md", f"{top}/.git/logs/HEAD")
    return [os.stat(each).st_mtime_ns for each in paths if os.path.exists(each)]


def _may_be_named(root: str, path: str) -> bool:
    """False if no entry of the root's LOG names the file, under this name or an earlier one."""
    if not os.path.isfile(log := f"{root}/.worklog/LOG.md"):
        return False
    parts = normalize("NFC", os.path.relpath(path, root)).split(os.sep)
    names = {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
    stamp, named = Memory(root).get("named") or (None, ())
    if stamp:
        return stamp != history_stamp(root) or not names.isdisjoint(named)
    with open(log, encoding="utf-8", errors="replace") as file:
        found = re.findall(
            r"^[^\S\n]*+(?:→|->)(.*)|`([^`\n]*)`", normalize("NFC", file.read()), re.MULTILINE
        )
    words = {word for arrow, code in found for word in (code, *arrow.split(","))}
    # Before any list is kept: a path that is gone may be renamed, and an odd one is not compared.
    return any(
        word in names
        or not re.fullmatch(r"[\w./-]*\w", word)
        or not os.path.exists(f"{root}/{word}")
        for word in (each.strip().strip("`").removeprefix("./").rstrip("/") for each in words)
        if word in names or "." in word or "/" in word
    )
