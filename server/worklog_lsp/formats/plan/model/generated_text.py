"""Telling what was generated between a doc's markers from what a person has written there."""

import re
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from textwrap import wrap
from typing import NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.blocks import Block, scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.patterns import lazy_pattern

_RECORD = "<!-- generated:checksums"
_BLOCK_START = lazy_pattern(r"\s*(?:[-*+]\s|\d+[.)]\s|#|\|)")
# Formatters change these, and so does the fix for a plan that has moved.
_FORM = lazy_pattern(r"^[\s>]*(?:\d+[.)]\s|[-*+]\s|#+)?|\]\([^)]*\)|(?<=`{3})\w+$|[<>\\]")


class Passage(NamedTuple):
    """A paragraph, bullet, heading, table row, fence or comment."""

    line: int
    lines: list[str]

    @property
    def checksum(self) -> str:
        text = words.key(" ".join(_FORM.sub("", line) for line in self.lines))
        return sha256(text.encode(errors="replace")).hexdigest()[:6]


def _blocks(document: Document, start: int, stop: int) -> Iterator[Block]:
    scan, lines = scan_blocks(document), document.lines
    whole = dict([*scan.fences, *scan.comments])
    while start < stop:
        ends = (
            n
            for n in range(start + 1, stop)
            if n in whole or not lines[n].strip() or _BLOCK_START.match(lines[n])
        )
        is_single = not lines[start].strip() or lines[start].lstrip().startswith(("#", "|"))
        end = min(whole.get(start) or (start + 1 if is_single else next(ends, stop)), stop)
        yield Block(start, end)
        start = end


def passages(document: Document, start: int, stop: int) -> list[Passage]:
    found = (Passage(a, document.lines[a:b]) for a, b in _blocks(document, start, stop))
    return [
        each
        for each in found
        if re.search(r"\w", "".join(each.lines)) and not each.lines[0].startswith(_RECORD)
    ]


def checksums(lines: Sequence[str]) -> list[str]:
    return [each.checksum for each in passages(Document([*lines], []), 0, len(lines))]


def record(sums: Iterable[str]) -> list[str]:
    return [_RECORD, *wrap(" ".join(sums), 98), "-->"]


def record_lines(document: Document) -> range:
    """The comment that holds the checksums. A doc from before version 0.3 has none."""
    comments = scan_blocks(document).comments
    return next(
        (range(*c) for c in comments if document.lines[c.start].startswith(_RECORD)), range(0)
    )
