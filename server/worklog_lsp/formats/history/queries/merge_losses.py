"""The entries that a union merge, rebase, squash or cherry-pick on this branch has damaged."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.project.git import Repository
from worklog_lsp.text.document import Document

from ..files import LOG_PATH
from ..model.entry import EntryText
from ..model.reader import split_entries

_Texts = frozenset[tuple[str, ...]]


class Damage(NamedTuple):
    commit: str
    before: EntryText
    after: EntryText

    def remains_in(self, now: EntryText) -> bool:
        before, after, present = ({*each.normalized_body} for each in (*self[1:], now))
        return bool((before - after) - present or (after - before) & present)


def _damage(commit: str, parent: _Texts, result: _Texts) -> Iterator[Damage]:
    """The sign of such a merge is that an entry's lines have gone to one that has just come."""
    gone = {text.identity: text for text in map(EntryText, parent - result)}
    came = [*map(EntryText, result - parent)] if gone else []
    others = {line for each in came if each.identity not in gone for line in each.normalized_body}
    for after in (each for each in came if each.identity in gone):
        before = gone[after.identity]
        lost = {*before.normalized_body} - {*after.normalized_body}
        if lost & others or (after.fused_at and not before.fused_at):
            yield Damage(commit, before, after)


def damage_since(repository: Repository, base: str) -> list[Damage]:
    @lru_cache(maxsize=8)
    def entries_at(commit: str) -> _Texts:
        document = repository.document_at(commit, LOG_PATH) or Document.of("")
        return frozenset(lines for _, _, lines in split_entries(document))

    found = []
    for commit in repository.log("--full-history", f"^{base}", paths=[LOG_PATH]):
        result, sides = entries_at(commit.id), [*map(entries_at, commit.parents)]
        lost = [each for side in sides for each in _damage(commit.short, side, result)]
        # What one side's entry lost in a merge, the other side's may have gained.
        old = {t.identity: t for side in sides if lost for t in map(EntryText, side - result)}
        new = map(EntryText, result.difference(*sides) if lost and sides[1:] else ())
        found += [
            *lost,
            *(Damage(commit.short, old[t.identity], t) for t in new if t.identity in old),
        ]
    return found
