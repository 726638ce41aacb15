"""How a project's source files differ from the last commit, or from where the branch began."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from worklog_lsp.project import git_code
from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import committed_name
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.traces import Difference, pattern_of, squeezed

_MOST_FILES_SEARCHED = 200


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


class Changes:
    """A command asks git once which files differ. An editor asks about each file by itself."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._start = merge_base(project) or head_of(project)
        self._old: dict[str, list[str]] = {}
        self._differences: dict[str, Difference] = {}
        self._lost: Counter[str] | None = None

    @property
    def touched(self) -> dict[str, str]:
        return self._project.git.ask(git_code.touched_files, self._start) or {}

    def _lines_at(self, revision: str, names: Iterable[str]) -> dict[str, list[str]]:
        ask = self._project.git.ask
        blobs = ask(git_code.blobs_at, revision, (*names,)) or {}
        texts = ask(git_code.lines_of, (*blobs.values(),)) or {}
        return {name: texts[blob] for name, blob in blobs.items()}

    def load(self, names: Iterable[str]) -> None:
        """Fetch the earlier texts of many touched files at once."""
        ask, touched = self._project.git.ask, self.touched
        changes = ask(Repository.changes_since, self._start) if self._start else None
        old_names = {each.path: each.old_path for each in changes or () if each.old_path}
        wanted = (name for name in names if name in touched and name not in self._old)
        blobs = {name: touched.get(old_names.get(name, name), "") for name in wanted}
        texts = ask(git_code.lines_of, (*filter(None, blobs.values()),)) or {}
        self._old |= {name: texts.get(blob, []) for name, blob in blobs.items()}
        # What a renamed file had is counted under its new name.
        self._old |= {name: [] for name in old_names.values() if not self.present_lines(name)}

    def present_lines(self, name: str) -> list[str]:
        content = self._project.content(self._project.root / name)
        return content.document.lines if content else []

    def old_lines(self, name: str) -> list[str]:
        project = self._project
        if project.git.repository is None:
            return self.present_lines(name)
        if not project.workspace.is_live:
            if name not in self._old and name in self.touched:
                self.load([name])
            old = self._old[name] if name in self._old else self.present_lines(name)
        elif self._start:
            then = committed_name(project, name)
            old = self._lines_at(self._start, [then]).get(then, [])
        else:
            old = []
        # What a merge brings in is old on its own side.
        if project.git.ask(Repository.is_merging):
            theirs = Counter(self._lines_at("MERGE_HEAD", [name]).get(name, []))
            old = [*old, *(theirs - Counter(old)).elements()]
        if recorded := project.workspace.just_recorded.get(project.root / name):
            return [line for line in old if not any(each in squeezed(line) for each in recorded)]
        return old

    def of(self, name: str) -> Difference:
        if name not in self._differences:
            self._differences[name] = Difference(self.old_lines(name), self.present_lines(name))
        return self._differences[name]

    def files_with(self, text: str) -> tuple[str, ...]:
        found = self._project.git.ask(git_code.files_with, self._start, text) if self._start else ()
        return found or ()

    def committed_lines(self, names: Iterable[str]) -> list[str]:
        texts = self._lines_at(self._start, sorted(names)) if self._start else {}
        return [line for lines in texts.values() for line in lines]

    def had(self, text: str) -> bool:
        """Whether any file may have had the text at the start."""
        names = self.files_with(text)
        # The LOG has every such text, in the bullet that names it.
        names = tuple(each for each in names if ".worklog/" not in each)
        texts = self._lines_at(self._start, names[:_MOST_FILES_SEARCHED]) if self._start else {}
        return len(names) > _MOST_FILES_SEARCHED or any(
            pattern_of(text).search("\n".join(lines)) for lines in texts.values()
        )

    def lost_lines(self, text: str) -> Iterator[Counter[str]]:
        """What the files have lost. An editor looks only at those that had the text."""
        if not self._project.workspace.is_live:
            if self._lost is None:
                self.load(self.touched)
                self._lost = Counter(line for name in self.touched for line in self.of(name).lost)
            yield self._lost
        elif text and self._start:
            texts = self._lines_at(self._start, self.files_with(text)[:_MOST_FILES_SEARCHED])
            yield from (Difference(old, self.present_lines(n)).lost for n, old in texts.items())


@memoized
def changes_in(project: Project) -> Changes:
    return Changes(project)
