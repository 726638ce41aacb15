"""The values that an argument means, however a person, an editor or an agent has written it."""

import json
import os
from datetime import date
from pathlib import Path
from urllib.parse import unquote, urlparse

from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import UsageError
from worklog_lsp.text.dates import possible_dates
from worklog_lsp.text.escape import listed


def as_json(text: str) -> object:
    """Some MCP clients send numbers and lists as JSON text. Any other text stays as it is."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def as_list(value: object) -> list[object]:
    """A single value stands for a list of one."""
    if isinstance(value, list | tuple):
        return [*value]
    decoded = as_json(value) if isinstance(value, str) else None
    if isinstance(decoded, list) and all(isinstance(item, str) for item in decoded):
        return [*decoded]
    return [value]


def as_date(text: str) -> date:
    if len(days := possible_dates(text)) != 1:
        problem = f"could mean {listed([*map(str, days)], 'or')}" if days else "is not a date"
        raise UsageError(f"{text!r} {problem}; write it as YYYY-MM-DD")
    return days[0]


def as_path(folder: Path, text: str) -> Path:
    if "\0" in text:
        raise UsageError(f"{text!r} is not a path")
    if text.startswith("file:///"):
        # On Windows the drive follows the first slash.
        text = unquote(urlparse(text).path)[os.name == "nt" :]
    return folder / text.replace("\\", "/")


def from_root(project: Project, folder: Path, text: str) -> str:
    """A path of the project, as seen from its root. Any other text stays as it is."""
    if not text.strip():
        return text
    is_absolute = as_path(Path(), text).is_absolute()
    # In a monorepo, agents name a package's files from the top of the repository.
    for start in (folder, project.root, project.git.top or project.root):
        given = as_path(start.absolute(), text)
        path = Path(os.path.normpath(Path(os.path.realpath(given.parent), given.name)))
        if path.is_relative_to(project.root) and (is_absolute or os.path.lexists(path)):
            return project.relative(path) + ("/" if text.endswith("/") else "")
    return text


def names_in(project: Project, folder: Path, text: str) -> list[str]:
    """The path, or the paths where several were given as one text."""
    name = from_root(project, folder, text)
    if os.path.lexists(project.root / name):
        return [name]
    if (decoded := as_list(text)) != [text]:
        return [from_root(project, folder, str(item)) for item in decoded]
    pieces = [from_root(project, folder, piece.strip(" []'\"")) for piece in text.split(",")]
    are_files = all(piece and os.path.lexists(project.root / piece) for piece in pieces)
    return pieces if are_files else [name]
