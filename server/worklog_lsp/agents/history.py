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
    return [each for each in above if os.path.isfile(f"{each}/.worklog/LOG.md")]


class History:
    def __init__(self, root: str) -> None:
        self.root = root
        self._states: cache.States = {}
        self._disk = cache.Disk()
        self._answer: Any = None

    def _holds(self, states: cache.States) -> bool:
        """Each input is looked at once, so that all answers are about one text of the LOG."""
        for key in states.keys() - self._states.keys():
            self._states[key] = self._disk.state(*key)
        return all(self._states[key] == then for key, then in states.items())

    def ask(self, question: str, *arguments: object) -> "Any":
        """`workflows/digest.py` has the questions."""
        key = (self.root, question, *arguments)
        if (kept := cache.load(key)) and self._holds(kept[0]):
            return kept[1]
        if self._answer is None:
            from worklog_lsp.agents.core import answerer

            self._answer = answerer(self.root)
        return self._answer(key)

    def name_of(self, path: str) -> str:
        name = os.path.relpath(path, self.root).replace(os.sep, "/")
        if name.isascii():
            return name
        from unicodedata import normalize

        return normalize("NFC", name)

    def records(self, numbers: Iterable[int]) -> list[str]:
        found = self.ask("records") if (wanted := [*numbers]) else []
        return [found[number] for number in wanted]
