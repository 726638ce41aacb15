"""The git merge drivers, and installing them in one clone."""

import codecs
import os
import shlex
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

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
from worklog_lsp.text.merging import Merged, conflict, saved_like


class _Driver(NamedTuple):
    #: git knows it by this name.
    name: str
    files: str
    purpose: str
    #: It gives None for a file that is not of its format.
    merge: Callable[[Document, Document, Document], Merged | None]
    #: The shell command that takes over when this program cannot merge, or cannot start.
    fallback: str


_DRIVERS = {
    "log": _Driver(
        "worklog",
        operations.LOG,
        "merge the LOG entry by entry",
        lambda *versions: Merged(*operations.merge_logs(*versions)),
        "git merge-file --union %A %O %B",
    ),
    "brief": _Driver(
        "worklog-brief",
        operations.BRIEF,
        "merge the BRIEF claim by claim",
        operations.merge_briefs,
        "true",
    ),
    "worklog": _Driver(
        "worklog-rows",
        f"{operations.WORKLOG_FOLDER}/*.md",
        "merge a work log row by row",
        operations.merge_worklogs,
        "git merge-file -L ours -L base -L theirs %A %O %B",
    ),
}
# Python itself exits with 1 when it crashes or lacks our module, so a conflict needs another code.
_CONFLICT_BEFORE_FALLBACK = 3
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _command_line(kind: str) -> str:
    # -P keeps the repository's own files off the module path.
    program = shlex.join([Path(sys.executable).as_posix(), "-P", "-m", "worklog_lsp"])
    return (
        f"{program.replace('%', '%%')} merge-driver --kind {kind} --has-fallback %O %A %B; "
        f"case $? in 0) ;; {_CONFLICT_BEFORE_FALLBACK}) exit 1;; "
        f"*) {_DRIVERS[kind].fallback} || exit 1;; esac"
    )


class Installation:
    """It goes into the clone's own files, so the committed `merge=union` serves everyone else."""

    def __init__(self, project: Project) -> None:
        self._git = project.git
        path = project.git.ask(Repository.own_file, "info/attributes")
        if path is None:
            raise RefusedError("a merge driver needs a git repository, and this is none")
        self._attributes = path
        self._settings: dict[str, str] = {}
        for kind, driver in _DRIVERS.items():
            self._settings[f"merge.{driver.name}.name"] = f"worklog-lsp: {driver.purpose}"
            self._settings[f"merge.{driver.name}.driver"] = _command_line(kind)

    def perform(self, diff: bool) -> None:
        before = _read(self._attributes) if disk.exists(self._attributes) else None
        old, change = before or Document.of(""), Change()
        attributes = (f"**/{each.files} merge={each.name}" for each in _DRIVERS.values())
        if absent := [line for line in attributes if line not in old.lines]:
            after = old.apply([insert_lines(old, old.line_count, absent)])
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
            "Installed the merge drivers"
            if missing or change.files
            else "The merge drivers are installed already"
        )
        terminal.say(f"{state} for this clone.")


def _read(path: Path) -> Document:
    content = disk.read_content(path)
    if content.fault:
        raise UsageError(f"{path} {content.fault.reason}")
    return content.document


def _read_version(path: Path) -> tuple[Document, str]:
    """One of the three versions, and its encoding. Bytes that are no text are carried along."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file")
    data = path.read_bytes()
    if encoding := _UTF16.get(data[:2]):
        with suppress(UnicodeDecodeError):
            return Document.of(data.decode(encoding)), encoding
    return Document.of(data.decode("utf-8", "surrogateescape")), "utf-8"


def _write_version(path: Path, document: Document, encoding: str) -> None:
    """All or nothing, so that the fallback never meets half a file."""
    try:
        data = document.text.encode(encoding)
    except UnicodeEncodeError:
        data = document.text.encode("utf-8", "surrogateescape")
    path = path.resolve()
    aside = path.with_name(f".{path.name[:200]}.worklog-tmp")
    try:
        aside.write_bytes(data)
        shutil.copymode(path, aside)
        os.replace(aside, path)
    finally:
        aside.unlink(missing_ok=True)


def _both_whole(base: Document, ours: Document, theirs: Document) -> Merged:
    lines = conflict(ours.lines[: ours.line_count], theirs.lines[: theirs.line_count])
    return Merged(saved_like(lines, base, ours, theirs), 1)


@click.command(
    "merge-driver",
    epilog=example(
        "merge-driver base.md ours.md theirs.md",
        "merge-driver --kind worklog base.md ours.md theirs.md --diff",
    ),
)
@click.argument("base", type=click.Path(path_type=Path))
@click.argument("ours", type=click.Path(path_type=Path))
@click.argument("theirs", type=click.Path(path_type=Path))
@click.option(
    "--kind",
    type=click.Choice([*_DRIVERS]),
    default="log",
    help="What the files are; a LOG if unset.",
)
@click.option(
    "--has-fallback",
    is_flag=True,
    help="Exit with 3 on a conflict, and with 2 to leave the merge to the caller.",
)
@diff_option
def merge_driver(
    base: Path, ours: Path, theirs: Path, kind: str, has_fallback: bool, diff: bool
) -> int:
    """Merge two LOGs, BRIEFs or work logs into OURS. git runs this."""
    before, encoding = _read_version(ours)
    versions = _read_version(base)[0], before, _read_version(theirs)[0]
    try:
        merged = _DRIVERS[kind].merge(*versions)
    except Exception as error:
        # git would take a crash for a conflict, and show a file that lacks their side.
        terminal.warn(f"worklog-lsp: could not {_DRIVERS[kind].purpose}: {error!r}")
        merged = None
    if merged is None and has_fallback:
        return 2
    merged = merged or _both_whole(*versions)
    if diff:
        show_diff(Change((FileChange(ours.absolute(), before, merged.document),)))
    else:
        _write_version(ours, merged.document, encoding)
    for note in merged.notes:
        terminal.warn(f"worklog-lsp: {note}")
    if not merged.conflicts:
        return 0
    terminal.warn(
        f"worklog-lsp: both sides changed {counted(merged.conflicts, 'place')} differently."
    )
    return _CONFLICT_BEFORE_FALLBACK if has_fallback else 1
