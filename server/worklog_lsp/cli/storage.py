"""Writing a change to disk, so that no failure and no other writer can lose a word."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.document import Document


class ChangedMeanwhileError(RefusedError):
    """Someone who does not take our lock wrote a file after we had read it."""


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """Keep other commands out of a project. The lock goes with the process, and leaves no file."""
    if sys.platform == "win32":
        import hashlib
        import tempfile

        from filelock import FileLock

        name = hashlib.sha256(os.fsencode(root)).hexdigest()[:32]
        with FileLock(Path(tempfile.gettempdir(), f"worklog-lsp-{name}.lock")):
            yield
        return
    import fcntl

    descriptor = os.open(root, os.O_RDONLY)
    try:
        # Some network drives have no locks. Each file is still compared before it is replaced.
        with suppress(OSError):
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def encoded(document: Document) -> bytes:
    try:
        return document.text.encode()
    except UnicodeEncodeError:
        raise RefusedError("the text that was given is not valid UTF-8") from None


def write(change: Change) -> None:
    """All new texts are written aside first, so that a full disk changes no file at all."""
    staged: dict[Path, Path] = {}
    path = Path()
    try:
        for file in change.files:
            path = file.path
            _require_writable(path)
            if not file.append:
                staged[path] = _real(path).with_name(f".{path.name[:200]}.worklog-tmp")
                _stage(staged[path], encoded(file.after), like=path)
        for file in change.files:
            path = file.path
            if not file.append:
                _require_unchanged(file)
        for file in change.files:
            path = file.path
            _append(file) if file.append else _replace(file, staged[path])
    except OSError as error:
        raise RefusedError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _require_writable(path: Path) -> None:
    """Replacing a file needs only its folder to be writable, which would bypass the file's mode."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise RefusedError(f"cannot write {path}: it is read-only")


def _stage(temporary: Path, data: bytes, like: Path) -> None:
    temporary.parent.mkdir(parents=True, exist_ok=True)
    # One may be left from a run that was killed.
    temporary.unlink(missing_ok=True)
    with temporary.open("xb") as stream:
        if like.exists():
            info = like.stat()
            if hasattr(os, "chown"):
                with suppress(OSError):
                    os.chown(temporary, info.st_uid, info.st_gid)
            temporary.chmod(stat.S_IMODE(info.st_mode))
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())


def _require_unchanged(file: FileChange) -> None:
    now = file.path.read_bytes() if os.path.lexists(file.path) else None
    if now != (encoded(file.before) if file.before else None):
        raise ChangedMeanwhileError(f"{file.path} keeps changing while this command runs")


def _replace(file: FileChange, temporary: Path) -> None:
    path = _real(file.path)
    if file.before is None or sys.platform == "win32":
        os.replace(temporary, path)
        return
    with path.open("rb") as old:
        old.seek(len(encoded(file.before)))
        os.replace(temporary, path)
        # An agent may have appended since the comparison. Its text is in the file that just went.
        if late := old.read():
            with path.open("ab") as new:
                new.write(late)


def _append(file: FileChange) -> None:
    before = encoded(file.before) if file.before else b""
    data = encoded(file.after)[len(before) :]
    with open(file.path, "a+b", buffering=0) as stream:
        size = stream.seek(0, os.SEEK_END)
        if size and size != len(before):
            stream.seek(size - 1)
            newline = file.after.newline.encode()
            data = newline * (1 if stream.read(1) in b"\r\n" else 2) + data.lstrip(b"\r\n")
        # One call on a file opened with O_APPEND, which no other appender can come between.
        written = stream.write(data)
        if written != len(data):
            stream.truncate(stream.tell() - written)
            raise OSError(0, "the disk is full")
        os.fsync(stream.fileno())
