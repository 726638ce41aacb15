"""Reports from the history: a search, a listing, and what it says about some files."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Annotated, NamedTuple, TypeVar

from worklog_lsp.dead_ends.entry_rules import all_doubts
from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.entry import Entry, without_marks
from worklog_lsp.formats.history.model.heading import TYPES
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.queries.by_path import entries_about, is_path, unfollowed_names
from worklog_lsp.formats.history.queries.search import find_entry, outcome, search
from worklog_lsp.formats.history.queries.splits import split_off
from worklog_lsp.project.discovery import changed_files, histories_above, nested_roots, with_nested
from worklog_lsp.project.git import Repository
from worklog_lsp.project.layout import ancestors, is_root
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.results import Location, Place, RefusedError, Report, UsageError
from worklog_lsp.text.counting import summary_of
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import quoted, some
from worklog_lsp.text.words import key
from worklog_lsp.workflows.notes import Note, note_files, notes_by_file, search_notes
from worklog_lsp.workflows.related import NOTHING_RELATED, as_place
from worklog_lsp.workflows.unrecorded import unrecorded_reverts

T = TypeVar("T")
STATES = ("live", "superseded", "answered", "promoted")


@dataclass(frozen=True)
class Recalled:
    project: Path
    #: LOG.md, or a pending file.
    file: Path
    line: int
    date: date | None
    type: str
    headline: str
    state: str
    outcome: str
    files: list[str]

    @property
    def title(self) -> str:
        return f"{self.date or 'undated'} {self.type}: {self.headline}"


@dataclass(frozen=True)
class RecalledNote(Recalled):
    #: `work log` or `worksheet`.
    source: str


class Hit(NamedTuple):
    project: Project
    entry: Entry

    @property
    def data(self) -> Recalled:
        source, e = require_log(self.project), self.entry
        log, (file, span) = log_of(source), source.at(e.heading_span)
        said = e.day, e.type, e.headline, log.state(e), outcome(log, e)
        files = [written.path for written in e.text.paths]
        return Recalled(self.project.root, file, span.line + 1, *said, files)

    def place(self, top: Project) -> Place:
        """An entry of a nested project is named with that."""
        place = as_place(self.project, log_of(require_log(self.project)), self.entry)
        is_nested = top.root in self.project.root.parents
        label = f"{top.relative(self.project.root)} · {place.label}"
        return replace(place, label=label) if is_nested else place


class NoteHit(NamedTuple):
    project: Project
    note: Note

    @property
    def data(self) -> Recalled:
        root, note = self.project.root, self.note
        day = date.fromisoformat(note.day) if note.day else None
        said = note.type, note.headline, "live", note.outcome, note.files
        return RecalledNote(root, root / note.name, note.line + 1, day, *said, note.source)

    def place(self, top: Project) -> Place:
        note, path = self.note, self.project.root / self.note.name
        label = f"{note.source} {path.stem} · {note.title}"
        return Place(label, Location(path, Span.at(note.line)), note.outcome, note.type)


def _with_a_log(project: Project) -> list[Project]:
    found = [each for each in with_nested(project) if each.exists(each.root / LOG_PATH)]
    return [require_log(each).project for each in found]


def histories(project: Project) -> list[Project]:
    """The project and those below it, as far as they have a LOG. It refuses if none has."""
    return _with_a_log(project) or [require_log(project).project]


def _require_a_memory(project: Project, _: Arguments) -> None:
    if not any(map(note_files, with_nested(project))):
        histories(project)


def _notes_about(project: Project, path: Path) -> Iterator[NoteHit]:
    name = project.relative(path)
    for named, notes in notes_by_file(project).items():
        if named == name or name == "." or named.startswith(f"{name}/"):
            is_a_file = named == name or project.exists(project.root / named)
            yield from (NoteHit(project, note) for note in notes if is_a_file)


def _without_copies(hits: Iterable[tuple[Hit | NoteHit, T]]) -> list[tuple[Hit | NoteHit, T]]:
    """A note that was carried into the LOG is told as its entry."""
    found = [*hits]
    logged = {key(hit.entry.headline) for hit, _ in found if isinstance(hit, Hit)}
    return [p for p in found if isinstance(p[0], Hit) or key(p[0].note.headline) not in logged]


def _report(project: Project, hits: Sequence[Hit], if_empty: str) -> Report:
    return Report([each.data for each in hits], [each.place(project) for each in hits], if_empty)


@operation(
    "log recall",
    "recall",
    "Search History…",
    '"cache the reports"',
    short="recall {text}",
    is_slow=True,
)
def recall(
    project: Project,
    text: Annotated[
        str,
        About(
            ask="What to look for", takes_words=True, may_be_path=True, require=_require_a_memory
        ),
    ],
    *,
    limit: Annotated[
        int,
        About(
            "The most entries to show. Default: 5; all in an editor.",
            from_file=lambda *_: sys.maxsize,
        ),
    ] = 5,
) -> Report:
    """Did we try this before? Show the related entries and notes, best first."""
    if limit < 1:
        raise UsageError("the limit must be 1 or more")
    _require_a_memory(project, {})
    found: list[tuple[Hit | NoteHit, float | None]] = [
        (Hit(each, entry), score)
        for each in _with_a_log(project)
        for own in [text.removeprefix(f"{project.relative(each.root)}/")]
        for entry, score in search(each, own).items()
    ]
    for each in with_nested(project):
        if is_path(project, text) and "/" in text:
            found += [(hit, None) for hit in _notes_about(each, project.root / text)]
        else:
            found += [(NoteHit(each, n), score) for n, score in search_notes(each, text).items()]
    found = sorted(_without_copies(found), key=lambda pair: -(pair[1] or math.inf))[:limit]
    data = [vars(hit.data) | {"score": score} for hit, score in found]
    return Report(data, [hit.place(project) for hit, _ in found], NOTHING_RELATED)


@operation(
    "log list", "listEntries", "List LOG Entries", "--type failure --state live", is_slow=True
)
def list_entries(
    project: Project,
    *,
    types: Annotated[Sequence[str], About("Only this type.", "--type", choices=TYPES)] = (),
    states: Annotated[
        Sequence[str], About("Only this state.", "--state", choices=dict.fromkeys(STATES, ""))
    ] = (),
    since: Annotated[date | None, About("From this day on.")] = None,
    until: Annotated[date | None, About("Up to and including this day.")] = None,
) -> Report:
    """List entries, in the order of the LOG."""
    hits = [
        Hit(each, entry)
        for each in histories(project)
        for log in [log_of(require_log(each))]
        for entry in log.entries
        if not types or entry.type in types
        if not states or log.state(entry).split()[0] in states
        if not since or (entry.day and entry.day >= since)
        if not until or (entry.day and entry.day <= until)
    ]
    found = _report(project, hits, "The LOG has no such entry.")
    return replace(found, places=[replace(each, detail="") for each in found.places])


@operation("log show", "showEntry", "Show a LOG Entry…", '"query strings"', needs_history=True)
def show(
    project: Project, text: Annotated[str, About(ask="Words of its headline", takes_words=True)]
) -> Report:
    """Print the entry that TEXT names, and whether it still holds."""
    hits, refusals = [], []
    for each in histories(project):
        try:
            hits.append(Hit(each, find_entry(log_of(require_log(each)), text)))
        except RefusedError as refusal:
            refusals.append(f"in {project.relative(each.root / LOG_PATH)}, {refusal}")
    if len(hits) != 1:
        fitting = [f"{quoted(text)} fits an entry in {len(hits)} projects:"]
        fitting += [f"  {hit.place(project).label}" for hit in hits]
        raise RefusedError("\n".join(fitting if hits else refusals))
    lines = "\n".join(without_marks((hit := hits[0]).entry.lines)).rstrip()
    place = replace(hit.place(project), detail=f"{lines}\n\n({hit.data.state})")
    return Report(vars(hit.data) | {"text": lines}, [place], "")


@operation("log review", "review", "Review the History", "--json", is_slow=True)
def review(project: Project) -> Report:
    """List the entries that need a person's eye, each with the command that settles it."""
    projects = histories(project)
    found = [
        (Hit(each, doubt.entry), doubt)
        for each in projects
        for log in [log_of(require_log(each))]
        for doubt in {d.entry: d for d in [*split_off(each, log), *all_doubts(each, log)]}.values()
    ]
    reverts = [revert for each in projects for revert in unrecorded_reverts(each)]
    data = [vars(hit.data) | {"reason": d.reason, "command": d.command} for hit, d in found]
    return Report(
        [*data, *(revert.data for revert in reverts)],
        [revert.place for revert in reverts]
        + [
            replace(hit.place(project), detail=f"{d.reason}\n{d.command}", remedies=d.remedies)
            for hit, d in found
        ],
        "No entry needs a look.",
        (*unfollowed(project.snapshot, [project.root], "An entry with such a name is not listed."),)
        if project.git.ask(Repository.is_shallow)
        else (),
    )


def _roots_above(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    boundary = snapshot.workspace.boundary
    for folder in filter(is_root, ancestors(str(path / "any" if path.is_dir() else path))):
        if not boundary or Path(folder).is_relative_to(boundary):
            yield snapshot.project(Path(folder))


def mentions(snapshot: Snapshot, paths: Sequence[Path]) -> list[tuple[Hit | NoteHit, Path]]:
    """Failures first, and the notes of work logs and worksheets last."""
    found = [
        (Hit(project, entry), path)
        for path in paths
        for project in histories_above(snapshot, path)
        for entry in entries_about(require_log(project).project, project.relative(path))
    ]
    found.sort(key=lambda pair: pair[0].entry.type != "failure")
    notes = [
        (hit, path)
        for path in paths
        for project in _roots_above(snapshot, path)
        for hit in _notes_about(project, path)
    ]
    return _without_copies([*found, *notes])


@operation("why", "why", "Show This File's History", "src/cache.py")
def why(
    project: Project,
    paths: Annotated[
        Sequence[Path], About("Files or folders.", from_file=lambda _, path: [path])
    ] = (),
    *,
    base: Annotated[
        str | None, About("Take the files that this branch changes since then.")
    ] = None,
) -> Report:
    """Show what the history says about files, failures first. Default: the current folder."""
    files = [*dict.fromkeys(each.resolve() for each in paths)]
    if base is not None:
        changed = changed_files(project, base)
        files = [each for each in changed if not files or any(map(each.is_relative_to, files))]
    elif not files:
        files = [Path.cwd().resolve()]
    names_files = len(files) > 1 or base is not None
    files += [r for each in files if each.is_dir() for r in nested_roots(project.snapshot, each)]
    # An editor asks after each edit, and the LOG is no source file.
    files = [each for each in files if ".worklog" not in each.parts[-3:-1]]
    found = mentions(project.snapshot, files)
    named: dict[Entry | Note, tuple[Hit | NoteHit, list[str]]] = {}
    for hit, path in found:
        named.setdefault(hit[1], (hit, []))[1].append(project.relative(path))
    places, asked = [], "these files" if files[1:] else "this file"
    asked = asked if base is None else "a file that this branch has committed or staged"
    for hit, names in named.values():
        place, concerns = hit.place(project), f"\nConcerns {some(names)}." if names_files else ""
        places.append(replace(place, detail=(place.detail + concerns).strip()))
    return Report(
        [vars(hit.data) | {"path": path} for hit, path in found],
        places,
        f"No entry of the history names {asked}.",
        (
            *unfollowed(
                project.snapshot, files, "An entry with such an old name may be about this file."
            ),
        ),
        summary_of(entry.type for entry in named),
    )


def unfollowed(snapshot: Snapshot, paths: Sequence[Path], consequence: str) -> list[str]:
    """What a query may have missed, in a sentence for each history."""
    notes = []
    projects = {each.root: each for path in paths for each in histories_above(snapshot, path)}
    for project in projects.values():
        if names := unfollowed_names(project):
            is_shallow = project.git.ask(Repository.is_shallow)
            cause = "This clone is shallow" if is_shallow else "Only recent commits are searched"
            notes.append(
                f"{cause}, so a rename of {some(names)} could not be followed. {consequence}"
            )
    return notes
