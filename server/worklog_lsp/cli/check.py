"""The command `check`."""

import gc
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import Project, require_known
from worklog_lsp.cli import reports, terminal
from worklog_lsp.cli.running import commit, diff_option, example, expanded, json_option, show_diff
from worklog_lsp.results import Change, Severity


def _fix(project: Project, paths: list[Path], unsafe: bool, ignore: list[str], diff: bool) -> int:
    counts = []

    def operation(current: Project) -> Change:
        change, count = analysis.fix_all(current, paths, unsafe, ignore)
        counts.append(count)
        return change

    change = operation(project) if diff else commit(project, operation)
    if diff:
        show_diff(change)
    for note in dict.fromkeys(change.notes):
        terminal.warn(note)
    return counts[-1]


@click.command(epilog=example("check", "check --fix docs/worklogs", "check --base origin/main"))
@click.argument("patterns", nargs=-1, type=click.Path(readable=False), metavar="[PATH]...")
@click.option("--fix", is_flag=True, help="Apply the safe fixes.")
@click.option("--unsafe-fixes", is_flag=True, help="With --fix or --diff: also apply best guesses.")
@diff_option
@click.option(
    "--base", metavar="REV", help="Also hold the LOG to its text at the merge base with REV."
)
@click.option("--tracked", is_flag=True, help="Leave out the files that git does not track.")
@click.option("--hints", is_flag=True, help="List the hints too, which the text only counts.")
@click.option("--exit-zero", is_flag=True, help="Exit 0 even if errors or warnings remain.")
@click.option(
    "--ignore", multiple=True, metavar="CODE", help="Turn a rule off. Repeat it, or use commas."
)
@click.option(
    "--output-format", type=click.Choice(["text", "json", "github", "sarif"]), default="text"
)
@json_option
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
        for each in ignore
        for code in each.split(",")
    ]
    if unsafe_fixes and not (fix or diff):
        terminal.warn("--unsafe-fixes changes nothing without --fix.")
    paths = expanded(patterns)
    # Nearly all that a check allocates lives until its end.
    gc.disable()
    snapshot, fixed, files = analysis.open_snapshot(base), 0, 0
    results: list[reports.Result] = []
    unchecked: analysis.Unchecked = {}
    first_unchecked: analysis.File | None = None
    with terminal.progress() as progress:
        progress.text = "Looking for files"
        chosen = analysis.selection(snapshot, paths)
        total = sum(map(len, chosen.values()))
        for root, selected in chosen.items():
            unchecked |= analysis.apply_git_options(snapshot.project(root), selected, tracked)
            if fix or diff:
                progress.text = f"Fixing {terminal.shown(root)}"
                fixed += _fix(snapshot.project(root).afresh(), selected, unsafe_fixes, codes, diff)
            project = snapshot.project(root).afresh()
            for path in selected:
                progress.text = f"Checking {files + 1}/{total}: {terminal.shown(path)}"
                if file := analysis.file_in(project, path):
                    files += 1
                    found = analysis.findings(file, codes, unchecked)
                    results += (reports.Result(file, each) for each in found)
                    first_unchecked = first_unchecked or (file if unchecked else None)
            unchecked |= analysis.unchecked_absences(project, [*map(Path.resolve, paths)] or [root])
            if unchecked and not first_unchecked:
                first_unchecked = analysis.placeholder_log(project)
    if file := first_unchecked:
        results += (
            reports.Result(file, each) for each in analysis.git_failure(file, unchecked, codes)
        )
    if diff:
        terminal.warn(f"{fixed} of the findings would be fixed.")
    else:
        _report(results, "json" if as_json else output_format, files, fixed, hints)
    if any(analysis.RULES[each.finding.code].stops_the_check for each in results):
        return 2
    return int(not exit_zero and any(each.finding.severity.fails for each in results))


def _report(
    results: list[reports.Result], output_format: str, files: int, fixed: int, hints: bool
) -> None:
    if output_format == "json":
        terminal.write_json(reports.as_json(results))
    elif output_format == "sarif":
        terminal.write_json(reports.as_sarif(results))
    elif output_format == "github":
        for line in reports.as_github(results):
            terminal.write(line)
    else:
        shown = [each for each in results if hints or each.finding.severity is not Severity.HINT]
        lines = [*reports.as_text(shown), *reports.summary(results, files, fixed)]
        lines += ["`--hints` lists the hints."] if len(shown) < len(results) else []
        terminal.write("\n".join(lines))
