"""Telling a reviewer that a branch's settings weaken the guards.

This is no rule of a file's, because the same change could exclude that file or turn the rule off.
"""

from collections.abc import Iterator
from dataclasses import replace

from worklog_lsp.analysis.catalogue import RULES
from worklog_lsp.dead_ends.guards import guards
from worklog_lsp.dead_ends.matching import EXCEPTED, LIFTED, RULE
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source
from worklog_lsp.project.git_code import present_files
from worklog_lsp.project.layout import in_our_folder
from worklog_lsp.project.revisions import merge_base, settings_at
from worklog_lsp.project.settings import Settings, matches
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Finding, Severity
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import some


def _severity(settings: Settings, code: str, name: str) -> Severity | None:
    """That of a rule in a file, or None if it is not reported there."""
    is_off = code in settings.ignored_in(name) or matches(name, settings.exclude)
    return None if is_off else settings.severity.get(code, RULES[code].severity)


def _is_weaker(then: Settings, now: Settings, code: str, name: str) -> bool:
    """Whether the rule is no longer reported in this file, or no longer fails `check`."""
    old, new = _severity(then, code, name), _severity(now, code, name)
    return old is not None and (new is None or (old.fails and not new.fails))


def _consequences(project: Project, then: Settings, now: Settings) -> Iterator[str]:
    names = (name for name in project.git.ask(present_files) or () if not in_our_folder(f"/{name}"))
    present = guards(project)
    covered = [name for name in names if any(guard.covers(name) for guard in present)]
    if freed := [name for name in covered if _is_weaker(then, now, RULE, name)]:
        yield f"takes the guards of this project's LOG off {some(freed)}"
    if any(_is_weaker(then, now, EXCEPTED, name) for name in {*covered} - {*freed}):
        yield f"weakens `{EXCEPTED}`, which shows a reviewer each exception to a guard"
    if _is_weaker(then, now, LIFTED, LOG_PATH):
        yield f"weakens `{LIFTED}`, which shows a reviewer each guard that ends"


def weakened_guards(project: Project) -> list[Finding]:
    """The findings for line 1 of the settings file. Without `--base` there are none."""
    base, now = merge_base(project), project.settings
    if base is None or (source := log_source(project)) is None:
        return []
    then = replace(settings_at(project, base), plans_directory=now.plans_directory)
    if then == now or LIFTED in then.ignore:
        return []
    if not any(any(entry.text.code) for entry in log_of(source).entries):
        return []
    severity = then.severity.get(LIFTED, RULES[LIFTED].severity)
    return [
        Finding(LIFTED, severity, Span.at(0), f"This change to the settings {consequence}.")
        for consequence in _consequences(project, then, now)
    ]
