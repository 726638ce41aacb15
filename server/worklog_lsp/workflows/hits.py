"""An entry or a note that a query has found, as JSON and as a row."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeVar

from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.queries.search import outcome
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Location, Place
from worklog_lsp.text.document import Span
from worklog_lsp.text.words import key
from worklog_lsp.workflows.notes import Note, notes_by_file
from worklog_lsp.workflows.related import as_place

T = TypeVar("T")


@dataclass(frozen=True)
class Recalled:
    project: Path
    #: LOG.md, or a pending file.
    file: Path
    line: int
    date: datetime.date | None
    #: For an amended entry, the date of the one that it began as.
    first_date: datetime.date | None
    type: str
    headline: str
    state: str
    outcome: str
    files: list[str]


@dataclass(frozen=True)
class RecalledNote(Recalled):
    #: `work log` or `worksheet`.
    source: str


class Hit(NamedTuple):
    project: Project
    entry: Entry

    @property
    def data(self) -> Recalled:
        source, entry = require_log(self.project), self.entry
        log = log_of(source)
        file, span = source.at(entry.heading_span)
        return Recalled(
            project=self.project.root,
            file=file,
            line=span.line + 1,
            date=entry.day,
            first_date=log.first_day(entry),
            type=entry.type,
            headline=entry.headline,
            state=log.state(entry),
            outcome=outcome(log, entry),
            files=[written.path for written in entry.text.paths],
        )

    def place(self, top: Project) -> Place:
        """Its row. An entry of a nested project has that project's name in front."""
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
        day = datetime.date.fromisoformat(note.day) if note.day else None
        return RecalledNote(
            project=root,
            file=root / note.name,
            line=note.line + 1,
            date=day,
            first_date=day,
            type=note.type,
            headline=note.headline,
            state="live",
            outcome=note.outcome,
            files=note.files,
            source=note.source,
        )

    def place(self, top: Project) -> Place:
        note, path = self.note, self.project.root / self.note.name
        label = f"{note.source} {path.stem} · {note.title}"
        return Place(label, Location(path, Span.at(note.line)), note.outcome, note.type)


def with_a_log(projects: Iterable[Project]) -> list[Project]:
    found = [own for own in projects if own.exists(own.root / LOG_PATH)]
    return [require_log(own).project for own in found]


def histories(project: Project) -> list[Project]:
    """The project and the nested ones that have a LOG. It refuses if none has one."""
    return with_a_log(with_nested(project)) or [require_log(project).project]


def notes_about(project: Project, path: Path) -> Iterator[NoteHit]:
    name = project.relative(path)
    for named, notes in notes_by_file(project).items():
        if named == name or name == "." or named.startswith(f"{name}/"):
            is_a_file = named == name or project.exists(project.root / named)
            yield from (NoteHit(project, note) for note in notes if is_a_file)


def without_copies(hits: Iterable[tuple[Hit | NoteHit, T]]) -> list[tuple[Hit | NoteHit, T]]:
    """Drop each note whose headline is also that of an entry among the hits."""
    found = [*hits]
    logged = {key(hit.entry.headline) for hit, _ in found if isinstance(hit, Hit)}
    return [
        (hit, extra)
        for hit, extra in found
        if isinstance(hit, Hit) or key(hit.note.headline) not in logged
    ]
