"""The verdict on an edit that an agent is about to make."""

from collections.abc import Mapping
from pathlib import Path

from worklog_lsp.dead_ends.matching import RULE, Guard
from worklog_lsp.dead_ends.rules import Found, guards_at_stake, returns_of, with_entry
from worklog_lsp.formats.common.rule import WARNING
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.text.document import Document


def _failing(project: Project, guard: Guard) -> list[Found]:
    places = (
        place
        for name, found in returns_of(project, guard).items()
        if project.settings.fails(RULE, WARNING, name)
        for place in found
        if not place.is_excepted
    )
    return with_entry(project, guard, places)


def brought_back(now: Snapshot, proposed: Mapping[Path, Document]) -> list[Found]:
    """One finding for each entry whose code `check` would find in more places after the edit."""
    then = Snapshot(now.workspace, proposed)
    at_stake = {
        (project.root, guard.line): (project, guard)
        for path in proposed
        for project, guard in guards_at_stake(then, path)
    }
    return [
        found[0]
        for project, guard in at_stake.values()
        if len(found := _failing(project, guard)) > len(_failing(now.project(project.root), guard))
    ]
