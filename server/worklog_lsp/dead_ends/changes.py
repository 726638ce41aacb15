"""A project's files as they were at the last commit or the merge base, and as they are now.

"Now" is whatever the snapshot has: the disk, an editor's buffers, or an agent's proposed edit.
"""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from worklog_lsp.dead_ends.matching import FIRST_BYTES, Code, FileVersions, Guard, is_binary
from worklog_lsp.project import disk, git_code, layout
from worklog_lsp.project.git import Repository
from worklog_lsp.project.revisions import head_of, merge_base
from worklog_lsp.project.snapshot import OPEN_FILES, Project
from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized, memoized_latest

_MOST_FILES_SEARCHED = 200
_NO_TEXT = Document.of("")


def is_text_file(project: Project, path: Path) -> bool:
    """Whether the path is a file to search. Links, submodules and binary files are not."""
    project.snapshot.value_of(path)
    if os.path.islink(path) or os.path.isdir(path):
        return False
    return path in project.snapshot.buffers or not is_binary(disk.first_bytes(path, FIRST_BYTES))


def _texts_at(repository: Repository, revision: str, names: tuple[str, ...]) -> dict[str, Code]:
    blobs = git_code.blobs_at(repository, revision, names)
    texts = git_code.lines_of(repository, (*blobs.values(),))
    return {name: Code(name, texts[blob]) for name, blob in blobs.items()}


def _touched(repository: Repository, revision: str | None, _saves: object) -> list[str]:
    """The files that git sees as changed.

    git's answers are cached by their arguments, so `_saves` makes a save ask again.
    """
    return git_code.touched_files(repository, revision)


def _ignored(repository: Repository, names: tuple[str, ...], _rules: object) -> frozenset[str]:
    return repository.ignored(names)


@memoized_latest
def _change_to(document: Document, before: Code) -> FileVersions:
    """The result is cached with the document, so a keystroke in one file reads no other again."""
    return FileVersions(before, Code(before.name, document.lines))


class WorkingChange:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._start = merge_base(project) or head_of(project)
        self._before: dict[str, Code] = {}
        self._files: dict[str, FileVersions] = {}

    def load(self, names: Iterable[str]) -> None:
        """Fetch the earlier texts of many files at once."""
        ask, wanted = self._project.git.ask, (*(n for n in names if n not in self._before),)
        ours = (ask(_texts_at, self._start, wanted) if self._start and wanted else None) or {}
        self._before |= {name: ours.get(name) or Code(name, []) for name in wanted}
        # What a merge brings in is old on its own side.
        is_merging = bool(wanted) and ask(Repository.is_merging)
        theirs = (ask(_texts_at, "MERGE_HEAD", wanted) if is_merging else None) or {}
        for name, code in theirs.items():
            self._before[name] = _with_lines_of(self._before[name], code)

    def file(self, name: str) -> FileVersions:
        if name not in self._files:
            project, path = self._project, self._project.root / name
            self.load([name])
            content = project.content(path) if is_text_file(project, path) else None
            before = self._before[name]
            # What cannot be read has lost nothing.
            is_unread = content and content.fault and not content.document.size
            is_unknown = is_unread or project.is_left_out(path)
            self._files[name] = (
                FileVersions(before, before)
                if is_unknown
                else _change_to(content.document if content else _NO_TEXT, before)
            )
        return self._files[name]

    def _open_files(self) -> list[str]:
        project = self._project
        project.snapshot.value_of(OPEN_FILES)
        inside = (
            p for p in project.snapshot.buffers if str(project.root) in layout.ancestors(str(p))
        )
        return sorted(map(project.relative, inside))

    def touched(self) -> list[str]:
        """The files that git sees as changed on disk."""
        project = self._project
        saves = (*(project.workspace.stamp(path) for path in sorted(project.snapshot.buffers)),)
        return project.git.ask(_touched, self._start, saves) or []

    def _not_ignored(self, names: list[str]) -> list[str]:
        project = self._project
        folders = {
            folder for name in names for folder in layout.ancestors(str(project.root / name))
        }
        rules = (*(project.snapshot.value_of(Path(f, ".gitignore")) for f in sorted(folders)),)
        ignored = (project.git.ask(_ignored, (*names,), rules) if names else None) or ()
        return [name for name in names if name not in ignored]

    def _usable(self, names: Iterable[str], guard: Guard) -> list[str]:
        project = self._project
        paths = {name: project.root / name for name in names if guard.covers(name)}
        return [
            name
            for name, path in sorted(paths.items())
            if not project.is_excluded(path) and path not in project.workspace.hidden
            if name in self._files or is_text_file(project, path)
        ]

    def changed(self, guard: Guard) -> list[str]:
        opened = self._not_ignored([*filter(guard.covers, self._open_files())])
        self.load(names := self._usable([*self.touched(), *opened], guard))
        return names

    def that_had(self, words: Collection[str], guard: Guard) -> list[str]:
        ask, wanted = self._project.git.ask, (*sorted(words),)
        found = (ask(git_code.files_with, self._start, wanted) if self._start else None) or ()
        touched = {*self.touched(), *self._open_files()}
        # git's list of the changed files can be behind the disk, so some others are looked at too.
        others = [name for name in found if name not in touched and guard.covers(name)]
        names = [*touched.intersection(found), *others[:_MOST_FILES_SEARCHED]]
        self.load(names := self._usable(names, guard))
        return names


def _with_lines_of(ours: Code, theirs: Code) -> Code:
    """Our side's text, followed by each stretch of the merged side that differs from it."""
    old, new = (code.uncommented.split("\n") for code in (ours, theirs))
    added = (
        line for hunk in hunks_between(old, new) for line in new[hunk.new_start : hunk.new_stop]
    )
    return Code(ours.name, [*ours.lines, *added])


@memoized
def working_change(project: Project) -> WorkingChange:
    return WorkingChange(project)
