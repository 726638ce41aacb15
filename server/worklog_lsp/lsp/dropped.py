"""Keeping the text that a save has dropped, until it is back or the user gives it up."""

import json
import logging
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.analysis import digest, user_folder
from worklog_lsp.text.document import Document
from worklog_lsp.text.rebasing import rebased, without_deletions

_log = logging.getLogger(__name__)


class Overwrite(NamedTuple):
    #: The text from which the user began, and what someone else had made of it.
    start: Document
    other: Document

    def is_missing_from(self, document: Document) -> bool:
        return any(map(str.strip, {*self.other.lines}.difference(self.start.lines, document.lines)))

    def put_back(self, document: Document) -> Document:
        """The document with the other writer's additions.

        That writer's deletions are not repeated.
        """
        return rebased(self.start, document, without_deletions(self.start, self.other))


def _folder(path: Path) -> Path:
    """Where a file's dropped texts are stored.

    The cache will not do, as it may be emptied any time.
    """
    return Path(user_folder("XDG_STATE_HOME", ".local/state"), "dropped", digest(str(path)))


class DroppedTexts:
    """Each overwrite has a file of its own, since several editors may be running."""

    def __init__(self) -> None:
        self._by_path: dict[Path, dict[Path, Overwrite]] = {}

    def _of(self, path: Path) -> dict[Path, Overwrite]:
        if path not in self._by_path:
            self._by_path[path] = {}
            for record in sorted(_folder(path).glob("*.json")):
                with suppress(OSError, ValueError, TypeError):
                    texts = map(Document.of, json.loads(record.read_bytes()))
                    self._by_path[path][record] = Overwrite(*texts)
        return self._by_path[path]

    def has(self, path: Path) -> bool:
        return bool(self._of(path))

    def keep(self, path: Path, overwrite: Overwrite) -> None:
        record = _folder(path) / f"{time.time_ns()}.json"
        self._of(path)[record] = overwrite
        try:
            os.makedirs(record.parent, 0o700, exist_ok=True)
            record.write_text(json.dumps([text.text for text in overwrite]), "ascii")
        except OSError as error:
            _log.error("What the save of %s dropped is kept only in memory: %s", path, error)

    def restored(self, path: Path, document: Document) -> Document | None:
        """The document with all dropped text put back, or None if it lacks none."""
        whole = document
        for overwrite in self._of(path).values():
            whole = overwrite.put_back(whole) if overwrite.is_missing_from(whole) else whole
        return None if whole is document else whole

    def forget(self, path: Path, if_in: Document | None = None) -> None:
        """Forget a file's dropped texts. With `if_in`, forget only those that this document has."""
        for record, overwrite in [*self._of(path).items()]:
            if if_in is None or not overwrite.is_missing_from(if_in):
                del self._by_path[path][record]
                with suppress(OSError):
                    record.unlink()
                    record.parent.rmdir()

    def move(self, old: Path, new: Path) -> None:
        for overwrite in self._of(old).values():
            self.keep(new, overwrite)
        self.forget(old)
