"""Open buffers over files on disk, and the view of one project that the rules are given."""

import os
import posixpath
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

from worklog_lsp.project import clock, disk
from worklog_lsp.project.disk import Content, FaultKind
from worklog_lsp.project.git import Repository, has_blob_id
from worklog_lsp.project.git_view import Background, GitView
from worklog_lsp.project.settings import Settings, load_settings, matches, settings_files
from worklog_lsp.results import Location
from worklog_lsp.text.document import Document, Span

T = TypeVar("T")


class Workspace:
    """All that lives as long as the process: buffers, and caches that know when they are stale."""

    def __init__(
        self, codes: Collection[str], background: Background | None = None, base: str | None = None
    ) -> None:
        self.buffers: dict[Path, Document] = {}
        #: The revision that `--base` names.
        self.base = base
        #: The top folder of the repository that `base` is a revision of.
        self.base_top: Path | None = None
        #: Files that count as absent, because `--tracked` leaves them out.
        self.hidden: set[Path] = set()
        #: It serves an editor, and so must never wait for git.
        self.is_live = background is not None
        #: The files that rules have looked for, and whether each was there.
        self.sought: dict[Path, bool] = {}
        self._codes = codes
        self._background = background
        self._disk: dict[Path, tuple[disk.Stamp, Content]] = {}
        self._roots: dict[Path, _RootState] = {}

    def project(self, root: Path) -> "Project":
        """The project as it is now. Keep it for one request only."""
        root = Path(os.path.realpath(root))
        if root not in self._roots:
            files = [*map(str, settings_files(root))]
            self._roots[root] = _RootState(GitView(root, self._background), files)
        state = self._roots[root]
        state.generation += state.git.refresh()
        if (stamps := [*map(disk.stamp, state.settings_files)]) != state.settings_stamps:
            state.settings, state.settings_stamps = load_settings(root, self._codes), stamps
            state.generation += 1
        return Project(
            self, root, state.settings, clock.today(), state.git, state.generation, state.caches
        )

    def is_on_disk(self, path: Path) -> bool:
        found = path not in self.hidden and disk.exists(path)
        self.sought.setdefault(path, found)
        return found

    def sought_files_changed(self) -> bool:
        return any(disk.exists(path) != found for path, found in self.sought.items())

    def on_disk(self, path: Path) -> Content | None:
        stamp = None if path in self.hidden else disk.stamp(path)
        if stamp is None:
            self._disk.pop(path, None)
            return None
        if path not in self._disk or self._disk[path][0] != stamp:
            self._disk[path] = stamp, disk.read_content(path)
        return self._disk[path][1]

    def content(self, path: Path) -> Content | None:
        saved = self.on_disk(path)
        if (buffer := self.buffers.get(path)) is None:
            return saved
        if buffer.size > disk.MAX_FILE_BYTES:
            return Content(buffer, disk.TOO_LARGE)
        # An editor decodes what we cannot, but other readers of the file still meet the fault.
        fault = saved.fault if saved else None
        return Content(buffer, None if fault and fault.kind is FaultKind.UNREADABLE else fault)


@dataclass
class _RootState:
    git: GitView
    settings_files: list[str]
    settings: Settings = field(default_factory=Settings)
    settings_stamps: list[disk.Stamp] | None = None
    generation: int = 0
    caches: dict[object, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Project:
    workspace: Workspace
    root: Path
    settings: Settings
    today: date
    git: GitView
    #: Grows whenever the settings or the repository change.
    generation: int
    _caches: dict[object, Any]
    #: Documents as a change that is being drafted would leave them.
    drafts: Mapping[Path, Document] = field(default_factory=dict)
    _computed: dict[object, Any] = field(default_factory=dict)
    #: Each file as it was first seen. A change is made from, and compared with, these very texts.
    _snapshot: dict[Path, Content | None] = field(default_factory=dict)

    @property
    def base(self) -> str | None:
        """What `--base` names. A repository nested in that one has revisions of its own."""
        return self.workspace.base if self.git.top == self.workspace.base_top else None

    def with_drafts(self, drafts: Mapping[Path, Document]) -> "Project":
        return replace(self, drafts={**self.drafts, **drafts}, _computed={})

    def cache(self, kind: Callable[[], T]) -> T:
        """The project's one `kind()`, which outlives this view."""
        if kind not in self._caches:
            self._caches[kind] = kind()
        result: T = self._caches[kind]
        return result

    def once(self, compute: Callable[["Project"], T]) -> T:
        """`compute(self)`, worked out once for this view."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result

    def content(self, path: Path) -> Content | None:
        if path in self.drafts:
            return Content(self.drafts[path])
        if path not in self._snapshot:
            self._snapshot[path] = self.workspace.content(path)
        return self._snapshot[path]

    def source(self, path: Path) -> "Source | None":
        content = self.content(path)
        return Source(self, path, content) if content else None

    def readable(self, path: Path) -> "Source | None":
        source = self.source(path)
        return source if source and source.content.readable else None

    def exists(self, path: Path) -> bool:
        if path in self.drafts:
            return True
        is_there = path in self.workspace.buffers or self.workspace.is_on_disk(path)
        if path in self._snapshot:
            return self._snapshot[path] is not None
        if not is_there:
            self._snapshot[path] = None
        return is_there

    def is_left_out(self, path: Path) -> bool:
        """Whether git has this file or folder, and a sparse checkout keeps it off the disk."""
        if not self.git.is_sparse or self.exists(path):
            return False
        name, files = self.relative(path), self.git.ask(Repository.sparse_files) or ()
        return name in files or any(each.startswith(f"{name}/") for each in files)

    def has(self, path: Path) -> bool:
        """Whether the file would be there in a full checkout."""
        return self.exists(path) or self.is_left_out(path)

    def is_excluded(self, path: Path) -> bool:
        return matches(self.relative(path), self.settings.exclude)

    def relative(self, path: Path) -> str:
        return (path.relative_to(self.root) if path.is_relative_to(self.root) else path).as_posix()

    def holds(self, path: Path) -> bool:
        """Whether the path is inside the root, also once links are followed."""
        try:
            return Path(os.path.realpath(path)).is_relative_to(self.root)
        except ValueError:
            return False

    def markdown_in(self, folder: Path) -> list[Path]:
        unsaved = (path for path in self.workspace.buffers if path.parent == folder)
        return sorted({*disk.markdown_in(folder), *unsaved}, key=lambda path: path.name)


@dataclass(frozen=True)
class Source:
    """One file of a project: what a rule is given."""

    project: Project
    path: Path
    content: Content
    _computed: dict[object, Any] = field(default_factory=dict)

    @property
    def document(self) -> Document:
        return self.content.document

    @property
    def relative(self) -> str:
        return self.project.relative(self.path)

    def committed(self) -> Document | None:
        """The file at the last commit: empty if it is newer than that, None without git.

        One question serves a whole folder, and a file that has not changed needs no second.
        """
        git, name = self.project.git, self.relative
        ids = git.ask(Repository.blob_ids, posixpath.dirname(name) or ".")
        if ids is None or name not in ids:
            return None if ids is None else Document.of("")
        if has_blob_id(self.document, ids[name]):
            return self.document
        return git.ask(Repository.document_at, "HEAD", name)

    def at(self, span: Span) -> Location:
        return Location(self.path, span)

    def at_line(self, line: int) -> Location:
        return Location(self.path, self.document.line_span(line))

    def once(self, compute: Callable[["Source"], T]) -> T:
        """`compute(self)`, worked out once for all the rules that need it."""
        if compute not in self._computed:
            self._computed[compute] = compute(self)
        result: T = self._computed[compute]
        return result
