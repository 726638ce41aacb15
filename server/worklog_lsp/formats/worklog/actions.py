"""A work log's operations, each offered on the line that it concerns."""

from collections.abc import Callable, Iterator
from functools import partial

from worklog_lsp.formats.rule import MANUAL
from worklog_lsp.formats.worklog import life_cycle, template, upkeep
from worklog_lsp.formats.worklog.document_rules import close_action
from worklog_lsp.formats.worklog.files import write_ban
from worklog_lsp.formats.worklog.reader import read_worklog
from worklog_lsp.formats.worklog.slug import slug_fault
from worklog_lsp.project.workspace import Source
from worklog_lsp.results import Action, Change, Lens
from worklog_lsp.text.document import Span


def _is_writable(source: Source) -> bool:
    is_active = read_worklog(source.document).status.verdict == "active"
    return is_active and not write_ban(source) and not slug_fault(source.path.stem)


def actions(source: Source, span: Span) -> Iterator[Action]:
    if not _is_writable(source):
        return
    log, line = read_worklog(source.document), span.line

    def action(
        title: str, operation: Callable[..., Change], *values: object, **named: object
    ) -> Action:
        return Action(
            title, MANUAL, partial(operation, source.project, source.path.stem, *values, **named)
        )

    for part in log.parts:
        if part.line == line and part.number is not None:
            for status in template.STATUSES:
                if status != part.status:
                    yield action(
                        f"Mark part {part.id} {status}", upkeep.set_part, part.number, status
                    )
            yield action(f"Add an item found in part {part.id}", upkeep.add_item, part=part.number)
            yield action(f"Add a rule from part {part.id}", upkeep.add_rule, part=part.number)
    for item in log.items:
        if item.line == line and item.number is not None:
            yield action(f"Resolve item #{item.id} (it is fixed)", upkeep.resolve_item, item.number)
            yield action(f"Accept item #{item.id} as a limit", upkeep.accept_item, item.number)
    for number, decision in enumerate(log.decisions, 1):
        if decision.line <= line < decision.stop:
            yield action("Add a follow-up to this decision", upkeep.add_follow_up, number)
    additions: dict[str | None, tuple[str, Callable[..., Change]]] = {
        template.PARTS: ("Add a part", upkeep.add_part),
        template.ITEMS: ("Add an item", upkeep.add_item),
        template.RULES: ("Add a rule", upkeep.add_rule),
        template.LIMITS: ("Add a limit", upkeep.add_limit),
        template.DECISIONS: ("Add a decision", upkeep.add_decision),
    }
    section = log.section_at(line)
    if section in additions:
        yield action(*additions[section])
    if section is None:
        yield action("Update work log (repair it, fill in commits)", life_cycle.update)
    yield close_action(source)


def lenses(source: Source) -> Iterator[Lens]:
    log = read_worklog(source.document)
    if log.status.verdict == "malformed":
        return
    open_rows = [
        each.line for group in (log.items, log.loose_items, log.unfinished) for each in group
    ]
    title = f"Closed: {log.progress}" if log.is_closed else log.progress
    reveal = source.at_line(open_rows[0]) if open_rows else None
    yield Lens(
        0, title, Action(f"Show progress: {title}", MANUAL, lambda: Change((), (title,), reveal))
    )
    if log.parts and not open_rows and _is_writable(source):
        yield Lens(0, "Close work log", close_action(source))
