"""Writing a change to disk, so that no failure and no other writer can lose a word."""

import glob
import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from worklog_lsp.analysis import Project
from worklog_lsp.results import Change, FileChange, RefusedError
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import listed
from worklog_lsp.writing.lock import locked

_ATTEMPTS = 5
_STAGED = ".worklog-tmp"


class ChangedMeanwhileError(RefusedError):
    """Someone who does not take our lock wrote a file after we had read it."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} keeps changing while this command runs")


def commit(project: Project, operation: Callable[[Project], Change]) -> Change:
    """Read, decide and write under the project's lock."""
    with locked(project.root):
        for _ in range(_ATTEMPTS - 1):
            with suppress(ChangedMeanwhileError):
                return _written(operation(project.afresh()))
        return _written(operation(project.afresh()))


def _written(change: Change) -> Change:
    for file in change.files:
        _remove_leftovers(file.path)
    return replace(change, notes=(*change.notes, *write(change)))


def encoded(document: Document) -> bytes:
    try:
        return document.text.encode()
    except UnicodeEncodeError:
        raise RefusedError("the text that was given is not valid UTF-8") from None


def write(change: Change) -> list[str]:
    """Write the files, and return what the user has to know about that.

    All new texts are written aside first, so that a full disk changes no file at all.
    """
    staged: dict[Path, Path] = {}
    written: list[FileChange] = []
    notes = []
    path = Path()
    try:
        for file in change.files:
            path = file.path
            _require_writable(path)
            if not file.append:
                _require_closed(path)
            if not file.append and not file.is_deleted:
                staged[path] = _aside(path)
                _stage(staged[path], encoded(file.after), like=path)
        for file in change.files:
            path = file.path
            _require_unchanged(file, path.read_bytes() if os.path.lexists(path) else None)
            if file.before and not file.append and path.stat().st_nlink > 1:
                notes.append(
                    f"Warning: {path.name} was a hard link, and is now a file of its own. Its "
                    "other names keep the old text; a symbolic link would follow it."
                )
        for file in change.files:
            path = file.path
            _patiently(file, staged.get(path))
            written.append(file)
    except FileExistsError:
        _undo(written)
        raise ChangedMeanwhileError(path) from None
    except OSError as error:
        reason = error.strerror or str(error)
        if isinstance(error, PermissionError) and sys.platform == "win32":
            reason = "another program has it open, or it is protected"
        left = listed([path.name for path in _undo(written)])
        state = (
            f"{left} had been written, and could not be put back" if left else "nothing was changed"
        )
        raise RefusedError(f"cannot write {path}: {reason}; {state}") from None
    finally:
        for temporary in staged.values():
            with suppress(OSError):
                temporary.unlink()
    return notes


def overwrite(path: Path, data: bytes) -> None:
    """All or nothing, for a file that nobody else writes."""
    temporary = _aside(path)
    try:
        _stage(temporary, data, like=path)
        os.replace(temporary, _real(path))
    finally:
        temporary.unlink(missing_ok=True)


def _delete(file: FileChange) -> None:
    """Delete a file, unless someone has changed it.

    It is renamed first, so that nobody can write to it between the comparison and the deletion.
    """
    aside = file.path.with_name(_aside(file.path).name)
    os.rename(file.path, aside)
    if file.before and aside.read_bytes() != encoded(file.before):
        os.rename(aside, file.path)
        raise FileExistsError
    aside.unlink()
    if file.takes_its_folder:
        with suppress(OSError):
            file.path.parent.rmdir()


def _write_one(file: FileChange, temporary: Path | None) -> None:
    if file.is_deleted:
        _delete(file)
    elif temporary:
        _replace(file, temporary)
    else:
        _append(file)


def _patiently(file: FileChange, temporary: Path | None) -> None:
    """On Windows, a virus scanner or an editor that reads a file holds it for a moment."""
    for pause in (0.05, 0.2, 0.75) if file.before else ():
        with suppress(PermissionError):
            return _write_one(file, temporary)
        time.sleep(pause)
    return _write_one(file, temporary)


def _undo(written: list[FileChange]) -> list[Path]:
    """Take back a change that could not be finished. Returns the files that stay changed."""
    left = []
    for file in reversed(written):
        temporary = _aside(file.path)
        try:
            is_as_written = not file.is_deleted and file.path.read_bytes() == encoded(file.after)
            if file.before is None:
                file.path.unlink() if is_as_written else left.append(file.path)
            elif file.append and is_as_written:
                os.truncate(file.path, len(encoded(file.before)))
            else:
                _stage(temporary, encoded(file.before), like=file.path)
                _replace(
                    FileChange(file.path, None if file.is_deleted else file.after, file.before),
                    temporary,
                )
        except (OSError, RefusedError):
            left.append(file.path)
            with suppress(OSError):
                temporary.unlink()
    return left


def _aside(path: Path) -> Path:
    """A temporary name beside the file.

    It is new each time, so that two writers never share one.
    """
    return _real(path).with_name(f".{path.name[:200]}.{os.urandom(4).hex()}{_STAGED}")


def _remove_leftovers(path: Path) -> None:
    """Delete the file's temporary copies.

    We hold the lock, so they are from a run that was killed.
    """
    for leftover in _real(path).parent.glob(f".{glob.escape(path.name[:200])}*{_STAGED}"):
        with suppress(OSError):
            leftover.unlink()


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _require_writable(path: Path) -> None:
    """Replacing a file needs only its folder to be writable, which would bypass the file's mode."""
    if path.exists() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
        raise RefusedError(f"cannot write {path}: it is read-only")


def _has_no_writer(stream: IO[bytes]) -> bool:
    """Waits a second for that. Linux tells the file's owner; on Windows the replacement fails."""
    if sys.platform != "linux":
        return True
    import fcntl
    import signal

    # If someone opens the file during our lease, the default signal would end this process.
    fcntl.fcntl(stream, fcntl.F_SETSIG, signal.SIGURG)
    for _ in range(50):
        try:
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_RDLCK)
            fcntl.fcntl(stream, fcntl.F_SETLEASE, fcntl.F_UNLCK)
        except BlockingIOError:
            time.sleep(0.02)
            continue
        except OSError:
            pass
        return True
    return False


def _require_closed(path: Path) -> None:
    """A program that holds the file open would go on writing to the old one."""
    with suppress(FileNotFoundError), path.open("rb") as stream:
        if not _has_no_writer(stream):
            raise RefusedError(
                f"cannot replace {path}: another program has it open for writing; "
                "nothing was changed"
            )


def _stage(temporary: Path, data: bytes, like: Path) -> None:
    temporary.parent.mkdir(parents=True, exist_ok=True)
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


def _require_unchanged(file: FileChange, now: bytes | None) -> None:
    """Lines that someone has appended are no obstacle: they go below the new text."""
    before = encoded(file.before) if file.before else None
    if now == before:
        return
    ends_in_whole_lines = file.before and not file.before.lines[-1] and not file.after.lines[-1]
    if not (now and before is not None and ends_in_whole_lines and now.startswith(before)):
        raise ChangedMeanwhileError(file.path)


def _replace(file: FileChange, temporary: Path) -> None:
    path = _real(file.path)
    # Creating a new file first fails if someone else has just done so.
    with path.open("rb" if file.before else "x+b") as old:
        now = old.read()
        if file.before:
            _require_unchanged(file, now)
        late = now[len(encoded(file.before)) :] if file.before else now
        # What is appended up to the last moment is in the file that loses its name.
        if sys.platform == "win32":
            old.close()
            late += _replace_closed(temporary, path)[len(now) :]
        else:
            os.replace(temporary, path)
            if file.before:
                _has_no_writer(old)
            late += old.read()
    if late:
        with path.open("ab") as new:
            new.write(late)


def _replace_closed(temporary: Path, path: Path) -> bytes:
    """Windows cannot replace an open file, so a second name keeps the old one within reach."""
    old = temporary.with_suffix(".worklog-old")
    old.unlink(missing_ok=True)
    # This fails if the file is held open, when its second name could not be removed either.
    os.rename(path, path)
    # Not every kind of disk has hard links.
    with suppress(OSError):
        os.link(path, old)
    try:
        os.replace(temporary, path)
        return old.read_bytes() if old.exists() else b""
    finally:
        with suppress(OSError):
            old.unlink()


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
