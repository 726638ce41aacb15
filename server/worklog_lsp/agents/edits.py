"""The text that an agent's edit would leave, found as its own tools find what to replace."""

import os
import re
from collections.abc import Callable

from worklog_lsp.agents.events import MOVED_TO, PATCHED_FILE, Event

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_PLAIN_SIGNS = _STRAIGHT_QUOTES | dict.fromkeys(map(ord, "‐‑‒–—―−"), ord("-")) | {0xA0: ord(" ")}


def edited(event: Event, path: str, text: str) -> str | None:
    """The file's text after the edit, with LF line ends, or None if the edit would fail."""
    given = event.input
    if event.patch:
        return _patched(event, path, text)
    if event.tool == "delete":
        return ""
    if isinstance(whole := given.get("content", given.get("file_text")), str):
        return whole
    for edit in event.edits or [given]:
        if event.absolute(edit.get("file_path") or path) != path:
            continue
        old, new = (
            edit.get(f"{side}_string", edit.get(f"{side}_str", "")).replace("\r\n", "\n")
            for side in ("old", "new")
        )
        if not old and not text:
            # This is how an Edit creates a file.
            text = new
            continue
        if old not in text:
            start = text.translate(_STRAIGHT_QUOTES).find(old.translate(_STRAIGHT_QUOTES))
            old = text[start : start + len(old)] if start >= 0 else ""
        if not old:
            return None
        is_for_all = any(map(edit.get, ("replace_all", "allow_multiple", "expected_replacements")))
        text = text.replace(old, new, -1 if is_for_all else 1)
    return text


def _sections(event: Event) -> list[tuple[str, str, str]]:
    """For each file of a patch: the action, the file's path, and the lines of its section."""
    patch = event.patch.replace("\r\n", "\n").partition("*** End Patch")[0]
    _, *pieces = re.split(PATCHED_FILE, patch)
    return [*zip(pieces[::3], map(event.absolute, pieces[1::3]), pieces[2::3], strict=True)]


def _patched(event: Event, path: str, text: str) -> str | None:
    result: str | None = text
    for action, name, body in _sections(event):
        if name != path or result is None:
            continue
        if action == "Add":
            result = "".join(line[1:] + "\n" for line in body.strip("\n").split("\n"))
        elif action == "Delete" or re.search(MOVED_TO, body):
            result = ""
        else:
            result = _updated(result.split("\n"), body)
    return result


def outcomes(event: Event, text_of: Callable[[str], str]) -> list[dict[str, str]]:
    """The texts that the edit leaves, by each file's real path.

    An entry follows a rename once git has it, so a patch that moves files has a second outcome,
    in which they keep their names.
    """
    texts = {path: edited(event, path, text_of(path)) for path in event.paths}
    unmoved = dict(texts)
    for _, path, body in _sections(event):
        if target := re.search(MOVED_TO, body):
            text = _updated(text_of(path).split("\n"), body[target.end() :])
            texts[event.absolute(target[1])] = unmoved[path] = text
    return [
        {os.path.realpath(path): text for path, text in outcome.items() if text is not None}
        for outcome in ([texts] if unmoved == texts else [texts, unmoved])
    ]


def _updated(lines: list[str], body: str) -> str | None:
    cursor = 0
    _, *hunks = re.split(
        r"^@@ ?(.*)\n", re.sub(r"\A\n*(?!\n|@@)", "@@\n", body), flags=re.MULTILINE
    )
    for anchor, hunk in zip(hunks[::2], hunks[1::2], strict=True):
        rows = [row for row in hunk.removesuffix("\n").split("\n") if not row.startswith("***")]
        old, new = ([row[1:] for row in rows if not row.startswith(sign)] for sign in "+-")
        if anchor and (found := _find(lines, [anchor], cursor)) is not None:
            cursor = found + 1
        start = _find(lines, old, cursor) if old else len(lines) - (not lines[-1])
        if start is None:
            return None
        lines[start : start + len(old)] = new
        cursor = start + len(new) if old else cursor
    return "\n".join(lines)


def _find(lines: list[str], wanted: list[str], start: int) -> int | None:
    """Try an exact match, and then ignore outer spaces and the kinds of dash and quote."""
    for plain in (str, lambda line: line.translate(_PLAIN_SIGNS).strip()):
        have, sought = [*map(plain, lines)], [*map(plain, wanted)]
        for number in range(start, len(have)):
            if have[number] == sought[0] and have[number : number + len(sought)] == sought:
                return number
    return None
