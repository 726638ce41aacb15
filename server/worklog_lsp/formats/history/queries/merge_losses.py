"""The entries that a union merge, rebase, squash or cherry-pick on this branch has damaged."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse
from typing import NamedTuple

from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.text.document import Document
from worklog_lsp.text.rebasing import own_lines

from ..files import LOG_PATH
from ..model.entry_text import EntryText
from ..model.reader import split_entries

_Texts = frozenset[tuple[str, ...]]


class Damage(NamedTuple):
    commit: str
    before: EntryText
    after: EntryText

    def remains_in(self, now: EntryText) -> bool:
        before, after, present = ({*text.normalized_body} for text in (*self[1:], now))
        return bool((before - after) - present or (after - before) & present)


def _damage(commit: str, parent: _Texts, result: _Texts) -> Iterator[Damage]:
    """The sign of such a merge is that an entry's lines have gone to one that has just come."""
    gone = {text.identity: text for text in map(EntryText, parent - result)}
    came = [*map(EntryText, result - parent)] if gone else []
    others = {line for text in came if text.identity not in gone for line in text.normalized_body}
    for after in (text for text in came if text.identity in gone):
        before = gone[after.identity]
        lost = {*before.normalized_body} - {*after.normalized_body}
        if lost & others or (after.fused_at and not before.fused_at):
            yield Damage(commit, before, after)


def damage_since(repository: Repository, base: str | None) -> list[Damage]:
    """With no base, that of the last commit that changed the LOG."""

    @lru_cache(maxsize=4)
    def document_at(commit: str) -> Document:
        return repository.document_at(commit, LOG_PATH) or Document.of("")

    def entries_at(commit: str) -> _Texts:
        return frozenset(lines for _, _, lines in split_entries(document_at(commit)))

    def only_appends(commit: Commit) -> bool:
        olds = (own_lines(document_at(parent)) for parent in commit.parents)
        return all(document_at(commit.id).lines[: len(old)] == old for old in olds)

    found = []
    options = ("--full-history", f"^{base}") if base else ("-1",)
    for commit in filterfalse(only_appends, repository.log(*options, paths=[LOG_PATH])):
        result, sides = entries_at(commit.id), [*map(entries_at, commit.parents)]
        lost = [damage for side in sides for damage in _damage(commit.short, side, result)]
        # What one side's entry lost in a merge, the other side's may have gained.
        old = {t.identity: t for side in sides if lost for t in map(EntryText, side - result)}
        new = map(EntryText, result.difference(*sides) if lost and sides[1:] else ())
        found += [
            *lost,
            *(Damage(commit.short, old[t.identity], t) for t in new if t.identity in old),
        ]
    return found
