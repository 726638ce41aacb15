"""Giving each kind of file the rules and actions that need the history."""

from collections.abc import Iterator
from dataclasses import replace

from worklog_lsp.dead_ends import entry_rules, lifting
from worklog_lsp.formats import history
from worklog_lsp.formats.common.kind import FileKind
from worklog_lsp.formats.history.pending_files import over_the_history
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action
from worklog_lsp.text.document import Span
from worklog_lsp.workflows import related, to_log
from worklog_lsp.workflows.passages import PASSAGES


def connected(kind: FileKind) -> FileKind:
    proposals, passages = related.PROPOSALS.get(kind), PASSAGES.get(kind)

    def actions(source: Source, span: Span) -> Iterator[Action]:
        yield from kind.actions(source, span)
        if proposals:
            yield from related.actions(source, span, proposals)
        if passages:
            yield from to_log.actions(source, span, passages)

    rules = [*kind.rules, *(related.rules(proposals) if proposals else ())]
    if kind is history.LOG:
        rules += [*entry_rules.RULES, *lifting.RULES]
        return over_the_history(replace(kind, actions=actions, rules=rules))
    return replace(kind, actions=actions, rules=rules)
