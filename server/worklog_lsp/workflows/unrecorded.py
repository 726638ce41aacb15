"""Recent reverts that no entry names. The moment of a failure is the time to record it."""

import re
import shlex
from collections.abc import Iterable
from datetime import date, timedelta
from typing import NamedTuple

from worklog_lsp.dead_ends.commits import HASH_LENGTH
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source, require_log
from worklog_lsp.project.git import Commit, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Place, Remedy
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.words import key

_RECENT_DAYS, _MOST_LISTED = 30, 20
_REVERT = r"(?i)(?:[\w()!/-]+: )?revert(?:\(.*?\))?\b[\s:,]*(.*?)(?: \([#!]\d+\))?"


class UnrecordedRevert(NamedTuple):
    project: Project
    commit: Commit
    #: What its subject says that it undid. It is only proposed, as the headline.
    tried: str

    @property
    def reason(self) -> str:
        return f"No entry names this revert, {self.commit.short}."

    @property
    def command(self) -> str:
        headline, commit = shlex.quote(self.tried.lstrip("- ")), self.commit.id[:HASH_LENGTH]
        return f"worklog-lsp log add failure {headline} -m REASON --reverted {commit}"

    @property
    def data(self) -> dict[str, object]:
        """It has an entry's keys, so that one script can read all that `log review` lists."""
        return {
            "project": self.project.root,
            "file": None,
            "line": None,
            "date": self.commit.date,
            "first_date": self.commit.date,
            "type": "revert",
            "headline": self.tried,
            "state": "unrecorded",
            "outcome": "",
            "files": [],
            "reason": self.reason,
            "command": self.command,
        }

    @property
    def place(self) -> Place:
        log = require_log(self.project)
        given = {
            "type": "failure",
            "headline": self.tried,
            "reverted": [self.commit.id],
            "files": [],
        }
        end = log.at_line(max(log.document.line_count - 1, 0))
        label, detail = f"{self.commit.date} revert: {self.tried}", f"{self.reason}\n{self.command}"
        return Place(label, end, detail, "broken", (), [Remedy("log add", given)])


def _unrecorded(project: Project, commits: Iterable[Commit]) -> list[UnrecordedRevert]:
    """The reverts among these commits, which are newest first, that no entry names."""
    found, undone = [], set()
    for commit in commits:
        if said := re.fullmatch(_REVERT, commit.subject):
            tried = said[1].strip('"')
            if key(commit.subject) not in undone and not re.match(_REVERT, tried):
                found.append(
                    UnrecordedRevert(project, commit, shorten(tried or commit.subject, 200))
                )
            undone.add(key(tried))
        elif again := re.match(r'Reapply "(.*)"', commit.subject):
            undone.add(key(f"Revert {again[1]}"))
    source = log_source(project) if found else None
    if source is None:
        return []
    entries = log_of(source).entries
    named = tuple(commit for entry in entries for commit in entry.text.code.reverted)
    # A squash merge gives the revert another hash.
    failed = {key(entry.headline) for entry in entries if entry.type == "failure"}
    return [r for r in found if not r.commit.id.startswith(named) and key(r.tried) not in failed]


def _recent(repository: Repository, since: date) -> list[Commit]:
    options = ("--no-merges", f"--since={since}T00:00", "-i", "--grep=revert", f"-{_MOST_LISTED}")
    return repository.log(*options, paths=["."])


def unrecorded_reverts(project: Project) -> list[UnrecordedRevert]:
    since = project.today - timedelta(_RECENT_DAYS)
    return _unrecorded(project, project.git.ask(_recent, since) or ())


def _made_here(repository: Repository, moves_then: int | None) -> list[Commit]:
    """The recent commits that were made in this checkout.

    The reflog tells them from pulled ones.
    """
    if repository.resolve("HEAD") is None:
        return []
    moves = repository.output("log", "-g", "--format=%H %gs", "HEAD", "--").splitlines()
    latest = moves[: 1 if moves_then is None else max(len(moves) - moves_then, 0)]
    own = {m.split()[0].decode() for m in latest if re.match(rb"\w+ (?:revert|commit)", m)}
    newest = repository.log(f"-{_MOST_LISTED}", paths=["."]) if own else []
    return [commit for commit in newest if commit.id in own]


def own_reverts(project: Project, moves_then: int | None) -> list[UnrecordedRevert]:
    """The reverts that this checkout has made since its reflog had `moves_then` lines.

    Without that number, only the last move of `HEAD` counts.
    """
    return _unrecorded(project, project.git.ask(_made_here, moves_then) or ())
