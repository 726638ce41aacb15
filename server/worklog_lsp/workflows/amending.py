"""Adding to an entry without retyping it."""

from collections.abc import Sequence
from typing import Annotated

from worklog_lsp.dead_ends import recording
from worklog_lsp.dead_ends.guards import commits_needed, removals_for
from worklog_lsp.dead_ends.recording import Recorded
from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.operations.composing import as_bullet, as_headline, show_entry
from worklog_lsp.formats.history.operations.copying import append_copy, require_holding, still_holds
from worklog_lsp.formats.history.operations.regenerate import regenerate
from worklog_lsp.formats.history.queries.search import naming
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.counting import counted
from worklog_lsp.workflows.adding import checked_files


def _files_with(entry: Entry, more: Sequence[str]) -> list[str]:
    return [*dict.fromkeys([*(path.path for path in entry.text.paths), *more])]


@operation(
    "log amend", "amend", "Amend an Entry…", '"query strings" -m "so does the CDN"', asks_on=True
)
def amend(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry that still holds", still_holds)],
    *,
    headline: Annotated[str, About("A new one.", ask="A new headline, if it needs one")] = "",
    bullets: Annotated[
        Sequence[str], About("A further bullet.", "--message -m", "Further reasons, one at a time")
    ] = (),
    files: Annotated[
        Sequence[str],
        About("A further file.", "--file", "Further files, one at a time", may_be_path=True),
    ] = (),
    avoid: Annotated[
        Sequence[str],
        About(
            "Further code to avoid.", ask="Further code that must not come back, one text at a time"
        ),
    ] = (),
) -> Change:
    """Supersede the entry that TEXT names with a copy that has more, or another headline."""
    entry, draft, recorded = require_holding(project, text), Draft(project), Recorded()
    headline = draft.fit(headline, as_headline)
    files = _files_with(entry, checked_files(draft, files, is_guarding=bool(avoid)))
    if files and not entry.text.paths and any(entry.text.code):
        draft.notes.append("Warning: the entry guarded every file, and now guards only these.")
    recording.add_avoided(
        draft, recorded, [t for t in avoid if t not in entry.text.code.avoid], files
    )
    bullets = [*(draft.fit(bullet, as_bullet) for bullet in bullets), *recorded.bullets]
    bullets = [bullet for bullet in bullets if bullet and bullet not in entry.text.bullets]
    if not bullets and headline in ("", entry.headline) and files == _files_with(entry, ()):
        raise RefusedError(f"there is nothing to add to {entry.label}")
    recording.add_missing_samples(project, recorded, entry)
    files = _files_with(entry, [*files, *recorded.files])
    line = append_copy(draft, entry, files, headline, bullets, recorded.fences)
    regenerate(draft)
    show_entry(draft, line)
    draft.summary = f"Amended {entry.label}."
    return draft.change(appending=None if entry.promoted else require_log(project).path)


@operation(
    "log sample", "sampleEntries", "Give Older Entries Their Samples", "--diff", needs_history=True
)
def sample_entries(project: Project) -> Change:
    """Give each entry whose guard depends on a commit a sample of that commit's code."""
    source, draft, amended = require_log(project), Draft(project), []
    for entry in filter(commits_needed, log_of(source).naming_code):
        recording.add_missing_samples(project, recorded := Recorded(), entry)
        if recorded.samples and still_holds(log_of(source), entry):
            append_copy(draft, entry, _files_with(entry, recorded.files), fences=recorded.fences)
            draft.details += [f"{entry.label}:", *recorded.shown[1:]]
            amended.append(entry)
        elif not entry.text.code.avoid:
            is_known = removals_for(project, [entry])
            cause = (
                "its commit took out too little code" if is_known else "this clone lacks its commit"
            )
            draft.notes.append(f"{entry.label} got no sample: {cause}.")
    if amended:
        regenerate(draft)
    draft.summary = f"Gave {counted(len(amended), 'entry', 'entries')} a sample."
    return draft.change(appending=None if any(entry.promoted for entry in amended) else source.path)
