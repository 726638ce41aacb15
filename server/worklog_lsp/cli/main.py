"""The program: its commands, and how a failure becomes a message and an exit code."""

import io
import textwrap
from collections.abc import Sequence
from typing import Any

import click

from worklog_lsp import __version__, analysis
from worklog_lsp.analysis import operations, require_known
from worklog_lsp.cli import history, terminal, worklogs, worksheets
from worklog_lsp.cli.agents.setup import CONFIGURATIONS, setup
from worklog_lsp.cli.check import check
from worklog_lsp.cli.hook import run_hook
from worklog_lsp.cli.overview import status_lines
from worklog_lsp.cli.running import current_project, despite_git, example, json_option
from worklog_lsp.results import RefusedError, UsageError

NAME = "worklog-lsp"


@click.group(
    commands=[check, *worklogs.COMMANDS, *history.COMMANDS, *worksheets.COMMANDS, setup],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=example("check", "status"),
)
@click.version_option(__version__, "--version", "-V", message="%(prog)s %(version)s")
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
@click.option("--agent", type=click.Choice([*CONFIGURATIONS]), help="Default: told from the event.")
def hook(agent: str | None) -> int:
    """Answer a coding agent's hook event on standard input."""
    return run_hook(agent)


@program.command(epilog=example("status"))
@json_option
def status(as_json: bool) -> None:
    """Show what is active, open, behind and ready."""
    state = despite_git(current_project(), operations.status)
    if as_json:
        terminal.write_json(state)
        return
    lines = status_lines(state, terminal.shown, most=8)
    styled = (terminal.styled(line, bold=not line.startswith(" ") or None) for line in lines)
    terminal.write("\n".join(styled) or "Nothing is active, open or waiting in this project.")


class _RuleCommand(click.Command):
    """`rule add` is about a work log's rules, like `part add`. No check has the code `add`."""

    def make_context(
        self,
        info_name: str | None,
        args: list[str],
        parent: click.Context | None = None,
        **extra: Any,
    ) -> click.Context:
        if args[:1] == ["add"]:
            return worklogs.rule_add.make_context(f"{info_name} add", args[1:], parent, **extra)
        return super().make_context(info_name, args, parent, **extra)


@program.command(
    cls=_RuleCommand, epilog=example("rule", "rule brief-unbacked", 'rule add "Quote every field."')
)
@click.argument(
    "code",
    required=False,
    shell_complete=lambda _c, _p, typed: [
        each for each in analysis.RULES if each.startswith(typed)
    ],
)
@json_option
def rule(code: str | None, as_json: bool) -> None:
    """List the rules, or explain one. `rule add` adds one to a work log."""
    codes = [require_known(code, analysis.RULES, "rule code")] if code else sorted(analysis.RULES)
    rules = [analysis.RULES[each] for each in codes]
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
        terminal.write(
            terminal.styled(
                f"{code} ({one.severity.label}; {', '.join(analysis.SCOPES[code])})", bold=True
            )
        )
        paragraphs = [
            textwrap.fill(each, 88)
            for each in (one.summary, one.why, f"Fix: {one.fix or 'by hand.'}")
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
