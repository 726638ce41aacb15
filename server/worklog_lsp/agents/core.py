"""What the hook needs the core for. Importing it takes several times as long as all the rest."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from worklog_lsp import analysis
from worklog_lsp.agents import faults
from worklog_lsp.agents.edits import edited
from worklog_lsp.agents.events import RECORDS, ROOM, STOP, Event
from worklog_lsp.analysis import hooks
from worklog_lsp.project.memory import Memory, forget_old
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import printable
from worklog_lsp.text.secrets import without_secrets


def _snapshot() -> analysis.Snapshot:
    """A snapshot that goes on without git if git fails, so that the agent still hears the rest."""
    return replace(analysis.open_snapshot(), skips_git=True)


def _project() -> analysis.Project:
    return _snapshot().project(analysis.project_root(Path.cwd()))


def _safe(text: str) -> str:
    cut = without_secrets(text).encode(errors="replace")[:ROOM].decode(errors="ignore")
    return "\n".join(map(printable, cut.split("\n")))


def answerer(root: str) -> Callable[[str], Any]:
    """A function that computes the cache's missing answers, all from one reading of the LOG."""
    project = _snapshot().project(Path(root))

    def answer(question: str) -> Any:
        if question == hooks.NOTES:
            return hooks.notes_digest(project)
        return hooks.answer(project, question)

    return answer


def note_nested() -> list[str]:
    roots = [str(nested.root) for nested in analysis.with_nested(_project())[1:]]
    Memory(os.path.realpath(os.curdir)).put("nested", roots)
    return roots


def note_start(event: Event, is_repeat: bool) -> None:
    memory = Memory(event.session)
    if event.raw.get("source") in ("compact", "clear") and not is_repeat:
        memory.put("compactions", (memory.get("compactions") or 0) + 1)
    # Where a session is resumed, what happened meanwhile was not the agent's doing.
    if event.raw.get("source") != "compact":
        faults.remember_start(_snapshot(), memory, os.getcwd())
    note_nested()
    forget_old()


def briefing() -> str:
    project = _project()
    places = hooks.status(project, _lists_dead_ends=False).places
    status = [f"> {'  '.join(row).rstrip()}" for row in analysis.rows(places, most=8)]
    opening = f"This project's memory. {RECORDS}"
    lines = hooks.briefing(project, status, ROOM - len(opening))
    return _safe("\n".join([opening, *lines])) if lines else ""


def _files(event: Event) -> list[tuple[str, analysis.File]]:
    snapshot = analysis.open_snapshot()
    paths = (Path(analysis.through_log_link(path)) for path in event.paths)
    files = (analysis.file_at(snapshot, path) for path in paths)
    return [(path, file) for path, file in zip(event.paths, files, strict=True) if file]


def refusal(event: Event) -> str:
    for path, file in _files(event):
        text = edited(event, path, "\n".join(file.document.lines))
        if text is not None and (reason := hooks.refusal_reason(file.source, Document.of(text))):
            return _safe(reason)
    return ""


def returning(outcomes: list[dict[str, str]]) -> str:
    """The reason to deny an edit that would leave these texts, or "" to let it through."""
    snapshot, messages = analysis.open_snapshot(), []
    for texts in outcomes:
        proposed = {
            Path(path): Document.of(text)
            for path, text in texts.items()
            if not (analysis.in_our_folder(path) or analysis.file_at(snapshot, Path(path)))
        }
        messages += [found.message for found in hooks.brought_back(snapshot, proposed)]
    lines = [
        f"This edit brings back code that was tried before. {RECORDS}",
        *(f"> {message}" for message in [*dict.fromkeys(messages)][:5]),
        "Tell the user this before you go on. If they want it all the same, supersede the entry: "
        "worklog-lsp log add decision HEADLINE -m REASON --supersedes TEXT",
        "If you are only moving old code, take it out of its old place first.",
    ]
    return _safe("\n".join(lines)) if messages else ""


def after_edit(event: Event) -> str:
    memory, files = Memory(event.session), [file for _, file in _files(event)]
    found = [*faults.faults_in(files)]
    mild = {fault.key for fault in found if not fault.finding.severity.fails}
    old = faults.old_keys(files, memory.get("start") or {}) if mild else set()
    told = (f for f in found if f.key not in mild or (f.key not in old and memory.is_first(f.key)))
    return _safe(faults.report([*told]))


def request_to_record(event: Event) -> str:
    """Ask the agent to record each of its reverts that no entry names. It asks only once."""
    memory, project = Memory(event.session), _project()
    moves = (memory.get("start") or {}).get("moves")
    reverts = [r for own in analysis.with_nested(project) for r in hooks.own_reverts(own, moves)]
    unasked = [r for r in reverts if memory.put(("revert", r.commit.id), True, "x")]
    lines = [f"> {revert.command}" for revert in (unasked if event.session else reverts)]
    opening = (
        "You have reverted a change. If it failed, record that now, with what went wrong in place "
        "of REASON, so that its code is stopped if it comes back. If not, do nothing."
    )
    return _safe("\n".join([opening, *lines])) if lines else ""


def on_stop(event: Event) -> str:
    """The faults that the agent has added. No earlier hook sees what it wrote through the shell."""
    memory = Memory(event.session)
    folders = [event.folder, *(memory.get("worktrees") or ())]
    found = faults.new_faults(_snapshot(), memory.get("start") or {}, folders)
    # A fault that cannot be noted as told would hold the agent back on every turn.
    untold = [fault for fault in found if memory.put((STOP, fault.key), True, "x")]
    request = request_to_record(event) if memory.get("start") else ""
    return "\n\n".join(
        filter(None, [_safe(faults.report(untold if event.session else found)), request])
    )
