"""Edits in whole lines. They follow the document's line ends and keep its final newline."""

from collections.abc import Sequence

from worklog_lsp.text.document import Document, Edit, Span


def insert_lines(document: Document, before: int, lines: Sequence[str]) -> Edit:
    newline = document.newline
    if before < len(document.lines):
        return Edit(Span.at(before), "".join(line + newline for line in lines))
    return Edit(Span.at(*document.end), "".join(newline + line for line in lines))


def insert_block(document: Document, before: int, lines: Sequence[str]) -> Edit:
    """Insert lines with a blank line between them and each neighbour."""
    above = [""] if before > 0 and document.lines[before - 1].strip() else []
    below = [""] if before < document.line_count and document.lines[before].strip() else []
    return insert_lines(document, before, [*above, *lines, *below])


def append_block(document: Document, lines: Sequence[str]) -> Edit:
    return insert_block(document, document.line_count, lines)


def replace_lines(document: Document, start: int, stop: int, lines: Sequence[str]) -> Edit:
    if start == stop:
        return insert_lines(document, start, lines)
    if not lines:
        return delete_lines(document, start, stop)
    return Edit(document.block_span(start, stop), document.newline.join(lines))


def delete_lines(document: Document, start: int, stop: int) -> Edit:
    if stop < len(document.lines):
        return Edit(Span(start, 0, stop, 0), "")
    if start == 0:
        return Edit(Span(0, 0, *document.end), "")
    return Edit(Span(start - 1, len(document.lines[start - 1]), *document.end), "")


def delete_block(document: Document, start: int, stop: int) -> Edit:
    """Delete lines, and the blank line above them if it would be left over."""
    blank_below = stop >= len(document.lines) or not document.lines[stop].strip()
    blank_above = start > 0 and not document.lines[start - 1].strip()
    return delete_lines(document, start - (blank_above and blank_below), stop)
