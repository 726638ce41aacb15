"""Writing the bullets in which an entry names its code."""

import re
from collections.abc import Sequence

from worklog_lsp.formats.history.model.entry import plain_path
from worklog_lsp.formats.history.queries.dead_ends import HASH_LENGTH, files_of, telling_lines
from worklog_lsp.project import git_code
from worklog_lsp.project.changes import changes_in
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text.credentials import without_credentials
from worklog_lsp.text.escape import as_code, quoted, without_escapes
from worklog_lsp.text.secrets import REDACTED
from worklog_lsp.text.traces import FEWEST_LINES, DeadEnd, pattern_of

_COMMON = 5
_MOST_FILES_COUNTED = 200


def avoid_bullet(draft: Draft, texts: Sequence[str], files: Sequence[str]) -> str:
    given = [" ".join(without_escapes(text).split()) for text in texts]
    texts = [draft.fit(without_credentials(text), str) for text in given]
    if texts != given:
        draft.notes.append(
            f"Wrote {REDACTED} for what may be a password. It stands for any value in its place."
        )
    if not all(re.search(r"\w", text.replace(REDACTED, "")) for text in texts):
        raise RefusedError("the code to avoid needs a name or a number in it")
    covered = DeadEnd(0, "", frozenset(map(plain_path, files)) or None, (*texts,), ())
    for text in texts:
        try:
            count = _count(draft.project, text, covered)
        except GitFailedError as failure:
            draft.notes.append(f"Could not count how common {quoted(text)} is: {failure}.")
            continue
        if count >= _COMMON:
            draft.notes.append(
                f"Warning: {quoted(text)} is common in these files already, in {count} places or "
                "more. Those are left alone, and each new one gets a warning."
            )
    return "avoid: " + ", ".join(map(as_code, dict.fromkeys(texts)))


def _count(project: Project, text: str, covered: DeadEnd) -> int:
    changes = changes_in(project)
    names = [*filter(covered.covers, changes.files_with(text))][:_MOST_FILES_COUNTED]
    return sum(len(pattern_of(text).findall("\n".join(changes.present_lines(n)))) for n in names)


def reverted_bullet(draft: Draft, revisions: Sequence[str]) -> tuple[str, list[str]]:
    """The bullet, and the files of its commits."""
    project, hashes, files = draft.project, [], []
    if project.git.repository is None:
        raise RefusedError("a reverted commit can be named only in a git repository")
    for revision in revisions:
        if (commit := project.git.ask(Repository.commit, revision)) is None:
            raise RefusedError(f"{quoted(revision)} is not a commit of this repository")
        removal = (project.git.ask(git_code.removals, (commit.id,)) or {}).get(commit.id)
        if removal is None or len(telling_lines(removal)) < FEWEST_LINES:
            draft.notes.append(
                f"Warning: {commit.short} takes out too little code to recognise it again. It has "
                "to be the commit that removed the code; for a small change, name a text to avoid."
            )
        hashes.append(commit.id[:HASH_LENGTH])
        files += files_of(project, removal, commit.date) if removal else []
    return "reverted: " + ", ".join(dict.fromkeys(hashes)), files
