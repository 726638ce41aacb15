"""The operation `log init`."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from worklog_lsp.declaration import About, Arguments, operation
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.pending import takes_pending
from worklog_lsp.formats.history.operations.init import start_history
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change
from worklog_lsp.workflows.importing.operation import what_to_import

_FORGE = (
    r"(?i)[/@][\w.-]*(?:github|gitlab|bitbucket|codeberg|gitea|forgejo|azure|visualstudio)|^git@"
)
_TELLING = {True: "Tell coding agents about it", False: "Only create .worklog"}


def _is_on_a_forge(project: Project) -> bool:
    with suppress(GitFailedError):
        return any(re.search(_FORGE, url) for url in project.git.ask(Repository.remote_urls) or ())
    return False


def _ways_to_record(project: Project, _: Arguments) -> dict[bool, str]:
    ways = {True: "Yes: write each entry to a file of its own", False: "No: append to the LOG"}
    return ways if _is_on_a_forge(project) and not takes_pending(project) else {}


@operation("log init", "init", "Start Project History…", "--agents", short="init [agents]")
def init(
    project: Project,
    *,
    agents: Annotated[
        bool,
        About(
            "Tell agents of it, in AGENTS.md and CLAUDE.md.",
            ask="Start a project history",
            choices=_TELLING,
        ),
    ] = False,
    pull_requests: Annotated[
        bool,
        About(
            "Write each new entry to a file of its own, so that branches never conflict.",
            ask="Do changes arrive as pull requests?",
            offer=_ways_to_record,
        ),
    ] = False,
) -> Change:
    """Create .worklog/ with its LOG and BRIEF. Nothing that exists is replaced."""
    change = start_history(project, agents, pull_requests)
    notes = [] if project.exists(project.root / LOG_PATH) else what_to_import(project)
    if not pull_requests and not takes_pending(project) and _is_on_a_forge(project):
        notes.append(
            "Two pull requests that each add an entry conflict on a forge. "
            "`worklog-lsp log init --pull-requests` prevents that."
        )
    return replace(change, notes=(*change.notes, *notes))
