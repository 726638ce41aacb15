"""The operation `log import`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source, require_log
from worklog_lsp.formats.history.operations.composing import append_entries, as_bullet, show_entry
from worklog_lsp.formats.history.operations.regenerate import regenerate
from worklog_lsp.project import git_code
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, Choice, Question, RefusedError
from worklog_lsp.text.counting import counted
from worklog_lsp.text.escape import listed, quoted, shorten
from worklog_lsp.workflows.importing.entries import entries_of
from worklog_lsp.workflows.importing.records import record_folders, survey_records
from worklog_lsp.workflows.importing.revert_message import looks_like_a_revert
from worklog_lsp.workflows.importing.reverts import survey_reverts
from worklog_lsp.workflows.importing.survey import KNOWN, NOT_PICKED, Candidate, Survey

#: The answer that ends the asking for reasons: none, for no commit.
_NO_MORE = ":"
_PICKING = "What will be imported"


def _survey(
    project: Project, folder: str, takes_all: bool, only: Sequence[str] | None = None
) -> Survey:
    log = log_of(source) if (source := log_source(project)) else Log([])
    if not folder:
        if project.git.repository is None:
            raise RefusedError("there are no reverts outside a git repository")
        return survey_reverts(project, log, takes_all, only)
    path = Path(project.root, folder).resolve()
    if not path.is_dir() or not project.contains(path):
        raise RefusedError(
            f"{quoted(folder)} is no folder of this project", "`--only` names a record in one"
        )
    return survey_records(project, log, path, only)


def what_to_import(project: Project) -> list[str]:
    """A sentence for each source that has something. It reads no diff, which can take a while."""
    notes = []
    with suppress(GitFailedError):
        if count := sum(map(looks_like_a_revert, project.git.ask(git_code.messages) or ())):
            notes.append(f"`worklog-lsp log import` would look at {counted(count, 'revert')}.")
        for folder in record_folders(project):
            if found := _survey(project, folder, False).candidates:
                command = f"worklog-lsp log import {folder}"
                notes.append(f"`{command}` would add {counted(len(found), 'record')} to it.")
    return notes


def _sources(project: Project, _: Arguments) -> dict[str, str]:
    folders = dict.fromkeys(record_folders(project), "decision records")
    return {"": "The reverts in git's history", **folders} if folders else {}


def _label(found: Candidate) -> str:
    marks = {"guards code": found.sample, "git has no reason": found.lacks_a_reason}
    return " · ".join([f"{found.day} {shorten(found.headline, 100)}", *filter(marks.get, marks)])


def _picking(project: Project, answers: Arguments) -> Question | None:
    """The list to pick from. What would be left out is listed too, unticked and with the reason."""
    if "only" in answers:
        return None
    survey = _survey(project, answers.get("folder", ""), answers.get("all", False))
    choices = [Choice(_label(found), {"only": found.key}, found.key) for found in survey.candidates]
    choices += [
        Choice(
            shorten(survey.titles[key], 120), {"only": key}, f"Left out: it {reason}", None, False
        )
        for reason, keys in survey.left_out.items()
        for key in (keys if reason != KNOWN else ())
    ]
    return Question(_PICKING, choices, "only", picks_many=True) if choices else None


def _given_reasons(survey: Survey, texts: Sequence[str]) -> dict[str, str]:
    reasons = {}
    for text in (text for text in texts if text != _NO_MORE):
        name, _, reason = (piece.strip() for piece in text.partition(":"))
        keys = [
            c.key for c in survey.candidates if c.key.startswith(name) or name.startswith(c.key)
        ]
        if len(keys) != 1 or ":" not in text:
            raise RefusedError(
                f"{quoted(text)} does not begin with a commit that is being taken, and a colon"
            )
        reasons[keys[0]] = reason
    return reasons


def _next_reason(project: Project, answers: Arguments) -> Question | None:
    given = answers.get("reasons", ())
    if _NO_MORE in given or answers.get("folder") or not answers.get("only"):
        return None
    survey = _survey(project, "", answers.get("all", False), answers["only"])
    explained = {key for key, reason in _given_reasons(survey, given).items() if reason}
    choices = [
        Choice(f"Add a reason: {shorten(found.headline, 100)}", {}, found.key, why)
        for found in survey.candidates
        if found.lacks_a_reason and found.key not in explained
        for why in [Question("Why was it reverted?", argument=f"reasons:{found.key}")]
    ]
    go_on = Choice("Import now", {"reasons:": ""})
    return Question("git has no reason for some of them", [go_on, *choices]) if choices else None


def _report(draft: Draft, survey: Survey) -> None:
    left = sum(map(len, survey.left_out.values()))
    draft.summary = f"Took {counted(len(survey.candidates), survey.noun)}, and left out {left}."
    if survey.candidates and survey.noun == "revert":
        guarding = sum(found.sample is not None for found in survey.candidates)
        draft.details.append(f"{guarding} taken with a sample, so as to guard code.")
    for reason, keys in survey.left_out.items():
        named = "" if reason in (KNOWN, NOT_PICKED) else f": {listed(sorted(keys))}"
        draft.details.append(
            f"{len(keys)} left out, as {'each' if keys[1:] else 'it'} {reason}{named}."
        )
    draft.notes += survey.notes


@operation(
    "log import", "importEntries", "Import into the History…", "docs/adr",
    interviews=True, asks_on=True, is_slow=True, needs_history=True,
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
            "Take just this commit or record, even if it would be left out.",
            ask=_PICKING,
            question=_picking,
        ),
    ] = None,
    reasons: Annotated[
        Sequence[str], About("Your own reason, as COMMIT: TEXT.", "--reason", question=_next_reason)
    ] = (),
) -> Change:
    """Append git's reverts as failures, or the decision records in FOLDER as decisions."""
    source, draft = require_log(project), Draft(project)
    survey = _survey(project, folder or "", all, only)
    own = {key: draft.fit(text, as_bullet) for key, text in _given_reasons(survey, reasons).items()}
    if entries := [*entries_of(survey, log_of(source), str(project.today), own)]:
        show_entry(draft, append_entries(draft, entries))
        regenerate(draft)
    _report(draft, survey)
    if not folder and project.git.ask(Repository.is_shallow):
        draft.notes.append("This clone is shallow, so older reverts could not be seen.")
    return draft.change(appending=source.path)
