"""Looking at the disk, since not every editor watches files, and none watches git for us."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from lsprotocol import types

from worklog_lsp import analysis
from worklog_lsp.lsp.diagnostics import Publisher
from worklog_lsp.lsp.session import Session

OURS_CHANGED = "worklog/didChangeOurs"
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
        self._outdated: Mapping[str, object] = {}
        self._coverage: dict[Path, object] = {}
        self._task: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()

    def start(self) -> None:
        self._task = self._task or asyncio.get_running_loop().create_task(self._watch())

    def wake(self) -> None:
        """Something says that files have come or gone."""
        self._woken.set()

    def roots(self) -> list[Path]:
        """The workspace's folders, and the projects of the files that were opened in them."""
        session = self._session
        opened = {
            Path(root)
            for path in session.by_path
            for root in [*analysis.candidate_roots(str(path))][:1]
        }
        snapshot = session.snapshot()
        nested = (
            p.root for f in session.folders for p in analysis.with_nested(snapshot.project(f))
        )
        inside = {root for root in self._roots if any(map(root.is_relative_to, session.folders))}
        self._roots = {root for root in opened.union(inside, nested) if analysis.is_root(str(root))}
        return sorted(self._roots)

    async def _watch(self) -> None:
        pause, costs = _FIRST_LOOK_SECONDS, deque[float](maxlen=5)
        while True:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), pause)
            self._woken.clear()
            try:
                # A look that has found a change costs more, and says nothing about the next.
                costs.append(self._look())
                pause = max(_POLL_SECONDS, min(costs) / _SHARE)
            except Exception:
                pause = _POLL_SECONDS
                _log.exception("Cannot look at the files on disk")

    def _look(self) -> float:
        """Returns the time that looking at the files' stamps took."""
        session, roots, began = self._session, self.roots(), time.process_time()
        self._publisher.find_outdated(session.workspace.graph.inputs)
        took, snapshot = time.process_time() - began, session.snapshot()
        projects = [*map(snapshot.project, roots)]
        for project in projects:
            self._report_settings(project.root, project.settings.problem)
        known = dict.fromkeys(path for project in projects for path in analysis.paths_of(project))
        if came_or_went := known.keys() ^ session.known_paths.keys():
            session.known_paths = known
            self._publisher.recheck(sorted(came_or_went))
        self._name_outdated_buffers()
        self._announce_coverage(projects)
        return took

    def _announce_coverage(self, projects: list[analysis.Project]) -> None:
        try:
            now = {
                project.root: found for project in projects if (found := analysis.coverage(project))
            }
        except (analysis.GitPendingError, analysis.GitFailedError):
            return
        if now != self._coverage and self._session.asks_for_ours:
            self._session.server.protocol.notify(OURS_CHANGED, {})
        self._coverage = now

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
        outdated = {
            buffer.uri: buffer.merged
            for buffer in buffers
            if buffer.merged and not buffer.has_unsaved_typing
        }
        if outdated and outdated != self._outdated and session.has_plugin:
            session.server.protocol.notify(CHANGED_ON_DISK, {"uris": [*outdated]})
        self._outdated = outdated
