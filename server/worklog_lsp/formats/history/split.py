"""Cutting a LOG into its entries by a line scan, which is far faster than parsing it."""

import re

from worklog_lsp.formats.history.heading import mid_line_starts, starts_entry
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document

#: The line and column at which an entry starts, and its lines.
Chunk = tuple[int, int, tuple[str, ...]]

_GROUP_HEADING = re.compile(r"#{1,3}\s")


def split_entries(document: Document) -> list[Chunk]:
    lines = document.lines
    hidden = scan_blocks(document).hidden
    # Each cut is a line, a column, and whether an entry begins there or only ends.
    cuts: list[tuple[int, int, bool]] = []
    for number in [n for n, line in enumerate(lines) if "#" in line or "|" in line]:
        if number in hidden:
            continue
        line = lines[number]
        if line[:5] == "#### " or starts_entry(line):
            cuts.append((number, 0, True))
        elif _GROUP_HEADING.match(line):
            cuts.append((number, 0, False))
        if line.find("####", 4) > 0 or (line[0] != "#" and "####" in line):
            cuts += [(number, column, True) for column in mid_line_starts(line)]
    chunks = []
    ends = [*cuts[1:], (len(lines), 0, False)]
    for (start, column, is_entry), (stop, stop_column, _) in zip(cuts, ends, strict=False):
        if not is_entry:
            continue
        text = lines[start:stop]
        if stop_column:
            text.append(lines[stop][:stop_column])
        if column:
            text[0] = text[0][column:]
        chunks.append((start, column, tuple(text)))
    return chunks
