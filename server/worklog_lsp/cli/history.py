"""The commands for the LOG and the BRIEF."""

from datetime import date

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import operations
from worklog_lsp.cli import merging, recalling, terminal
from worklog_lsp.cli.running import (
    current_project,
    diff_option,
    example,
    from_root,
    perform,
    read_date,
)
from worklog_lsp.results import RefusedError


@click.group(
    commands=[recalling.recall, recalling.list_, recalling.show],
    epilog=example('log recall "cache the reports"'),
)
def log() -> None:
    """Start, extend and search the project's history."""


@log.command(epilog=example("log init --agents"))
@click.option(
    "--agents", is_flag=True, help="Tell agents of the history, in AGENTS.md and CLAUDE.md."
)
@click.option(
    "--merge-driver/--no-merge-driver",
    default=None,
    help="Whether this clone gets our merge drivers. Default: yes, in a repository.",
)
@diff_option
def init(agents: bool, merge_driver: bool | None, diff: bool) -> None:
    """Create .worklog/ with its LOG and BRIEF, and install the merge drivers."""
    project = current_project()
    driver = operations.driver_installation(project) if merge_driver else None
    perform(lambda current: operations.init(current, agents), diff, project)
    if driver:
        merging.install(project, *driver, diff)
    elif merge_driver is None and project.git.repository:
        try:
            merging.install(project, *operations.driver_installation(project), diff)
        except RefusedError as refusal:
            terminal.warn(f"The merge drivers were not installed: {refusal}.")


@log.command(
    epilog=example('log add gotcha "the cache ignores query strings" -m "seen on /reports"')
)
@click.argument(
    "type_",
    metavar="TYPE",
    shell_complete=lambda _c, _p, typed: [
        each for each in operations.ENTRY_TYPES if each.startswith(typed)
    ],
)
@click.argument("headline")
@click.option(
    "--message", "-m", "bullets", multiple=True, metavar="BULLET", help="Repeat it for each bullet."
)
@click.option(
    "--supersedes", multiple=True, metavar="TEXT", help="The entry that this one reverses."
)
@click.option("--answers", multiple=True, metavar="TEXT", help="The question that this settles.")
@click.option("--date", "day", type=read_date, metavar="DATE", help="Default: today.")
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--no-brief", is_flag=True, help="Do not regenerate the BRIEF.")
@diff_option
def add(
    type_: str,
    headline: str,
    bullets: tuple[str, ...],
    supersedes: tuple[str, ...],
    answers: tuple[str, ...],
    day: date | None,
    files: tuple[str, ...],
    no_brief: bool,
    diff: bool,
) -> None:
    """Append a decision, failure, gotcha or question."""
    project = current_project()
    paths = [from_root(project, each) for each in files]
    arguments = (type_, headline, bullets, supersedes, paths, not no_brief)
    perform(
        lambda current: operations.add_entry(current, *arguments, day=day, answers=answers),
        diff,
        project,
    )


@log.command(epilog=example('log promote "query strings" --rule "Put cache keys in the path."'))
@click.argument("text")
@click.option("--rule", default="", help="The rule's wording. Default: the headline.")
@click.option(
    "--to", type=click.Choice([*operations.PROMOTION_TARGETS]), default="agents", show_default=True
)
@diff_option
def promote(text: str, rule: str, to: str, diff: bool) -> None:
    """Turn the entry that TEXT names into a standing rule."""
    perform(lambda project: operations.promote(project, text, to, rule), diff)


@log.command(epilog=example("log migrate --diff"))
@diff_option
def migrate(diff: bool) -> None:
    """Turn an old .worklog/WORKLOG.md into a LOG and a BRIEF."""
    perform(operations.migrate, diff)


@click.command(epilog=example("brief", "brief --check"))
@click.option(
    "--check", "only_check", is_flag=True, help="Write nothing; exit 1 if it is out of date."
)
@click.option("--fresh", is_flag=True, help="With --check: accept no reworded line.")
@diff_option
def brief(only_check: bool, fresh: bool, diff: bool) -> int:
    """Regenerate the BRIEF from the LOG."""
    project = current_project()
    if diff or not only_check:
        perform(operations.regenerate_brief, diff, project)
    if not only_check:
        return 0
    is_current = not operations.regenerate_brief(project).files
    if not is_current and operations.has_the_right_entries(project, verbatim=fresh):
        file = analysis.file_in(project, project.root / operations.BRIEF_PATH)
        is_current = file is None or not analysis.has_faults(file)
    if not diff:
        state = (
            "is up to date" if is_current else "is out of date; `worklog-lsp brief` regenerates it"
        )
        terminal.say(f"{operations.BRIEF_PATH} {state}.")
    return int(not is_current)


COMMANDS = (log, recalling.why, brief, merging.merge_driver)
