"""A whole LOG: its entries, and what supersedes or answers which."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from enum import Enum, auto
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.entry import Entry, EntryText, Reference, identity_of
from worklog_lsp.formats.history.split import split_entries
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.results import RefusedError
from worklog_lsp.text import words
from worklog_lsp.text.document import Document, Span

# With more entries than this on a date, an index of words is cheaper than trying each.
_FEW = 32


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


class EntryCache(dict[tuple[str, ...], EntryText]):
    """Readings by their text, so that a keystroke reads only the entry that it changed."""

    def __missing__(self, lines: tuple[str, ...]) -> EntryText:
        text = self[lines] = EntryText(lines)
        return text

    def read(self, document: Document) -> "Log":
        if Log not in document.readings:
            entries = [Entry(self[text], n, column) for n, column, text in split_entries(document)]
            if len(self) > len(entries) + 500:
                self.clear()
                self.update((entry.text.lines, entry.text) for entry in entries)
            document.readings[Log] = Log(entries)
        log: Log = document.readings[Log]
        return log


def log_of(source: Source) -> "Log":
    return source.project.cache(EntryCache).read(source.document)


def log_source(project: Project) -> Source | None:
    return project.readable(project.root / paths.LOG)


def require_log(project: Project) -> Source:
    source = project.source(project.root / paths.LOG)
    if source is None:
        raise RefusedError(f"there is no {paths.LOG} here; `worklog-lsp log init` starts one")
    if source.content.fault and not source.content.readable:
        raise RefusedError(f"{paths.LOG} {source.content.fault.reason}")
    return source


class Log:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries

    def entry_at(self, line: int) -> Entry | None:
        index = bisect_right(self.entries, line, key=attrgetter("line"))
        return self.entries[index - 1] if index else None

    @cached_property
    def irregular(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.text.irregular or entry.column]

    @cached_property
    def undated(self) -> list[Entry]:
        return [entry for entry in self.irregular if entry.text.day is None]

    @cached_property
    def newest_first(self) -> list[Entry]:
        """The dated entries. Later in the file wins a tie."""
        dated = (
            [entry for entry in self.entries if entry.text.day] if self.undated else self.entries
        )
        return sorted(dated, key=attrgetter("text.day"))[::-1]

    @property
    def newest_day(self) -> date | None:
        return self.newest_first[0].day if self.newest_first else None

    @cached_property
    def _by_day(self) -> dict[date | None, list[Entry]]:
        days = defaultdict(list)
        for entry in self.entries:
            days[entry.text.day].append(entry)
        return days

    def on(self, day: date) -> Sequence[Entry]:
        return self._by_day.get(day, ())

    @cached_property
    def _by_identity(self) -> dict[str, Entry]:
        return {entry.text.identity: entry for entry in self.entries}

    @cached_property
    def duplicates(self) -> dict[str, list[Entry]]:
        """The entries that share a date and a headline."""
        if len(self._by_identity) == len(self.entries):
            return {}
        groups = defaultdict(list)
        for entry in self.entries:
            groups[entry.text.identity].append(entry)
        return {identity: group for identity, group in groups.items() if len(group) > 1}

    def named(self, identity: str) -> Sequence[Entry]:
        entry = self._by_identity.get(identity)
        return self.duplicates.get(identity) or ([entry] if entry else [])

    @cached_property
    def by_headline_term(self) -> dict[str, list[Entry]]:
        return _by_term(self.entries)

    @cached_property
    def failures_by_term(self) -> dict[str, list[Entry]]:
        return _by_term([entry for entry in self.entries if entry.text.heading.type == "failure"])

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
            key=lambda each: each[:2],
            reverse=True,
        )
        return [entry for _, _, entry in ranked[:most]]

    def resolve(self, entry: Entry, reference: Reference) -> Supersession:
        return Supersession(entry, reference, *self._fit(entry, reference))

    def _fit(self, entry: Entry, reference: Reference) -> tuple[Outcome, Sequence[Entry]]:
        day = reference.day
        if reference.date_span is None or not reference.headline:
            return Outcome.MALFORMED, ()
        if day is None:
            return Outcome.BAD_DATE, ()
        targets = [each for each in self.named(reference.identity)[:_FEW] if each is not entry]
        if not targets:
            if reference.identity == entry.text.identity:
                return Outcome.ITSELF, ()
            for each in self.with_terms(reference.terms, day):
                if each is not entry:
                    targets.append(each)
                if len(targets) > 8:
                    break
            if len({each.text.identity for each in targets}) > 1:
                return Outcome.AMBIGUOUS, targets
        if not targets and self.undated:
            # An entry whose date cannot be read has its own finding, and still counts.
            targets = [*self.named(identity_of(None, reference.headline))] or [
                each for each in self.undated[:_FEW] if reference.terms <= each.text.headline_terms
            ]
            targets = [each for each in targets if each is not entry]
        if not targets:
            itself = day == entry.text.day and reference.terms <= entry.text.headline_terms
            return (Outcome.ITSELF if itself and reference.terms else Outcome.UNKNOWN), ()
        later = entry.text.day is not None and day > entry.text.day
        return (Outcome.LATER if later else Outcome.RESOLVED), targets

    @cached_property
    def supersessions(self) -> list[Supersession]:
        superseding = [entry for entry in self.entries if entry.text.references]
        links = [self.resolve(e, reference) for e in superseding for reference in e.text.references]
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
        for entry in [entry for entry in self.entries if entry.text.answers]:
            for day in entry.text.answers:
                if question := self._question_meant(entry, day):
                    answered[question] = entry
        return answered

    def _question_meant(self, answer: Entry, day: date) -> Entry | None:
        questions = [
            e for e in self.on(day)[-200:] if e.type == "question" and e.order < answer.order
        ]
        if len(questions) < 2:
            return next(iter(questions), None)
        said = set(words.terms(" ".join([answer.headline, *answer.text.bullets])))
        shared = {each: len(said & each.text.headline_terms) for each in questions}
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

    def is_promoted(self, entry: Entry) -> bool:
        """An untagged twin, which a merge can leave, is promoted with its twin."""
        if twins := self.duplicates.get(entry.text.identity):
            return any(twin.promoted for twin in twins[:_FEW]) or entry.promoted
        return entry.promoted

    def is_live(self, entry: Entry) -> bool:
        retired = entry in self.superseded_by or entry in self.answered_by
        return not retired and not self.is_promoted(entry)

    def state(self, entry: Entry) -> str:
        """`live`, or why not."""
        if successor := self.successor(entry):
            verb = "superseded" if entry in self.superseded_by else "answered"
            return f"{verb} on {successor.day}" if successor.day else verb
        return "promoted" if self.is_promoted(entry) else "live"


def _by_term(entries: list[Entry]) -> dict[str, list[Entry]]:
    index = defaultdict(list)
    for entry in entries:
        for term in entry.text.headline_terms:
            index[term].append(entry)
    return index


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
    edges = _without_dead_ends({(b, a) for a, b in _without_dead_ends(edges)})
    return [
        link._replace(outcome=Outcome.CYCLE)
        if points_down(link) and (link.targets[-1], link.entry) in edges
        else link
        for link in links
    ]


def _without_dead_ends(edges: set[tuple[Entry, Entry]]) -> set[tuple[Entry, Entry]]:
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
