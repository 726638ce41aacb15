"""The committed entries that a LOG must still hold."""

from dataclasses import dataclass
from typing import NamedTuple

from worklog_lsp.project.git import Repository
from worklog_lsp.project.revisions import merge_base
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.document import Document
from worklog_lsp.text.joining import first_file_length
from worklog_lsp.text.memo import memoized

from ..files import BRIEF_PATH, HISTORY_PATHS
from ..model.entry import Entry
from ..model.entry_text import EntryText
from ..model.heading import split_tag
from ..model.log import Log
from ..model.reader import EntryCache, entry_cache, split_entries
from .moved_log import log_at

_REVISIONS_SEARCHED = 10


class Committed(NamedTuple):
    """An entry, and the committed LOG that it is from."""

    entry: Entry
    log: Log


@dataclass(eq=False)
class Baseline:
    """The LOG at one commit, or at each side of a merge."""

    #: How a message names it.
    name: str
    sides: list[Document]
    ancestor: Document | None = None
    merge_result: Document | None = None
    merging: bool = False
    #: Going back to an entry's earlier text is no edit of this baseline.
    allows_undo: bool = False
    #: Why it holds less than it would in a full clone.
    gap: str = ""
    _entries: dict[EntryText, Committed] | None = None

    def share_with(self, document: Document) -> None:
        """Use the present document for each side with the same text, which is then read once."""
        if self._entries is None:
            self.sides = [document if _is_same(side, document) else side for side in self.sides]

    def entries(self, cache: EntryCache) -> dict[EntryText, Committed]:
        if self._entries is None:
            self._entries = self._read(cache)
        return self._entries

    def pending(self, cache: EntryCache) -> set[str]:
        """The identities of its pending entries, among which a merge decides the order."""
        sides = filter(None, [*self.sides, self.merge_result])
        joined = (side for side in sides if first_file_length(side) < len(side.lines))
        return {
            entry.text.identity
            for side in joined
            for start in [first_file_length(side)]
            for entry in cache.read(side).entries
            if entry.line >= start
        }

    def fingerprints_of(self, entry: Entry) -> set[str]:
        """The committed texts of the entries with this one's date and headline."""
        logs = (side.memo[Log] for side in self.sides if Log in side.memo)
        return {twin.text.fingerprint for log in logs for twin in log.named(entry.text.identity)}

    def _read(self, cache: EntryCache) -> dict[EntryText, Committed]:
        logs = [cache.read(side) for side in self.sides]
        found = [Committed(entry, log) for log in logs for entry in log.entries]
        if self.ancestor:
            found = _without_outdated(found, logs, cache.read(self.ancestor))
        if self.merge_result:
            result = cache.read(self.merge_result)
            new = (
                entry
                for entry in result.entries
                if not any(log.named(entry.text.identity) for log in logs)
            )
            found += [Committed(entry, result) for entry in new]
        return {committed.entry.text: committed for committed in found}


def _is_same(one: Document, other: Document) -> bool:
    return one.same_as(other) and first_file_length(one) == first_file_length(other)


def _without_outdated(found: list[Committed], sides: list[Log], ancestor: Log) -> list[Committed]:
    """What one side changed, that side answered for. Here the merge must keep the change."""

    def holds(log: Log, entry: Entry) -> bool:
        same = log.named(entry.text.identity)
        return any(
            twin.text is entry.text or twin.text.fingerprint == entry.text.fingerprint
            for twin in same
        )

    kept = []
    changed_by: dict[str, Log] = {}
    for committed in found:
        entry = committed.entry
        if holds(ancestor, entry):
            if all(holds(side, entry) for side in sides):
                kept.append(committed)
        elif not ancestor.named(entry.text.identity):
            kept.append(committed)
        elif changed_by.setdefault(entry.text.identity, committed.log) is committed.log:
            # If both sides changed one entry, whoever resolves the conflict may choose.
            others = (side for side in sides if side is not committed.log)
            old = ancestor.named(entry.text.identity)[0]
            kept += (
                [committed]
                if all(holds(side, old) or holds(side, entry) for side in others)
                else []
            )
    return kept


def _merge(repository: Repository, name: str, commits: list[str]) -> Baseline:
    ancestor = repository.merge_base(*commits)
    sides = [log_at(repository, commit) for commit in commits]
    if ancestor is None and repository.is_shallow():
        return _cut_off(repository)
    return Baseline(name, sides, log_at(repository, ancestor) if ancestor else None)


def _cut_off(repository: Repository) -> Baseline:
    gap = "this shallow clone lacks the history of the last merge"
    return Baseline("the last commit", [log_at(repository, "HEAD")], allows_undo=True, gap=gap)


def head_baseline(repository: Repository) -> Baseline | None:
    head = next(iter(repository.log("-1")), None)
    if head is None:
        return None
    if repository.is_merging() and (other := repository.resolve("MERGE_HEAD")):
        baseline = _merge(repository, "a side of this merge", [head.id, other])
        baseline.merging = True
    elif len(head.parents) > 1:
        baseline = _merge(repository, "a parent of the last merge", [*head.parents])
        baseline.merge_result = log_at(repository, head.id)
    elif not head.parents and repository.recorded_parents(head.id) > 1:
        baseline = _cut_off(repository)
    else:
        baseline = Baseline("the last commit", [log_at(repository, head.id)], allows_undo=True)
    return baseline


def _baseline_at(repository: Repository, name: str, commit: str) -> Baseline:
    return Baseline(name, [log_at(repository, commit)])


def base_baseline(project: Project) -> Baseline | None:
    name, commit = project.base, merge_base(project)
    return project.git.ask(_baseline_at, name, commit) if name and commit else None


def _earlier_texts(repository: Repository) -> list[tuple[str, ...]]:
    recent = repository.log(f"-{_REVISIONS_SEARCHED}", "--full-history", paths=HISTORY_PATHS)
    parents = {parent for commit in recent for parent in commit.parents}
    if not parents:
        return []
    now = {text for _, _, text in split_entries(log_at(repository, "HEAD"))}
    texts = (text for p in sorted(parents) for _, _, text in split_entries(log_at(repository, p)))
    return [*dict.fromkeys(text for text in texts if text not in now)]


def earlier_texts(project: Project) -> list[EntryText]:
    """The entries that read otherwise a few commits ago, as they read then."""
    cache = entry_cache(project.state)
    return [cache[text] for text in project.git.ask(_earlier_texts) or ()]


@memoized
def earlier_fingerprints(project: Project) -> set[str]:
    """The fingerprints of `earlier_texts`. Going back to such a text undoes an edit."""
    return {text.fingerprint for text in earlier_texts(project)}


def _first_fingerprints(repository: Repository, heading: str) -> set[str]:
    """Only fingerprints are returned, since caching an old LOG for each entry would add up."""
    commit = repository.first_commit_with(heading, *HISTORY_PATHS)
    chunks = split_entries(log_at(repository, commit.id)) if commit else []
    own = (lines for _, _, lines in chunks if split_tag(lines[0])[0] == heading)
    return {EntryText(lines).fingerprint for lines in own}


def first_fingerprints(project: Project, entry: Entry) -> set[str]:
    """The entry as it was first committed, however long ago."""
    return project.git.ask(_first_fingerprints, split_tag(entry.lines[0])[0]) or set()


class EarlierBrief(NamedTuple):
    brief: Document
    #: The LOG in the commit that last changed the BRIEF.
    log: Document
    #: That commit is the oldest of a shallow clone, and so only seems to change it.
    is_cut_off: bool


def earlier_brief(repository: Repository, revision: str) -> EarlierBrief | None:
    for commit in repository.log("-1", paths=[BRIEF_PATH], revision=revision):
        if brief := repository.document_at(commit.id, BRIEF_PATH):
            is_cut_off = not commit.parents and repository.recorded_parents(commit.id) > 0
            whole = log_at(repository, commit.id)
            log = Document.of(whole.raw(0, first_file_length(whole)))
            return EarlierBrief(brief, log, is_cut_off)
    return None
