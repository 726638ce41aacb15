"""Adding to a Markdown list."""

from collections.abc import Sequence

from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.edits import insert_block, insert_lines
from worklog_lsp.text.markdown import read_structure


def extend_list(
    document: Document, start: int, stop: int, texts: Sequence[str], first_marker: str = "-"
) -> Edit:
    """Add to the last list between two lines, in that list's own style, or start a list there."""
    items = [item for item in read_structure(document).items_in(start, stop) if not item.depth]
    marker = (items[-1].marker if items else "") or first_marker
    if marker[0].isdigit():
        first = int(marker[:-1]) + bool(items)
        lines = [f"{number}{marker[-1]} {text}" for number, text in enumerate(texts, first)]
    else:
        lines = [f"{marker} {text}" for text in texts]
    if items:
        return insert_lines(document, items[-1].stop, lines)
    return insert_block(document, document.content_end(start, stop), lines)
