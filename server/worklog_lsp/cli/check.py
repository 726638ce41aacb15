"""The command `check`."""

import gc
from functools import partial
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import Project, require_known, shown
from worklog_lsp.cli import reports, terminal
from worklog_lsp.cli.running import (
    carry_out,
    diff_option,
    example,
    expanded,
    json_option,
    no_cache_option,
)
from worklog_lsp.results import Change, Severity


@click.command(epilog=example("check", "check --fix docs/worklogs", "check --base origin/main"))
@click.argument("patterns", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also apply best guesses.")
@diff_option
@click.option(
    "--base", metavar="REV", help="Compare the LOG and the code with the merge base with REV."
)
@click.option("--tracked", is_flag=True, help="Leave out the files that git does not track.")
@click.option("--hints", is_flag=True, help="List the hints too, in text and GitHub output.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 even if errors or warnings remain.")
@click.option(
    "--ignore", multiple=True, metavar="CODE", help="Turn a rule off. Repeat it, or use commas."
)
@click.option(
    "--output-format", type=click.Choice(["text", "json", "github", "sarif"]), default="text"
)
@json_option
@no_cache_option
def check(
    patterns: tuple[str, ...],
    fix: bool,
    unsafe_fixes: bool,
    diff: bool,
    base: str | None,
    tracked: bool,
    hints: bool,
    exit_zero: bool,
    ignore: tuple[str, ...],
    output_format: str,
    as_json: bool,
) -> int:
    """Check files or folders; with no path, the whole project."""
    codes = [
        require_known(code.strip(), analysis.RULES, "rule code")
        for codes in ignore
        for code in codes.split(",")
    ]
    if unsafe_fixes and not (fix or diff):
        terminal.warn("--unsafe-fixes changes nothing without --fix.")
    counts: dict[Path, int] = {}

    def fixes(selected: list[Path], project: Project) -> Change:
        change, counts[project.root] = analysis.fix_all(project, selected, unsafe_fixes, codes)
        return change

    def apply(project: Project, selected: list[Path]) -> None:
        if fix or diff:
            progress.text = f"Fixing {shown(project.root)}"
            change = carry_out(project, partial(fixes, selected), diff)
            for note in dict.fromkeys(change.notes):
                terminal.warn(note)

    def show(done: int, total: int, path: Path) -> None:
        progress.text = f"Checking {done + 1}/{total}: {path.name}"

    # Nearly all that a check allocates lives until its end.
    gc.disable()
    with terminal.progress("Looking for files") as progress:
        snapshot, paths = analysis.open_snapshot(base), expanded(patterns)
        results, files = analysis.run_check(snapshot, paths, codes, tracked, apply, show)
    fixed = sum(counts.values())
    if diff:
        terminal.warn(f"{fixed} of the findings would be fixed.")
    else:
        _report(results, "json" if as_json else output_format, files, fixed, hints)
    if any(analysis.RULES[result.finding.code].stops_the_check for result in results):
        return 2
    return int(not exit_zero and any(result.finding.severity.fails for result in results))


def _report(
    results: list[analysis.Result], output_format: str, files: int, fixed: int, hints: bool
) -> None:
    kept = [result for result in results if hints or result.finding.severity is not Severity.HINT]
    if output_format == "json":
        terminal.write_json([result.data for result in results])
    elif output_format == "sarif":
        terminal.write_json(reports.as_sarif(results))
    elif output_format == "github":
        for line in reports.as_github(kept):
            terminal.write(line)
    else:
        lines = [*reports.as_text(kept), *reports.summary(results, files, fixed)]
        lines += ["`--hints` lists the hints."] if len(kept) < len(results) else []
        terminal.write("\n".join(lines))
