"""Telling what was generated between a doc's markers from what a person has written there."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from textwrap import dedent, wrap
from typing import NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.blocks import Block, scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.normalizing import normalized_heading, normalized_lines, unwrapped
from worklog_lsp.text.patterns import lazy_pattern

_RECORD = "<!-- generated:checksums"
_BLOCK_START = lazy_pattern(r"\s*(?:[-*+]\s|\d+[.)]\s|#|\|)")
#: The fix for a plan that has moved changes this address.
_PLAN_ADDRESS = lazy_pattern(r"(\*\*Plan:?\*\*:? ?\[[^\]]*\])\(.*?\)(?=$| \*\*Type)")
#: The checksums of version 0.3 are shorter, and leave these and all punctuation out.
_OLD_LENGTH = 6
_OLD_FORM = lazy_pattern(r"^[\s>]*(?:\d+[.)]\s|[-*+]\s|#+)?|\]\([^)]*\)|(?<=`{3})\w+$|[<>\\]")


class Passage(NamedTuple):
    """A paragraph, bullet, heading, table row, fence or comment."""

    line: int
    lines: list[str]

    @property
    def checksum(self) -> str:
        """The same for two texts that differ only in what a formatter changes."""
        # By itself, a nested bullet would read as code, and a row of a table as prose.
        lines = dedent("\n".join(self.lines)).split("\n")
        lines += ["| - |"] if lines[0].startswith("|") else []
        is_heading = lines[0].startswith("#")
        text = unwrapped(filter(None, normalized_lines(lines)))
        text = (
            normalized_heading(text.lstrip("# ")) if is_heading else _PLAN_ADDRESS.sub(r"\1", text)
        )
        return sha256(text.encode(errors="replace")).hexdigest()[:8]

    @property
    def old_checksum(self) -> str:
        text = words.key(" ".join(_OLD_FORM.sub("", line) for line in self.lines))
        return sha256(text.encode(errors="replace")).hexdigest()[:_OLD_LENGTH]

    def checksum_like(self, recorded: str) -> str:
        return self.old_checksum if len(recorded) == _OLD_LENGTH else self.checksum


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
        passage
        for passage in found
        if re.search(r"\w", "".join(passage.lines)) and not passage.lines[0].startswith(_RECORD)
    ]


def passages_in(lines: Sequence[str]) -> list[Passage]:
    return passages(Document([*lines], []), 0, len(lines))


def checksums(lines: Sequence[str]) -> list[str]:
    return [passage.checksum for passage in passages_in(lines)]


def record(sums: Iterable[str]) -> list[str]:
    return [_RECORD, *wrap(" ".join(sums), 98), "-->"]


def record_lines(document: Document) -> range:
    """The comment that holds the checksums. A doc from before version 0.3 has none."""
    comments = scan_blocks(document).comments
    return next(
        (range(*c) for c in comments if document.lines[c.start].startswith(_RECORD)), range(0)
    )


class HandEdits(NamedTuple):
    """What a person has done between a doc's markers, as far as a refresh would undo it."""

    written: list[Passage]
    #: These are passages of the new text.
    deleted: list[Passage]
    is_reordered: bool = False


def hand_edits(document: Document, start: int, stop: int, new_lines: Sequence[str]) -> HandEdits:
    present, new = passages(document, start, stop), passages_in(new_lines)
    comment = " ".join(document.lines[number] for number in record_lines(document))
    recorded = re.findall(r"\b[0-9a-f]{6,8}\b", comment)
    model = next(iter(recorded), "")
    then, now = ([passage.checksum_like(model) for passage in side] for side in (present, new))
    unchanged = {passage.checksum for passage in new}
    # Where only an old checksum agrees with the new text's, a sign or an address differs.
    generated = {*recorded} - {*now}
    written = [
        passage
        for passage, checksum in zip(present, then, strict=True)
        if passage.checksum not in unchanged and checksum not in generated
    ]
    # A passage that was changed is missing too, so only those beyond that number count.
    missing = Counter(recorded) - Counter(then)
    deleted = [passage for passage, checksum in zip(new, now, strict=True) if checksum in missing]
    is_reordered = sorted(then) == sorted(recorded) and then not in (recorded, now)
    return HandEdits(written, deleted if missing.total() > len(written) else [], is_reordered)
