"""The commands that read the history: `why`, and `log recall`, `log list` and `log show`."""

import dataclasses
from datetime import date
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import operations
from worklog_lsp.analysis.operations import Mention, Recalled
from worklog_lsp.cli import reports, terminal
from worklog_lsp.cli.running import (
    current_project,
    despite_git,
    example,
    expanded,
    from_root,
    json_option,
    read_date,
)
from worklog_lsp.text.escape import listed


def _print(entry: Recalled, log_path: Path, with_outcome: bool = True) -> None:
    place = f"{terminal.shown(log_path)}:{entry.line}"
    title = (
        entry.title if with_outcome or entry.state == "live" else f"{entry.title} ({entry.state})"
    )
    terminal.write(
        f"{terminal.styled(title, bold=with_outcome)}  {terminal.styled(place, dim=True)}"
    )
    if entry.outcome and with_outcome:
        opening = "Tried, and it failed: " if entry.type == "failure" else ""
        terminal.say(f"  {opening}{entry.outcome}")


@click.command(epilog=example('log recall "cache the reports"', "log recall src/cache.py"))
@click.argument("text", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=5, show_default=True)
@json_option
def recall(text: tuple[str, ...], limit: int, as_json: bool) -> None:
    """Did we try this before? Show the related entries, best first."""
    project, wanted = current_project(), " ".join(text)
    wanted = from_root(project, wanted) if {*wanted} & {*"./\\"} else wanted
    found = despite_git(project, lambda current: operations.recall(current, wanted, limit))
    if as_json:
        terminal.write_json(found)
        return
    for entry in found:
        _print(entry, project.root / operations.LOG_PATH)
    if not found:
        terminal.say("The LOG has nothing related to this.")


@click.command("list", epilog=example("log list --type failure --state live --since 2026-01-01"))
@click.option("--type", "types", multiple=True, type=click.Choice([*operations.ENTRY_TYPES], False))
@click.option("--state", "states", multiple=True, type=click.Choice(operations.STATES, False))
@click.option("--since", type=read_date, metavar="DATE", help="From this day on.")
@click.option("--until", type=read_date, metavar="DATE", help="Up to and including this day.")
@json_option
def list_(
    types: tuple[str, ...],
    states: tuple[str, ...],
    since: date | None,
    until: date | None,
    as_json: bool,
) -> None:
    """List entries, in the order of the LOG. Repeat --type or --state to allow several."""
    project = current_project()
    found = operations.list_entries(project, types, states, since, until)
    if as_json:
        terminal.write_json(found)
        return
    for entry in found:
        _print(entry, project.root / operations.LOG_PATH, with_outcome=False)
    if not found:
        terminal.say("The LOG has no such entry.")


@click.command(epilog=example('log show "query strings"'))
@click.argument("text", nargs=-1, required=True)
@json_option
def show(text: tuple[str, ...], as_json: bool) -> None:
    """Print the entry that TEXT names, and whether it still holds."""
    project = current_project()
    entry, lines = operations.show_entry(project, " ".join(text))
    if as_json:
        terminal.write_json(dataclasses.asdict(entry) | {"text": lines})
    else:
        place = f"{terminal.shown(project.root / operations.LOG_PATH)}:{entry.line}"
        terminal.say(f"{lines}\n\n{place}: {entry.state}")


@click.command(epilog=example("why src/cache.py", "why --base origin/main --output-format github"))
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--base", metavar="REV", help="Take the files that this branch changes since REV.")
@click.option("--output-format", type=click.Choice(["text", "json", "github"]), default="text")
@json_option
def why(paths: tuple[str, ...], base: str | None, output_format: str, as_json: bool) -> None:
    """Show what the history says about files, failures first. Default: the current folder."""
    project = current_project()
    files = [
        *dict.fromkeys(each.resolve() for each in expanded(p.replace("\\", "/") for p in paths))
    ]
    if base is not None:
        changed = analysis.changed_files(project, base)
        files = [each for each in changed if not files or any(map(each.is_relative_to, files))]
    elif not files:
        files = [Path.cwd().resolve()]
    files += [
        r for each in files if each.is_dir() for r in analysis.nested_roots(project.snapshot, each)
    ]
    found = despite_git(project, lambda current: operations.why(current.snapshot, files))
    for note in (gaps := operations.unfollowed(project.afresh(skips_git=True).snapshot, files)):
        terminal.warn(note)
    if as_json or output_format == "json":
        terminal.write_json([dataclasses.asdict(m.entry) | {"path": m.path} for m in found])
    elif output_format == "github":
        for each in found:
            place = f"{reports.from_repository(each.log_path)}:{each.entry.line}"
            message = " ".join(filter(None, [each.entry.outcome, f"({place})"]))
            message = f"{each.entry.title}\n{message}"
            title = f"From the project's history: {each.entry.type}"
            terminal.write(reports.annotation("notice", each.path, message, line=1, title=title))
    elif found or not gaps:
        _print_mentions(found, names_files=len(files) > 1 or base is not None)


def _print_mentions(found: list[Mention], names_files: bool) -> None:
    files: dict[tuple[Recalled, Path], list[str]] = {}
    for each in found:
        files.setdefault((each.entry, each.log_path), []).append(terminal.shown(each.path))
    for (entry, log_path), names in files.items():
        _print(entry, log_path)
        if names_files:
            more = [f"{len(names) - 5} more"] if len(names) > 5 else []
            terminal.say(f"  Concerns {listed([*names[:5], *more])}.")
    if not found:
        terminal.say("No entry of the history names these files.")
