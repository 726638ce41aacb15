"""The query `why`: what the project has recorded about some files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.queries.by_path import entries_about, unfollowed_names
from worklog_lsp.project.discovery import (
    changed_files,
    histories_above,
    nested_roots,
    projects_above,
)
from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Project, Snapshot
from worklog_lsp.results import Report
from worklog_lsp.text.counting import summary_of
from worklog_lsp.text.escape import some
from worklog_lsp.workflows.hits import Hit, NoteHit, notes_about, without_copies
from worklog_lsp.workflows.notes import Note


def mentions(snapshot: Snapshot, paths: Sequence[Path]) -> list[tuple[Hit | NoteHit, Path]]:
    """What names each path. Failures come first, and the notes of work logs and worksheets last."""
    found = [
        (Hit(project, entry), path)
        for path in paths
        for project in histories_above(snapshot, path)
        for entry in entries_about(require_log(project).project, project.relative(path))
    ]
    found.sort(key=lambda pair: pair[0].entry.type != "failure")
    notes = [
        (hit, path)
        for path in paths
        for project in projects_above(snapshot, path)
        for hit in notes_about(project, path)
    ]
    return without_copies([*found, *notes])


@operation("why", "why", "Show This File's History", "src/cache.py")
def why(
    project: Project,
    paths: Annotated[
        Sequence[Path], About("Files or folders.", from_file=lambda _, path: [path])
    ] = (),
    *,
    base: Annotated[
        str | None, About("Take the files that this branch changes since then.")
    ] = None,
) -> Report:
    """Show what the history says about files, failures first. Default: the current folder."""
    files = [*dict.fromkeys(path.resolve() for path in paths)]
    if base is not None:
        changed = changed_files(project, base)
        files = [path for path in changed if not files or any(map(path.is_relative_to, files))]
    elif not files:
        files = [Path.cwd().resolve()]
    names_files = len(files) > 1 or base is not None
    files += [r for path in files if path.is_dir() for r in nested_roots(project.snapshot, path)]
    # An editor asks after each edit, and the LOG is no source file.
    files = [path for path in files if ".worklog" not in path.parts[-3:-1]]
    found = mentions(project.snapshot, files)
    named: dict[Entry | Note, tuple[Hit | NoteHit, list[str]]] = {}
    for hit, path in found:
        named.setdefault(hit[1], (hit, []))[1].append(project.relative(path))
    places, asked = [], "these files" if files[1:] else "this file"
    asked = asked if base is None else "a file that this branch has committed or staged"
    for hit, names in named.values():
        place, concerns = hit.place(project), f"\nConcerns {some(names)}." if names_files else ""
        places.append(replace(place, detail=(place.detail + concerns).strip()))
    return Report(
        [vars(hit.data) | {"path": path} for hit, path in found],
        places,
        f"No entry of the history names {asked}.",
        (
            *unfollowed(
                project.snapshot, files, "An entry with such an old name may be about this file."
            ),
        ),
        summary_of(entry.type for entry in named),
    )


def unfollowed(snapshot: Snapshot, paths: Sequence[Path], consequence: str) -> list[str]:
    """What a query may have missed, in a sentence for each history."""
    notes = []
    projects = {
        project.root: project for path in paths for project in histories_above(snapshot, path)
    }
    for project in projects.values():
        if names := unfollowed_names(project):
            is_shallow = project.git.ask(Repository.is_shallow)
            cause = "This clone is shallow" if is_shallow else "Only recent commits are searched"
            notes.append(
                f"{cause}, so a rename of {some(names)} could not be followed. {consequence}"
            )
    return notes
