"""From what a snapshot has read to the states by which the cache knows whether a result holds."""

import os
from collections.abc import Hashable, Iterator
from pathlib import Path

from worklog_lsp.project import cache
from worklog_lsp.project.reads import Reads
from worklog_lsp.project.snapshot import Project
from worklog_lsp.project.stamps import stamp
from worklog_lsp.text.secrets import secret_named


class UncacheableError(Exception):
    """An input changed while it was read, or is one whose state cannot be told."""


class Inputs:
    """The inputs of some results about one project."""

    def __init__(self, project: Project) -> None:
        self._project, self._disk = project, cache.Disk()
        self.states: cache.States = {}
        project.git.used.clear()

    def of_project(self) -> cache.States:
        """What every result rests on: the settings, and all that git has answered so far."""
        state, git = self._project.state, self._project.git
        found: cache.States = {
            (cache.TEXT, path): self._disk.state((cache.TEXT, path))
            for path in state.settings_files
        }
        has_changed = [*map(stamp, state.settings_files)] != state.settings_stamps
        if has_changed or git.has_failed or state.generation != self._project.generation:
            raise UncacheableError
        if any(secret_named(" ".join(arguments)) for _, _, arguments, _ in git.used):
            raise UncacheableError
        for path in git.own_reads:
            key = (cache.PRESENCE if os.path.isdir(path) else cache.TEXT, path)
            found[key] = self._disk.state(key)
        return found | git.used

    def add(self, key: Path) -> tuple[str, str]:
        snapshot, path = self._project.snapshot, str(key)
        content = snapshot.content_if_read(key)
        kind = cache.TEXT if content or key in snapshot.listed else cache.PRESENCE
        if (kind, path) not in self.states:
            if (content and content.fault) or secret_named(path):
                raise UncacheableError
            # Of the very text that was used, which the file may no longer have.
            text = cache.text_state(content.document.text.encode()) if content else None
            state = self._disk.state((kind, path), text)
            if snapshot.stamp_of(key) != snapshot.workspace.stamp(key):
                raise UncacheableError
            self.states[kind, path] = state
        return kind, path

    def split(self, reads: Reads) -> tuple[list[tuple[str, str]], list[Hashable]]:
        """The files and folders among some reads, and the tracked questions."""
        projects = {key for key in reads if isinstance(key, tuple) and len(key) == 1}
        if projects - {(self._project.root,)}:
            raise UncacheableError
        questions = [key for key in reads if isinstance(key, tuple) and key not in projects]
        return [self.add(key) for key in reads if isinstance(key, Path)], [*questions]

    def all_of(self, reads: Reads) -> Iterator[tuple[str, str]]:
        files, questions = self.split(reads)
        yield from files
        for question in questions:
            yield from self.all_of(self._project.snapshot.reads_of.get(question, {}))
