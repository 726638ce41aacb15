"""What a commit took out, as an entry would record it."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import NamedTuple

from worklog_lsp.dead_ends import sampling
from worklog_lsp.dead_ends.matching import Code, FileVersions
from worklog_lsp.dead_ends.sampling import Sampled
from worklog_lsp.project import git_code
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.git_code import ChangedFile
from worklog_lsp.project.renames import present_names
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.paths import is_test_or_doc

HASH_LENGTH = 12
_MOST_FILES_NAMED, _MOST_FILES_READ = 12, 200


class Removal(NamedTuple):
    #: Every file that the commit changed, as it named them.
    files: list[str]
    sampled: Sampled | None
    #: Where there is no sample: the calls that might be avoided instead.
    calls: list[str]


def code_changes(repository: Repository, files: Iterable[ChangedFile]) -> list[FileVersions]:
    code = [file for file in files if sampling.is_code(file.name)][:_MOST_FILES_READ]
    blobs = (blob for file in code for blob in (file.before, file.after) if blob)
    texts = git_code.lines_of(repository, (*blobs,))
    changes = (FileVersions(*(Code(name, texts.get(b, [])) for b in pair)) for name, *pair in code)
    return [change for change in changes if "\0" not in change.before.text + change.after.text]


def changes_of(repository: Repository, commit: str) -> list[FileVersions]:
    return code_changes(repository, git_code.changed_files(repository, [commit])[commit])


def removal_of(files: list[ChangedFile], changes: list[FileVersions]) -> Removal:
    sampled = sampling.sample_of(changes)
    calls = [] if sampled else sampling.removed_calls(changes)
    return Removal([file.name for file in files], sampled, calls)


def removals(repository: Repository, hashes: tuple[str, ...]) -> dict[str, Removal]:
    """What each commit took out.

    A merge is compared with its first parent. A commit that this clone lacks is left out.
    """
    ids = git_code.commits_named(repository, hashes) if hashes else {}
    with repository.about_fixed_commits():
        changed = git_code.changed_files(repository, [*ids.values()])
        return {
            name: removal_of(changed[commit], code_changes(repository, changed[commit]))
            for name, commit in ids.items()
        }


def named_now(project: Project, names: Iterable[str], day: object) -> frozenset[str]:
    return frozenset(new for name in names for new in present_names(project, name, str(day)))


def best_names(project: Project, names: Collection[str], day: object) -> frozenset[str]:
    """The files' present names, or the given ones if a partial clone cannot follow the renames."""
    with suppress(GitFailedError):
        return named_now(project, names, day)
    return frozenset(names)


def files_of(project: Project, removal: Removal, day: object) -> list[str]:
    """The commit's files that are still there, as they are named now. Code goes before tests."""
    sampled = best_names(project, removal.sampled.files if removal.sampled else (), day)
    names = [n for n in best_names(project, removal.files, day) if project.has(project.root / n)]
    # The commit may have deleted the very file to which the code would come back.
    names += sampled if sampled.isdisjoint(names) else ()
    code = [name for name in names if not is_test_or_doc(name)] or names
    return sorted(sorted(code, key=lambda name: (name not in sampled, name))[:_MOST_FILES_NAMED])
