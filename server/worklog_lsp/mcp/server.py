"""Serving one project's tools on standard input and output."""

import asyncio
import json
import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from worklog_lsp import __version__, analysis
from worklog_lsp.analysis import Project, operations
from worklog_lsp.declaration import About, Arguments, Operation
from worklog_lsp.results import RefusedError, Report, UsageError
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.writing import storage

_PROJECT = {"type": "string", "description": "The folder of a nested project, if one is meant."}


def _check(
    project: Project,
    paths: Annotated[Sequence[Path], About("Files or folders. Default: the whole project.")] = (),
    base: Annotated[
        str | None, About("Also compare with the merge base with this revision.")
    ] = None,
) -> Report:
    """Check the work logs, history, worksheets and plans, and list the findings."""
    project.workspace.base = base
    results, files = analysis.run_check(project.snapshot, paths or [project.root])
    return Report([each.data for each in results], (), "", (f"Files checked: {files}.",))


def _tool(name: str, operation: Operation) -> types.Tool:
    schema = {
        "type": "object",
        "properties": {each.key: each.schema for each in operation.parameters}
        | {"project": _PROJECT},
        "required": [each.key for each in operation.parameters if each.needs_words],
    }
    return types.Tool(
        name=name,
        title=operation.title.rstrip("…"),
        description=operation.help,
        input_schema=schema,
        annotations=types.ToolAnnotations(read_only_hint=operation.is_query, open_world_hint=False),
    )


def _require_inside(root: Path, path: Path) -> None:
    if not path.resolve().is_relative_to(root):
        raise RefusedError(f"{path} is outside the project")


def _run(root: Path, operation: Operation, given: Arguments) -> dict[str, object]:
    snapshot, folder = analysis.open_snapshot(), root / str(given.pop("project", None) or "")
    _require_inside(root, folder)
    if not analysis.is_root(str(folder)) and folder != root:
        raise RefusedError(f"{folder} is no project")
    snapshot.workspace.boundary = root
    project = analysis.checked(snapshot.project(folder))
    arguments = operation.read(given, project, folder)
    for each in operation.parameters:
        if each.needs_words and not str(arguments.get(each.name, "")).strip():
            raise UsageError(f"The argument `{each.key}` is missing or empty.")
    for path in arguments.get("paths", ()):
        _require_inside(root, path)
    if operation.is_query:
        report = operations.report(operation, project, arguments)
        return {"result": report.data, "notes": report.notes}
    change = storage.commit(project, partial(operations.change, operation, arguments=arguments))
    notes = [*filter(None, [change.summary, *change.details, *change.notes])]
    return {"files": [each.path for each in change.files], "notes": notes}


async def _serve(root: Path) -> None:
    check = Operation(_check, "check", "", "Check", "", "", False)
    tools = {
        e.cli.replace(" ", "_").replace("-", "_"): e for e in [*operations.operations(), check]
    }

    async def list_tools(*_: Any) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(*each) for each in tools.items()])

    async def call_tool(_: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            if params.name not in tools:
                raise UsageError(f"There is no tool `{params.name}`.")
            given = dict(params.arguments or {})
            data = analysis.plain(await asyncio.to_thread(_run, root, tools[params.name], given))
        except (RefusedError, UsageError, OSError, ValueError) as error:
            reason = without_secrets(getattr(error, "in_shell", str(error)))
            return types.CallToolResult(content=[types.TextContent(text=reason)], is_error=True)
        text = types.TextContent(text=json.dumps(data, ensure_ascii=False))
        return types.CallToolResult(content=[text], structured_content=data)

    server = Server(
        "worklog-lsp", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (reader, writer):
        await server.run(reader, writer, server.create_initialization_options())


def serve(folder: Path) -> None:
    # Paths are given and shown as seen from the root.
    os.chdir(root := analysis.project_root(folder))
    asyncio.run(_serve(root))
