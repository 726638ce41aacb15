"""A work log's operations, each offered on the line that it concerns."""

from collections.abc import Callable, Iterator
from functools import partial

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change, Lens
from worklog_lsp.text.document import Span

from ...common.fixes import MANUAL
from ..files import write_refusal
from ..model import template
from ..model.reader import read_worklog
from ..model.status_line import slug_fault
from ..operations import lifecycle, records
from ..operations.lifecycle import close_action


def _is_writable(source: Source) -> bool:
    is_active = read_worklog(source.document).status.verdict == "active"
    return is_active and not write_refusal(source) and not slug_fault(source.path.stem)


def actions(source: Source, span: Span) -> Iterator[Action]:
    if not _is_writable(source):
        return
    log, line = read_worklog(source.document), span.line

    def action(
        title: str, operation: Callable[..., Change], *values: object, **named: object
    ) -> Action:
        build = partial(operation, source.project, *values, slug=source.path.stem, **named)
        return Action(title, MANUAL, build, f"{operation.__name__}:{values}:{named}")

    for part in log.parts:
        if part.line == line and part.number is not None:
            for status in template.STATUSES:
                if status != part.status:
                    yield action(
                        f"Mark part {part.id} {status}", records.set_part, part.number, status
                    )
            yield action(f"Add an item found in part {part.id}", records.add_item, part=part.number)
            yield action(f"Add a rule from part {part.id}", records.add_rule, part=part.number)
    for item in log.items:
        if item.line == line and item.number is not None:
            yield action(
                f"Resolve item #{item.id} (it is fixed)", records.resolve_item, item.number
            )
            yield action(f"Accept item #{item.id} as a limit", records.accept_item, item.number)
    for number, decision in enumerate(log.decisions, 1):
        if decision.line <= line < decision.stop:
            yield action("Add a follow-up to this decision", records.add_follow_up, number)
    additions: dict[str | None, tuple[str, Callable[..., Change]]] = {
        template.PARTS: ("Add a part", records.add_part),
        template.ITEMS: ("Add an item", records.add_item),
        template.RULES: ("Add a rule", records.add_rule),
        template.LIMITS: ("Add a limit", records.add_limit),
        template.DECISIONS: ("Add a decision", records.add_decision),
    }
    section = log.section_at(line)
    if section in additions:
        yield action(*additions[section])
    if section is None:
        yield action("Update work log (repair it, fill in commits)", lifecycle.update)
    # Elsewhere it could be the only action, which Enter would then choose by accident.
    if line in (0, log.title.line if log.title else 0):
        yield from lifecycle.close_actions(source)


def lenses(source: Source) -> Iterator[Lens]:
    log = read_worklog(source.document)
    if log.status.verdict == "malformed":
        return
    open_rows = [
        record.line for group in (log.items, log.loose_items, log.unfinished) for record in group
    ]
    title = f"Closed: {log.progress}" if log.is_closed else log.progress
    reveal = source.at_line(open_rows[0]) if open_rows else None
    yield Lens(
        0,
        title,
        Action(f"Show progress: {title}", MANUAL, lambda: Change((), (title,), reveal), "progress"),
    )
    if log.parts and not open_rows and _is_writable(source):
        yield Lens(0, "Close work log", close_action(source))
