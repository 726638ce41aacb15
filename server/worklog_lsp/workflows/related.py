"""Holding what someone proposes to do against what the history says was tried."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from worklog_lsp.formats import history, plan, worklog, worksheet
from worklog_lsp.formats.common.fixes import MANUAL
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.common.rule import INFORMATION, Problem, Problems, Rules
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.entry_text import EntryText
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source, require_log
from worklog_lsp.formats.history.queries.compare import new_entries
from worklog_lsp.formats.history.queries.search import (
    outcome,
    repeated_failure,
    search,
    tried_before,
)
from worklog_lsp.formats.plan.model.plan import boxes, read_plan
from worklog_lsp.formats.plan.queries.completion import is_completed
from worklog_lsp.formats.worklog.model.reader import read_worklog
from worklog_lsp.formats.worksheet.model import read_worksheet
from worklog_lsp.project.snapshot import Project, Source, tracked
from worklog_lsp.results import Action, Change, Place, Related
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.markdown import read_structure
from worklog_lsp.text.memo import memoized

REPEATS_FAILURE = "repeats-failure"
_MOST_NEW_ENTRIES = 200


class Proposal(NamedTuple):
    span: Span
    stop: int
    text: str
    #: It has not been done yet, so a warning still helps.
    is_open: bool = True
    entry: Entry | None = None


Proposals = Callable[[Source], Iterable[Proposal]]


@memoized
def _todos(document: Document) -> list[Proposal]:
    return [
        Proposal(span, todo.stop, todo.text, not todo.is_ticked)
        for todo in read_worksheet(document).todos
        for span in [Span.on(todo.line, todo.column, todo.column + len(todo.text))]
    ]


@memoized
def _parts(document: Document) -> list[Proposal]:
    return [
        Proposal(part.span("Part"), part.line + 1, part.name, not part.is_finished)
        for part in read_worklog(document).parts
    ]


def _steps(source: Source) -> Iterator[Proposal]:
    """Its numbered steps, and its checkboxes under any heading."""
    document, is_open = source.document, not is_completed(source)
    ticks = boxes(document)
    for step in read_plan(document).steps:
        if step.line not in ticks:
            yield Proposal(document.line_span(step.line), step.stop, step.text, is_open)
    for item in read_structure(document).items if ticks else ():
        if item.line in ticks:
            text = item.text.partition("]")[2]
            span = document.line_span(item.line)
            yield Proposal(span, item.text_stop, text, is_open and not ticks[item.line])


def _entries(source: Source) -> Iterator[Proposal]:
    for entry in new_entries(source)[-_MOST_NEW_ENTRIES:]:
        is_open = entry.type == "decision" and not entry.text.references
        yield Proposal(entry.headline_span, entry.stop, entry.headline, is_open, entry)


PROPOSALS: dict[FileKind, Proposals] = {
    history.LOG: _entries,
    worklog.WORKLOG: lambda source: _parts(source.document),
    worksheet.WORKSHEET: lambda source: _todos(source.document),
    plan.PLAN: _steps,
}


@tracked
def _failures(project: Project) -> Log:
    """The live failures' headlines alone, which most edits of the LOG leave as they are."""
    return Log([Entry(EntryText((heading,)), n, 0) for n, heading in enumerate(_headings(project))])


@tracked
def _headings(project: Project) -> list[str]:
    source = log_source(project)
    return [entry.text.lines[0] for entry in log_of(source).live_failures] if source else []


@tracked
def _any_repeats(project: Project, texts: tuple[str, ...]) -> bool:
    failures = _failures(project)
    return any(repeated_failure(failures, text) for text in texts)


def rules(proposals: Proposals) -> Rules:
    defined = Rules()

    @defined.define(REPEATS_FAILURE, INFORMATION)
    def repeats_failure(source: Source) -> Problems:
        """A todo, part, step, checkbox or new decision repeats a logged failure almost verbatim.

        It was tried before. For anything less literal there is "Show related history".
        Wrong: - [ ] zip the exports on the fly
        Right: - [ ] write the exports to a file, and zip that
        """
        project, found = (
            source.project,
            [proposal for proposal in proposals(source) if proposal.is_open],
        )
        # A file that repeats nothing does not read the LOG, so an edit there leaves it alone.
        if not found or not (
            found[0].entry or _any_repeats(project, (*(entry.text for entry in found),))
        ):
            return
        log = log_of(log_file := require_log(project))
        for proposal in found:
            if failure := repeated_failure(log, proposal.text, proposal.entry):
                message = tried_before(log, failure)
                related = [Related(log_file.at(failure.heading_span), "The failure")]
                yield Problem(proposal.span, message, (), related)

    return defined


def as_place(project: Project, log: Log, entry: Entry) -> Place:
    state = log.state(entry).split()[0]
    label = f"{log.first_day(entry) or 'undated'} {entry.type}: {entry.headline}"
    location = require_log(project).at(entry.heading_span)
    detail = outcome(log, entry)
    detail = f"Tried, and it failed: {detail}" if detail and entry.type == "failure" else detail
    return Place(label if state == "live" else f"({state}) {label}", location, detail, entry.type)


NOTHING_RELATED = "The project's records have nothing related to this."


def as_change(places: Sequence[Place]) -> Change:
    """The notes and the place to go are for a client that cannot show a list."""
    notes = [" — ".join(filter(None, [p.label, shorten(p.detail, 200)])) for p in places[:3]]
    first = places[0].location if places else None
    return Change((), (*(notes or [NOTHING_RELATED]),), first, places=(*places,))


def _related_history(project: Project, proposal: Proposal) -> Change:
    log, found = log_of(require_log(project)), search(project, proposal.text)
    return as_change(
        [as_place(project, log, entry) for entry in found if entry is not proposal.entry]
    )


def actions(source: Source, span: Span, proposals: Proposals) -> Iterator[Action]:
    for proposal in proposals(source) if log_source(source.project) else ():
        if proposal.span.line <= span.line < proposal.stop:
            build = partial(_related_history, source.project, proposal)
            yield Action("Show related history", MANUAL, build, "related-history")
