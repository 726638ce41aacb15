"""A document's headings, list items and paragraphs, as markdown-it-py sees them.

The parser gives only lines. All text is read from the raw lines, which it would alter.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.text.blocks import Block, scan_blocks
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.parsing import MAX_NESTING_COLUMN, parse
from worklog_lsp.text.patterns import lazy_pattern

_LIST_PREFIX = lazy_pattern(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])(?:[ \t]++|$))++")
_QUOTE = lazy_pattern(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)*+>")
_MARKER = lazy_pattern(r"\s*([-*+]|\d{1,9}[.)])\s*")
_HASHES = lazy_pattern(r"\s*(?:#{1,6}(?:\s+|$))?")
_CODE_SPAN = lazy_pattern(r"(?<![`\\])(`++)(.+?)(?<!`)\1(?!`)")
_FRONT_MATTER_KEY = lazy_pattern(r"[\w-]+\s*:")
_ODD_SPACES = lazy_pattern("[\u00a0\u2007\u202f\u3000]")


class Heading(NamedTuple):
    level: int
    text: str
    span: Span
    #: The first line below the heading, and the first line after its section.
    body: int
    stop: int

    @property
    def line(self) -> int:
        return self.span.line


class ListItem(NamedTuple):
    line: int
    #: The line after the item's first paragraph, and the line after all that it holds.
    text_stop: int
    stop: int
    depth: int
    marker: str
    column: int
    text: str


class Structure(NamedTuple):
    headings: list[Heading]
    items: list[ListItem]
    #: Paragraphs other than the first one of a list item.
    paragraphs: list[Block]
    quotes: list[Block]
    too_deep: list[int]
    #: Lines that hold no prose, indented code and front matter among them.
    hidden: set[int]

    def heading_above(self, line: int) -> Heading | None:
        index = bisect_right(self.headings, line, key=lambda heading: heading.line)
        return self.headings[index - 1] if index else None

    def items_in(self, start: int, stop: int) -> list[ListItem]:
        first, last = (
            bisect_right(self.items, line - 1, key=lambda item: item.line) for line in (start, stop)
        )
        return self.items[first:last]


def front_matter(document: Document) -> Block | None:
    """The lines from the opening `---` to the closing one."""
    lines = document.lines
    if lines[0].strip() != "---":
        return None
    closing = next((n for n in range(1, len(lines)) if lines[n].strip() in ("---", "...")), 0)
    has_keys = any(_FRONT_MATTER_KEY.match(line) for line in lines[1:closing])
    return Block(0, closing + 1) if has_keys else None


@memoized
def read_structure(document: Document) -> Structure:
    hidden = scan_blocks(document).hidden | set(range(*(front_matter(document) or (0, 0))))
    structure = Structure([], [], [], [], [], hidden)
    found: list[tuple[int, int, int]] = []
    for kind, start, stop, level, text_stop in parse(document, _masked_lines(document, structure)):
        if kind == "heading":
            found.append((level, start, stop))
        elif kind == "item":
            structure.items.append(_item(document, start, text_stop, stop, level))
        elif kind == "paragraph":
            structure.paragraphs.append(Block(start, stop))
        else:
            hidden.update(range(start, stop))
    structure.headings.extend(_headings(document, found))
    return structure


def _masked_lines(document: Document, structure: Structure) -> list[str]:
    """The lines without what misleads the parser or makes it quadratic, as quotes can."""
    lines = []
    for number, raw in enumerate(document.lines):
        line = "" if number in structure.hidden else _ODD_SPACES.sub(" ", raw)
        prefix = _LIST_PREFIX.match(line)
        if prefix and len(prefix[0].rstrip().expandtabs(4)) > MAX_NESTING_COLUMN:
            structure.too_deep.append(number)
            line = ""
        elif not prefix and (quote := _QUOTE.match(line)):
            quotes = structure.quotes
            start = quotes.pop().start if quotes and quotes[-1].stop == number else number
            quotes.append(Block(start, number + 1))
            line = line[: quote.end() - 1] + "___"
        lines.append(line)
    return lines


def _item(document: Document, start: int, text_stop: int, stop: int, depth: int) -> ListItem:
    marker = _MARKER.match(document.lines[start])
    column = marker.end() if marker else 0
    text = joined([document.lines[start][column:], *document.lines[start + 1 : text_stop]])
    # The parser saw blank lines in place of code, and so could not end the item there.
    indent, hidden = marker.start(1) if marker else 0, scan_blocks(document).hidden
    for number in range(text_stop, stop):
        if number in hidden and document.lines[number][: indent + 1].strip():
            stop = number
            break
    stop = max(document.content_end(start, stop), start + 1)
    return ListItem(start, text_stop, stop, depth, marker[1] if marker else "", column, text)


def _headings(document: Document, found: list[tuple[int, int, int]]) -> list[Heading]:
    headings = []
    next_at_level = [document.line_count] * 7
    for level, start, body in reversed(found):
        line = document.lines[start].rstrip()
        hashes = _HASHES.match(line)
        column = hashes.end() if hashes else 0
        text = line[column:]
        if text.rstrip("#").endswith(" "):
            text = text.rstrip("#").rstrip()
        span = Span.on(start, column, column + len(text))
        headings.append(Heading(level, text, span, body, min(next_at_level[: level + 1])))
        next_at_level[level] = start
    return headings[::-1]


def joined(lines: list[str] | tuple[str, ...]) -> str:
    """Wrapped lines as the one line that they read as."""
    return " ".join(filter(None, map(str.strip, lines)))


def code_spans(text: str) -> Iterator[re.Match[str]]:
    """Backticked spans; group 2 is the code."""
    return _CODE_SPAN.finditer(text)


def without_code(text: str) -> str:
    """The text with its code spans blanked, each column where it was."""
    return _CODE_SPAN.sub(lambda span: "_" * len(span[0]), text) if "`" in text else text


@lru_cache(maxsize=1024)
def heading_key(text: str) -> str:
    """A heading's words, whatever their case, punctuation and emphasis."""
    return " ".join(re.findall(r"[^\W_]+", re.sub("['’‘`]", "", text).casefold()))
