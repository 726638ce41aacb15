"""The rules for a work log's tables and numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain

from worklog_lsp.project.git import Commit
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Related, Safety
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import delete_lines, replace_lines
from worklog_lsp.text.escape import listed, quoted, shorten
from worklog_lsp.text.markdown import heading_key
from worklog_lsp.text.words import all_words, key, nearest

from ...common.fixes import MANUAL, SAFE, UNSAFE, edit_fix
from ...common.rule import ERROR, INFORMATION, WARNING, Problem, Problems, Rules
from .. import queries
from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import Item, Part, Record, is_blank_value, part_references
from ..operations.commits import MOST_COMMIT_CHOICES, commit_command
from ..operations.edits import set_counter, write_cells

RULES = Rules()

_SYNONYMS = {
    template.NOT_STARTED: "todo open pending planned new backlog",
    template.IN_PROGRESS: "wip doing started active ongoing inreview blocked",
    template.DONE: "complete completed finished merged shipped closed",
    template.DROPPED: "cancelled canceled skipped abandoned wontfix",
}


def _cell_fix(
    source: Source, record: Record, column: str, value: str, safety: Safety, title: str = ""
) -> list[Action]:
    if record.stray_pipes or column not in record.grid.columns:
        return []
    build = partial(write_cells, source.document, record, {column: value})
    return [Action(title or f"Change to `{value}`", safety, build)]


@RULES.define("next-item-missing", WARNING, about_absence=True)
def next_item_missing(source: Source) -> Problems:
    """There is no `Next item number` line.

    Without it, the number of an item that was fixed will be given out again.
    Wrong:
        ## Open items

        | # | Item | Part | Found | Blocks |
        |---|---|---|---|---|
    Right: Next item number: 3
    Fix: Rebuild it (unsafe: a fixed item leaves no number, so this is a lower bound).
    """
    document = source.document
    log = read_worklog(document)
    section = log.sections.get(template.ITEMS)
    if log.counter and log.counter.value is None:
        span, message = document.line_span(log.counter.line), "This line needs a number."
    elif not log.counter and section:
        span = section.heading.span
        message = f"This section needs a `{template.COUNTER}: <n>` line."
    else:
        return
    title = f"Write `{template.COUNTER}: {log.next_item}`"
    yield Problem(span, message, [edit_fix(title, UNSAFE, *set_counter(document, log.next_item))])


@RULES.define("next-item-too-low", ERROR)
def next_item_too_low(source: Source) -> Problems:
    """`Next item number` is not above every row and every `item #<n>`.

    The next item would take a number that already means something else.
    Wrong: Next item number: 1
    Right: Next item number: 3
    Fix: Raise it (safe).
    """
    log = read_worklog(source.document)
    if log.counter and log.counter.value is not None and log.counter.value <= log.highest_item:
        used = (
            f"Item #{log.highest_item} exists already" if log.highest_item else "Items count from 1"
        )
        message = f"{used}, so the next number must be {log.next_item} or more."
        edits = set_counter(source.document, log.next_item)
        yield Problem(
            log.counter.span, message, [edit_fix(f"Raise it to {log.next_item}", SAFE, *edits)]
        )


@RULES.define("number-duplicate", ERROR)
def number_duplicate(source: Source) -> Problems:
    """Two parts, or two items, have the same number.

    Whatever cites that number could mean either. It happens when two branches each add a row, and
    when both sides of a conflict are kept.
    Wrong:
        | 1 | Reader | not started | | | |
        | 1 | Writer | not started | | | |
    Right:
        | 4 | Reader | not started | | | |
        | 5 | Writer | not started | | | |
    Fix: Of two versions of one row, keep the newer (unsafe; manual if words would go). Renumber a
        different row (unsafe; manual if its name is alike).
    """
    log = read_worklog(source.document)
    tables: list[tuple[str, Sequence[Part | Item], int]] = [
        ("part", log.parts, log.next_part),
        ("item", log.items, log.next_item),
    ]
    for noun, records, free in tables:
        first: dict[int, Part | Item] = {}
        for record in records:
            if record.number is not None and first.setdefault(record.number, record) is not record:
                other = first[record.number]
                message = f"The {noun} on line {other.line + 1} is number {record.number} too."
                is_alike = _is_alike(other, record)
                fixes = _keeping_one(source, other, record) if is_alike else []
                safety = MANUAL if is_alike else UNSAFE
                fixes += _cell_fix(source, record, "#", str(free), safety, f"Renumber it to {free}")
                related = [Related(source.at(other.span("#")), f"The other {noun}")]
                yield Problem(record.span("#"), message, fixes, related)
                free += 1


def _is_alike(one: Part | Item, other: Part | Item) -> bool:
    a, b = (all_words(record.name) for record in (one, other))
    return key(one.name) == key(other.name) or 2 * len(a & b) > min(len(a), len(b))


def _outdates(new: Part | Item, old: Part | Item) -> bool:
    """Whether `new` is at least as far on as `old`, and has all of its other words."""

    def progress(row: Record) -> tuple[str, int]:
        status = row.status if isinstance(row, Part) else None
        return row.text("Since").strip("-— "), [None, *template.STATUSES].index(status)

    skipped = {old.grid.columns.get(name) for name in ("Status", "Since")}
    said = key(" ".join(cell.raw for cell in new.row.cells))
    cells = (cell for n, cell in enumerate(old.row.cells) if n not in skipped)
    return (
        key(new.name) == key(old.name)
        and progress(new) >= progress(old)
        and all(is_blank_value(cell.raw) or key(cell.raw) in said for cell in cells)
    )


def _keeping_one(source: Source, first: Part | Item, second: Part | Item) -> list[Action]:
    document = source.document
    fixes = [
        edit_fix(
            f"Keep only the row on line {kept.line + 1}",
            UNSAFE if _outdates(kept, dropped) else MANUAL,
            replace_lines(document, first.line, first.line + 1, [document.lines[kept.line]]),
            delete_lines(document, second.line, second.line + 1),
        )
        for kept, dropped in ((first, second), (second, first))
    ]
    return sorted(fixes, key=lambda fix: fix.safety is MANUAL)


@RULES.define("table-malformed", WARNING, about_absence=True)
def table_malformed(source: Source) -> Problems:
    r"""A table lacks a column, or a row has too many cells.

    A Markdown viewer drops the surplus cells. A `|` ends a cell even between backticks.
    Wrong: | 1 | Read `a|b` files | not started | | | by hand |
    Right: | 1 | Read `a\|b` files | not started | | | by hand |
    Fix: Escape the stray `|` (unsafe).
    """
    document = source.document
    log = read_worklog(document)
    if (section := log.sections.get(template.PARTS)) and not log.grids[template.PARTS]:
        header = template.empty_table(template.PARTS)[0]
        yield Problem(section.heading.span, f"This section needs its table: {header}")
    for grid in (grid for grids in log.grids.values() for grid in grids if grid.missing):
        names = listed([f"`{name}`" for name in grid.missing])
        message = f"This table lacks the column{'s' if grid.missing[1:] else ''} {names}."
        yield Problem(document.line_span(grid.table.header.line), message)
    for record in [*log.parts, *log.items]:
        if record.stray_pipes:
            edits = [Edit(Span.at(record.line, column), "\\") for column in record.stray_pipes]
            span = Span.on(record.line, record.stray_pipes[0], record.stray_pipes[0] + 1)
            message = "This row has too many cells. Write a `|` that is text as `\\|`."
            yield Problem(span, message, [edit_fix("Escape the stray `|`", UNSAFE, *edits)])


@RULES.define("part-status-unknown", ERROR, about_the_line=True)
def part_status_unknown(source: Source) -> Problems:
    """A part's status is not `not started`, `in progress`, `done` or `dropped`.

    Progress is counted, and closing is allowed, by these four.
    Wrong: | 1 | Reader | finished | 2026-03-09 | | |
    Right: | 1 | Reader | done | 2026-03-09 | | |
    Fix: Change it to the nearest (safe for letter case or a hyphen; manual if a remark would go;
        else unsafe).
    """
    for part in read_worklog(source.document).parts:
        written = part.written_status
        if written in template.STATUSES or "Status" not in part.grid.columns:
            continue
        synonyms = (status for status, words in _SYNONYMS.items() if key(written) in words.split())
        # "undone" is spelt much like "done".
        alike = [status for status in template.STATUSES if status[0] == written[:1].lower()]
        opening = (s for s in template.STATUSES if f"{heading_key(written)} ".startswith(f"{s} "))
        best = part.status or next(chain(synonyms, opening), None) or nearest(written, alike, 70)
        fixes = (
            _cell_fix(source, part, "Status", best, SAFE if part.status else UNSAFE) if best else []
        )
        if best and (len(written.split()) > 2 or heading_key(written).startswith(f"{best} ")):
            fixes = [replace(fix, safety=MANUAL) for fix in fixes]
        for status in () if part.status else template.STATUSES:
            fixes += _cell_fix(source, part, "Status", status, MANUAL) if status != best else []
        what = f"`{shorten(written)}` is not a status" if written else "This part has no status"
        choices = listed(
            [f"`{status}`" for status in ([part.status] if part.status else template.STATUSES)],
            "or",
        )
        yield Problem(part.span("Status"), f"{what}. Write {choices}.", fixes)


@RULES.define("part-since-missing", WARNING, about_the_line=True)
def part_since_missing(source: Source) -> Problems:
    """A part that is started, done or dropped has no `Since` date.

    That date tells the next reader whether the status is fresh.
    Wrong: | 1 | Reader | in progress | | | |
    Right: | 1 | Reader | in progress | 2026-03-09 | | |
    Fix: Write the day on which git first had that status, or else today (unsafe).
    """
    for part in read_worklog(source.document).parts:
        is_due = part.status not in (None, template.NOT_STARTED) and "Since" in part.grid.columns
        if is_due and is_blank_value(part.text("Since")):
            day = queries.status_day(source, part)
            fixes = _cell_fix(source, part, "Since", day, UNSAFE, f"Write the date {day}")
            yield Problem(
                part.span("Since"),
                f"Part {part.id} is {part.status}, but has no `Since` date.",
                fixes,
            )


@RULES.define("part-unknown", WARNING, about_absence=True)
def part_unknown(source: Source) -> Problems:
    """An item's `Part` or `Blocks` names no part.

    Nobody can tell what the item holds up.
    Wrong: | 1 | Rows are cut off | 9 | 2026-03-09 | 9 |
    Right: | 1 | Rows are cut off | 2 | 2026-03-09 | whole work |
    """
    log = read_worklog(source.document)
    if not any("#" in grid.columns for grid in log.grids[template.PARTS]):
        return
    ids = {part.id for part in log.parts}
    names = {key(text) for part in log.parts for text in (part.name, part.id)}
    for item in log.items:
        for column in ("Part", "Blocks"):
            text, references = item.text(column), [*part_references(item, column)]
            for number, span in references:
                if number not in ids and text not in ids:
                    yield Problem(
                        span, f"There is no part {shorten(number)} in the table of parts."
                    )
            is_general = re.search(r"\b(whole|all)\b", text, re.IGNORECASE) or is_blank_value(text)
            if not references and not is_general and key(text) not in names:
                advice = "a part's number" + (
                    f" or `{template.WHOLE_WORK}`" if column == "Blocks" else ""
                )
                yield Problem(item.span(column), f"{quoted(text)} names no part. Write {advice}.")


@RULES.define("commit-premature", WARNING)
def commit_premature(source: Source) -> Problems:
    """A part that is not done has a commit hash.

    The cell is filled once, with the commit that finished the part.
    Wrong: | 1 | Reader | in progress | 2026-03-09 | 1a2b3c4 | |
    Right: | 1 | Reader | done | 2026-03-09 | 1a2b3c4 | |
    """
    for part in read_worklog(source.document).parts:
        if part.hash and part.status not in (None, template.DONE):
            message = f"Part {part.id} is {part.status}, and only a done part has a commit."
            yield Problem(part.span("Commit"), message)


@RULES.define("commit-missing", INFORMATION)
def commit_missing(source: Source) -> Problems:
    """A done part has no commit hash, and a likely commit exists.

    The hash leads a later reader from the part to its changes.
    Wrong: (a done part with an empty `Commit` cell, after its work was committed)
    Right: | 1 | Reader | done | 2026-03-09 | 1a2b3c4 | |
    Fix: Fill it in (safe if just one commit's subject begins with `slug: part N`;
        unsafe for any other lone candidate; else manual).
    """
    log = read_worklog(source.document)
    for part in () if log.is_closed else log.parts:
        if part.lacks_commit and (found := queries.candidates(source, part)).likely:
            best = found.likely[0]
            safety = SAFE if found.certain else MANUAL if found.likely[1:] else UNSAFE
            fixes = _commit_fixes(source, part, found.likely, safety)
            message = f"Part {part.id} is done. " + (
                f"The message of {best.short} names it."
                if found.certain
                else f"Its commit may be {best.short}, {quoted(best.subject)}. If it is, run "
                f"`{commit_command(source.path.stem, part, best)}`."
            )
            yield Problem(part.span("Commit"), message, fixes)


@RULES.define("commit-unreachable", INFORMATION)
def commit_unreachable(source: Source) -> Problems:
    """A part's commit is not in the history of `HEAD`.

    After a squash or a rebase, the hash leads nowhere in other clones.
    Wrong: (a `Commit` cell whose commit was squashed or rebased away)
    Right: (the hash of the commit that took its place)
    Fix: Replace it with its successor (manual).
    """
    log = read_worklog(source.document)
    for part in () if log.is_closed else log.parts:
        if queries.has_lost_commit(source.project, part):
            found = queries.successors(source, part)
            message = f"{part.hash} is not in this branch's history, as after a squash or a rebase."
            message += f" Its successor may be {found[0].short}." if found else ""
            yield Problem(part.span("Commit"), message, _commit_fixes(source, part, found))


def _commit_fixes(
    source: Source, part: Part, choices: list[Commit], first: Safety = MANUAL
) -> list[Action]:
    fixes = []
    for commit in choices[:MOST_COMMIT_CHOICES]:
        safety = first if commit is choices[0] else MANUAL
        verb = "Change to" if part.hash else "Fill in"
        value = part.text("Commit").replace(part.hash, commit.short) if part.hash else commit.short
        title = f"{verb} {commit.short}: {shorten(commit.subject)}"
        fixes += _cell_fix(source, part, "Commit", value, safety, title)
    return fixes
