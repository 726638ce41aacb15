"""What the hook needs of work logs and worksheets, as plain data that the cache can hold.

A project may have thousands of closed work logs, and reading them all would slow every prompt down.
So this digest, unlike the history's, is checked against its files' stamps and not their texts.
"""

from worklog_lsp.project import cache
from worklog_lsp.project.snapshot import Project
from worklog_lsp.project.stamps import stamp
from worklog_lsp.text import ranking
from worklog_lsp.text.escape import printable
from worklog_lsp.workflows.digest import quotation
from worklog_lsp.workflows.notes import Note, note_files, notes_in, without_templates

QUESTION = "notes"


def _all_notes(project: Project) -> list[Note]:
    """Only the files that have changed since the last time are read."""
    key = (str(project.root), "notes by file")
    cached, by_file = cache.load(key) or {}, {}
    for path in note_files(project):
        old_stamp, notes = cached.get(str(path), (None, []))
        if (new_stamp := str(stamp(path))) != old_stamp:
            notes = [*map(tuple, notes_in(project, path))]
        by_file[str(path)] = new_stamp, notes
    cache.store(key, by_file)
    return without_templates(Note(*note) for _, notes in by_file.values() for note in notes)


def notes_digest(project: Project) -> object:
    """A line for each note, and the index by which a prompt finds them."""
    project = project.snapshot.recording(shares_answers=False).project(project.root)
    folders = {*(path.parent for path in note_files(project)), *project.snapshot.listed}
    keys = [(cache.STAMPS, str(folder)) for folder in folders]
    keys += [(cache.TEXT, name) for name in project.state.settings_files]
    states = {key: cache.Disk().state(key) for key in keys}
    # This lists the files again, so that it misses none that came just before the stamps.
    notes = _all_notes(project)
    lines = [
        f"{quotation(note.title, note.outcome)} ({note.source} {printable(note.name)})"
        for note in notes
    ]
    value = lines, tuple(ranking.build_index(note.searched_text for note in notes))
    cache.store((str(project.root), QUESTION), (states, value))
    return value
