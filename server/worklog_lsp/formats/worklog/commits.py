"""Which commit holds a finished part. A wrong hash is worse than none."""

import re
from datetime import date
from typing import NamedTuple

from worklog_lsp.formats.worklog import template
from worklog_lsp.formats.worklog.model import Part
from worklog_lsp.formats.worklog.reader import read_worklog
from worklog_lsp.formats.worklog.slug import FOLDER
from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.workspace import Source
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document

MOST_COMMITS = 1000
_MOST_VERSIONS = 200


class Candidates(NamedTuple):
    """Best first. The first `likely` of them have some sign of being the part's."""

    commits: list[Commit]
    likely: int = 0
    certain: bool = False


class _History(NamedTuple):
    commits: list[Commit]
    #: The work log after each commit that changed it, newest first.
    versions: list[tuple[Commit, Document | None]]


def _history(repository: Repository, path: str, created: date) -> _History:
    commits = repository.commits_since(created, MOST_COMMITS)
    changing = [each for each in commits if any(file.path == path for file in each.files)]
    versions = [(each, repository.document_at(each.id, path)) for each in changing[:_MOST_VERSIONS]]
    return _History(commits, versions)


def _changes_other_files(commit: Commit) -> bool:
    return any(not file.path.startswith(FOLDER + "/") for file in commit.files)


def _names(commit: Commit, part: Part) -> bool:
    if re.search(rf"\bpart\s*#?{re.escape(part.id)}\b(?!\.\d)", commit.subject, re.IGNORECASE):
        return True
    name = set(words.terms(part.name))
    return bool(name) and name <= set(words.terms(commit.subject))


def _row(document: Document | None, part: Part) -> tuple[str, ...] | None:
    row = read_worklog(document).part(part.number) if document else None
    return (row.status or "", *map(row.text, ("Part", "Since", "Note"))) if row else None


def _first_done(history: _History, part: Part) -> tuple[Commit | None, Commit | None]:
    """The commit in which the row came to read `done`, and the one that last changed it before."""
    finished = None
    for index, (commit, document) in enumerate(history.versions):
        row = _row(document, part)
        if row is None or row[0] != template.DONE:
            previous = commit
            for older, older_document in history.versions[index + 1 :] if row else ():
                if _row(older_document, part) != row:
                    break
                previous = older
            return finished, previous
        finished = commit
    return finished, None


def candidates(source: Source, part: Part) -> Candidates:
    created = parse_iso(read_worklog(source.document).status.values.get("created", ""))
    history = source.project.git.ask(_history, source.relative, created) if created else None
    if history is None or part.number is None:
        return Candidates([])
    work = [commit for commit in history.commits if _changes_other_files(commit)]
    finished, previous = _first_done(history, part)
    naming = [commit for commit in work if _names(commit, part)]
    age = {commit.id: index for index, commit in enumerate(history.commits)}
    end = age[previous.id] if previous else len(age)
    # What named the part before it was reopened does not hold the rework.
    done_before = (
        age[commit.id]
        for commit, document in history.versions
        if age[commit.id] > end and (_row(document, part) or [""])[0] == template.DONE
    )
    reopened = next(done_before, len(age))
    naming = [commit for commit in naming if age[commit.id] < reopened]
    between = [each for each in work if finished and age[finished.id] <= age[each.id] < end]
    files = finished.files if finished else ()
    added = any(f.path == source.relative and f.letter == "A" for f in files)
    certain, is_work = False, between[:1] == [finished]
    if finished and is_work:
        is_newest = not naming or age[naming[0].id] >= age[finished.id]
        is_only = previous is not None and len(between) == 1
        certain = not added and is_newest and (finished in naming or is_only)
    likely = [*between[:1], *naming] if is_work and not added else [*naming, *between[:1]]
    name, since = set(words.terms(part.name)), part.text("Since")
    rest = sorted(
        history.commits,
        key=lambda each: (
            not _changes_other_files(each),
            -len(name.intersection(words.terms(each.subject))),
            each.date != since,
        ),
    )
    ordered = {commit.id: commit for commit in [*likely, *rest]}
    return Candidates([*ordered.values()], len({commit.id for commit in likely}), certain)
