"""Finding entries by a user's words: the one that they mean, or those that are related."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache, partial
from weakref import proxy

from worklog_lsp.declaration import About, Arguments
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text import ranking, words
from worklog_lsp.text.dates import parse_loosely
from worklog_lsp.text.escape import quoted, shorten
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.normalizing import headline_key
from worklog_lsp.text.patterns import lazy_pattern

from ..model.entry import Entry
from ..model.entry_text import SUPERSEDES, identifying_terms
from ..model.heading import UPDATED, split_tag
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import require_log
from .by_path import entries_about, is_path

_UNDOES = lazy_pattern(
    r"\b(?:remov|replac|stop|avoid|delet|revert|away from|entfern|ersetz|vermeid)"
    r"|n't\b|\b(?:not?|never|without|instead of|rather than|nicht|nie|kein\w*|ohne|(?:an)?statt)\b"
    r"|^(?:drop|disable|retire)\b|やめ|削除|ない|なく|ません|せず|廃止",
    re.IGNORECASE,
)


def searched_text(entry: Entry) -> tuple[str, str]:
    paths = (written.path for written in entry.text.paths)
    return UPDATED.sub("", entry.headline), "\n".join([*entry.text.bullets, *paths])


def recall(log: Log, text: str) -> dict[Entry, float]:
    """The related entries with their scores, best first. An amended entry is listed once."""
    entries = log.entries
    matches = ranking.search(ranking.build_index(map(searched_text, entries)), text)
    ranked = ranking.best_first(
        ranking.related(matches, len(entries)), [entry.type == "failure" for entry in entries]
    )
    scores: dict[Entry, float] = {}
    for match in ranked:
        scores.setdefault(_last_copy(log, entries[match.number]), round(match.score, 2))
    return scores


def search(project: Project, text: str) -> dict[Entry, float | None]:
    """The entries that name a path, or else those that are related to some words."""
    log = log_of(require_log(project))
    if is_path(project, text) and (named := entries_about(project, text)):
        return dict.fromkeys(named)
    return {} if is_path(project, text) and "/" in text else {**recall(log, text)}


def outcome(log: Log, entry: Entry) -> str:
    """What came of an entry, in its own words, and whether it still holds."""
    successor = log.successor(entry)
    state = f"{log.state(entry)}: {successor.headline}" if successor else log.state(entry)
    said = "; ".join(entry.text.reasons).replace(":; ", ": ")
    return (said + (f" ({state})" if state != "live" else "")).lstrip()


def repeated_failure(log: Log, text: str, before: Entry | None = None) -> Entry | None:
    """The failure that a text restates nearly word for word. Looser matches are left to recall."""
    return _failure_finder(log)(text, before)


@memoized
def _failure_finder(log: Log) -> Callable[[str, Entry | None], Entry | None]:
    """Each keystroke in a worksheet asks about all of its todos again."""
    return lru_cache(maxsize=1 << 14)(partial(_repeated_failure, proxy(log)))


def _repeated_failure(log: Log, text: str, before: Entry | None) -> Entry | None:
    # "Stop doing X" and "Y instead of X" heed the failure; they do not repeat it.
    if _UNDOES.search(words.normal(text)):
        return None
    terms = frozenset(words.terms(text))
    repeats = [
        entry
        for term in terms
        for entry in log.failures_by_term.get(term, ())[-20:]
        if (shared := len(terms & entry.text.headline_terms)) >= 2
        if shared >= 0.75 * len(entry.text.headline_terms) and 2 * shared >= len(terms)
        if entry not in log.superseded_by and (before is None or entry.order < before.order)
    ]
    return max(repeats, key=lambda entry: entry.order, default=None)


def tried_before(log: Log, failure: Entry) -> str:
    day = log.first_day(failure) or "an unknown day"
    said = f"The {failure.type or 'entry'} of {day} rules this out"
    said = f"This was tried on {day} and failed" if failure.type == "failure" else said
    said += f": {quoted(failure.headline, 100)}."
    result = shorten(outcome(log, failure), 200)
    return (
        f"{said} {'Result' if failure.type == 'failure' else 'Reason'}: {result}"
        if result
        else said
    )


_MOST_LISTED = 10


def find_entry(log: Log, text: str, but: Collection[Entry] = (), noun: str = "entry") -> Entry:
    """`text` is a headline or some of its words, with or without the date before it."""
    parsed = SUPERSEDES.match("supersedes: " + re.sub(r"^(?:#+|supersedes:)\s*", "", text.strip()))
    assert parsed, "the label is all that the pattern requires"
    day = parse_loosely(parsed["date"] or "")
    headline, _ = split_tag(parsed.string[parsed.end() :])
    terms, wanted = identifying_terms(headline), headline_key(headline)
    # An amended entry is shown under its first date, so that date has to name it too.
    dated = [*log.on(day), *(_last_copy(log, entry) for entry in log.on(day))] if day else []
    pool = [entry for entry in (dict.fromkeys(dated) if day else log.entries) if entry not in but]
    if parsed["date"] and not day:
        raise RefusedError(f"{quoted(parsed['date'])} is not a calendar date written as YYYY-MM-DD")
    fitting = (
        [entry for entry in pool if entry.text.identity.partition("|")[2] == wanted]
        or [entry for entry in pool if terms and terms <= entry.text.headline_terms]
        or (pool if day and not headline else [])
    )
    if len({entry.text.identity for entry in fitting}) != 1 and headline:
        phrase = re.compile(rf"(?<![a-z0-9]){re.escape(_plain(headline))}(?![a-z0-9])")
        fitting = [entry for entry in pool if phrase.search(_plain(entry.headline))] or fitting
    fitting = [*dict.fromkeys(_last_copy(log, entry) for entry in fitting)]
    if len({entry.text.identity for entry in fitting}) == 1:
        return fitting[0]
    if fitting:
        raise RefusedError(
            f"{quoted(text)} fits {len(fitting)} entries; add a word or the date:"
            + _listing(log, fitting)
        )
    near = [entry for entry in log.nearest(terms, day, _MOST_LISTED)[::-1] if entry not in but]
    near = near or pool or [entry for entry in log.entries if entry not in but]
    candidates = f"; the candidates are:{_listing(log, near)}" if near else "; the LOG has none"
    raise RefusedError(f"{quoted(text)} fits no {noun}{candidates}")


def _last_copy(log: Log, entry: Entry) -> Entry:
    """The entry's latest amended copy, which is the one that a user means."""
    while (later := log.successor(entry)) and log.original_of(later) is entry:
        entry = later
    return entry


def _plain(text: str) -> str:
    return " ".join(words.normal(text).casefold().replace("`", "").split())


def naming(question: str, noun: str, fits: Callable[[Log, Entry], object]) -> About:
    """Words that name an entry. An editor lets the user pick one of those that fit."""

    def offer(project: Project, _: Arguments) -> dict[str, str]:
        log = log_of(require_log(project))
        if found := {entry.citation: entry.type for entry in log.newest_first if fits(log, entry)}:
            return found
        raise RefusedError(f"the LOG has no {noun}")

    return About("Its headline, or some words of it.", ask=question, offer=offer, takes_words=True)


def _listing(log: Log, entries: Sequence[Entry]) -> str:
    shown = reversed(entries[-_MOST_LISTED:])
    return "".join(f"\n  {entry.citation}  ({log.state(entry)})" for entry in shown)
