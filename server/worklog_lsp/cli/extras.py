"""What three commands do besides their operations, since it is of use only in a shell."""

from collections.abc import Callable
from typing import Any

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import BRIEF_PATH, shell
from worklog_lsp.cli import merging, reports, terminal
from worklog_lsp.cli.commands import report_of, run_change, run_query
from worklog_lsp.cli.running import current_project
from worklog_lsp.declaration import Operation
from worklog_lsp.results import RefusedError


def _init(operation: Operation, merge_driver: bool | None, diff: bool, **values: Any) -> None:
    project = current_project()
    driver = shell.driver_installation(project) if merge_driver else None
    run_change(operation, diff, **values)
    try:
        if driver or (merge_driver is None and project.git.repository):
            merging.install(project, *(driver or shell.driver_installation(project)), diff)
    except RefusedError as refusal:
        if merge_driver:
            raise
        terminal.warn(f"The merge drivers were not installed: {refusal}.")


def _brief(operation: Operation, check: bool, fresh: bool, diff: bool) -> int:
    if diff or not check:
        run_change(operation, diff)
    if not check:
        return 0
    project = current_project()
    is_current = not operation.function(project).files
    if not is_current and shell.has_the_right_entries(project, verbatim=fresh):
        file = analysis.file_in(project, project.root / BRIEF_PATH)
        is_current = file is None or not analysis.has_faults(file)
    if not diff:
        state = "up to date" if is_current else "out of date; `worklog-lsp brief` regenerates it"
        terminal.say(f"{BRIEF_PATH} is {state}.")
    return int(not is_current)


def _why(operation: Operation, output_format: str, as_json: bool, **values: Any) -> None:
    if as_json or output_format != "github":
        run_query(operation, as_json or output_format == "json", **values)
    else:
        reports.write_history_notices(report_of(operation, values))


_DRIVERS = click.Option(
    ["--merge-driver/--no-merge-driver"],
    default=None,
    help="Whether this clone gets our merge drivers. Default: yes, in a repository.",
)
_CHECK = click.Option(["--check"], is_flag=True, help="Write nothing; exit 1 if it is outdated.")
_FRESH = click.Option(["--fresh"], is_flag=True, help="With --check: accept no reworded line.")
_FORMAT = click.Option(["--output-format"], type=click.Choice(["text", "json", "github"]))
#: By the command's name: what runs in its place, and its further options.
EXTRAS: dict[str, tuple[Callable[..., int | None], list[click.Option]]] = {
    "log init": (_init, [_DRIVERS]),
    "brief": (_brief, [_CHECK, _FRESH]),
    "why": (_why, [_FORMAT]),
}
