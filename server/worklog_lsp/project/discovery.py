"""Finding a project from a folder, the projects below it, and the files that a branch changes."""

import os
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from worklog_lsp.project import disk, layout
from worklog_lsp.project.git import Repository
from worklog_lsp.project.revisions import merge_base
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.project.workspace import RootState
from worklog_lsp.results import UsageError
from worklog_lsp.text.memo import memoized

_ROOT_MARKERS = {*layout.ROOT_CHILDREN, layout.SETTINGS_FILE, layout.PYPROJECT, ".claude"}


def project_root(folder: Path) -> Path:
    """The nearest folder at or above this one that has our files; else the repository's top."""
    folder = Path(layout.respelt(os.path.realpath(folder)))
    above = [Path(parent) for parent in layout.ancestors(str(folder / "any"))]
    in_repository = os.path.lexists(above[-1] / ".git")
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for candidate in above:
        # Outside git, what other tools keep in the home folder is not this folder's project.
        if not in_repository and candidate != folder and home.is_relative_to(candidate):
            break
        if layout.is_root(str(candidate)):
            return candidate
    return above[-1] if in_repository else folder


def is_project(folder: Path) -> bool:
    return layout.is_root(str(folder)) or os.path.lexists(folder / ".git")


@memoized
def _ignored_folders(project: Project) -> frozenset[str]:
    return project.git.ask(Repository.ignored_folders) or frozenset()


def logs_gone_since(repository: Repository, revision: str) -> list[str]:
    names = repository.files_ending_in(layout.LOG_PATH, revision)
    gone = [name for name in names if not disk.exists(repository.root / name)]
    return [name for name in gone if name not in repository.sparse_files()]


def commits_compared_with(project: Project) -> list[str]:
    """The commits in which to look for a LOG that has been deleted since."""
    if not project.workspace.search.finds_deleted_logs:
        return []
    ancestor = merge_base(project)
    return ["HEAD", ancestor] if ancestor else ["HEAD"]


def _roots_without_their_log(project: Project) -> list[Path]:
    """The folders below the root that had a LOG. A folder that was deleted whole is no fault."""
    lists = (project.git.ask(logs_gone_since, commit) for commit in commits_compared_with(project))
    gone = (name for names in lists for name in names or () if not name.startswith("../"))
    roots = dict.fromkeys((project.root / name).parents[1] for name in gone)
    return [root for root in roots if root != project.root and root.is_dir()]


def _folders_above(snapshot: Snapshot, path: Path) -> Iterator[Path]:
    """Nearest first. A folder counts as above itself."""
    boundary, start = snapshot.workspace.boundary, path / "any" if path.is_dir() else path
    for folder in map(Path, layout.with_superprojects(str(start))):
        if not boundary or folder.is_relative_to(boundary):
            yield folder


def projects_above(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    folders = _folders_above(snapshot, path)
    return (snapshot.project(folder) for folder in folders if layout.is_root(str(folder)))


def histories_above(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    """A package's own history and the whole repository's can both name its files."""
    for folder in _folders_above(snapshot, path):
        if snapshot.exists(folder / layout.LOG_PATH):
            yield snapshot.project(folder)


def nested_roots(snapshot: Snapshot, folder: Path) -> Iterator[Path]:
    """The roots below a folder, leaving out what is ignored, excluded, hidden or vendored."""
    # Where git fails, the check of the files says so.
    project = snapshot.project(project_root(folder)).afresh(skips_git=True)
    queue = [os.path.realpath(folder)]
    emptied = {*map(str, _roots_without_their_log(project))}
    for current in islice(queue, snapshot.workspace.search.most_folders):
        entries = disk.list_folder(current)
        names = {entry.name for entry in entries}
        if "pyvenv.cfg" in names:
            continue
        if current != queue[0] and (
            current in emptied or (names & _ROOT_MARKERS and layout.is_root(current))
        ):
            yield Path(current)
        for entry in filter(disk.is_searchable_folder, entries):
            relative = project.relative(Path(entry.path))
            is_excluded = project.is_excluded(Path(entry.path))
            if not is_excluded and relative not in _ignored_folders(project):
                queue.append(entry.path)


@memoized
def _last_search(_: RootState) -> dict[Path, float]:
    """Each root that was found, with the time until which that is taken to hold."""
    return {}


def with_nested(project: Project) -> list[Project]:
    """The project, and those below it."""
    roots, snapshot, began = _last_search(project.state), project.snapshot, time.monotonic()
    if began >= roots.get(project.root, 0):
        found = [*nested_roots(snapshot, project.root)] if is_project(project.root) else []
        roots.clear()
        pause = (time.monotonic() - began) / snapshot.workspace.search.share_of_time
        roots |= dict.fromkeys([project.root, *found], began + pause)
    return [*map(snapshot.project, roots)]


def require_merge_base(project: Project, revision: str) -> str:
    if project.git.repository is None:
        raise UsageError(f"--base {revision}: not usable outside a git repository")
    # Where HEAD cannot be read, that is the cause, and not the revision.
    project.git.ask(Repository.log, "-1")
    commit_id = project.git.ask(Repository.resolve, revision)
    if commit_id is None:
        cause = "; this clone is shallow" if project.git.ask(Repository.is_shallow) else ""
        raise UsageError(f"--base {revision}: not a revision of this repository{cause}")
    if (ancestor := project.git.ask(Repository.merge_base, "HEAD", commit_id)) is None:
        raise UsageError(
            f"--base {revision}: no common ancestor with HEAD; is this a shallow clone?"
        )
    return ancestor


def changed_files(project: Project, revision: str) -> list[Path]:
    """What this branch has committed or staged since it left a revision."""
    files = project.git.ask(Repository.changes_since, require_merge_base(project, revision)) or ()
    return [Path(os.path.normpath(project.root / file.path)) for file in files]
