"""The commands for work logs."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from worklog_lsp.analysis import operations
from worklog_lsp.cli import terminal
from worklog_lsp.cli.running import (
    current_project,
    diff_option,
    example,
    is_interactive,
    json_option,
    perform,
)
from worklog_lsp.results import Change, RefusedError

_slug_option = click.option("--slug", "-s", help="The work log. Needed if several are active.")


def _on_work_log(
    operation: Callable[..., Change], slug: str | None, diff: bool, **arguments: Any
) -> None:
    project = current_project()
    if slug is None and is_interactive() and len(slugs := operations.active_slugs(project)) > 1:
        slug = click.prompt("Which work log", type=click.Choice(slugs))
    perform(lambda current: operation(current, slug, **arguments), diff, project)


def _number(text: str) -> int:
    if not (digits := text.removeprefix("#")).isdecimal() or len(digits) > 9:
        raise click.BadParameter(f"{text!r} is not a number")
    return int(digits)


def _words(text: str) -> str:
    if not text.strip():
        raise click.BadParameter("it is empty")
    return text


def _ask(question: str, default: str = "") -> str:
    answer: str = click.prompt(question, default=default, show_default=bool(default))
    return answer


@click.command(epilog=example('new csv-export --title "CSV export" --part Reader --part Writer'))
@click.argument("slug", required=False)
@click.option("--title")
@click.option("--goal")
@click.option("--done-when", help="How to tell that the whole work is finished.")
@click.option("--part", "parts", multiple=True, metavar="NAME", help="A part. Repeat it for each.")
@click.option("--admission-rule", help="Which findings become open items.")
@diff_option
def new(slug: str | None, parts: tuple[str, ...], diff: bool, **fields: str | None) -> None:
    """Start a work log. On a terminal, it asks for what is missing."""
    project, asks = current_project(), is_interactive()
    if slug is None and not asks:
        raise click.UsageError("Missing argument 'SLUG'.")
    name = slug if slug is not None else _ask("Slug")
    operations.require_free(project, name)
    if asks:
        questions = {"title": "Title", "goal": "Goal", "done_when": "Done when"}
        fields |= {key: _ask(text) for key, text in questions.items() if fields[key] is None}
        if not parts:
            parts = tuple(iter(lambda: _ask("A part (empty to finish)"), ""))
        if fields["admission_rule"] is None:
            fields["admission_rule"] = _ask("Admission rule", operations.DEFAULT_ADMISSION_RULE)
    if not diff and (project.git.repository is None or project.root != Path.cwd().resolve()):
        terminal.say(f"The work log goes to {operations.path_for(project, name)}")
        if asks and not click.confirm("Create it there?", default=True):
            raise RefusedError("nothing was written")
    given = {key: value or "" for key, value in fields.items()}
    perform(lambda current: operations.new(current, name, parts=parts, **given), diff, project)


@click.command(epilog=example("update csv-export"))
@click.argument("slug", required=False)
@diff_option
def update(slug: str | None, diff: bool) -> None:
    """Repair a work log, and fill in the commits that are certain."""
    _on_work_log(operations.update, slug, diff)


@click.command(epilog=example("close csv-export"))
@click.argument("slug", required=False)
@click.option("--anyway", is_flag=True, help="Close it with work left, or with commits in doubt.")
@click.option("--commit", "commits", multiple=True, metavar="PART=REV", help="A part's commit.")
@diff_option
def close(slug: str | None, anyway: bool, commits: tuple[str, ...], diff: bool) -> None:
    """Close a work log. Nothing writes it after that."""
    _on_work_log(operations.close, slug, diff, anyway=anyway, commits=commits)


@click.command("list", epilog=example("list --json"))
@json_option
def list_(as_json: bool) -> None:
    """List every file in docs/worklogs, with its state."""
    logs = operations.work_logs(current_project())
    if as_json:
        terminal.write_json(logs)
        return
    lines = [
        f"{log.slug}: {log.label}" + (f" ({log.progress})" if log.progress else "") for log in logs
    ]
    terminal.say("\n".join(lines) or "There are no work logs; `worklog-lsp new` starts one.")


@click.group(epilog=example("part set 1 done --commit HEAD"))
def part() -> None:
    """Add a part to a work log, or set its status."""


@part.command("add", epilog=example('part add "Command-line flag"'))
@click.argument("name", type=_words)
@click.option("--note", default="")
@_slug_option
@diff_option
def part_add(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Add a part, with the next number."""
    _on_work_log(operations.add_part, slug, diff, **arguments)


@part.command(
    "set",
    epilog=example("part set 1 done --commit HEAD", 'part set 2 dropped --reason "Not needed"'),
)
@click.argument("number", type=_number)
@click.argument(
    "status",
    nargs=-1,
    required=True,
    shell_complete=lambda _c, _p, typed: [
        word for each in operations.STATUSES if (word := each.replace(" ", "-")).startswith(typed)
    ],
)
@click.option("--note", help="Replace the part's note.")
@click.option("--commit", default="", metavar="REV", help="The commit of a done part.")
@click.option("--reason", default="", help="Why a part is dropped; goes into its decision.")
@_slug_option
@diff_option
def part_set(slug: str | None, diff: bool, status: tuple[str, ...], **arguments: Any) -> None:
    """Set a part to not-started, in-progress, done or dropped."""
    _on_work_log(operations.set_part, slug, diff, status=" ".join(status), **arguments)


@click.group(epilog=example("item resolve 1"))
def item() -> None:
    """Add an open item, resolve it, or accept it as a limit."""


@item.command("add", epilog=example('item add "Quotes are dropped" --part 1'))
@click.argument("text", type=_words)
@click.option(
    "--part",
    type=_number,
    metavar="NUMBER",
    help="Where it was found. Default: the one part in progress.",
)
@click.option(
    "--blocks", default="", help="A part's number, or whole-work. Default: that same part."
)
@_slug_option
@diff_option
def item_add(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Add an open item, with the next number."""
    _on_work_log(operations.add_item, slug, diff, **arguments)


@item.command("resolve", epilog=example("item resolve 1"))
@click.argument("number", type=_number)
@_slug_option
@diff_option
def item_resolve(slug: str | None, diff: bool, number: int) -> None:
    """Remove an item that has been fixed."""
    _on_work_log(operations.resolve_item, slug, diff, number=number)


@item.command("accept", epilog=example('item accept 2 --reason "Only in Excel 2007"'))
@click.argument("number", type=_number)
@click.option("--reason", default="", help="Why it will not be fixed.")
@_slug_option
@diff_option
def item_accept(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Move an item that will not be fixed to the accepted limits."""
    _on_work_log(operations.accept_item, slug, diff, **arguments)


@click.group(epilog=example('limit add "Tabs become spaces"'))
def limit() -> None:
    """Record an accepted limit in a work log."""


@limit.command("add", epilog=example('limit add "Tabs become spaces"'))
@click.argument("text", type=_words)
@_slug_option
@diff_option
def limit_add(slug: str | None, diff: bool, text: str) -> None:
    """Add an accepted limit, dated today."""
    _on_work_log(operations.add_limit, slug, diff, text=text)


@click.command("add", epilog=example('rule add "Quote every field." --part 1'))
@click.argument("text", type=_words)
@click.option("--part", type=_number, metavar="NUMBER", help="Default: the one part in progress.")
@_slug_option
@diff_option
def rule_add(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Add a rule for a work log's next parts."""
    _on_work_log(operations.add_rule, slug, diff, **arguments)


@click.group(epilog=example('decision add "Plain CSV" --reason "Everything opens it."'))
def decision() -> None:
    """Record a decision in a work log, or follow one up."""


@decision.command("add", epilog=example('decision add "Plain CSV" --rejected "Parquet"'))
@click.argument("title", type=_words)
@click.option("--decision", default="", help="What was decided. Default: the title.")
@click.option("--reason", default="")
@click.option("--rejected", default="", help="The alternatives.")
@_slug_option
@diff_option
def decision_add(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Add a decision, dated today."""
    _on_work_log(operations.add_decision, slug, diff, **arguments)


@decision.command("follow-up", epilog=example('decision follow-up 1 "Excel needs a BOM."'))
@click.argument("decision", type=_number, metavar="NUMBER")
@click.argument("text", type=_words)
@_slug_option
@diff_option
def follow_up(slug: str | None, diff: bool, **arguments: Any) -> None:
    """Add a follow-up below a decision. The first decision is number 1."""
    _on_work_log(operations.add_follow_up, slug, diff, **arguments)


COMMANDS = (new, update, close, list_, part, item, limit, decision)
