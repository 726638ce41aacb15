"""A change in the making. Each step sees the files as the earlier steps left them."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from worklog_lsp.project.disk import Content
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Change, FileChange, Location, RefusedError
from worklog_lsp.text.blocks import MAX_LINE_LENGTH, scan_blocks
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.escape import inline, one_line, quoted, without_escapes
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import REDACTED, secret_named

_DEVICE = lazy_pattern(r"(?i)con|prn|aux|nul|(?:com|lpt)[1-9]")


class Draft:
    def __init__(self, project: Project) -> None:
        self._start = project
        self.project = project
        self.notes: list[str] = []
        self.reveal: Location | None = None
        self.awaits_typing = False
        self.summary = ""
        self.details: list[str] = []
        self._changed: dict[Path, Document] = {}
        self._has_given_text = False

    def fit(self, given: str, escape: Callable[[str], str] = inline) -> str:
        """A user's text as it can be stored. The user is told of whatever that changes."""
        if given != (given := without_escapes(given)):
            self.notes.append(f"Left out the terminal's control codes in {quoted(given)}.")
        if name := secret_named(given):
            raise RefusedError(f"the text holds {name}; leave it out, or write {REDACTED}")
        # The commands that we propose hold these words, and get pasted as they are.
        if given in ("REASON", "HEADLINE"):
            raise RefusedError(f"{given} is a placeholder; put your own words in its place")
        self._has_given_text = True
        joined, stored = one_line(given), escape(given)
        if joined != given.strip():
            self.notes.append(f"Joined the lines of {quoted(given)} into one.")
        if stored != joined:
            self.notes.append(f"Wrote {quoted(given)} as {quoted(stored)}, to keep it plain text.")
        return stored

    def warn_if_ignored(self, path: Path, consequence: str) -> None:
        name = self.project.relative(path)
        try:
            if self.project.git.ask(Repository.ignored, (name,)):
                self.notes.append(f"Warning: git ignores {name}, so {consequence}.")
        except GitFailedError as failure:
            self.notes.append(f"Could not check whether git ignores {name}: {failure}.")

    def check_name(self, path: Path) -> None:
        if _DEVICE.fullmatch(name := path.name.partition(".")[0]):
            reason = f"Windows keeps the name `{name}` for a device, and cannot have {path.name}"
            if os.name == "nt":
                raise RefusedError(f"{reason}; choose another name")
            self.notes.append(f"Warning: {reason} in a checkout.")

    def source(self, path: Path) -> Source:
        """The file as drafted so far. Refuses one that must not be written."""
        self._require_writable(path)
        source = self.project.source(path)
        if source is None:
            raise RefusedError(f"{self.project.relative(path)} does not exist")
        return source

    def edit(self, path: Path, edits: Iterable[Edit]) -> Document:
        return self._put(path, self.source(path).document.apply(edits))

    def write(self, path: Path, lines: Sequence[str], like: Document | None = None) -> Document:
        """Give a file these lines. It keeps its BOM and line ends; a new one takes `like`'s."""
        self.check_name(path)
        self._require_writable(path)
        old = self.project.content(path)
        if old is None and self.project.is_left_out(path):
            name = self.project.relative(path)
            raise RefusedError(f"{name} exists in git, outside this sparse checkout")
        model = old.document if old and old.document.line_count else like
        newline = model.newline if model else "\n"
        ends = [newline] * len(lines)
        if old and old.document.lines[-1] and lines:
            return self._put(path, Document([*lines], [*ends[1:], ""], old.document.bom))
        return self._put(path, Document([*lines, ""], [*ends, ""], bool(old and old.document.bom)))

    def include(self, change: Change) -> None:
        for file in change.files:
            self._put(file.path, file.after)
        self.notes += change.notes
        self.summary = change.summary or self.summary
        if change.reveal:
            self.reveal, self.awaits_typing = change.reveal, change.awaits_typing

    def show(self, path: Path, line: int, column: int = 0) -> None:
        self.reveal, self.awaits_typing = Location(path, Span.at(line, column)), False

    def show_end_of(self, path: Path, line: int) -> None:
        self.show(path, line, len(self.source(path).document.lines[line]))

    def leave_to_user(self, path: Path, span: Span) -> None:
        """What the user types next goes here, in place of the span's text."""
        self.reveal, self.awaits_typing = Location(path, span), True

    def _put(self, path: Path, document: Document) -> Document:
        if self._has_given_text and _overlong(Content(document)) > _overlong(
            self._start.content(path)
        ):
            raise RefusedError(f"a line may have {MAX_LINE_LENGTH:,} characters at most")
        self._changed[path] = document
        self.project = self._start.with_drafts(self._changed)
        return document

    def _require_writable(self, path: Path) -> None:
        name = self.project.relative(path)
        if not self.project.contains(path):
            raise RefusedError(f"{name} leads outside the project, so it is not written")
        if (content := self.project.content(path)) and content.fault:
            raise RefusedError(f"{name} {content.fault.reason}, so it is not written")
        folder = next(parent for parent in path.parents if os.path.lexists(parent))
        if not folder.is_dir():
            raise RefusedError(f"{self.project.relative(folder)} is not a folder")

    def change(self, appending: Path | None = None) -> Change:
        files = []
        for path, after in self._changed.items():
            old = self._start.content(path)
            before = old.document if old else None
            if before is None or not before.same_as(after):
                files.append(FileChange(path, before, after, append=path == appending))
        notes, details = tuple(self.notes), tuple(self.details)
        return Change(tuple(files), notes, self.reveal, self.summary, details, self.awaits_typing)


def _overlong(content: Content | None) -> int:
    return len(scan_blocks(content.document).overlong) if content else 0
