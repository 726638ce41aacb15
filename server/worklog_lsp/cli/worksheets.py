"""The commands for worksheets and plans."""

import dataclasses

import click

from worklog_lsp.analysis import operations
from worklog_lsp.cli import terminal
from worklog_lsp.cli.running import current_project, diff_option, example, json_option, perform


@click.group(epilog=example("worksheet list"))
def worksheet() -> None:
    """Create, list, search and compare worksheets."""


@worksheet.command(
    epilog=example('worksheet new fix-login --task "Find why sessions expire early"')
)
@click.argument("name")
@click.option("--title", default="")
@click.option("--task", default="", help="The text of the Task section.")
@diff_option
def new(name: str, title: str, task: str, diff: bool) -> None:
    """Create a worksheet."""
    perform(lambda project: operations.new_worksheet(project, name, title, task), diff)


@worksheet.command("list", epilog=example("worksheet list --json"))
@json_option
def list_(as_json: bool) -> None:
    """List the worksheets, with their open todos and questions."""
    sheets = operations.worksheets(current_project())
    if as_json:
        terminal.write_json(sheets)
        return
    for sheet in sheets:
        terminal.write(
            terminal.styled(terminal.shown(sheet.path), bold=True)
            + terminal.styled(f"  {sheet.title}")
        )
        kinds = {
            "todo": sheet.open_todos,
            "question": sheet.open_questions,
            "comment": sheet.unanswered_comments,
        }
        terminal.say(
            "\n".join(f"  {kind}: {text}" for kind, texts in kinds.items() for text in texts)
            or "  nothing is open"
        )
    if not sheets:
        terminal.say("There are no worksheets; `worklog-lsp worksheet new` creates one.")


@worksheet.command(epilog=example("worksheet search sessions"))
@click.argument("text", nargs=-1, required=True)
@json_option
def search(text: tuple[str, ...], as_json: bool) -> None:
    """Show the worksheet lines that hold TEXT."""
    found = operations.search_worksheets(current_project(), " ".join(text))
    if as_json:
        terminal.write_json(found)
    else:
        lines = (f"{terminal.shown(each.path)}:{each.line}: {each.text}" for each in found)
        terminal.say("\n".join(lines) or "No worksheet has that text.")


@worksheet.command(
    epilog=example("worksheet changes", "worksheet changes fix-login --since HEAD~1")
)
@click.argument("name", required=False)
@click.option("--since", default="HEAD", show_default=True, metavar="REV")
@json_option
def changes(name: str | None, since: str, as_json: bool) -> None:
    """Show what was ticked, reopened, deleted and commented."""
    found = operations.worksheet_changes(current_project(), name, since)
    if as_json:
        terminal.write_json(found)
        return
    for each in found:
        terminal.write(terminal.styled(terminal.shown(each.path), bold=True))
        terminal.say(f"  sections touched: {', '.join(each.sections_touched)}")
        for field in dataclasses.fields(each)[2:]:
            label = field.name.replace("s_", " ").replace("_", " ").removesuffix("s")
            for text in getattr(each, field.name):
                terminal.say(f"  {label}: {text}")
    if not found:
        terminal.say(f"No worksheet has changed since {since}.")


@click.group(epilog=example("plan document docs/plans/csv-export.md"))
def plan() -> None:
    """Write the reference doc for a completed plan."""


@plan.command(epilog=example("plan document docs/plans/csv-export.md"))
@click.argument("plan_path", required=False, metavar="[PLAN]")
@click.option("--slug", default="", help="Write docs/SLUG.md. Default: the plan's file name.")
@click.option("--overwrite", is_flag=True, help="Replace an existing doc whole.")
@click.option(
    "--edits",
    type=click.Choice(["keep", "discard"]),
    help="For a person's text between the markers.",
)
@diff_option
def document(
    plan_path: str | None, slug: str, overwrite: bool, edits: str | None, diff: bool
) -> None:
    """Write or refresh a plan's doc. Default: the plan changed last."""
    perform(
        lambda project: operations.document_plan(project, plan_path, slug, overwrite, edits or ""),
        diff,
    )


COMMANDS = (worksheet, plan)
