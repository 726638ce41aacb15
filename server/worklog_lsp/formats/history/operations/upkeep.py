"""Pointing an entry at other files, and ending one. Both append, as the LOG demands."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.model.entry import ARROW, Entry, identity_of
from worklog_lsp.formats.history.model.heading import format_heading, split_tag
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of, require_log
from worklog_lsp.formats.history.operations.composing import append_entries, as_bullet, entry_lines
from worklog_lsp.formats.history.operations.promote import as_glob, as_yaml, with_mark
from worklog_lsp.formats.history.operations.regenerate import regenerate
from worklog_lsp.formats.history.operations.take_back import take_back
from worklog_lsp.formats.history.queries.promoted import globs_of, rule_mark, rules_of
from worklog_lsp.formats.history.queries.review import dead_globs, is_there
from worklog_lsp.formats.history.queries.search import find_entry, naming
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.renames import new_name
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, RefusedError, Safety
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import replace_lines
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.secrets import lines_without_secrets, without_secrets

_REASON = "why it no longer applies"


def _holds(log: Log, entry: Entry) -> bool:
    return bool(entry.day and entry.headline) and not log.successor(entry)


def _require_standing(project: Project, text: str) -> Entry:
    entry = find_entry(log := log_of(require_log(project)), text)
    if not _holds(log, entry):
        raise RefusedError(f"{entry.label} is {log.state(entry) if entry.day else 'undated'}")
    return entry


def _unused(project: Project, headline: str) -> str:
    """Two entries of one day cannot have one headline."""
    log, headline = log_of(require_log(project)), without_secrets(headline)
    while log.named(identity_of(project.today, headline)):
        headline += " (updated)"
    return headline


def _move_rule(draft: Draft, entry: Entry, headline: str, files: Sequence[str]) -> None:
    """The rule goes on as the new entry's, and applies to the new files."""
    project, log = draft.project, require_log(draft.project)
    for file, text in reversed(rules_of(project, entry)):
        mark = with_mark(draft.source(file.path).document, text, rule_mark(project.today, headline))
        document = draft.edit(file.path, [mark])
        lines = document.lines[text.line : text.stop]
        redated = [line.replace(f"({entry.day})", f"({project.today})") for line in lines]
        edits = [replace_lines(document, text.line, text.stop, redated)]
        if (block := front_matter(document)) and (dead := dead_globs(project, globs_of(document))):
            globs = [*(e for e in globs_of(document) if e not in dead), *map(as_glob, files)]
            start = next(n for n in range(*block) if document.lines[n].startswith("paths"))
            keys = (n for n in range(start + 1, block.stop) if document.lines[n][:1].isalpha())
            listed = ["paths:", *(f"  - {as_yaml(each)}" for each in dict.fromkeys(globs))]
            edits.append(replace_lines(document, start, next(keys, block.stop - 1), listed))
        draft.edit(file.path, edits)
    heading = entry.text.lines[0].rstrip()
    draft.edit(log.path, [Edit(entry.in_heading(len(split_tag(heading)[0]), len(heading)), "")])


def _relinked(project: Project, entry: Entry, files: Sequence[str], awaits: bool = False) -> Change:
    draft, path = Draft(project), require_log(project).path
    headline = _unused(project, entry.headline)
    if entry.promoted:
        _move_rule(draft, entry, headline, files)
    heading = format_heading(project.today, entry.type, headline, entry.promoted)
    body = "\n".join(lines_without_secrets(entry.text.own_lines))
    lines = entry_lines(heading, (), [entry.citation], files, [body] if body else ())
    first = append_entries(draft, [lines], os.urandom(8) if awaits else b"")
    written = draft.source(path).document.lines
    if awaits:
        line = max(n for n in range(first, len(written)) if ARROW.match(written[n]))
        draft.leave_to_user(path, Span.on(line, 2, len(written[line])))
    else:
        regenerate(draft)
        draft.summary = f"Pointed {entry.label} at other files."
    return draft.change(appending=None if entry.promoted else path)


@operation(
    "log relink", "relink", "Point an Entry at Other Files…", '"query strings" --file src/a.py'
)
def relink(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry that still holds", _holds)],
    *,
    files: Annotated[
        Sequence[str],
        About("One of its files.", "--file", "Its files, one at a time", may_be_path=True),
    ],
) -> Change:
    """Supersede the entry that TEXT names with the same words and other paths."""
    entry, files = _require_standing(project, text), [each.replace(os.sep, "/") for each in files]
    if not files:
        raise RefusedError("name at least one file")
    for name in files:
        if not is_there(project, Draft(project).fit(name, str.strip), project.today):
            raise RefusedError(f"{name} does not exist in this project")
    if [each.path for each in entry.text.paths] == files and not entry.promoted:
        return Change(notes=(f"{entry.label} names these files already.",))
    return _relinked(project, entry, files)


def _retired(project: Project, entry: Entry, reason: str) -> Change:
    draft, path = Draft(project), require_log(project).path
    undone = take_back(project, entry) if entry.promoted else Change()
    draft.include(replace(undone, files=(*(each for each in undone.files if not each.is_deleted),)))
    headline = _unused(project, f"No longer applies: {entry.headline}")
    bullet = draft.fit(reason, as_bullet) or _REASON
    lines = entry_lines(
        format_heading(project.today, "decision", headline), [bullet], [entry.citation], ()
    )
    first = append_entries(draft, [lines], b"" if reason else os.urandom(8))
    if reason:
        regenerate(draft)
    else:
        line = draft.source(path).document.lines.index(f"- {_REASON}", first)
        draft.leave_to_user(path, Span.on(line, 2, 2 + len(_REASON)))
    draft.summary = f"Retired {entry.label}."
    change = draft.change(appending=None if entry.promoted else path)
    return replace(
        change, files=(*change.files, *(each for each in undone.files if each.is_deleted))
    )


@operation(
    "log retire", "retire", "Retire an Entry…", '"query strings" --reason "the cache is gone"'
)
def retire(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry that still holds", _holds)],
    *,
    reason: Annotated[str, About(ask="Why does it no longer apply?")],
) -> Change:
    """End the entry that TEXT names, by superseding it."""
    if not reason.strip():
        raise RefusedError("say why the entry no longer applies")
    return _retired(project, _require_standing(project, text), reason)


def upkeep_actions(project: Project, log: Log, entry: Entry) -> Iterator[Action]:
    def start_relinking() -> Change:
        names = [new_name(project, each.file) or each.path for each in entry.text.paths]
        return _relinked(project, entry, names, awaits=True)

    if _holds(log, entry):
        if entry.text.paths:
            yield Action(
                "Point this entry at other files", Safety.MANUAL, start_relinking, "relink"
            )
        yield Action(
            "Retire this entry", Safety.MANUAL, partial(_retired, project, entry, ""), "retire"
        )
