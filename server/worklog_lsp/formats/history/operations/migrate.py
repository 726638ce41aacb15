"""Turning the old WORKLOG.md, which runs newest first, into a LOG and a BRIEF."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from worklog_lsp.declaration import operation
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Change, RefusedError
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import listed, quoted
from worklog_lsp.text.patterns import lazy_pattern

from ..files import LEGACY_LOG_PATH, LOG_PATH
from ..model.heading import OLD_TYPES, TYPES, format_heading, read_heading
from ..model.whole import require_readable
from ..queries.moved_log import require_untracked
from .init import PREAMBLE, write_merge_attribute
from .regenerate import regenerate

_HEADING = lazy_pattern(r"(#{1,4})\s+(.*)")
_OLD_ENTRY = lazy_pattern(r"####\s+\d{1,2}:\d\d\s?(?:[ap]m)?\s*\|\s*`\w+`\s*\|", re.IGNORECASE)
# Indented, it may be code or a bullet that wraps, so it must then be a plain list of words.
_TAGS = lazy_pattern(
    r"\**tags\**\s*:| {1,3}\**tags\**:\**\s*[\w#-]+(?:,\s*[\w#-]+)+\s*$", re.IGNORECASE
)
_OLD_FILES = ("WORKLOG.md", "INDEX.md", "LEARNINGS.md")


class _OldEntry(NamedTuple):
    line: int
    day: date | None
    heading: str
    body: list[str]


def has_old_layout(document: Document) -> bool:
    return any(_OLD_ENTRY.match(line) for line in document.lines)


def _old_entries(document: Document) -> Iterator[_OldEntry]:
    lines, hidden = document.lines, scan_blocks(document).hidden
    starts = [n for n, line in enumerate(lines) if n not in hidden and _HEADING.match(line)]
    day = None
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=False):
        body = [
            lines[n] for n in range(start + 1, stop) if n in hidden or not _TAGS.match(lines[n])
        ]
        while body and body[-1].strip() in ("", "---"):
            body.pop()
        while body and not body[0].strip():
            del body[0]
        if lines[start].startswith("####"):
            yield _OldEntry(start, day, lines[start], body)
            continue
        written = re.search(DATE_LIKE, lines[start])
        day = parse_loosely(written[0]) if written else None
        if body:
            yield _OldEntry(start, day, lines[start], body)


@operation("log migrate", "migrate", "Migrate the Old History", "--diff")
def migrate(project: Project) -> Change:
    """Turn an old .worklog/WORKLOG.md into a LOG and a BRIEF."""
    absent = f"there is no {LEGACY_LOG_PATH} to migrate"
    source = require_readable(project, LEGACY_LOG_PATH, RefusedError(absent))
    if not has_old_layout(source.document):
        raise RefusedError(f"{LEGACY_LOG_PATH} has no entry in the old layout")
    draft = Draft(project)
    converted = [dated for old in _old_entries(source.document) if (dated := _convert(old, draft))]
    converted.reverse()
    converted.sort(key=lambda pair: pair[0])
    lines = [*PREAMBLE, *(line for _, entry in converted for line in ("", *entry))]
    path = project.root / LOG_PATH
    # The same text is there after a run that was cut short; that run is then completed.
    if (existing := project.content(path)) and existing.document.lines != [*lines, ""]:
        raise RefusedError(f"{LOG_PATH} exists already, and is never overwritten")
    if existing is None:
        require_untracked(project)
    draft.write(path, lines, like=source.document)
    regenerate(draft)
    write_merge_attribute(draft)
    old_files = [f".worklog/{name}" for name in _OLD_FILES if project.exists(path.with_name(name))]
    draft.notes.append(f"Once you have checked the result, delete {listed(old_files)}.")
    draft.show(path, 0)
    return draft.change()


def _convert(old: _OldEntry, draft: Draft) -> tuple[date, list[str]] | None:
    heading = read_heading(old.heading)
    day, type_ = heading.day or old.day, OLD_TYPES.get(heading.type, heading.type)
    where = f"WORKLOG.md line {old.line + 1}, {quoted(old.heading)}"
    if not old.heading.startswith("####"):
        draft.notes.append(f"{where}: the text below it is in no entry, and stays behind.")
        return None
    if day is None:
        refusal_reason = "it is under no date"
    elif type_ not in TYPES or not heading.headline:
        refusal_reason = "it has no known type" if heading.headline else "it has no headline"
    else:
        if heading.type in ("correction", "change"):
            draft.notes.append(f"{where}: `{heading.type}` became `decision`.")
        new_heading = format_heading(day, type_, heading.headline, heading.promoted)
        return day, [new_heading, *([""] if old.body else []), *old.body]
    draft.notes.append(f"Not converted: {where}: {refusal_reason}.")
    return None
