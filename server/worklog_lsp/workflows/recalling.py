"""Reports from the history: a search, a listing, and what it says about some files."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.brief import CONSTRAINTS, DEAD_ENDS, RECENT
from worklog_lsp.formats.history.model.entry import Entry, without_marks
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of, log_source, require_log
from worklog_lsp.formats.history.queries.by_path import entries_about, unfollowed_names
from worklog_lsp.formats.history.queries.search import find_entry, outcome, search
from worklog_lsp.formats.history.queries.status import layout
from worklog_lsp.project.git import Repository
from worklog_lsp.project.layout import ancestors
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.results import Place
from worklog_lsp.text.escape import counted, listed
from worklog_lsp.workflows.related import as_place

STATES = ("live", "superseded", "answered", "promoted")


@dataclass(frozen=True)
class Recalled:
    line: int
    date: date | None
    type: str
    headline: str
    state: str
    outcome: str

    @property
    def title(self) -> str:
        return f"{self.date or 'undated'} {self.type}: {self.headline}"


@dataclass(frozen=True)
class Mention:
    """An entry that names a file."""

    path: Path
    log_path: Path
    entry: Recalled
    place: Place


def _recalled(log: Log, e: Entry) -> Recalled:
    return Recalled(e.line + 1, e.day, e.type, e.headline, log.state(e), outcome(log, e))


def recall(project: Project, text: str, most: int) -> list[Recalled]:
    log = log_of(require_log(project))
    return [_recalled(log, entry) for entry in search(project, text)[:most]]


def list_entries(
    project: Project,
    types: Collection[str],
    states: Collection[str],
    since: date | None,
    until: date | None,
) -> list[Recalled]:
    """In the order of the file."""
    log = log_of(require_log(project))
    return [
        _recalled(log, entry)
        for entry in log.entries
        if not types or entry.type in types
        if not states or log.state(entry).split()[0] in states
        if not since or (entry.day and entry.day >= since)
        if not until or (entry.day and entry.day <= until)
    ]


def show_entry(project: Project, text: str) -> tuple[Recalled, str]:
    """The entry that a text names, and its lines."""
    log = log_of(require_log(project))
    entry = find_entry(log, text)
    return _recalled(log, entry), "\n".join(without_marks(entry.lines)).rstrip()


def histories_above(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    """A package's own history and the whole repository's can both name its files."""
    for folder in map(Path, ancestors(str(path / "any" if path.is_dir() else path))):
        if snapshot.exists(folder / LOG_PATH):
            yield snapshot.project(folder)


def why(snapshot: Snapshot, paths: Sequence[Path]) -> list[Mention]:
    """Failures first."""
    found = []
    for path in paths:
        for project in histories_above(snapshot, path):
            source = require_log(project)
            log = log_of(source)
            found += [
                Mention(path, source.path, _recalled(log, entry), as_place(project, log, entry))
                for entry in entries_about(project, project.relative(path))
            ]
    return sorted(found, key=lambda each: each.entry.type != "failure")


def unfollowed(snapshot: Snapshot, paths: Sequence[Path]) -> list[str]:
    """What `why` may have missed, in a sentence for each history."""
    notes = []
    for project in {
        each.root: each for p in paths for each in histories_above(snapshot, p)
    }.values():
        if names := unfollowed_names(project):
            more = [f"{len(names) - 5} more"] if names[5:] else []
            is_shallow = project.git.ask(Repository.is_shallow)
            cause = "This clone is shallow" if is_shallow else "Only recent commits are searched"
            notes.append(
                f"{cause}, so a rename of {listed([*names[:5], *more])} could not be followed. "
                "An entry with such an old name may be about this file."
            )
    return notes


def summary_of(mentions: Sequence[Mention]) -> str:
    """As in "1 dead end, 2 decisions"."""
    nouns = {"failure": "dead end", "question": "open question", "": "other record"}
    counts = Counter(each.entry.type for each in mentions)
    return ", ".join(counted(count, nouns.get(type_, type_)) for type_, count in counts.items())


def standing_entries(project: Project) -> dict[str, list[Recalled]]:
    """The BRIEF's dead ends and constraints, from the LOG, which a lagging BRIEF cannot hide."""
    source = log_source(project)
    if source is None:
        return {}
    log = log_of(source)
    sections = layout(log)
    recent = [entry for entry in sections[RECENT] if entry.type in CONSTRAINTS.types]
    groups = {DEAD_ENDS: sections[DEAD_ENDS], CONSTRAINTS: [*recent, *sections[CONSTRAINTS]]}
    return {each.title: [_recalled(log, e) for e in entries] for each, entries in groups.items()}
