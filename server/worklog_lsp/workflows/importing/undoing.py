"""Which commits a revert undid. Its message only suggests them, and its diff decides."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from worklog_lsp.dead_ends.commits import Removal, removals
from worklog_lsp.dead_ends.sampling import is_generated
from worklog_lsp.project import git_code
from worklog_lsp.project.git import GitFailedError, GitTimeoutError, Repository
from worklog_lsp.project.git_code import ChangedLine, Message
from worklog_lsp.project.layout import in_our_folder
from worklog_lsp.workflows.importing import revert_message as message

_COMMITS_SEARCHED, _MOST_FILES, _MOST_SUGGESTIONS = 30, 50, 40


@dataclass(frozen=True, eq=False)
class Revert:
    commit: Message
    undone: Sequence[Message] = ()
    #: The lines of its diff that undo those commits.
    lines: Sequence[ChangedLine] = ()
    #: None where this clone lacks its parent or its files.
    removal: Removal | None = None
    #: Later commits with the subject of one that it undid.
    namesakes: Sequence[str] = ()


def _bare_title(commit: Message) -> str:
    again = re.sub(
        r'(?i)^(?:re-?apply|re-?land|add back|re-?add):? "(.+)"', r"\1", message.title_of(commit)
    )
    return re.sub(r"(?: \([#!]\d+\))+$", "", again).casefold()


class _Commits:
    """All commits, by what a message may call them."""

    def __init__(self, repository: Repository) -> None:
        self.commits = git_code.messages(repository)
        self.by_id = {commit.id: commit for commit in self.commits}
        self._by_name: dict[str, list[Message]] = defaultdict(list)
        self._by_subject: dict[str, list[Message]] = defaultdict(list)
        for commit in self.commits:
            self._by_subject[_bare_title(commit)].append(commit)
            for name in (commit.id[:7], message.own_number(commit), message.title_of(commit)):
                self._by_name[name].append(commit)

    def made_again(self, undone: list[Message], revert: Message) -> list[str]:
        same = (new for old in undone for new in self._by_subject[_bare_title(old)])
        return [
            new.id
            for new in same
            if new.time > revert.time and not message.looks_like_a_revert(new)
        ]

    def suggested_by(self, revert: Message) -> list[str]:
        names = [text[:7] for text in message.hashes_in(revert)] + message.numbers_in(revert)
        found = [old for name in names for old in self._by_name.get(name, ())]
        if subject := message.quoted_subject(revert):
            # Of several with one subject, only the last can have been there to undo.
            found += [old for old in self._by_name.get(subject, ()) if old.time <= revert.time][:1]
        return [*dict.fromkeys(old.id for old in found if old != revert)][:_MOST_SUGGESTIONS]


def _is_beside_the_point(name: str) -> bool:
    """Whether a file says nothing about a revert, as with a lock file or the history itself."""
    return is_generated(name) or in_our_folder(f"/{name}")


def _counted(lines: Iterable[ChangedLine], is_inverted: bool = False) -> Counter[tuple[bool, str]]:
    """Count the changed lines that have words. Blank lines and brackets are in every change."""
    distinctive = [line for line in lines if any(map(str.isalnum, line.text))]
    others = {
        name for name in {line.name for line in distinctive} if not _is_beside_the_point(name)
    }
    own = [line for line in distinctive if line.name in others] or distinctive
    return Counter((line.is_added != is_inverted, line.text) for line in own)


def _confirmed(
    repository: Repository, own: list[ChangedLine], ids: list[str]
) -> tuple[list[str], list[ChangedLine]]:
    """The commits of which the revert undoes at least half, and the lines with which it does so.

    Each line of the revert counts for only one commit.
    """
    left, undone = _counted(own), []
    for commit, lines in git_code.changed_lines(repository, ids).items():
        wanted = _counted(lines, is_inverted=True)
        if wanted and 2 * (wanted & left).total() >= wanted.total():
            undone.append(commit)
            left -= wanted
    used = _counted(own) - left
    return undone, [line for line in own if (line.is_added, line.text) in used]


def _undone_by(repository: Repository, history: _Commits, commit: Message) -> Revert:
    removal = removals(repository, (commit.id,)).get(commit.id)
    if removal is None or not removal.files:
        return Revert(commit, removal=removal)
    own = git_code.changed_lines(repository, [commit.id])[commit.id]
    undone, lines = _confirmed(repository, own, history.suggested_by(commit))
    if not undone:
        names = removal.files[:_MOST_FILES]
        recent = git_code.last_changes(repository, commit.id, names, _COMMITS_SEARCHED)
        undone, lines = _confirmed(repository, own, recent)
        # Any large change undoes some small one by the way.
        if 2 * _counted(lines).total() < _counted(own).total():
            undone, lines = [], []
    olds = sorted((history.by_id[name] for name in undone), key=lambda old: old.time)
    return Revert(commit, olds, lines, removal, history.made_again(olds, commit))


def find_reverts(repository: Repository, named: tuple[str, ...] = ()) -> list[Revert]:
    """The named commits, or else all that look like a revert. Oldest first."""
    history = _Commits(repository)

    def examined(commit: Message) -> Revert:
        try:
            return _undone_by(repository, history, commit)
        except GitTimeoutError:
            raise
        except GitFailedError:
            return Revert(commit)

    oldest_first = history.commits[::-1]
    wanted = [
        c for c in oldest_first if (c.id in named if named else message.looks_like_a_revert(c))
    ]
    with repository.about_fixed_commits(), ThreadPoolExecutor(4) as pool:
        return [*pool.map(examined, wanted)]
