"""Showing a reviewer the guards that a branch ends."""

from worklog_lsp.dead_ends.guards import guards, guards_of, with_renames
from worklog_lsp.dead_ends.matching import LIFTED, Guard, squeezed
from worklog_lsp.formats.common.rule import INFORMATION, Problem, Problems, Rules
from worklog_lsp.formats.history.model.reader import entry_cache, log_of
from worklog_lsp.formats.history.queries.baseline import base_baseline
from worklog_lsp.formats.history.queries.search import tried_before
from worklog_lsp.project.snapshot import Source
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


@RULES.define(LIFTED, INFORMATION, no_ignore_action=True)
def guard_lifted(source: Source) -> Problems:
    """With `--base`: this branch ends a guard, or takes it off some of its code or files.

    The code of a recorded failure can then come back unnoticed, so a reviewer should agree. A
    change to the settings can have the same effect, as a wider `exclude` does. That is reported in
    the settings file and by the merge base's settings, so that the change cannot hide itself.

    Wrong: (a branch that retires an entry which has an `avoid:` bullet)
    Right: (the same, once it is merged)
    """
    project, log = source.project, log_of(source)
    if (baseline := base_baseline(project)) is None:
        return
    then = entry_cache(project.state).read(baseline.sides[0])
    present = [guard._replace(line=0) for guard in guards(project)]
    for entry, guard in zip(then.naming_code, guards_of(project, then.naming_code), strict=True):
        if _still_holds(with_renames(project, guard, entry)._replace(line=0), present):
            continue
        now = next(iter(log.named(entry.text.identity)), None)
        cause = now and (log.successor(now) or now)
        span = cause.heading_span if cause else source.document.line_span(0)
        yield Problem(
            span, f"This change lifts a guard, in whole or in part. {tried_before(then, entry)}"
        )
