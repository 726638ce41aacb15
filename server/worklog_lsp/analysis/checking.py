"""Running the rules on a file, as its project's settings and its own comments allow."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from worklog_lsp.analysis.catalogue import COMMON_RULES
from worklog_lsp.analysis.files import File
from worklog_lsp.formats.file_rules import FAULT_RULES
from worklog_lsp.formats.ignores import next_content_line, read_ignores
from worklog_lsp.formats.rule import Rule
from worklog_lsp.project.git_view import GitPendingError
from worklog_lsp.results import Finding, Severity
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Span

MOST_FINDINGS = 1000


def findings(file: File, ignore: Collection[str] = ()) -> list[Finding]:
    """In the order of the file. Past the limit, the most severe are kept and one says so."""
    found = all_findings(file, ignore)
    if len(found) <= MOST_FINDINGS:
        return found
    kept = sorted(found, key=lambda each: each.severity)[:MOST_FINDINGS]
    message = f"Only {MOST_FINDINGS:,} of this file's {len(found):,} findings are shown."
    return [Finding("limit-exceeded", Severity.INFORMATION, Span.at(0), message), *_in_order(kept)]


def all_findings(file: File, ignore: Collection[str] = ()) -> list[Finding]:
    source, settings = file.source, file.project.settings
    off = settings.ignored_in(source.relative).union(ignore, *_ignored_in_file(file))
    rules = [*FAULT_RULES]
    if source.content.readable:
        rules += [*file.kind.rules, *COMMON_RULES]
    else:
        rules += [rule for rule in file.kind.rules if rule.code == "worklog-symlink"]
    found = [finding for rule in rules if rule.code not in off for finding in _run(rule, file)]
    found = _with_conflicts_alone(file, found)
    found = _without_ignored_blocks(file, file.kind.review(source, found))
    if found and (source.content.fault or file.kind.write_ban(source)):
        found = [replace(each, fixes=()) for each in found]
    levels = settings.severity
    return _in_order(
        [replace(f, severity=levels[f.code]) if f.code in levels else f for f in found]
    )


def _run(rule: Rule, file: File) -> Iterator[Finding]:
    try:
        problems = list(rule.check(file.source))
    except GitPendingError:
        # The server checks the file again when git has answered.
        return
    for span, message, fixes, related, severity in problems:
        yield Finding(rule.code, severity or rule.severity, span, message, fixes, related)


def _in_order(found: list[Finding]) -> list[Finding]:
    return sorted(found, key=lambda each: (each.span, each.severity, each.code, each.message))


def _ignored_in_file(file: File) -> list[Collection[str]]:
    return [each.codes for each in read_ignores(file.document) if each.whole_file]


def _without_ignored_blocks(file: File, found: list[Finding]) -> list[Finding]:
    ignored: set[tuple[str, int]] = set()
    for ignore in read_ignores(file.document) if found else ():
        if not ignore.whole_file and (line := next_content_line(file.document, ignore.line)):
            stop = file.kind.block_at(file.source, line).stop
            ignored.update((code, number) for code in ignore.codes for number in range(line, stop))
    return [each for each in found if (each.code, each.span.line) not in ignored]


def _with_conflicts_alone(file: File, found: list[Finding]) -> list[Finding]:
    """Between conflict markers everything stands twice, which is one fault and not many."""
    conflicts = {each.markers[0]: each for each in scan_blocks(file.document).conflicts}
    inside = {
        n for each in conflicts.values() for n in range(each.markers[0], each.markers[-1] + 1)
    }
    kept = []
    for finding in found:
        if (
            finding.code == "conflict-marker"
            and (conflict := conflicts[finding.span.line]).complete
        ):
            kept.append(
                replace(finding, fixes=file.kind.conflict_fixes(file.source, conflict.markers))
            )
        elif (
            finding.code in ("conflict-marker", "encoding-not-utf8")
            or finding.span.line not in inside
        ):
            kept.append(finding)
    return kept
