"""The plain types that the analysis returns to the language server and the command line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.secrets import without_secrets


@dataclass(frozen=True)
class Choice:
    label: str
    #: What choosing it adds to the command's arguments.
    arguments: Mapping[str, object]
    detail: str = ""
    follow_up: "Question | None" = None
    #: Where many are picked: whether it is at first.
    is_picked: bool = True


@dataclass(frozen=True)
class Question:
    """What an editor asks the user: one of `choices`, or else a text for `argument`."""

    prompt: str
    choices: Sequence[Choice] = ()
    argument: str = ""
    example: str = ""
    #: It is asked again until the answer is empty, and the argument is the list of answers.
    repeats: bool = False
    #: The answer that is filled in at first.
    value: str = ""
    #: Any number of the choices is picked, and `argument` is the list of their values.
    picks_many: bool = False
    #: Texts to pick from. Another may be typed.
    suggestions: Sequence[str] = ()


class RefusedError(Exception):
    """An operation cannot be done. The message names the cause, and nothing was changed."""

    def __init__(self, reason: str, in_shell: str = "", question: Question | None = None) -> None:
        """To let the user go on, a shell shows `in_shell` and an editor asks `question`."""
        super().__init__(without_secrets(reason))
        self.in_shell = f"{reason}; {in_shell}" if in_shell else reason
        self.question = question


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
    #: The file goes, and `after` is empty.
    is_deleted: bool = False
    #: Its folder holds nothing else, and goes too.
    takes_its_folder: bool = False


class Remedy(NamedTuple):
    """An operation that would settle something, with the arguments that are known."""

    #: Its name on the command line.
    operation: str
    arguments: Mapping[str, object]


@dataclass(frozen=True, slots=True)
class Place:
    """A row of a list or a tree, which leads somewhere."""

    label: str
    location: Location
    detail: str = ""
    #: What it is, for an icon.
    kind: str = ""
    children: Sequence["Place"] = ()
    remedies: Sequence[Remedy] = ()


@dataclass(frozen=True, slots=True)
class Change:
    """`files` are in the order in which they must be written."""

    files: tuple[FileChange, ...] = ()
    notes: tuple[str, ...] = ()
    #: Where the user will want to look or type next.
    reveal: Location | None = None
    #: What was done, for a user who does not see the text change.
    summary: str = ""
    #: The rest of the report, for which only a terminal has room.
    details: tuple[str, ...] = ()
    #: The text at `reveal` is left for the user to write, or to write over.
    awaits_typing: bool = False
    #: What a search has found, for the user to pick from.
    places: tuple[Place, ...] = ()


@dataclass(frozen=True, slots=True)
class Report:
    """What a query has found: `data` for programs, and `places` for people."""

    data: object
    places: Sequence[Place]
    if_empty: str
    #: What was left out, and why.
    notes: tuple[str, ...] = ()
    summary: str = ""


@dataclass(frozen=True, slots=True)
class Action:
    """`build` runs only when the action is chosen. Bare edits are to the file at hand."""

    title: str
    safety: Safety
    build: Callable[[], Change | Sequence[Edit]]
    #: What a client's choice is known by. A fix without one is known by its finding.
    id: str = ""
    #: The LSP command that goes on with it, once the question of its refusal is answered.
    resumes: str = ""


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


class Completion(NamedTuple):
    label: str
    span: Span
    text: str
    detail: str = ""
    documentation: str = ""
    #: `text` with tab stops, for the editors that know them.
    snippet: str = ""
    filter_text: str = ""
    #: Accepting it leads to further completions.
    continues: bool = False


class HoverTarget(NamedTuple):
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


class Symbol(NamedTuple):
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
