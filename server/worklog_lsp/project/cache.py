"""Results kept on disk between runs, in the user's cache folder. The hook imports this.

A file of the cache holds one value, and the state of each input that it was computed from. Whatever
is wrong with the file or differs in an input makes it count as absent.
"""

import marshal
import os
import stat
import sys
import time
from contextlib import suppress
from hashlib import sha256
from zlib import crc32

import worklog_lsp
from worklog_lsp.project.memory import digest, home
from worklog_lsp.project.stamps import stamp

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VARIABLE = "WORKLOG_NO_CACHE"
MOST_BYTES, _MOST_FILES, _KEPT_DAYS = 200 << 20, 2000, 30
#: The kinds of input: a file's text or a folder's names, only its being there, an answer of git's.
TEXT, PRESENCE, GIT = "text", "presence", "git"
#: The names, sizes and times of a folder's files.
STAMPS = "stamps"
#: An input's key is its kind and its path, and for git also the arguments and the standard input.
Key = tuple["Any", ...]
States = dict[Key, object]
_code: list[str] = []


def is_on() -> bool:
    return not os.environ.get(VARIABLE)


def _version() -> str:
    """A digest of the program.

    The version number is not enough, because a checkout or a library can change without it.
    """
    if not _code:
        folders = [os.path.dirname(worklog_lsp.__file__)]
        found: list[object] = [sys.version, sys.prefix, stamp(os.path.dirname(folders[0]))]
        for folder in folders:
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.name.endswith(".py"):
                        found.append((entry.name, entry.stat().st_mtime_ns))
                    elif entry.name[0] != "_" and entry.is_dir():
                        folders.append(entry.path)
        _code.append(digest((worklog_lsp.__version__, found)))
    return _code[0]


def text_state(data: bytes) -> bytes:
    return sha256(data).digest()


def _stamps_in(folder: str) -> bytes:
    with os.scandir(folder) as entries:
        found = [
            (entry.name, (info := entry.stat()).st_mtime_ns, info.st_size) for entry in entries
        ]
    return text_state(marshal.dumps(sorted(found), 0))


class Disk:
    """The inputs' present states."""

    def __init__(self) -> None:
        self._real_folders: dict[str, str] = {}

    def state(self, key: Key, known_text: bytes | None = None) -> object:
        kind, path, *command = key
        if kind == GIT:
            from worklog_lsp.project.git_command import ask_again

            return ask_again(path, *command)
        # A link can be a finding, so where a file really is counts too.
        if (folder := os.path.dirname(path)) not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        try:
            link = os.readlink(path) if stat.S_ISLNK(mode := os.lstat(path).st_mode) else ""
            mode = stat.S_IFMT(os.stat(path).st_mode if link else mode)
            text: object = known_text
            if kind == STAMPS and stat.S_ISDIR(mode):
                text = _stamps_in(path)
            elif kind == TEXT and stat.S_ISDIR(mode):
                text = text_state(os.fsencode("/".join(sorted(os.listdir(path)))))
            elif kind == TEXT and stat.S_ISREG(mode) and known_text is None:
                with open(path, "rb", buffering=0) as file:
                    text = text_state(file.read(min(os.fstat(file.fileno()).st_size + 1, 1 << 25)))
        except (OSError, ValueError) as error:
            return self._real_folders[folder], type(error).__name__, os.path.islink(path)
        return self._real_folders[folder], link, mode, text

    def all_hold(self, states: States) -> bool:
        return all(self.state(key) == then for key, then in states.items())

    def changed(self, states: States) -> set[Key]:
        return {key for key, then in states.items() if self.state(key) != then}


def _path(key: object) -> str:
    return os.path.join(home(), "results", digest(key))


def load(key: object) -> "Any":
    """None if there is no sound value of this version."""
    with suppress(OSError, ValueError, EOFError, TypeError):
        if is_on() and os.path.isfile(path := _path(key)):
            with open(path, "rb") as file:
                check, data = file.read(4), file.read()
            if check == crc32(data, crc32(_version().encode())).to_bytes(4):
                return marshal.loads(data)
    return None


def store(key: object, value: "Any") -> None:
    """Many processes may do this at once: the last whole file wins."""
    if not is_on():
        return
    path, data = _path(key), marshal.dumps(value)
    temporary = f"{path}.{os.urandom(6).hex()}"
    with suppress(OSError):
        os.makedirs(home(), 0o700, exist_ok=True)
        os.makedirs(os.path.dirname(path), 0o700, exist_ok=True)
        try:
            with open(temporary, "xb") as file:
                file.write(crc32(data, crc32(_version().encode())).to_bytes(4) + data)
            os.replace(temporary, path)
        finally:
            with suppress(OSError):
                os.unlink(temporary)
        _prune(os.path.dirname(path))


def _prune(folder: str) -> None:
    files = [
        (entry.stat().st_mtime, entry.stat().st_size, entry.path) for entry in os.scandir(folder)
    ]
    size, oldest = 0, time.time() - _KEPT_DAYS * 24 * 3600
    for number, (written, own_size, path) in enumerate(sorted(files, reverse=True)):
        if (size := size + own_size) > MOST_BYTES or number >= _MOST_FILES or written < oldest:
            os.unlink(path)
