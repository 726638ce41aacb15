"""Searching the project's records, and listing and showing the LOG's entries."""

import math
import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.entry_text import without_marks
from worklog_lsp.formats.history.model.heading import TYPES
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.queries.by_path import is_path
from worklog_lsp.formats.history.queries.search import find_entry, search
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError, Report, UsageError
from worklog_lsp.text.escape import quoted
from worklog_lsp.workflows.hits import (
    Hit,
    NoteHit,
    histories,
    notes_about,
    with_a_log,
    without_copies,
)
from worklog_lsp.workflows.notes import note_files, search_notes
from worklog_lsp.workflows.related import NOTHING_RELATED

STATES = ("live", "superseded", "answered", "promoted")


def _searched_projects(project: Project, _: Arguments) -> list[Project]:
    """The project and the nested ones. It refuses if none has a LOG, a work log or a worksheet."""
    projects = with_nested(project)
    if not any(map(note_files, projects)) and not with_a_log(projects):
        require_log(project)
    return projects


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
            ask="What to look for", takes_words=True, may_be_path=True, require=_searched_projects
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
    projects = _searched_projects(project, {})
    found: list[tuple[Hit | NoteHit, float | None]] = [
        (Hit(owner, entry), score)
        for owner in with_a_log(projects)
        for own in [text.removeprefix(f"{project.relative(owner.root)}/")]
        for entry, score in search(owner, own).items()
    ]
    asks_for_a_path = "/" in text and is_path(project, text)
    for owner in projects:
        if asks_for_a_path:
            found += [(hit, None) for hit in notes_about(owner, project.root / text)]
        else:
            found += [(NoteHit(owner, n), score) for n, score in search_notes(owner, text).items()]
    found = sorted(without_copies(found), key=lambda pair: -(pair[1] or math.inf))[:limit]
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
        Hit(owner, entry)
        for owner in histories(project)
        for log in [log_of(require_log(owner))]
        for entry in log.entries
        if not types or entry.type in types
        if not states or log.state(entry).split()[0] in states
        if not since or (entry.day and entry.day >= since)
        if not until or (entry.day and entry.day <= until)
    ]
    rows = [replace(hit.place(project), detail="") for hit in hits]
    return Report([hit.data for hit in hits], rows, "The LOG has no such entry.")


@operation("log show", "showEntry", "Show a LOG Entry…", '"query strings"', needs_history=True)
def show(
    project: Project, text: Annotated[str, About(ask="Words of its headline", takes_words=True)]
) -> Report:
    """Print the entry that TEXT names, and whether it still holds."""
    hits, refusals = [], []
    for owner in histories(project):
        try:
            hits.append(Hit(owner, find_entry(log_of(require_log(owner)), text)))
        except RefusedError as refusal:
            refusals.append(f"in {project.relative(owner.root / LOG_PATH)}, {refusal}")
    if len(hits) != 1:
        fitting = [f"{quoted(text)} fits an entry in {len(hits)} projects:"]
        fitting += [f"  {hit.place(project).label}" for hit in hits]
        raise RefusedError("\n".join(fitting if hits else refusals))
    lines = "\n".join(without_marks((hit := hits[0]).entry.lines)).rstrip()
    place = replace(hit.place(project), detail=f"{lines}\n\n({hit.data.state})")
    return Report(vars(hit.data) | {"text": lines}, [place], "")
