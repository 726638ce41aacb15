"""The declared operations and queries: finding one, asking for its arguments, and running it."""

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cache, partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from worklog_lsp import formats, workflows
from worklog_lsp.declaration import DECLARED, Arguments, Operation, Parameter
from worklog_lsp.formats.history.model.whole import require_log
from worklog_lsp.formats.history.operations.init import start_history, with_history
from worklog_lsp.project import disk, git_code
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, Choice, Question, RefusedError, Report, UsageError
from worklog_lsp.text.escape import listed, quoted, some
from worklog_lsp.text.paths import folders_above
from worklog_lsp.workflows.hits import histories

#: The argument that starts a history first, if there is none. Every operation takes it.
START = "start"
_MOST_FILES = 20_000


@cache
def operations() -> list[Operation]:
    """Importing a module declares its operations, so a new one needs to be named nowhere."""
    for package in (formats, workflows):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            import_module(module.name)
    return sorted(DECLARED, key=lambda operation: operation.cli)


def change(operation: Operation, project: Project, arguments: Arguments) -> Change:
    run = partial(operation.function, **{k: v for k, v in arguments.items() if k != START})
    try:
        result: Change = with_history(project, run) if arguments.get(START) else run(project)
    except RefusedError as refusal:
        if below := [project.relative(nested.root) for nested in with_nested(project)[1:]]:
            refusal.in_shell += f". To change a nested project, run this in it: {some(below)}"
        raise
    return result


def report(operation: Operation, project: Project, arguments: Arguments) -> Report:
    """Run a query. If git fails, run it again without git, and say what is missing."""
    try:
        found: Report = operation.function(project, **arguments)
        return found
    except GitFailedError as failure:
        try:
            found = operation.function(project.afresh(skips_git=True), **arguments)
        except (RefusedError, UsageError):
            raise failure from None
        note = f"What only git knows is left out: {failure}."
    return Report(found.data, found.places, found.if_empty, (*found.notes, note), found.summary)


def check_answers(operation: Operation, project: Project, arguments: Arguments) -> None:
    """Refuse an answer that will not do, without running the operation."""
    for parameter in (
        parameter for parameter in operation.parameters if parameter.name in arguments
    ):
        about, value = parameter.about, arguments[parameter.name]
        for text in (
            text for text in (value if parameter.is_list else [value]) if isinstance(text, str)
        ):
            if not Draft(project).fit(text):
                # In a list, an empty answer ends the asking.
                if parameter.needs_words and not parameter.is_list:
                    raise RefusedError("this cannot be left empty")
            elif about.check:
                about.check(project, text)
            elif about.choices and text.lower() not in about.choices:
                raise RefusedError(f"{quoted(text)} is not {listed([*about.choices], 'or')}")


def with_defaults(
    operation: Operation, project: Project, path: Path | None, arguments: Arguments
) -> Arguments:
    """Add the arguments that follow from the user's current file, such as its work log."""
    taken = (parameter for parameter in operation.parameters if not parameter.about.ask)
    found = {
        parameter.name: parameter.about.from_file(project, path)
        for parameter in taken
        if parameter.about.from_file and path
    }
    return {name: value for name, value in found.items() if value} | arguments


def _choices(parameter: Parameter, values: Mapping[Any, str]) -> Iterator[Choice]:
    if parameter.is_list:
        yield Choice("None", {parameter.key: []})
    for value, text in values.items():
        label, detail = (value, text) if value and isinstance(value, str) else (text, "")
        yield Choice(label, {parameter.key: value}, detail)


def _file_names(project: Project) -> list[str]:
    """The project's files and their folders, to suggest as answers."""
    files = project.git.pinned(is_optional=True).ask(git_code.present_files)
    files = files or [
        project.relative(path) for path in islice(disk.files_below(project.root), _MOST_FILES)
    ]
    names = [name for name in files[:_MOST_FILES] if not name.startswith(".worklog/")]
    return [*names, *sorted({f"{folder}/" for name in names for folder in folders_above(name)})]


def require_possible(operation: Operation, project: Project, answers: Arguments) -> None:
    """Refuse now what would be refused after all the questions."""
    if operation.needs_history:
        histories(project) if operation.is_query else require_log(project)
    for parameter in operation.parameters:
        if parameter.about.require:
            parameter.about.require(project, answers)


def with_a_history(project: Project) -> Project:
    """The project as it will be once a history has been started in it."""
    draft = Draft(project)
    draft.include(start_history(project))
    return draft.project


def question_for(
    parameter: Parameter, project: Project | None, path: Path | None, answers: Arguments
) -> Question | None:
    """The question for a parameter. None if it is answered, or there is nothing to choose from."""
    about, key = parameter.about, parameter.key
    if about.question and project:
        return about.question(project, answers)
    lacks_one = parameter.is_required and answers.get(parameter.name) == ()
    if not about.ask or (parameter.name in answers and not lacks_one):
        return None
    if values := about.offer(project, answers) if about.offer and project else about.choices:
        return Question(about.ask, [*_choices(parameter, values)], key)
    if about.offer and (project or about.is_asked_in_a_shell):
        return None
    value = about.from_file(project, path) if about.from_file and project and path else ""
    names = _file_names(project) if project and about.may_be_path and parameter.is_list else []
    said = about.example, parameter.is_list, str(value or "")
    return Question(about.ask, (), key, *said, suggestions=names)


def questions(
    operation: Operation, project: Project | None, path: Path | None, answers: Arguments
) -> Iterator[Question]:
    """The questions that are still open. The choices of one may depend on earlier answers."""
    if project:
        require_possible(operation, project, answers)
    asked = (question_for(parameter, project, path, answers) for parameter in operation.parameters)
    return filter(None, asked)
