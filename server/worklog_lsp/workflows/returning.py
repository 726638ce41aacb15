"""Source files, in which the history looks for one thing: a dead end's code that comes back."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from worklog_lsp.formats.common.fixes import MANUAL, edit_fix
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from worklog_lsp.formats.history.assists.shared import whole_entry
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of, require_log
from worklog_lsp.formats.history.operations.append import start_successor
from worklog_lsp.formats.history.queries.dead_ends import dead_ends, entries_naming_code
from worklog_lsp.project.changes import changes_in
from worklog_lsp.project.disk import FaultKind
from worklog_lsp.project.git import Repository
from worklog_lsp.project.layout import ancestors
from worklog_lsp.project.snapshot import Project, Snapshot, Source
from worklog_lsp.results import Action, HoverTarget, Location, Related
from worklog_lsp.text.comments import as_comment
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.traces import (
    RULE,
    DeadEnd,
    Difference,
    Return,
    brought_back,
    is_binary,
    returns_in,
)

RULES = Rules()


def guarding(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    """The projects that have an entry which covers a file, nearest first."""
    boundary = snapshot.workspace.boundary
    for folder in map(Path, ancestors(str(path))):
        if (not boundary or folder.is_relative_to(boundary)) and snapshot.exists(folder / LOG_PATH):
            project = snapshot.project(folder)
            name = project.relative(path)
            if any(each.covers(name) for each in dead_ends(project)):
                yield from () if project.is_excluded(path) else [project]


def touched_sources(project: Project) -> list[Path]:
    """The changed files that an entry covers."""
    if not entries_naming_code(project) or not (changes := changes_in(project)).touched:
        return []
    ends = dead_ends(project)
    names = [name for name in sorted(changes.touched) if any(each.covers(name) for each in ends)]
    changes.load(names)
    return [project.root / name for name in names]


def _returns(project: Project, name: str, proposed: list[str] | None = None) -> list[Return]:
    changes = changes_in(project)
    own = changes.of(name) if proposed is None else Difference(changes.old_lines(name), proposed)

    def difference_of(other: str) -> Difference:
        return own if other == name else changes.of(other)

    if is_binary(own.new):
        return []
    found = [*returns_in(name, dead_ends(project), difference_of, changes.lost_lines)]
    # A command has only the files that git lists, and so none that it ignores.
    must_ask = found and (project.workspace.is_live or proposed is not None)
    ignored = project.git.ask(Repository.ignored, (name,)) if must_ask else None
    return [] if ignored else found


@memoized
def _found(source: Source) -> list[tuple[Project, Return]]:
    return [
        (project, each)
        for project in guarding(source.project.snapshot, source.path)
        for each in _returns(project, project.relative(source.path))
    ]


def returning_with(snapshot: Snapshot, path: Path, proposed: list[str]) -> list[DeadEnd]:
    """What an edit would bring back, where that fails a check."""
    return [
        dead_end
        for project in guarding(snapshot, path)
        if project.settings.fails(RULE, WARNING, name := project.relative(path))
        for dead_end in brought_back(_returns(project, name), _returns(project, name, proposed))
    ]


def _entry_of(project: Project, dead_end: DeadEnd) -> tuple[Log, Entry, Location] | None:
    """None for a moment after the LOG has changed."""
    log = log_of(source := require_log(project))
    entry = log.entry_at(dead_end.line)
    return (log, entry, source.at(entry.heading_span)) if entry else None


def _ignoring(source: Source, line: int) -> list[Action]:
    text, comment = (
        source.document.lines[line],
        as_comment(source.path.name, f"worklog-ignore: {RULE}"),
    )
    # Below a line that goes on, a comment would end the statement.
    if comment is None or (line and source.document.lines[line - 1].endswith("\\")):
        return []
    edit = insert_lines(source.document, line, [text[: len(text) - len(text.lstrip())] + comment])
    return [edit_fix(f"Ignore {RULE} here", MANUAL, edit)]


@RULES.define(RULE, WARNING, no_ignore_action=True)
def dead_end_returns(source: Source) -> Problems:
    """A new line of a source file has code that an entry names with `avoid:` or `reverted:`.

    It was tried before. Lines count as new since `HEAD`, or with `--base` since the merge base. If
    things have changed, supersede the entry. For one exception, write `worklog-ignore:
    dead-end-returns` in a comment on that line or the line above.

    Wrong: (a new call of `requests.get(` in a file that an entry keeps it out of)
    Right: (the way that the entry recommends)
    Fix: Supersede the entry, or ignore it on this line (both manual).
    """
    for project, (dead_end, span) in _found(source):
        if found := _entry_of(project, dead_end):
            _, entry, place = found
            build = partial(start_successor, project, entry)
            supersede = Action(f"Supersede {entry.label}, if it no longer holds", MANUAL, build)
            fixes = [supersede, *_ignoring(source, span[0])]
            yield Problem(Span(*span), dead_end.message, fixes, [Related(place, "The entry")])


@RULES.define("source-unchecked", INFORMATION, no_ignore_action=True, about_the_file=True)
def source_unchecked(source: Source) -> Problems:
    """A changed file that an entry covers is over 20 MB, or cannot be read.

    Nobody has looked whether a dead end's code is back in it.

    Wrong: (a changed source file of 21 MB)
    Right: (the file under the setting `exclude`, if it is no code)
    """
    fault = source.content.fault
    if fault and fault.kind in (FaultKind.TOO_LARGE, FaultKind.UNREADABLE):
        yield Problem(Span.at(0), f"The file {fault.reason}, so it is not checked for dead ends.")


def _describe(log: Log, entry: Entry, place: Location) -> str:
    link = f"[Open the entry]({place.path.as_uri()}#L{entry.line + 1})"
    return f"{whole_entry(log, entry)}\n\n{link}"


def _target(source: Source, position: Position) -> HoverTarget | None:
    for project, (dead_end, span) in _found(source):
        if Span(*span).contains(position) and (found := _entry_of(project, dead_end)):
            return HoverTarget(Span(*span), partial(_describe, *found))
    return None


SOURCE = FileKind(
    name="source file",
    owns=lambda _project, _name: False,
    find=touched_sources,
    rules=RULES,
    is_markdown=False,
    target=_target,
)
