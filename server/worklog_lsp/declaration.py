"""How an operation or a query is declared: one typed function, from which every interface reads.

Its docstring is its help. The parameters before `*` are a command line's arguments, and the others
its options. One whose name begins with `_` is for our own code, and no interface offers it.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, TypeVar, get_args, get_origin

from worklog_lsp.project.arguments import as_date, as_json, as_list, as_path, from_root, names_in
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, Question, Report, UsageError
from worklog_lsp.text.escape import listed

F = TypeVar("F", bound=Callable[..., Change | Report])
Arguments = dict[str, Any]
_JSON_TYPES = {int: "integer", bool: "boolean"}


@dataclass(frozen=True)
class About:
    """What a parameter's name and type do not say."""

    help: str = ""
    #: Its spellings on the command line, if they are not its name.
    flags: str = ""
    #: What an editor asks the user for it. With no question, the default is taken.
    ask: str = ""
    example: str = ""
    #: Its values, each with what it means.
    choices: Mapping[Any, str] = field(default_factory=dict)
    #: The same, where they depend on the project and on the answers so far.
    offer: Callable[[Project, Arguments], Mapping[Any, str]] | None = None
    #: Instead of `ask`: its next question, until there is none. An answer to the argument
    #: `name:key` is added to the list `name`, as `key:answer`.
    question: Callable[[Project, Arguments], Question | None] | None = None
    #: A terminal asks its question too, although the command asks no other.
    is_asked_in_a_shell: bool = False
    #: It refuses a wrong answer. This runs as the user types, so it has to be cheap.
    check: Callable[[Project, str], object] | None = None
    #: It refuses, before anything is asked, where the operation would.
    require: Callable[[Project, Arguments], object] | None = None
    #: Its value for the file that the user is in. If there is a question, it is only suggested.
    from_file: Callable[[Project, Path], object] | None = None
    #: On a command line it takes all further words.
    takes_words: bool = False
    #: It may be a path, which a command line gives from the current folder.
    may_be_path: bool = False


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: type
    is_list: bool
    is_positional: bool
    default: Any
    about: About

    @property
    def key(self) -> str:
        """Its name in JSON."""
        return re.sub("_(.)", lambda letter: letter[1].upper(), self.name)

    @property
    def is_required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def needs_words(self) -> bool:
        """An editor may leave an argument empty, and the user then types it into the file."""
        return self.is_required or (self.is_positional and self.default == "")

    @property
    def schema(self) -> dict[str, Any]:
        one: dict[str, Any] = {"type": _JSON_TYPES.get(self.kind, "string")}
        one |= {"enum": [*self.about.choices]} if self.about.choices else {}
        text = self.about.help or self.about.ask
        described = {"description": text} if text else {}
        return ({"type": "array", "items": one} if self.is_list else one) | described

    def read(self, value: object, project: Project, folder: Path) -> object:
        """From JSON or a command line. `folder` is the one from which paths were given."""
        values = as_list(value) if self.is_list else [value]
        found = [self._read_one(item, folder) for item in values]
        if self.about.may_be_path and self.is_list:
            return (*(name for text in found for name in names_in(project, folder, str(text))),)
        if self.about.may_be_path and (not self.about.takes_words or {*str(value)} & {*"./\\"}):
            return from_root(project, folder, str(value))
        return tuple(found) if self.is_list else found[0]

    def _read_one(self, value: object, folder: Path) -> object:
        if self.kind in _JSON_TYPES and isinstance(value, str):
            value = as_json(value.removeprefix("#"))
        if type(value) is not (self.kind if self.kind in _JSON_TYPES else str):
            raise UsageError(f"The argument `{self.key}` has the wrong type.")
        if not isinstance(value, str):
            return value
        if self.kind is date:
            return as_date(value)
        if self.kind is Path:
            return as_path(folder, value)
        if value.lower() in self.about.choices:
            return value.lower()
        # Nothing else looks at the values of a filter, and a wrong one would just find nothing.
        if self.is_list and self.about.choices:
            raise UsageError(f"{value!r} is not {listed([*self.about.choices], 'or')}.")
        return value


def _with_items_listed(given: Arguments) -> Arguments:
    whole = {key: value for key, value in given.items() if ":" not in key}
    for name, _, item in (key.partition(":") for key in given if ":" in key):
        whole[name] = [*as_list(whole.get(name) or []), f"{item}:{given[f'{name}:{item}']}"]
    return whole


def _parameter(declared: inspect.Parameter) -> Parameter:
    kind, about = declared.annotation, About()
    if get_origin(kind) is Annotated:
        kind, about = get_args(kind)
    if isinstance(kind, UnionType):
        (kind,) = set(get_args(kind)) - {NoneType}
    is_list, is_positional = get_origin(kind) is Sequence, declared.kind != declared.KEYWORD_ONLY
    kind = get_args(kind)[0] if is_list else kind
    is_positional &= not about.flags
    return Parameter(declared.name, kind, is_list, is_positional, declared.default, about)


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    cli: str
    lsp: str
    title: str
    example: str
    #: Its name and arguments in an editor, if the command line's will not do.
    short: str
    #: On a terminal it asks its questions, as in an editor.
    interviews: bool
    #: Its words on an editor's command line are not enough, so the rest is asked.
    asks_on: bool = False
    #: It can take seconds. The server runs such a query on a thread, and gives git longer.
    is_slow: bool = False
    #: The server writes the files itself. An editor would delete some before it had saved others.
    on_disk: bool = False
    #: It refuses where there is no LOG.
    needs_history: bool = False

    @cached_property
    def parameters(self) -> list[Parameter]:
        _, *declared = inspect.signature(self.function).parameters.values()
        return [
            _parameter(signature) for signature in declared if not signature.name.startswith("_")
        ]

    @property
    def is_query(self) -> bool:
        return self.function.__annotations__["return"] is Report

    @property
    def help(self) -> str:
        return inspect.getdoc(self.function) or ""

    @property
    def usage(self) -> str:
        """As in `append {type} {headline}`. A word in brackets may be left out."""
        words = (p for p in self.parameters if p.is_positional)
        places = (f"{{{p.key}}}" if p.needs_words else f"[{p.key}]" for p in words)
        return self.short or " ".join([self.cli.replace(" ", "-"), *places])

    def read(
        self, given: Arguments, project: Project, folder: Path, is_whole: bool = True
    ) -> Arguments:
        """The function's arguments, from a JSON object. Null stands for the default."""
        known, given = (
            {parameter.key: parameter for parameter in self.parameters},
            _with_items_listed(given),
        )
        if unknown := given.keys() - known.keys():
            raise UsageError(f"Unknown argument `{min(unknown)}`; there are: {', '.join(known)}.")
        for parameter in known.values() if is_whole else ():
            if parameter.is_required and given.get(parameter.key) is None:
                raise UsageError(f"The argument `{parameter.key}` is missing.")
        present = ((known[key], value) for key, value in given.items() if value is not None)
        return {
            parameter.name: parameter.read(value, project, folder) for parameter, value in present
        }


DECLARED: list[Operation] = []


def operation(
    cli: str,
    lsp: str,
    title: str,
    example: str = "",
    short: str = "",
    interviews: bool = False,
    asks_on: bool = False,
    is_slow: bool = False,
    on_disk: bool = False,
    needs_history: bool = False,
) -> Callable[[F], F]:
    """The function takes the project, and returns a `Change` or, if it only reads, a `Report`."""

    def declare(function: F) -> F:
        declared = Operation(
            function,
            cli,
            f"worklog.{lsp}",
            title,
            example,
            short,
            interviews=interviews,
            asks_on=asks_on,
            is_slow=is_slow,
            on_disk=on_disk,
            needs_history=needs_history,
        )
        DECLARED.append(declared)
        return function

    return declare
