"""What the hook tells an agent at each moment, whichever agent it is.

An agent runs this hundreds of times an hour, so each function imports only what it needs.
"""

import os
import re

from worklog_lsp.agents.events import (
    AFTER,
    BEFORE,
    COMPACT,
    FAILURE,
    PROMPT,
    RECORDS,
    START,
    STOP,
    Event,
)
from worklog_lsp.agents.history import History, roots_above
from worklog_lsp.project import layout
from worklog_lsp.project.memory import Memory
from worklog_lsp.text.counting import summary_of
from worklog_lsp.text.paths import places_of

_ROOM_FOR_A_FILE, _MOST_FILES, _MOST_ENTRIES = 1500, 4, 3
#: Of a longer prompt or output, only so much of each end is read.
_PROMPT_END, _OUTPUT_END = 600, 50_000
_REPEAT_SECONDS = 10
#: What these print is a file's text, and no error.
_ONLY_READS = r"(?:cd \S+ && )?(?:cat|e?grep|rg|sed|head|tail|git (?:diff|log|show|grep))\b[^;&]*$"


def handle(event: Event) -> str:
    if event.name == BEFORE:
        # A repeat gets its reason too: of two denials, Claude Code shows whichever comes last.
        return _denial(event) if event.is_edit else ""
    if event.name == COMPACT:
        return _note_compaction(event)
    if event.name in (PROMPT, AFTER, FAILURE):
        said = _on_prompt(event) if event.name == PROMPT else _after_tool(event)
        return "\n\n".join(filter(None, [said, _briefing_after_compaction(event)]))
    if event.name == STOP and (
        event.raw.get("stop_hook_active") or event.raw.get("status") == "aborted"
    ):
        return ""
    from worklog_lsp.agents import core

    if event.name == STOP:
        return core.on_stop(event)
    is_repeat = _is_repeat(event, "session_id")
    if event.name == START:
        core.note_start(event, is_repeat)
    return "" if is_repeat else core.briefing()


def _note_compaction(event: Event) -> str:
    """Copilot ignores any answer to this event, so it is briefed again at the next one."""
    memory = Memory(event.session)
    memory.put("compactions", (memory.get("compactions") or 0) + 1)
    memory.put("has lost its briefing", True)
    return ""


def _briefing_after_compaction(event: Event) -> str:
    if not (memory := Memory(event.session)).get("has lost its briefing"):
        return ""
    from worklog_lsp.agents import core

    memory.put("has lost its briefing", False)
    return core.briefing()


def _is_repeat(event: Event, *marks: str) -> bool:
    """An agent that reads two of our configurations sends each of them the same event."""
    is_marked = any(mark in event.raw for mark in marks)
    return is_marked and not Memory(event.session).is_first_lately(event.raw, _REPEAT_SECONDS)


def _edits_ours(event: Event) -> bool:
    paths = (layout.respelt(layout.through_log_link(path)) for path in event.paths)
    return event.is_edit and any(map(layout.could_be_ours, paths))


def _denial(event: Event) -> str:
    if _edits_ours(event):
        from worklog_lsp.agents.core import refusal

        if reason := refusal(event):
            return reason
    roots = {root for path in event.paths for root in roots_above(os.path.realpath(path))}
    if histories := [
        history for history in map(History, sorted(roots)) if history.ask("guarded_code")
    ]:
        from worklog_lsp.agents.dead_ends import denial

        return denial(event, histories)
    return ""


class _Listener:
    """One context of a conversation. A subagent has its own, and compaction begins a new one."""

    def __init__(self, event: Event) -> None:
        self._memory = Memory(event.session)
        self._context = event.raw.get("agent_id"), self._memory.get("compactions")

    def is_new(self, *what: str) -> bool:
        return self._memory.is_first((*what, self._context))

    def tell(self, opening: str, records: list[str], room: int = 3000, more: str = "") -> str:
        """The opening and the records that are new to this context, as many as fit the room."""
        lines: list[str] = []
        for number, record in enumerate(records):
            if (size := len(record.encode()) + 3) > room:
                lines += [f"`{more}` shows {len(records) - number} more."] if more else []
                break
            if self.is_new(record):
                lines.append(f"> {record}")
                room -= size
        return "\n".join([f"{opening} {RECORDS}", *lines]) if lines else ""


def _roots_here() -> list[str]:
    """The folders at and above the agent's, and the projects that were below it at its start."""
    here = os.path.realpath(os.curdir)
    if (below := Memory(here).get("nested")) is None:
        from worklog_lsp.agents.core import note_nested

        below = note_nested()
    return [*dict.fromkeys([*layout.with_superprojects(os.path.join(here, "any")), *below])]


def _histories_here() -> list[History]:
    return [History(root) for root in _roots_here() if os.path.isfile(f"{root}/{layout.LOG_PATH}")]


def _related_notes(texts: list[str]) -> list[tuple[float, str]]:
    """The notes of work logs and worksheets that match a prompt closely, each with its score."""
    found = []
    for root in _roots_here():
        folders = (f"{root}/docs/worklogs", f"{root}/.worksheets")
        if any(map(os.path.isdir, folders)) or layout.has_settings(root):
            from worklog_lsp.text import ranking

            lines, index = History(root).ask("notes")
            matches = (m for text in texts for m in ranking.search(ranking.Index(*index), text))
            # A note's title need not match. Its subject, such as a rejected option, is often below.
            close = (match for match in matches if match.is_close and match.shares_several)
            found += [(match.score, lines[match.number]) for match in close]
    return found


def _ends(text: str, size: int) -> list[str]:
    return [text] if len(text) <= 2 * size else [text[:size], text[-size:]]


def _on_prompt(event: Event) -> str:
    texts = _ends(event.prompt, _PROMPT_END)
    found = _related_notes(texts)
    for history in _histories_here():
        from worklog_lsp.text import ranking

        index, is_failure = history.ask("index")
        for text in texts:
            sure = (match for match in ranking.search(ranking.Index(*index), text) if match.is_sure)
            best = ranking.best_first(sure, is_failure)[:_MOST_ENTRIES]
            records = history.records(match.number for match in best)
            found += [(match.score, record) for match, record in zip(best, records, strict=True)]
    found.sort(key=lambda pair: -pair[0])
    opening = (
        "The project's history may bear on this request. If the request repeats a failure, or goes "
        "against a decision, say so with the date and the outcome before you agree."
    )
    return _Listener(event).tell(opening, [*dict.fromkeys(r for _, r in found)][:_MOST_ENTRIES])


def _after_tool(event: Event) -> str:
    said, listener = [], _Listener(event)
    if (
        event.name == AFTER
        and _edits_ours(event)
        and not _is_repeat(event, "tool_use_id", "timestamp")
    ):
        from worklog_lsp.agents.core import after_edit

        said.append(after_edit(event))
    _note_worktree(event)
    if "revert" in event.command and re.search(r"\bgit\b[^|;&]*\srevert\b", event.command):
        from worklog_lsp.agents.core import request_to_record

        said.append(request_to_record(event))
    # Whoever asks or writes the history knows what it says.
    if "worklog-lsp " in event.command:
        return "\n\n".join(filter(None, said))
    if event.command and (event.name == FAILURE or not re.match(_ONLY_READS, event.command)):
        said.append(_known_errors(event, listener))
    files = (_history_of(path, listener) for path in map(os.path.realpath, event.paths))
    for text in filter(None, files):
        said.append(text)
        if (
            sum(len(message.encode(errors="replace")) for message in said)
            > _MOST_FILES * _ROOM_FOR_A_FILE
        ):
            break
    return "\n\n".join(filter(None, said))


def _note_worktree(event: Event) -> None:
    """Remember a worktree that the agent is in, since it may have left it by the time it stops."""
    if (top := layout.repository_top(event.folder)) and os.path.isfile(f"{top}/.git"):
        known = (memory := Memory(event.session)).get("worktrees") or []
        memory.put("worktrees", [*dict.fromkeys([*known, top])])


def _known_errors(event: Event, listener: _Listener) -> str:
    output, records = " ".join(" ".join(_ends(event.output, _OUTPUT_END)).split()), []
    for history in _histories_here() if output else ():
        errors = history.ask("errors")
        found = {number for text, number in errors if text in output and text not in event.command}
        records += history.records(sorted(found))
    opening = "The project's history quotes an error that this command has printed."
    return listener.tell(opening, records[:_MOST_ENTRIES])


def _history_of(path: str, listener: _Listener) -> str:
    records = []
    for history in map(History, () if os.path.isdir(path) else roots_above(path)):
        (listed, quoted, patterns), name = history.ask("names"), history.name_of(path)
        numbers = {
            number for place in places_of(name, listed, patterns) for number in listed[place]
        }
        records += history.records(sorted(numbers.union(quoted.get(name, ()))))
    if not records or not listener.is_new("file", path):
        return ""
    summary = summary_of(record.partition(":")[0].partition(" ")[2] for record in records)
    name = "".join(filter(str.isprintable, History(os.getcwd()).name_of(path)))
    opening = f"The project's history has {summary} about {name}."
    return listener.tell(opening, records, _ROOM_FOR_A_FILE, f"worklog-lsp why {name}")
