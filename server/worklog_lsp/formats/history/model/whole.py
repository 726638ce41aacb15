"""A project's history: LOG.md, followed by the pending files. Only this joins them."""

from dataclasses import dataclass
from pathlib import Path

from worklog_lsp.project.disk import Content
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Choice, Location, Question, RefusedError
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.joining import Joined, Part
from worklog_lsp.text.memo import memoized

from ...common.ignores import IGNORE_COMMENT
from ..files import LOG_PATH
from .entry import Entry, EntryText
from .log import Log
from .pending import pending_files
from .reader import GROUP_HEADING, log_of, split_entries


def log_file(project: Project) -> Source | None:
    """LOG.md without the pending entries, which is what the BRIEF speaks for."""
    return project.readable(project.root / LOG_PATH)


@memoized
def _begins_with_an_entry(document: Document) -> bool:
    """Other text would be read as the end of the entry above it."""
    written = (n for n, line in enumerate(document.lines) if line.strip())
    first = next((n for n in written if not IGNORE_COMMENT.match(document.lines[n])), None)
    return first is None or any(line == first for line, _, _ in split_entries(document))


def as_part(path: Path, document: Document) -> Part:
    is_parted = _begins_with_an_entry(document) or GROUP_HEADING.match(document.lines[0])
    return Part(path, document, () if is_parted else ("## Notes", ""))


@memoized
def _entries_of(document: Document) -> list[EntryText]:
    return [EntryText(lines) for _, _, lines in split_entries(document)]


def _is_folded(document: Document, log: Log) -> bool:
    """A fold that was killed leaves such a file, as does a branch stacked on another."""
    texts = _entries_of(document)
    if not texts or not log.named(texts[0].identity):
        return False
    own = {line for text in texts for line in text.lines}
    is_whole = all(line in own or not line.strip() for line in document.lines)
    return is_whole and all(_has_entry(log, text) for text in texts)


def _has_entry(log: Log, text: EntryText) -> bool:
    twins = (e for e in log.named(text.identity) if e.promoted >= text.heading.promoted)
    return any(twin.text.fingerprint == text.fingerprint for twin in twins)


@memoized
def joined_history(project: Project) -> Joined | None:
    """LOG.md and then the pending files. None where it is alone."""
    source = log_file(project)
    if source is None or not (files := pending_files(project)):
        return None
    log = log_of(source)
    parts = [Part(source.path, source.document)]
    parts += [as_part(*file) for file in files if not _is_folded(file[1], log)]
    if project.drafts:
        return Joined(parts)
    last: Joined | None = project.state.memo.get(Joined)
    joined = project.state.memo[Joined] = (
        last if last and last.parts == parts else Joined(parts, last)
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
        return _JoinedSource(project, project.root / LOG_PATH, Content(joined.document))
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
