"""Hovers, definitions, references and the outline of a work log."""

import re
from collections.abc import Iterator
from functools import partial

from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import HoverTarget, Location, Symbol, SymbolKind
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.escape import as_code, for_hover, shorten

from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import HASH, Item, Part, TextBlock, WorkLog, part_references

_MOST_FILES_SHOWN = 12


def _uses(log: WorkLog) -> Iterator[tuple[str, int, Span]]:
    yield from ((mention.noun, mention.number, mention.span) for mention in log.mentions)
    for item in log.items:
        for column in ("Part", "Blocks"):
            references = part_references(item, column)
            yield from (
                ("part", int(n), span) for n, span in references if n.isdecimal() and len(n) < 10
            )


def target(source: Source, position: Position) -> HoverTarget | None:
    document = source.document
    log = read_worklog(document)
    if position.line == 0 and log.status.is_marked:
        return HoverTarget(document.line_span(0), partial(_describe_progress, log))
    rows = [("part", part) for part in log.parts] + [("item", item) for item in log.items]
    own = [
        (noun, row.number, row.span("#"))
        for noun, row in rows
        if row.line == position.line and row.number is not None
    ]
    for noun, number, span in [*own, *_uses(log)]:
        if span.contains(position):
            references = partial(_references, source, noun, number)
            return _numbered(source, log, noun, number, span, references)
    for found in HASH.finditer(document.lines[position.line][:10_000]):
        span = Span.on(position.line, *found.span())
        in_cell = any(part.line == position.line and part.hash == found[0] for part in log.parts)
        if span.contains(position):
            return HoverTarget(
                span, partial(_describe_commit, source, found[0].strip("`"), in_cell)
            )
    return None


def _references(source: Source, noun: str, number: int) -> list[Location]:
    uses = _uses(read_worklog(source.document))
    return sorted(source.at(span) for used, n, span in uses if (used, n) == (noun, number))


def _numbered(
    source: Source,
    log: WorkLog,
    noun: str,
    number: int,
    span: Span,
    references: partial[list[Location]],
) -> HoverTarget | None:
    row = log.part(number) if noun == "part" else log.item(number)
    if row:
        describe = (
            partial(_describe_part, log, row)
            if isinstance(row, Part)
            else partial(_describe_item, log, row)
        )
        return HoverTarget(span, describe, [source.at(row.span("#"))], references)
    if noun == "part":
        return None
    for limit in log.limits:
        if re.match(rf"[^:]{{0,30}}\bitem #0*{number}\b", limit.title):
            text = f"**Item #{number}** is an accepted limit:\n\n{for_hover(limit.title)}"
            return HoverTarget(span, partial(str, text), [source.at_line(limit.line)], references)
    is_old = log.counter and number < (log.counter.value or 0)
    text = f"**Item #{number}** has no row" + (", so it has been fixed." if is_old else ".")
    return HoverTarget(span, partial(str, text), (), references)


def _describe_progress(log: WorkLog) -> str:
    values = log.status.values
    state = f"closed on {values.get('closed')}" if log.is_closed else log.status.verdict
    lines = [
        f"- Part {for_hover(p.id)}, {for_hover(p.name)}: {for_hover(p.written_status)}"
        for p in log.unfinished
    ]
    lines += [f"- Item #{for_hover(item.id)}: {for_hover(item.name)}" for item in log.items]
    heading = (
        f"**Work log**, {state}, started {for_hover(values.get('created', 'on an unknown date'))}"
    )
    return "\n\n".join(filter(None, [heading, log.progress, "\n".join(lines[:30])]))


def _describe_part(log: WorkLog, part: Part) -> str:
    facts = [part.written_status, part.text("Since") and f"since {part.text('Since')}", part.hash]
    blockers = [
        f"- Blocked by item #{for_hover(item.id)}: {for_hover(item.name)}"
        for item in log.items
        if any(number == part.id for number, _ in part_references(item, "Blocks"))
    ]
    blocks = [
        f"**Part {part.id}**: {for_hover(part.name)}",
        for_hover(" · ".join(filter(None, facts))),
    ]
    return "\n\n".join(
        filter(None, [*blocks, for_hover(part.text("Note")), "\n".join(blockers[:30])])
    )


def _describe_item(log: WorkLog, item: Item) -> str:
    def named(column: str) -> str:
        parts = [p for n, _ in part_references(item, column) for p in log.parts if p.id == n]
        return ", ".join(f"part {part.id} ({part.name})" for part in parts) or item.text(column)

    found = " ".join(filter(None, [item.text("Found"), named("Part") and f"in {named('Part')}"]))
    facts = [found and f"Found {found}.", named("Blocks") and f"Blocks {named('Blocks')}."]
    heading = f"**Item #{item.id}** (open): {for_hover(item.name)}"
    return f"{heading}\n\n{for_hover(' '.join(facts))}".rstrip()


def _describe_commit(source: Source, revision: str, is_part_commit: bool) -> str:
    git = source.project.git
    commit = git.ask(Repository.commit, revision)
    if commit is None:
        lost = "This commit is not in the repository. That is normal after a rebase or a squash."
        head = git.ask(Repository.resolve, "HEAD")
        return lost if is_part_commit and head else ""
    files = [f"- {as_code(file.path)}" for file in commit.files[:_MOST_FILES_SHOWN]]
    facts = (
        f"{as_code(commit.short)} · {commit.date} · {for_hover(commit.author)} · "
        f"{counted(len(commit.files), 'file')}"
    )
    return "\n\n".join(filter(None, [f"**{for_hover(commit.subject)}**", facts, "\n".join(files)]))


def symbols(source: Source) -> Iterator[Symbol]:
    document = source.document
    log = read_worklog(document)

    def notes(found: list[TextBlock]) -> list[Symbol]:
        return [
            Symbol(
                shorten(n.title, 100) or "(empty)",
                SymbolKind.ENTRY,
                document.block_span(n.line, n.stop),
            )
            for n in found
        ]

    children = {
        template.PARTS: [
            Symbol(
                f"Part {p.id}: {p.name}",
                SymbolKind.TASK,
                document.line_span(p.line),
                p.written_status,
                retired=p.status == template.DROPPED,
            )
            for p in log.parts
        ],
        template.ITEMS: [
            Symbol(
                f"Item #{i.id}: {i.name}",
                SymbolKind.PROBLEM,
                document.line_span(i.line),
                i.text("Blocks") and f"blocks {i.text('Blocks')}",
            )
            for i in log.items
        ],
        template.RULES: notes(log.rules),
        template.LIMITS: notes(log.limits),
        template.DECISIONS: notes(log.decisions),
    }
    for name, section in log.sections.items():
        span = document.block_span(section.heading.line, max(section.stop, section.heading.body))
        detail = log.progress if name == template.PARTS else ""
        yield Symbol(name, SymbolKind.SECTION, span, detail, children.get(name, ()))
