"""The plain types that the analysis returns to the language server and the command line."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, Span


class RefusedError(Exception):
    """An operation cannot be done. The message names the cause, and nothing was changed."""


class UsageError(Exception):
    """The request itself is wrong: a bad setting or variable, or a path that cannot be read."""


class Severity(IntEnum):
    ERROR = 1
    WARNING = 2
    INFORMATION = 3
    HINT = 4

    @property
    def label(self) -> str:
        return self.name.lower()

    @property
    def fails(self) -> bool:
        return self <= Severity.WARNING


class Safety(StrEnum):
    SAFE = "safe"
    UNSAFE = "unsafe"
    MANUAL = "manual"


class Location(NamedTuple):
    path: Path
    span: Span


@dataclass(frozen=True, slots=True)
class FileChange:
    path: Path
    #: None for a file that does not exist yet.
    before: Document | None
    after: Document
    renamed_to: Path | None = None
    #: Others append to this file without our lock, so the new text must be appended too.
    append: bool = False


@dataclass(frozen=True, slots=True)
class Change:
    """`files` are in the order in which they must be written."""

    files: tuple[FileChange, ...] = ()
    notes: tuple[str, ...] = ()
    #: Where the user will want to look or type next.
    reveal: Location | None = None
    #: What was done, for a user who does not see the text change.
    summary: str = ""


@dataclass(frozen=True, slots=True)
class Action:
    """`build` runs only when the action is chosen. Bare edits are to the file at hand."""

    title: str
    safety: Safety
    build: Callable[[], Change | Sequence[Edit]]
    #: What a client's choice is known by. A fix without one is known by its finding.
    id: str = ""


class Related(NamedTuple):
    location: Location
    message: str


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    span: Span
    message: str
    #: The first one is the one that is applied in bulk, if its safety allows.
    fixes: Sequence[Action] = ()
    related: Sequence[Related] = ()

    @property
    def fix(self) -> Safety | None:
        return self.fixes[0].safety if self.fixes else None


@dataclass(frozen=True, slots=True)
class Completion:
    label: str
    span: Span
    text: str
    detail: str = ""
    documentation: str = ""
    #: `text` with tab stops, for the editors that know them.
    snippet: str = ""
    filter_text: str = ""


@dataclass(frozen=True, slots=True)
class HoverTarget:
    """What stands under the cursor: its hover text, where it is defined and where it is used."""

    span: Span
    describe: Callable[[], str]
    definitions: Sequence[Location] = ()
    references: Callable[[], Sequence[Location]] = tuple


class SymbolKind(StrEnum):
    SECTION = "section"
    ENTRY = "entry"
    TASK = "task"
    PROBLEM = "problem"


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str
    kind: SymbolKind
    span: Span
    detail: str = ""
    children: Sequence["Symbol"] = ()
    retired: bool = False


class Link(NamedTuple):
    span: Span
    path: Path


class LineHint(NamedTuple):
    """A few words shown at the end of a line."""

    line: int
    label: str


class Lens(NamedTuple):
    line: int
    title: str
    action: Action
    #: The title while the file has an error or a warning, if that is another.
    title_if_faulty: str = ""
