"""A row of the overview, which leads to a line."""

from collections.abc import Iterable

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Place
from worklog_lsp.text.escape import shorten


def row_at(
    source: Source, line: int, kind: str, label: str, detail: str = "", below: Iterable[Place] = ()
) -> Place:
    return Place(shorten(label, 200), source.at_line(line), shorten(detail, 200), kind, [*below])
