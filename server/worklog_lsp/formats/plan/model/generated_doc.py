"""Reading a doc that was generated from a plan."""

import os
import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

START, END = "<!-- generated:start -->", "<!-- generated:end -->"
LINK = lazy_pattern(
    r"\]\((?:<([^<>]*+)>|((?:\\.|\([^()\s]*+\)|(?!\]\()[^)\s])*+))(?:(?!\]\()[^)])*+\)"
)

_MARKER = lazy_pattern(r"\s*<!--\s*generated\s*:\s*(start|end)\s*-->\s*$", re.IGNORECASE)
_SHIPPED = lazy_pattern(r"\*\*Status:?\*\*:?\s*Shipped", re.IGNORECASE)
_PLAN = lazy_pattern(r"\*\*Plan:?\*\*:?\s*(?:\[[^\]]*(?=\]\())?", re.IGNORECASE)


class GeneratedDoc(NamedTuple):
    #: Each marker's line, and whether it is a start.
    markers: list[tuple[int, bool]]
    plan_link: Span | None

    @property
    def is_paired(self) -> bool:
        return [is_start for _, is_start in self.markers] == [True, False]


def address_of(line: int, link: re.Match[str]) -> Span:
    """Where a match of `LINK` has its address."""
    return Span.on(line, *link.span(link.lastindex or 0))


def _prose(document: Document) -> list[tuple[int, str]]:
    blocks = scan_blocks(document)
    skipped = {*blocks.overlong, *(line for fence in blocks.fences for line in range(*fence))}
    return [(n, line) for n, line in enumerate(document.lines) if n not in skipped]


def read_markers(document: Document) -> list[tuple[int, bool]]:
    found = ((n, _MARKER.match(line)) for n, line in _prose(document))
    return [(n, marker[1].lower() == "start") for n, marker in found if marker]


@memoized
def read_generated(document: Document) -> GeneratedDoc | None:
    """None for any other doc. Other tools use the same markers, so the labels must be there too."""
    if not any("<!--" in line for line in document.lines) or not (
        markers := read_markers(document)
    ):
        return None
    prose = _prose(document)
    labels = [(n, label) for n, line in prose if (label := _PLAN.search(line))]
    if not labels or not _SHIPPED.search("\n".join(line for _, line in prose)):
        return None
    number, label = labels[0]
    link = LINK.match(document.lines[number], label.end())
    # A formatter may have wrapped the line after the label.
    if label.end() == len(label.string) and number + 1 < len(document.lines):
        link = LINK.search(document.lines[number := number + 1])
    return GeneratedDoc(markers, address_of(number, link) if link else None)


def link_between(document_path: Path, target: Path) -> str:
    return quote(
        Path(os.path.relpath(target, document_path.parent)).as_posix(), errors="surrogateescape"
    )


def linked_path(source: Source) -> Path | None:
    """Where the doc's link to its plan leads, if that is a place in the project."""
    doc = read_generated(source.document)
    return path_at(source, doc.plan_link) if doc and doc.plan_link else None


def plan_links(document: Document) -> list[Span]:
    """The link beside the status, and the one among the references, which no refresh touches."""
    doc = read_generated(document)
    if doc is None or doc.plan_link is None:
        return []
    listed = (
        address_of(number, link)
        for number, line in _prose(document)
        if line.startswith("- Plan: [") and (link := LINK.search(line))
    )
    return [doc.plan_link, *listed]


def path_at(source: Source, link: Span) -> Path | None:
    target = re.sub(r"\\(?=[()])", "", source.document.slice(link))
    if not target or re.match(r"[/~#]|\w+:", target):
        return None
    path = Path(os.path.normpath(source.path.parent / unquote(re.split("[#?]", target)[0])))
    return path if source.project.contains(path) else None
