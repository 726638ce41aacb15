"""Pointing an entry at other files, and ending one. Both append, as the LOG demands."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.entry_text import ARROW
from worklog_lsp.formats.history.model.heading import format_heading
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.operations.composing import append_entries, as_bullet, entry_lines
from worklog_lsp.formats.history.operations.regenerate import refresh_brief, regenerate
from worklog_lsp.formats.history.operations.take_back import take_back
from worklog_lsp.formats.history.queries.promoted import globs_of, rules_of
from worklog_lsp.formats.history.queries.review import is_there
from worklog_lsp.formats.history.queries.search import naming
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.renames import new_name
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, Choice, Question, RefusedError, Safety
from worklog_lsp.text.document import Span

from .copying import append_copy, require_holding, still_holds, unused_headline

_REASON = "why it no longer applies"


def _require_file(project: Project, name: str) -> None:
    if not is_there(project, Draft(project).fit(name, str.strip), project.today):
        raise RefusedError(f"{name} does not exist in this project")


def _relinked(project: Project, entry: Entry, files: Sequence[str], awaits: bool = False) -> Change:
    draft, path = Draft(project), require_log(project).path
    first = append_copy(draft, entry, files, salt=os.urandom(8) if awaits else b"")
    source = require_log(draft.project)
    written = source.document.lines
    if awaits:
        line = max(n for n in range(first, len(written)) if ARROW.match(written[n]))
        draft.leave_to_user(*source.at(Span.on(line, 2, len(written[line]))))
        refresh_brief(draft)
    else:
        regenerate(draft)
        draft.summary = f"Pointed {entry.label} at other files."
    return draft.change(appending=None if entry.promoted else path)


@operation(
    "log relink",
    "relink",
    "Point an Entry at Other Files…",
    '"query strings" --file src/a.py',
    asks_on=True,
)
def relink(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry that still holds", still_holds)],
    *,
    files: Annotated[
        Sequence[str],
        About(
            "One of its files.",
            "--file",
            "Its files, one at a time",
            may_be_path=True,
            check=_require_file,
        ),
    ],
) -> Change:
    """Supersede the entry that TEXT names with the same words and other paths."""
    entry, files = require_holding(project, text), [name.replace(os.sep, "/") for name in files]
    if not files:
        raise RefusedError("name at least one file")
    for name in files:
        _require_file(project, name)
    if [written.path for written in entry.text.paths] == files and not entry.promoted:
        return Change(notes=(f"{entry.label} names these files already.",))
    return _relinked(project, entry, files)


def _retired(project: Project, entry: Entry, reason: str) -> Change:
    draft, path = Draft(project), require_log(project).path
    undone = take_back(project, entry) if entry.promoted else Change()
    draft.include(replace(undone, files=(*(file for file in undone.files if not file.is_deleted),)))
    headline = unused_headline(project, f"No longer applies: {entry.headline}")
    bullet = draft.fit(reason, as_bullet) or _REASON
    lines = entry_lines(
        format_heading(project.today, "decision", headline), [bullet], [entry.citation], ()
    )
    first = append_entries(draft, [lines], b"" if reason else os.urandom(8))
    if reason:
        regenerate(draft)
    else:
        source = require_log(draft.project)
        line = source.document.lines.index(f"- {_REASON}", first)
        draft.leave_to_user(*source.at(Span.on(line, 2, 2 + len(_REASON))))
        refresh_brief(draft)
    draft.summary = f"Retired {entry.label}."
    change = draft.change(appending=None if entry.promoted else path)
    return replace(
        change, files=(*change.files, *(file for file in undone.files if file.is_deleted))
    )


@operation(
    "log retire",
    "retire",
    "Retire an Entry…",
    '"query strings" --reason "the cache is gone"',
    asks_on=True,
)
def retire(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry that still holds", still_holds)],
    *,
    reason: Annotated[str, About(ask="Why does it no longer apply?")],
) -> Change:
    """End the entry that TEXT names, by superseding it."""
    if not reason.strip():
        raise RefusedError("say why the entry no longer applies")
    return _retired(project, require_holding(project, text), reason)


def upkeep_actions(project: Project, log: Log, entry: Entry) -> Iterator[Action]:
    def start_relinking() -> Change:
        if any(globs_of(rule.file.document) for rule in rules_of(project, entry)):
            choice = Choice("Pick its files…", {"text": entry.citation})
            reason = "its rule has to get the new paths too, so they cannot be typed here"
            raise RefusedError(
                reason, question=Question("Its rule gets the new paths too", [choice])
            )
        names = [new_name(project, written.file) or written.path for written in entry.text.paths]
        return _relinked(project, entry, names, awaits=True)

    if still_holds(log, entry):
        if entry.text.paths:
            title = "Point this entry at other files"
            yield Action(title, Safety.MANUAL, start_relinking, "relink", "worklog.relink")
        yield Action(
            "Retire this entry", Safety.MANUAL, partial(_retired, project, entry, ""), "retire"
        )
