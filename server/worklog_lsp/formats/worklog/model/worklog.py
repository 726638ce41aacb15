"""What a work log says."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Span
from worklog_lsp.text.markdown import Heading
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.tables import Cell, Row, Table

from . import template
from .status_line import StatusLine

HASH = lazy_pattern(r"(?<![\w-])[0-9a-fA-F]{7,64}(?![\w-])|^`?[0-9a-f]{4,6}`?$")
_NOTHING = lazy_pattern(
    r"[\W_]*(?:(?:none|n/?a|nothing|no open items|no decisions|tbd)(?: yet| so far)?)?[\W_]*",
    re.IGNORECASE,
)


def is_blank_value(text: str) -> bool:
    """An empty cell, or a dash or a word that stands for one."""
    return len(text) < 40 and _NOTHING.fullmatch(text) is not None


def as_number(text: str) -> int | None:
    found = re.fullmatch(r"[#*_`~\s]*([0-9]{1,9})[.*_`~\s]*", text)
    return int(found[1]) if found else None


class Section(NamedTuple):
    heading: Heading
    stop: int
    is_misspelt: bool


@dataclass(frozen=True, eq=False)
class RecordTable:
    """A table of parts or of items, and where its columns are."""

    table: Table
    columns: dict[str, int]
    missing: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Record:
    """A row of a grid. `stray_pipes` are the columns of those that were not meant to end a cell."""

    grid: RecordTable
    row: Row
    stray_pipes: tuple[int, ...]

    @property
    def line(self) -> int:
        return self.row.line

    def cell(self, column: str) -> Cell | None:
        index = self.grid.columns.get(column, len(self.row.cells))
        return self.row.cells[index] if index < len(self.row.cells) else None

    def text(self, column: str) -> str:
        return self._texts.get(column, "")

    @cached_property
    def _texts(self) -> dict[str, str]:
        cells = self.row.cells
        return {name: cells[n].text for name, n in self.grid.columns.items() if n < len(cells)}

    def span(self, column: str) -> Span:
        """The cell's text, or the room for it; for a cell that is not there, the whole row."""
        cell, cells = self.cell(column), self.row.cells
        if cell is None:
            return Span.on(self.line, cells[0].outer_span.column, cells[-1].outer_span.end_column)
        return cell.span if cell.raw else cell.outer_span

    @cached_property
    def number(self) -> int | None:
        return as_number(self.text("#"))

    @property
    def id(self) -> str:
        return self.text("#") if self.number is None else str(self.number)


class Part(Record):
    @property
    def name(self) -> str:
        return self.text("Part")

    @property
    def written_status(self) -> str:
        return " ".join(self.text("Status").strip("*_`").split())

    @cached_property
    def status(self) -> str | None:
        spelt = re.sub(r"[\s_-]+", "", self.written_status.lower())
        return next(
            (status for status in template.STATUSES if status.replace(" ", "") == spelt), None
        )

    @property
    def is_finished(self) -> bool:
        return self.status in (template.DONE, template.DROPPED)

    @property
    def hash(self) -> str:
        found = HASH.search(self.text("Commit"))
        return found[0].strip("`") if found else ""

    @property
    def lacks_commit(self) -> bool:
        has_column = "Commit" in self.grid.columns and not self.stray_pipes
        return self.status == template.DONE and has_column and is_blank_value(self.text("Commit"))


class Item(Record):
    @property
    def name(self) -> str:
        return self.text("Item")


class Mention(NamedTuple):
    """An item or part number in running text. Only `item #n` binds the counter."""

    noun: str
    number: int
    span: Span
    has_hash_sign: bool


class TextBlock(NamedTuple):
    """A rule, a limit or a decision."""

    line: int
    stop: int
    title: str
    is_bullet: bool


class Counter(NamedTuple):
    line: int
    span: Span
    value: int | None


@dataclass(frozen=True)
class WorkLog:
    status: StatusLine
    title: Heading | None
    sections: dict[str, Section]
    grids: dict[str, list[RecordTable]]
    parts: list[Part]
    items: list[Item]
    #: Open items that are written as bullets, and so have no number.
    loose_items: list[TextBlock]
    counter: Counter | None
    mentions: list[Mention]
    rules: list[TextBlock]
    limits: list[TextBlock]
    decisions: list[TextBlock]

    @property
    def is_closed(self) -> bool:
        return self.status.verdict == "closed"

    @cached_property
    def unfinished(self) -> list[Part]:
        return [part for part in self.parts if not part.is_finished]

    @cached_property
    def highest_item(self) -> int:
        cited = (m.number for m in self.mentions if m.noun == "item" and m.has_hash_sign)
        return max([0, *cited, *(item.number or 0 for item in self.items)])

    @property
    def next_item(self) -> int:
        return max(self.highest_item + 1, (self.counter.value or 0) if self.counter else 0)

    @cached_property
    def next_part(self) -> int:
        return max([0, *(part.number or 0 for part in self.parts)]) + 1

    def part(self, number: int | None) -> Part | None:
        return next((part for part in self.parts if part.number == number), None)

    def item(self, number: int) -> Item | None:
        return next((item for item in self.items if item.number == number), None)

    def section_at(self, line: int) -> str | None:
        inside = (
            n for n, section in self.sections.items() if section.heading.line <= line < section.stop
        )
        return next(inside, None)

    @property
    def current_part(self) -> Part | None:
        """The part that is being worked on, if that is just one."""
        started = [part for part in self.parts if part.status == template.IN_PROGRESS]
        return started[0] if len(started) == 1 else None

    @property
    def open_count(self) -> int:
        return len(self.items) + len(self.loose_items)

    @property
    def remaining_work(self) -> list[str]:
        counts = {"unfinished part": len(self.unfinished), "open item": self.open_count}
        return [counted(count, noun) for noun, count in counts.items() if count]

    @property
    def progress(self) -> str:
        done = sum(part.status == template.DONE for part in self.parts)
        dropped = sum(part.status == template.DROPPED for part in self.parts)
        parts = f"{done} of {counted(len(self.parts) - dropped, 'part')} done"
        return (
            f"{parts}{f', {dropped} dropped' if dropped else ''}, "
            f"{counted(self.open_count, 'open item')}"
        )


_PART_NUMBERS = lazy_pattern(
    r"[\s`*]*(?:parts?\s*)?#?\d+\w?(?:\s*(?:[,&/–-]|and)\s*(?:part\s*)?#?\d+\w?)*", re.IGNORECASE
)


def part_references(record: Record, column: str) -> Iterator[tuple[str, Span]]:
    cell = record.cell(column)
    # A link's text counts, at its own columns.
    text = re.sub(r"\[|\]\([^)]*\)", lambda mark: " " * len(mark[0]), cell.raw) if cell else ""
    numbers = _PART_NUMBERS.match(text)
    for found in re.finditer(r"\d+\w?", numbers[0]) if cell and numbers else ():
        start = cell.span.column if cell else 0
        yield (
            found[0].lstrip("0") or "0",
            Span.on(record.line, start + found.start(), start + found.end()),
        )
