"""What git knows of a work log: its earlier texts, and which commit may hold a finished part.

A wrong hash is worse than none, so only a subject that begins `slug: part N` makes it certain.
"""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from datetime import date
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.project.git import Commit, FileStatus, Repository
from worklog_lsp.project.snapshot import Project, Source, tracked
from worklog_lsp.text import words
from worklog_lsp.text.dates import parse_iso
from worklog_lsp.text.document import Document
from worklog_lsp.text.patterns import lazy_pattern

from . import files
from .model import template
from .model.reader import read_worklog
from .model.status_line import FOLDER, read_status_line
from .model.worklog import Part

MOST_COMMITS = 1000
_MOST_VERSIONS = 200
_PARTS = lazy_pattern(
    r"\bpart(?:s[\s#]*+(\d++(?:\s*+(?:[,&+]|and)\s*+#?\d++)*+)|[\s#-]*+(\d\w*+(?:\.\d++)*+))"
)
_WORD = lazy_pattern(r"[^\W_]++(?:-(?!part-?\d)[^\W_]++)*+")


class Candidates(NamedTuple):
    """Best first. A certain commit is the first of the likely ones."""

    likely: list[Commit]
    others: list[Commit]
    certain: bool = False


class _Start(NamedTuple):
    path: str
    created: date


class _Version(NamedTuple):
    """The work log after a commit that changed it."""

    commit: Commit
    path: str
    document: Document | None


class _History(NamedTuple):
    """Since the work log was created, newest first."""

    commits: list[Commit]
    versions: list[_Version]


def _created(document: Document | None) -> date | None:
    values = read_status_line(document.lines[0]).values if document else {}
    return parse_iso(values.get("created", ""))


def _histories(
    repository: Repository, starts: frozenset[_Start], slugs: frozenset[str]
) -> dict[_Start, _History]:
    """One walk, however many work logs there are."""
    commits = repository.commits_since(min(start.created for start in starts), MOST_COMMITS)
    changes: dict[str, list[tuple[Commit, FileStatus]]] = defaultdict(list)
    for commit in commits:
        for file in commit.files:
            changes[file.path].append((commit, file))
    names = {name for name in changes if name.startswith(f"{FOLDER}/")}
    gone = {name for name in names if posixpath.basename(name)[:-3] not in slugs}
    wanted = gone.union(start.path for start in starts)
    documents = repository.documents_at(
        [(commit.id, name) for name in wanted for commit, _ in changes[name][:_MOST_VERSIONS]]
    )

    def versions(name: str, created: date) -> list[_Version]:
        own = (c for c, file in changes[name][:_MOST_VERSIONS] if file.letter != "D")
        return [
            _Version(c, name, documents.get((c.id, name))) for c in own if c.date >= str(created)
        ]

    def history(start: _Start) -> _History:
        found, left = versions(start.path, start.created), {*gone}
        # The old name of a renamed work log went as the new one came, and had the same `created=`.
        while True:
            came = found[-1].commit if found else None
            olds = [
                old
                for name in left
                if (changes[name][0][0] if changes[name][0][1].letter == "D" else None) == came
                if (old := versions(name, start.created))
                and _created(old[0].document) == start.created
            ]
            if len(olds) != 1:
                return _History([c for c in commits if c.date >= str(start.created)], found)
            found += olds[0]
            left.remove(olds[0][0].path)

    return {start: history(start) for start in starts}


def _start_of(source: Source) -> _Start | None:
    created = _created(source.document)
    return _Start(source.relative, created) if created else None


@tracked
def _active_start(project: Project, path: Path) -> _Start | None:
    source = project.readable(path)
    return _start_of(source) if source and files.is_active(source) else None


@tracked
def _active_starts(project: Project) -> frozenset[_Start]:
    return frozenset(filter(None, (_active_start(project, path) for path in files.find(project))))


@tracked
def _slugs(project: Project) -> frozenset[str]:
    return frozenset(path.stem for path in files.find(project))


def _read_history(source: Source) -> _History | None:
    if (start := _start_of(source)) is None:
        return None
    active = _active_starts(source.project)
    histories = source.project.git.ask(
        _histories, active if start in active else frozenset([start]), _slugs(source.project)
    )
    return histories[start] if histories else None


class _Message(NamedTuple):
    words: frozenset[str]
    parts: frozenset[str]


@lru_cache(maxsize=2 * MOST_COMMITS)
def _message(commit: Commit) -> _Message:
    text = f"{commit.subject}\n{commit.body}".lower()
    parts = (n for many, one in _PARTS.findall(text) for n in re.findall(r"\d+", many) or [one])
    return _Message(frozenset(_WORD.findall(text)), frozenset(parts))


@lru_cache(maxsize=1 << 12)
def _terms(text: str) -> frozenset[str]:
    return frozenset(words.terms(text))


def _is_work(commit: Commit) -> bool:
    """git lists files by name, so those of one folder stand together."""
    return any(not f.path.startswith(f"{FOLDER}/") for f in commit.files[:1] + commit.files[-1:])


def _row(version: _Version, part: Part) -> Part | None:
    return read_worklog(version.document).part(part.number) if version.document else None


def _status(version: _Version, part: Part) -> str | None:
    return row.status if (row := _row(version, part)) else None


def _run(versions: list[_Version], part: Part, status: str | None) -> list[_Version]:
    """The newest versions, as far back as the part has this status."""
    return [*takewhile(lambda version: _status(version, part) == status, versions)]


def candidates(source: Source, part: Part) -> Candidates:
    """The commits that name the part, and those from its start until it was marked done."""
    history = _read_history(source)
    if history is None or part.number is None:
        return Candidates([], [])
    age = {commit.id: age for age, commit in enumerate(history.commits)}
    marked = _run(history.versions, part, template.DONE)
    earlier = history.versions[len(marked) :]
    before = _run(earlier, part, _status(earlier[0], part)) if earlier else []
    done = age[marked[-1].commit.id] if marked else -1
    began = age[before[-1].commit.id] if before and _row(before[0], part) else max(done, 0)
    # What was committed before the part was reopened does not hold the rework.
    reopened = (age[v.commit.id] for v in earlier if _status(v, part) == template.DONE)
    commits = history.commits[: next(reopened, None)]
    work = [*filter(_is_work, commits)]

    slug, name = source.path.stem, _terms(part.name)
    own = {slug, *(posixpath.basename(version.path)[:-3] for version in history.versions)}
    foreign = _slugs(source.project) - own
    cited = tuple(p.hash for p in read_worklog(source.document).parts if p.hash and p.id != part.id)

    def signs(commit: Commit) -> tuple[bool, ...]:
        """From the surest to the weakest."""
        said, at = _message(commit), age[commit.id]
        is_ours, is_numbered = bool(own & said.words), part.id in said.parts
        is_anothers = (foreign & said.words and not is_ours) or (said.parts and not is_numbered)
        is_free = not is_anothers and (at == done or not commit.id.startswith(cited))
        is_titled = bool(name) and name <= _terms(commit.subject)
        weaker = (is_numbered, is_titled, done <= at <= began)
        is_opening = commit.subject.lower().startswith(f"{slug}:")
        named = is_ours and is_numbered
        return named and is_opening, named, *(is_free and sign for sign in weaker)

    found = {commit: signs(commit) for commit in work}
    likely = sorted((c for c in work if any(found[c])), key=found.__getitem__, reverse=True)
    certain = _certain_commit(source, part, history)
    if certain in likely:
        likely.sort(key=lambda commit: commit != certain)
    others = sorted(
        (commit for commit in work if not any(found[commit])),
        key=lambda commit: (-len(name & _terms(commit.subject)), commit.date != part.text("Since")),
    )
    return Candidates(likely, others, certain in likely)


def _certain_commit(source: Source, part: Part, history: _History) -> Commit | None:
    """The one commit whose subject begins with the slug and this part alone, if it is unused."""
    slug = source.path.stem.lower()
    # The pattern is this part's own, and compiling one for each work log would add up.
    if not any(f"{slug}:" in commit.subject.lower() for commit in history.commits):
        return None
    opening = re.compile(
        rf"(?i)(?<![\w-]){re.escape(slug)}:\s*part\s+#?{part.number}\b"
        r"(?![.–-]\d|\s*(?:[,&+/]|and|to)\s*(?:part\s*)?#?\d)"
    )
    # A revert or a fix-up quotes the subject further along, and puts its commit in doubt.
    naming = [
        commit for commit in history.commits if opening.search(commit.subject) and _is_work(commit)
    ]
    if (
        len(naming) != 1
        or not opening.match(naming[0].subject)
        or len(history.commits) >= MOST_COMMITS
    ):
        return None
    commit = naming[0]
    # A reopened part has had this hash, also if someone has deleted it since.
    texts = [source.document, *(version.document for version in history.versions)]
    if any(commit.id[:7] in document.text.lower() for document in texts if document):
        return None
    # Before a merge, the number may have been another part's.
    document = source.project.git.ask(Repository.document_at, commit.id, source.relative)
    then = read_worklog(document).part(part.number) if document else None
    return commit if then is None or words.key(then.name) == words.key(part.name) else None


def status_day(source: Source, part: Part) -> str:
    """The day on which the part got its status: today, unless that is committed."""
    history = _read_history(source)
    run = _run(history.versions, part, part.status) if history else []
    written = (row.text("Since") for version in run if (row := _row(version, part)))
    first = run[-1].commit.author_date if run else str(source.project.today)
    return next(filter(parse_iso, written), first)


def committed_line_one(repository: Repository, name: str) -> tuple[str, str]:
    """The last sound status line that git has of a file, and the day of its first commit."""
    commits = repository.log(f"-{_MOST_VERSIONS}", "--name-status", "--no-renames", paths=[name])
    # Before a deletion, the name was another work log's.
    own = [*takewhile(lambda commit: all(file.letter != "D" for file in commit.files), commits)]
    documents = repository.documents_at([(commit.id, name) for commit in own]).values()
    sound = (d.lines[0] for d in documents if read_status_line(d.lines[0]).verdict != "malformed")
    return next(sound, ""), own[-1].author_date if own else ""


def is_unreachable(project: Project, commit_hash: str) -> bool:
    """False wherever that cannot be known: with no commits, or in a shallow clone."""
    if project.git.ask(Repository.is_shallow):
        return False
    ids, prefix = project.git.ask(Repository.reachable_ids), commit_hash.lower()
    if not ids:
        return False
    return not ids[min(bisect_left(ids, prefix), len(ids) - 1)].startswith(prefix)


def has_lost_commit(project: Project, part: Part) -> bool:
    return bool(part.hash) and part.status == template.DONE and is_unreachable(project, part.hash)


def successors(source: Source, part: Part) -> list[Commit]:
    """What may have taken the place of the part's commit. A rebase keeps its subject and date."""
    history = _read_history(source)
    old = source.project.git.ask(Repository.commit, part.hash)
    copies = [
        commit
        for commit in (history.commits if history else ())
        if old and (commit.subject, commit.author_date) == (old.subject, old.author_date)
    ]
    return copies or candidates(source, part).likely
