"""The project's status as one screen of text."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from worklog_lsp.analysis.operations import BRIEF_PATH, Status
from worklog_lsp.text.escape import counted, shorten

_WIDTH = 100


def _some(lines: Sequence[str], most: int, indent: str) -> Iterator[str]:
    yield from (indent + shorten(line, _WIDTH) for line in lines[:most])
    if len(lines) > most:
        yield f"{indent}and {len(lines) - most} more"


def status_lines(status: Status, shown: Callable[[Path], str], most: int) -> Iterator[str]:
    """Headings are not indented. No list is longer than `most`."""
    if status.work_logs:
        yield "Active work logs (read one before you work on it)"
    for log in status.work_logs[:most]:
        yield f"  {shown(log.path) if log.path else log.slug}: {log.progress or log.label}"
        started = [
            f"in progress: part {p.number}, {p.name}"
            for p in log.parts
            if p.status == "in progress"
        ]
        yield from _some(
            [*started, *(f"item #{i.number}: {i.text}" for i in log.open_items)], most, "    "
        )
    if len(status.work_logs) > most:
        yield f"  and {len(status.work_logs) - most} more"
    if history := status.history:
        yield f"History ({counted(history.entries, 'entry', 'entries')})"
        if not history.has_brief:
            yield "  There is no BRIEF; `worklog-lsp brief` builds it."
        elif history.brief_behind:
            behind = counted(history.brief_behind, "entry", "entries")
            yield f"  {BRIEF_PATH} is {behind} behind; `worklog-lsp brief` regenerates it."
        else:
            yield f"  {BRIEF_PATH} is up to date."
        if history.has_merge_drivers is False:
            yield "  This clone lacks the merge drivers; `worklog-lsp log init` installs them."
        yield from _some(
            [f"open question, {q.date}: {q.headline}" for q in history.open_questions], most, "  "
        )
    if status.worksheets:
        yield "Worksheets that await someone"
    for sheet in status.worksheets[-most:]:
        waiting = {
            "open todo": sheet.open_todos,
            "open question": sheet.open_questions,
            "unanswered comment": sheet.unanswered_comments,
        }
        yield (
            f"  {shown(sheet.path)}: "
            f"{', '.join(counted(len(each), noun) for noun, each in waiting.items() if each)}"
        )
    if len(status.worksheets) > most:
        yield f"  and {len(status.worksheets) - most} older"
    if status.plans_ready:
        yield "Plans ready to document (`worklog-lsp plan document PLAN`)"
        yield from _some([*map(shown, status.plans_ready)], most, "  ")
