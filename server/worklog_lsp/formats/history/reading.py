"""From a file to its LOG. After an edit, only the entries that it touched are read again."""

from bisect import bisect_left
from operator import attrgetter

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.entry import Entry, EntryText
from worklog_lsp.formats.history.log import Log
from worklog_lsp.formats.history.split import mid_line_suspects, split_entries
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.results import RefusedError
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document

_LINE = attrgetter("line")


class EntryCache(dict[tuple[str, ...], EntryText]):
    """Readings by their text, so that a keystroke reads only the entry that it changed."""

    def __missing__(self, lines: tuple[str, ...]) -> EntryText:
        text = self[lines] = EntryText(lines)
        return text

    def read(self, document: Document) -> Log:
        if Log not in document.readings:
            log = document.readings[Log] = self._revised(document) or self._whole(document)
            if len(self) > len(log.entries) + 500:
                self.clear()
                self.update((entry.text.lines, entry.text) for entry in log.entries)
        result: Log = document.readings[Log]
        return result

    def _whole(self, document: Document) -> Log:
        entries = self._entries(document)
        return Log(entries, [entry for entry in entries if entry.column])

    def _entries(self, document: Document, first: int = 0, last: int | None = None) -> list[Entry]:
        chunks = split_entries(document, first, last)
        return [Entry(self[text], line, column) for line, column, text in chunks]

    def _revised(self, document: Document) -> Log | None:
        """The earlier LOG with the edited entries read again, unless the edit reaches further."""
        origin = document.origin
        if origin is None or Log not in origin.readings:
            return None
        shift, was_hidden = origin.shift, origin.readings[scan_blocks].hidden
        hidden = {
            n + shift * (n >= origin.start)
            for n in was_hidden
            if not origin.start <= n < origin.old_stop
        }
        if (
            mid_line_suspects(document)
            or origin.readings[mid_line_suspects]
            or hidden
            != {n for n in scan_blocks(document).hidden if not origin.start <= n < origin.stop}
        ):
            return None
        old: Log = origin.readings[Log]
        entries = old.entries
        above, below = (bisect_left(entries, n, key=_LINE) for n in (origin.start, origin.old_stop))
        first = entries[above - 1].line if above else 0
        last = entries[below].line + shift if below < len(entries) else None
        start, added = max(above - 1, 0), self._entries(document, first, last)
        if shift:
            moved = (Entry(each.text, each.line + shift, 0) for each in entries[below:])
            return Log([*entries[:start], *added, *moved])
        return old.replacing(start, below, added)


def log_of(source: Source) -> Log:
    return source.project.cache(EntryCache).read(source.document)


def log_source(project: Project) -> Source | None:
    return project.readable(project.root / paths.LOG)


def require_readable(project: Project, name: str, if_absent: str) -> Source:
    source = project.source(project.root / name)
    if source is None:
        raise RefusedError(if_absent)
    if reason := source.content.obstacle:
        raise RefusedError(f"{name} {reason}")
    return source


def require_log(project: Project) -> Source:
    absent = f"there is no {paths.LOG} here; `worklog-lsp log init` starts one"
    return require_readable(project, paths.LOG, absent)
