"""A file that is open in the editor, and how it stands to the file on disk."""

from collections import deque
from pathlib import Path

from worklog_lsp.lsp import unsaved
from worklog_lsp.lsp.dropped import Overwrite
from worklog_lsp.results import Finding
from worklog_lsp.text.diff import edits_between
from worklog_lsp.text.document import Document, Edit, Position
from worklog_lsp.text.rebasing import own_lines, rebased

_VERSIONS_KEPT = 200


def fingerprint(document: Document) -> int:
    """A hash that ignores the final newline and the line ends, which editors change on loading."""
    return hash(tuple(own_lines(document)))


class Buffer:
    def __init__(
        self,
        uri: str,
        path: Path,
        version: int,
        document: Document,
        on_disk: Document | None,
        is_our_edit: bool = False,
    ) -> None:
        """`is_our_edit` says that the editor opened the file on disk to make a change of ours."""
        self.uri = uri
        self.path = path
        self.version = version
        self.document = document
        self.cursor: Position | None = None
        self.is_auto_saving = False
        #: As last published, with those that typing holds back. None until this text is checked.
        self.findings: list[Finding] | None = None
        #: The file on disk when the buffer last had all that it says.
        self._saved = on_disk or Document.of("")
        self._saved_print = fingerprint(self._saved)
        self._last_seen = on_disk
        #: What someone else has made of the file since. The last may be our save, half written.
        self._others: list[Document] = []
        self._merged: Document | None = None
        #: Between the editor's announcement of a save and its end.
        self.is_saving = False
        #: Since the buffer got back what a save had dropped: the versions that lacked that.
        self.before_put_back: set[int] | None = None
        #: The versions before a fix brought someone's words in, and the text that they began with.
        self._before_fix: tuple[set[int], Document] | None = None
        # A save can reach the disk after the next keystrokes have reached us.
        self._versions = deque([fingerprint(document)], _VERSIONS_KEPT)
        #: What the next server would be told about this buffer. At first that is not known.
        self._remembered: int | None = 0
        if on_disk and self._versions[0] != self._saved_print and not is_our_edit:
            self._saved = unsaved.starting_text(path, document, on_disk)
            self._saved_print = fingerprint(self._saved)
            self._others = [] if self._saved is on_disk else [on_disk]
        self._remember()

    def _remember(self) -> None:
        is_saved = self._versions[-1] == self._saved_print and not self._others
        state = None if is_saved else self._saved_print
        if state != self._remembered and self.path.suffix == ".md":
            self._remembered = state
            unsaved.remember(self.path, None if is_saved else self._saved)

    @property
    def _newer(self) -> Document | None:
        return self._others[-1] if self._others else None

    def apply(self, edit: Edit) -> None:
        self.document = self.document.apply([edit])
        self.cursor = self.document.clamp(*_end_of(edit))

    def replace(self, document: Document) -> None:
        edits = edits_between(self.document, document)
        self.document = document
        self.cursor = document.clamp(*_end_of(edits[0])) if len(edits) == 1 else None

    def finish_edit(self, version: int) -> None:
        self.version, now = version, fingerprint(self.document)
        offered, self._merged, self.findings = self._merged, None, None
        # A save that was cancelled announces no end.
        self.is_saving = False
        if self._newer and now in map(fingerprint, filter(None, [self._newer, offered])):
            if now != fingerprint(self._newer):
                self._before_fix = {*self._versions}, self._saved
            self._agree(self._newer)
            self.cursor = None
        elif self._before_fix and now in self._before_fix[0]:
            self._undo_fix(self._before_fix[1])
        elif now == self._saved_print:
            self.cursor = None
        if now in (self.before_put_back or ()):
            self.before_put_back = None
        self._versions.append(now)
        self._remember()

    def _undo_fix(self, saved: Document) -> None:
        self._before_fix = None
        newer = self._newer or self._saved
        self._agree(saved)
        self._others = [newer]

    def _agree(self, on_disk: Document) -> None:
        self._saved, self._saved_print = on_disk, fingerprint(on_disk)
        self._others, self._merged = [], None
        self._remember()

    def look_at(self, on_disk: Document | None) -> Overwrite | None:
        """Take note of the file on disk.

        Returns the overwrite, if a save has dropped someone's words.
        """
        if on_disk is None or on_disk is self._last_seen:
            return None
        self._last_seen, found = on_disk, fingerprint(on_disk)
        others = [other for other in self._others if not on_disk.text.startswith(other.text)]
        overwrite = Overwrite(self._saved, others[-1]) if others else None
        if found == self._saved_print:
            # Unless the editor has saved a buffer with no typing, the other writer has gone back.
            overwrite = overwrite if self.is_saving else None
        elif found in self._versions:
            while self._versions[0] != found:
                self._versions.popleft()
        else:
            self._others, self._merged = [*others[-7:], on_disk], None
            return None
        self._agree(on_disk)
        return overwrite if overwrite and overwrite.is_missing_from(on_disk) else None

    def note_put_back(self) -> None:
        """Note that the dropped lines are back.

        The user may reword them; only an undo loses them again.
        """
        if self.before_put_back is None:
            self.before_put_back = {*self._versions} - {self._versions[-1]}

    @property
    def has_unsaved_typing(self) -> bool:
        """Whether the buffer has text that the file on disk lacks."""
        merged = self.merged
        on_disk = fingerprint(self._newer) if merged and self._newer else self._saved_print
        return fingerprint(merged or self.document) != on_disk

    @property
    def merged(self) -> Document | None:
        """The buffer's text with another writer's changes, or None if it lacks none of those."""
        if self._newer and not self._merged:
            if self._versions[-1] == self._saved_print:
                self._merged = self._newer
            else:
                self._merged = rebased(self._saved, self.document, self._newer)
            if fingerprint(self._merged) == self._versions[-1]:
                self._agree(self._newer)
        return self._merged


def _end_of(edit: Edit) -> Position:
    lines, column = Document.of(edit.text).end
    return Position(edit.span.line + lines, column + (0 if lines else edit.span.column))
