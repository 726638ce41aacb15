"""Entries whose code has left the file that they name, as when that was split."""

import re
from collections import defaultdict
from collections.abc import Iterator

from worklog_lsp.project import git_code
from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import present_names
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.markdown import code_spans

from ..model.entry import Entry
from ..model.log import Log
from .review import Doubt

_COMMITS_SEARCHED, _MOST_FILES, _FEWEST_LINES = 200, 500, 2
#: By the file that they left and the one that they went to: the words of the lines that moved.
_Moves = dict[tuple[str, str], set[str]]


def _words(text: str) -> set[str]:
    return {*re.findall(r"[^\W\d]\w{3,}", text.lower())}


def _moves(repository: Repository, names: tuple[str, ...]) -> _Moves:
    found: _Moves = defaultdict(set)
    commits = repository.log("--no-merges", f"-{_COMMITS_SEARCHED}", paths=names)
    for lines in git_code.changed_lines(repository, [c.id for c in commits if c.parents]).values():
        origins = {
            line.text: line.name for line in lines if not line.is_added and line.name in names
        }
        moved = defaultdict(list)
        for line in (line for line in lines if line.is_added and _words(line.text)):
            if origins.get(line.text, line.name) != line.name:
                moved[origins[line.text], line.name].append(line.text)
        for pair, texts in moved.items():
            found[pair] |= _words(" ".join(texts)) if len(texts) >= _FEWEST_LINES else set()
    return found


def _own_words(entry: Entry) -> set[str]:
    spans = (span[2] for bullet in entry.text.bullets for span in code_spans(bullet))
    return _words(" ".join([entry.headline, *spans, *entry.text.code_lines]))


def split_off(project: Project, log: Log) -> Iterator[Doubt]:
    """The entries whose code may have moved to another file.

    git shows that lines have moved. The entry's words only decide whether a person should look.
    """

    def words_in(name: str) -> set[str]:
        source = project.readable(project.root / name)
        return _words(source.document.text) if source else set()

    named = {
        entry: {
            new
            for name in entry.text.arrow_names
            for new in present_names(project, name, str(entry.day))
        }
        for entry in log.entries
        if entry.text.paths and not log.successor(entry)
    }
    inside = {n for names in named.values() for n in names if project.contains(project.root / n)}
    moves = project.git.ask(_moves, (*sorted(inside)[:_MOST_FILES],)) if inside else None
    for entry, names in named.items() if moves else ():
        own = _own_words(entry)
        for (old, new), moved in (moves or {}).items():
            if old in names and new not in names and own & moved:
                stayed = own & set[str]().union(*map(words_in, names))
                if len((own & moved & words_in(new)) - stayed) > len(stayed - moved):
                    yield Doubt(
                        entry, f"Its code may have moved from {old} to {new}.", ("log relink",)
                    )
                    break
