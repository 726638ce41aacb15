"""Findings in each of the output formats."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from worklog_lsp import __version__, analysis
from worklog_lsp.analysis import Result, shown
from worklog_lsp.cli.terminal import styled, write
from worklog_lsp.results import Report, Safety, Severity
from worklog_lsp.text.counting import counted
from worklog_lsp.text.escape import as_code, listed, printable, shorten, some
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.text.tables import display_width

_Style = dict[str, Any]
_STYLES: list[_Style] = [{"fg": "red"}, {"fg": "yellow"}, {"fg": "blue"}, {"dim": True}]
_SOURCE_WIDTH = 140
#: GitHub drops any further ones of a step.
_MOST_NOTICES = 10


def from_repository(path: Path) -> str:
    """GitHub reads a path from the top of the repository, whatever folder the command ran in."""
    tops = filter(None, map(analysis.repository_top, (os.getcwd(), str(path.parent))))
    top = next((top for top in map(os.path.realpath, tops) if path.is_relative_to(top)), None)
    return path.relative_to(top).as_posix() if top else shown(path)


def annotation(level: str, path: Path, message: str, **properties: object) -> str:
    def data(text: str) -> str:
        text = without_secrets(text)
        return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    values = {"file": from_repository(path), **properties}
    escaped = (
        f"{name}={data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in values.items()
    )
    return f"::{level} {','.join(escaped)}::{data(message)}"


def as_github(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        finding, (line, column, end_line, end_column) = result.finding, result.region
        level = finding.severity.label if finding.severity.fails else "notice"
        # GitHub takes columns only within one line.
        columns = {"col": column, "endColumn": end_column} if line == end_line else {}
        place = {"line": line, "endLine": end_line, **columns, "title": finding.code}
        yield annotation(level, result.file.path, finding.message, **place)


def write_history_notices(report: Report) -> None:
    """Write one notice for each entry, at its first file. The step's summary lists them all."""
    by_entry: dict[str, list[dict[str, Any]]] = {}
    for mention in cast("list[dict[str, Any]]", report.data):
        place = f"{from_repository(mention['file'])}:{mention['line']}"
        by_entry.setdefault(place, []).append(mention)
    rows = ["## From the project's history", ""]
    for number, (place, (first, *others)) in enumerate(by_entry.items()):
        opening = f"{first['first_date'] or 'undated'} {first['type']}: {first['headline']}"
        names = [from_repository(mention["path"]) for mention in (first, *others)]
        details = " ".join(filter(None, [first["outcome"], f"({place})"]))
        if number < _MOST_NOTICES:
            message = f"{opening}\n{details}" + (f"\nConcerns {some(names)}." if others else "")
            title = f"From the project's history: {first['type']}"
            write(annotation("notice", first["path"], message, line=1, title=title))
        # Outside code, GitHub would act on addresses, `@names`, `:emoji:` and `$`.
        rows += [f"- {as_code(opening)}", f"  - {as_code(shorten(details, 1000))}"]
        rows += [f"  - Concerns {some([*map(as_code, names)], 20)}."]
    if len(by_entry) > _MOST_NOTICES:
        write(f"The step's summary lists {len(by_entry) - _MOST_NOTICES} more.")
    if by_entry and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        with open(path, "a", encoding="utf-8", errors="replace") as file:
            file.write("\n".join([*rows, "", ""]))


def as_sarif(results: Sequence[Result]) -> dict[str, Any]:
    def level(severity: Severity) -> str:
        return severity.label if severity.fails else "note"

    def message(text: str) -> dict[str, str]:
        # Brackets would start a link, and braces a placeholder.
        for plain, escaped in zip("\\[]{}", ("\\\\", "\\[", "\\]", "{{", "}}"), strict=True):
            text = text.replace(plain, escaped)
        return {"text": text}

    def described(rule: analysis.Rule) -> dict[str, Any]:
        return {
            "id": rule.code,
            "shortDescription": message(rule.summary),
            "fullDescription": message(rule.why),
            "help": message(f"{rule.why} Fix: {rule.fix or 'by hand.'}"),
            "defaultConfiguration": {"level": level(rule.severity)},
        }

    def located(result: Result) -> dict[str, Any]:
        uri = quote(from_repository(result.file.path), errors="surrogateescape")
        region = zip(
            ("startLine", "startColumn", "endLine", "endColumn"), result.region, strict=True
        )
        return {"artifactLocation": {"uri": uri}, "region": dict(region)}

    codes = sorted({result.finding.code for result in results})
    rules = [described(analysis.RULES[code]) for code in codes]
    found = [
        {
            "ruleId": result.finding.code,
            "ruleIndex": codes.index(result.finding.code),
            "level": level(result.finding.severity),
            "message": message(result.finding.message),
            "locations": [{"physicalLocation": located(result)}],
        }
        for result in results
    ]
    driver = {"name": "worklog-lsp", "version": __version__, "rules": rules}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "columnKind": "unicodeCodePoints", "results": found}],
    }


def as_text(results: Sequence[Result]) -> Iterator[str]:
    for index, result in enumerate(results):
        finding, (line, column, *_) = result.finding, result.region
        colour = _STYLES[finding.severity - 1]
        label = styled(f"{finding.severity.label}[{finding.code}]", bold=True, **colour)
        yield (
            f"{styled(f'{shown(result.file.path)}:{line}:{column}:', bold=True)} {label} "
            f"{printable(finding.message)}"
        )
        # A hint is a nudge, and gets one line.
        if finding.severity is not Severity.HINT:
            yield from _excerpt(result, colour)
            yield ""
        elif index + 1 == len(results) or results[index + 1].finding.severity is not Severity.HINT:
            yield ""


@lru_cache(maxsize=1)
def _whole_line(text: str) -> str:
    """The line with its secrets hidden.

    This comes before the line is cut, since a piece of a secret would not be recognised. It is
    cached because a minified line may have many findings.
    """
    return without_secrets(text, keep_columns=True)


def _excerpt(result: Result, colour: _Style) -> Iterator[str]:
    span = result.finding.span
    text = _whole_line(result.file.document.lines[span.line])
    end = span.end_column if span.end_line == span.line else len(text)
    start = 0 if len(text) <= _SOURCE_WIDTH else max(span.column - _SOURCE_WIDTH // 3, 0)
    stop = start + _SOURCE_WIDTH
    before = ("…" if start else "") + text[start : span.column]
    marked = text[span.column : min(end, stop)]
    after = text[end:stop] + ("…" if len(text) > stop else "")
    before, marked, after = (
        printable(part).replace("\t", "    ") for part in (before, marked, after)
    )
    number = str(span.line + 1)
    margin = " " * len(number)
    yield f"  {styled(number + ' |', fg='blue')} {before}{marked}{after}".rstrip()
    carets = styled("^" * max(display_width(marked), 1), bold=True, **colour)
    yield f"  {styled(margin + ' |', fg='blue')} {' ' * display_width(before)}{carets}"
    if fixes := result.finding.fixes:
        yield (
            f"  {styled(margin + ' =', fg='blue')} fix ({fixes[0].safety}): "
            f"{styled(fixes[0].title)}"
        )


def summary(results: Sequence[Result], files: int, fixed: int) -> Iterator[str]:
    severities = Counter(result.finding.severity for result in results)
    nouns = {Severity.INFORMATION: "note"}
    counts = [counted(severities[s], nouns.get(s, s.label)) for s in Severity if severities[s]]
    if fixed:
        yield f"Applied {counted(fixed, 'fix', 'fixes')}."
    if not files:
        yield "No work logs, history, worksheets or plans were found."
    else:
        yield f"Checked {counted(files, 'file')}: {listed(counts) or 'all is well'}."
    fixes = Counter(result.finding.fix for result in results)
    ways = {Safety.SAFE: "--fix", Safety.UNSAFE: "--fix --unsafe-fixes"}
    if offers := [
        f"{fixes[safety]} with `{flags}`" for safety, flags in ways.items() if fixes[safety]
    ]:
        yield f"Fixable: {', and '.join(offers)}."
