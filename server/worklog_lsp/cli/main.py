"""The program: its commands, and how a failure becomes a message and an exit code."""

import io
import textwrap
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import click

from worklog_lsp import __version__, analysis
from worklog_lsp.agents.hook import last_error, run_hook
from worklog_lsp.agents.known import AGENTS
from worklog_lsp.agents.setup import configure
from worklog_lsp.analysis import operations, require_known
from worklog_lsp.cli import terminal
from worklog_lsp.cli.check import check
from worklog_lsp.cli.commands import command_of
from worklog_lsp.cli.extras import EXTRAS
from worklog_lsp.cli.merging import merge_driver
from worklog_lsp.cli.running import (
    current_project,
    diff_option,
    example,
    json_option,
    no_cache_option,
    perform,
)
from worklog_lsp.results import RefusedError, UsageError

NAME = "worklog-lsp"


_SECTIONS = {
    "The whole project": ["check", "status", "rule"],
    "The history": ["log", "why", "brief"],
    "Work logs": ["new", "list", "part", "item", "limit", "decision", "update", "close"],
    "Worksheets and plans": ["worksheet", "plan"],
    "Set-up": ["setup", "completion"],
    "For programs to call": ["serve", "hook", "mcp", "merge-driver"],
}
_GROUPS = {
    "log": "Start, extend and search the project's history.",
    "part": "Add a part to a work log, or set its status.",
    "item": "Add an open item, resolve it, or accept it as a limit.",
    "limit": "Record an accepted limit in a work log.",
    "decision": "Record a decision in a work log, or follow one up.",
    "worksheet": "Create, list, search and compare worksheets.",
    "plan": "Write the reference doc for a completed plan.",
}


def _declared(words: str) -> click.Command | None:
    """The command, or the group of commands, that the declared operations give these words."""
    for operation in operations.operations():
        if operation.cli == words:
            command = command_of(operation)
            if words in EXTRAS:
                command.callback = partial(EXTRAS[words][0], operation)
                command.params += EXTRAS[words][1]
            return command
        if operation.cli.startswith(f"{words} "):
            epilog = example(f"{operation.cli} {operation.example}")
            return _Group(words, help=_GROUPS.get(words), epilog=epilog)
    return None


class _Group(click.Group):
    """A command is built only when it is asked for."""

    def _prefix(self) -> list[str]:
        return [] if self is program else [str(self.name)]

    def list_commands(self, ctx: click.Context) -> list[str]:
        depth, names = (
            len(self._prefix()),
            (operation.cli.split() for operation in operations.operations()),
        )
        return sorted({*self.commands, *(n[depth] for n in names if n[:depth] == self._prefix())})

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self is not program:
            super().format_commands(ctx, formatter)
            return
        placed = {name for names in _SECTIONS.values() for name in names}
        others = [name for name in self.list_commands(ctx) if name not in placed]
        for title, names in (_SECTIONS | ({"Others": others} if others else {})).items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            rows = [(f"{name:<12}", c.get_short_help_str(62)) for name, c in commands if c]
            with formatter.section(title):
                formatter.write_dl(rows)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return self.commands.get(cmd_name) or _declared(" ".join([*self._prefix(), cmd_name]))


@click.group(
    cls=_Group,
    commands=[check, merge_driver],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=example("check", "status"),
)
@click.version_option(__version__, "--version", "-V", message="%(prog)s %(version)s")
@no_cache_option
def program() -> None:
    """Keep a project's work logs, history, worksheets and plans true.

    Exit codes: 0 fine; 1 an error or warning remains, or an operation refused; 2 wrong usage, bad
    settings, or a path that cannot be read.
    """


@program.command(epilog=example("serve"))
@click.option(
    "--stdio", is_flag=True, expose_value=False, help="Accepted for clients that pass it."
)
@click.option("--clientProcessId", hidden=True, expose_value=False)
def serve() -> None:
    """Run the language server on standard input and output."""
    from worklog_lsp.lsp import server

    server.serve()


@program.command(epilog=example("hook < event.json"))
@click.option("--agent", type=click.Choice(sorted(AGENTS)), help="Default: told from the event.")
@click.option("--last-error", "shows_error", is_flag=True, help="Show what last went wrong in it.")
@no_cache_option
def hook(agent: str | None, shows_error: bool) -> int:
    """Answer a coding agent's hook event on standard input."""
    if shows_error:
        terminal.say(last_error().rstrip())
        return 0
    return run_hook(agent)


@program.command(epilog=example("mcp", "mcp ~/projects/ferry"))
@click.argument("folder", type=click.Path(exists=True, file_okay=False), required=False)
@click.option("--all-tools", is_flag=True, help="List every tool, and not only the usual ones.")
def mcp(folder: str | None, all_tools: bool) -> None:
    """Run the MCP server on standard input and output."""
    if find_spec("mcp") is None:
        raise UsageError(
            'this needs the extra "mcp"; run `pipx install --force ".[mcp]"` in your clone of '
            "worklog-lsp, or `pipx inject worklog-lsp mcp`"
        )
    from worklog_lsp.mcp import server

    server.serve(Path(folder) if folder else None, all_tools)


@program.command(epilog=example("setup claude", "setup codex --remove"))
@click.argument("agent", type=click.Choice(sorted(AGENTS), False))
@click.option("--remove", is_flag=True, help="Take them out again.")
@diff_option
def setup(agent: str, remove: bool, diff: bool) -> None:
    """Give a coding agent our hooks and our skill, in this project."""
    project = current_project()
    # Agents look for their configuration at the top of the repository.
    top = project.snapshot.project(project.git.top or project.root)
    perform(top, lambda current: configure(current, AGENTS[agent], remove), diff)


class _RuleCommand(click.Command):
    """`rule add` is about a work log's rules, like `part add`. No check has the code `add`."""

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if args[:1] == ["add"] and (command := _declared("rule add")):
            return command.make_context(f"{info_name} add", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@program.command(
    cls=_RuleCommand, epilog=example("rule", "rule brief-unbacked", 'rule add "Quote every field."')
)
@click.argument(
    "code",
    required=False,
    shell_complete=lambda _c, _p, typed: [
        code for code in analysis.RULES if code.startswith(typed)
    ],
)
@json_option
def rule(code: str | None, as_json: bool) -> None:
    """List the rules, or explain one. `rule add` adds one to a work log."""
    codes = [require_known(code, analysis.RULES, "rule code")] if code else sorted(analysis.RULES)
    rules = [analysis.RULES[code] for code in codes]
    if as_json:
        described = [
            {"code": r.code, "severity": r.severity.label, "applies_to": analysis.SCOPES[r.code],
             "summary": r.summary, "why": r.why, "example": r.example, "right": r.right,
             "fix": r.fix or None}
            for r in rules
        ]  # fmt: skip
        terminal.write_json(described[0] if code else described)
    elif code:
        (one,) = rules
        title = f"{code} ({one.severity.label}; {', '.join(analysis.SCOPES[code])})"
        terminal.write(terminal.styled(title, bold=True))
        paragraphs = [
            textwrap.fill(paragraph, 88)
            for paragraph in (one.summary, one.why, f"Fix: {one.fix or 'by hand.'}")
        ]
        forms = {"Example": one.example, "Use instead": one.right}
        paragraphs += [
            f"{label}:\n{textwrap.indent(text, '    ')}" for label, text in forms.items()
        ]
        terminal.say("\n" + "\n\n".join(paragraphs))
    else:
        terminal.say("\n".join(f"{r.code:<26} {r.severity.label:<12} {r.summary}" for r in rules))


@program.command(epilog=example("completion bash > ~/.worklog-lsp.bash"))
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(program, {}, NAME, "_WORKLOG_LSP_COMPLETE", f"{shell}_source")


def run(arguments: Sequence[str]) -> int:
    terminal.prepare()
    try:
        analysis.validate_today()
        return int(program.main([*arguments], NAME, standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show(message := io.StringIO())
        terminal.warn(message.getvalue().rstrip("\n"))
        return error.exit_code
    except click.Abort:
        terminal.warn("Stopped.")
        return 130
    except RefusedError as refusal:
        terminal.warn(f"{NAME}: {refusal.in_shell}")
        return 1
    except UsageError as error:
        terminal.warn(f"{NAME}: {error}")
        return 2
    except OSError as error:
        terminal.warn(f"{NAME}: {error.filename or 'error'}: {error.strerror}")
        return 2
