"""Which text an unsaved buffer began with, for a server that has started since."""

from array import array
from difflib import get_close_matches
from pathlib import Path
from zlib import crc32

from worklog_lsp.analysis import Memory
from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.rebasing import own_lines

_MEMORY = "unsaved buffers"


def _checksums(lines: list[str]) -> list[int]:
    return [*map(crc32, "\n".join(lines).encode(errors="replace").split(b"\n"))] if lines else []


@memoized
def _packed(document: Document) -> str:
    return array("I", _checksums(own_lines(document))).tobytes().hex()


def remember(path: Path, saved: Document | None) -> None:
    """None says that the buffer has no unsaved typing. None of the file's words are kept."""
    Memory(_MEMORY).put(str(path), saved and _packed(saved))


def starting_text(path: Path, typed: Document, on_disk: Document) -> Document:
    """If this is not `on_disk`, someone else has written to the file meanwhile."""
    lines, mine = own_lines(on_disk), own_lines(typed)
    base, record = lines.copy(), Memory(_MEMORY).get(str(path))
    if isinstance(record, str):
        known = dict(zip(_checksums(lines + mine), lines + mine, strict=True))
        # A line that neither side has any more need only differ from all others.
        base = [
            known.get(checksum, f"\0{checksum}") for checksum in array("I", bytes.fromhex(record))
        ]
    else:
        # No server has seen this typing. Only new text at the file's end shows another writer.
        for start, stop, first, last in hunks_between(lines, mine)[-1:]:
            written = [line for line in lines[start:stop] if line.strip()][:100]
            retyped = (get_close_matches(line, mine[first:last][:100], 1, 0.85) for line in written)
            if not any(map(str.strip, lines[stop:])) and not all(retyped):
                del base[start:stop]
    return on_disk if base == lines else Document.of("\n".join([*base, ""]))
