"""The rule for the bullets in which an entry names its code."""

from worklog_lsp.formats.common.rule import INFORMATION, Problem, Problems, Rules
from worklog_lsp.formats.history.model.code import is_near_miss
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.queries.compare import new_entries
from worklog_lsp.project.git import Repository
from worklog_lsp.project.git_code import commits_named
from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.document import Span

RULES = Rules()
_MOST_NEW_ENTRIES = 200


def _line_with(source: Source, entry: Entry, text: str) -> Span:
    found = (n for n, line in enumerate(entry.lines) if n and text.lower() in line.lower())
    return source.document.line_span(entry.line + next(found, 0))


@RULES.define("dead-end-unchecked", INFORMATION)
def dead_end_unchecked(source: Source) -> Problems:
    """This clone lacks a `reverted:` commit, or a new bullet that names code has other words too.

    Nothing then looks for that code. A shallow clone lacks old commits, and after a squash every
    new clone lacks the commits of the branch.

    Wrong:
        #### 2026-12-01 | `failure` | polling
        - avoid: `requests.get(` from now on
    Right:
        #### 2026-12-01 | `failure` | polling
        - avoid: `requests.get(`
    """
    for entry in new_entries(source)[-_MOST_NEW_ENTRIES:]:
        for bullet in filter(is_near_miss, entry.text.bullets):
            message = "Nothing looks for this code. Write it in backticks, with no other words."
            yield Problem(_line_with(source, entry, bullet[:12]), message)
    git, entries = source.project.git, log_of(source).naming_code
    hashes = tuple(sorted({each for entry in entries for each in entry.text.code.reverted}))
    known = git.ask(commits_named, hashes) if hashes else None
    for entry in entries if known is not None else ():
        for each in (each for each in entry.text.code.reverted if each not in (known or ())):
            clone = "shallow clone" if git.ask(Repository.is_shallow) else "clone"
            message = (
                f"Not checked: whether the code that {each} took out is back. This {clone} lacks "
                "that commit or its parent. An `avoid:` bullet needs no commit."
            )
            yield Problem(_line_with(source, entry, each), message)
