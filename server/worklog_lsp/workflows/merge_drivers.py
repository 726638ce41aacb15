"""The git merge drivers, and what installing them in one clone takes."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.formats.history.files import BRIEF_PATH, LOG_PATH
from worklog_lsp.formats.history.operations.merge_brief import merge_briefs
from worklog_lsp.formats.history.operations.merge_log import merge_logs
from worklog_lsp.formats.worklog.model.status_line import FOLDER
from worklog_lsp.formats.worklog.operations.merge import merge_worklogs
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, FileChange, RefusedError, UsageError
from worklog_lsp.text.document import Document
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.merging import Merged


class _Driver(NamedTuple):
    #: git knows it by this name.
    name: str
    files: str
    purpose: str
    #: It gives None for a file that is not of its format.
    merge: Callable[[Document, Document, Document], Merged | None]
    #: The shell command that takes over when this program cannot merge, or cannot start.
    fallback: str


MERGE_DRIVERS = {
    "log": _Driver(
        "worklog",
        LOG_PATH,
        "merge the LOG entry by entry",
        lambda *versions: Merged(*merge_logs(*versions)),
        "git merge-file --union %A %O %B",
    ),
    "brief": _Driver(
        "worklog-brief", BRIEF_PATH, "merge the BRIEF claim by claim", merge_briefs, "true"
    ),
    "worklog": _Driver(
        "worklog-rows",
        f"{FOLDER}/*.md",
        "merge a work log row by row",
        merge_worklogs,
        "git merge-file -L ours -L base -L theirs %A %O %B",
    ),
}
# Python itself exits with 1 when it crashes or lacks our module, so a conflict needs another code.
CONFLICT_BEFORE_FALLBACK = 3


def _command_line(kind: str) -> str:
    # -P keeps the repository's own files off the module path.
    # The VS Code extension's own server is a folder, and is installed in no Python.
    is_bundled = os.path.isabs(sys.argv[0]) and os.path.isdir(sys.argv[0])
    start = [Path(sys.argv[0]).as_posix()] if is_bundled else ["-m", "worklog_lsp"]
    program = shlex.join([Path(sys.executable).as_posix(), "-P", *start])
    return (
        f"{program.replace('%', '%%')} merge-driver --kind {kind} --has-fallback %O %A %B; "
        f"case $? in 0) ;; {CONFLICT_BEFORE_FALLBACK}) exit 1;; "
        f"*) {MERGE_DRIVERS[kind].fallback} || exit 1;; esac"
    )


def driver_installation(project: Project) -> tuple[Change, dict[str, str]]:
    """The attributes and the git settings that are still missing.

    Both go into the clone's own files, so the committed `merge=union` serves everyone else.
    """
    path = project.git.ask(Repository.own_file, "info/attributes")
    if path is None:
        raise RefusedError("a merge driver needs a git repository, and this is none")
    content = project.content(path)
    if content and content.fault:
        raise UsageError(f"{path} {content.fault.reason}")
    old, change = content.document if content else Document.of(""), Change()
    attributes = (f"**/{driver.files} merge={driver.name}" for driver in MERGE_DRIVERS.values())
    if absent := [line for line in attributes if line not in old.lines]:
        after = old.apply([insert_lines(old, old.line_count, absent)])
        change = Change((FileChange(path, old if content else None, after),))
    settings = {}
    for kind, driver in MERGE_DRIVERS.items():
        settings[f"merge.{driver.name}.name"] = f"worklog-lsp: {driver.purpose}"
        settings[f"merge.{driver.name}.driver"] = _command_line(kind)
    ask = project.git.ask
    return change, {k: v for k, v in settings.items() if ask(Repository.local_config, k) != v}


def has_drivers(project: Project) -> bool | None:
    """Whether this clone has the merge drivers, or None if git cannot say."""
    name, ask = MERGE_DRIVERS["log"].name, project.git.pinned(is_optional=True).ask
    attribute = ask(Repository.attribute, "merge", LOG_PATH)
    if attribute is None:
        return None
    return attribute == name and bool(ask(Repository.local_config, f"merge.{name}.driver"))


def set_git_setting(project: Project, key: str, value: str) -> None:
    project.git.ask(Repository.set_local_config, key, value)
