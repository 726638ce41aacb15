"""Questions about worksheets: what awaits someone, where a text is, and what has changed."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import RefusedError, UsageError
from worklog_lsp.text import words
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import quoted, shorten
from worklog_lsp.text.markdown import joined, read_structure
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import normal

from . import files
from .model import RESPONSE, Comment, Task, read_worksheet

_QUOTE = lazy_pattern(r'\b(?:On|Re):? ["“]([^"”]+)["”]:')


def _replies(document: Document) -> list[str]:
    structure = read_structure(document)
    blocks = [(item.line, item.stop) for item in structure.items if not item.depth]
    sheet = read_worksheet(document)
    return [
        joined(document.lines[start:stop])
        for start, stop in [*blocks, *structure.paragraphs, *structure.quotes]
        if sheet.section_at(start) == RESPONSE
    ]


@lru_cache(maxsize=4096)
def _opening(comment: str) -> str:
    return words.key(shorten(comment))


@lru_cache(maxsize=4096)
def _terms(text: str) -> frozenset[str]:
    return frozenset(words.terms(text))


def _answered(reply: str, comments: list[Comment], taken: set[Comment]) -> Comment | None:
    """The comment whose opening it quotes, or else with which it shares most words."""
    said = words.key(reply)
    quotes = {comment: key for comment in comments if (key := _opening(comment.text)) in said}
    if quotes:
        # "Use Postgres" is a piece of "Do not use Postgres", so the longest quote is the one meant.
        return max(quotes, key=lambda comment: (len(quotes[comment]), comment not in taken))
    if quote := _QUOTE.search(reply):
        # It names its comment, which may have been deleted since.
        fits = (
            comment
            for comment in comments
            if words.key(comment.text).startswith(words.key(quote[1]))
        )
        return next(fits, None)
    terms = _terms(reply)
    asked = {comment: _terms(comment.text) for comment in comments}
    best = max(comments, key=lambda comment: len(asked[comment] & terms))
    return best if 2 * len(asked[best] & terms) > min(len(asked[best]), len(terms)) else None


def unanswered(source: Source) -> list[Comment]:
    """A reply answers one comment: of several that fit it equally well, the first."""
    comments = read_worksheet(source.document).comments
    taken: set[Comment] = set()
    for reply in _replies(source.document) if comments else ():
        taken.update(filter(None, [_answered(reply, comments, taken)]))
    return [comment for comment in comments if comment not in taken]


def newly_ticked(source: Source) -> list[Task]:
    ticked = [todo for todo in read_worksheet(source.document).todos if todo.is_ticked]
    old = source.committed() if ticked else None
    before = {todo.key for todo in read_worksheet(old).todos if todo.is_ticked} if old else set()
    return [todo for todo in ticked if old and todo.key not in before]


def summary(source: Source) -> str:
    sheet = read_worksheet(source.document)
    return ", ".join(
        [
            counted(len(sheet.open_todos), "open todo"),
            counted(len(sheet.open_questions), "open question"),
            counted(len(unanswered(source)), "unanswered comment"),
        ]
    )


@dataclass(frozen=True)
class Match:
    path: Path
    line: int
    section: str
    text: str


@dataclass(frozen=True)
class Changes:
    path: Path
    sections_touched: list[str]
    todos_completed: list[str]
    todos_reopened: list[str]
    todos_added: list[str]
    todos_deleted: list[str]
    questions_closed: list[str]
    questions_reopened: list[str]
    questions_added: list[str]
    questions_deleted: list[str]
    new_comments: list[str]


def overview(source: Source) -> dict[str, object]:
    sheet = read_worksheet(source.document)
    return {
        "path": source.path,
        "title": sheet.title,
        "open_todos": [task.wording for task in sheet.open_todos],
        "open_questions": [task.wording for task in sheet.open_questions],
        "unanswered_comments": [comment.text for comment in unanswered(source)],
    }


def search(project: Project, text: str) -> list[Match]:
    """The lines that hold the text, whatever its letter case and spacing."""

    def plain(line: str) -> str:
        return " ".join(normal(line).casefold().split())

    wanted = plain(text)
    return [
        Match(source.path, number + 1, sheet.section_at(number), line.strip())
        for source in files.sources(project)
        for sheet in [read_worksheet(source.document)]
        for number, line in enumerate(source.document.lines)
        if wanted and wanted in plain(line)
    ]


def changes(source: Source, since: str) -> Changes:
    project = source.project
    if project.git.ask(Repository.resolve, "HEAD") is None:
        raise RefusedError(
            "changes are found with git, and there is no commit here to compare with"
        )
    commit = project.git.ask(Repository.resolve, since)
    if commit is None:
        raise UsageError(f"{quoted(since)} is not a revision of this repository")
    old = project.git.ask(Repository.document_at, commit, source.relative)
    return _compare(source, old or Document.of(""))


def _by_section(document: Document) -> dict[str, list[str]]:
    sheet, structure = read_worksheet(document), read_structure(document)
    texts: dict[str, list[str]] = {}
    for number, line in enumerate(document.lines):
        if line.strip():
            heading = structure.heading_above(number)
            own = heading.text if heading and heading.text != sheet.title else "(top)"
            texts.setdefault(sheet.section_at(number) or own, []).extend(line.split())
    return texts


def _flips(old: Iterable[Task], new: Iterable[Task]) -> tuple[list[str], ...]:
    """Those ticked, those unticked, those added and those deleted."""
    left = Counter((task.key, task.is_ticked) for task in old)
    texts = {task.key: task.wording for task in old}
    differing = []
    for task in new:
        if left[task.key, task.is_ticked]:
            left[task.key, task.is_ticked] -= 1
        else:
            differing.append(task)
    ticked: list[str] = []
    unticked: list[str] = []
    added: list[str] = []
    for task in differing:
        was_there = left[task.key, not task.is_ticked] > 0
        left[task.key, not task.is_ticked] -= was_there
        (ticked if task.is_ticked else unticked if was_there else added).append(task.wording)
    return ticked, unticked, added, [texts[key] for key, _ in left.elements()]


def _recognised(old: list[Task], new: list[Task]) -> list[Task]:
    """A question with its answer after it, or a todo flipped with a remark, is still itself."""
    known, present = ({task.key for task in side} for side in (old, new))
    gone = {task.key: task for task in old if task.key not in present}

    def recognise(task: Task) -> Task:
        ends = [found.start() for found in re.finditer(r"\W|(?<=？)", task.key)]
        for end in () if task.key in known else reversed(ends):
            was = gone.get(task.key[:end])
            if was and (was.is_question or was.is_ticked != task.is_ticked):
                del gone[was.key]
                return replace(task, text=was.text, is_question=was.is_question)
        return task

    return [*map(recognise, new)]


def _compare(source: Source, before: Document) -> Changes:
    old, new = read_worksheet(before), read_worksheet(source.document)
    then, now = _by_section(before), _by_section(source.document)
    tasks = old.tasks, _recognised(old.tasks, new.tasks)
    todos = _flips(*([task for task in side if not task.is_question] for side in tasks))
    questions = _flips(*([task for task in side if task.is_question] for side in tasks))
    known = {line.strip() for line in before.lines}
    comments = [
        " ".join(fresh)
        for comment in new.comments
        if (
            fresh := [
                line.strip(" \t>")
                for line in source.document.lines[slice(*comment.block)]
                if line.strip() not in known
            ]
        )
    ]
    touched = [name for name in {**now, **then} if then.get(name) != now.get(name)]
    return Changes(source.path, touched, *todos, *questions, comments)  # type: ignore[call-arg]
