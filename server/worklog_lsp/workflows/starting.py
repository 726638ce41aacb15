"""The operation `log init`."""

from dataclasses import replace
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.operations.init import start_history
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change
from worklog_lsp.workflows.importing.operation import what_to_import

_TELLING = {True: "Tell coding agents about it", False: "Only create .worklog"}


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
) -> Change:
    """Create .worklog/ with its LOG and BRIEF. Nothing that exists is replaced."""
    change = start_history(project, agents)
    notes = [] if project.exists(project.root / LOG_PATH) else what_to_import(project)
    return replace(change, notes=(*change.notes, *notes))
