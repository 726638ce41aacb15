"""Whether an event can matter. It runs for each read and edit, with next to no imports."""

import os
from unicodedata import normalize

from worklog_lsp.agents.adapters import AFTER, BEFORE, START, Event
from worklog_lsp.project import layout
from worklog_lsp.project.memory import Memory, digest
from worklog_lsp.project.stamps import git_state_files, stamp


def may_matter(event: Event) -> bool:
    if event.name not in (BEFORE, AFTER):
        return event.name == START or not event.raw.get("stop_hook_active")
    if event.is_edit and any(
        layout.could_be_ours(layout.respelt(layout.through_log_link(path))) for path in event.paths
    ):
        return True
    if event.name == BEFORE:
        folders = (root for path in event.paths for root in layout.ancestors(path))
        return event.is_edit and any(os.path.isfile(f"{e}/.worklog/LOG.md") for e in folders)
    return any(
        _may_be_named(root, path) and not Memory(event.session).get(told_key(event, path))
        for path in map(os.path.realpath, event.paths)
        for root in layout.ancestors(path)
    )


def told_key(event: Event, path: str) -> object:
    """A subagent, and an agent whose context was compacted, have not heard what was told before."""
    return path, event.raw.get("agent_id"), Memory(event.session).get("compactions")


def history_stamp(root: str) -> str:
    files = git_state_files(root, layout.repository_top(root))
    return digest([*map(stamp, [f"{root}/.worklog/LOG.md", *files])])


def _may_be_named(root: str, path: str) -> bool:
    """False if no entry of the root's LOG names the file, under this name or an earlier one."""
    if not os.path.isfile(f"{root}/.worklog/LOG.md"):
        return False
    parts = normalize("NFC", os.path.relpath(path, root)).split(os.sep)
    names = {"/".join(parts[:end]) for end in range(1, len(parts) + 1)}
    then, named = Memory(root).get("named") or (None, ())
    return then != history_stamp(root) or not names.isdisjoint(named)
