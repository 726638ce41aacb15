"""Looking at the disk, since not every editor watches files, and none watches git for us."""

import asyncio
import logging
import os
import time
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from worklog_lsp import analysis
from worklog_lsp.lsp.diagnostics import Publisher
from worklog_lsp.lsp.session import Session

CHANGED_ON_DISK = "worklog/didChangeOnDisk"
_log = logging.getLogger(__name__)
# The file that the editor opens first is checked before all others.
_FIRST_LOOK_SECONDS = 0.1
_POLL_SECONDS = 1
#: In a very large project, each kind of look takes at most this share of the time.
_SHARE = 1 / 200


class Watcher:
    def __init__(self, session: Session, publisher: Publisher) -> None:
        self._session = session
        self._publisher = publisher
        self._roots: set[Path] = set()
        self._reported_settings: dict[Path, str] = {}
        self._state: object = None
        self._files: list[str] = []
        self._folders: list[str] = []
        self._stamps: dict[str, object] = {}
        self._folder_stamps: list[object] = []
        self._next_listing = 0.0
        self._task: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()

    def start(self) -> None:
        self._task = self._task or asyncio.get_running_loop().create_task(self._watch())

    def wake(self) -> None:
        """Something says that files have come or gone."""
        self._next_listing = 0
        self._woken.set()

    def roots(self) -> list[Path]:
        """The workspace's folders, and the projects of the files that were opened in them."""
        session = self._session
        opened = {
            Path(root)
            for path in session.by_path
            for root in [*analysis.candidate_roots(str(path))][:1]
        }
        inside = {root for root in self._roots if any(map(root.is_relative_to, session.folders))}
        self._roots = {
            root for root in opened | inside | session.folders if analysis.is_root(str(root))
        }
        return sorted(self._roots)

    async def _watch(self) -> None:
        pause = _FIRST_LOOK_SECONDS
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), pause)
            self._woken.clear()
            try:
                pause = max(_POLL_SECONDS, self._look() / _SHARE)
            except Exception:
                pause = _POLL_SECONDS
                _log.exception("Cannot look at the files on disk")

    def _look(self) -> float:
        """Returns the time that looking at the files' stamps took."""
        session, workspace = self._session, self._session.workspace
        projects = [*map(session.snapshot(is_fresh=True).project, self.roots())]
        state = [(each.root, each.state.generation, each.today) for each in projects]
        has_all_changed = state != self._state or workspace.checked_paths_changed()
        is_due = time.monotonic() > self._next_listing
        if (
            has_all_changed
            or is_due
            or self._folder_stamps != [*map(analysis.stamp, self._folders)]
        ):
            self._list(projects)
        began = time.process_time()
        stamps: dict[str, object] = dict(
            zip(self._files, map(analysis.stamp, self._files), strict=True)
        )
        took = time.process_time() - began
        if stamps != self._stamps:
            names = stamps.keys() | self._stamps.keys()
            changed = sorted(n for n in names if stamps.get(n, 0) != self._stamps.get(n, 0))
            if stamps.keys() != self._stamps.keys():
                workspace.forget_listings()
            self._stamps = stamps
            self._publisher.changed(map(Path, changed))
            self._name_outdated_buffers()
        if has_all_changed:
            self._state = state
            workspace.checked_paths.clear()
            workspace.forget_listings()
            self._publisher.recheck([*session.by_path, *session.known_paths])
        return took

    def _list(self, projects: list[analysis.Project]) -> None:
        """A new file changes its folder's stamp, unless it is the first of ours in that folder."""
        session, began = self._session, time.process_time()
        for project in projects:
            self._report_settings(project.root, project.settings.problem)
        session.known_paths = dict.fromkeys(p for each in projects for p in analysis.paths_of(each))
        self._files = [*map(str, {**session.known_paths, **session.by_path})]
        roots = [str(each.root) for each in projects]
        ours = (f"{root}/{name}" for root in roots for name in ("docs", *analysis.FOLDERS))
        self._folders = [*{*roots, *ours, *map(os.path.dirname, self._files)}]
        self._folder_stamps = [*map(analysis.stamp, self._folders)]
        self._next_listing = time.monotonic() + (time.process_time() - began) / _SHARE

    def _report_settings(self, root: Path, problem: str) -> None:
        if problem and self._reported_settings.get(root) != problem:
            message = f"{problem}. The default settings are used."
            self._session.server.window_show_message(
                types.ShowMessageParams(types.MessageType.Warning, message)
            )
        self._reported_settings[root] = problem

    def _name_outdated_buffers(self) -> None:
        session = self._session
        buffers = map(session.look_at_disk, session.by_path.values())
        uris = [each.uri for each in buffers if each.merged and not each.has_unsaved_typing]
        if uris and session.has_plugin:
            session.server.protocol.notify(CHANGED_ON_DISK, {"uris": uris})
