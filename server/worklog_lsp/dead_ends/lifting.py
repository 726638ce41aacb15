"""Showing a reviewer the guards that a branch ends."""

from dataclasses import replace

from worklog_lsp.dead_ends.guards import guards, guards_of, with_renames
from worklog_lsp.dead_ends.matching import RULE, Guard, squeezed
from worklog_lsp.formats.common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from worklog_lsp.formats.history.model.reader import entry_cache, log_of
from worklog_lsp.formats.history.queries.baseline import base_baseline
from worklog_lsp.formats.history.queries.search import tried_before
from worklog_lsp.project.git_code import present_files
from worklog_lsp.project.layout import in_our_folder
from worklog_lsp.project.revisions import merge_base, settings_at
from worklog_lsp.project.settings import Settings, matches
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.escape import some
from worklog_lsp.text.paths import places_of

RULES = Rules()


def _code_of(guard: Guard) -> set[object]:
    return {*map(squeezed, guard.avoid), *(frozenset(sample.weights) for sample in guard.samples)}


def _still_holds(old: Guard, present: list[Guard]) -> bool:
    """Whether the present guards keep all of the old one's code out of all of its files."""

    def is_guarded(code: object, place: str | None) -> bool:
        covering = (
            guard
            for guard in present
            if guard.places is None
            or (place and (place in guard.places or places_of(place, guard.places)))
        )
        return any(code in _code_of(guard) for guard in covering)

    if old in present:
        return True
    return all(is_guarded(code, place) for code in _code_of(old) for place in old.places or [None])


def _is_guarded_under(settings: Settings, name: str) -> bool:
    return settings.fails(RULE, WARNING, name) and not matches(name, settings.exclude)


def _freed_by_the_settings(project: Project, present: list[Guard]) -> list[str]:
    """The covered files where a dead end would fail `check` at the merge base, but not now."""
    base, now = merge_base(project), project.settings
    if not present or base is None:
        return []
    then = replace(settings_at(project, base), plans_directory=now.plans_directory)
    names = (project.git.ask(present_files) if then != now else None) or []
    return [
        name
        for name in names
        if not in_our_folder(f"/{name}") and any(guard.covers(name) for guard in present)
        if _is_guarded_under(then, name) and not _is_guarded_under(now, name)
    ]


@RULES.define("guard-lifted", INFORMATION, no_ignore_action=True)
def guard_lifted(source: Source) -> Problems:
    """With `--base`: this branch ends a guard, or takes it off some of its code or files.

    The code of a recorded failure can then come back unnoticed, so a reviewer should agree. A
    change to the settings can have the same effect, as a wider `exclude` does.

    Wrong: (a branch that retires an entry which has an `avoid:` bullet)
    Right: (the same, once it is merged)
    """
    project, log = source.project, log_of(source)
    if (baseline := base_baseline(project)) is None:
        return
    then = entry_cache(project.state).read(baseline.sides[0])
    present = [guard._replace(line=0) for guard in guards(project)]
    if freed := _freed_by_the_settings(project, present):
        message = f"This change to the settings lifts the guards from {some(freed)}."
        yield Problem(source.document.line_span(0), message)
    for entry, guard in zip(then.naming_code, guards_of(project, then.naming_code), strict=True):
        if _still_holds(with_renames(project, guard, entry)._replace(line=0), present):
            continue
        now = next(iter(log.named(entry.text.identity)), None)
        cause = now and (log.successor(now) or now)
        span = cause.heading_span if cause else source.document.line_span(0)
        yield Problem(
            span, f"This change lifts a guard, in whole or in part. {tried_before(then, entry)}"
        )
