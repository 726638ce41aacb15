"""Which commit holds a finished part. A wrong hash is worse than none."""

import re
from bisect import bisect_left
from collections import defaultdict
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

from . import files
from .model import template
from .model.reader import read_worklog
from .model.status_line import FOLDER, read_status_line
from .model.worklog import Part

MOST_COMMITS = 1000
_MOST_VERSIONS = 200
_PART = lazy_pattern(r"\bpart\s*+#?(\w++(?:\.\d++)*+)", re.IGNORECASE)


class Candidates(NamedTuple):
    """Best first. A certain commit is the first of the likely ones."""

    likely: list[Commit]
    others: list[Commit]
    certain: bool = False


class _History(NamedTuple):
    commits: list[Commit]
    #: Those that change more than work logs.
    work: list[Commit]
    #: Those that add the work log.
    adding: list[Commit]
    #: The work log after each commit that changed it, newest first.
    versions: list[tuple[Commit, Document | None]]


class _Start(NamedTuple):
    path: str
    created: date


def _histories(repository: Repository, starts: frozenset[_Start]) -> dict[_Start, _History]:
    """One walk, however many work logs there are."""
    commits = repository.commits_since(min(each.created for each in starts), MOST_COMMITS)
    work = [*filter(_changes_other_files, commits)]
    changes = defaultdict(list)
    for commit in commits:
        for file in commit.files:
            changes[file.path].append((commit, file.letter))
    own = {
        start: [each for each in changes[start.path] if each[0].date >= str(start.created)]
        for start in starts
    }
    documents = repository.documents_at(
        [(commit.id, start.path) for start in starts for commit, _ in own[start][:_MOST_VERSIONS]]
    )

    def history(start: _Start) -> _History:
        day, changing = str(start.created), [commit for commit, _ in own[start][:_MOST_VERSIONS]]
        return _History(
            [each for each in commits if each.date >= day],
            [each for each in work if each.date >= day],
            [commit for commit, letter in own[start] if letter == "A"],
            [(each, documents.get((each.id, start.path))) for each in changing],
        )

    return {start: history(start) for start in starts}


def _changes_other_files(commit: Commit) -> bool:
    return any(not file.path.startswith(FOLDER + "/") for file in commit.files)


def _names(commit: Commit, part: Part) -> bool:
    if part.id in _PART.findall(commit.subject):
        return True
    return bool(name := _terms(part.name)) and name <= _terms(commit.subject)


@lru_cache(maxsize=1 << 12)
def _terms(text: str) -> frozenset[str]:
    return frozenset(words.terms(text))


def _status(document: Document | None, part: Part) -> str | None:
    row = read_worklog(document).part(part.number) if document else None
    return row.status if row else None


class _Timeline:
    """Commits by age, 0 being the newest, and what the work log said after each."""

    def __init__(self, history: _History) -> None:
        self.commits = history.commits
        self.age = {commit.id: age for age, commit in enumerate(history.commits)}
        self.versions = [(self.age[commit.id], document) for commit, document in history.versions]

    def status(self, part: Part, age: int) -> str | None:
        return _status(next((text for at, text in self.versions if at >= age), None), part)

    def run(self, part: Part, age: int, status: str | None) -> int:
        """The oldest age, from `age` back, up to which the part keeps that status."""
        oldest = age - 1
        for at, document in self.versions:
            if at >= age:
                if _status(document, part) != status:
                    break
                oldest = at
        return oldest

    def is_active(self, part: Part, age: int) -> bool:
        """The part is in progress at that commit, or the commit marks it done."""
        status = self.status(part, age)
        is_newly_done = status == template.DONE and self.status(part, age + 1) != status
        return status == template.IN_PROGRESS or is_newly_done


def _start_of(source: Source) -> _Start | None:
    created = parse_iso(read_status_line(source.document.lines[0]).values.get("created", ""))
    return _Start(source.relative, created) if created else None


@memoized
def _active_starts(project: Project) -> frozenset[_Start]:
    return frozenset(filter(None, map(_start_of, files.active(project))))


def _read_history(source: Source) -> _History | None:
    if (start := _start_of(source)) is None:
        return None
    active = _active_starts(source.project.as_listed)
    histories = source.project.git.ask(
        _histories, active if start in active else frozenset([start])
    )
    return histories[start] if histories else None


def candidates(source: Source, part: Part) -> Candidates:
    """The commits from the part's start until it was marked done, and those that name it.

    The code may be committed before the row reads `done`, or together with it.
    """
    history = _read_history(source)
    if history is None or part.number is None:
        return Candidates([], [])
    line = _Timeline(history)
    age = line.age
    rivals = [each for each in read_worklog(source.document).parts if each.number != part.number]
    work = history.work
    # It is -1 while the `done` is not committed.
    done = line.run(part, 0, template.DONE)
    before = line.status(part, done + 1)
    was_started = before == template.IN_PROGRESS
    began = line.run(part, done + 1, before) if before else done
    # What named the part before it was reopened does not hold the rework.
    reopened = next(
        (at for at, text in line.versions if at > began and _status(text, part) == template.DONE),
        len(age),
    )
    naming = [each for each in work if age[each.id] < reopened and _names(each, part)]

    def is_anothers(commit: Commit) -> bool:
        # The commit that marks this part done may hold two parts, whatever the other's cell says.
        is_cited = any(each.hash and commit.id.startswith(each.hash) for each in rivals)
        at = age[commit.id]
        is_named = any(_names(commit, each) and line.is_active(each, at) for each in rivals)
        return is_named or (is_cited and at != done)

    during = [each for each in work if done <= age[each.id] <= began]
    likely = [*naming, *(c for c in during if c not in naming and not is_anothers(c))]
    certain = False
    if likely and before and (best := likely[0]) in during and best not in history.adding:
        if age[best.id] == done:
            certain = len(likely) == 1 or (best in naming and not is_anothers(best))
        else:
            is_alone = not any(line.is_active(each, age[best.id]) for each in rivals)
            certain = len(likely) == 1 and is_alone and (was_started or best in naming)
    # A row may also be marked done just ahead of its code.
    likely = likely or during or [each for each in work if age[each.id] < done][-1:]
    name, since = _terms(part.name), part.text("Since")
    taken = {each.id for each in likely}
    others = sorted(
        (each for each in work if each.id not in taken),
        key=lambda each: (-len(name & _terms(each.subject)), each.date != since),
    )
    return Candidates(likely, others, certain)


def is_unreachable(project: Project, commit_hash: str) -> bool:
    """False wherever that cannot be known: with no commits, or in a shallow clone."""
    if project.git.ask(Repository.is_shallow):
        return False
    ids, prefix = project.git.ask(Repository.reachable_ids), commit_hash.lower()
    if not ids:
        return False
    return not ids[min(bisect_left(ids, prefix), len(ids) - 1)].startswith(prefix)


def successors(source: Source, part: Part) -> list[Commit]:
    """What may have taken the place of the part's commit. A rebase keeps its subject and date."""
    history = _read_history(source)
    old = source.project.git.ask(Repository.commit, part.hash)
    copies = [
        each
        for each in (history.commits if history else ())
        if old and (each.subject, each.author_date) == (old.subject, old.author_date)
    ]
    return copies or candidates(source, part).likely
