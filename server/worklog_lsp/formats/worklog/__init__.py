"""Work logs: one file in `docs/worklogs/` for each piece of work that has several parts."""

from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.blocks import scan_blocks

from ..common.kind import FileKind
from ..common.rule import Raised
from . import files
from .assists import actions, completions, navigation
from .model.reader import has_mark, read_worklog
from .rules import decisions, identity, sections, tables


def _review(source: Source, raised: list[Raised]) -> list[Raised]:
    if files.link_in(source.project, source.path):
        raised = [(rule, finding) for rule, finding in raised if not rule.stops_the_check]
    document = source.document
    blocks, log = scan_blocks(document), read_worklog(document)
    # A status line without its `-->` hides the lines below it, which is no fault of theirs.
    runs_on = log.status.is_marked and any(
        start == 0 and stop > 1 for start, stop in blocks.comments
    )
    if not has_mark(document) or runs_on or (log.status.is_marked and 0 in blocks.unclosed):
        return [
            (rule, finding)
            for rule, finding in raised
            if rule.about_identity or rule.about_the_file
        ]
    if blocks.unclosed:
        raised = [(rule, finding) for rule, finding in raised if not rule.about_absence]
    if log.is_closed:
        # Nothing will be done about a nudge any more.
        return [(rule, finding) for rule, finding in raised if rule.severity.fails]
    return raised


WORKLOG = FileKind(
    name="work log",
    owns=files.owns,
    find=files.find,
    rules=[*identity.RULES, *sections.RULES, *tables.RULES, *decisions.RULES],
    recognises=files.recognises,
    review=_review,
    write_refusal=files.write_refusal,
    completions=completions.completions,
    target=navigation.target,
    actions=actions.actions,
    symbols=navigation.symbols,
    lenses=actions.lenses,
)
KINDS = (WORKLOG,)
