"""Running the rules on a file, as its project's settings and its own comments allow."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from worklog_lsp.analysis.catalogue import COMMON_RULES, GIT_FAILED, LIMIT_EXCEEDED, RULE_FAILED
from worklog_lsp.analysis.files import File
from worklog_lsp.formats.common.ignores import ignored_at, read_ignores
from worklog_lsp.formats.common.rule import Raised, Rule
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.git_view import GitPendingError
from worklog_lsp.results import Finding, Severity
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import listed, shorten
from worklog_lsp.text.secrets import without_secrets

MOST_FINDINGS = 1000


#: Why git could not answer, by what went unchecked for it.
Unchecked = dict[str, str]


def findings(
    file: File, ignore: Collection[str] = (), unchecked: Unchecked | None = None
) -> list[Finding]:
    """In the order of the file. Past the limit, the most severe are kept and one says so.

    A caller that reports git's failures once for many files collects them in `unchecked`.
    """
    own: Unchecked = {}
    found = all_findings(file, ignore, own if unchecked is None else unchecked)
    found = [*git_failure(file, own, ignore), *found]
    if len(found) <= MOST_FINDINGS:
        return found
    kept = sorted(found, key=lambda finding: finding.severity)[:MOST_FINDINGS]
    message = f"Only {MOST_FINDINGS:,} of this file's {len(found):,} findings are shown."
    return [
        Finding(LIMIT_EXCEEDED.code, LIMIT_EXCEEDED.severity, Span.at(0), message),
        *_in_order(kept),
    ]


def has_faults(file: File) -> bool:
    return any(finding.severity.fails for finding in all_findings(file, (), {}))


def git_failure(file: File, unchecked: Unchecked, ignore: Collection[str] = ()) -> list[Finding]:
    """The one finding that says what was not checked, if anything was not."""
    code, project = GIT_FAILED.code, file.project
    if not unchecked or code in turned_off(file, ignore):
        return []
    reasons = "; ".join([*dict.fromkeys(unchecked.values())][:3])
    severity = project.settings.severity.get(code, GIT_FAILED.severity)
    message = f"Not checked: {listed([*unchecked])}. The cause: {reasons}."
    span = file.document.line_span(0)
    return [Finding(code, Severity.ERROR if project.base else severity, span, message)]


def turned_off(file: File, ignore: Collection[str]) -> frozenset[str]:
    settings = file.project.settings
    optional = (r.code for r in file.kind.rules if r.optional and r.code not in settings.severity)
    return settings.ignored_in(file.source.relative).union(
        ignore, optional, *_ignored_in_file(file)
    )


def all_findings(file: File, ignore: Collection[str], unchecked: Unchecked) -> list[Finding]:
    source, off = file.source, turned_off(file, ignore)
    if not file.kind.is_markdown:
        rules = (rule for rule in file.kind.rules if rule.code not in off)
        return _as_configured(file, [f for rule in rules for f in _run(rule, file, unchecked)])
    raised = [
        (rule, finding)
        for rule in [*file.kind.rules, *COMMON_RULES]
        if rule.code not in off and (source.content.readable or rule.about_the_file)
        for finding in _run(rule, file, unchecked)
    ]
    unconditional = [f for rule, f in raised if rule.unconditional or f.code != rule.code]
    raised = [(rule, f) for rule, f in raised if not rule.unconditional and f.code == rule.code]
    raised = file.kind.review(source, _with_conflicts_alone(file, raised))
    is_sealed = bool(raised) and bool(file.kind.write_refusal(source))
    found = [replace(f, fixes=()) if is_sealed and not r.about_the_name else f for r, f in raised]
    found = _without_ignored_blocks(file, found + unconditional)
    if source.content.fault:
        found = [replace(finding, fixes=()) for finding in found]
    return _as_configured(file, found)


def _as_configured(file: File, found: list[Finding]) -> list[Finding]:
    levels = file.project.settings.severity
    return _in_order(
        [replace(f, severity=levels[f.code]) if f.code in levels else f for f in found]
    )


def _run(rule: Rule, file: File, unchecked: Unchecked) -> Iterator[Finding]:
    try:
        for span, message, fixes, related, own_severity in rule.check(file.source):
            severity = max(own_severity or rule.severity, file.kind.worst)
            yield Finding(rule.code, severity, span, without_secrets(message), fixes, related)
    except GitPendingError:
        # The server checks the file again when git has answered.
        file.project.workspace.waiting_for_git[file.path] = None
    except GitFailedError as failure:
        unchecked.setdefault(f"`{rule.code}`", str(failure))
    except Exception as error:
        message = (
            f"The rule `{rule.code}` crashed, and was not checked: {shorten(repr(error), 200)}"
        )
        yield Finding(RULE_FAILED.code, RULE_FAILED.severity, Span.at(0), message)


def _in_order(found: list[Finding]) -> list[Finding]:
    return sorted(
        found, key=lambda finding: (finding.span, finding.severity, finding.code, finding.message)
    )


def _ignored_in_file(file: File) -> list[Collection[str]]:
    ignores = read_ignores(file.document) if file.kind.is_markdown else ()
    return [comment.codes for comment in ignores if comment.whole_file]


def _without_ignored_blocks(file: File, found: list[Finding]) -> list[Finding]:
    ignored: set[tuple[str, int]] = set()
    for line, codes in ignored_at(file.document).items() if found else ():
        stop = file.kind.block_at(file.source, line).stop
        ignored.update((code, number) for code in codes for number in range(line, stop))
    return [finding for finding in found if (finding.code, finding.span.line) not in ignored]


def _with_conflicts_alone(file: File, raised: list[Raised]) -> list[Raised]:
    """Text between conflict markers stands twice. Report the conflict, and not each duplicate."""
    conflicts = {conflict.markers[0]: conflict for conflict in scan_blocks(file.document).conflicts}
    inside = {
        n
        for conflict in conflicts.values()
        for n in range(conflict.markers[0], conflict.markers[-1] + 1)
    }
    kept = []
    for rule, finding in raised:
        if rule.about_conflicts and (conflict := conflicts[finding.span.line]).complete:
            finding = replace(
                finding, fixes=file.kind.conflict_fixes(file.source, conflict.markers)
            )
        if rule.about_conflicts or rule.about_the_file or finding.span.line not in inside:
            kept.append((rule, finding))
    return kept
