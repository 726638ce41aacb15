"""Denying an edit that brings a dead end's code back."""

import os
from functools import cache

from worklog_lsp.agents.adapters import RECORDS, Event
from worklog_lsp.agents.edits import edited
from worklog_lsp.agents.history import History
from worklog_lsp.project import layout
from worklog_lsp.text.traces import DeadEnd, Difference, brought_back, is_binary, returns_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_BYTES = 20 << 20


def _lines(path: str) -> list[str]:
    if not os.path.isfile(path):
        return []
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        return file.read(_MOST_BYTES).split("\n")


def denial(event: Event, path: str, history: History, traces: "list[Any]") -> str:
    """It takes all code for new, and asks the core where git or the settings may know better."""
    name = history.name_of(real := os.path.realpath(path))
    dead_ends = [each for each in map(DeadEnd._make, traces) if each.covers(name)]
    before = _lines(real) if dead_ends else []
    if not dead_ends or (text := edited(event, path, "\n".join(before))) is None:
        return ""

    @cache
    def whole(other: str) -> Difference:
        return Difference([], _lines(os.path.join(history.root, other)))

    after = Difference([], text.replace("\r\n", "\n").split("\n"))
    found = brought_back(
        returns_in(name, dead_ends, whole, lambda _: ()),
        returns_in(
            name, dead_ends, lambda each: after if each == name else whole(each), lambda _: ()
        ),
    )
    is_plain = not layout.could_be_ours(real) and not is_binary(after.new)
    if found and not (is_plain and all(history.ask("is_plain_case", name, e.line) for e in found)):
        from worklog_lsp.agents.core import returning

        found = returning(real, after.new)
    lines = [
        f"This edit brings back code that was tried before. {RECORDS}",
        *(f"> {''.join(filter(str.isprintable, each.message))}" for each in found[:5]),
        "Tell the user this before you go on. If they want it all the same, supersede the entry: "
        "worklog-lsp log add decision HEADLINE -m REASON --supersedes TEXT",
        "If you are only moving old code, take it out of its old place first.",
    ]
    return "\n".join(lines) if found else ""
