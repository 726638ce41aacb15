"""What kind of file a path is, and which files a project has."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.analysis.catalogue import RULES
from worklog_lsp.dead_ends.changes import is_text_file
from worklog_lsp.dead_ends.guards import guards
from worklog_lsp.dead_ends.rules import SOURCE, guarding
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.history.files import AGENTS_PATH
from worklog_lsp.project.disk import Content
from worklog_lsp.project.git_view import Background
from worklog_lsp.project.layout import (
    ROOT_CHILDREN,
    ancestors,
    candidate_roots,
    in_our_folder,
    is_root,
    respelt,
)
from worklog_lsp.project.snapshot import Project, Snapshot, Source, tracked
from worklog_lsp.project.workspace import Search, Workspace
from worklog_lsp.text.document import Document
from worklog_lsp.workflows import KINDS


class File(NamedTuple):
    """One of our files. An interface passes it back to ask about it."""

    source: Source
    kind: FileKind

    @property
    def path(self) -> Path:
        return self.source.path

    @property
    def document(self) -> Document:
        return self.source.document

    @property
    def project(self) -> Project:
        return self.source.project


def open_workspace(background: Background) -> Workspace:
    """A workspace for the server, which searches often and cannot show a deleted file."""
    search = Search(most_folders=20_000, share_of_time=1 / 200, finds_deleted_logs=False)
    return Workspace(RULES, background, search=search)


def open_snapshot(base: str | None = None) -> Snapshot:
    """A snapshot for a command, which reads the disk and waits for git."""
    return Snapshot(Workspace(RULES, None, base))


def file_in(project: Project, path: Path) -> File | None:
    relative = project.relative(path)
    kind = next((kind for kind in KINDS if kind.owns(project, relative)), None)
    if kind is None or project.is_excluded(path):
        return None
    source = project.source(path)
    if source is None and kind.may_be_absent(project):
        source = Source(project, path, Content(Document.of("")))
    return File(source, kind) if source and kind.recognises(source) else None


def _possible_roots(path: str) -> Iterable[str]:
    if path.endswith(".json"):
        # An agent's configuration is at the repository's top, which need not have a history.
        return ancestors(path)[1:3]
    return candidate_roots(path) if path.endswith(".md") else ()


def file_at(snapshot: Snapshot, path: Path) -> File | None:
    """None for a file that is not ours. The root comes from the file's own path."""
    absolute = respelt(str(path))
    for root in _possible_roots(absolute):
        project = snapshot.project(Path(root))
        if file := file_in(project, project.root / os.path.relpath(absolute, root)):
            return file
    return None


def source_at(snapshot: Snapshot, path: Path) -> File | None:
    """The file as a source file, if it is in none of our formats and a guard covers it."""
    if os.path.islink(path) or file_at(snapshot, path):
        return None
    real = Path(os.path.realpath(path))
    project = next(guarding(snapshot, real), None)
    source = project.source(real) if project and is_text_file(project, real) else None
    return File(source, SOURCE) if source else None


def any_file_at(snapshot: Snapshot, path: Path) -> File | None:
    return file_at(snapshot, path) or source_at(snapshot, path)


def coverage(project: Project) -> object:
    """A value that changes with the set of source files that are covered."""
    return {(guard.places, bool(guard.avoid), bool(guard.samples)) for guard in guards(project)}


def is_ours(snapshot: Snapshot, path: Path) -> bool:
    """Whether an editor should show us a file's text. It need not be saved, or be right, yet."""
    absolute = respelt(str(path))
    roots = [*candidate_roots(absolute)] if absolute.endswith(".md") else []
    for root in () if absolute in (os.path.join(root, "README.md") for root in roots) else roots:
        project = snapshot.project(Path(root))
        relative = Path(os.path.relpath(absolute, root)).as_posix()
        # We say nothing in AGENTS.md, but must see its unsaved text to place a rule there.
        if relative == AGENTS_PATH and project.exists(project.root / ".worklog"):
            return True
        is_owned = any(kind.owns(project, relative) for kind in KINDS)
        # Any page under docs/ could be a generated doc, but only where there is a project.
        if is_owned and (
            is_root(root) or not relative.startswith("docs/") or in_our_folder(absolute)
        ):
            return True
    return any(guarding(snapshot, path)) or (not roots and file_at(snapshot, path) is not None)


@tracked
def paths_of(project: Project) -> list[Path]:
    """The files that may be ours, found without reading them."""
    found = dict.fromkeys(path for kind in KINDS for path in kind.find(project))
    return [path for path in found if not _is_nested(project, path)]


def _is_nested(project: Project, path: Path) -> bool:
    """A project inside `docs/` has a root of its own."""
    folders = path.relative_to(project.root).parts[1:-1]
    if not set(folders) & set(ROOT_CHILDREN) or path.parts[len(project.root.parts)] != "docs":
        return False
    file = file_at(project.snapshot, path)
    return file is not None and file.project.root != project.root


def files_of(project: Project) -> Iterator[File]:
    return (file for path in paths_of(project) if (file := file_in(project, path)))


def kinds_in_use(project: Project) -> set[str]:
    return {kind.name for kind in KINDS if any(file_in(project, p) for p in kind.find(project))}
