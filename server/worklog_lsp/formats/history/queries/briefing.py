"""What an agent is told at its start: every headline that fits, and then the reasons."""

import os
from collections.abc import Iterator
from pathlib import Path

from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source
from worklog_lsp.formats.history.queries.search import outcome
from worklog_lsp.formats.history.queries.status import listable
from worklog_lsp.project.discovery import histories_above, with_nested
from worklog_lsp.project.snapshot import Project
from worklog_lsp.text.escape import shorten

_GROUPS = {
    "Dead ends. If a request repeats one, say so before you agree:": ("failure",),
    "Decisions and gotchas in force:": ("decision", "gotcha"),
}
_SEARCH = "`worklog-lsp log recall WORDS` searches them."
#: What the lines that count the rest may take.
_RESERVE = 330


def _size(line: str) -> int:
    return len(line.encode(errors="replace")) + 1


def _live(project: Project) -> Iterator[tuple[str, Log, Entry]]:
    """The live entries, each with its project's name unless it is of this project."""
    for owner in [*histories_above(project.snapshot, project.root), *with_nested(project)[1:]]:
        name = Path(os.path.relpath(owner.root, project.root)).as_posix()
        log = log_of(source) if (source := log_source(owner)) else Log([])
        yield from (("" if name == "." else f"{name} · ", log, entry) for entry in listable(log))


def briefing(project: Project, status: list[str], room: int) -> list[str]:
    """`room` is in bytes. `status` has the lines that come after the entries."""
    live = sorted(_live(project), key=lambda row: row[2].order, reverse=True)
    lines: list[str] = []
    shown: dict[int, tuple[Log, Entry]] = {}
    room -= _RESERVE
    for title, types in _GROUPS.items():
        group = [row for row in live if row[2].type in types]
        lines += [title] if group else []
        room -= _size(title)
        for number, (prefix, log, entry) in enumerate(group):
            label = f" {entry.type}:" if types[1:] else ""
            line = f"> {prefix}{log.first_day(entry)}{label} {shorten(entry.headline, 200)}"
            if _size(line) > room:
                lines.append(f"{len(group) - number} more do not fit. {_SEARCH}")
                break
            room, shown[len(lines)] = room - _size(line), (log, entry)
            lines.append(line)
    for number, line in enumerate(["The rest of `worklog-lsp status`:", *status] if status else ()):
        if _size(line) > room:
            lines.append(f"`worklog-lsp status` has {len(status) - max(number - 1, 0)} more lines.")
            break
        room -= _size(line)
        lines.append(line)
    for number, (log, entry) in shown.items():
        reason = shorten(outcome(log, entry), 200)
        if reason and _size(reason := f" — {reason}") <= room:
            room -= _size(reason)
            lines[number] += reason
    return lines
