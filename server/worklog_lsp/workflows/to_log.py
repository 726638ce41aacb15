"""Carrying a decision or finding into the project's history."""

import re
from collections.abc import Iterator
from functools import partial
from textwrap import dedent

from worklog_lsp.formats.common.fixes import MANUAL
from worklog_lsp.formats.history.model.heading import TYPES
from worklog_lsp.formats.history.operations.init import with_history
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Span
from worklog_lsp.text.markdown import without_code
from worklog_lsp.workflows.adding import add_entry
from worklog_lsp.workflows.passages import Passage, Passages, points_in

_HEADLINE_LENGTH = 120


def promote_to_log(source: Source, passage: Passage, type_: str) -> Change:
    lines, own = source.document.lines, range(passage.start, passage.stop)
    fences = [
        range(*fence) for fence in scan_blocks(source.document).fences if fence.start in own[1:]
    ]
    code = [dedent("\n".join(lines[fence.start : fence.stop])) for fence in fences]
    prose = ["" if any(n in fence for fence in fences) else lines[n] for n in own]
    first, *bullets = points_in(prose) or [""]
    opening = passage.opening.match(first)
    headline = first[opening.end() :] if opening else first
    if len(headline) > _HEADLINE_LENGTH and (
        end := re.search(r"(?<!\.\w)[.;]\s", without_code(headline))
    ):
        headline, bullets = headline[: end.start()], [headline[end.end() :], *bullets]
    files = [source.relative]
    return with_history(
        source.project,
        lambda project: add_entry(
            project, type_, headline, bullets=bullets, files=files, _fences=code
        ),
    )


def actions(source: Source, span: Span, passages: Passages) -> Iterator[Action]:
    for passage in passages(source):
        if passage.start <= span.line < passage.stop:
            # A decision is one. What was found may as well be a failure, or an open question.
            types = [passage.type, *(TYPES if passage.type != "decision" else ())]
            for type_ in dict.fromkeys(types):
                build = partial(promote_to_log, source, passage, type_)
                yield Action(f"Promote to LOG as a {type_}", MANUAL, build, f"to-log:{type_}")
            return
