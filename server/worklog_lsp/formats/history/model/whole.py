"""A project's history: LOG.md, followed by the pending files. Only this joins them."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from worklog_lsp.project.disk import Content
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Choice, Location, Question, RefusedError
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.joining import Joined, JoinedFile
from worklog_lsp.text.memo import memoized

from ...common.ignores import IGNORE_COMMENT
from ..files import LOG_PATH
from .entry import Entry
from .entry_text import EntryText
from .log import Log
from .pending import pending_files
from .reader import GROUP_HEADING, log_of, split_entries


def log_file(project: Project) -> Source | None:
    """LOG.md without the pending entries, which is what the BRIEF speaks for."""
    return project.readable(project.root / LOG_PATH)


@memoized
def _needs_no_heading(document: Document) -> bool:
    """Whether the file starts with an entry or a heading. Other text would join the entry above."""
    written = (n for n, line in enumerate(document.lines) if line.strip())
    first = next((n for n in written if not IGNORE_COMMENT.match(document.lines[n])), None)
    if first is None or GROUP_HEADING.match(document.lines[first]):
        return True
    return any(line == first for line, _, _ in split_entries(document))


def as_joined_file(path: Path, document: Document) -> JoinedFile:
    return JoinedFile(path, document, () if _needs_no_heading(document) else ("## Notes", ""))


@memoized
def _entries_of(document: Document) -> list[EntryText]:
    return [EntryText(lines) for _, _, lines in split_entries(document)]


def _is_copy(text: EntryText, other: EntryText) -> bool:
    is_same = other.fingerprint == text.fingerprint or (other.redactions and other.redacts(text))
    return bool(is_same) and other.heading.promoted >= text.heading.promoted


def _without_copies(files: list[tuple[Path, Document]], log: Log) -> Iterator[JoinedFile]:
    """The pending files, except those that only repeat entries which the history has already.

    Such copies come from a killed fold, from stacked branches, and from two imports of one source.
    """
    above: dict[str, EntryText] = {}

    def is_known(text: EntryText) -> bool:
        others = [*(entry.text for entry in log.named(text.identity)), above.get(text.identity)]
        return any(other and _is_copy(text, other) for other in others)

    for path, document in files:
        texts = _entries_of(document)
        if texts and (log.named(texts[0].identity) or texts[0].identity in above):
            own = {"", *(line for text in texts for line in text.lines)}
            if own.issuperset(document.lines) and all(map(is_known, texts)):
                continue
        for text in texts:
            above[text.identity] = text
        yield as_joined_file(path, document)


@memoized
def joined_history(project: Project) -> Joined | None:
    """LOG.md followed by the pending files, or None if there are no pending files."""
    source = log_file(project)
    if source is None or not (files := pending_files(project)):
        return None
    joined_files = [
        JoinedFile(source.path, source.document),
        *_without_copies(files, log_of(source)),
    ]
    if project.drafts:
        return Joined(joined_files)
    last: Joined | None = project.state.memo.get(Joined)
    joined = project.state.memo[Joined] = (
        last if last and last.files == joined_files else Joined(joined_files, last)
    )
    return joined


@dataclass(frozen=True)
class _JoinedSource(Source):
    def at(self, span: Span) -> Location:
        joined = joined_history(self.project)
        return Location(*joined.locate(span)) if joined else super().at(span)


def log_source(project: Project) -> Source | None:
    """The whole history as one text. `at` leads from a place in it to the file that has it."""
    if joined := joined_history(project):
        memo = project.memo.setdefault(_JoinedSource, {})
        return _JoinedSource(project, project.root / LOG_PATH, Content(joined.document), memo)
    return log_file(project)


def pending_entries(project: Project) -> list[Entry]:
    whole, folded = log_source(project), log_file(project)
    return log_of(whole).entries[len(log_of(folded).entries) :] if whole and folded else []


def line_named(source: Source, line: int) -> str:
    path, span = source.at_line(line)
    return f"{path.name} line {span.line + 1}"


def require_readable(project: Project, name: str, if_absent: RefusedError) -> Source:
    source = project.source(project.root / name)
    if source is None:
        raise if_absent
    if reason := source.content.unreadable_reason:
        raise RefusedError(f"{name} {reason}")
    return source


def require_log_file(project: Project) -> Source:
    start = Choice("Start a history, and go on", {"start": True}, f"Creates {LOG_PATH}")
    question = Question("This project has no history yet", [start])
    absent = RefusedError(
        f"there is no {LOG_PATH} here", "`worklog-lsp log init` starts one", question
    )
    return require_readable(project, LOG_PATH, absent)


def require_log(project: Project) -> Source:
    return log_source(project) or require_log_file(project)
