"""What the hook needs of a history, as plain data that the cache can hold. It has no secret."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from worklog_lsp.dead_ends.guards import guarding_entries, guards_of, with_renames
from worklog_lsp.dead_ends.matching import Guard
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source
from worklog_lsp.formats.history.queries.by_path import in_order, named_paths
from worklog_lsp.formats.history.queries.search import outcome, searched_text
from worklog_lsp.project import cache
from worklog_lsp.project.inputs import Inputs, UncacheableError
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text import ranking
from worklog_lsp.text.escape import printable
from worklog_lsp.text.markdown import code_spans
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.paths import is_pattern
from worklog_lsp.text.secrets import each_without_secrets, secret_named

_SHORTEST_ERROR, _MOST_ENTRIES_FOR_AN_ERROR = 12, 3
_LIKE_AN_ERROR = (
    r"(?i:error|exception|fail|fatal|panic|denied|refused|invalid|unable|unknown|missing"
    r"|timed? ?out|unexpected|exceeded|\bnot?\b"
    r"|cannot|n't\b|too many)|\bE[A-Z]{5}|\bERR_|^(?:[^\s=({-]\S* ){3}"
)
_COMMON_ERROR = (
    r"(?i)\W*(?:\w*(?:error|exception)|no such file or directory|permission denied"
    r"|(?:command|file) not found|connection refused|segmentation fault|internal server error"
    r"|(?:build|tests?) failed|exit (?:code|status) \d+|traceback \(most recent call last\)"
    r"|[\w./-]+\.\w{1,4})\W*"
)


def _log(project: Project) -> Log:
    return log_of(source) if (source := log_source(project)) else Log([])


@memoized
def _in_force(log: Log) -> list[Entry]:
    """The entries that nothing has superseded.

    Each digest names an entry by its index in this list.
    """
    return in_order(entry for entry in log.entries if entry.headline and not log.successor(entry))


def _cut(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}…"


def quotation(title: str, result: str) -> str:
    """An entry or a note on one line, as the hook shows it."""
    return printable(_cut(title, 270) + (f" — {_cut(result, 300)}" if result else ""))


def records(project: Project) -> list[str]:
    entries = _in_force(log := _log(project))
    headlines = each_without_secrets(entry.headline for entry in entries)
    outcomes = each_without_secrets(outcome(log, entry) for entry in entries)
    return [
        quotation(f"{log.first_day(entry) or 'undated'} {entry.type}: {headline}", result)
        for entry, headline, result in zip(entries, headlines, outcomes, strict=True)
    ]


def names(project: Project) -> object:
    """The entries by each file that they name, by each folder too, and the patterns among those."""
    numbers = {entry: number for number, entry in enumerate(_in_force(_log(project)))}
    listed, quoted = (
        {
            n: [numbers[entry] for entry in found if entry in numbers]
            for n, found in paths.items()
            if not secret_named(n)
        }
        for paths in named_paths(project)
    )
    return listed, quoted, [*filter(is_pattern, listed)]


def index(project: Project) -> object:
    entries = _in_force(_log(project))
    texts = each_without_secrets(text for entry in entries for text in searched_text(entry))
    built = ranking.build_index(zip(texts[::2], texts[1::2], strict=True))
    return (*built,), [entry.type == "failure" for entry in entries]


def _error_texts(entry: Entry) -> Iterator[str]:
    for line in (line for line in (entry.headline, *entry.text.reasons) if "`" in line):
        for text in (" ".join(span[2].split()) for span in code_spans(line)):
            is_error = len(text) >= _SHORTEST_ERROR and re.search(_LIKE_AN_ERROR, text)
            if is_error and not re.fullmatch(_COMMON_ERROR, text) and not secret_named(text):
                yield text


def errors(project: Project) -> list[tuple[str, int]]:
    entries = enumerate(_in_force(_log(project)))
    found = [(text, number) for number, entry in entries for text in {*_error_texts(entry)}]
    counts = Counter(text for text, _ in found)
    return [pair for pair in found if counts[pair[0]] <= _MOST_ENTRIES_FOR_AN_ERROR]


def _live_guards(project: Project) -> list[tuple[Guard, Entry]]:
    entries = guarding_entries(project)
    return [*zip(guards_of(project, entries), entries, strict=True)]


def guarded_code(project: Project) -> object:
    """The guards without their files. Those need git, and most edits pass without them."""
    return [(guard.avoid, [*map(tuple, guard.samples)]) for guard, _ in _live_guards(project)]


def guarded_places(project: Project) -> object:
    return [with_renames(project, *pair).places for pair in _live_guards(project)]


_QUESTIONS: dict[str, Callable[[Project], Any]] = {
    function.__name__: function
    for function in (records, names, index, errors, guarded_code, guarded_places)
}


def answer(project: Project, question: str) -> Any:
    """`question` is the name of a function of this module."""
    # The files are those of the earlier answers, but each answer has its own list of what it read.
    project = project.snapshot.recording(shares_answers=False).project(project.root)
    inputs = Inputs(project)
    value = _QUESTIONS[question](project)
    with suppress(UncacheableError):
        states = {key: inputs.states[key] for key in inputs.all_of(project.snapshot.reads)}
        cache.store((str(project.root), question), (states | inputs.of_project(), value))
    return value
