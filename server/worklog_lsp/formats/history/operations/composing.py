"""The lines of a new entry, and putting them at the end of the LOG."""

import re
from collections.abc import Sequence

from worklog_lsp.project.draft import Draft
from worklog_lsp.results import RefusedError
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.edits import append_block
from worklog_lsp.text.escape import as_code, for_bullet, inline, without_escapes
from worklog_lsp.text.secrets import without_secrets

from ..model.entry import SUPERSEDES, EntryText
from ..model.heading import split_tag
from ..model.reader import require_log
from .marking import marked


def as_bullet(text: str) -> str:
    text = for_bullet(text)
    is_footer = SUPERSEDES.match(f"- {text}")
    return re.sub(r"(?i)supersedes", r"“\g<0>”", text, count=1) if is_footer else text


def as_headline(text: str) -> str:
    headline, is_tagged = split_tag(inline(text))
    return f"{headline} (promoted)" if is_tagged else headline


def as_path(name: str) -> str:
    """In backticks, unless every sign in it means nothing to Markdown or to a `→` line."""
    is_plain = re.fullmatch(r"(?:[^\W_]|[./@:#+-]|(?<=[^\W_])_(?=[^\W_]))+", name)
    written = name if is_plain else as_code(name)
    if [each.path for each in EntryText(("####", f"→ {written}")).paths] != [name]:
        raise RefusedError(f"the file name {name!r} cannot be written on a `→` line")
    return written


def entry_lines(
    heading: str,
    bullets: Sequence[str],
    citations: Sequence[str],
    files: Sequence[str],
    code: Sequence[str] = (),
) -> list[str]:
    footer = [f"supersedes: {each}" for each in citations]
    footer += ["→ " + ", ".join(map(as_path, files))] if files else []
    body = [f"- {text}" for text in bullets if text]
    for block in code:
        body += [*([""] if body else []), *without_secrets(without_escapes(block)).split("\n")]
    return [heading, *(["", *body] if body else []), *(["", *footer] if footer else [])]


def append_entries(draft: Draft, entries: Sequence[Sequence[str]], salt: bytes = b"") -> int:
    """Returns the number of the first new line."""
    path = require_log(draft.project).path
    document = draft.source(path).document
    # The end of a comment in the new entry would pair with an open one, and hide what lies between.
    if (unclosed := scan_blocks(document).unclosed) and any(
        "-->" in line for e in entries for line in e
    ):
        raise RefusedError(f"LOG.md line {unclosed[0] + 1} opens a block that is never closed")
    lines = [line for each in entries for line in ("", *marked(each, salt))][1:]
    ending = [""] if document.lines[-1] else []
    after = draft.edit(path, [append_block(document, [*lines, *ending])])
    return after.line_count - len(lines)
