"""The history: the append-only `.worklog/LOG.md`, and the `BRIEF.md` that is built from it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from worklog_lsp.formats.history import (
    append_rules,
    brief_assists,
    brief_rules,
    entry_rules,
    log_assists,
    paths,
    supersedes_rules,
    upkeep_rules,
)
from worklog_lsp.formats.history.migrate import has_old_layout
from worklog_lsp.formats.history.whereabouts import was_deleted
from worklog_lsp.formats.kind import FileKind
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.results import Finding


def _finder(name: str) -> Callable[[Project], list[Path]]:
    return lambda project: [path for path in [project.root / name] if project.exists(path)]


def _is_known_deleted(project: Project) -> bool:
    """Where git cannot tell, `check` says so once for the whole project."""
    with suppress(GitFailedError):
        return was_deleted(project)
    return False


def _find_log(project: Project) -> list[Path]:
    path = project.root / paths.LOG
    return [path] if project.exists(path) or _is_known_deleted(project) else []


def _review_brief(_: Source, findings: list[Finding]) -> list[Finding]:
    # A BRIEF in conflict is regenerated whole, so nothing else in it is worth a look.
    if conflicts := [each for each in findings if each.code == "conflict-marker"]:
        return conflicts
    edited = {each.span for each in findings if each.code == "brief-edited"}
    return [each for each in findings if each.code != "brief-reworded" or each.span not in edited]


LOG = FileKind(
    name="LOG",
    owns=lambda _, relative: relative == paths.LOG,
    find=_find_log,
    may_be_absent=_is_known_deleted,
    rules=[*entry_rules.RULES, *supersedes_rules.RULES, *append_rules.RULES, *upkeep_rules.RULES],
    block_at=log_assists.block_at,
    conflict_fixes=log_assists.conflict_fixes,
    completions=log_assists.completions,
    target=log_assists.target,
    actions=log_assists.actions,
    symbols=log_assists.symbols,
    links=log_assists.links,
    marks=log_assists.marks,
    lenses=log_assists.lenses,
)
BRIEF = FileKind(
    name="BRIEF",
    owns=lambda _, relative: relative == paths.BRIEF,
    find=_finder(paths.BRIEF),
    rules=brief_rules.RULES,
    review=_review_brief,
    conflict_fixes=brief_assists.actions,
    completions=brief_assists.completions,
    target=brief_assists.target,
    actions=brief_assists.actions,
    symbols=brief_assists.symbols,
    lenses=brief_assists.lenses,
)
LEGACY = FileKind(
    name="old history",
    owns=lambda _, relative: relative == paths.LEGACY_LOG,
    find=_finder(paths.LEGACY_LOG),
    rules=upkeep_rules.LEGACY_RULES,
    recognises=lambda source: has_old_layout(source.document),
    review=lambda _, findings: [each for each in findings if each.code == "legacy-layout"],
)
KINDS = (LOG, BRIEF, LEGACY)
