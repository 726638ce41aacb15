"""The files that a check cannot see, because git keeps them off the disk or cannot list them."""

from collections.abc import Sequence
from pathlib import Path

from worklog_lsp.analysis.checking import Unchecked
from worklog_lsp.analysis.files import File
from worklog_lsp.formats import history
from worklog_lsp.formats.history.paths import LOG
from worklog_lsp.formats.history.whereabouts import was_deleted
from worklog_lsp.project.disk import Content
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.layout import FOLDERS
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import counted


def unchecked_absences(project: Project, places: Sequence[Path]) -> Unchecked:
    """`places` are the files and folders that the check was asked for."""

    def is_asked_for(name: str) -> bool:
        path = project.root / name
        return any(map(path.is_relative_to, places)) and not project.is_excluded(path)

    try:
        if is_asked_for(LOG):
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


def absent_log(project: Project) -> File:
    """A place for a finding about a project none of whose files is there."""
    return File(Source(project, project.root / LOG, Content(Document.of(""))), history.LOG)
