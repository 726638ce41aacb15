"""The query `log review`: the entries and reverts that need a person's eye."""

from dataclasses import replace

from worklog_lsp.dead_ends.entry_rules import all_doubts
from worklog_lsp.declaration import operation
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.queries.review import Doubt
from worklog_lsp.formats.history.queries.splits import split_off
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Place, Report
from worklog_lsp.workflows.hits import Hit, histories
from worklog_lsp.workflows.unrecorded import unrecorded_reverts
from worklog_lsp.workflows.why import unfollowed


def _doubts(project: Project, notes: list[str]) -> list[Doubt]:
    """One for each entry. `notes` is told of what could not be looked at."""
    log = log_of(require_log(project))
    try:
        moved = [*split_off(project, log)]
    except GitFailedError as failure:
        # A partial clone may lack the old texts.
        moved = []
        notes.append(f"Not checked: whether an entry's code has moved to another file ({failure}).")
    return [*{doubt.entry: doubt for doubt in [*moved, *all_doubts(project, log)]}.values()]


def _row(project: Project, hit: Hit, doubt: Doubt) -> Place:
    detail = f"{doubt.reason}\n{doubt.command}"
    return replace(hit.place(project), detail=detail, remedies=doubt.remedies)


@operation("log review", "review", "Review the History", "--json", is_slow=True)
def review(project: Project) -> Report:
    """List the entries that need a person's eye, each with the command that settles it."""
    notes: list[str] = []
    projects = histories(project)
    found = [(Hit(own, doubt.entry), doubt) for own in projects for doubt in _doubts(own, notes)]
    reverts = [revert for own in projects for revert in unrecorded_reverts(own)]
    if project.git.ask(Repository.is_shallow):
        consequence = "An entry with such a name is not listed."
        notes += unfollowed(project.snapshot, [project.root], consequence)
    data = [
        vars(hit.data) | {"reason": doubt.reason, "command": doubt.command} for hit, doubt in found
    ]
    rows = [_row(project, hit, doubt) for hit, doubt in found]
    return Report(
        [*data, *(revert.data for revert in reverts)],
        [*(revert.place for revert in reverts), *rows],
        "No entry needs a look.",
        tuple(notes),
    )
