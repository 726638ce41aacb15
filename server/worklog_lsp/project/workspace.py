"""What lives as long as the process: caches that know when they are stale."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from worklog_lsp.project import disk
from worklog_lsp.project.disk import Content
from worklog_lsp.project.git_view import Background, GitView
from worklog_lsp.project.reads import ReadGraph
from worklog_lsp.project.settings import Settings, load_settings, settings_files
from worklog_lsp.project.stamps import Stamp, stamp


@dataclass
class RootState:
    git: GitView
    settings_files: list[str]
    settings: Settings = field(default_factory=Settings)
    settings_stamps: list[Stamp] | None = None
    #: Grows whenever the settings or the repository change.
    generation: int = 0
    memo: dict[object, Any] = field(default_factory=dict)


class Search(NamedTuple):
    """How hard to look for the projects below a folder."""

    most_folders: int | None = None
    #: A result is used again for so long that searching takes only this share of the time.
    share_of_time: float = math.inf
    finds_deleted_logs: bool = True


_THOROUGH = Search()


class Workspace:
    def __init__(
        self,
        codes: Collection[str],
        background: Background | None = None,
        base: str | None = None,
        search: Search = _THOROUGH,
    ) -> None:
        #: The revision that `--base` names.
        self.base = base
        #: The top folder of the repository that `base` is a revision of.
        self.base_top: Path | None = None
        #: Files that count as absent, because `--tracked` leaves them out.
        self.hidden: set[Path] = set()
        self.search = search
        #: The files for which a rule was skipped, because git had not answered yet.
        self.waiting_for_git: dict[Path, None] = {}
        self.graph = ReadGraph()
        #: No file outside this folder is read, if it is set.
        self.boundary: Path | None = None
        self.codes = codes
        self._background = background
        self._disk: dict[Path, tuple[Stamp, Content]] = {}
        self._roots: dict[Path, RootState] = {}

    def state_of(self, root: Path) -> RootState:
        if root not in self._roots:
            files = [*map(str, settings_files(root))]
            self._roots[root] = RootState(GitView(root, self._background), files)
        state = self._roots[root]
        state.generation += state.git.refresh()
        if (stamps := [*map(stamp, state.settings_files)]) != state.settings_stamps:
            state.settings, state.settings_stamps = load_settings(root, self.codes), stamps
            state.generation += 1
        return state

    def stamp(self, path: Path) -> Stamp:
        return None if path in self.hidden else stamp(path)

    def on_disk(self, path: Path) -> Content | None:
        if (now := self.stamp(path)) is None:
            self._disk.pop(path, None)
            return None
        if path not in self._disk or self._disk[path][0] != now:
            self._disk[path] = now, disk.read_content(path)
        return self._disk[path][1]
