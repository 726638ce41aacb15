"""The protocol's commands, and the arguments of each. Their names, in camelCase, are public."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeVar, dataclass_transform

import cattrs
from cattrs.gen import make_dict_structure_fn, override
from pygls.exceptions import JsonRpcInvalidParams

from worklog_lsp.analysis import Project, operations
from worklog_lsp.results import Change

Strings = tuple[str, ...]
A = TypeVar("A", bound="Arguments")

COMMANDS: dict[str, type["Arguments"]] = {}


@dataclass(kw_only=True, eq=False, repr=False)
class Arguments:
    #: Any file or folder of the project.
    uri: str | None = None
    operation: ClassVar[Callable[..., Change]]

    def run(self, project: Project) -> Change:
        """The fields go to the operation in their order, so its own names are free to change."""
        values = (getattr(self, f.name) for f in fields(self) if f.name not in ("uri", "start"))
        return type(self).operation(project, *values)


@dataclass(kw_only=True, eq=False, repr=False)
class OnHistory(Arguments):
    #: Start a history first, if there is none.
    start: bool = False

    def run(self, project: Project) -> Change:
        run = super().run
        return operations.with_history(project, run) if self.start else run(project)


@dataclass(kw_only=True, eq=False, repr=False)
class OnWorkLog(Arguments):
    slug: str | None = None


def public_name(field: str) -> str:
    return re.sub("_(.)", lambda letter: letter[1].upper(), field)


def _exactly(value: object, wanted: type) -> object:
    """cattrs would turn any value into a string, a number or a boolean."""
    if type(value) is not wanted:
        raise TypeError
    return value


def _strings(value: Any, _: object) -> Strings:
    values: Any = [value] if isinstance(value, str) else _exactly(value, list)
    return tuple(_CONVERTER.structure(each, str) for each in values)


_CONVERTER = cattrs.Converter()
for _plain in (str, int, bool):
    _CONVERTER.register_structure_hook(_plain, _exactly)
_CONVERTER.register_structure_hook_func(lambda each: each == Strings, _strings)


def read_arguments(kind: type[A], given: dict[str, Any]) -> A:
    names = {public_name(each.name): each.name for each in fields(kind)}
    if unknown := given.keys() - names.keys():
        raise JsonRpcInvalidParams(
            f"Unknown argument `{min(unknown)}`; there are: {', '.join(names)}."
        )
    renames: dict[str, Any] = {name: override(rename=public) for public, name in names.items()}
    structure = make_dict_structure_fn(kind, _CONVERTER, **renames)
    try:
        return structure({key: value for key, value in given.items() if value is not None}, kind)
    except cattrs.ClassValidationError as errors:
        (error, note), *_ = errors.group_exceptions()[0]
        problem = "is missing" if isinstance(error, KeyError) else "has the wrong type"
        raise JsonRpcInvalidParams(f"The argument `{public_name(note.name)}` {problem}.") from None


@dataclass_transform(kw_only_default=True)
def _command(name: str, operation: Callable[..., Change]) -> Callable[[type[A]], type[A]]:
    def register(kind: type[A]) -> type[A]:
        kind.operation = operation
        COMMANDS[name] = dataclass(kw_only=True, eq=False, repr=False)(kind)
        return kind

    return register


@_command("worklog.newWorkLog", operations.new)
class NewWorkLog(Arguments):
    slug: str
    title: str = ""
    goal: str = ""
    done_when: str = ""
    parts: Strings = ()
    admission_rule: str = ""


@_command("worklog.updateWorkLog", operations.update)
class UpdateWorkLog(OnWorkLog):
    pass


@_command("worklog.closeWorkLog", operations.close)
class CloseWorkLog(OnWorkLog):
    anyway: bool = False
    commits: Strings = ()


@_command("worklog.addPart", operations.add_part)
class AddPart(OnWorkLog):
    name: str = ""
    note: str = ""


@_command("worklog.setPart", operations.set_part)
class SetPart(OnWorkLog):
    number: int
    status: str
    note: str | None = None
    commit: str = ""
    reason: str = ""


@_command("worklog.addItem", operations.add_item)
class AddItem(OnWorkLog):
    text: str = ""
    part: int | None = None
    blocks: str = ""


@_command("worklog.resolveItem", operations.resolve_item)
class ResolveItem(OnWorkLog):
    number: int


@_command("worklog.acceptItem", operations.accept_item)
class AcceptItem(OnWorkLog):
    number: int
    reason: str = ""


@_command("worklog.addLimit", operations.add_limit)
class AddLimit(OnWorkLog):
    text: str = ""


@_command("worklog.addRule", operations.add_rule)
class AddRule(OnWorkLog):
    text: str = ""
    part: int | None = None


@_command("worklog.addDecision", operations.add_decision)
class AddDecision(OnWorkLog):
    title: str = ""
    decision: str = ""
    reason: str = ""
    rejected: str = ""


@_command("worklog.addFollowUp", operations.add_follow_up)
class AddFollowUp(OnWorkLog):
    decision: int
    text: str = ""


@_command("worklog.init", operations.init)
class Init(Arguments):
    agents: bool = False


@_command("worklog.appendEntry", operations.add_entry)
class AppendEntry(OnHistory):
    type: str
    headline: str
    bullets: Strings = ()
    supersedes: Strings = ()
    files: Strings = ()
    brief: bool = True


@_command("worklog.promote", operations.promote)
class Promote(OnHistory):
    text: str
    to: str = "agents"
    rule: str = ""


@_command("worklog.regenerateBrief", lambda project, _: operations.regenerate_brief(project))
class RegenerateBrief(OnHistory):
    #: It changes nothing, since no wording is ever kept.
    fresh: bool = False


@_command("worklog.recall", operations.related_history)
class Recall(OnHistory):
    text: str


@_command("worklog.migrate", operations.migrate)
class Migrate(Arguments):
    pass


@_command("worklog.newWorksheet", operations.new_worksheet)
class NewWorksheet(Arguments):
    name: str
    title: str = ""
    task: str = ""


@_command("worklog.documentPlan", operations.document_plan)
class DocumentPlan(Arguments):
    plan: str | None = None
    slug: str = ""
    overwrite: bool = False
    edits: str = ""
