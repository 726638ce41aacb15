"""Finding the one entry that a user's words mean."""

import re
from collections.abc import Sequence

from worklog_lsp.formats.history.entry import SUPERSEDES, Entry, identifying_terms
from worklog_lsp.formats.history.heading import split_tag
from worklog_lsp.formats.history.log import Log
from worklog_lsp.results import RefusedError
from worklog_lsp.text.dates import parse_loosely
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.normalizing import headline_key

_MOST_LISTED = 10


def find_entry(log: Log, text: str, but: Sequence[Entry] = ()) -> Entry:
    """`text` is a headline or some of its words, with or without the date before it."""
    parsed = SUPERSEDES.match("supersedes: " + re.sub(r"^(?:#+|supersedes:)\s*", "", text.strip()))
    assert parsed, "the label is all that the pattern requires"
    day = parse_loosely(parsed["date"] or "")
    headline, _ = split_tag(parsed.string[parsed.end() :])
    terms, wanted = identifying_terms(headline), headline_key(headline)
    pool = [entry for entry in (log.on(day) if day else log.entries) if entry not in but]
    if parsed["date"] and not day:
        raise RefusedError(f"{quoted(parsed['date'])} is not a calendar date written as YYYY-MM-DD")
    fitting = (
        [entry for entry in pool if entry.text.identity.partition("|")[2] == wanted]
        or [entry for entry in pool if terms and terms <= entry.text.headline_terms]
        or (pool if day and not headline else [])
    )
    if len({entry.text.identity for entry in fitting}) == 1:
        return fitting[0]
    if fitting:
        raise RefusedError(f"{quoted(text)} fits {len(fitting)} entries:{_listing(log, fitting)}")
    near = log.nearest(terms, day, _MOST_LISTED)[::-1] or pool or log.entries
    candidates = f"; the candidates are:{_listing(log, near)}" if near else "; the LOG is empty"
    raise RefusedError(f"{quoted(text)} fits no entry{candidates}")


def _listing(log: Log, entries: Sequence[Entry]) -> str:
    shown = reversed(entries[-_MOST_LISTED:])
    return "".join(f"\n  {entry.citation}  ({log.state(entry)})" for entry in shown)
