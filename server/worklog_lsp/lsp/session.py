"""What the editor has open, and its own names for files and folders."""

import asyncio
import os
import re
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcContentModified
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from worklog_lsp import analysis
from worklog_lsp.analysis import GitFailedError, GitPendingError, Snapshot, Workspace
from worklog_lsp.lsp.buffer import Buffer, fingerprint
from worklog_lsp.lsp.dropped import DroppedTexts
from worklog_lsp.lsp.positions import Positions
from worklog_lsp.results import Location, RefusedError
from worklog_lsp.text.document import Document, Edit

T = TypeVar("T")
_DRIVE = re.compile(r"^file:///([a-z])(?::|%3A)", re.IGNORECASE)


class Session:
    def __init__(self, server: LanguageServer, workspace: Workspace) -> None:
        self.server = server
        self.workspace = workspace
        self.buffers: dict[str, Buffer] = {}
        #: Of the buffers that are one file under several names, the one that was changed last.
        self.by_path: dict[Path, Buffer] = {}
        self.folders: set[Path] = set()
        #: The files of the projects that are watched, as they were last listed.
        self.known_paths: dict[Path, None] = {}
        self.encoding = "utf-16"
        #: The client has our own plugin, which shows and saves what an action has changed.
        self.has_plugin = False
        #: The client asks which files are ours, and so has to hear when that changes.
        self.asks_for_ours = False
        self._spellings: dict[Path, Path] = {}
        #: Clients differ over `C:`, `c:` and `c%3A`.
        self._drives: dict[str, str] = {}
        self._edits = 0
        self._versions: dict[Path, int] = {}
        #: Changes are built and applied one at a time.
        self.applying = asyncio.Lock()
        #: When each file was last edited for us, and its text before that.
        self.edited_for_us: dict[Path, tuple[float, Document | None]] = {}
        #: For our recent changes, the fingerprints of each file's text before and after.
        self.our_edits: deque[tuple[int, int]] = deque(maxlen=100)
        self.dropped = DroppedTexts()
        self.on_overwrite: Callable[[Path], object] = lambda _: None

    def capability(self, dotted_name: str) -> Any:
        value: object = self.server.client_capabilities
        for name in dotted_name.split("."):
            value = getattr(value, name, None)
        return value

    def supports(self, dotted_name: str) -> bool:
        return bool(self.capability(dotted_name))

    def path_of(self, uri: str) -> Path | None:
        """Links are followed down to the root only, since a link below it can be a finding."""
        if uri in self.buffers:
            return self.buffers[uri].path
        written = to_fs_path(uri) if uri.lower().startswith("file:") else None
        if not written or "\0" in written:
            return None
        if drive := _DRIVE.match(uri):
            self._drives.setdefault(drive[1].lower(), drive[0])
        written = analysis.respelt(written)
        folder = written if os.path.isdir(written) else os.path.dirname(written)
        root = next(analysis.candidate_roots(written), folder) if folder != written else folder
        real = Path(os.path.realpath(root))
        self._spellings.setdefault(real, Path(root))
        return real / os.path.relpath(written, root)

    def uri_of(self, path: Path) -> str:
        if path in self.by_path:
            return self.by_path[path].uri
        root = next((folder for folder in path.parents if folder in self._spellings), None)
        written = self._spellings[root] / path.relative_to(root) if root else path
        try:
            uri = from_fs_path(str(written)) or written.as_uri()
        except UnicodeError:
            uri = written.as_uri()
        return _DRIVE.sub(lambda drive: self._drives.get(drive[1].lower(), drive[0]), uri)

    def open(self, item: types.TextDocumentItem) -> Buffer | None:
        path = self.path_of(item.uri)
        if path is None:
            return None
        # Other writers of a source file are its own tools' concern.
        on_disk = self._on_disk(path) if path.suffix == ".md" else None
        document = Document.of(item.text)
        if on_disk and on_disk.same_as(document) and on_disk.bom == document.bom:
            document = on_disk
        is_our_edit = on_disk and (fingerprint(on_disk), fingerprint(document)) in self.our_edits
        buffer = Buffer(item.uri, path, item.version, document, on_disk, bool(is_our_edit))
        self.buffers[item.uri] = buffer
        self._register(buffer)
        return buffer

    def change(
        self, uri: str, version: int, changes: Sequence[types.TextDocumentContentChangeEvent]
    ) -> Buffer | None:
        buffer = self.buffers.get(uri)
        if buffer is None:
            return None
        self.look_at_disk(buffer)
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                span = Positions(buffer.document, self.encoding, True).read_range(change.range)
                buffer.apply(Edit(span, change.text))
            else:
                buffer.replace(Document.of(change.text))
        buffer.finish_edit(version)
        self._register(buffer)
        return buffer

    def close(self, uri: str) -> Buffer | None:
        if buffer := self.buffers.get(uri):
            self.look_at_disk(buffer)
            del self.buffers[uri]
            del self.by_path[buffer.path], self._versions[buffer.path]
            self._edits += 1
            for other in self.buffers.values():
                if other.path == buffer.path:
                    self._register(other)
        return buffer

    def _register(self, buffer: Buffer) -> None:
        self.by_path[buffer.path] = buffer
        self._versions[buffer.path] = self._edits = self._edits + 1

    def _on_disk(self, path: Path) -> Document | None:
        content = self.workspace.on_disk(path)
        return content.document if content and content.readable else None

    def text_of(self, path: Path) -> Document | None:
        """The file as the user sees it."""
        buffer = self.by_path.get(path)
        return buffer.document if buffer else self._on_disk(path)

    def look_at_disk(self, buffer: Buffer) -> Buffer:
        path = buffer.path
        overwrite = buffer.look_at(self._on_disk(path)) if path.suffix == ".md" else None
        if overwrite and analysis.is_ours(Snapshot(self.workspace, skips_git=True), path):
            buffer.before_put_back = None
            self.dropped.keep(path, overwrite)
            self.on_overwrite(path)
        return buffer

    def restored(self, path: Path) -> Document | None:
        """The user's text with what saves have dropped put back, or None if it lacks nothing."""
        if not self.dropped.has(path) or (on_disk := self._on_disk(path)) is None:
            return None
        buffer = self.by_path.get(path)
        self.dropped.forget(path, if_in=on_disk)
        if buffer is None:
            return self.dropped.restored(path, on_disk)
        if buffer.before_put_back is not None:
            return None
        if not (restored := self.dropped.restored(path, buffer.document)):
            buffer.note_put_back()
        return restored

    def editing(self, path: Path) -> analysis.Editing:
        buffer, restored = self.by_path.get(path), self.restored(path)
        if buffer is None:
            return analysis.Editing(restored=restored)
        has_typing = bool(buffer.merged) and buffer.has_unsaved_typing
        return analysis.Editing(buffer.cursor, buffer.merged, has_typing, restored)

    def finish_save(self, buffer: Buffer) -> None:
        buffer.is_saving = True
        self.look_at_disk(buffer).is_saving = False
        if buffer.before_put_back is not None and self.is_saved(buffer.path, buffer.document):
            self.dropped.forget(buffer.path)
            buffer.before_put_back = None

    def require_current(self, path: Path) -> None:
        if (buffer := self.by_path.get(path)) and self.look_at_disk(buffer).merged:
            raise out_of_date(path)

    def is_saved(self, path: Path, document: Document | None) -> bool:
        on_disk = self._on_disk(path)
        if on_disk and document:
            return fingerprint(on_disk) == fingerprint(document)
        return on_disk is document

    def snapshot(
        self, shown: Path | None = None, skips_git: bool = False, is_fresh: bool = False
    ) -> Snapshot:
        """With what agents wrote to files that the editor has not reloaded yet.

        The file `shown` is as the user sees it, because positions in it will be exchanged.
        """
        texts = {
            path: (None if path == shown else buffer.merged) or buffer.document
            for path, buffer in self.by_path.items()
            if self.look_at_disk(buffer)
        }
        return Snapshot(self.workspace, texts, skips_git, not is_fresh, {**self._versions})

    async def aside(self, compute: Callable[[Snapshot], T]) -> T:
        """Compute on a thread, with a snapshot of its own, so that the user can go on typing."""
        texts = self.snapshot().buffers
        snapshot = analysis.open_snapshot()
        snapshot.buffers = {
            path: Document(text.lines, text.ends, text.bom) for path, text in texts.items()
        }
        return await asyncio.to_thread(compute, snapshot)

    def positions(self, path: Path, document: Document | None = None) -> Positions:
        document = document or self.text_of(path) or Document.of("")
        return Positions(document, self.encoding, path in self.by_path)

    def location(self, location: Location) -> types.Location:
        path, span = location
        return types.Location(self.uri_of(path), self.positions(path).range(span))

    async def with_git(
        self,
        uri: str | None,
        compute: Callable[[Snapshot], T],
        seconds: float,
        writes: bool = False,
    ) -> T:
        """Compute an answer, giving git this long. Other messages are handled meanwhile.

        Without git's answer a request shows what it can, and one that `writes` is refused.
        """
        loop, edits = asyncio.get_running_loop(), self._edits
        deadline, shown = loop.time() + seconds, self.path_of(uri) if uri else None
        while (left := deadline - loop.time()) > 0:
            try:
                return compute(self.snapshot(shown, is_fresh=writes))
            except GitFailedError:
                if writes:
                    raise
                break
            except GitPendingError as pending:
                answer = asyncio.wrap_future(pending.answer)
            await asyncio.wait([answer], timeout=left)
            # Only a request about one document has positions that an edit would outdate.
            if uri and self._edits != edits:
                raise JsonRpcContentModified
        if writes:
            raise GitFailedError(f"git gave no answer in {seconds:.0f} s")
        return compute(self.snapshot(shown, skips_git=True))

    def file(self, snapshot: Snapshot, uri: str) -> analysis.File | None:
        path = self.path_of(uri)
        return analysis.any_file_at(snapshot, path) if path else None


def out_of_date(path: Path) -> RefusedError:
    return RefusedError(
        f"{path.name} has changed on disk; reload it, or bring those changes in with its quick fix"
    )
