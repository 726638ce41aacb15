"""One run of `check` over some files and folders."""

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple

from worklog_lsp.analysis import selecting
from worklog_lsp.analysis.cached import CachedFindings
from worklog_lsp.analysis.checking import Unchecked, findings, git_failure
from worklog_lsp.analysis.files import File, file_in, source_at
from worklog_lsp.analysis.settings_change import weakened_guards
from worklog_lsp.dead_ends.matching import LIFTED, RULE
from worklog_lsp.dead_ends.rules import SOURCE
from worklog_lsp.project.discovery import histories_above
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.layout import PYPROJECT, SETTINGS_FILE
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.results import Finding


class Result(NamedTuple):
    file: File
    finding: Finding

    @property
    def region(self) -> tuple[int, ...]:
        """Line, column, end line and end column, each from 1."""
        return tuple(value + 1 for value in self.finding.span)

    @property
    def data(self) -> dict[str, Any]:
        return {
            "path": self.file.path,
            **dict(zip(("line", "column", "end_line", "end_column"), self.region, strict=True)),
            "code": self.finding.code,
            "severity": self.finding.severity.label,
            "message": self.finding.message,
            "fix": self.finding.fix,
        }


def changed_sources(
    snapshot: Snapshot,
    roots: Sequence[Path],
    paths: Sequence[Path],
    tracked: bool,
    unchecked: Unchecked,
) -> Iterator[File]:
    """The changed source files that an entry covers, among `paths` or else in these projects."""
    # A fix may have changed a LOG meanwhile.
    snapshot, places = Snapshot(snapshot.workspace), [*map(Path.resolve, paths)] or roots
    above = (project.root for place in places for project in histories_above(snapshot, place))
    seen: set[Path] = set()
    for project in map(snapshot.project, dict.fromkeys([*above, *roots])):
        try:
            found = [p for p in SOURCE.find(project) if any(map(p.is_relative_to, places))]
            if found and tracked:
                selecting.hide_untracked(project, found)
            files = [source_at(snapshot, path) for path in found if path not in seen]
        except GitFailedError as failure:
            unchecked.setdefault(f"`{RULE}`", str(failure))
            continue
        seen.update(found)
        yield from filter(None, files)


def _about_the_settings(project: Project, unchecked: Unchecked) -> list[Result]:
    try:
        found = weakened_guards(project)
    except GitFailedError as failure:
        unchecked.setdefault(f"`{LIFTED}`", str(failure))
        return []
    if not found:
        return []
    sources = (project.source(project.root / name) for name in (SETTINGS_FILE, PYPROJECT))
    source = next(filter(None, sources), None)
    # The branch may have deleted its settings file.
    file = File(source, SOURCE) if source else selecting.placeholder_log(project)
    return [Result(file, finding) for finding in found]


def run_check(
    snapshot: Snapshot,
    paths: Sequence[Path],
    ignore: Collection[str] = (),
    tracked: bool = False,
    fix: Callable[[Project, list[Path]], object] = lambda _project, _paths: None,
    on_file: Callable[[int, int, Path], object] = lambda _done, _total, _path: None,
) -> tuple[list[Result], int]:
    """The findings, and how many files were checked. `fix` is given each project's files first."""
    results: list[Result] = []
    unchecked: Unchecked = {}
    first_unchecked: File | None = None
    chosen, files = selecting.selection(snapshot, paths), 0
    total = sum(map(len, chosen.values()))
    for root, selected in chosen.items():
        unchecked |= selecting.apply_git_options(snapshot.project(root), selected, tracked)
        fix(snapshot.project(root).afresh(), selected)
        project = snapshot.project(root).afresh()
        cached = CachedFindings(project, ignore)
        for path in selected:
            on_file(files, total, path)
            is_ours, found = cached.check(path, unchecked)
            files += is_ours
            results += starmap(Result, found)
            if unchecked and is_ours and not first_unchecked:
                first_unchecked = file_in(project, path)
        cached.save()
        if LIFTED not in ignore and (weakened := _about_the_settings(project, unchecked)):
            files += 1
            results += weakened
        unchecked |= selecting.unchecked_absences(project, [*map(Path.resolve, paths)] or [root])
        if unchecked and not first_unchecked:
            first_unchecked = selecting.placeholder_log(project)
    for file in changed_sources(snapshot, [*chosen], paths, tracked, unchecked):
        on_file(files, max(total, files + 1), file.path)
        files += 1
        results += (Result(file, finding) for finding in findings(file, ignore, unchecked))
    if unchecked and not first_unchecked:
        first_unchecked = selecting.placeholder_log(
            snapshot.project(next(iter(chosen), Path.cwd()))
        )
    if first := first_unchecked:
        results += (Result(first, finding) for finding in git_failure(first, unchecked, ignore))
    return results, files
