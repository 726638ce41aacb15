"""Completions that several formats offer."""

import re
from collections.abc import Iterable, Iterator

from worklog_lsp.project import disk
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Completion
from worklog_lsp.text.document import Position, Span

MOST_COMPLETIONS = 200


def typed(source: Source, position: Position) -> str:
    """The line up to the cursor."""
    return source.document.lines[position.line][: position.column]


def ahead(source: Source, position: Position) -> str:
    """The line from the cursor on."""
    return source.document.lines[position.line][position.column :]


def token(source: Source, position: Position, length: int, rest: str) -> Span:
    """The last characters typed, and what the pattern `rest` matches after the cursor."""
    found = re.match(rest, ahead(source, position))
    end = position.column + (found.end() if found else 0)
    return Span.on(position.line, position.column - length, end)


def span_before(position: Position, length: int) -> Span:
    return Span.on(position.line, position.column - length, position.column)


def from_snippet(label: str, span: Span, snippet: str, detail: str = "") -> Completion:
    """A completion that an editor without tab stops gets with each stop's default."""
    plain = re.sub(r"\$\{\d+[:|]([^,|}]*)[^}]*\}|\$\d+", lambda stop: stop[1] or "", snippet)
    return Completion(label, span, plain, detail, snippet=snippet, filter_text=plain.split("\n")[0])


def today(source: Source, position: Position) -> Iterator[Completion]:
    day = source.project.today.isoformat()
    begun = re.search(r"(?<![\w#.-])2[\d-]{0,8}$", typed(source, position))
    if begun and day.startswith(begun[0]):
        span = token(source, position, len(begun[0]), r"[\d-]*")
        if day.startswith(source.document.slice(span)):
            yield Completion(day, span, day, "today")


def headings(source: Source, position: Position, names: Iterable[str]) -> Iterator[Completion]:
    is_last = not ahead(source, position).strip()
    if is_last and re.fullmatch(r"##?(?:\s[^#]*)?", typed(source, position)):
        for name in names:
            yield Completion(f"## {name}", span_before(position, position.column), f"## {name}")


def paths(source: Source, position: Position, begun: str) -> Iterator[Completion]:
    """The files and folders, below the root, that `begun` could go on to."""
    folder, _, name = begun.rpartition("/")
    project = source.project
    span = token(source, position, len(name), r"[^\s,`/)]*/?")
    if not project.contains(project.root / folder) or (not begun and span.start != span.end):
        return
    for entry in disk.list_folder(project.root / folder):
        if entry.name != ".git" and entry.name.casefold().startswith(name.casefold()):
            text = entry.name + ("/" if entry.is_dir(follow_symlinks=False) else "")
            yield Completion(text, span, text, continues=text.endswith("/"))
