"""Keeping the editor's diagnostics true: at once for the file being typed in, soon for the rest."""

import asyncio
import logging
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from worklog_lsp import analysis
from worklog_lsp.lsp.session import Session
from worklog_lsp.lsp.wording import message_of
from worklog_lsp.results import Finding

SOURCE = "worklog"

STATUS_CHANGED = "worklog/didChangeStatus"
_log = logging.getLogger(__name__)
_SWEEP_DELAY_SECONDS = 0.1
_SLICE_SECONDS = 0.02
_CHECK = "check"


def to_diagnostic(session: Session, file: analysis.File, finding: Finding) -> types.Diagnostic:
    related = [
        types.DiagnosticRelatedInformation(session.location(related.location), related.message)
        for related in finding.related
    ]
    return types.Diagnostic(
        range=session.positions(file.path, file.document).range(finding.span),
        message=message_of(finding),
        severity=types.DiagnosticSeverity(finding.severity.value),
        code=finding.code,
        source=SOURCE,
        related_information=related or None,
    )


def _findings(session: Session, file: analysis.File) -> list[Finding]:
    if buffer := session.by_path.get(file.path):
        editing = session.editing(file.path)
        buffer.findings = analysis.own_findings(file, editing)
        return analysis.findings_in_editor(file, editing, buffer.findings)
    # That git failed is worth saying in the files at hand, and not in every other too.
    dropped = analysis.disk_findings(file, session.editing(file.path))
    return [*dropped, *analysis.findings(file, unchecked={})]


class _Published(NamedTuple):
    uri: str
    diagnostics: list[types.Diagnostic]


class Publisher:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._server = session.server
        self._loop = asyncio.get_running_loop()
        self._published: dict[Path, _Published] = {}
        self._graph = session.workspace.graph
        #: The files to check at once, and those to check in the next pause, in order.
        self._edited: set[Path] = set()
        self._stale: dict[Path, None] = {}
        #: The inputs that may have changed, and whose readers have not been looked for yet.
        self._changed: set[Hashable] = set()
        self._sweep: asyncio.Task[None] | None = None
        self._quiet_from = 0.0

    def edited(self, path: Path) -> None:
        if not self._edited:
            self._loop.call_soon(self._publish_edited)
        self._edited.add(path)

    def _publish_edited(self) -> None:
        edited, self._edited = self._edited, set()
        snapshot = self._session.snapshot()
        for path in edited:
            self._publish(snapshot, path, always=True)
        self._quiet_from = self._loop.time() + _SWEEP_DELAY_SECONDS
        self.changed([*edited, analysis.OPEN_FILES])

    def changed(self, inputs: Iterable[Hashable]) -> None:
        self._changed.update(inputs)
        self.recheck(())

    def find_outdated(self, inputs: Iterable[Hashable]) -> None:
        snapshot = self._session.snapshot()

        def now(key: Hashable) -> object:
            try:
                return snapshot.value_of(key)
            except Exception as error:
                # Whoever asked will meet this too.
                return error

        if outdated := self._graph.outdated([*inputs], now):
            self.recheck(key[1] for key in outdated if isinstance(key, tuple))

    def git_answered(self) -> None:
        waiting = self._session.workspace.waiting_for_git
        self.recheck([*waiting])
        waiting.clear()

    def recheck(self, paths: Iterable[Path]) -> None:
        self._stale |= dict.fromkeys(paths)
        if self._sweep is None or self._sweep.done():
            self._sweep = self._loop.create_task(self._catch_up())

    async def _catch_up(self) -> None:
        """In slices, so that a keystroke never waits for long."""
        session, has_touched_open_files = self._session, False
        while self._stale or self._changed:
            await asyncio.sleep(max(self._quiet_from - self._loop.time(), 0))
            if self._loop.time() < self._quiet_from:
                continue
            changed, self._changed = self._changed, set()
            self.find_outdated(changed)
            # A lens in the LOG speaks of the BRIEF.
            has_touched_open_files |= any(getattr(key, "name", "") == "BRIEF.md" for key in changed)
            snapshot, deadline = session.snapshot(), self._loop.time() + _SLICE_SECONDS
            while self._stale and self._loop.time() < deadline:
                # What the user can see goes first.
                seen = (path for path in session.by_path if path in self._stale)
                del self._stale[path := next(seen, next(iter(self._stale)))]
                self._publish(snapshot, path)
                has_touched_open_files |= path in session.by_path
            await asyncio.sleep(0)
        self._graph.prune()
        if has_touched_open_files:
            self._refresh_decorations()
        if session.has_plugin:
            self._server.protocol.notify(STATUS_CHANGED, {})

    def _refresh_decorations(self) -> None:
        if self._session.supports("workspace.code_lens.refresh_support"):
            self._server.workspace_code_lens_refresh(None)
        if self._session.supports("workspace.inlay_hint.refresh_support"):
            self._server.workspace_inlay_hint_refresh(None)

    def _publish(self, snapshot: analysis.Snapshot, path: Path, always: bool = False) -> None:
        session, buffer = self._session, self._session.by_path.get(path)
        is_outdated = buffer and snapshot.buffers.get(path) is not buffer.document
        snapshot = (session.snapshot(path) if is_outdated else snapshot).recording()
        try:
            find = analysis.any_file_at if buffer else analysis.file_at
            file = find(snapshot, path) if buffer or path in session.known_paths else None
            findings = _findings(session, file) if file else []
            found = (
                [to_diagnostic(session, file, finding) for finding in findings] if file else None
            )
        except analysis.GitPendingError:
            session.workspace.waiting_for_git[path] = None
            found = []
        except analysis.GitFailedError:
            found = []
        except Exception:
            _log.exception("Cannot check %s", path)
            # Old diagnostics would point at text that has moved.
            found = []
        self._graph.record((_CHECK, path), snapshot.reads)
        old = self._published.get(path)
        if old is None and found is None:
            return
        uri = session.uri_of(path)
        if always or old != (uri, found):
            self._send(path, uri, found)

    def _send(self, path: Path, uri: str, diagnostics: list[types.Diagnostic] | None) -> None:
        """None is for a file that is not ours, or no longer there."""
        old, buffer = self._published.pop(path, None), self._session.by_path.get(path)
        publish = self._server.text_document_publish_diagnostics
        version = buffer.version if buffer else None
        if old and (diagnostics is None or old.uri != uri):
            publish(
                types.PublishDiagnosticsParams(old.uri, [], version if old.uri == uri else None)
            )
        if diagnostics is not None:
            self._published[path] = _Published(uri, diagnostics)
            publish(types.PublishDiagnosticsParams(uri, diagnostics, version))
