"""What an entry is given so that it guards: texts to avoid, and samples of the failed code."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from worklog_lsp.dead_ends import sampling, syntax
from worklog_lsp.dead_ends.commits import HASH_LENGTH, changes_of, files_of, named_now, removals
from worklog_lsp.dead_ends.guards import commits_needed, removals_for
from worklog_lsp.dead_ends.matching import Code, FileVersions, Guard, squeezed, words_of
from worklog_lsp.formats.history.model.code import WrittenSample
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.entry_text import plain_path
from worklog_lsp.project import git_code
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import Commit, GitFailedError, Repository
from worklog_lsp.project.revisions import head_of
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text.credentials import without_credentials
from worklog_lsp.text.escape import as_code, quoted, without_escapes
from worklog_lsp.text.secrets import REDACTED

_COMMON = 5
_MOST_FILES_COUNTED = 200


@dataclass
class Recorded:
    avoid: list[str] = field(default_factory=list)
    reverted: list[str] = field(default_factory=list)
    samples: list[WrittenSample] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    #: Where there was too little for a sample: the calls that a person might choose to avoid.
    calls: list[str] = field(default_factory=list)

    @property
    def bullets(self) -> list[str]:
        lists = {"avoid": [*map(as_code, self.avoid)], "reverted": self.reverted}
        return [f"{k}: {', '.join(dict.fromkeys(texts))}" for k, texts in lists.items() if texts]

    @property
    def fences(self) -> list[str]:
        return [sample.fenced for sample in dict.fromkeys(self.samples)]

    @property
    def shown(self) -> list[str]:
        """The lines that show the user what will be looked for."""
        lines = [f"    {line}" for sample in self.samples for line in sample.lines]
        return ["This sample of the code is stored, and looked for:", *lines] if lines else []


def _present(project: Project, name: str) -> Code:
    content = project.content(project.root / name)
    return Code(name, content.document.lines if content else [])


def _count(project: Project, text: str, files: Sequence[str]) -> int:
    guard, head = Guard(0, frozenset(map(plain_path, files)) or None, (text,), ()), head_of(project)
    words = tuple(sorted(words_of(text)))
    names = (project.git.ask(git_code.files_with, head, words) if head else None) or ()
    covered = [*filter(guard.covers, names)][:_MOST_FILES_COUNTED]
    return sum(len(_present(project, name).occurrences(text)) for name in covered)


def add_avoided(
    draft: Draft, recorded: Recorded, texts: Sequence[str], files: Sequence[str]
) -> None:
    for given in (" ".join(without_escapes(text).split()) for text in texts):
        text = draft.fit(without_credentials(given), str)
        if not re.search(r"\w", text.replace(REDACTED, "")):
            raise RefusedError("the code to avoid needs a name or a number in it")
        recorded.avoid.append(text)
        if text != given:
            draft.notes.append(
                f"Wrote {REDACTED} for what may be a password. It stands for any value there."
            )
        try:
            if (count := _count(draft.project, text, files)) >= _COMMON:
                draft.notes.append(
                    f"Warning: {quoted(text)} is common in these files already, in {count} places "
                    "or more. Those are left alone, and each new one gets a warning."
                )
        except GitFailedError as failure:
            draft.notes.append(f"Could not count how common {quoted(text)} is: {failure}.")


def add_selection(draft: Draft, recorded: Recorded, selection: str, name: str) -> None:
    """One line is avoided as it is. Several give a sample, if there is enough in them."""
    lines = without_escapes(selection).strip("\r\n").replace("\r\n", "\n").split("\n")
    if len([*filter(str.strip, lines)]) < 2:
        text = syntax.without_comments(name, selection)
        add_avoided(draft, recorded, [text if text.strip() else selection], [name] if name else [])
    elif sampled := sampling.sample_of_selection(name, lines):
        recorded.samples.append(sampled.written)
    else:
        code = syntax.bare_code(name, "\n".join(lines))
        storable = (line for line in code.split("\n") if not sampling.is_misread(line))
        covered = " ".join(map(without_credentials, storable)).replace("…", REDACTED)
        add_avoided(draft, recorded, [covered], [name] if name else [])
        draft.notes.append(
            f"These lines are too little for a sample, and are avoided as {quoted(covered)}."
        )


def _is_in_the_files(project: Project, commit: Commit) -> bool:
    """Whether what the commit took out is there now, as when it is the failed change itself."""
    changes, since = project.git.ask(changes_of, commit.id) or [], []
    for change in changes:
        names = named_now(project, [change.after.name], commit.date)
        lines = [line for name in sorted(names) for line in _present(project, name).lines]
        since.append(FileVersions(change.after, Code(change.after.name, lines)))
    if sampled := sampling.sample_of(changes):
        return sampling.comes_back(sampled.sample, since)
    undone = [FileVersions(change.after, change.before) for change in since]
    removed, added = (
        {squeezed(line.code) for change in side for line in sampling.removed_lines(change)}
        for side in (changes, undone)
    )
    removed = {line for line in removed if re.search(r"\w", line)}
    return bool(removed) and removed <= added


def add_reverted(project: Project, recorded: Recorded, revisions: Sequence[str]) -> None:
    if revisions and project.git.repository is None:
        raise RefusedError("a reverted commit can be named only in a git repository")
    for revision in revisions:
        if (commit := project.git.ask(Repository.commit, revision)) is None:
            raise RefusedError(f"{quoted(revision)} is not a commit of this repository")
        if (removal := (project.git.ask(removals, (commit.id,)) or {}).get(commit.id)) is None:
            raise RefusedError(
                f"{commit.short} has no parent in this clone, so it took nothing out"
            )
        if _is_in_the_files(project, commit):
            raise RefusedError(
                f"the code that {commit.short} ({quoted(commit.subject)}) took out is in the files "
                "now; name the commit that took the failed code out, such as its revert"
            )
        recorded.reverted.append(commit.id[:HASH_LENGTH])
        recorded.files += files_of(project, removal, commit.date)
        recorded.samples += [removal.sampled.written] if removal.sampled else []
        recorded.calls += removal.calls


def add_missing_samples(project: Project, recorded: Recorded, entry: Entry) -> None:
    """Take samples from the commits of an entry that has no sample of its own."""
    removed = removals_for(project, [entry])
    for removal in filter(None, map(removed.get, commits_needed(entry))):
        if removal.sampled:
            recorded.samples.append(removal.sampled.written)
            recorded.files += files_of(
                project, removal._replace(files=removal.sampled.files), entry.day
            )


def add_guard_of(project: Project, recorded: Recorded, entry: Entry) -> None:
    avoid, reverted, samples = entry.text.code
    recorded.avoid += avoid
    recorded.reverted += reverted
    recorded.samples += samples
    add_missing_samples(project, recorded, entry)
