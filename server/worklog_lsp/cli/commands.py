"""A declared operation or query as a command: its arguments, its questions and its output."""

import sys
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import click

from worklog_lsp import analysis
from worklog_lsp.analysis import Project, operations
from worklog_lsp.cli import terminal
from worklog_lsp.cli.running import (
    current_project,
    diff_option,
    example,
    expanded,
    json_option,
    no_cache_option,
    perform,
)
from worklog_lsp.declaration import Arguments, Operation, Parameter
from worklog_lsp.results import Change, Question, RefusedError, Report

_MOST_ROWS_IN_A_GROUP = 8


def _number(text: str) -> int:
    if not (digits := text.removeprefix("#")).isdecimal() or len(digits) > 9:
        raise click.BadParameter(f"{text!r} is not a number")
    return int(digits)


def _declared(parameter: Parameter, may_be_asked: bool) -> click.Parameter:
    about, name = parameter.about, parameter.name
    kind: Any = _number if parameter.kind is int else str
    if parameter.is_positional:
        words = [str(choice).replace(" ", "-") for choice in about.choices]
        return click.Argument(
            [name],
            type=kind,
            nargs=-1 if parameter.is_list or about.takes_words else 1,
            required=parameter.needs_words and not may_be_asked,
            shell_complete=lambda _c, _p, typed: [word for word in words if word.startswith(typed)],
        )
    flag, text = name.replace("_", "-"), about.help or about.ask
    if parameter.kind is bool:
        flag = f"--no-{flag}" if parameter.default else f"--{flag}"
        text = f"Do not {text[:1].lower()}{text[1:]}" if parameter.default else text
        return click.Option(
            [flag, name], flag_value=not parameter.default, default=parameter.default, help=text
        )
    return click.Option(
        [*(about.flags or f"--{flag}").split(), name],
        type=click.Choice([*about.choices], False) if about.choices else kind,
        metavar={int: "NUMBER", date: "DATE"}.get(parameter.kind),
        multiple=parameter.is_list,
        required=parameter.is_required and not (may_be_asked and _is_interactive()),
        help=f"{text} It may be repeated.".lstrip() if parameter.is_list else text,
    )


def _given(operation: Operation, values: Arguments) -> Arguments:
    """The arguments, in the form in which LSP and MCP give them."""
    given = {}
    for parameter in (
        parameter for parameter in operation.parameters if values[parameter.name] not in (None, ())
    ):
        value = values[parameter.name]
        if parameter.about.takes_words:
            value = " ".join(value)
        if parameter.kind is Path:
            value = [str(path.absolute()) for path in expanded(v.replace("\\", "/") for v in value)]
        elif parameter.needs_words and not parameter.is_required and not value.strip():
            raise click.UsageError(f"{parameter.name.upper()} is empty.")
        given[parameter.key] = value
    return given


def _is_interactive() -> bool:
    return sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()


def _ask(question: Question) -> Arguments:
    def text(prompt: str) -> str:
        return str(click.prompt(prompt, default="", show_default=False)).strip()

    if question.repeats:
        return {
            question.argument: [*iter(partial(text, f"{question.prompt} (empty to finish)"), "")]
        }
    if question.picks_many:
        # The report names the others.
        question = replace(question, choices=[c for c in question.choices if c.is_picked])
        if not question.choices:
            return {question.argument: []}
    if not question.choices:
        return {question.argument: text(question.prompt)}
    terminal.say(question.prompt)
    for number, choice in enumerate(question.choices, 1):
        terminal.say(f"  {number}. {' — '.join(filter(None, [choice.label, choice.detail]))}")
    while question.picks_many:
        numbered = {str(number): choice for number, choice in enumerate(question.choices, 1)}
        out = {*text("The numbers to leave out (empty to take all)").replace(",", " ").split()}
        if out <= numbered.keys():
            kept = (choice for number, choice in numbered.items() if number not in out)
            return {question.argument: [choice.arguments[question.argument] for choice in kept]}
        terminal.warn(f"There is no number {min(out - numbered.keys())}.")
    answer = text("Its number (empty to stop)")
    for number, choice in enumerate(question.choices, 1):
        if answer in (str(number), choice.label):
            return {**choice.arguments, **(_ask(choice.follow_up) if choice.follow_up else {})}
    raise RefusedError("nothing was written")


def _next_question(
    operation: Operation, project: Project, given: Arguments, answers: Arguments
) -> Question | None:
    project = operations.with_a_history(project) if given.get(operations.START) else project
    try:
        return next(operations.questions(operation, project, None, answers), None)
    except RefusedError as refusal:
        if refusal.question is None:
            raise
        return refusal.question


def _interview(operation: Operation, project: Project, given: Arguments) -> None:
    while True:
        own = {key: value for key, value in given.items() if key != operations.START}
        answers = operation.read(own, project, Path.cwd(), is_whole=False)
        operations.check_answers(operation, project, answers)
        with terminal.progress(operation.title):
            question = _next_question(operation, project, given, answers)
        if question is None:
            break
        given |= _ask(question)
    is_elsewhere = project.git.repository is None or project.root != Path.cwd().resolve()
    if is_elsewhere and not click.confirm(f"Write to the project in {project.root}?", True):
        raise RefusedError("nothing was written")


def _ask_what_a_shell_asks(operation: Operation, project: Project, given: Arguments) -> None:
    for parameter in (
        parameter for parameter in operation.parameters if parameter.about.is_asked_in_a_shell
    ):
        answers = operation.read(given, project, Path.cwd())
        if question := operations.question_for(parameter, project, None, answers):
            given |= _ask(question)


def _change(operation: Operation, arguments: Arguments, project: Project) -> Change:
    with terminal.progress(operation.title):
        return operations.change(operation, project, arguments)


def run_change(operation: Operation, diff: bool, **values: Any) -> None:
    """On a terminal, a refusal that has a question asks it."""
    project = current_project()
    given = _given(operation, values)
    if operation.interviews and _is_interactive():
        _interview(operation, project, given)
    elif _is_interactive():
        _ask_what_a_shell_asks(operation, project, given)
    while True:
        start = {operations.START: given.pop(operations.START, False)}
        arguments = operation.read(given, project, Path.cwd()) | start
        try:
            return perform(project, partial(_change, operation, arguments), diff)
        except RefusedError as refusal:
            if refusal.question is None or not _is_interactive():
                raise
            terminal.warn(refusal.in_shell)
            given |= start | _ask(refusal.question)


def report_of(operation: Operation, values: Arguments) -> Report:
    project = current_project()
    arguments = operation.read(_given(operation, values), project, Path.cwd())
    with terminal.progress(operation.title):
        report = operations.report(operation, project, arguments)
    for note in report.notes:
        terminal.warn(note)
    return report


def run_query(operation: Operation, as_json: bool, **values: Any) -> None:
    report = report_of(operation, values)
    if as_json:
        terminal.write_json(report.data)
        return
    for text, place in analysis.rows(report.places, _MOST_ROWS_IN_A_GROUP):
        label = terminal.styled(text, bold=not text.startswith(" ") or None)
        terminal.write(f"{label}  {terminal.styled(place, dim=True)}" if place else label.rstrip())
    if not report.places and not report.notes:
        terminal.say(report.if_empty)


def command_of(operation: Operation) -> click.Command:
    run: Callable[..., None] = run_query if operation.is_query else run_change
    command = click.Command(
        operation.cli.split()[-1],
        callback=partial(run, operation),
        params=[_declared(parameter, operation.interviews) for parameter in operation.parameters],
        help=operation.help,
        epilog=example(f"{operation.cli} {operation.example}".strip()),
    )
    return (json_option if operation.is_query else diff_option)(no_cache_option(command))
