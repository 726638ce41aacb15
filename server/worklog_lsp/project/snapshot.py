"""The files as one request or command sees them. Each is read once."""

import os
import posixpath
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial, wraps
from itertools import accumulate
from pathlib import Path
from typing import Any, TypeVar, TypeVarTuple, cast

from worklog_lsp.project import clock, disk, layout
from worklog_lsp.project.disk import Content, FaultKind
from worklog_lsp.project.git import Repository, has_blob_id
from worklog_lsp.project.git_view import GitView
from worklog_lsp.project.reads import Key, Reads
from worklog_lsp.project.settings import Settings, matches
from worklog_lsp.project.stamps import Stamp
from worklog_lsp.project.workspace import RootState, Workspace
from worklog_lsp.results import Location
from worklog_lsp.text.document import Document, Span

_OUTSIDE = disk.unreadable("is behind a link that leads out of the project")


T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
#: The input that changes when a file is opened or closed in the editor.
OPEN_FILES = "open files"


@dataclass
class Snapshot:
    workspace: Workspace
    #: The editor's text of the files that it has open.
    buffers: Mapping[Path, Document] = field(default_factory=dict)
    #: An answer that git has not given yet, or cannot give, counts as no repository.
    skips_git: bool = False
    #: It may rely on the answers that earlier snapshots kept. A change may not.
    keeps_answers: bool = False
    #: For each buffer, a number that changes with its text.
    versions: Mapping[Path, int] = field(default_factory=dict)
    reads: Reads = field(default_factory=dict)
    #: What each tracked question has read, and the folders that were listed.
    reads_of: dict[Key, Reads] = field(default_factory=dict)
    listed: set[Path] = field(default_factory=set)
    #: Each file as it was first seen. A change is made from, and compared with, these very texts.
    _files: dict[Path, Content | None] = field(default_factory=dict)
    _stamps: dict[Path, Stamp] = field(default_factory=dict)
    _answers: dict[Key, object] = field(default_factory=dict)
    #: Not the projects themselves: that cycle would keep each keystroke's copy of a LOG in memory.
    _projects: dict[Path, "partial[Project]"] = field(default_factory=dict)
    _memos: dict[Path, dict[object, Any]] = field(default_factory=dict)

    def recording(self, shares_answers: bool = True) -> "Snapshot":
        """A snapshot of the same files, with no reads recorded yet.

        It shares no memo, because a result that came from one would hide what it had read.
        """
        return replace(self, reads={}, _memos={}, _answers=self._answers if shares_answers else {})

    def project(self, root: Path) -> "Project":
        if root not in self._projects:
            state = self.workspace.state_of(real := Path(os.path.realpath(root)))
            project = partial(
                Project, root=real, state=state, settings=state.settings, today=clock.today(),
                git=state.git.pinned(self.skips_git), generation=state.generation,
            )  # fmt: skip
            self._projects[root] = self._projects.setdefault(real, project)
        make = self._projects[root]
        found = make(self, memo=self._memos.setdefault(make.keywords["root"], {}))
        self.reads[(found.root,)] = found.generation, found.today
        return found

    def value_of(self, key: Key) -> object:
        """The present value of an input, or a question's answer. It is recorded as read."""
        match key:
            case Path():
                if key not in self._stamps:
                    self._stamps[key] = self.workspace.stamp(key)
                self.reads[key] = self._stamps[key], self.versions.get(key)
            case (Path() as root,):
                self.project(root)
            case (question, Path() as root, *arguments):
                self.reads[key] = self._answer(key, question, root, arguments)
            case _:
                self.reads[key] = frozenset(self.buffers)
        return self.reads[key]

    def _answer(self, key: Key, question: Any, root: Path, arguments: list[Any]) -> object:
        graph = self.workspace.graph
        if self.keeps_answers and key in graph.answers:
            return graph.answers[key]
        if key in self._answers:
            return self._answers[key]
        inner = self.recording()
        try:
            answer = question(inner.project(root), *arguments)
        except Exception:
            self.reads |= inner.reads
            raise
        if self.keeps_answers and not self.skips_git:
            graph.record(key, inner.reads)
            return graph.answers.setdefault(key, answer)
        self.reads_of[key] = inner.reads
        return self._answers.setdefault(key, answer)

    def stamp_of(self, path: Path) -> Stamp:
        return self._stamps[path]

    def content_if_read(self, path: Path) -> Content | None:
        return self._files.get(path)

    def note_listing(self, folder: Path) -> None:
        self.value_of(folder)
        self.listed.add(folder)

    def content(self, path: Path) -> Content | None:
        self.value_of(path)
        if path not in self._files:
            self._files[path] = self._read(path)
        return self._files[path]

    def _read(self, path: Path) -> Content | None:
        saved = self.workspace.on_disk(path)
        if (buffer := self.buffers.get(path)) is None:
            return saved
        if buffer.size > disk.MAX_FILE_BYTES:
            return Content(buffer, disk.TOO_LARGE)
        # An editor decodes what we cannot, but other readers of the file still meet the fault.
        fault = saved.fault if saved else None
        return Content(buffer, None if fault and fault.kind is FaultKind.UNREADABLE else fault)

    def exists(self, path: Path) -> bool:
        self.value_of(path)
        is_there = path in self.buffers or self._stamps[path] is not None
        if path in self._files or not is_there:
            return self._files.setdefault(path, None) is not None
        return True


@dataclass(frozen=True)
class Project:
    snapshot: Snapshot
    root: Path
    state: RootState
    settings: Settings
    today: date
    git: GitView
    generation: int
    #: Documents as a change that is being drafted would leave them.
    drafts: Mapping[Path, Document] = field(default_factory=dict)
    memo: dict[object, Any] = field(default_factory=dict)

    @property
    def workspace(self) -> Workspace:
        return self.snapshot.workspace

    @property
    def base(self) -> str | None:
        """What `--base` names. A repository nested in that one has revisions of its own."""
        return self.workspace.base if self.git.top == self.workspace.base_top else None

    def with_drafts(self, drafts: Mapping[Path, Document]) -> "Project":
        return replace(self, drafts={**self.drafts, **drafts}, memo={})

    def afresh(self, skips_git: bool = False) -> "Project":
        """The project in a new snapshot."""
        return Snapshot(self.workspace, self.snapshot.buffers, skips_git).project(self.root)

    def content(self, path: Path) -> Content | None:
        if path in self.drafts:
            return Content(self.drafts[path])
        content = self.snapshot.content(path)
        return _OUTSIDE if content and self._leads_outside(path) else content

    def _leads_outside(self, path: Path) -> bool:
        """A link in a stranger's branch could otherwise put any file of this machine in a log."""
        if (key := (_OUTSIDE.fault, path)) not in self.memo:
            name, top = self.relative(path), self.workspace.boundary or self.git.top or self.root
            steps = accumulate(name.split("/"), os.path.join, initial=str(self.root))
            is_linked = not os.path.isabs(name) and any(map(os.path.islink, steps))
            self.memo[key] = is_linked and not Path(os.path.realpath(path)).is_relative_to(top)
        return bool(self.memo[key])

    def source(self, path: Path) -> "Source | None":
        content = self.content(path)
        return Source(self, path, content) if content else None

    def readable(self, path: Path) -> "Source | None":
        source = self.source(path)
        return source if source and source.content.readable else None

    def exists(self, path: Path) -> bool:
        return path in self.drafts or self.snapshot.exists(path)

    def is_left_out(self, path: Path) -> bool:
        """Whether git has this file or folder, and a sparse checkout keeps it off the disk."""
        if not self.git.is_sparse or self.exists(path):
            return False
        name, files = self.relative(path), self.git.ask(Repository.sparse_files) or ()
        return name in files or any(file.startswith(f"{name}/") for file in files)

    def has(self, path: Path) -> bool:
        """Whether the file would be there in a full checkout."""
        return self.exists(path) or self.is_left_out(path)

    def is_excluded(self, path: Path) -> bool:
        return matches(self.relative(path), self.settings.exclude)

    def relative(self, path: Path) -> str:
        # pathlib would take ten times as long.
        root, name = os.path.join(self.root, ""), str(path)
        if not os.path.normcase(name).startswith(os.path.normcase(root)):
            return "." if path == self.root else path.as_posix()
        return layout.composed(root, name[len(root) :].replace(os.sep, "/")) or "."

    def contains(self, path: Path) -> bool:
        """Whether the path is inside the root, also once links are followed."""
        try:
            return Path(os.path.realpath(path)).is_relative_to(self.root)
        except ValueError:
            return False

    def markdown_in(self, folder: Path) -> list[Path]:
        self.snapshot.note_listing(folder)
        self.snapshot.value_of(OPEN_FILES)
        unsaved = (path for path in self.snapshot.buffers if path.parent == folder)
        return sorted({*disk.markdown_in(folder), *unsaved}, key=lambda path: path.name)

    def markdown_below(self, folder: Path, also: Collection[str] = ()) -> list[Path]:
        """Links are not entered, nor hidden and vendored folders unless `also` names them."""
        queue, found = [folder], []
        for current in queue:
            self.snapshot.note_listing(current)
            for entry in disk.list_folder(current):
                if not entry.is_dir(follow_symlinks=False):
                    found += [current / entry.name] if entry.name.endswith(".md") else []
                elif entry.name in also or disk.is_searchable_folder(entry):
                    queue.append(current / entry.name)
        return found


def tracked(question: Callable[[Project, *Arguments], T]) -> Callable[[Project, *Arguments], T]:
    """For a question that reads many files, or that many files ask. It sees no drafts.

    The server keeps its answer until something that it read has changed.
    """

    @wraps(question)
    def ask(project: Project, /, *arguments: *Arguments) -> T:
        return cast("T", project.snapshot.value_of((question, project.root, *arguments)))

    return ask


@dataclass(frozen=True)
class Source:
    """One file of a project: what a rule is given."""

    project: Project
    path: Path
    content: Content
    memo: dict[object, Any] = field(default_factory=dict)

    @property
    def document(self) -> Document:
        return self.content.document

    @cached_property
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

    def day_of(self, line: str) -> str:
        """The day on which a line was written: today, unless git has it."""
        committed = self.committed()
        if committed is None or line not in committed.lines:
            return str(self.project.today)
        first = self.project.git.ask(Repository.first_commit_with, line, self.relative)
        return first.author_date if first else str(self.project.today)

    def at(self, span: Span) -> Location:
        return Location(self.path, span)

    def at_line(self, line: int) -> Location:
        return self.at(self.document.line_span(line))
