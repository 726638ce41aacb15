"""Work logs: one file in `docs/worklogs/` for each piece of work that has several parts."""

from worklog_lsp.formats.kind import FileKind
from worklog_lsp.formats.worklog import (
    actions,
    completions,
    decision_rules,
    document_rules,
    files,
    identity_rules,
    navigation,
    table_rules,
)
from worklog_lsp.formats.worklog.reader import has_mark, read_worklog
from worklog_lsp.project.workspace import Source
from worklog_lsp.results import Finding
from worklog_lsp.text.blocks import scan_blocks

_OF_LINE_ONE = {"status-line-malformed", "status-line-misplaced", "file-name-invalid"}
_OF_ANY_FILE = _OF_LINE_ONE | {
    "worklog-symlink",
    "encoding-not-utf8",
    "file-too-large",
    "file-unreadable",
}
_OF_ABSENCE = {
    "next-item-missing",
    "table-malformed",
    "part-unknown",
    "dropped-part-undecided",
    "decision-rewritten",
    "ready-to-close",
}


def _review(source: Source, findings: list[Finding]) -> list[Finding]:
    if files.link_in(source.project, source.path):
        findings = [each for each in findings if each.code != "file-unreadable"]
    document = source.document
    blocks, log = scan_blocks(document), read_worklog(document)
    # A status line without its `-->` hides the lines below it, which is no fault of theirs.
    runs_on = log.status.is_marked and any(
        start == 0 and stop > 1 for start, stop in blocks.comments
    )
    if not has_mark(document) or runs_on or (log.status.is_marked and 0 in blocks.unclosed):
        return [each for each in findings if each.code in _OF_ANY_FILE]
    if blocks.unclosed:
        # What seems to be absent may only have been swallowed.
        findings = [each for each in findings if each.code not in _OF_ABSENCE]
    if log.is_closed:
        return [each for each in findings if each.severity.fails or each.code == "slug-mismatch"]
    return findings


WORKLOG = FileKind(
    name="work log",
    owns=files.owns,
    find=files.find,
    rules=[*identity_rules.RULES, *document_rules.RULES, *table_rules.RULES, *decision_rules.RULES],
    recognises=files.recognises,
    review=_review,
    write_ban=files.write_ban,
    completions=completions.completions,
    target=navigation.target,
    actions=actions.actions,
    symbols=navigation.symbols,
    lenses=actions.lenses,
)
KINDS = (WORKLOG,)
