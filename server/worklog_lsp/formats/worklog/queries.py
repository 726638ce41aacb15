"""Which commit holds a finished part. A wrong hash is worse than none."""

import re
from bisect import bisect_left
from datetime import date
from typing import NamedTuple

from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document

from .model import template
from .model.reader import read_worklog
from .model.status_line import FOLDER
from .model.worklog import Part

MOST_COMMITS = 1000
_MOST_VERSIONS = 200


class Candidates(NamedTuple):
    """Best first. A certain commit is the first of the likely ones."""

    likely: list[Commit]
    others: list[Commit]
    certain: bool = False


class _History(NamedTuple):
    commits: list[Commit]
    #: The work log after each commit that changed it, newest first.
    versions: list[tuple[Commit, Document | None]]


def _history(repository: Repository, path: str, created: date) -> _History:
    commits = repository.commits_since(created, MOST_COMMITS)
    changing = [each for each in commits if any(file.path == path for file in each.files)]
    changing = changing[:_MOST_VERSIONS]
    documents = repository.documents_at([(each.id, path) for each in changing])
    versions = [(each, documents.get((each.id, path))) for each in changing]
    return _History(commits, versions)


def _changes_other_files(commit: Commit) -> bool:
    return any(not file.path.startswith(FOLDER + "/") for file in commit.files)


def _names(commit: Commit, part: Part) -> bool:
    if re.search(rf"\bpart\s*#?{re.escape(part.id)}\b(?!\.\d)", commit.subject, re.IGNORECASE):
        return True
    name = set(words.terms(part.name))
    return bool(name) and name <= set(words.terms(commit.subject))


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


def _read_history(source: Source) -> _History | None:
    created = parse_iso(read_worklog(source.document).status.values.get("created", ""))
    return source.project.git.ask(_history, source.relative, created) if created else None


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
    work = [commit for commit in history.commits if _changes_other_files(commit)]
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

    def adds_the_log(commit: Commit) -> bool:
        return any(file.path == source.relative and file.letter == "A" for file in commit.files)

    during = [each for each in work if done <= age[each.id] <= began]
    likely = [*naming, *(c for c in during if c not in naming and not is_anothers(c))]
    certain = False
    if likely and before and (best := likely[0]) in during and not adds_the_log(best):
        if age[best.id] == done:
            certain = len(likely) == 1 or (best in naming and not is_anothers(best))
        else:
            is_alone = not any(line.is_active(each, age[best.id]) for each in rivals)
            certain = len(likely) == 1 and is_alone and (was_started or best in naming)
    # A row may also be marked done just ahead of its code.
    likely = likely or during or [each for each in work if age[each.id] < done][-1:]
    name, since = set(words.terms(part.name)), part.text("Since")
    taken = {each.id for each in likely}
    others = sorted(
        (each for each in work if each.id not in taken),
        key=lambda each: (-len(name.intersection(words.terms(each.subject))), each.date != since),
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
