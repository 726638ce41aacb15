"""Appending an entry to the LOG."""

import datetime
import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from worklog_lsp.dead_ends import recording
from worklog_lsp.dead_ends.recording import Recorded
from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.entry_text import EntryText, identity_of, plain_path
from worklog_lsp.formats.history.model.heading import OLD_TYPES, TYPES, format_heading
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import line_named, log_source, require_log
from worklog_lsp.formats.history.operations.composing import (
    append_entries,
    as_bullet,
    as_headline,
    as_path,
    entry_lines,
    show_entry,
)
from worklog_lsp.formats.history.operations.regenerate import regenerate
from worklog_lsp.formats.history.queries.review import is_there
from worklog_lsp.formats.history.queries.search import find_entry, repeated_failure, tried_before
from worklog_lsp.formats.history.queries.status import listable, restated_by
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.escape import as_code, listed, one_line, quoted, some
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.text.words import nearest


def _require_type(type_: str) -> str:
    if type_.lower() not in TYPES:
        best = OLD_TYPES.get(type_.lower()) or nearest(type_, TYPES)
        hint = f"; did you mean {best}?" if best else ""
        raise RefusedError(
            f"{quoted(type_)} is not an entry type; use {listed([*TYPES], 'or')}{hint}"
        )
    return type_.lower()


def _open_questions(project: Project, answers: Arguments) -> dict[str, str]:
    source = log_source(project) if answers.get("type") != "question" else None
    live = listable(log_of(source)) if source else []
    return {entry.citation: "" for entry in live if entry.type == "question"}


def _removed_calls(project: Project, answers: Arguments) -> dict[str, str]:
    recording.add_reverted(project, recorded := Recorded(), answers.get("reverted", ()))
    return {} if recorded.samples else dict.fromkeys(recorded.calls, "")


def _own_name(project: Project, path: Path) -> str:
    is_source = path.is_file() and project.contains(path) and ".worklog" not in path.parts[-3:]
    return project.relative(path) if is_source else ""


Files = Annotated[
    Sequence[str],
    About(
        "A file that it concerns.", "--file", "The files that it concerns, one at a time",
        check=lambda _, name: as_path(name), from_file=_own_name, may_be_path=True,
    ),
]  # fmt: skip


def checked_files(draft: Draft, files: Sequence[str], is_guarding: bool) -> list[str]:
    project = draft.project
    files = [name.replace(os.sep, "/") for name in files]
    for name in files:
        draft.fit(name, str.strip)
        if not project.contains(project.root / name):
            draft.notes.append(f"Warning: {name} is outside the project, so `why` never finds it.")
        elif is_guarding and not is_there(project, plain_path(name), project.today):
            draft.notes.append(f"Warning: there is no {name} yet, so nothing is guarded there.")
    return [*files]


def _too_little(citation: str, calls: list[str]) -> str:
    proposal = f"It took out {listed([*map(as_code, calls)])}. To" if calls else "To"
    return (
        "Warning: this entry guards nothing yet, since the commit took out too little code to "
        f"recognise it again. {proposal} name the code that must not come back, run: "
        f"worklog-lsp log amend {shlex.quote(citation)} --avoid CODE"
    )


def _inherit(draft: Draft, recorded: Recorded, files: list[str], olds: list[Entry]) -> list[str]:
    """A failure that rewords another keeps its guard and its files, unless it has new ones."""
    has_guard, kept = bool(recorded.bullets or recorded.samples), [*files]
    for old in olds:
        what = []
        if any(old.text.code) and not has_guard:
            recording.add_guard_of(draft.project, recorded, old)
            what.append("the guard")
        elif any(old.text.code):
            draft.notes.append(f"The guard of {old.label} ends, since this entry has its own.")
        if old.text.paths and not files:
            kept += [*(path.path for path in old.text.paths), *recorded.files]
            what.append("the files")
        if what:
            draft.notes.append(f"Kept {listed(what)} of {old.label}.")
    return kept


@operation(
    "log add", "appendEntry", "Append LOG Entry…", 'gotcha "the cache ignores query strings"',
    short="append {type} {headline}", needs_history=True,
)  # fmt: skip
def add_entry(
    project: Project,
    type: Annotated[str, About(ask="The entry's type", choices=TYPES)],
    headline: Annotated[str, About(ask="The headline: what happened, in one line")],
    *,
    bullets: Annotated[
        Sequence[str], About("A bullet.", "--message -m", "Reasons, one bullet at a time")
    ] = (),
    supersedes: Annotated[Sequence[str], About("The entry that this one reverses.")] = (),
    answers: Annotated[
        Sequence[str], About(ask="Which question does it settle?", offer=_open_questions)
    ] = (),
    files: Files = (),
    avoid: Annotated[
        Sequence[str],
        About(
            "Code that must not come back.",
            ask="Too little code was taken out for a sample. Which call must not come back?",
            offer=_removed_calls,
            is_asked_in_a_shell=True,
        ),
    ] = (),
    reverted: Annotated[Sequence[str], About("A commit that took the failed code out.")] = (),
    date: Annotated[datetime.date | None, About("Default: today.")] = None,
    brief: Annotated[bool, About("Regenerate the BRIEF too.")] = True,
    _fences: Sequence[str] = (),
    _selection: str = "",
) -> Change:
    """Append a decision, failure, gotcha or question to the LOG."""
    source, type_ = require_log(project), _require_type(type)
    log, draft = log_of(source), Draft(project)
    headline = draft.fit(headline, as_headline)
    bullets = [
        draft.fit(re.sub(r"^\s*-\s+(?=[^\s\d])", "", bullet), as_bullet) for bullet in bullets
    ]
    files = checked_files(draft, files, is_guarding=bool(avoid or _selection))
    if not headline:
        raise RefusedError("an entry needs a headline")
    if (day := date or project.today) > project.today:
        raise RefusedError(f"{day} is in the future; today is {project.today}")
    twins = log.named(identity_of(day, headline))
    superseded = [_earlier(log, text, twins, "entry") for text in supersedes]
    for question in (_earlier(log, text, twins, "question") for text in answers):
        bullets.append(
            f"answers the question of {question.day}: {without_secrets(question.headline)}"
        )
        # Beside another question of that date, only a `supersedes:` line is sure to name this one.
        if question.day and sum(entry.type == "question" for entry in log.on(question.day)) > 1:
            superseded.append(question)
    recorded = Recorded()
    recording.add_avoided(draft, recorded, avoid, files)
    recording.add_reverted(project, recorded, reverted)
    if _selection:
        recording.add_selection(draft, recorded, _selection, files[0] if files else "")
    draft.details += recorded.shown
    if reverted and not (recorded.samples or recorded.avoid):
        draft.notes.append(_too_little(f"{day} {headline}", recorded.calls))
    files += recorded.files
    if type_ == "failure":
        files = _inherit(draft, recorded, files, [old for old in superseded if old.type == type_])
    citations, heading = [old.citation for old in superseded], format_heading(day, type_, headline)
    bullets, fences = [*bullets, *recorded.bullets], [*_fences, *recorded.fences]
    lines = entry_lines(heading, bullets, citations, [*dict.fromkeys(files)], fences)
    if not twins:
        show_entry(draft, append_entries(draft, [lines]))
        draft.summary = f"Appended: {lines[0]}"
    elif any(twin.text.fingerprint == EntryText(tuple(lines)).fingerprint for twin in twins):
        draft.notes.append(
            f"This entry is in the LOG already: {line_named(source, twins[0].line)}."
        )
    else:
        raise RefusedError(
            f"{line_named(source, twins[0].line)} has this date and headline already"
        )
    if not files and (named := [p.path for old in superseded for p in old.text.paths]):
        draft.notes.append(f"The old entry named {some(named)}, and this one names no file.")
    if brief:
        regenerate(draft)
    is_fact = not twins and type_ in ("decision", "gotcha")
    if is_fact and (old := restated_by(log_of(require_log(draft.project)))):
        draft.notes.append(f"This restates {old.label}, so it could be promoted to a rule.")
    if type_ == "decision" and not superseded and (failure := repeated_failure(log, headline)):
        draft.notes.append(tried_before(log, failure))
    return draft.change(appending=source.path)


@operation(
    "log dead-end", "recordDeadEnd", "Record as a Dead End…",
    '"polling the feed" --selection "setInterval(poll" --file src/feed.ts',
    short="dead-end {headline}", interviews=True, asks_on=True, needs_history=True,
)  # fmt: skip
def record_dead_end(
    project: Project,
    headline: Annotated[str, About(ask="The headline: what was tried, in one line")],
    *,
    reason: Annotated[
        str, About("Why it did not work.", "--reason -m", "Why did it not work?")
    ] = "",
    selection: Annotated[str, About(ask="The code that did not work")],
    file: Annotated[str, About("Its file.", from_file=_own_name, may_be_path=True)] = "",
) -> Change:
    """Append a failure that names the code which did not work."""
    if not selection.strip():
        raise RefusedError("the code to avoid needs a name or a number in it")
    files = [file] if file else []
    return add_entry(
        project, "failure", headline, bullets=[reason], files=files, _selection=selection
    )


def _earlier(log: Log, text: str, but: Sequence[Entry], noun: str) -> Entry:
    others = (entry for entry in log.entries if noun not in ("entry", entry.type))
    entry = find_entry(log, one_line(text), {*but, *others}, noun)
    if entry.day is None:
        raise RefusedError(f"{entry.label} has no date, so no other entry can name it")
    return entry
