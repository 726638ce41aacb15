"""The command `check`."""

import gc
import os
from collections.abc import Sequence
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.cli import reports, terminal
from worklog_lsp.cli.running import (
    checked,
    commit,
    current_project,
    diff_option,
    example,
    json_option,
    show_diff,
)
from worklog_lsp.project import layout
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.settings import require_known
from worklog_lsp.project.workspace import Project, Workspace
from worklog_lsp.results import Change, Severity, UsageError


def selection(workspace: Workspace, given: Sequence[Path]) -> dict[Path, list[Path]]:
    """The files to check, by their root."""
    chosen: dict[Path, list[Path]] = {}
    for path in given or [current_project(workspace).root]:
        if not os.path.isdir(path):
            if os.path.lexists(path) and not os.path.isfile(path):
                raise UsageError(f"{path}: cannot be read, as it is not a regular file")
            # A LOG that was deleted is still one of our files.
            if file := analysis.file_at(workspace, path):
                chosen.setdefault(checked(file.project).root, []).append(file.path)
            elif not os.path.lexists(path):
                raise UsageError(f"{path}: no such file or folder")
            continue
        if not os.access(path, os.R_OK | os.X_OK):
            raise UsageError(f"{path}: this folder cannot be read")
        # A linked `docs/worklogs` is a finding, so only the folders above ours are followed.
        named_root = next(layout.candidate_roots(os.path.abspath(path / "any")), None)
        folder = Path(os.path.realpath(path))
        if named_root and os.path.islink(path) and not analysis.is_project(folder):
            folder = Path(os.path.realpath(named_root), os.path.relpath(path, named_root))
        above = analysis.project_root(folder.parent if os.path.islink(folder) else folder)
        for root in [above, *analysis.nested_roots(workspace, folder)]:
            paths = analysis.paths_of(checked(workspace.project(root)))
            chosen.setdefault(root, []).extend(
                each for each in paths if each.is_relative_to(folder)
            )
    return {root: [*dict.fromkeys(paths)] for root, paths in chosen.items()}


def _require_base(project: Project, revision: str) -> None:
    if project.git.repository is None:
        raise UsageError(f"--base {revision}: not usable outside a git repository")
    # Where HEAD cannot be read, that is the cause, and not the revision.
    project.git.ask(Repository.log, "-1")
    commit_id = project.git.ask(Repository.resolve, revision)
    if commit_id is None:
        raise UsageError(f"--base {revision}: not a revision of this repository")
    if project.git.ask(Repository.merge_base, "HEAD", commit_id) is None:
        raise UsageError(
            f"--base {revision}: no common ancestor with HEAD; is this a shallow clone?"
        )


def _hide_untracked(project: Project, paths: list[Path]) -> None:
    """In a repository nested in the one that is checked, nothing is tracked by that one."""
    workspace = project.workspace
    if project.git.top != workspace.base_top:
        workspace.hidden.update(paths)
    elif (tracked := project.git.ask(Repository.tracked_files)) is not None:
        workspace.hidden.update({*paths} - {project.root / name for name in tracked})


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
@click.argument(
    "paths", nargs=-1, type=click.Path(path_type=Path, readable=False), metavar="[PATH]..."
)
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
    paths: tuple[Path, ...],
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
    # Nearly all that a check allocates lives until its end.
    gc.disable()
    workspace, fixed = analysis.open_workspace(base=base), 0
    files: list[analysis.File] = []
    results: list[reports.Result] = []
    unchecked: analysis.Unchecked = {}
    first_unchecked: analysis.File | None = None
    start = Path(os.path.abspath(paths[0])) if paths else Path.cwd()
    workspace.base_top = workspace.project(start if start.is_dir() else start.parent).git.top
    with terminal.progress() as progress:
        progress.text = "Looking for files"
        chosen = selection(workspace, paths)
        total = sum(map(len, chosen.values()))
        for root, selected in chosen.items():
            project = workspace.project(root)
            try:
                if project.base is not None:
                    _require_base(project, project.base)
                if tracked:
                    _hide_untracked(project, selected)
            except GitFailedError as failure:
                unchecked["`--base`" if project.base else "which files are tracked"] = str(failure)
            if fix or diff:
                progress.text = f"Fixing {terminal.shown(root)}"
                fixed += _fix(workspace.project(root), selected, unsafe_fixes, codes, diff)
            project = workspace.project(root)
            for path in selected:
                progress.text = f"Checking {len(files) + 1}/{total}: {terminal.shown(path)}"
                if file := analysis.file_in(project, path):
                    files.append(file)
                    found = analysis.findings(file, codes, unchecked)
                    results += (reports.Result(file, each) for each in found)
                    first_unchecked = first_unchecked or (file if unchecked else None)
            unchecked |= analysis.unchecked_absences(project, [*map(Path.resolve, paths)] or [root])
            if unchecked and not first_unchecked:
                first_unchecked = analysis.absent_log(project)
    if file := first_unchecked:
        results += (
            reports.Result(file, each) for each in analysis.git_failure(file, unchecked, codes)
        )
    if diff:
        terminal.warn(f"{fixed} of the findings would be fixed.")
    else:
        _report(results, "json" if as_json else output_format, len(files), fixed, hints)
    if any(each.finding.code == "file-unreadable" for each in results):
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
