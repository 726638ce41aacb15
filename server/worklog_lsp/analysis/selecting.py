"""Which files a run of `check` covers, and which of them git keeps out of its sight."""

import os
from collections.abc import Sequence
from pathlib import Path

from worklog_lsp.analysis.checking import Unchecked
from worklog_lsp.analysis.files import File, file_at, paths_of
from worklog_lsp.formats import history
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.queries.moved_log import was_deleted
from worklog_lsp.project import layout
from worklog_lsp.project.discovery import is_project, nested_roots, project_root, require_merge_base
from worklog_lsp.project.disk import Content
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.layout import FOLDERS
from worklog_lsp.project.snapshot import Project, Snapshot, Source
from worklog_lsp.results import UsageError
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document


def checked(project: Project) -> Project:
    if project.settings.problem:
        raise UsageError(project.settings.problem)
    return project


def selection(snapshot: Snapshot, given: Sequence[Path]) -> dict[Path, list[Path]]:
    """The files to check, by their root."""
    start = Path(os.path.abspath(given[0])) if given else Path.cwd()
    snapshot.workspace.base_top = snapshot.project(
        start if start.is_dir() else start.parent
    ).git.top
    chosen: dict[Path, list[Path]] = {}
    for path in given or [project_root(Path.cwd())]:
        if not os.path.isdir(path):
            if os.path.lexists(path) and not os.path.isfile(path):
                raise UsageError(f"{path}: cannot be read, as it is not a regular file")
            # A LOG that was deleted is still one of our files.
            if file := file_at(snapshot, path):
                chosen.setdefault(checked(file.project).root, []).append(file.path)
            elif not os.path.lexists(path):
                raise UsageError(f"{path}: no such file or folder")
            continue
        if not os.access(path, os.R_OK | os.X_OK):
            raise UsageError(f"{path}: this folder cannot be read")
        # A linked `docs/worklogs` is a finding, so only the folders above ours are followed.
        named_root = next(layout.candidate_roots(layout.respelt(str(path / "any"))), None)
        folder = Path(layout.respelt(os.path.realpath(path)))
        if named_root and os.path.islink(path) and not is_project(folder):
            folder = Path(os.path.realpath(named_root), os.path.relpath(path, named_root))
        above = project_root(folder.parent if os.path.islink(folder) else folder)
        for root in [above, *nested_roots(snapshot, folder)]:
            paths = paths_of(checked(snapshot.project(root)))
            chosen.setdefault(root, []).extend(
                path for path in paths if path.is_relative_to(folder)
            )
    return {root: [*dict.fromkeys(paths)] for root, paths in chosen.items()}


def hide_untracked(project: Project, paths: list[Path]) -> None:
    if project.git.top != project.workspace.base_top:
        # A submodule's files are no part of the commit that is being checked.
        paths.clear()
    elif (tracked := project.git.ask(Repository.tracked_files)) is not None:
        # Behind a linked folder, git tracks the link.
        names = {project.root / name for name in tracked}
        project.workspace.hidden.update(p for p in paths if names.isdisjoint([p, *p.parents]))


def apply_git_options(project: Project, paths: list[Path], tracked: bool) -> Unchecked:
    """Check `--base`, and carry out `--tracked`."""
    try:
        if project.base is not None:
            require_merge_base(project, project.base)
        if tracked:
            hide_untracked(project, paths)
    except GitFailedError as failure:
        return {"`--base`" if project.base else "which files are tracked": str(failure)}
    return {}


def unchecked_absences(project: Project, places: Sequence[Path]) -> Unchecked:
    """`places` are the files and folders that the check was asked for."""

    def is_asked_for(name: str) -> bool:
        path = project.root / name
        return any(map(path.is_relative_to, places)) and not project.is_excluded(path)

    try:
        if is_asked_for(LOG_PATH):
            was_deleted(project)
        sparse = project.git.ask(Repository.sparse_files) if project.git.is_sparse else None
    except GitFailedError as failure:
        return {"whether a LOG was deleted": str(failure)}
    ours = sorted(
        name
        for name in sparse or ()
        if name.endswith(".md") and any(f"/{folder}/" in f"/{name}" for folder in FOLDERS)
        if not name.startswith("../") and is_asked_for(name)
    )
    if not ours:
        return {}
    more = f" with {counted(len(ours) - 1, 'other file')}" if ours[1:] else ""
    return {ours[-1] + more: "this sparse checkout leaves files out"}


def placeholder_log(project: Project) -> File:
    """A place for a finding about a project none of whose files is there."""
    return File(Source(project, project.root / LOG_PATH, Content(Document.of(""))), history.LOG)
