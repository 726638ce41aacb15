"""Comments that switch a rule off, for one block or for the whole file."""

import re
from typing import NamedTuple

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

IGNORE_COMMENT = lazy_pattern(r"\s*<!--\s*worklog-ignore(-file)?\s*:(.*)-->\s*$", re.IGNORECASE)


class Ignore(NamedTuple):
    line: int
    whole_file: bool
    codes: dict[str, Span]


@memoized
def read_ignores(document: Document) -> list[Ignore]:
    ignores = []
    for line, _ in scan_blocks(document).comments:
        if comment := IGNORE_COMMENT.match(document.lines[line]):
            # What follows ` -- ` or a dash is the writer's reason.
            listed = re.split(r"\s[-–—]+\s|[(:]", comment[2])[0]
            start = comment.start(2)
            codes = {
                code[0].lower(): Span.on(line, start + code.start(), start + code.end())
                for code in re.finditer(r"[^\s,]+", listed)
            }
            ignores.append(Ignore(line, bool(comment[1]), codes))
    return ignores


def ignored_at(document: Document) -> dict[int, set[str]]:
    """The codes that are switched off for the block on each line: the next that has content."""
    found: dict[int, set[str]] = {}
    target = -1
    for ignore in read_ignores(document):
        if ignore.line > target:
            target = ignore.line + 1
            while target < len(document.lines) and _is_passed_over(document.lines[target]):
                target += 1
        if not ignore.whole_file and target < len(document.lines):
            found.setdefault(target, set()).update(ignore.codes)
    return found


def _is_passed_over(line: str) -> bool:
    return not line.strip() or IGNORE_COMMENT.match(line) is not None
