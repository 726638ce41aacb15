"""The git merge drivers, and installing them in one clone."""

from pathlib import Path

import click

from worklog_lsp.analysis import Project, encoding_of, shell
from worklog_lsp.cli import terminal
from worklog_lsp.cli.running import diff_option, example, show_diff
from worklog_lsp.results import Change, FileChange, UsageError
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document
from worklog_lsp.text.merging import Merged, conflict, saved_like
from worklog_lsp.writing import storage


def install(project: Project, change: Change, settings: dict[str, str], diff: bool) -> None:
    if diff:
        # They are no files of the project, and `git apply` would refuse the whole patch.
        if settings or change.files:
            terminal.warn("Would install the merge drivers for this clone.")
        return
    for key, value in settings.items():
        shell.set_git_setting(project, key, value)
    storage.write(change)
    is_new = settings or change.files
    state = "Installed the merge drivers" if is_new else "The merge drivers are installed already"
    terminal.say(f"{state} for this clone, in its own git settings.")


def _read_version(path: Path) -> tuple[Document, str]:
    """One of the three versions, and its encoding. Bytes that are no text are carried along."""
    if not path.is_file():
        raise UsageError(f"{path} is not a file")
    data = path.read_bytes()
    encoding = encoding_of(data)
    return Document.of(data.decode(encoding, "surrogateescape")), encoding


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
    type=click.Choice([*shell.MERGE_DRIVERS]),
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
        merged = shell.MERGE_DRIVERS[kind].merge(*versions)
    except Exception as error:
        # git would take a crash for a conflict, and show a file that lacks their side.
        terminal.warn(f"worklog-lsp: could not {shell.MERGE_DRIVERS[kind].purpose}: {error!r}")
        merged = None
    if merged is None and has_fallback:
        return 2
    merged = merged or _both_whole(*versions)
    if diff:
        show_diff(Change((FileChange(ours.absolute(), before, merged.document),)))
    else:
        storage.overwrite(ours, merged.document.text.encode(encoding, "surrogateescape"))
    for note in merged.notes:
        terminal.warn(f"worklog-lsp: {note}")
    if not merged.conflicts:
        return 0
    terminal.warn(
        f"worklog-lsp: both sides changed {counted(merged.conflicts, 'place')} differently."
    )
    return shell.CONFLICT_BEFORE_FALLBACK if has_fallback else 1
