"""The commits that a project is compared with, and its files as they were then."""

from collections.abc import Iterable
from pathlib import Path

from worklog_lsp.project import git_code
from worklog_lsp.project.git import Repository
from worklog_lsp.project.layout import PYPROJECT, SETTINGS_FILE
from worklog_lsp.project.settings import Settings, settings_in
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.document import Document


def merge_base(project: Project) -> str | None:
    """The commit at which this branch left the revision that `--base` names."""
    base = project.base
    commit = project.git.ask(Repository.resolve, base) if base else None
    return project.git.ask(Repository.merge_base, "HEAD", commit) if commit else None


def head_of(project: Project) -> str | None:
    return project.git.ask(Repository.resolve, "HEAD")


def moves_of_head(project: Project) -> int:
    return len(project.git.ask(git_code.moves_of_head) or ())


def start_of_own_work(project: Project, commit: str, moves_then: int) -> str | None:
    return project.git.ask(git_code.before_own_work, commit, moves_then)


def unchanged_files(project: Project, commit: str | None) -> set[str]:
    """The tracked files that are as they were in a commit."""
    touched = project.git.ask(git_code.touched_files, commit) if commit else None
    tracked = project.git.ask(Repository.tracked_files) if touched is not None else None
    return {*(tracked or ())}.difference(touched or ())


def documents_at(project: Project, commit: str, paths: Iterable[Path]) -> dict[Path, Document]:
    wanted = tuple((commit, project.relative(path)) for path in paths)
    found = project.git.ask(Repository.documents_at, wanted) or {}
    return {project.root / name: document for (_, name), document in found.items()}


def settings_at(project: Project, commit: str) -> Settings:
    for name in (SETTINGS_FILE, PYPROJECT):
        if document := project.git.ask(Repository.document_at, commit, name):
            return settings_in(name, document, project.workspace.codes)
    return Settings()
