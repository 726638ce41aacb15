"""What the BRIEF should list, how it differs from that, and which entries are ready to promote."""

from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.revisions import merge_base
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.secrets import without_secrets

from ..files import BRIEF_PATH
from ..model.brief import (
    CONSTRAINTS,
    DEAD_ENDS,
    RECENT,
    RECENT_DAYS,
    SECTIONS,
    Claim,
    Section,
    read_brief,
    unrecognized_texts,
)
from ..model.entry import Entry
from ..model.heading import TYPES
from ..model.log import Log
from ..model.reader import entry_cache, log_of
from ..model.whole import log_file
from .baseline import EarlierBrief, earlier_brief
from .claims import Citation, citations_of, plain, quoted_entry, with_reason


class Lag(NamedTuple):
    #: How many entries were appended since the BRIEF was built.
    newer: int = 0
    #: How many entries regenerating would add, remove or move.
    differing: int = 0


def cited_entry(citation: Citation) -> Entry | None:
    """A faulty line that plainly means an entry still counts as citing it."""
    return citation.nearest if citation.doubtful or citation.nearest_backs else citation.entry


@memoized
def lag_of(project: Project) -> Lag:
    source, folded = project.readable(project.root / BRIEF_PATH), log_file(project)
    if source is None or folded is None:
        return Lag()
    brief, log = read_brief(source.document), log_of(folded)
    listed = {(section, entry.text.identity): entry for section, entry in listed_entries(log)}
    cited = {
        (citation.claim.section, entry.text.identity)
        for citation in citations_of(project)
        if (entry := cited_entry(citation))
    }
    known = {identity for _, identity in cited}
    newer = {
        entry
        for entry in listed.values()
        if entry.day == brief.through and entry.text.identity not in known
    }
    for entry in log.newest_first if brief.through or brief.says_empty else ():
        if brief.through and age(entry, brief.through) >= 0:
            break
        newer.add(entry)
    return Lag(len(newer), len({identity for _, identity in listed.keys() ^ cited}))


@memoized
def entries_behind(project: Project) -> int:
    lag = lag_of(project)
    return lag.newer or lag.differing


def has_the_right_entries(project: Project, verbatim: bool) -> bool:
    """With `verbatim`, also in their own words."""
    source = project.readable(project.root / BRIEF_PATH)
    if source is None or entries_behind(project) or unrecognized_texts(source.document):
        return False
    return not verbatim or all(
        citation.entry and not citation.is_reworded for citation in citations_of(project)
    )


def _key(claim: Claim) -> tuple[object, ...]:
    return claim.section, claim.day, claim.label, plain(claim.text)


def _keys(document: Document) -> set[tuple[object, ...]]:
    return {*map(_key, read_brief(document).claims)}


@lru_cache(maxsize=64)
def _claims_in(generated: str) -> list[Claim]:
    """Most edits of the LOG leave what it generates as it was."""
    return read_brief(Document.of(generated)).claims


def _same_entries(one: Log, other: Log) -> bool:
    return len(one.entries) == len(other.entries) and all(
        a.text is b.text or (a.text.fingerprint, a.promoted) == (b.text.fingerprint, b.promoted)
        for a, b in zip(one.entries, other.entries, strict=True)
    )


def _briefs_of_this_log(project: Project, log: Log) -> Iterator[EarlierBrief]:
    for revision in filter(None, ["HEAD", merge_base(project)]):
        earlier = project.git.ask(earlier_brief, revision)
        if earlier and _same_entries(entry_cache(project.state).read(earlier.log), log):
            yield earlier


def hand_edits(source: Source) -> tuple[list[Citation], list[str]]:
    """The lines, and the other texts, that have changed while the LOG has not."""
    project, folded = source.project, log_file(source.project)
    if folded is None or project.git.repository is None:
        return [], []
    log, strict = log_of(folded), project.settings.strict_brief
    lines = (
        f"## {s.title}\n{fresh_line(entry, s, log, strict)}\n" for s, entry in listed_entries(log)
    )
    generated = {*map(_key, _claims_in("\n".join(lines)))}
    others = [
        citation for citation in citations_of(project) if _key(citation.claim) not in generated
    ]
    strays = unrecognized_texts(source.document)
    for earlier in _briefs_of_this_log(project, log) if others or strays else ():
        known, old_strays = _keys(earlier.brief), unrecognized_texts(earlier.brief)
        edited = [citation for citation in others if _key(citation.claim) not in known]
        added = [text for text in strays if text not in old_strays]
        if (edited or added) and earlier.is_cut_off:
            raise GitFailedError("this shallow clone lacks the commit that last changed the BRIEF")
        if edited or added:
            return edited, added
    return [], []


def is_listable(entry: Entry) -> bool:
    return bool(entry.day and entry.type in TYPES and entry.headline)


def _listable(log: Log) -> Iterator[Entry]:
    seen = set()
    for entry in log.newest_first:
        key = entry.text.identity, entry.type
        if key not in seen and is_listable(entry) and log.is_live(entry):
            seen.add(key)
            yield entry


def listable(log: Log) -> list[Entry]:
    """The live entries, newest first; of those with one date and headline, the newest."""
    return [*_listable(log)]


def age(entry: Entry, through: date | None) -> int:
    return (through - entry.day).days if through and entry.day else 0


def layout(log: Log, entries: list[Entry] | None = None) -> dict[Section, list[Entry]]:
    """Each section's entries, before its cap is applied."""
    entries, through = listable(log) if entries is None else entries, log.newest_day
    recent = [entry for entry in entries[: RECENT.cap] if age(entry, through) <= RECENT_DAYS]
    by_type = {
        section: [entry for entry in entries if entry.type in section.types] for section in SECTIONS
    }
    constraints = [entry for entry in by_type[CONSTRAINTS] if entry not in recent]
    return by_type | {RECENT: recent, CONSTRAINTS: constraints}


def claim_line(entry: Entry, section: Section | None, text: str) -> str:
    label = f"{entry.type}: " if section is RECENT else ""
    return f"- {entry.day} — {label}{without_secrets(text)}"


def fresh_line(entry: Entry, section: Section | None, log: Log, strict: bool) -> str:
    if section is DEAD_ENDS and not strict:
        line = claim_line(entry, section, with_reason(entry))
        # Headline and reason together could happen to read as another entry, or as overflow.
        claims = _claims_in(f"## {section.title}\n{line}")
        found = quoted_entry(claims[0], log) if claims else None
        if found and found.text.identity == entry.text.identity:
            return line
    return claim_line(entry, section, entry.headline)


@memoized
def listed_entries(log: Log) -> list[tuple[Section, Entry]]:
    """The lines that regenerating writes."""
    # Reading stops where every section is full, which in a long LOG is soon.
    found, enough = _listable(log), RECENT.cap + sum(section.cap for section in SECTIONS)
    newest = [*islice(found, enough)]
    sections = layout(log, newest)
    while any(len(sections[s]) < s.cap for s in SECTIONS if s is not RECENT) and (
        more := [*islice(found, len(newest))]
    ):
        sections = layout(log, newest := newest + more)
    return [
        (section, entry)
        for section, entries in sections.items()
        for entry in entries[: section.cap]
    ]


SETTLED_DAYS = 30
_MOST_CANDIDATES = 10
_YOUNG_ENTRIES_COMPARED = 150


def promotion_candidates(project: Project, log: Log) -> list[tuple[Entry, str]]:
    """The newest entries that look settled enough to promote, each with the reason."""
    found = []
    later_by_term: dict[str, list[Entry]] = {}
    facts = (
        entry for entry in log.newest_first if entry.text.heading.type in ("decision", "gotcha")
    )
    for rank, entry in enumerate(facts):
        if not entry.day or not log.is_live(entry):
            continue
        if (project.today - entry.day).days >= SETTLED_DAYS:
            found.append((entry, f"has been in force for {SETTLED_DAYS} days or more"))
        elif rank < _YOUNG_ENTRIES_COMPARED:
            if restating := _later_restatement(entry, later_by_term):
                found.append((entry, f"is restated by {restating.label}"))
            for term in entry.text.headline_terms:
                later_by_term.setdefault(term, []).append(entry)
        if len(found) == _MOST_CANDIDATES:
            break
    return found


def restated_by(log: Log) -> Entry | None:
    """The live decision or gotcha that the LOG's last entry says again."""
    last = log.entries[-1]
    by_term = {term: [last] for term in last.text.headline_terms}
    facts = (
        entry
        for entry in log.newest_first
        if entry.type in ("decision", "gotcha") and log.is_live(entry)
    )
    young = islice(facts, _YOUNG_ENTRIES_COMPARED)
    return next((entry for entry in young if _later_restatement(entry, by_term)), None)


def _later_restatement(entry: Entry, later_by_term: dict[str, list[Entry]]) -> Entry | None:
    terms = entry.text.headline_terms
    if len(terms) < 3:
        return None
    # An entry that has four fifths of the terms has one of the rarest fifth, or the next.
    postings = sorted((later_by_term.get(term, ()) for term in sorted(terms)), key=len)
    for posting in postings[: len(terms) // 5 + 1]:
        for later in islice(posting, 20):
            shared = terms & later.text.headline_terms
            if later.day != entry.day and len(shared) >= 0.8 * len(terms):
                return later
    return None
