"""Following a LOG whose project has moved in its repository, and noticing a deleted one."""

from pathlib import Path

from worklog_lsp.project import disk, git_code
from worklog_lsp.project.discovery import commits_compared_with, logs_gone_since
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text.document import Document
from worklog_lsp.text.joining import Joined, JoinedFile

from ..files import LOG_PATH, PENDING_PATH
from ..model.entry_text import EntryText
from ..model.pending import is_pending, place_in_order
from ..model.reader import split_entries
from ..model.whole import as_joined_file


def _continues(path: Path, old: Document) -> bool:
    """Whether the LOG that is at `path` now has an entry of the old one."""
    then, now = (
        {EntryText(lines[:1]).identity for _, _, lines in split_entries(document)}
        for document in (old, disk.read_content(path).document)
    )
    return bool(then & now)


def _with_pending(repository: Repository, revision: str, name: str, log: Document) -> Document:
    folder = name.removesuffix(LOG_PATH) + PENDING_PATH
    blobs = git_code.blobs_in(repository, revision, folder)
    names = sorted((n for n in blobs if is_pending(f"{PENDING_PATH}/{n}")), key=place_in_order)
    if not names:
        return log
    texts = git_code.lines_of(repository, (*map(blobs.__getitem__, names),))
    joined_files = (as_joined_file(Path(n), Document.of("\n".join(texts[blobs[n]]))) for n in names)
    return Joined([JoinedFile(Path(name), log), *joined_files]).document


def log_at(repository: Repository, revision: str) -> Document:
    """The project's whole history at a revision, wherever the project was then."""
    if document := repository.document_at(revision, LOG_PATH):
        return _with_pending(repository, revision, LOG_PATH, document)
    for name in logs_gone_since(repository, revision):
        old = repository.document_at(revision, name)
        if old and _continues(repository.root / LOG_PATH, old):
            return _with_pending(repository, revision, name, old)
    return Document.of("")


def _was_deleted_since(repository: Repository, revision: str) -> bool:
    old = repository.document_at(revision, LOG_PATH)
    return old is not None and not any(
        _continues(repository.root / name, old) and not repository.document_at(revision, name)
        for name in repository.files_ending_in(LOG_PATH, revision, untracked=True)
    )


def was_deleted(project: Project) -> bool:
    path = project.root / LOG_PATH
    return not project.has(path) and any(
        project.git.ask(_was_deleted_since, commit) for commit in commits_compared_with(project)
    )


def require_untracked(project: Project) -> None:
    """A LOG that git has, and the disk has not, must not be covered with a new one."""
    path = project.root / LOG_PATH
    if not project.is_left_out(path) and project.git.ask(_was_deleted_since, "HEAD"):
        raise RefusedError(
            f"{LOG_PATH} is in the last commit, and only missing on disk; "
            f"`git restore --source=HEAD {LOG_PATH}` brings it back"
        )
