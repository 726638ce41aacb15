"""Finding a project from a folder, and the projects below a folder."""

import os
from collections.abc import Iterator
from pathlib import Path

from worklog_lsp.formats.history.queries.moved_log import roots_without_their_log
from worklog_lsp.project import disk, layout
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.text.memo import memoized

_ROOT_MARKERS = {*layout.ROOT_CHILDREN, layout.SETTINGS_FILE, layout.PYPROJECT, ".claude"}


def project_root(folder: Path) -> Path:
    """The nearest folder at or above this one that has our files; else the repository's top."""
    folder = Path(layout.respelt(os.path.realpath(folder)))
    above = [Path(each) for each in layout.ancestors(str(folder / "any"))]
    in_repository = os.path.lexists(above[-1] / ".git")
    home = Path(os.path.realpath(os.path.expanduser("~")))
    for each in above:
        # Outside git, what other tools keep in the home folder is not this folder's project.
        if not in_repository and each != folder and home.is_relative_to(each):
            break
        if layout.is_root(str(each)):
            return each
    return above[-1] if in_repository else folder


def is_project(folder: Path) -> bool:
    return layout.is_root(str(folder)) or os.path.lexists(folder / ".git")


@memoized
def _ignored_folders(project: Project) -> frozenset[str]:
    return project.git.ask(Repository.ignored_folders) or frozenset()


def nested_roots(snapshot: Snapshot, folder: Path) -> Iterator[Path]:
    """The roots below a folder, leaving out what is ignored, excluded, hidden or vendored."""
    # Where git fails, the check of the files says so.
    project = snapshot.project(project_root(folder)).afresh(skips_git=True)
    queue = [os.path.realpath(folder)]
    emptied = {*map(str, roots_without_their_log(project))}
    for current in queue:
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
