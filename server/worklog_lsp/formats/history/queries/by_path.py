"""What the history says about a file, going by the paths that entries name and nothing else."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import moves_in, present_names
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.paths import places_of

from ..model.entry import Entry
from ..model.entry_text import plain_path
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import log_source

_ORDER = ("failure", "gotcha", "decision", "question")


class Named(NamedTuple):
    """The entries that still hold, by the present names of what they name."""

    #: By a `→` line, which for a folder covers all that is in it.
    listed: dict[str, set[Entry]]
    #: By a code span, which names only a file.
    quoted: dict[str, set[Entry]]


@memoized
def named_paths(project: Project) -> Named:
    source = log_source(project)
    log = log_of(source) if source else Log([])
    named = Named(defaultdict(set), defaultdict(set))
    for name, entries in log.by_name.items():
        for entry in (entry for entry in entries if not log.successor(entry)):
            is_listed = name in entry.text.arrow_names
            for new, old in present_names(project, name, str(entry.day)).items():
                if is_listed or old == name:
                    (named.listed if is_listed else named.quoted)[new].add(entry)
    return named


def entries_about(project: Project, name: str) -> list[Entry]:
    """`name` is relative to the root. For a folder, entries about the files in it count too."""
    (listed, quoted), name = named_paths(project), plain_path(name)
    found = {entry for place in places_of(name, listed) for entry in listed[place]}
    if (project.root / name).is_dir():
        inside = f"{name}/" if name else ""
        found.update(entry for path in listed if path.startswith(inside) for entry in listed[path])
        files = (p for p in quoted if p.startswith(inside) and os.path.isfile(project.root / p))
        found.update(entry for path in files for entry in quoted[path])
    else:
        found.update(quoted.get(name, ()))
    return in_order(found)


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Failures first, and of one type the newest."""
    newest_first = sorted(entries, key=lambda entry: entry.order, reverse=True)
    return sorted(newest_first, key=lambda entry: (*_ORDER, entry.type).index(entry.type))


def unfollowed_names(project: Project) -> list[str]:
    """The paths of entries that are gone, and whose renames may lie beyond what git can show."""
    source = log_source(project)
    if source is None or not project.git.ask(Repository.lacks_old_renames):
        return []
    log = log_of(source)
    names = {
        p.file
        for entry in log.entries
        if not log.successor(entry)
        for p in entry.text.paths
        if not p.annotated
    }
    gone = (name for name in map(plain_path, names) if not project.has(project.root / name))
    return sorted(name for name in gone if name not in moves_in(project) and "*" not in name)


def is_path(project: Project, text: str) -> bool:
    """Whether a search is for a path. `CI/CD` and `node.js` are words, unless such files exist."""
    name = plain_path(text)
    if not name or not re.search(r"[./\\]", text):
        return False
    source = log_source(project)
    entries = log_of(source).by_name.get(name, ()) if source else ()
    is_named = any(name in entry.text.arrow_names for entry in entries)
    is_like_one = re.fullmatch(r"\S[^\s/]*+/\S+\.\w++", name) is not None
    return is_named or is_like_one or project.exists(project.root / name)
