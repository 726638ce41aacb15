"""Whether a plan is completed, and which commit completed it."""

import posixpath
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.renames import committed_name, earlier_names
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized

from ..files import plan_folders
from ..model.plan import COMPLETED, boxes, read_plan, read_status

_MOST_COMMITS = 5000


class Version(NamedTuple):
    """A commit that changed a plan, and the plan's path after it."""

    commit: Commit
    path: str

    @property
    def letter(self) -> str:
        return next(file.letter for file in self.commit.files if file.path == self.path)


def _is_completed(path: str, document: Document | None) -> bool:
    if (status := document and read_status(document)) and (
        status.is_completed or status.is_given_up
    ):
        return status.is_completed
    is_ticked = document is not None and {*boxes(document).values()} == {True}
    return is_ticked or COMPLETED in path.split("/")[:-1]


def is_completed(source: Source) -> bool:
    """By its status, by its folder or by its boxes."""
    return _is_completed(source.relative, source.document)


def _folder_of(project: Project, path: str) -> str:
    folders = map(project.relative, plan_folders(project))
    inside = (folder for folder in folders if path.startswith(f"{folder}/"))
    return next(inside, posixpath.dirname(path) or path)


@lru_cache(4)
def _changes(repository: Repository, folder: str) -> dict[str, list[Commit]]:
    """The commits that wrote each file of a folder, newest first. One walk serves all its plans."""
    options = (f"-{_MOST_COMMITS}", "--date-order", "--name-status", "-M", "--full-diff")
    is_shallow = repository.is_shallow()
    found: dict[str, list[Commit]] = {}
    for commit in repository.log(*options, paths=[folder]):
        # The oldest commit of a shallow clone only seems to add every file.
        for file in commit.files if commit.parents or not is_shallow else ():
            if file.letter != "D" and f"{file.path}/".startswith(f"{folder}/"):
                found.setdefault(file.path, []).append(commit)
    return found


def _versions_at(project: Project, path: str, until: str) -> list[Version]:
    """As far back as the commit that gave a file this name, which another may have had before."""
    found = []
    for commit in (project.git.ask(_changes, _folder_of(project, path)) or {}).get(path, ()):
        found += [Version(commit, path)] if commit.date <= until else []
        if found and found[-1].letter != "M":
            break
    return found


@memoized
def versions(source: Source) -> list[Version]:
    """Newest first, through its moves."""
    project, name = source.project, source.relative
    found = _versions_at(project, name, str(date.max))
    # Most plans have never moved, and git's renames are dear to look up.
    if (found and found[-1].letter == "R") or committed_name(project, name) != name:
        for old, day in reversed(earlier_names(project, name).items()):
            found += _versions_at(project, old, day)
    return found


def _committed_plans(repository: Repository, folder: str) -> dict[tuple[str, str], Document]:
    """Every version of every plan in a folder, read in one batch."""
    changes = _changes(repository, folder).items()
    return repository.documents_at(
        [(c.id, path) for path, commits in changes for c in commits if path.endswith(".md")]
    )


@memoized
def completing_commit(source: Source) -> Commit | None:
    """The commit since which the plan has been completed. Later edits and moves do not count."""
    project, completing = source.project, None
    for commit, path in versions(source):
        document = (project.git.ask(_committed_plans, _folder_of(project, path)) or {}).get(
            (commit.id, path)
        )
        document = document or project.git.ask(Repository.document_at, commit.id, path)
        if not _is_completed(path, document):
            return completing
        completing = commit
    # Where the history is cut off, the plan may have been completed before it begins.
    is_whole = completing and versions(source)[-1].letter == "A"
    return completing if is_whole else None


def stated_day(source: Source) -> date | None:
    plan = read_plan(source.document)
    return plan.day(COMPLETED) or plan.day("shipped") or plan.day("modified")


def completed_on(source: Source) -> date | None:
    if day := stated_day(source):
        return day
    if commit := completing_commit(source):
        return parse_iso(commit.date)
    # If git knows the plan only as unfinished, the day of its creation is surely too early.
    return None if versions(source) else read_plan(source.document).created
