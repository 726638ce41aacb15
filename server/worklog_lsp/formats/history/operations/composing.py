"""The lines of a new entry, and putting them at the end of the LOG."""

import re
from collections.abc import Sequence

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import RefusedError
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.edits import append_block
from worklog_lsp.text.escape import as_code, for_bullet, inline, without_escapes
from worklog_lsp.text.secrets import without_secrets

from ..files import PENDING_PATH
from ..model.entry_text import SUPERSEDES, EntryText
from ..model.heading import read_heading, split_tag
from ..model.pending import new_name, pending_files, takes_pending
from ..model.whole import joined_history, line_named, require_log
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
    if [path.path for path in EntryText(("####", f"→ {written}")).paths] != [name]:
        raise RefusedError(f"the file name {name!r} cannot be written on a `→` line")
    return written


def entry_lines(
    heading: str,
    bullets: Sequence[str],
    citations: Sequence[str],
    files: Sequence[str],
    code: Sequence[str] = (),
) -> list[str]:
    footer = [f"supersedes: {citation}" for citation in citations]
    footer += ["→ " + ", ".join(map(as_path, files))] if files else []
    body = [f"- {text}" for text in bullets if text]
    for block in code:
        body += [*([""] if body else []), *without_secrets(without_escapes(block)).split("\n")]
    return [heading, *(["", *body] if body else []), *(["", *footer] if footer else [])]


def _write_pending(draft: Draft, text: str) -> None:
    project, lines = draft.project, Document.of(text.strip("\r\n")).lines
    others = [path for path, _ in pending_files(project)]
    name = new_name(project.today, read_heading(lines[0]).headline, others)
    path = project.root / PENDING_PATH / name
    draft.write(path, lines, like=require_log(project).document)
    draft.warn_if_ignored(path, "no other clone will have this entry")


def is_new_pending(source: Source, edit: Edit) -> bool:
    is_entry = edit.span.start == source.document.end and edit.text.lstrip().startswith("####")
    return is_entry and takes_pending(source.project)


def edit_history(draft: Draft, edits: Sequence[Edit]) -> Source:
    """Apply edits of the whole history, each to the file that has its place."""
    source, joined = require_log(draft.project), joined_history(draft.project)
    appended = [edit for edit in edits if is_new_pending(source, edit)]
    if others := [edit for edit in edits if edit not in appended]:
        for path, own in (joined.split(others) if joined else {source.path: others}).items():
            draft.edit(path, own)
    for edit in appended:
        _write_pending(draft, edit.text)
    return require_log(draft.project)


def append_entries(draft: Draft, entries: Sequence[Sequence[str]], salt: bytes = b"") -> int:
    """Returns the number of the first new line, in the whole history."""
    source = require_log(draft.project)
    document = source.document
    # The end of a comment in the new entry would pair with an open one, and hide what lies between.
    if (unclosed := scan_blocks(document).unclosed) and any(
        "-->" in line for entry in entries for line in entry
    ):
        raise RefusedError(f"{line_named(source, unclosed[0])} opens a block that is never closed")
    if entries[1:] and takes_pending(draft.project):
        first, *_ = [append_entries(draft, [entry], salt) for entry in entries]
        return first
    lines = [line for entry in entries for line in ("", *marked(entry, salt))][1:]
    ending = [""] if document.lines[-1] else []
    after = edit_history(draft, [append_block(document, [*lines, *ending])])
    return after.document.line_count - len(lines)


def show_entry(draft: Draft, line: int) -> None:
    """Put the cursor at the end of the entry's heading."""
    path, span = require_log(draft.project).at_line(line)
    draft.show(path, *span.end)
