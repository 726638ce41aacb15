"""Comparing a LOG with its committed entries: what is new, and what changed that must not."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.revisions import merge_base
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text import words
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.normalizing import headline_key, normalized_heading, unwrapped
from worklog_lsp.text.pairing import paired

from ..model.attempts import attempted_entries, subsections
from ..model.entry import Entry
from ..model.entry_text import EntryText
from ..model.heading import TYPES
from ..model.log import Log, Outcome, Supersession
from ..model.reader import entry_cache, log_of
from .baseline import (
    Baseline,
    Committed,
    base_baseline,
    earlier_fingerprints,
    earlier_texts,
    first_fingerprints,
    head_baseline,
)
from .merge_losses import damage_since

_MOST_CANDIDATES = 50


class EntryEdit(NamedTuple):
    """A committed entry, and what stands for it now, if anything does."""

    then: Committed
    now: Entry | None
    baseline: Baseline


class Comparison(NamedTuple):
    edits: list[EntryEdit]
    #: The same for the text below subheadings, which is in no entry's body.
    subsections: list[EntryEdit]
    new: list[Entry]
    merging: bool
    #: Why the committed entries are not all known.
    gap: str


@memoized
def comparison_of(source: Source) -> Comparison | None:
    """None without git or before the first commit."""
    project = source.project
    head = project.git.ask(head_baseline)
    if head is None:
        return None
    edits, new = _Comparer(source, head).compare()
    below = [*_subsection_edits(source, head)]
    if base := base_baseline(project):
        below = below or [*_subsection_edits(source, base)]
    for further in (_Comparer(source, base).compare()[0] if base else [], _merge_losses(source)):
        reported = {edit.then.entry.text.identity for edit in edits}
        redacted = [edit.then.entry for edit in edits if edit.then.entry.text.redactions]
        edits += [
            edit
            for edit in further
            if edit.then.entry.text.identity not in reported
            if not any(entry.text.redacts(edit.then.entry.text) for entry in redacted)
        ]
    return Comparison(edits, below, new, head.merging, head.gap)


def _merge_losses(source: Source) -> list[EntryEdit]:
    """The entries that a merge on this branch has damaged, and that nobody has repaired."""
    log, base, found = log_of(source), merge_base(source.project), {}
    try:
        damages = source.project.git.ask(damage_since, base) or []
    except GitFailedError:
        # A partial clone may lack the LOG's older texts, which only `--base` asks for.
        if base:
            raise
        return []
    # Where both sides wrote one heading, each side's text is a sound one.
    sound = {damage.before.fingerprint for damage in damages}
    for damage in damages:
        changed = (
            entry
            for entry in log.named(damage.before.identity)
            if entry.text.fingerprint not in sound
        )
        for now in (entry for entry in changed if damage.remains_in(entry.text)):
            old = Entry(damage.before, 0, 0)
            baseline = Baseline(f"the commit before {damage.commit}", [])
            # The oldest damage comes last, and has the text that was first written.
            found[now] = EntryEdit(Committed(old, Log([old])), now, baseline)
    return [*found.values()]


def _subsection_edits(source: Source, baseline: Baseline) -> Iterator[EntryEdit]:
    document = baseline.merge_result or baseline.sides[0]
    log = entry_cache(source.project.state).read(document)
    # What stands above the first entry is the LOG's preamble.
    olds = [subsection for subsection in subsections(document) if log.entry_at(subsection.line)]
    now = subsections(source.document) if olds else []
    bodies = {unwrapped(subsection.text.normalized_body) for subsection in now}
    changed = [old for old in olds if unwrapped(old.text.normalized_body) not in bodies]
    # A line that is meant as an entry has a finding, and so may be repaired.
    faulty = [attempt.line for attempt in attempted_entries(document, log)] if changed else []
    known = {old.text.fingerprint for old in olds}
    for old in changed:
        free = [subsection for subsection in now if subsection.text.fingerprint not in known]
        if not any(old.line <= n < old.stop for n in faulty) and not any(
            subsection.text.redacts(old.text) for subsection in free
        ):
            same = (
                subsection
                for subsection in free
                if subsection.text.normalized_heading == old.text.normalized_heading
            )
            yield EntryEdit(Committed(old, log), next(same, None), baseline)


def before_redaction(source: Source, entry: Entry) -> list[EntryText]:
    """The entry as recent commits have it, with words that have been redacted since."""
    head = source.project.git.ask(head_baseline)
    committed = head.entries(entry_cache(source.project.state)) if head else {}
    olds = (text for text in [*committed, *earlier_texts(source.project)] if text.day == entry.day)
    return [text for text in olds if entry.text.redacts(text)]


def last_settled(source: Source) -> Entry | None:
    """The last committed entry that no merge can move. New entries belong below it."""
    head = source.project.git.ask(head_baseline)
    movable = head.pending(entry_cache(source.project.state)) if head else set()
    new = {*new_entries(source)}
    settled = (entry for entry in reversed(log_of(source).entries) if entry not in new)
    return next((entry for entry in settled if entry.text.identity not in movable), None)


@memoized
def new_entries(source: Source) -> list[Entry]:
    """The entries that may still be changed."""
    if comparison := comparison_of(source):
        return comparison.new
    return [*log_of(source).on(source.project.today)]


class _Comparer:
    def __init__(self, source: Source, baseline: Baseline) -> None:
        self.project = source.project
        self.baseline = baseline
        self.log = log_of(source)
        baseline.share_with(source.document)
        self.committed = baseline.entries(entry_cache(self.project.state))
        #: The entries that no committed one accounts for yet, in order.
        self.unmatched = {
            entry: None for entry in self.log.entries if entry.text not in self.committed
        }

    def compare(self) -> tuple[list[EntryEdit], list[Entry]]:
        gone = []
        # With no twins, and as many entries accounted for as were committed, none can be absent.
        if self.log.duplicates or len(self.log.entries) - len(self.unmatched) < len(self.committed):
            absent = dict(self.committed)
            for entry in self.log.entries:
                absent.pop(entry.text, None)
            gone = [*absent.values()]
        edits = []
        changed = [old for old in gone if not self._unchanged(old) and not self._redacted(old)]
        for old, now in self._paired(changed):
            if now is None or not self._is_allowed_change(old, now):
                edits.append(EntryEdit(old, now, self.baseline))
        return edits, [*self.unmatched]

    def _unchanged(self, old: Committed) -> Entry | None:
        text = old.entry.text
        was_twin = text.identity in old.log.duplicates
        for entry in self.log.named(text.identity)[:_MOST_CANDIDATES]:
            covers_twin = was_twin and {*text.normalized_body} <= {*entry.text.normalized_body}
            if covers_twin or entry.text.fingerprint == text.fingerprint:
                self.unmatched.pop(entry, None)
                return entry
        return None

    def _with_redactions(self, old: Entry) -> list[Entry]:
        """The entries that could be this one with words taken out."""
        pool = self.log.on(old.day) if old.day else self.log.undated
        return [entry for entry in pool if entry in self.unmatched and entry.text.redactions]

    def _redacted(self, old: Committed) -> bool:
        twins = (twin for twin in self.log.named(old.entry.text.identity) if twin.text.redactions)
        for entry in [*self._with_redactions(old.entry), *twins]:
            if entry.text.redacts(old.entry.text):
                self.unmatched.pop(entry, None)
                return True
        return False

    def _paired(self, changed: list[Committed]) -> list[tuple[Committed, Entry | None]]:
        """Each changed entry with what became of it, going by the surest sign first."""
        pairs = paired([old.entry for old in changed], self.unmatched, _identity, _headline, _body)
        for now in pairs.values():
            del self.unmatched[now]
        for old in (committed.entry for committed in changed if committed.entry not in pairs):
            if alike := self._most_similar(old):
                pairs[old] = alike
                self.unmatched.pop(alike, None)
        return [(old, pairs.get(old.entry)) for old in changed]

    def _most_similar(self, old: Entry) -> Entry | None:
        if fused_into := self.log.named(old.text.identity):
            return fused_into[0]
        pool = [*self.log.on(old.day)[:_MOST_CANDIDATES]] if old.day else []
        pool += self.log.irregular[:_MOST_CANDIDATES]
        candidates = [entry for entry in pool if entry in self.unmatched]
        if not candidates:
            return None
        said = words.all_words(" ".join(old.lines)[old.text.heading.headline_start :])

        def similarity(entry: Entry) -> float:
            other = words.all_words(" ".join(entry.lines)[entry.text.heading.headline_start :])
            return len(said & other) / max(len(said), len(other), 1)

        best = max(candidates, key=similarity)
        return best if similarity(best) >= 0.5 else next(iter(self._with_redactions(old)), None)

    def _is_allowed_change(self, old: Committed, now: Entry) -> bool:
        if self._heading_is_intact(old, now) and (
            self._body_is_intact(old, now) or self._was_split_in_two(old, now)
        ):
            return True
        # A partial clone may lack the older texts. The entry has changed all the same.
        with suppress(GitFailedError):
            return self.baseline.allows_undo and (
                now.text.fingerprint in earlier_fingerprints(self.project)
                or now.text.fingerprint in first_fingerprints(self.project, old.entry)
            )
        return False

    def _heading_is_intact(self, old: Committed, now: Entry) -> bool:
        """Only the pieces of a heading that have a finding may change."""
        then, heading = old.entry.text.heading, now.text.heading
        date_is_faulty = then.day is None or (then.day - self.project.today).days > 1
        if (heading.day != then.day and not date_is_faulty) or (
            heading.type != then.type and then.type in TYPES
        ):
            return False
        identity = old.entry.text.identity
        if identity in old.log.duplicates or self._is_twin_from_merge(old):
            return True
        if then.faults:
            return words.all_words(then.headline) - {heading.type} <= words.all_words(
                heading.headline
            )
        return normalized_heading(then.headline) == normalized_heading(heading.headline)

    def _is_twin_from_merge(self, old: Committed) -> bool:
        """Both sides added this heading, so one of the two has to be reworded."""
        others = self.log.named(old.entry.text.identity)
        return bool(self.baseline.ancestor) and any(
            other.text in self.committed for other in others
        )

    def _body_is_intact(self, old: Committed, now: Entry) -> bool:
        """A `supersedes:` line with a finding may be replaced, and go if it retires nothing."""
        then, body = old.entry.text, [*now.text.normalized_body]
        lines_then, lines_now = dict(then.numbered_body), dict(now.text.numbered_body)
        written = [lines_now[reference.span.line] for reference in now.text.references]
        replacements = [line for line in written if line not in then.normalized_body]
        faulty = []
        for reference in then.references:
            line = lines_then[reference.span.line]
            links = old.log.resolve(old.entry, reference), self.log.resolve(now, reference)
            has_finding = _has_finding(old.log, links[0]) or _has_finding(self.log, links[1])
            if line in written or not has_finding:
                continue
            if replacements:
                body.remove(replacements.pop(0))
            elif links[0].outcome is Outcome.RESOLVED and not _is_in_cycle(old.log, old.entry):
                return False
            faulty.append(line)
        expected = [line for line in then.normalized_body if line not in faulty]
        # A comment below an entry was written above the next one.
        remarks = _closing_comments(now.text)
        while remarks and len(body) > len(expected) and body[-1] == remarks.pop():
            body.pop()
        if then.scan().unclosed:
            # Closing the block turns lines that read as code into prose, so only words count.
            return _words_only(expected) == _words_only(body)
        return unwrapped(expected) == unwrapped(body)

    def _was_split_in_two(self, old: Committed, now: Entry) -> bool:
        """Giving the second half of a fused entry a heading, or moving its `→` line, is no edit."""
        if not old.entry.text.fused_at:
            return False
        needed = Counter(old.entry.text.normalized_body)
        then = old.entry.text
        paths_then, paths_now = (
            {written.path for written in text.paths} for text in (then, now.text)
        )
        if (then.bullets, paths_then) == (now.text.bullets, paths_now):
            return True
        second = self.log.entry_at(now.line + len(now.text.lines))
        if second is None or second is now:
            return False
        if needed <= Counter(now.text.normalized_body + second.text.normalized_body):
            self.unmatched.pop(second, None)
            return True
        return False


def _words_only(lines: list[str]) -> str:
    return words.key(" ".join(lines).replace("<!--", "").replace("-->", ""))


def _closing_comments(text: EntryText) -> list[str]:
    inside = {line for comment in text.scan().comments for line in range(*comment)}
    last = takewhile(lambda pair: pair[0] in inside, reversed(text.numbered_body))
    return [line for _, line in last][::-1]


def _has_finding(log: Log, link: Supersession) -> bool:
    is_sound = link.outcome is Outcome.RESOLVED and not link.reference.is_misspelt
    return not is_sound or bool(log.earlier_superseder(link)) or _is_in_cycle(log, link.entry)


def _is_in_cycle(log: Log, entry: Entry) -> bool:
    return any(link.outcome is Outcome.CYCLE for link in log.supersessions_of(entry))


def _identity(entry: Entry) -> str:
    return entry.text.identity


def _headline(entry: Entry) -> str:
    return headline_key(entry.headline)


def _body(entry: Entry) -> str:
    return "".join(entry.text.normalized_body) if entry.text.bullets else ""
