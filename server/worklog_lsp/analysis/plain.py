"""Results as JSON and as lines of text, with their secrets covered."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

from worklog_lsp.results import Place
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.secrets import without_secrets

_FILE_KINDS = ("work log", "worksheet", "plan", "broken")


def shown(path: Path) -> str:
    """A path as seen from the current folder."""
    try:
        return Path(os.path.relpath(path)).as_posix()
    except ValueError:
        return path.as_posix()


def plain(value: object) -> Any:
    if isinstance(value, str | Path):
        return without_secrets(shown(value) if isinstance(value, Path) else value)
    if dataclasses.is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, dict):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [*map(plain, value)]
    return value.isoformat() if isinstance(value, date) else value


class Row(NamedTuple):
    text: str
    place: str = ""


def rows(places: Sequence[Place], most: int | None = None, indent: str = "") -> Iterator[Row]:
    """A list, or a tree of what is not finished. Below a group, no list is longer than `most`."""
    waiting = [place for place in places if place.kind not in ("done", "dropped")]
    for place in waiting[: most if indent else None]:
        where = f"{shown(place.location.path)}:{place.location.span.line + 1}"
        if indent or place.children:
            text = ": ".join(filter(None, [place.label, place.detail]))
            yield Row(indent + shorten(text, 120), where if place.kind in _FILE_KINDS else "")
            yield from rows(
                place.children, most if indent or place.kind == "group" else None, f"{indent}  "
            )
        else:
            yield Row(place.label, where)
            yield from (Row(f"  {line}") for line in without_secrets(place.detail).splitlines())
    if indent and most and len(waiting) > most:
        yield Row(f"{indent}and {len(waiting) - most} more")
