"""Asking about a project's history without the cost of importing the core, if the cache has it."""

import os
from collections.abc import Iterable

from worklog_lsp.project import cache, layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def roots_above(path: str) -> list[str]:
    """The folders with a LOG that can name this file."""
    above = layout.with_superprojects(path)
    return [folder for folder in above if os.path.isfile(f"{folder}/.worklog/LOG.md")]


class History:
    def __init__(self, root: str) -> None:
        self.root = root
        self._states: cache.States = {}
        self._disk = cache.Disk()
        self._answer: Any = None
        self._known: dict[str, Any] = {}

    def _holds(self, states: cache.States) -> bool:
        """Each input is looked at once, so that all answers are about one text of the LOG."""
        for key, then in states.items():
            if key not in self._states:
                self._states[key] = self._disk.state(key)
            if self._states[key] != then:
                return False
        return True

    def ask(self, question: str) -> "Any":
        """`workflows/digest.py` and `workflows/notes_digest.py` have the questions."""
        if question not in self._known:
            self._known[question] = self._look_up(question)
        return self._known[question]

    def _look_up(self, question: str) -> "Any":
        if cached := cache.load((self.root, question)):
            states, value = cached
            if self._holds(states):
                return value
        if self._answer is None:
            from worklog_lsp.agents.core import answerer

            self._answer = answerer(self.root)
        return self._answer(question)

    def name_of(self, path: str) -> str:
        name = os.path.relpath(path, self.root).replace(os.sep, "/")
        if name.isascii():
            return name
        from unicodedata import normalize

        return normalize("NFC", name)

    def records(self, numbers: Iterable[int]) -> list[str]:
        found = self.ask("records") if (wanted := [*numbers]) else []
        return [found[number] for number in wanted]
