"""The LOG's git merge driver, and installing it in one clone."""

import shlex
import sys
from pathlib import Path

import click

from worklog_lsp import operations
from worklog_lsp.cli import storage, terminal
from worklog_lsp.cli.running import diff_option, example, show_diff
from worklog_lsp.project import disk
from worklog_lsp.project.git import Repository
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Change, FileChange, RefusedError, UsageError
from worklog_lsp.text.document import Document
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.escape import counted

_ATTRIBUTE = f"**/{operations.LOG} merge=worklog"


class Installation:
    """It goes into the clone's own files, so the committed `merge=union` serves everyone else."""

    def __init__(self, project: Project) -> None:
        self._git = project.git
        path = project.git.ask(Repository.own_file, "info/attributes")
        if path is None:
            raise RefusedError("a merge driver needs a git repository, and this is none")
        self._attributes = path
        # -P keeps the repository's own files off the module path.
        program = shlex.join([Path(sys.executable).as_posix(), "-P", "-m", "worklog_lsp"]).replace(
            "%", "%%"
        )
        self._settings = {
            "merge.worklog.name": "worklog-lsp: merge the LOG entry by entry",
            "merge.worklog.driver": f"{program} merge-driver %O %A %B",
        }

    def perform(self, diff: bool) -> None:
        before = _read(self._attributes) if disk.exists(self._attributes) else None
        old, change = before or Document.of(""), Change()
        if _ATTRIBUTE not in old.lines:
            after = old.apply([insert_lines(old, old.line_count, [_ATTRIBUTE])])
            change = Change((FileChange(self._attributes, before, after),))
        missing = {
            k: v
            for k, v in self._settings.items()
            if self._git.ask(Repository.local_config, k) != v
        }
        if diff:
            show_diff(change)
            for key, value in missing.items():
                terminal.warn(f"Would set {key} = {value}")
            return
        for key, value in missing.items():
            if not self._git.ask(Repository.set_local_config, key, value):
                raise RefusedError(f"git did not let {key} be set")
        storage.write(change)
        state = (
            "Installed the merge driver"
            if missing or change.files
            else "The merge driver is installed already"
        )
        terminal.say(f"{state} for this clone.")


def _read(path: Path) -> Document:
    content = disk.read_content(path)
    if content.fault:
        raise UsageError(f"{path} {content.fault.reason}")
    return content.document


@click.command("merge-driver", epilog=example("merge-driver base.md ours.md theirs.md"))
@click.argument("base", type=click.Path(path_type=Path))
@click.argument("ours", type=click.Path(path_type=Path))
@click.argument("theirs", type=click.Path(path_type=Path))
@diff_option
def merge_driver(base: Path, ours: Path, theirs: Path, diff: bool) -> int:
    """Merge two LOGs entry by entry, into OURS. git runs this."""
    before = _read(ours)
    merged, conflicts = operations.merge_logs(_read(base), before, _read(theirs))
    (show_diff if diff else storage.write)(Change((FileChange(ours, before, merged),)))
    if conflicts:
        terminal.warn(
            f"worklog-lsp: both sides changed {counted(conflicts, 'entry', 'entries')} differently."
        )
    return int(bool(conflicts))
