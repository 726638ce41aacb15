"""Keeping the editor's diagnostics true: at once for the file being typed in, soon for the rest."""

import asyncio
import logging
import time
from pathlib import Path

from lsprotocol import types

from worklog_lsp import analysis
from worklog_lsp.lsp.session import Session
from worklog_lsp.results import Finding

SOURCE = "worklog"
CHANGED_ON_DISK = "worklog/didChangeOnDisk"

STATUS_CHANGED = "worklog/didChangeStatus"
_log = logging.getLogger(__name__)
_SWEEP_DELAY_SECONDS = 0.1
_POLL_SECONDS = 1


def to_diagnostic(session: Session, file: analysis.File, finding: Finding) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(session.location(each.location), each.message)
        for each in finding.related
    ]
    return types.Diagnostic(
        range=session.positions(file.path, file.document).range(finding.span),
        message=finding.message,
        severity=types.DiagnosticSeverity(finding.severity.value),
        code=finding.code,
        source=SOURCE,
        related_information=related or None,
    )


def _diagnostics(session: Session, file: analysis.File) -> list[types.Diagnostic]:
    if buffer := session.by_path.get(file.path):
        found = analysis.findings_in_editor(file, buffer.editing)
    else:
        # That git failed is worth saying in the files at hand, and not in every other too.
        found = analysis.findings(file, unchecked={})
    return [to_diagnostic(session, file, finding) for finding in found]


class Publisher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._server = session.server
        self._loop = asyncio.get_running_loop()
        self._published: dict[Path, tuple[str, list[types.Diagnostic]]] = {}
        self._edited: set[Path] = set()
        #: Files whose diagnostics nothing but their own text has changed since the last sweep.
        self._current: set[Path] = set()
        self._roots: set[Path] = set()
        self._reported_settings: dict[Path, str] = {}
        self._timer: asyncio.TimerHandle | None = None
        self._sweep: asyncio.Task[None] | None = None
        self._poll: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._poll = self._poll or self._loop.create_task(self._watch_disk())

    def edited(self, path: Path) -> None:
        if not self._edited:
            self._loop.call_soon(self._publish_edited)
        self._edited.add(path)

    def refresh(self) -> None:
        """Something that any file may depend on has changed."""
        self._current.clear()
        self._schedule_sweep()

    def _publish_edited(self) -> None:
        edited, self._edited = self._edited, set()
        snapshot = self._session.snapshot()
        for path in edited:
            self._publish(snapshot, path, always=True)
        self._current = edited if len(edited) == 1 else set()
        self._schedule_sweep()

    def _schedule_sweep(self) -> None:
        for pending in (self._timer, self._sweep):
            if pending:
                pending.cancel()
        self._timer = self._loop.call_later(_SWEEP_DELAY_SECONDS, self._start_sweep)

    def _start_sweep(self) -> None:
        self._sweep = self._loop.create_task(self._publish_all())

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

    def _paths(self, snapshot: analysis.Snapshot) -> list[Path]:
        projects = [snapshot.project(root) for root in self.roots()]
        for project in projects:
            self._report_settings(project.root, project.settings.problem)
        found = (path for project in projects for path in analysis.paths_of(project))
        return [*dict.fromkeys([*self._session.by_path, *found])]

    async def _publish_all(self) -> None:
        snapshot = self._session.snapshot()
        paths = self._paths(snapshot)
        for gone in self._published.keys() - {*paths}:
            self._send(gone, None)
        for path in paths:
            if path not in self._current:
                self._publish(snapshot, path)
                await asyncio.sleep(0)
        if self._session.by_path.keys() - self._current:
            self._refresh_decorations()
        if self._session.has_plugin:
            self._server.protocol.notify(STATUS_CHANGED, {})

    def _refresh_decorations(self) -> None:
        if self._session.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)
        if self._session.supports("workspace.inlay_hint.refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)

    def _publish(self, snapshot: analysis.Snapshot, path: Path, always: bool = False) -> None:
        session = self._session
        try:
            buffer = session.by_path.get(path)
            is_outdated = buffer and snapshot.buffers.get(path) is not buffer.document
            file = analysis.file_at(session.snapshot(path) if is_outdated else snapshot, path)
            found = _diagnostics(session, file) if file else None
        except Exception:
            _log.exception("Cannot check %s", path)
            # Old diagnostics would point at text that has moved.
            found = []
        if always or self._published.get(path) != (session.uri_of(path), found):
            self._send(path, found)

    def _send(self, path: Path, diagnostics: list[types.Diagnostic] | None) -> None:
        """None is for a file that is not ours, or no longer there."""
        uri, buffer = self._session.uri_of(path), self._session.by_path.get(path)
        old_uri, _ = self._published.pop(path, (None, None))
        publish = self._server.text_document_publish_diagnostics
        if old_uri and (diagnostics is None or old_uri != uri):
            publish(types.PublishDiagnosticsParams(old_uri, []))
        if diagnostics is not None:
            self._published[path] = uri, diagnostics
            publish(
                types.PublishDiagnosticsParams(uri, diagnostics, buffer.version if buffer else None)
            )

    def _report_settings(self, root: Path, problem: str) -> None:
        if problem and self._reported_settings.get(root) != problem:
            message = f"{problem}. The default settings are used."
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Warning, message)
            )
        self._reported_settings[root] = problem

    async def _watch_disk(self) -> None:
        """Not every editor watches files, and none watches git for us."""
        seen: object = None
        while True:
            started = time.monotonic()
            try:
                state, workspace = self._disk_state(), self._session.workspace
                if state != seen or workspace.checked_paths_changed():
                    seen = state
                    workspace.checked_paths.clear()
                    self.refresh()
                    self._name_outdated_buffers()
            except Exception:
                _log.exception("Cannot look at the files on disk")
            # In a very large project, looking takes a twentieth of the time at most.
            await asyncio.sleep(max(_POLL_SECONDS, 20 * (time.monotonic() - started)))

    def _disk_state(self) -> object:
        snapshot = self._session.snapshot()
        stamps = {path: analysis.stamp(path) for path in self._paths(snapshot)}
        projects = map(snapshot.project, sorted(self._roots))
        return stamps, [(each.root, each.state.generation, each.today) for each in projects]

    def _name_outdated_buffers(self) -> None:
        session = self._session
        uris = [b.uri for b in session.by_path.values() if b.merged and not b.has_unsaved_typing]
        if uris and session.has_plugin:
            self._server.protocol.notify(CHANGED_ON_DISK, {"uris": uris})
