"""The queries over a project's worksheets, and those of the projects below it."""

from dataclasses import fields
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.common.rows import row_at
from worklog_lsp.formats.worksheet import files, queries
from worklog_lsp.formats.worksheet.model import read_worksheet
from worklog_lsp.project.discovery import with_nested
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Location, Place, Report, UsageError
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import quoted


def worksheet_place(source: Source) -> Place:
    sheet = read_worksheet(source.document)
    rows = [row_at(source, c.block.start, "comment", c.text) for c in queries.unanswered(source)]
    rows += [row_at(source, task.line, "question", task.wording) for task in sheet.open_questions]
    rows += [row_at(source, task.line, "todo", task.wording) for task in sheet.open_todos]
    title = sheet.title or source.path.stem
    return row_at(source, 0, "worksheet", title, queries.summary(source), rows)


@operation("worksheet list", "listWorksheets", "List Worksheets", "--json")
def list_worksheets(project: Project) -> Report:
    """List the worksheets, with their open todos and questions."""
    sources = [source for own in with_nested(project) for source in files.sources(own)]
    data, places = [*map(queries.overview, sources)], [*map(worksheet_place, sources)]
    return Report(data, places, "There are no worksheets.")


@operation("worksheet search", "searchWorksheets", "Search Worksheets…", "sessions")
def search(
    project: Project, text: Annotated[str, About(ask="What to look for", takes_words=True)]
) -> Report:
    """Show the worksheet lines that hold TEXT."""
    found = [match for own in with_nested(project) for match in queries.search(own, text)]
    places = [Place(match.text, Location(match.path, Span.at(match.line - 1))) for match in found]
    return Report(found, places, "No worksheet has that text.")


@operation("worksheet changes", "worksheetChanges", "Show Changes to Worksheets", "--since HEAD~1")
def changes(
    project: Project,
    name: Annotated[str | None, About("A worksheet's path, or a piece of its name.")] = None,
    *,
    since: Annotated[str, About("The revision to compare with. Default: HEAD.")] = "HEAD",
) -> Report:
    """Show what was ticked, reopened, deleted and commented."""
    sources = [source for own in with_nested(project) for source in files.sources(own)]
    if name is not None:
        exact = [source for source in sources if source.path == Path(name).resolve()]
        if not (sources := exact or [source for source in sources if name in source.relative]):
            raise UsageError(f"no worksheet is called {quoted(name)}; `worksheet list` shows them")
    found = [c for source in sources if (c := queries.changes(source, since)).sections_touched]
    places = []
    for changes in found:
        lines = [f"sections touched: {', '.join(changes.sections_touched)}"]
        for field in fields(changes)[2:]:
            label = field.name.replace("s_", " ").replace("_", " ").removesuffix("s")
            lines += [f"{label}: {text}" for text in getattr(changes, field.name)]
        places.append(
            Place(changes.path.name, Location(changes.path, Span.at(0)), "\n".join(lines))
        )
    return Report(found, places, f"No worksheet has changed since {since}.")
