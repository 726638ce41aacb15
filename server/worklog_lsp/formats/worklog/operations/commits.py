"""Filling in the Commit cells that are certain, and offering the candidates for the others."""

from collections.abc import Sequence

from worklog_lsp.project.git import Commit, GitFailedError
from worklog_lsp.results import Choice, Question, RefusedError
from worklog_lsp.text.escape import quoted, shorten

from .. import queries
from ..model.worklog import Part, as_number
from .draft import WorkLogDraft
from .edits import write_cells
from .records import commit_for

MOST_COMMIT_CHOICES = 5


def fill_commits(work: WorkLogDraft) -> list[tuple[Part, list[Commit]]]:
    """Fill in what is certain. Returns the other parts that need one, with their candidates."""
    unsure = []
    try:
        # A filled cell takes its commit out of the candidates for the parts below it.
        for index in range(len(work.log.parts)):
            source, part = work.draft.source(work.path), work.log.parts[index]
            if queries.has_lost_commit(source.project, part):
                unsure.append((part, queries.successors(source, part)))
            elif part.lacks_commit and source.project.git.repository:
                likely, _, is_certain = queries.candidates(source, part)
                if is_certain:
                    work.edit(write_cells(source.document, part, {"Commit": likely[0].short}))
                    work.note(f"Part {part.id}: filled in the commit {_named(likely[0])}.")
                else:
                    unsure.append((part, likely))
    except GitFailedError as failure:
        work.note(f"The Commit cells were not checked: {failure}.")
    return unsure


def _named(commit: Commit) -> str:
    return f"{commit.short} ({shorten(commit.subject)})"


def offer(work: WorkLogDraft, part: Part, commits: list[Commit]) -> str:
    lost = f"{part.hash} is not in this branch's history"
    opening = f"Part {part.id}: {lost if part.hash else 'its Commit cell stays empty'}."
    rows = [
        f"\n  It may be {_named(commit)}: {commit_command(work.path.stem, part, commit)}"
        for commit in commits[:MOST_COMMIT_CHOICES]
    ]
    return opening + ("".join(rows) or " No commit seems to belong to it.")


def commit_command(slug: str, part: Part, commit: Commit) -> str:
    return f"worklog-lsp part set {part.id} done --commit {commit.short} --slug {slug}"


def settle_commits(work: WorkLogDraft, picks: Sequence[str]) -> list[tuple[Part, list[Commit]]]:
    """Write the commits that the user has picked. Returns the parts that still await a pick."""
    settled = set()
    for number, equals, revision in (pick.partition("=") for pick in picks):
        if not equals or as_number(number) is None:
            raise RefusedError(f"{quoted(number)} is not PART=COMMIT, such as 2=HEAD")
        part = work.part(as_number(number) or 0)
        settled.add(part.id)
        if revision:
            commit = commit_for(work.draft.project, part, part.status or "", revision)
            work.edit(write_cells(work.document, part, {"Commit": commit}))
    return [pair for pair in fill_commits(work) if pair[0].id not in settled]


def which_commit(slug: str, picks: Sequence[str], part: Part, commits: list[Commit]) -> Question:
    def choice(label: str, revision: str, detail: str = "") -> Choice:
        return Choice(label, {"slug": slug, "commits": [*picks, f"{part.id}={revision}"]}, detail)

    choices = [choice(_named(c), c.short, c.date) for c in commits[: 2 * MOST_COMMIT_CHOICES]]
    prompt = f"Which commit holds part {part.id}, {quoted(part.name)}?"
    return Question(prompt, [*choices, choice("None of these", "", "Leaves the cell as it is")])
