"""Source files, in which the history looks for one thing: a dead end's code that comes back."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.dead_ends.changes import is_text_file, working_change
from worklog_lsp.dead_ends.guards import guarding_entries, guards
from worklog_lsp.dead_ends.judge import Return, judge
from worklog_lsp.dead_ends.matching import EXCEPTED, IGNORE, RULE, Guard
from worklog_lsp.dead_ends.syntax import as_comment
from worklog_lsp.formats.common.fixes import MANUAL, edit_fix
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from worklog_lsp.formats.history.assists.shared import whole_entry
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.operations.successors import start_successor
from worklog_lsp.formats.history.queries.search import tried_before
from worklog_lsp.project.disk import FaultKind
from worklog_lsp.project.layout import ancestors
from worklog_lsp.project.snapshot import Project, Snapshot, Source
from worklog_lsp.results import Action, HoverTarget, Location, Related
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.edits import insert_lines
from worklog_lsp.text.memo import memoized

RULES = Rules()


def guarding(snapshot: Snapshot, path: Path) -> Iterator[Project]:
    """The projects that have an entry which covers a file, nearest first."""
    boundary = snapshot.workspace.boundary
    for folder in map(Path, ancestors(str(path))):
        if (not boundary or folder.is_relative_to(boundary)) and snapshot.exists(folder / LOG_PATH):
            project = snapshot.project(folder)
            name = project.relative(path)
            if any(guard.covers(name) for guard in guards(project)):
                yield from () if project.is_excluded(path) else [project]


def touched_sources(project: Project) -> list[Path]:
    """The changed text files that an entry covers."""
    if not guarding_entries(project) or not (touched := working_change(project).touched()):
        return []
    own = guards(project)
    covered = (project.root / n for n in sorted(touched) if any(g.covers(n) for g in own))
    paths = [path for path in covered if is_text_file(project, path)]
    working_change(project).load(map(project.relative, paths))
    return paths


@memoized
def _verdicts(_: Project) -> dict[int, dict[str, list[Return]]]:
    return {}


def returns_of(project: Project, guard: Guard) -> dict[str, list[Return]]:
    """Where a guard's code is back, by file. Outside git no code is known to be new."""
    if guard.line not in (verdicts := _verdicts(project)):
        by_file = defaultdict(list)
        for found in judge(guard, working_change(project)) if project.git.repository else ():
            by_file[found.name].append(found)
        verdicts[guard.line] = by_file
    return verdicts[guard.line]


def guards_at_stake(snapshot: Snapshot, path: Path) -> Iterator[tuple[Project, Guard]]:
    """The guards that cover a file and have a word that the file has gained."""
    for project in guarding(snapshot, path):
        name = project.relative(path)
        file = working_change(project).file(name)
        yield from ((project, g) for g in guards(project) if file.may_add(g) and g.covers(name))


class Found(NamedTuple):
    project: Project
    log: Log
    entry: Entry
    place: Return

    @property
    def entry_location(self) -> Location:
        return require_log(self.project).at(self.entry.heading_span)

    @property
    def message(self) -> str:
        path, span = self.entry_location
        where = path.relative_to(self.project.git.top or self.project.root).as_posix()
        return f"{tried_before(self.log, self.entry)} ({where}:{span.line + 1})"


def with_entry(project: Project, guard: Guard, places: Iterable[Return]) -> list[Found]:
    """The places with their guard's entry. Just after an edit of the LOG, the entry may be gone."""
    log = log_of(require_log(project))
    entry = log.entry_at(guard.line)
    return [Found(project, log, entry, place) for place in places if entry]


@memoized
def found_in(source: Source) -> list[Found]:
    return [
        found
        for project, guard in guards_at_stake(source.project.snapshot, source.path)
        if (places := returns_of(project, guard).get(project.relative(source.path)))
        for found in with_entry(project, guard, places)
    ]


def _ignoring(source: Source, line: int) -> list[Action]:
    text, comment = source.document.lines[line], as_comment(source.path.name, f"{IGNORE}: {RULE}")
    # Below a line that goes on, a comment would end the statement.
    if not comment or (line and source.document.lines[line - 1].endswith("\\")):
        return []
    edit = insert_lines(source.document, line, [text[: len(text) - len(text.lstrip())] + comment])
    return [edit_fix(f"Ignore {RULE} here", MANUAL, edit)]


@RULES.define(RULE, WARNING, no_ignore_action=True)
def dead_end_returns(source: Source) -> Problems:
    """A new line of a source file has code that an entry names with `avoid:`, or has a sample of.

    It was tried before. Lines count as new since `HEAD`, or with `--base` since the merge base. If
    things have changed, supersede the entry. For one exception, write `worklog-ignore:
    dead-end-returns` in a comment on that line, or on a line of its own above it.

    Wrong: (a new call of `requests.get(` in a file that an entry keeps it out of)
    Right: (the way that the entry recommends)
    Fix: Supersede the entry, or ignore it on this line (both manual).
    """
    for found in (found for found in found_in(source) if not found.place.is_excepted):
        build, span = partial(start_successor, found.project, found.entry), found.place.span
        supersede = Action(f"Supersede {found.entry.label}, if it no longer holds", MANUAL, build)
        fixes = [supersede, *_ignoring(source, span.line)]
        yield Problem(span, found.message, fixes, [Related(found.entry_location, "The entry")])


@RULES.define(EXCEPTED, INFORMATION, no_ignore_action=True)
def dead_end_excepted(source: Source) -> Problems:
    """With `--base`: this branch brings a dead end's code back under an ignore comment.

    The exception may be right, and a reviewer should know of it.
    Wrong: (a new call of `requests.get(` with `worklog-ignore: dead-end-returns` on its line)
    Right: (the same, once it is merged)
    """
    for found in found_in(source) if source.project.base else ():
        if found.place.is_excepted:
            message = f"This change makes an exception to a guard. {found.message}"
            yield Problem(
                found.place.span, message, (), [Related(found.entry_location, "The entry")]
            )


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


def _describe(found: Found) -> str:
    path, span = found.entry_location
    link = f"[Open the entry]({path.as_uri()}#L{span.line + 1})"
    return f"{whole_entry(found.log, found.entry)}\n\n{link}"


def _target(source: Source, position: Position) -> HoverTarget | None:
    here = (found for found in found_in(source) if found.place.span.contains(position))
    return next((HoverTarget(found.place.span, partial(_describe, found)) for found in here), None)


SOURCE = FileKind(
    name="source file",
    owns=lambda _project, _name: False,
    find=touched_sources,
    rules=RULES,
    is_markdown=False,
    target=_target,
)
