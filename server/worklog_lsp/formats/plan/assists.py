"""What an editor offers in a plan, and in a doc that was generated from one."""

import re
from collections.abc import Iterator

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change, Completion, Lens, Link, Symbol, SymbolKind
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.markdown import code_spans, read_structure

from ..common import completing
from ..common.fixes import MANUAL
from .model.generated_doc import linked_path, read_generated
from .model.plan import VALUES, read_fields, read_plan, read_status
from .operations.write_doc import document_action, eligible_on, refusal_reason
from .queries.completion import is_completed
from .queries.docs import doc_for
from .queries.file_facts import file_rows
from .queries.git_facts import as_path

_KEYS = ("status", "type", "created", "modified")


def completions(source: Source, position: Position) -> Iterator[Completion]:
    lines, typed = source.document.lines, completing.typed(source, position)
    above = [line.strip() for line in lines[: position.line][:100]]
    if above[:1] == ["---"] and "---" not in above[1:] and position.line < 100:
        if field := re.fullmatch(r"(\w+):(\s*)([\w-]*)", typed):
            dated = [str(source.project.today)] if field[1] in ("created", "modified") else []
            span = completing.token(source, position, len(field[3]), r"[\w-]*")
            for value in VALUES.get(field[1], dated):
                yield Completion(value, span, value if field[2] else f" {value}")
        elif re.fullmatch(r"\w*", typed) and not completing.ahead(source, position).strip():
            present = read_fields(source.document)
            span = completing.span_before(position, len(typed))
            for key in (key for key in _KEYS if key not in present):
                yield Completion(key, span, f"{key}: ", continues=True)
    elif (
        typed.count("`") % 2
        and " " not in (begun := typed.rpartition("`")[2])
        and not typed.endswith("``")
    ):
        yield from completing.paths(source, position, begun)
    elif listed := re.fullmatch(r"\s*[-*+]\s+([\w.-]+/[^\s`]*)", typed):
        yield from completing.paths(source, position, listed[1])


def plan_actions(source: Source, _: Span) -> Iterator[Action]:
    if not refusal_reason(source):
        exists = doc_for(source.project, source.path)
        yield document_action(source, "Refresh this plan's doc" if exists else "Document this plan")


def plan_lenses(source: Source) -> list[Lens]:
    day = eligible_on(source) if is_completed(source) else None
    if day and source.project.today < day:
        title, note = f"Can be documented on {day}", f"This plan {refusal_reason(source)}."
        return [Lens(0, title, Action(title, MANUAL, lambda: Change(notes=(note,)), "settling"))]
    actions = plan_actions(source, Span.at(0)) if read_status(source.document) else ()
    return [Lens(0, action.title, action) for action in actions]


def doc_actions(source: Source, _: Span) -> Iterator[Action]:
    doc, path = read_generated(source.document), linked_path(source)
    plan = source.project.readable(path) if path else None
    if doc and doc.is_paired and plan and not refusal_reason(plan):
        yield document_action(plan, "Refresh from the plan", source.path)


def _file_links(source: Source, found: Iterator[tuple[Span, str]]) -> Iterator[Link]:
    project = source.project
    for span, name in found:
        if (
            name
            and project.contains(path := project.root / name)
            and project.exists(path)
            and path.is_file()
        ):
            yield Link(span, path)


def plan_links(source: Source) -> Iterator[Link]:
    hidden = read_structure(source.document).hidden
    tokens = (
        (Span.on(number, *code.span(2)), as_path(code[2]))
        for number, line in enumerate(source.document.lines)
        if number not in hidden
        for code in code_spans(line)
    )
    return _file_links(source, tokens)


def doc_links(source: Source) -> Iterator[Link]:
    return _file_links(source, ((span, path) for _, span, path, _ in file_rows(source)))


def symbols(source: Source) -> Iterator[Symbol]:
    document = source.document
    plan = read_plan(document)
    for section in plan.sections:
        steps = [
            Symbol(
                f"Step {number}: {shorten(step.text, 80)}",
                SymbolKind.TASK,
                document.block_span(step.line, step.stop),
            )
            for number, step in enumerate(plan.steps, 1)
            if section.line < step.line < section.stop
        ]
        span = document.block_span(section.line, max(section.stop, section.body))
        yield Symbol(section.text or "(untitled)", SymbolKind.SECTION, span, children=steps)
