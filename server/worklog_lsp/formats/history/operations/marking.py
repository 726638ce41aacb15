"""Writing an entry so that git's own union merge keeps all of its lines.

Where two branches have appended, git writes once whatever lines they end with in common, and any
longer run that they share. So an entry ends with a line of its own, and has one in each such run.
"""

from collections.abc import Sequence
from hashlib import sha256

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document

_LONGEST_SHARED_RUN = 3


def marked(lines: Sequence[str], salt: bytes = b"") -> list[str]:
    """The same entry gets the same marks on both branches, so that git keeps it once."""
    if len(lines) == 1:
        return [*lines]
    digest = sha256("\n".join(lines).encode(errors="replace") + salt).hexdigest()
    mark = f"<!-- entry:{digest[:6]} -->"
    hidden = scan_blocks(Document([*lines], [])).hidden
    # A mark goes below a line that ends a bullet, a paragraph or a line of the footer.
    places = [
        number
        for number in range(2, len(lines))
        if lines[number - 1].strip() and not {number - 1, number} <= hidden
        if not lines[number] or lines[number].startswith(("- ", "→", "supersedes:"))
    ]
    chosen = [1]
    for place, following in zip(places, [*places[1:], len(lines)], strict=False):
        chosen += [place] if following - chosen[-1] > _LONGEST_SHARED_RUN else []
    result = [*lines]
    for place in reversed([*chosen[1:], len(lines)]):
        # At the margin, a comment would cut a list in two.
        result.insert(place, "  " + mark if lines[place - 1].startswith("- ") else mark)
    return result
