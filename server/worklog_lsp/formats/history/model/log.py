"""A whole LOG: its entries, and what supersedes or answers which."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from datetime import date
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.document import Span

from .entry import Entry
from .entry_text import AMENDED, EntryText, Reference, identity_of

# With more entries than this on a date, an index of words is cheaper than trying each.
_FEW = 32
_LINE, _traits, _terms = map(attrgetter, ("line", "traits", "headline_terms"))
_Keys = Callable[[EntryText], Collection[object]]


class Outcome(Enum):
    RESOLVED = auto()
    MALFORMED = auto()
    BAD_DATE = auto()
    UNKNOWN = auto()
    AMBIGUOUS = auto()
    ITSELF = auto()
    LATER = auto()
    CYCLE = auto()


class Supersession(NamedTuple):
    """A `supersedes:` line of `entry`, and the entries that it fits."""

    entry: Entry
    reference: Reference
    outcome: Outcome
    targets: Sequence[Entry] = ()

    @property
    def span(self) -> Span:
        return self.entry.place(self.reference.span)


class Log:
    def __init__(self, entries: list[Entry], mid_line: Sequence[Entry] = ()) -> None:
        self.entries = entries
        self.memo: dict[object, Any] = {}
        #: Those that were begun in the middle of a line.
        self._mid_line = mid_line
        self._indexes: dict[_Keys, dict[Any, list[Entry]]] = {}
        #: By entry, each `supersedes:` line as resolved before cycles are looked for.
        self._resolved: dict[Entry, list[Supersession]] = {}

    def replacing(self, start: int, stop: int, added: list[Entry]) -> "Log":
        """A LOG with some entries exchanged, which keeps what is known about the others."""
        log = Log([*self.entries[:start], *added, *self.entries[stop:]])
        removed = {*self.entries[start:stop]}
        for keys, old in self._indexes.items():
            index = log._indexes[keys] = dict(old)
            for key in {key for entry in [*removed, *added] for key in keys(entry.text)}:
                group = [entry for entry in index.pop(key, ()) if entry not in removed]
                place = bisect_left(group, added[0].line, key=_LINE) if added else 0
                group[place:place] = [entry for entry in added if key in keys(entry.text)]
                index.update({key: group} if group else {})
        days = {entry.day for entry in [*removed, *added]}
        if None not in days:
            log._resolved = {
                entry: links
                for entry, links in self._resolved.items()
                if entry not in removed and len(links) == 1 and links[0].reference.day not in days
                # Whether a loose fit holds also depends on the entries of other dates.
                if all(links[0].reference.terms <= t.text.headline_terms for t in links[0].targets)
            }
        return log

    def _index(self, keys: _Keys) -> dict[Any, list[Entry]]:
        """The entries by each of their keys, in the order of the file."""
        if keys not in self._indexes:
            index = defaultdict(list)
            for entry in self.entries:
                for key in keys(entry.text):
                    index[key].append(entry)
            self._indexes[keys] = dict(index)
        return self._indexes[keys]

    def _having(self, trait: str) -> list[Entry]:
        return self._index(_traits).get(trait, [])

    def entry_at(self, line: int) -> Entry | None:
        index = bisect_right(self.entries, line, key=_LINE)
        return self.entries[index - 1] if index else None

    @property
    def irregular(self) -> list[Entry]:
        found = self._having("irregular")
        if self._mid_line:
            return sorted({*found, *self._mid_line}, key=attrgetter("line", "column"))
        return found

    @cached_property
    def undated(self) -> list[Entry]:
        return self._index(_days).get(None, [])

    @cached_property
    def _dates(self) -> list[date]:
        return sorted(filter(None, self._index(_days)), reverse=True)

    @property
    def newest_first(self) -> Iterator[Entry]:
        """The dated entries. Later in the file wins a tie."""
        return (entry for day in self._dates for entry in reversed(self.on(day)))

    @property
    def newest_day(self) -> date | None:
        return next(iter(self._dates), None)

    def on(self, day: date) -> Sequence[Entry]:
        return self._index(_days).get(day, ())

    @cached_property
    def duplicates(self) -> dict[str, list[Entry]]:
        """The entries that share a date and a headline."""
        groups = self._index(_identities)
        if len(groups) == len(self.entries):
            return {}
        return {identity: group for identity, group in groups.items() if len(group) > 1}

    def named(self, identity: str) -> Sequence[Entry]:
        return self._index(_identities).get(identity, ())

    @property
    def by_headline_term(self) -> dict[str, list[Entry]]:
        return self._index(_terms)

    @property
    def failures_by_term(self) -> dict[str, list[Entry]]:
        return self._index(_failure_terms)

    @property
    def live_failures(self) -> list[Entry]:
        retired = self.superseded_by
        return [entry for entry in self._having("failure") if entry not in retired]

    @property
    def tagged_as_promoted(self) -> list[Entry]:
        return self._having("promoted")

    @property
    def naming_code(self) -> list[Entry]:
        """The entries that name code and still hold. A promoted entry still holds."""
        return [entry for entry in self._having("naming code") if not self.successor(entry)]

    @property
    def by_name(self) -> dict[str, list[Entry]]:
        """The entries, by each path that they may name."""
        return self._index(_names)

    def with_terms(self, terms: frozenset[str], day: date | None) -> Iterator[Entry]:
        """The entries of a date (of any, for None) whose headline has all of the terms."""
        pool = self.on(day) if day else self.entries
        if len(pool) > _FEW:
            pool = min([pool, *(self.by_headline_term.get(term, ()) for term in terms)], key=len)
        for entry in pool if terms else ():
            if terms <= entry.text.headline_terms and day in (None, entry.text.day):
                yield entry

    def nearest(self, terms: frozenset[str], day: date | None, most: int = 3) -> list[Entry]:
        """The entries whose headline shares at least half of the terms, best first."""
        postings = sorted((self.by_headline_term.get(term, ()) for term in sorted(terms)), key=len)
        pool = {entry for posting in postings[:6] for entry in posting[-_FEW // 2 :]}
        pool.update(self.on(day)[:_FEW] if day else ())
        ranked = sorted(
            (
                (shared + 0.5 * (entry.text.day == day), entry.order, entry)
                for entry in pool
                if 2 * (shared := len(terms & entry.text.headline_terms)) >= max(len(terms), 1)
            ),
            key=lambda pair: pair[:2],
            reverse=True,
        )
        return [entry for _, _, entry in ranked[:most]]

    def resolve(self, entry: Entry, reference: Reference) -> Supersession:
        fit = self._fit(entry, reference)
        if fit[0] is Outcome.UNKNOWN and (shorter := reference.without_paths()):
            fit = self._fit(entry, shorter)
        return Supersession(entry, reference, *fit)

    def _fit(self, entry: Entry, reference: Reference) -> tuple[Outcome, Sequence[Entry]]:
        day = reference.day
        if reference.date_span is None or not reference.headline:
            return Outcome.MALFORMED, ()
        if day is None:
            return Outcome.BAD_DATE, ()
        targets = [other for other in self.named(reference.identity)[:_FEW] if other is not entry]
        if not targets:
            if reference.identity == entry.text.identity:
                return Outcome.ITSELF, ()
            for other in self.with_terms(reference.terms, day):
                if other is not entry:
                    targets.append(other)
                if len(targets) > 8:
                    break
            targets = targets or self._loose_fits(entry, reference, day)
            if len({target.text.identity for target in targets}) > 1:
                return Outcome.AMBIGUOUS, targets
        if not targets and self.undated:
            # An entry whose date cannot be read has its own finding, and still counts.
            targets = [*self.named(identity_of(None, reference.headline))] or [
                other
                for other in self.undated[:_FEW]
                if reference.terms <= other.text.headline_terms
            ]
            targets = [target for target in targets if target is not entry]
        if not targets:
            itself = day == entry.text.day and reference.terms <= entry.text.headline_terms
            return (Outcome.ITSELF if itself and reference.terms else Outcome.UNKNOWN), ()
        # Dates come from several time zones, so the order in the file decides.
        later = entry.day is not None and day > entry.day and targets[0].line > entry.line
        return (Outcome.LATER if later else Outcome.RESOLVED), targets

    def _loose_fits(self, entry: Entry, reference: Reference, day: date) -> list[Entry]:
        """The entries of that date that it shortens in other word forms, or with one other word."""
        others = [other for other in self.on(day)[:_FEW] if other is not entry]
        if fits := [
            other for other in others if words.shortens(reference.headline, other.headline)
        ]:
            return fits
        terms = reference.terms
        near = [
            other for other in others if 2 * len(terms & other.text.headline_terms) >= len(terms)
        ]
        if len(near) != 1 or len(terms) < 3 or next(self.with_terms(terms, None), None):
            return []
        absent = terms - near[0].text.headline_terms
        return near if len(absent) == 1 and not any(map(words.is_number, absent)) else []

    @cached_property
    def supersessions(self) -> list[Supersession]:
        links = []
        for entry in self._having("superseding"):
            if entry not in self._resolved:
                self._resolved[entry] = [
                    self.resolve(entry, reference) for reference in entry.text.references
                ]
            links += self._resolved[entry]
        return _with_cycles_marked(links)

    @cached_property
    def superseded_by(self) -> dict[Entry, list[Supersession]]:
        """Oldest superseder first."""
        found: dict[Entry, list[Supersession]] = {}
        for link in self.supersessions:
            if link.outcome is Outcome.RESOLVED:
                for target in link.targets:
                    found.setdefault(target, []).append(link)
        for links in found.values():
            if len(links) > 1:
                links.sort(key=lambda link: link.entry.order)
        return found

    def supersessions_of(self, entry: Entry) -> list[Supersession]:
        links = self.supersessions
        stop = bisect_right(links, entry.line, key=attrgetter("entry.line"))
        nearby = links[max(stop - len(entry.text.references) - 4, 0) : stop]
        return [link for link in nearby if link.entry is entry]

    @cached_property
    def answered_by(self) -> dict[Entry, Entry]:
        answered = {}
        for entry in self._having("answering"):
            for day in entry.text.answers:
                if question := self._question_meant(entry, day):
                    answered[question] = entry
        return answered

    def _question_meant(self, answer: Entry, day: date) -> Entry | None:
        questions = [
            entry
            for entry in self.on(day)[-200:]
            if entry.type == "question" and entry.precedes(answer)
        ]
        if len(questions) < 2:
            return next(iter(questions), None)
        said = set(words.terms(" ".join([answer.headline, *answer.text.bullets])))
        shared = {question: len(said & question.text.headline_terms) for question in questions}
        best, second = sorted(questions, key=shared.__getitem__, reverse=True)[:2]
        return best if shared[best] > shared[second] else None

    def earlier_superseder(self, link: Supersession) -> Entry | None:
        """The other entry that superseded the link's target first."""
        links = self.superseded_by.get(link.targets[0]) if link.targets else None
        first = links[0].entry if links else link.entry
        return first if first.text.identity != link.entry.text.identity else None

    def successor(self, entry: Entry) -> Entry | None:
        """The first entry that superseded or answered this one."""
        links = self.superseded_by.get(entry)
        return links[0].entry if links else self.answered_by.get(entry)

    def original_of(self, entry: Entry) -> Entry | None:
        """The entry that this one amends. 0.3.0 left no mark, and changed only the paths."""
        links = self.supersessions_of(entry) if entry.text.references else []
        old = links[0].targets[0] if links and links[0].outcome is Outcome.RESOLVED else entry
        is_copy = entry.headline.startswith(old.headline) and old.text.bullets == entry.text.bullets
        is_copy = is_copy or AMENDED in map(str.strip, entry.text.lines)
        return old if is_copy and old.line < entry.line else None

    def first_day(self, entry: Entry) -> date | None:
        while original := self.original_of(entry):
            entry = original
        return entry.day

    def is_promoted(self, entry: Entry) -> bool:
        """An untagged twin, which a merge can leave, is promoted with its twin."""
        if twins := self.duplicates.get(entry.text.identity):
            return any(twin.promoted for twin in twins[:_FEW]) or entry.promoted
        return entry.promoted

    def is_live(self, entry: Entry) -> bool:
        retired = entry in self.superseded_by or entry in self.answered_by
        return not retired and not self.is_promoted(entry)

    @cached_property
    def maybe_retired(self) -> set[Entry]:
        """The entries that may not be live. All the others are."""
        twins = (entry for group in self.duplicates.values() for entry in group)
        return {*self.superseded_by, *self.answered_by, *self._having("promoted"), *twins}

    def state(self, entry: Entry) -> str:
        """`live`, or why not."""
        if successor := self.successor(entry):
            verb = "superseded" if entry in self.superseded_by else "answered"
            return f"{verb} on {successor.day}" if successor.day else verb
        return "promoted" if self.is_promoted(entry) else "live"


def _days(text: EntryText) -> tuple[date | None]:
    return (text.day,)


def _identities(text: EntryText) -> tuple[str]:
    return (text.identity,)


def _names(text: EntryText) -> frozenset[str]:
    return text.arrow_names | text.code_names


def _failure_terms(text: EntryText) -> Collection[str]:
    return text.headline_terms if text.heading.type == "failure" else ()


def _with_cycles_marked(links: list[Supersession]) -> list[Supersession]:
    """Every cycle has a link that points down the file; that one is marked."""

    def points_down(link: Supersession) -> bool:
        return link.outcome is Outcome.RESOLVED and link.targets[-1].line > link.entry.line

    if not any(map(points_down, links)):
        return links
    edges = {
        (link.entry, target)
        for link in links
        if link.outcome is Outcome.RESOLVED
        for target in link.targets
    }
    edges = _edges_on_cycles({(b, a) for a, b in _edges_on_cycles(edges)})
    return [
        link._replace(outcome=Outcome.CYCLE)
        if points_down(link) and (link.targets[-1], link.entry) in edges
        else link
        for link in links
    ]


def _edges_on_cycles(edges: set[tuple[Entry, Entry]]) -> set[tuple[Entry, Entry]]:
    leaving = Counter(source for source, _ in edges)
    sources = defaultdict(list)
    for source, target in edges:
        sources[target].append(source)
    dead = [target for target in sources if not leaving[target]]
    for target in dead:
        for source in sources[target]:
            leaving[source] -= 1
            if not leaving[source]:
                dead.append(source)
    return {edge for edge in edges if leaving[edge[1]]}


def chain_after(log: Log, entry: Entry) -> Iterator[Entry]:
    """What superseded the entry, then what superseded that."""
    seen = {entry}
    while (links := log.superseded_by.get(entry)) and (entry := links[0].entry) not in seen:
        seen.add(entry)
        yield entry
