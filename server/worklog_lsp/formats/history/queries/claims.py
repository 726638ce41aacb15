"""Which LOG entry each BRIEF line stands for."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from worklog_lsp.project.snapshot import Project
from worklog_lsp.text import words
from worklog_lsp.text.blocks import MAX_LINE_LENGTH
from worklog_lsp.text.memo import memoized, memoized_latest
from worklog_lsp.text.normalizing import normalized_text, unwrapped
from worklog_lsp.text.redactions import is_redaction
from worklog_lsp.text.secrets import secret_named, without_secrets

from ..files import BRIEF_PATH
from ..model.brief import RECENT, Claim, Section, read_brief
from ..model.entry import Entry
from ..model.entry_text import identity_of
from ..model.heading import TYPES
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import log_file
from .wording import alteration, new_tokens, support

Scored = tuple[float, Entry]

_MOST_CANDIDATES = 60
_MOST_COLONS_IN_A_HEADLINE = 20
_support = lru_cache(maxsize=4096)(support)


# How much support backs a claim. A BRIEF gives each entry one line in a section, so a line is
# believed more readily when it fills the place of an entry that no other line there stands for.
BACKED = 0.65
BACKED_IN_VACANT_PLACE = 0.42
DOUBTFUL_IN_VACANT_PLACE = 0.2


class Citation(NamedTuple):
    claim: Claim
    #: The entry of the claim's date that backs it.
    entry: Entry | None
    alteration: str = ""
    #: Without such an entry: the closest one, and whether that would back it if the dates agreed.
    nearest: Entry | None = None
    nearest_backs: bool = False
    #: It could be `nearest` in quite other words.
    doubtful: bool = False

    @property
    def label(self) -> str:
        """The type that the line gives, unless that is just how its entry's headline begins."""
        copies = self.entry and self.claim.wording in (self.entry.headline, with_reason(self.entry))
        return "" if copies else self.claim.label

    @property
    def is_reworded(self) -> bool:
        return self.entry is not None and not is_copy(self.claim, self.entry)


def is_copy(claim: Claim, entry: Entry) -> bool:
    """It is the entry's headline, with or without its reason, however it was formatted."""
    if claim.unlabelled in (entry.headline, with_reason(entry)) and not secret_named(claim.wording):
        return True
    originals = {
        entry.headline,
        without_secrets(entry.headline),
        without_secrets(with_reason(entry)),
    }
    written = {claim.wording, claim.unlabelled, claim.text}
    return bool(originals & written or {*map(plain, originals)} & {*map(plain, written)})


@lru_cache(maxsize=512)
def plain(text: str) -> str:
    """Without formatting, a capital at its start or a full stop at its end."""
    text = unwrapped([normalized_text(text)]).rstrip(".。")
    return text[:1].lower() + text[1:]


def with_reason(entry: Entry) -> str:
    """The headline, and the first bullet as its reason."""
    reason = next(iter(entry.text.reasons), "")
    fits = reason and len(reason) + len(entry.headline) < MAX_LINE_LENGTH // 2
    return f"{entry.headline}: {reason}" if fits else entry.headline


@memoized_latest
def cite(log: Log, claims: Sequence[Claim], strict: bool) -> list[Citation]:
    ranked = {claim: _ranked(claim, log, strict) for claim in claims}
    taken: set[tuple[Section | None, Entry]] = set()
    citations = {}
    for claim in sorted(claims, key=lambda c: ranked[c][0][0] if ranked[c] else 0, reverse=True):
        vacant = [
            (score, entry)
            for score, entry in ranked[claim]
            if _suits(claim, entry) and (claim.section, entry) not in taken
        ]
        backers = [pair for pair in ranked[claim][:1] if pair[0] >= BACKED]
        backers += [pair for pair in vacant if pair[0] >= BACKED_IN_VACANT_PLACE]
        if backers:
            entry = backers[0][1]
            taken.add((claim.section, entry))
            changed = "" if is_copy(claim, entry) else _alteration(claim, entry)
            citations[claim] = Citation(claim, entry, changed)
        else:
            citations[claim] = _unbacked(claim, log, strict, ranked[claim], vacant)
    return [citations[claim] for claim in claims]


def is_unredacted(claim: Claim, entry: Entry) -> bool:
    return any(is_redaction([claim.text], [text]) for text in (entry.headline, with_reason(entry)))


def _alteration(claim: Claim, entry: Entry) -> str:
    if is_unredacted(claim, entry):
        return "still has the words that were redacted in its entry"

    return alteration(claim.text, entry.text)


def _unbacked(
    claim: Claim, log: Log, strict: bool, of_date: list[Scored], vacant: list[Scored]
) -> Citation:
    terms = frozenset(words.terms(claim.text))
    others = [entry for entry in _sharing_rare_terms(terms, log) if entry.day != claim.day]
    elsewhere = _scored(claim, log, others, strict)
    if elsewhere and elsewhere[0][0] >= (BACKED if of_date else BACKED_IN_VACANT_PLACE + 0.1):
        return Citation(claim, None, nearest=elsewhere[0][1], nearest_backs=True)
    if vacant and vacant[0][0] >= DOUBTFUL_IN_VACANT_PLACE:
        entry = vacant[0][1]
        return Citation(claim, None, nearest=entry, doubtful=not new_tokens(claim.text, entry.text))
    closest = [*of_date, *elsewhere, *((0, entry) for entry in islice(log.newest_first, 1))]
    return Citation(claim, None, nearest=closest[0][1] if closest else None)


def _in_section(claim: Claim, entry: Entry) -> bool:
    return claim.section is None or entry.type in claim.section.types


def _suits(claim: Claim, entry: Entry) -> bool:
    return entry.type not in TYPES or (
        _in_section(claim, entry) and claim.label in ("", entry.type)
    )


def _fit(claim: Claim, log: Log, entry: Entry) -> int:
    """Between entries that are equally close, the line is taken to mean the one that suits it."""
    return log.is_live(entry) + _suits(claim, entry) + (entry.type in TYPES)


def _ranked(claim: Claim, log: Log, strict: bool) -> list[Scored]:
    """The entries of the claim's date, best first. One that it quotes scores above 1."""
    if claim.day and (entry := quoted_entry(claim, log)):
        return [(2, entry)]
    return _scored(claim, log, _candidates(claim, frozenset(words.terms(claim.text)), log), strict)


def quoted_entry(claim: Claim, log: Log) -> Entry | None:
    """The entry whose headline the claim copies, alone or with its first bullet."""
    found = [
        entry
        for text in (claim.wording, claim.unlabelled, claim.text)
        for entry in log.named(identity_of(claim.day, text.strip()))
        if entry.headline
    ]
    for colon in islice(re.finditer(": ", claim.wording), _MOST_COLONS_IN_A_HEADLINE + 1):
        named = log.named(identity_of(claim.day, claim.wording[: colon.start()]))
        found += [
            entry for entry in named if words.key(with_reason(entry)) == words.key(claim.wording)
        ]

    def rank(entry: Entry) -> tuple[object, ...]:
        copies = (
            [f"{entry.type}: {entry.headline}"]
            if claim.section is RECENT
            else [entry.headline, with_reason(entry)]
        )
        is_exact = claim.wording in copies
        return is_exact, _in_section(claim, entry), _fit(claim, log, entry), entry.order

    return max(found, key=rank, default=None)


def _candidates(claim: Claim, terms: frozenset[str], log: Log) -> Sequence[Entry]:
    if claim.day is None:
        return ()
    pool = [*log.on(claim.day), *log.undated]
    if len(pool) > _MOST_CANDIDATES:
        pool.sort(key=lambda entry: len(terms & entry.text.headline_terms), reverse=True)
    return pool[:_MOST_CANDIDATES]


def _sharing_rare_terms(terms: frozenset[str], log: Log) -> list[Entry]:
    postings = sorted((log.by_headline_term.get(term, ()) for term in sorted(terms)), key=len)
    pool = {entry for posting in [*filter(None, postings)][:5] for entry in posting[-10:]}
    return sorted(pool, key=lambda entry: (len(terms & entry.text.headline_terms), entry.order))[
        -8:
    ]


def _scored(claim: Claim, log: Log, pool: Sequence[Entry], strict: bool) -> list[Scored]:
    def score(entry: Entry) -> float:
        value = min(_support(claim.text, entry.text), 1)
        if not strict:
            return value
        said = words.all_words(claim.text)
        literal = said and said <= words.all_words(entry.headline)
        return max(value, BACKED) if literal else value * DOUBTFUL_IN_VACANT_PLACE * 0.99

    def rank(scored: Scored) -> tuple[float, int]:
        return scored[0] + 0.04 * _fit(claim, log, scored[1]), scored[1].line

    return sorted(((score(entry), entry) for entry in pool), key=rank, reverse=True)


@memoized
def citations_of(project: Project) -> list[Citation]:
    """Each claim of the project's BRIEF, held against its LOG."""
    brief, log = project.readable(project.root / BRIEF_PATH), log_file(project)
    if brief is None or log is None:
        return []
    return cite(log_of(log), read_brief(brief.document).claims, project.settings.strict_brief)
