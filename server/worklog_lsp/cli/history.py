"""The commands for the LOG and the BRIEF."""

import os
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import Project, operations
from worklog_lsp.cli import merging, terminal
from worklog_lsp.cli.running import current_project, diff_option, example, json_option, perform


@click.group(epilog=example('log recall "cache the reports"'))
def log() -> None:
    """Start, extend and search the project's history."""


@log.command(epilog=example("log init --agents --merge-driver"))
@click.option(
    "--agents", is_flag=True, help="Tell agents of the history, in AGENTS.md and CLAUDE.md."
)
@click.option(
    "--merge-driver", is_flag=True, help="In this clone, merge the LOG, BRIEF and work logs."
)
@diff_option
def init(agents: bool, merge_driver: bool, diff: bool) -> None:
    """Create .worklog/ with its LOG, BRIEF and merge attribute."""
    project = current_project()
    driver = operations.driver_installation(project) if merge_driver else None
    perform(lambda current: operations.init(current, agents), diff, project)
    if driver:
        merging.install(project, *driver, diff)


def _from_root(project: Project, given: str) -> str:
    """A path that exists from the current folder is recorded as seen from the root."""
    path = Path(os.path.realpath(Path(given).absolute().parent), Path(given).name)
    is_here = os.path.lexists(path) and path.is_relative_to(project.root)
    return project.relative(path) + ("/" if given.endswith("/") else "") if is_here else given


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
@click.option("--file", "files", multiple=True, metavar="PATH", help="A file that it concerns.")
@click.option("--no-brief", is_flag=True, help="Do not regenerate the BRIEF.")
@diff_option
def add(
    type_: str,
    headline: str,
    bullets: tuple[str, ...],
    supersedes: tuple[str, ...],
    files: tuple[str, ...],
    no_brief: bool,
    diff: bool,
) -> None:
    """Append a decision, failure, gotcha or question, dated today."""
    project = current_project()
    paths = [_from_root(project, each) for each in files]
    arguments = (type_, headline, bullets, supersedes, paths, not no_brief)
    perform(lambda current: operations.add_entry(current, *arguments), diff, project)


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


@log.command(epilog=example('log recall "cache the reports"'))
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=5, show_default=True)
@json_option
def recall(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Did we try this before? Show the related entries, best first."""
    project = current_project()
    found = operations.recall(project, " ".join(text), limit)
    if as_json:
        terminal.write_json(found)
        return
    for entry in found:
        place = f"{terminal.shown(project.root / operations.LOG_PATH)}:{entry.line}"
        title = f"{entry.date or 'undated'} {entry.type}: {entry.headline}"
        terminal.write(f"{terminal.styled(title, bold=True)}  {terminal.styled(place, dim=True)}")
        if entry.outcome:
            opening = "Tried, and it failed: " if entry.type == "failure" else ""
            terminal.say(f"  {opening}{entry.outcome}")
    if not found:
        terminal.say("The LOG has nothing related to this.")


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


COMMANDS = (log, brief, merging.merge_driver)
