"""Whether a change that was reverted has come back since."""

from bisect import bisect
from collections import Counter
from collections.abc import Sequence

from worklog_lsp.dead_ends import sampling
from worklog_lsp.dead_ends.commits import best_names
from worklog_lsp.dead_ends.matching import Code, FileVersions
from worklog_lsp.project.git import Repository
from worklog_lsp.project.git_code import ChangedLine
from worklog_lsp.project.snapshot import Project
from worklog_lsp.workflows.importing.undoing import Revert

#: Code may have come back and have changed since, so some days in between are looked at too.
_DAYS_LATER = (14, 120, 365, 100_000)
_MOST_FILES = 20
_Files = tuple[str, ...]


def _main_line(repository: Repository) -> list[tuple[int, str]]:
    rows = repository.output("rev-list", "--first-parent", "--timestamp", "HEAD", "--").split()
    return [*zip(map(int, rows[::2]), map(bytes.decode, rows[1::2]), strict=True)][::-1]


def _distinctive_lines(revert: Revert) -> list[ChangedLine]:
    """The revert's lines of code.

    Tests are left out, since a correct fix often brings them back.
    """
    lines = [line for line in revert.lines if sampling.is_code(line.name)] or [*revert.lines]
    changed = Counter((line.is_added, line.text) for line in lines)
    return [line for line in lines if (not line.is_added, line.text) not in changed]


def _is_back(revert: Revert, then: Sequence[Code], later: Sequence[Code]) -> bool:
    old, new = (
        Counter(line.strip() for code in side for line in code.lines) for side in (then, later)
    )
    lines = _distinctive_lines(revert)
    if taken_out := {line.text for line in lines if not line.is_added}:
        if 2 * len(taken_out & (new - old).keys()) >= len(taken_out):
            return True
    elif lines:
        # The change was a deletion.
        return all(new[line.text] < old[line.text] for line in lines) and bool(later)
    sampled = revert.removal.sampled if revert.removal else None
    since = [
        *(FileVersions(c, Code(c.name, [])) for c in then),
        *(FileVersions(Code(c.name, []), c) for c in later),
    ]
    return bool(sampled and sampling.comes_back(sampled.sample, since))


def _codes_at(repository: Repository, commit: str, names: _Files) -> list[Code]:
    texts = repository.documents_at([(commit, name) for name in names])
    return [Code(name, document.lines) for (_, name), document in texts.items()]


def _next_changes(repository: Repository, revert: Revert, until: str, names: _Files) -> list[str]:
    """The next commits to these files, on any branch.

    The change may be made again on a branch, and be altered before that is merged.
    """
    options = ("rev-list", "--no-merges", "--reverse", f"--since={revert.commit.time}")
    stretch = f"{revert.commit.id}..{until}"
    found = repository.output("--literal-pathspecs", *options, stretch, "--", *names)
    return found.decode().split()[:3]


def _that_are_back(
    repository: Repository, cases: tuple[tuple[Revert, _Files, _Files], ...]
) -> set[str]:
    line, found = _main_line(repository), set()
    for revert, old_names, new_names in cases:
        places = (bisect(line, (revert.commit.time + count * 86400, "")) for count in _DAYS_LATER)
        days = [line[min(place, len(line) - 1)][1] for place in places]
        soon = _next_changes(repository, revert, days[1], old_names)
        later = [*revert.namesakes[:3], *soon, *days]
        then = _codes_at(repository, revert.commit.id, old_names)
        for commit in dict.fromkeys(later):
            # A file has only one of its names at a time.
            now = _codes_at(repository, commit, (*dict.fromkeys([*old_names, *new_names]),))
            if _is_back(revert, then, now):
                found.add(revert.commit.id)
                break
    return found


def that_came_back(project: Project, reverts: Sequence[Revert]) -> set[str]:
    """The ids of those whose change was in the files again at some later time."""
    cases = []
    for revert in reverts:
        names = (*sorted({line.name for line in _distinctive_lines(revert)})[:_MOST_FILES],)
        cases.append((revert, names, (*sorted(best_names(project, names, revert.commit.day)),)))
    return (project.git.ask(_that_are_back, (*cases,)) if cases else None) or set()
