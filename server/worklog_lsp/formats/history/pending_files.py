"""Showing each of the history's files its own share of what is said about the whole.

The LOG's rules and assists get one text, and do not know that it may come from several files.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, TypeVar

from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.common.rule import WARNING, Problem, Problems, Rule, Rules
from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.pending import takes_pending, unread_names
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import joined_history, log_file, require_log
from worklog_lsp.formats.history.operations.composing import edit_history, is_new_pending
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.snapshot import OPEN_FILES, Project, Source, tracked
from worklog_lsp.results import (
    Action,
    Change,
    Completion,
    HoverTarget,
    Lens,
    LineHint,
    Safety,
    Symbol,
)
from worklog_lsp.text.document import Edit, Position, Span
from worklog_lsp.text.memo import memoized

T = TypeVar("T")
_FILE_RULES = Rules()


@_FILE_RULES.define("pending-without-entry", WARNING, about_absence=True)
def pending_without_entry(source: Source) -> Problems:
    """A file in `.worklog/pending/` has text but no entry, or is not a `.md` file.

    Nothing in it guards, is found or is told to agents.
    Wrong: (a pending file that says "polling did not work", with no heading)
    Right: (the same below a heading with its date, type and headline)
    """
    if source.relative == LOG_PATH:
        for name in unread_names(source.project) if takes_pending(source.project) else ():
            message = f"pending/{name} is not read. Only the folder's own `.md` files are."
            yield Problem(source.document.line_span(0), message)
    elif source.document.text.strip() and not log_of(source).entries:
        message = "This file has no entry. One begins with: #### YYYY-MM-DD | `type` | headline"
        yield Problem(source.document.line_span(0), message)


class _View(NamedTuple):
    """One file, the whole history, and the lines that the file has in that."""

    own: Source
    whole: Source
    lines: range

    def inward(self, span: Span) -> Span:
        start = self.lines.start
        return span._replace(line=span.line + start, end_line=span.end_line + start)

    def outward(self, span: Span) -> Span:
        return self.whole.at(span).span


def _view(source: Source) -> _View | None:
    """The file within the whole history.

    None without pending entries, or if it is folded already.
    """
    joined = joined_history(source.project)
    if joined is None:
        is_alone = source.relative == LOG_PATH and takes_pending(source.project)
        return _View(source, source, range(len(source.document.lines))) if is_alone else None
    lines = joined.lines_of(source.path)
    return _View(source, require_log(source.project), lines) if lines else None


def _built(source: Source, action: Action) -> Change | Sequence[Edit]:
    """Build an action of the whole history for the files that it touches.

    Edits within this one file are returned as edits, so that `--fix` can apply many of them at
    once.
    """
    result, project = action.build(), source.project
    if isinstance(result, Change):
        return result
    if not any(is_new_pending(require_log(project), edit) for edit in result):
        joined = joined_history(project)
        by_file = joined.split(result) if joined else {source.path: [*result]}
        if by_file.keys() == {source.path}:
            return by_file[source.path]
    edit_history(draft := Draft(project), result)
    return draft.change()


def _in_its_files(source: Source, action: Action) -> Action:
    return replace(action, build=partial(_built, source, action))


def _own_problems(source: Source, rule: Rule) -> Iterator[Problem]:
    if (view := _view(source)) is None:
        yield from rule.check(source) if source.relative == LOG_PATH else ()
        return
    # Findings that share a fix go on sharing it.
    moved = cache(partial(_in_its_files, source))
    for problem in rule.check(view.whole):
        if problem.span.line in view.lines:
            fixes = [*map(moved, problem.fixes)]
            yield problem._replace(span=view.outward(problem.span), fixes=fixes)


class _PlainProblem(NamedTuple):
    """A problem as plain data, which can be cached and compared."""

    problem: Problem
    fixes: list[tuple[str, Safety, str]]


#: By rule: its problems, or why git could not answer it.
_ProblemsByRule = dict[str, list[_PlainProblem | str]]


def _in_closed_files(project: Project, rules: Sequence[Rule]) -> dict[Path, _ProblemsByRule]:
    """The problems of the files that are not open. Each rule runs once for all of them."""
    whole, opened = require_log(project), project.snapshot.buffers
    project.snapshot.value_of(OPEN_FILES)
    found: dict[Path, _ProblemsByRule] = defaultdict(lambda: defaultdict(list))
    for rule in rules:
        try:
            for problem in rule.check(whole):
                path, span = whole.at(problem.span)
                fixes = [(fix.title, fix.safety, fix.id) for fix in problem.fixes]
                if path not in opened:
                    found[path][rule.code].append(
                        _PlainProblem(problem._replace(span=span, fixes=()), fixes)
                    )
        except GitFailedError as failure:
            found[whole.path][rule.code].append(str(failure))
    return found


def _fix_of(source: Source, rule: Rule, number: int, choice: int) -> Change | Sequence[Edit]:
    return [*_own_problems(source, rule)][number].fixes[choice].build()


@tracked
def _has_a_log(project: Project) -> bool:
    return log_file(project) is not None


@memoized
def _is_closed(source: Source) -> bool:
    project = source.project
    is_changing = project.drafts or source.path in project.snapshot.buffers
    return not is_changing and takes_pending(project) and _has_a_log(project)


def _problems(
    in_closed_file: Callable[[Project, Path], _ProblemsByRule], rule: Rule, source: Source
) -> Problems:
    if not _is_closed(source):
        yield from _own_problems(source, rule)
        return
    by_rule = in_closed_file(source.project, source.path)
    for number, plain in enumerate(by_rule.get(rule.code, ())):
        if isinstance(plain, str):
            raise GitFailedError(plain)
        fixes = [
            Action(title, safety, partial(_fix_of, source, rule, number, choice), name)
            for choice, (title, safety, name) in enumerate(plain.fixes)
        ]
        yield plain.problem._replace(fixes=fixes)


def _assist(own: Callable[..., T], over_the_whole: Callable[..., T]) -> Callable[..., T]:
    def assist(source: Source, *place: object) -> T:
        view = _view(source)
        return over_the_whole(view, *place) if view else own(source, *place)

    return assist


def over_the_history(kind: FileKind) -> FileKind:
    def completions(view: _View, at: Position) -> Iterable[Completion]:
        found = kind.completions(view.whole, view.inward(Span.at(*at)).start)
        return (offer._replace(span=view.outward(offer.span)) for offer in found)

    def target(view: _View, at: Position) -> HoverTarget | None:
        found = kind.target(view.whole, view.inward(Span.at(*at)).start)
        return found and found._replace(span=view.outward(found.span))

    def actions(view: _View, span: Span) -> Iterable[Action]:
        found = kind.actions(view.whole, view.inward(span))
        return (_in_its_files(view.own, action) for action in found)

    def symbols(view: _View) -> Iterable[Symbol]:
        found = (symbol for symbol in kind.symbols(view.whole) if symbol.span.line in view.lines)
        # In LOG.md, which is first and may be long, every place is right as it is.
        return (s._replace(span=view.outward(s.span)) for s in found) if view.lines.start else found

    def marks(view: _View, span: Span) -> Iterable[LineHint]:
        found = (m for m in kind.marks(view.whole, view.inward(span)) if m.line in view.lines)
        return (mark._replace(line=mark.line - view.lines.start) for mark in found)

    def lenses(source: Source) -> Iterable[Lens]:
        return kind.lenses(source) if source.relative == LOG_PATH else ()

    @tracked
    def in_closed_files(project: Project) -> dict[Path, _ProblemsByRule]:
        return _in_closed_files(project, kind.rules)

    @tracked
    def in_closed_file(project: Project, path: Path) -> _ProblemsByRule:
        """One file's share is tracked by itself, so a finding in one file rechecks no other."""
        return in_closed_files(project).get(path, {})

    shared = (replace(r, check=partial(_problems, in_closed_file, r)) for r in kind.rules)
    return replace(
        kind,
        rules=[*_FILE_RULES, *shared],
        completions=_assist(kind.completions, completions),
        target=_assist(kind.target, target),
        actions=_assist(kind.actions, actions),
        symbols=_assist(kind.symbols, symbols),
        marks=_assist(kind.marks, marks),
        lenses=lenses,
    )
