"""What is left once an edit is in: files to save or show, a place to go, one message to read."""

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from lsprotocol import types

from worklog_lsp.analysis import BRIEF_PATH, LOG_PATH, operations
from worklog_lsp.lsp.session import Session
from worklog_lsp.lsp.wording import without_commands
from worklog_lsp.results import Change, FileChange, Location, Place, Question
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import listed, shorten
from worklog_lsp.text.secrets import without_secrets

#: Sent to our own plugins once the editor has applied a change.
APPLIED = "worklog/didApply"
_MESSAGE_WIDTH = 300


def plain_location(
    session: Session, location: Location, text: Document | None = None
) -> dict[str, Any]:
    path, span = location
    positions = session.positions(path, text)
    ends = {"start": positions.plain(span.start), "end": positions.plain(span.end)}
    return {"uri": session.uri_of(path), "range": ends}


def plain_place(session: Session, place: Place) -> dict[str, Any]:
    declared = {operation.cli: operation for operation in operations.operations()}
    actions = [
        {"title": declared[name].title, "command": declared[name].lsp}
        | {"arguments": {"uri": session.uri_of(place.location.path), **arguments}}
        for name, arguments in place.remedies
    ]
    # Of the other rows, only these two kinds are our own words and not the user's.
    detail = place.detail.partition("\nworklog-lsp ")[0] if actions else place.detail
    return ({"actions": actions} if actions else {}) | {
        "label": shorten(place.label, 400),
        "detail": shorten(
            without_commands(detail) if place.kind in ("brief", "drivers") else detail, 400
        ),
        "kind": place.kind,
        "location": plain_location(session, place.location),
        "children": [plain_place(session, child) for child in place.children],
    }


def plain_question(question: Question) -> dict[str, Any]:
    choices = [
        {
            "label": shorten(choice.label, 400),
            "detail": without_commands(choice.detail),
            "arguments": choice.arguments,
        }
        | ({} if choice.is_picked else {"picked": False})
        | ({"followUp": plain_question(choice.follow_up)} if choice.follow_up else {})
        for choice in question.choices
    ]
    if choices:
        many = {"picksMany": True, "argument": question.argument} if question.picks_many else {}
        return {"prompt": question.prompt, "choices": choices} | many
    prompt = question.prompt + (" (empty to finish)" if question.repeats else "")
    names = ("argument", "example", "repeats", "value")
    suggested = {"suggestions": question.suggestions} if question.suggestions else {}
    return {"prompt": prompt} | suggested | {name: getattr(question, name) for name in names}


def outcome_of(session: Session, change: Change, origin: str | None = None) -> dict[str, Any]:
    """`origin` is the file in which an action was chosen. A command has none."""
    others = [f for f in change.files if session.uri_of(f.path) != origin and not f.is_deleted]
    files = [_saving(session, file, others) for file in others]
    if change.places and session.has_plugin:
        places = [plain_place(session, place) for place in change.places]
        return {"files": files, "notes": [], "places": places}
    notes = [*change.notes]
    # A change to the file at hand is in plain view.
    if origin is None or others:
        notes = [*filter(None, [change.summary or _files_changed(change), *notes])]
    if session.has_plugin and any(_source_is_unsaved(session, file.path) for file in others):
        notes.insert(1, "Save the LOG, and then the BRIEF.")
    if not notes and not change.files:
        notes = ["Nothing had to change."]
    outcome: dict[str, Any] = {"files": files, **told(notes, change.details)}
    if change.reveal:
        after = next((f.after for f in change.files if f.path == change.reveal.path), None)
        place = plain_location(session, change.reveal, after)
        start, end = place["range"].values()
        outcome["reveal"] = {"uri": place["uri"], **start}
        if change.awaits_typing:
            outcome["reveal"]["typeUpTo"] = end
    return outcome


def _files_changed(change: Change) -> str:
    created = [file.path.name for file in change.files if file.before is None]
    names = created or [file.path.name for file in change.files]
    return f"{'Created' if created else 'Updated'} {listed(names)}." if names else ""


def told(notes: list[str], details: Sequence[str] = ()) -> dict[str, list[str]]:
    """One short message. What it has no room for goes to the editor's log."""
    notes = [*map(without_commands, notes)]
    shown = [shorten(note, _MESSAGE_WIDTH) for note in notes[:1]]
    while len(shown) < len(notes) and len(" ".join(notes[: len(shown) + 1])) <= _MESSAGE_WIDTH:
        shown.append(notes[len(shown)])
    ended = [note if note.endswith((".", "…", "?")) else f"{note}." for note in shown]
    if rest := len(notes) - len(shown):
        ended.append(f"({counted(rest, 'more note')})")
    notes = [*map(without_secrets, [*notes[:1], *map(without_commands, details), *notes[1:]])]
    is_whole = shown == notes
    return {"notes": [" ".join(ended)] if notes else [], "details": [] if is_whole else notes}


def _source_of(path: Path) -> Path | None:
    is_brief = path.as_posix().endswith(f"/{BRIEF_PATH}")
    return path.parents[1] / LOG_PATH if is_brief else None


def _source_is_unsaved(session: Session, path: Path) -> bool:
    source = _source_of(path)
    return source in session.by_path and session.by_path[source].has_unsaved_typing


def _saving(session: Session, file: FileChange, others: list[FileChange]) -> dict[str, Any]:
    """A BRIEF is saved only with its LOG, or it would cite entries that no file has."""
    is_clean = session.is_saved(file.path, file.before)
    may_save = is_clean and not _source_is_unsaved(session, file.path)
    source = next((other.path for other in others if other.path == _source_of(file.path)), None)
    return {
        "uri": session.uri_of(file.path),
        "saveIf": _digest(file) if may_save else None,
        "saveAfter": session.uri_of(source) if source else None,
    }


def _digest(file: FileChange) -> str:
    """A buffer with this text holds nothing but our edit, and so can be saved without asking."""
    text = "\n".join(file.after.lines).rstrip("\n")
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def conclude(session: Session, outcome: dict[str, Any]) -> None:
    server = session.server
    if session.has_plugin:
        server.protocol.notify(APPLIED, outcome)
        return
    for detail in outcome.get("details", ()):
        server.window_log_message(types.LogMessageParams(types.MessageType.Info, detail))
    for note in outcome.get("notes", ()):
        server.window_show_message(types.ShowMessageParams(types.MessageType.Info, note))
    if (reveal := outcome.get("reveal")) and session.supports("window.show_document.support"):
        start = types.Position(reveal["line"], reveal["character"])
        end = types.Position(**reveal["typeUpTo"]) if "typeUpTo" in reveal else start
        server.window_show_document(
            types.ShowDocumentParams(
                reveal["uri"], take_focus=True, selection=types.Range(start, end)
            )
        )
