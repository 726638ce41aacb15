"""What an editor asks about a file, besides its findings."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import NamedTuple

from worklog_lsp.analysis.catalogue import RULES
from worklog_lsp.analysis.checking import has_faults
from worklog_lsp.analysis.files import File
from worklog_lsp.analysis.fixing import fix_all
from worklog_lsp.formats.common.fixes import edit_fix
from worklog_lsp.results import (
    Action,
    Completion,
    Finding,
    HoverTarget,
    Lens,
    LineHint,
    Link,
    Safety,
    Symbol,
)
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Edit, Position, Span
from worklog_lsp.text.edits import insert_block, insert_lines
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.redactions import redacting
from worklog_lsp.text.secrets import find_secrets, without_secrets

_MOST_COMPLETIONS = 1000
_MOST_FINDINGS_WITH_ACTIONS = 20


class Offer(NamedTuple):
    id: str
    action: Action
    #: The findings that it settles; none for an operation.
    findings: tuple[Finding, ...] = ()
    is_fix_all: bool = False


def _is_prose(file: File, line: int) -> bool:
    if not file.kind.is_markdown:
        return True
    blocks = scan_blocks(file.document)
    in_fence = any(start <= line < stop for start, stop in blocks.fences)
    return file.source.content.readable and not in_fence and line not in blocks.overlong


def completions(file: File, position: Position) -> list[Completion]:
    if not _is_prose(file, position.line):
        return []
    return [*islice(file.kind.completions(file.source, position), _MOST_COMPLETIONS)]


def target(file: File, position: Position) -> HoverTarget | None:
    return file.kind.target(file.source, position) if _is_prose(file, position.line) else None


def symbols(file: File) -> list[Symbol]:
    found = [*file.kind.symbols(file.source)] if file.source.content.readable else []
    return [*map(_covered, found)] if found and any(find_secrets(file.document)) else found


def _covered(symbol: Symbol) -> Symbol:
    name, detail = without_secrets(symbol.name), without_secrets(symbol.detail)
    return symbol._replace(name=name, detail=detail, children=[*map(_covered, symbol.children)])


def links(file: File) -> list[Link]:
    return [*file.kind.links(file.source)] if file.source.content.readable else []


def marks(file: File, within: Span | None = None) -> list[LineHint]:
    span = within or Span(0, 0, *file.document.end)
    return [*file.kind.marks(file.source, span)] if file.source.content.readable else []


def lenses(file: File, within: Span | None = None) -> list[Lens]:
    found = [] if file.source.content.fault else [*file.kind.lenses(file.source)]
    if within:
        return [lens for lens in found if within.shares_line(Span.at(lens.line))]
    if any(lens.title_if_faulty for lens in found) and has_faults(file):
        return [lens._replace(title=lens.title_if_faulty or lens.title) for lens in found]
    return found


def offers(file: File, span: Span, findings: list[Finding]) -> list[Offer]:
    """The actions for a place: fixes first, then operations, then ways to ignore a finding."""
    if file.source.content.fault:
        return []
    here = sorted(
        (finding for finding in findings if finding.span.shares_line(span)),
        key=lambda finding: (finding.severity, not finding.span.contains(span.start)),
    )[:_MOST_FINDINGS_WITH_ACTIONS]
    # Beside an error or a warning, a nudge's actions must not bury the fix.
    urgent = [finding for finding in here if finding.severity.fails] or here
    operations = [
        *file.kind.actions(file.source, span),
        *(lens.action for lens in lenses(file, span)),
    ]
    found = [offer for finding in urgent for offer in _offers_for(finding, finding.fixes, "fix")]
    nudges = (
        o for finding in here[len(urgent) :] for o in _offers_for(finding, finding.fixes, "fix")
    )
    found += [offer._replace(findings=()) for offer in nudges]
    found += [Offer(action.id, action) for action in operations]
    if file.kind.is_markdown and (edits := redacting(file.document, span)):
        found.append(Offer("redact", edit_fix("Redact the selection", Safety.MANUAL, *edits)))
    if not file.kind.write_refusal(file.source):
        found += [
            o
            for finding in urgent
            for o in _offers_for(finding, _ignoring(file, finding), "ignore")
        ]
    if any(finding.fix is Safety.SAFE for finding in findings):
        title = "Apply all safe fixes in this file"
        action = Action(title, Safety.SAFE, lambda: fix_all(file.project, [file.path])[0])
        found.append(Offer("fix-all", action, is_fix_all=True))
    return [*_distinct(found)]


def _distinct(offers: list[Offer]) -> Iterator[Offer]:
    """Each once. Two that read alike and mend different lines say which."""
    lines: dict[str, set[int | None]] = {}
    ids: set[str] = set()
    for offer in (offer for offer in offers if offer.id not in ids):
        ids.add(offer.id)
        title, line = offer.action.title, next((f.span.line for f in offer.findings), None)
        seen = lines.setdefault(title, set())
        if not seen:
            yield offer
        elif line is not None and line not in seen and None not in seen:
            yield offer._replace(action=replace(offer.action, title=f"{title} (line {line + 1})"))
        seen.add(line)


def _offers_for(finding: Finding, actions: Iterable[Action], kind: str) -> Iterator[Offer]:
    place = f"{kind}:{finding.code}:{finding.span.line}:{finding.span.column}"
    return (
        Offer(action.id or f"{place}:{n}", action, (finding,)) for n, action in enumerate(actions)
    )


def _ignoring(file: File, finding: Finding) -> Iterator[Action]:
    if RULES[finding.code].no_ignore_action:
        return
    line = file.kind.block_at(file.source, finding.span.line).start
    top = _top(file)
    if line >= top and line not in scan_blocks(file.document).hidden:
        yield Action(
            f"Ignore {finding.code} here",
            Safety.MANUAL,
            partial(_ignore_block, file, line, finding.code),
            f"ignore:{finding.code}:{line}",
        )
    comment = [f"<!-- worklog-ignore-file: {finding.code} -->"]
    yield Action(
        f"Ignore {finding.code} in this file",
        Safety.MANUAL,
        lambda: [insert_block(file.document, top, comment)],
        f"ignore:{finding.code}",
    )


def _top(file: File) -> int:
    """The first line above which a comment may go: line 1 and front matter stay on top."""
    document = file.document
    if block := front_matter(document):
        return block.stop
    blocks = scan_blocks(document)
    first = next((stop for start, stop in [*blocks.comments, *blocks.fences] if start == 0), 1)
    is_underlined = len(document.lines) > 1 and document.lines[1].startswith(("===", "---"))
    return first + (first == 1 and is_underlined)


def _ignore_block(file: File, line: int, code: str) -> list[Edit]:
    text = file.document.lines[line]
    comment = f"{text[: len(text) - len(text.lstrip())]}<!-- worklog-ignore: {code} -->"
    # Directly under a comment, some Markdown viewers do not see a table.
    insert = insert_block if text.lstrip().startswith("|") else insert_lines
    return [insert(file.document, line, [comment])]
