"""Cutting a LOG into its entries by a line scan, which is far faster than parsing it."""

from worklog_lsp.formats.history.heading import mid_line_starts, read_heading, starts_entry
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, line_finder
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import key

#: The line and column at which an entry starts, and its lines.
Chunk = tuple[int, int, tuple[str, ...]]
#: A line, a column, and whether an entry begins there or only ends.
_Cut = tuple[int, int, bool]

_GROUP_HEADING = lazy_pattern(r"#{1,3}(?:\s|$)")


def _without_citations(lines: list[str], cuts: list[_Cut]) -> list[_Cut]:
    """After a space, a heading that another entry has is a sentence that cites that entry."""

    def opening(number: int, column: int) -> tuple[object, str]:
        heading = read_heading(lines[number][column : column + 200])
        return heading.day, key(heading.headline)[:6]

    known = {opening(number, 0) for number, column, _ in cuts if not column}
    return [
        (number, column, is_entry)
        for number, column, is_entry in cuts
        if not (column and lines[number][column - 1].isspace() and opening(number, column) in known)
    ]


@line_finder
def mid_line_suspects(lines: list[str]) -> list[int]:
    return [n for n, line in enumerate(lines) if "#" in line and "####" in line.lstrip("# ")]


def split_entries(document: Document, first: int = 0, last: int | None = None) -> list[Chunk]:
    """The entries between two lines, at each of which one must begin."""
    lines = document.lines
    hidden, last = scan_blocks(document).hidden, len(lines) if last is None else last
    suspects = {*mid_line_suspects(document)}
    cuts: list[_Cut] = []
    for number in [
        n for n, line in enumerate(lines[first:last], first) if "#" in line or "|" in line
    ]:
        if number in hidden:
            continue
        line = lines[number]
        if line[:5] == "#### " or starts_entry(line):
            cuts.append((number, 0, True))
        elif _GROUP_HEADING.match(line):
            cuts.append((number, 0, False))
        if number in suspects:
            cuts += [(number, column, True) for column in mid_line_starts(line)]
    if suspects:
        cuts = _without_citations(lines, cuts)
    chunks = []
    ends = [*cuts[1:], (last, 0, False)]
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
