"""Following the renames that git has recorded, committed or staged."""

from collections import Counter, defaultdict
from typing import NamedTuple
from unicodedata import normalize

from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.paths import folders_above, is_pattern

#: By each earlier name of a file or folder: its files' present names, old names and dates.
Moves = dict[str, dict[str, tuple[str, str]]]


class _Renames(NamedTuple):
    #: By a file's present name: its earlier ones, each with the day on which it lost that.
    earlier: dict[str, dict[str, str]]
    moves: Moves


def _renames(repository: Repository) -> _Renames:
    earlier: dict[str, dict[str, str]] = {}
    for day, file in repository.renames():
        old, new = normalize("NFC", file.old_path), normalize("NFC", file.path)
        earlier[new] = earlier.pop(old, {}) | {old: day}
    moves: Moves = defaultdict(dict)
    for new, olds in earlier.items():
        for old, day in olds.items():
            for name in (old, *folders_above(old)):
                moves[name][new] = old, day
    return _Renames(earlier, dict(moves))


def moves_in(project: Project) -> Moves:
    return found.moves if (found := project.git.ask(_renames)) else {}


def earlier_names(project: Project, name: str) -> dict[str, str]:
    """Oldest first, each with the day of its rename."""
    return found.earlier.get(name, {}) if (found := project.git.ask(_renames)) else {}


def names_since(project: Project, name: str) -> list[str]:
    """The names that a file has had since it was called this, ending with the present one."""
    present = moved_to(project, name)
    names = [*earlier_names(project, present), present] if present else [name]
    return names[names.index(name) :] if name in names else [name]


def new_name(project: Project, name: str) -> str | None:
    """What a file or a whole folder that is gone was renamed to."""
    if project.exists(project.root / name) or not (moved := moves_in(project).get(name)):
        return None
    # Files that left a folder earlier, one by one, say nothing about where it went.
    last_day = max(day for _, day in moved.values())
    ends = {new: old.removeprefix(name) for new, (old, day) in moved.items() if day == last_day}
    names = Counter(new.removesuffix(end) for new, end in ends.items() if new.endswith(end))
    return next((candidate for candidate, count in names.items() if 2 * count > len(ends)), None)


def present_names(project: Project, name: str, day: str) -> dict[str, str]:
    """The present names of what had this name on that day, each with its old name."""
    if is_pattern(name):
        folder = next(
            (parent for parent in reversed(folders_above(name)) if not is_pattern(parent)), ""
        )
        new = new_name(project, folder) if folder else None
        return {(new or folder) + name.removeprefix(folder): name}
    moved = moves_in(project).get(name, {})
    is_gone = bool(moved) and not project.exists(project.root / name)
    # Where the name is in use again, a later mention means the file that has it now.
    later = {new: old for new, (old, moved_on) in moved.items() if is_gone or day <= moved_on}
    return later | dict.fromkeys([name, (is_gone and new_name(project, name)) or name], name)


def moved_to(project: Project, name: str) -> str | None:
    """As `new_name`, if the file is still there and in the project."""
    new = new_name(project, name)
    path = project.root / (new or "")
    return new if new and project.contains(path) and project.has(path) else None


def committed_name(project: Project, name: str) -> str:
    """The file's name in the last commit, which differs if a rename is staged."""
    staged = project.git.ask(Repository.changes_since, "HEAD") or ()
    return next((file.old_path for file in staged if file.path == name and file.old_path), name)
