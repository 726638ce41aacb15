"""Running markdown-it-py on a document in pieces, so that an edit parses only its own piece."""

from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING, Literal
from zlib import crc32

from worklog_lsp.text.document import Document
from worklog_lsp.text.patterns import lazy_pattern

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

#: List items that start further right than this are not read: about 40 levels.
MAX_NESTING_COLUMN = 80

#: Its kind, its lines, its level or depth, and the line after an item's first paragraph.
Parsed = tuple[Literal["heading", "item", "paragraph", "code"], int, int, int, int]

# At the margin, these end whatever came before, and are read the same without it.
_FRESH_START = lazy_pattern(r"(?:#{1,6}|[-*+]) \S")
_BULLETS_IN_A_PIECE = 16


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_NESTING_COLUMN, "html": False})
    return parser.disable(["inline", "text_join", "reference", "blockquote", "fence"])


def parse(document: Document, lines: list[str]) -> Iterator[Parsed]:
    """`lines` are the document's, as the parser should see them."""
    earlier = document.edited_range.memo.get(parse, {}) if document.edited_range else {}
    pieces: dict[str, list[Parsed]] = document.memo.setdefault(parse, {})
    for first, last in pairwise([0, *_cuts(lines), len(lines)]):
        text = "\n".join(lines[first:last]) + "\n"
        pieces[text] = pieces.get(text) or earlier.get(text) or _parsed(text)
        for kind, start, stop, level, text_stop in pieces[text]:
            yield kind, first + start, first + stop, level, first + text_stop


def _cuts(lines: list[str]) -> list[int]:
    """A line's own text decides, so that an edit moves no other cut."""
    return [
        number
        for number, line in enumerate(lines)
        if number and _FRESH_START.match(line)
        if line[0] == "#" or not crc32(line.encode(errors="replace")) % _BULLETS_IN_A_PIECE
    ]


@lru_cache(maxsize=128)
def _parsed(text: str) -> list[Parsed]:
    """A file shares most pieces with its committed text, and some with others of its template."""
    return [*_parse_piece(text)]


def _parse_piece(text: str) -> Iterator[Parsed]:
    tokens = _parser().parse(text)
    for index, token in enumerate(tokens):
        if token.map is None:
            continue
        start, stop = token.map
        if token.type == "heading_open" and token.level == 0:
            yield "heading", start, stop, int(token.tag[1]), stop
        elif token.type == "list_item_open":
            first = tokens[index + 1]
            text_stop = first.map[1] if first.map and first.type == "paragraph_open" else start + 1
            yield "item", start, stop, token.level // 2, text_stop
        elif token.type == "paragraph_open" and tokens[index - 1].type != "list_item_open":
            yield "paragraph", start, stop, 0, stop
        elif token.type == "code_block":
            yield "code", start, stop, 0, stop
