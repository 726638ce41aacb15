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


def next_content_line(document: Document, line: int) -> int | None:
    """The first line below that is neither blank nor another ignore comment."""
    for number in range(line + 1, len(document.lines)):
        text = document.lines[number]
        if text.strip() and not IGNORE_COMMENT.match(text):
            return number
    return None
