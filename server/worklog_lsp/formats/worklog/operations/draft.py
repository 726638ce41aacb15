"""One operation on a work log: the checks before it, and the steps that operations share."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.blocks import MAX_LINE_LENGTH, scan_blocks
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.edits import delete_lines
from worklog_lsp.text.escape import listed
from worklog_lsp.text.patterns import lazy_pattern

from ..files import choose
from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import Item, Part, WorkLog, is_blank_value
from .edits import add_bullets, require_section, require_well_formed, set_counter

_BOOKKEEPING = lazy_pattern(r"(?:[\d\W]|whole work|parts?|and)*", re.IGNORECASE)

NO_REASON = "will not be fixed"
R = TypeVar("R", Part, Item)


class WorkLogDraft:
    """One operation on the work log that the ordered checks let through."""

    def __init__(self, project: Project, slug: str | None) -> None:
        self.path = choose(project, slug).path
        self.draft = Draft(project)
        self.today = project.today
        self._require_whole()
        if (written := self.log.status.values["slug"]) != self.path.stem:
            self.edit([Edit(self.log.status.spans["slug"], self.path.stem)])
            self.note(f"Corrected slug={written} on line 1 to {self.path.stem}.")

    def _require_whole(self) -> None:
        """Where some lines cannot be read, an edit could land in the wrong place."""
        blocks = scan_blocks(self.document)
        refusal_reasons = {
            "has a merge conflict": [conflict.markers[0] for conflict in blocks.conflicts],
            "opens a block that is never closed": blocks.unclosed,
            f"is over {MAX_LINE_LENGTH:,} characters long": blocks.overlong,
        }
        for refusal_reason, lines in refusal_reasons.items():
            if lines:
                raise RefusedError(f"line {lines[0] + 1} of {self.path.name} {refusal_reason}")

    @property
    def document(self) -> Document:
        return self.draft.source(self.path).document

    @property
    def log(self) -> WorkLog:
        return read_worklog(self.document)

    def edit(self, edits: Iterable[Edit]) -> None:
        self.draft.edit(self.path, edits)

    def insert(self, edit: Edit, default: str = "") -> None:
        """Make an insertion. The user can type over `default` in its first line, or finish that."""
        self.edit([edit])
        blank_lines = re.match(r"(?:\r\n|\r|\n)*", edit.text)
        line = edit.span.line + Document.of(blank_lines[0] if blank_lines else "").end.line
        text = self.document.lines[line]
        if default in text and (default or text.endswith(" ")):
            start = text.rindex(default)
            self.draft.leave_to_user(self.path, Span.on(line, start, start + len(default)))
        else:
            self.draft.show_end_of(self.path, line)

    def note(self, text: str) -> None:
        self.draft.notes.append(text)

    def part(self, number: int) -> Part:
        return self._only(number, self.log.parts, "part")

    def item(self, number: int) -> Item:
        return self._only(number, self.log.items, "open item")

    def _only(self, number: int, records: Sequence[R], noun: str) -> R:
        found = [record for record in records if record.number == number]
        if len(found) > 1:
            raise RefusedError(f"{len(found)} rows have the number {number}; renumber one first")
        if not found:
            known = (
                f"there are {listed([record.id for record in records])}"
                if records
                else "there is none"
            )
            raise RefusedError(f"{self.path.stem} has no {noun} {number}; {known}")
        return found[0]

    def raise_counter(self, at_least: int = 0) -> None:
        """Keep the counter above every number, also one that has just left the document."""
        if self.log.counter or at_least:
            self.edit(set_counter(self.document, max(at_least, self.log.next_item)))

    def retire(self, items: Sequence[Item], reason: str | None) -> None:
        """Delete the rows of items. With a reason, each leaves an accepted limit."""
        floor = self.log.next_item
        for item in items:
            require_well_formed(item, ["Item"] if reason else [])
        if reason and items:
            require_section(self.log, template.LIMITS)
        self.edit(_without_rows(self.document, items))
        if reason and items:
            limits = [
                f"{self.today} item #{item.id}: {item.name} — {reason}{_remarks(item)}"
                for item in items
            ]
            self.insert(add_bullets(self.document, template.LIMITS, limits), NO_REASON)
        self.raise_counter(floor)

    def finish(self) -> Change:
        self.raise_counter()
        self._require_whole()
        return self.draft.change()


def _remarks(item: Item) -> str:
    """What the row says besides its bookkeeping, so that no word goes with it."""
    titles = (cell.text for cell in item.grid.table.header.cells)
    said = [
        f"{title}: {cell.text}"
        for index, (title, cell) in enumerate(zip(titles, item.row.cells, strict=False))
        if index not in (item.grid.columns.get("#"), item.grid.columns["Item"])
        if not is_blank_value(cell.text)
        if index not in item.grid.columns.values() or not _BOOKKEEPING.fullmatch(cell.text)
    ]
    return f" ({'; '.join(said)})" if said else ""


def _without_rows(document: Document, items: Sequence[Item]) -> list[Edit]:
    runs: list[list[int]] = []
    for item in items:
        if runs and runs[-1][1] == item.line:
            runs[-1][1] += 1
        else:
            runs.append([item.line, item.line + 1])
    return [delete_lines(document, start, stop) for start, stop in runs]
