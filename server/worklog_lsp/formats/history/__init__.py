"""The history: the append-only `.worklog/LOG.md`, and the `BRIEF.md` that is built from it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.snapshot import Project, Source

from ..common.kind import FileKind
from ..common.rule import Raised
from .assists import brief as brief_assists
from .assists import log as log_assists
from .files import BRIEF_PATH, LEGACY_LOG_PATH, LOG_PATH
from .model.pending import is_pending, pending_paths
from .operations.migrate import has_old_layout
from .queries.moved_log import was_deleted
from .rules import append_only, brief, entries, maintenance, promotions, supersedes


def _finder(name: str) -> Callable[[Project], list[Path]]:
    return lambda project: [path for path in [project.root / name] if project.exists(path)]


def _is_known_deleted(project: Project) -> bool:
    """Where git cannot tell, `check` says so once for the whole project."""
    with suppress(GitFailedError):
        return was_deleted(project)
    return False


def _find_log(project: Project) -> list[Path]:
    path = project.root / LOG_PATH
    own = [path] if project.exists(path) or _is_known_deleted(project) else []
    return [*own, *pending_paths(project)]


def _review_brief(_: Source, raised: list[Raised]) -> list[Raised]:
    # A BRIEF in conflict is regenerated whole, so nothing else in it is worth a look.
    if conflicts := [(rule, finding) for rule, finding in raised if rule.about_conflicts]:
        return conflicts
    edited = {finding.span for rule, finding in raised if rule.check is brief.brief_edited}
    return [
        (rule, finding)
        for rule, finding in raised
        if rule.check is not brief.brief_reworded or finding.span not in edited
    ]


LOG = FileKind(
    name="LOG",
    owns=lambda _, relative: relative == LOG_PATH or is_pending(relative),
    find=_find_log,
    may_be_absent=_is_known_deleted,
    rules=[
        *entries.RULES,
        *supersedes.RULES,
        *append_only.RULES,
        *maintenance.RULES,
        *promotions.RULES,
    ],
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
    owns=lambda _, relative: relative == BRIEF_PATH,
    find=_finder(BRIEF_PATH),
    rules=brief.RULES,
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
    owns=lambda _, relative: relative == LEGACY_LOG_PATH,
    find=_finder(LEGACY_LOG_PATH),
    rules=maintenance.LEGACY_RULES,
    recognises=lambda source: has_old_layout(source.document),
    review=lambda _, raised: [pair for pair in raised if pair[0] in maintenance.LEGACY_RULES],
)
KINDS = (LOG, BRIEF, LEGACY)
