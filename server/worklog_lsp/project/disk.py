"""Reading files and folders. Nothing here raises for a file that is odd or gone."""

import json
import os
import stat
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.project.layout import VENDORED
from worklog_lsp.project.stamps import stamp
from worklog_lsp.text.document import Document

MAX_FILE_BYTES = 20 * 1024 * 1024


class FaultKind(Enum):
    UTF16 = auto()
    UNDECODABLE = auto()
    TOO_LARGE = auto()
    UNREADABLE = auto()


class Fault(NamedTuple):
    kind: FaultKind
    #: Follows "The file" or the file's name.
    reason: str
    line: int = 0


TOO_LARGE = Fault(FaultKind.TOO_LARGE, f"is over {MAX_FILE_BYTES >> 20} MB")


class Content(NamedTuple):
    """With a fault, the document is as much as could be made of the file."""

    document: Document
    fault: Fault | None = None

    @property
    def unreadable_reason(self) -> str:
        """Why the text cannot be relied on, if it cannot. UTF-16 is read all the same."""
        return self.fault.reason if self.fault and self.fault.kind is not FaultKind.UTF16 else ""

    @property
    def readable(self) -> bool:
        return not self.unreadable_reason


def exists(path: Path) -> bool:
    """True for a broken link too: its name is taken."""
    return stamp(path) is not None


def read_content(path: Path) -> Content:
    try:
        info = os.stat(path)
        # Opening a named pipe would wait for a writer.
        if not stat.S_ISREG(info.st_mode):
            return unreadable("is not a regular file")
        if info.st_size > MAX_FILE_BYTES:
            return Content(Document.of(""), TOO_LARGE)
        return decode(path.read_bytes())
    except OSError as error:
        return unreadable(f"cannot be read ({error.strerror})")


def first_bytes(path: Path, count: int) -> bytes:
    try:
        with open(path if os.path.isfile(path) else os.devnull, "rb") as file:
            return file.read(count)
    except OSError:
        return b""


def unreadable(reason: str) -> Content:
    return Content(Document.of(""), Fault(FaultKind.UNREADABLE, reason))


def encoding_of(data: bytes) -> str:
    """A UTF-8 byte order mark stays in the text, so that it is written back."""
    return json.detect_encoding(data).removesuffix("-sig")


def decode(data: bytes) -> Content:
    if len(data) > MAX_FILE_BYTES:
        return Content(Document.of(""), TOO_LARGE)
    encoding = encoding_of(data)
    try:
        fault = Fault(FaultKind.UTF16, f"is {encoding[:6].upper()}, not UTF-8")
        return Content(Document.of(data.decode(encoding)), None if encoding == "utf-8" else fault)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start)
        reason = f"is not UTF-8 (byte 0x{data[error.start]:02X} on line {line + 1})"
        shown = Document.of(data.decode(encoding, "replace"))
        return Content(shown, Fault(FaultKind.UNDECODABLE, reason, line))


def list_folder(folder: str | Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except (OSError, ValueError):
        return []


def is_searchable_folder(entry: os.DirEntry[str]) -> bool:
    skipped = entry.name in VENDORED or entry.name.startswith(".")
    return not skipped and entry.is_dir(follow_symlinks=False)


def files_below(folder: Path) -> Iterator[Path]:
    """All files below a folder. Links, hidden folders and vendored folders are not entered."""
    for entry in sorted(list_folder(folder), key=lambda entry: entry.name):
        if not entry.is_dir(follow_symlinks=False):
            yield Path(entry.path)
        elif is_searchable_folder(entry):
            yield from files_below(Path(entry.path))


def markdown_in(folder: Path) -> list[Path]:
    names = (entry for entry in list_folder(folder) if entry.name.endswith(".md"))
    return [folder / entry.name for entry in names if not entry.is_dir(follow_symlinks=False)]
