"""The operation `log import`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.model.entry import identity_of
from worklog_lsp.formats.history.model.heading import format_heading
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source, require_log
from worklog_lsp.formats.history.operations.composing import (
    append_entries,
    as_bullet,
    as_headline,
    entry_lines,
    show_entry,
)
from worklog_lsp.formats.history.operations.regenerate import regenerate
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.counting import counted
from worklog_lsp.text.escape import quoted, shorten, some
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.workflows.importing.records import entry_of, record_folders, survey_records
from worklog_lsp.workflows.importing.reverts import survey_reverts
from worklog_lsp.workflows.importing.survey import KNOWN, Candidate, Survey


def _survey(project: Project, folder: str, takes_all: bool) -> Survey:
    log = log_of(source) if (source := log_source(project)) else Log([])
    if not folder:
        if project.git.repository is None:
            raise RefusedError("there are no reverts outside a git repository")
        return survey_reverts(project, log, takes_all)
    path = Path(project.root, folder).resolve()
    if not path.is_dir() or not project.contains(path):
        raise RefusedError(
            f"{quoted(folder)} is no folder of this project", "`--only` names a record in one"
        )
    return survey_records(project, log, path)


def what_to_import(project: Project) -> list[str]:
    """A sentence for each source that has something."""
    notes = []
    with suppress(GitFailedError):
        for folder in ["", *record_folders(project)] if project.git.repository else ():
            if found := (survey := _survey(project, folder, False)).candidates:
                command = f"worklog-lsp log import {folder}".strip()
                notes.append(f"`{command}` would add {counted(len(found), survey.noun)} to it.")
    return notes


def _sources(project: Project, _: Arguments) -> dict[str, str]:
    folders = dict.fromkeys(record_folders(project), "decision records")
    return {"": "The reverts in git's history", **folders} if folders else {}


def _offered(project: Project, answers: Arguments) -> dict[str, str]:
    require_log(project)
    survey = _survey(project, answers.get("folder", ""), answers.get("all", False))
    return {each.key: f"{each.day} {shorten(each.headline, 100)}" for each in survey.candidates}


def _reason_to_skip(each: Candidate, project: Project, log: Log, chosen: Survey) -> str:
    if each.day > str(project.today):
        return "is dated in the future"
    identity = identity_of(each.day, as_headline(each.headline))
    if log.named(identity):
        return KNOWN
    is_twin = any(e.day == each.day and e.headline == each.headline for e in chosen.candidates)
    return "has another's date and headline" if is_twin else ""


def _chosen(project: Project, log: Log, survey: Survey, only: Sequence[str] | None) -> Survey:
    if unknown := {*(only or ())} - {each.key for each in survey.candidates}:
        why = [f": it {r}" for r, keys in survey.left_out.items() if min(unknown) in keys]
        raise RefusedError(f"{min(unknown)} is not among those that can be imported{''.join(why)}")
    chosen = Survey(survey.noun, [], survey.left_out)
    # Successors go first: without its own, a superseded record would seem to be in force.
    for each in reversed(survey.candidates):
        reason = "was not picked" if only is not None and each.key not in only else ""
        had, has = (any(each.key in e.supersedes for e in s.candidates) for s in (survey, chosen))
        reason = reason or ("is superseded by one that was left out" if had and not has else "")
        if reason := reason or _reason_to_skip(each, project, log, chosen):
            chosen.leave_out(each.key, reason)
        else:
            chosen.candidates.insert(0, each)
    return chosen


@operation(
    "log import", "importEntries", "Import into the History…", "docs/adr",
    interviews=True, asks_on=True,
)  # fmt: skip
def import_entries(
    project: Project,
    folder: Annotated[
        str | None, About(ask="What to import", offer=_sources, may_be_path=True)
    ] = None,
    *,
    all: Annotated[bool, About("Also take the reverts that give no reason.")] = False,
    only: Annotated[
        Sequence[str] | None,
        About(
            "Take just this commit or record.",
            ask="What will be imported",
            offer=_offered,
            picks_many=True,
        ),
    ] = None,
) -> Change:
    """Append git's reverts as failures, or the decision records in FOLDER as decisions."""
    source, draft = require_log(project), Draft(project)
    log = log_of(source)
    survey = _chosen(project, log, _survey(project, folder or "", all), only)
    citations: dict[str, str] = {}
    entries = []
    for each in survey.candidates:
        headline = as_headline(without_secrets(each.headline))
        bullets = [as_bullet(without_secrets(text)[:5000]) for text in each.bullets]
        old = (entry_of(project, log, key, "") for key in each.supersedes if key not in citations)
        superseded = [citations[key] for key in each.supersedes if key in citations]
        superseded += [entry.citation for entry in old if entry and not log.successor(entry)]
        citations[each.key] = f"{each.day} {headline}"
        heading = format_heading(each.day, each.type, headline)
        entries.append(entry_lines(heading, bullets, superseded, each.files, each.fences))
    if entries:
        show_entry(draft, append_entries(draft, entries))
        regenerate(draft)
    left = sum(map(len, survey.left_out.values()))
    draft.summary = f"Took {counted(len(entries), survey.noun)}, and left out {left}."
    for reason, keys in survey.left_out.items():
        named = "" if reason == KNOWN else f": {some(keys, 5 if survey.noun == 'revert' else 50)}"
        draft.details.append(
            f"{len(keys)} left out, as {'each' if keys[1:] else 'it'} {reason}{named}."
        )
    if not folder and project.git.ask(Repository.is_shallow):
        draft.notes.append("This clone is shallow, so older reverts could not be seen.")
    return draft.change(appending=source.path)
