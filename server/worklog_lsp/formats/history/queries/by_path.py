"""What the history says about a file, going by the paths that entries name and nothing else."""

import posixpath
import re
from collections import defaultdict

from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.memo import memoized

from ..model.entry import Entry, plain_path
from ..model.log import Log
from ..model.reader import log_of, log_source

_ORDER = ("failure", "gotcha", "decision", "question")


def _folders_above(name: str) -> list[str]:
    return [name[:end] for end, char in enumerate(name) if char == "/"]


def _present_names(repository: Repository) -> dict[str, set[str]]:
    """For each file that was renamed, and each folder above it, what became of its files."""
    earlier: dict[str, set[str]] = {}
    for file in repository.renames():
        old, new = plain_path(file.old_path), plain_path(file.path)
        earlier[new] = earlier.pop(old, set()) | {old}
    present = defaultdict(set)
    for new, olds in earlier.items():
        for old in olds:
            for name in (old, *_folders_above(old)):
                present[name].add(new)
    return dict(present)


def renamed(project: Project, name: str) -> set[str]:
    """The present names of the file, or of the folder's files. None for one that is still there."""
    if not name or name.startswith("../") or project.exists(project.root / name):
        return set()
    return (project.git.ask(_present_names) or {}).get(name, set())


@memoized
def entries_by_path(project: Project) -> dict[str, set[Entry]]:
    """The entries that still hold, by the present name of each file or folder that they name."""
    source = log_source(project)
    log = log_of(source) if source else Log([])
    found: dict[str, set[Entry]] = defaultdict(set)
    for name, entries in log.by_name.items():
        holding = [entry for entry in entries if not log.successor(entry)]
        is_path = any(name in e.text.arrow_names for e in holding) or re.search(r"[./]", name)
        for present in (name, *(renamed(project, name) if holding and is_path else ())):
            # A code span names a file, but not all that lies in a folder.
            is_same_file = present == name or posixpath.splitext(name)[1]
            found[present].update(e for e in holding if is_same_file or name in e.text.arrow_names)
    return dict(found)


def entries_about(project: Project, name: str) -> list[Entry]:
    """`name` is relative to the root. For a folder, entries about the files in it count too."""
    by_path, name = entries_by_path(project), plain_path(name)
    found = {*by_path.get(name, ())}
    for folder in _folders_above(name):
        found.update(e for e in by_path.get(folder, ()) if folder in e.text.arrow_names)
    if (project.root / name).is_dir():
        for path, entries in by_path.items():
            if not name or path.startswith(f"{name}/"):
                is_file = (project.root / path).is_file()
                found.update(e for e in entries if is_file or path in e.text.arrow_names)
    newest_first = sorted(found, key=lambda entry: entry.order, reverse=True)
    return sorted(newest_first, key=lambda e: (*_ORDER, e.type).index(e.type))


def is_path(project: Project, text: str) -> bool:
    """Whether a search is for a path. `CI/CD` and `node.js` are words, unless such files exist."""
    name = plain_path(text)
    if not name or not re.search(r"[./\\]", text):
        return False
    source = log_source(project)
    entries = log_of(source).by_name.get(name, ()) if source else ()
    is_named = any(name in entry.text.arrow_names for entry in entries)
    is_like_one = re.fullmatch(r"\S+/\S+\.\w+", name) is not None
    return is_named or is_like_one or project.exists(project.root / name)
