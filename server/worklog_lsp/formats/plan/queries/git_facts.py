"""What git and the files, as they are now, say about a plan."""

import os
import posixpath
import re
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.renames import names_since
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.patterns import lazy_pattern

from ..model.plan import CREATED, MODIFIED, Token, read_plan
from . import completion

RELOCATED, MISSING = "Relocated", "Missing"
#: The file is there, and nothing records what the plan did to it.
PRESENT = "Present"

_MOST_COMMITS = 5000
_PATH = lazy_pattern(r"(?![/~@$-])[^\s*?{}<>|:=\\\"'()`,;]+")
_EXTENSION = lazy_pattern(r"[^./]\.[A-Za-z][A-Za-z0-9]{0,5}$")
_DAY_IN_NAME = lazy_pattern(r"(\d{4})-?(\d\d)-?(\d\d)\b")
_PLACE_IN_FILE = lazy_pattern(r"(?::\d+(?:[-:]\d+)?|#[\w-]+)$")


class IndexedFile(NamedTuple):
    planned: str
    path: str
    status: str
    note: str
    moved_from: str = ""


class Evidence(NamedTuple):
    files: list[IndexedFile]
    #: Files that the plan names, and that no commit in the window changed.
    mentioned: list[str]
    commits: list[Commit]
    window: tuple[date, date] | None
    shipped: date | None


def _commits(
    repository: Repository, since: date, last: str, without: tuple[str, ...]
) -> list[Commit]:
    """`last` and its ancestors from that day on, less `without` and theirs."""
    # A day early, because git counts in our time zone and a commit's date is in its own.
    start = max(since, date(1970, 1, 3)) - timedelta(days=1)
    options = (f"-{_MOST_COMMITS}", f"--since={start} 00:00", "--name-status", "-M")
    commits = repository.log(*options, *(f"^{commit}" for commit in without), revision=last)
    # The oldest commit of a shallow clone only seems to add every file.
    return [commit for commit in commits if commit.parents] if repository.is_shallow() else commits


def _start(source: Source) -> tuple[date | None, Commit | None]:
    """The day on which the work began, and the commit if that is known."""
    versions, created = completion.versions(source), read_plan(source.document).created
    if created or not versions:
        return created, None
    first = versions[-1].commit
    is_afterthought = first == completion.completing_commit(source) and all(
        file.path.endswith(".md") for file in first.files
    )
    # A plan that was first committed as completed, with no code, came after its work.
    named = _DAY_IN_NAME.match(source.path.name) if is_afterthought else None
    day = parse_iso("-".join(named.groups())) if named else None
    return (day, None) if day else (parse_iso(first.date), first)


def _window(source: Source, since: date, first: Commit | None, until: date) -> list[Commit]:
    """An end of the window is a commit where it can be, because a day holds many."""
    last = None if completion.stated_day(source) else completion.completing_commit(source)
    found = source.project.git.ask(
        _commits, since, last.id if last else "HEAD", first.parents if first else ()
    )
    return [commit for commit in found or () if str(since) <= commit.date <= str(until)]


def as_path(token: str, may_have_spaces: bool = False) -> str:
    """The token as a path inside the root, or nothing: a command, a glob and a URL are none."""
    text = _PLACE_IN_FILE.sub("", token)
    if (
        not _PATH.fullmatch(re.sub(r"[ ()]", "_", text) if may_have_spaces else text)
        or len(text) > 300
    ):
        return ""
    path = posixpath.normpath(text)
    return "" if path.startswith("..") or path == "." or path.split("/")[0] == ".git" else path


class _Index:
    def __init__(self, source: Source, history: list[Commit], window: list[Commit]) -> None:
        self.project = source.project
        self.own_paths = {source.relative, *(v.path for v in completion.versions(source))}
        tokens = read_plan(source.document).tokens
        self.listed = {as_path(token.text, True) for token in tokens if token.is_listed}
        self.known = {name for c in history for f in c.files for name in (f.path, f.old_path)}
        self.letters: dict[str, set[str]] = {}
        for file in (file for commit in window for file in commit.files):
            if file.path not in self.own_paths:
                self.letters.setdefault(file.path, set()).add(file.letter)
        self.sources = {f.path: f.old_path for c in window for f in c.files if f.letter == "R"}
        self.tracked = self.project.git.ask(Repository.tracked_files) or []

    def _exists(self, path: str) -> bool:
        full = self.project.root / path
        return self.project.contains(full) and (
            os.path.exists(full) or self.project.is_left_out(full)
        )

    def _meant(self, path: str, folder: str) -> str:
        """Plans give partial paths, so their lists and the commits say which file is meant."""
        if folder and (inside := f"{folder}/{path}") in self.letters:
            return inside
        for names in (self.letters, self.listed):
            if path in names:
                return path
            if len(longer := [name for name in names if name.endswith(f"/{path}")]) == 1:
                return longer[0]
        if self._exists(path) or path in self.known:
            return path
        tracked = [name for name in self.tracked if name.endswith(f"/{path}")]
        return tracked[0] if len(tracked) == 1 else path

    def entry(self, token: Token) -> IndexedFile | None:
        path = as_path(token.text, token.is_listed or self._exists(token.text.lstrip("/")))
        looks_like_one = "/" in token.text or _EXTENSION.search(path) or token.is_listed
        if not path or not looks_like_one or not self.project.contains(self.project.root / path):
            return None
        planned = (
            path
            if token.is_listed and self._exists(path)
            else self._meant(path, as_path(token.folder))
        )
        names = names_since(self.project, planned)
        if planned in self.own_paths or os.path.isdir(self.project.root / planned):
            return None
        is_changed = any(name in self.letters for name in names)
        if self._exists(names[-1]):
            status = RELOCATED if len(names) > 1 else self._status(planned, token)
            # With no commits to go by, what the plan meant to change is all there is to list.
            if not is_changed and (self.letters or not token.is_planned):
                status = ""
            return IndexedFile(
                planned, names[-1], status, token.note, self.sources.get(planned, "")
            )
        is_file_name = bool(_EXTENSION.search(path))
        is_planned_file = token.is_planned and is_file_name and (token.is_listed or "/" in path)
        if not is_changed and not is_planned_file:
            return None
        # A file that no commit ever had is one that the plan only speaks of.
        existed = self.project.git.ask(Repository.last_change, planned) is not None
        return IndexedFile(planned, planned, MISSING if existed else "", token.note)

    def _status(self, path: str, token: Token) -> str:
        letters = self.letters.get(path, set())
        if "A" in letters and not (token.intent == MODIFIED and "M" in letters):
            return CREATED
        return RELOCATED if "R" in letters else MODIFIED if letters else PRESENT


def _touching(commits: Iterable[Commit], paths: set[str]) -> list[Commit]:
    return [c for c in commits if any(f.path in paths or f.old_path in paths for f in c.files)]


def gather(source: Source) -> Evidence:
    project, plan = source.project, read_plan(source.document)
    (since, first), until = _start(source), completion.completed_on(source)
    history, window = [], []
    if since and until:
        since = min(since, until)
        history = project.git.ask(_commits, since, "HEAD", ()) or []
        window = _window(source, since, first, until)
    index = _Index(source, history, window)
    entries: dict[str, IndexedFile] = {}
    for token in dict.fromkeys(plan.tokens):
        if entry := index.entry(token):
            entries.setdefault(entry.path, entry)
    files = [entry for entry in entries.values() if entry.status]
    paths = {name for file in files for name in names_since(project, file.planned)}
    return Evidence(
        files,
        [entry.path for entry in entries.values() if not entry.status],
        _touching(window, paths | index.own_paths),
        (since, until) if since and until else None,
        # The day of its creation is enough to tell its age, but is not the day on which it shipped.
        until if completion.stated_day(source) or completion.completing_commit(source) else None,
    )
