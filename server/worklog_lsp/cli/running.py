"""What the commands share: finding the project, and carrying out an operation on it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from glob import glob
from pathlib import Path

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import Project
from worklog_lsp.cli import terminal
from worklog_lsp.project import cache
from worklog_lsp.results import Change, FileChange
from worklog_lsp.text.diff import patch_lines, whole_lines
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import printable
from worklog_lsp.text.secrets import secret_named, without_secrets
from worklog_lsp.writing import storage


@contextmanager
def _without_cache() -> Iterator[None]:
    before, os.environ[cache.VARIABLE] = os.environ.get(cache.VARIABLE, ""), "1"
    try:
        yield
    finally:
        os.environ[cache.VARIABLE] = before


diff_option = click.option("--diff", is_flag=True, help="Show the change and write nothing.")
no_cache_option = click.option(
    "--no-cache",
    is_flag=True,
    expose_value=False,
    callback=lambda context, _, is_given: is_given and context.with_resource(_without_cache()),
    help="Neither read nor write the cache.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def example(*lines: str) -> str:
    """The end of a command's help. `\\b` keeps click from wrapping it."""
    return "\b\nExample:\n" + "\n".join(f"  worklog-lsp {line}" for line in lines)


def current_project() -> Project:
    return analysis.checked(analysis.open_snapshot().project(analysis.project_root(Path.cwd())))


def expanded(paths: Iterable[str]) -> list[Path]:
    """Windows shells leave a pattern to the program. One that fits nothing stays as it is."""
    found = (
        [path] if os.path.lexists(path) else sorted(glob(path, recursive=True)) or [path]
        for path in paths
    )
    return [Path(name) for names in found for name in names]


def carry_out(project: Project, operation: Callable[[Project], Change], diff: bool) -> Change:
    if not diff:
        return storage.commit(project, operation)
    show_diff(change := operation(project))
    return change


def perform(project: Project, operation: Callable[[Project], Change], diff: bool) -> None:
    change = carry_out(project, operation, diff)
    lines = [f"{_verb(file)} {analysis.shown(file.path)}" for file in change.files]
    lines += filter(None, [change.summary, *change.details, *change.notes])
    if not diff:
        terminal.say("\n".join(lines) or "Nothing to change.")
    for note in (*change.details, *change.notes) if diff else ():
        terminal.warn(note)


def _verb(file: FileChange) -> str:
    return "Deleted" if file.is_deleted else "Updated" if file.before else "Created"


def _shown_lines(document: Document | None) -> list[str]:
    """Secrets are covered first, because a hunk may begin in the middle of a key."""
    text = without_secrets(document.text, keep_columns=True) if document else ""
    return whole_lines(Document.of(text))


def show_diff(change: Change) -> None:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    # A patch may not name a path above the folder in which it is applied.
    here = Path.cwd()
    folder = Path(os.path.commonpath([here, *(file.path for file in change.files)]))
    folder = here if folder == here else min(folder, analysis.project_root(here))
    for file in change.files:
        name = printable(file.path.relative_to(folder).as_posix())
        old, new = (_shown_lines(side) for side in (file.before, file.after))
        for lines, document in ((old, file.before), (new, file.after)):
            if lines and document and document.bom:
                lines[0] = "\ufeff" + lines[0]
        output = []
        header = [f"--- a/{name}\n" if file.before else "--- /dev/null\n", f"+++ b/{name}\n"]
        hunks = [*patch_lines(old, new)]
        for line in [*header, *hunks] if hunks else ():
            text = line.removesuffix("\n")
            # In a pipe the patch has to be exact, carriage returns included.
            if sys.stdout.isatty():
                text = terminal.styled(text.removesuffix("\r"), fg=colours.get(line[0]))
            output += [text] if line.endswith("\n") else [text, "\\ No newline at end of file"]
        patch = "\n".join(output)
        if file.before and secret_named(file.before.text):
            terminal.warn(f"A secret in {name} is not shown, so this patch may not apply.")
        terminal.write(patch)
