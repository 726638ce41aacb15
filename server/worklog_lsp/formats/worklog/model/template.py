"""The parts of a new work log."""

from collections.abc import Sequence

UPKEEP = "How to maintain this document"
PARTS = "Parts"
RULES = "Rules for the next parts"
ITEMS = "Open items"
LIMITS = "Accepted limits"
DECISIONS = "Decisions"
SECTIONS = (UPKEEP, PARTS, RULES, ITEMS, LIMITS, DECISIONS)

COLUMNS = {
    PARTS: ("#", "Part", "Status", "Since", "Commit", "Note"),
    ITEMS: ("#", "Item", "Part", "Found", "Blocks"),
}
NOT_STARTED, IN_PROGRESS, DONE, DROPPED = "not started", "in progress", "done", "dropped"
STATUSES = {
    NOT_STARTED: "nobody has begun it",
    IN_PROGRESS: "someone is working on it",
    DONE: "finished; its commit goes in the Commit cell",
    DROPPED: "will not be done; a decision says why",
}
WHOLE_WORK = "whole work"
TITLE_PLACEHOLDER = "title"
COUNTER = "Next item number"

DEFAULT_ADMISSION_RULE = (
    "Open an item only for a finding that keeps a part from being done, keeps the whole work from "
    "being finished, or could lose someone's work or produce a wrong commit. Record any other "
    "finding as one line among the accepted limits."
)
_UPKEEP_TEXT = """\
Keep this file true as the work goes on. With `worklog-lsp`, the editor's code actions and the
`part`, `item`, `update` and `close` commands do the bookkeeping.

- A part is `not started`, `in progress`, `done` or `dropped`, and `Since` dates its last change.
  Its number is never given to another part. A dropped part keeps its row and gets a decision.
- `Commit` is filled once, when the part is `done`. It is fine if a rebase later loses that hash.
- A finding that meets the admission rule gets a row and the next item number. `Part` is where it
  turned up; `Blocks` is a part's number or `whole work`. Any other finding is one dated line among
  the accepted limits.
- When an item is fixed, delete its row. If it will not be fixed, also leave a limit that names it.
- Decisions are only added. To correct one, write a `**Follow-up**` line below it.
- A convention that later parts must follow goes under the rules. Read them before starting a part.
- Once every part is done or dropped and no item is open, the work log can be closed."""


def table_row(cells: Sequence[str]) -> str:
    return "|" + "|".join(f" {cell} " if cell else " " for cell in cells) + "|"


def empty_table(section: str) -> list[str]:
    columns = COLUMNS[section]
    return [table_row(columns), "|" + "|".join("-" * (len(column) + 2) for column in columns) + "|"]


def section_lines(section: str, level: int = 2) -> list[str]:
    body = _UPKEEP_TEXT.split("\n") if section == UPKEEP else []
    body = empty_table(section) if section in COLUMNS else body
    return [f"{'#' * level} {section}", *(["", *body] if body else [])]
