"""Saying so where an entry seems to guard code, and does not or may not."""

from collections.abc import Iterator

from worklog_lsp.dead_ends.guards import commits_needed, removals_for
from worklog_lsp.dead_ends.samples import Sample
from worklog_lsp.formats.common.rule import INFORMATION, Problem, Problems, Rules
from worklog_lsp.formats.history.model.code import is_near_miss
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.queries.compare import new_entries
from worklog_lsp.formats.history.queries.review import Doubt, doubts
from worklog_lsp.project.git import Repository
from worklog_lsp.project.git_code import commits_named
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import as_code, listed

RULES = Rules()
_MOST_NEW_ENTRIES = 200


def _line_with(source: Source, entry: Entry, text: str) -> Span:
    found = (n for n, line in enumerate(entry.lines) if n and text.lower() in line.lower())
    return source.document.line_span(entry.line + next(found, 0))


@RULES.define("dead-end-unchecked", INFORMATION)
def dead_end_unchecked(source: Source) -> Problems:
    """An entry names code that nothing looks for.

    A new `avoid:` bullet has other words too, a new sample is too short, an entry with no sample
    names a commit that this clone lacks, or the project is in no git repository.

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
        for sample in (Sample.of(*written) for written in entry.text.code.samples):
            if not sample.is_enough(sample.weights):
                message = "This sample has too little code to be recognised. Name a text to avoid."
                yield Problem(_line_with(source, entry, "dead-end"), message)
    git, entries = source.project.git, log_of(source).naming_code
    if entries and git.repository is None:
        message = "Outside a git repository no code is known to be new, so none is looked for."
        yield Problem(entries[0].heading_span, message)
    hashes = tuple(sorted({commit for entry in entries for commit in commits_needed(entry)}))
    known = git.ask(commits_named, hashes) if hashes else None
    for entry in entries if known is not None else ():
        for commit in (commit for commit in commits_needed(entry) if commit not in (known or ())):
            clone = "shallow clone" if git.ask(Repository.is_shallow) else "clone"
            message = (
                f"Not checked: whether the code that {commit} took out is back. This {clone} lacks "
                "that commit or its parent. A sample or an `avoid:` bullet needs no commit."
            )
            yield Problem(_line_with(source, entry, commit), message)


def _weak_guards(project: Project, log: Log) -> Iterator[Doubt]:
    entries = [entry for entry in log.naming_code if commits_needed(entry)]
    removed = removals_for(project, entries)
    for entry in entries if project.git.repository and not project.snapshot.skips_git else ():
        own = [removed[commit] for commit in commits_needed(entry) if commit in removed]
        if any(removal.sampled for removal in own):
            reason = "Its guard depends on a commit, which a squash or a shallow clone takes away."
            yield Doubt(entry, reason, ("log sample",))
        elif not entry.text.code.avoid:
            cause = "its commit took out too little code" if own else "this clone lacks its commit"
            calls = [call for removal in own for call in removal.calls]
            proposal = f" It could avoid {listed([*map(as_code, calls)], 'or')}." if calls else ""
            yield Doubt(entry, f"Its guard is empty: {cause}.{proposal}", ("log amend",))


def all_doubts(project: Project, log: Log) -> list[Doubt]:
    """One doubt for each entry that a person should look at."""
    found = {doubt.entry: doubt for doubt in doubts(project, log)}
    return [*found.values(), *(d for d in _weak_guards(project, log) if d.entry not in found)]
