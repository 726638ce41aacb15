"""What the hook and the server remember between their runs, in the user's cache."""

import json
import os
import time
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT_DAYS = 30


def user_folder(variable: str, below_home: str) -> str:
    """Our folder within one of the user's XDG folders.

    A relative path is passed over, because it would lead into the project. platformdirs knows these
    places too, but importing it makes the hook a quarter slower.
    """
    home_folder = os.path.expanduser(os.path.join("~", below_home))
    named = (os.environ.get(variable, ""), os.environ.get("LOCALAPPDATA", ""), home_folder)
    return os.path.join(next(filter(os.path.isabs, named), os.devnull), "worklog-lsp")


def home() -> str:
    return user_folder("XDG_CACHE_HOME", ".cache")


def _is_usable(folder: str) -> bool:
    try:
        os.makedirs(folder, 0o700, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _memory_folder() -> str:
    """The cache folder or, if that cannot be written, a temporary one.

    A lost result can be computed again, but a hook that remembers nothing would repeat itself.
    """
    if _is_usable(home()):
        return home()
    import tempfile

    folder = os.path.join(tempfile.gettempdir(), f"worklog-lsp-{digest(home())}")
    # In a shared temporary folder, someone else could have taken the name first.
    is_own = _is_usable(folder) and (os.name == "nt" or os.lstat(folder).st_uid == os.getuid())
    return folder if is_own else os.devnull


def digest(key: object) -> str:
    return sha256(repr(key).encode()).hexdigest()[:32]


class Memory:
    """Values by key, for one session or one project. With an empty name, nothing is stored."""

    def __init__(self, name: str) -> None:
        self._folder = os.path.join(_memory_folder() if name else os.devnull, digest(name))

    def _path(self, key: object) -> str:
        return os.path.join(self._folder, digest(key))

    def get(self, key: object) -> "Any":
        try:
            with open(self._path(key), "rb") as file:
                return json.load(file)
        except (OSError, ValueError):
            return None

    def put(self, key: object, value: object, mode: str = "w") -> bool:
        """Returns whether it was stored. With the mode "x", a key that is there already is not."""
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            with open(self._path(key), mode) as file:
                file.write(json.dumps(value))
        except OSError:
            return False
        return True

    def is_first(self, key: object) -> bool:
        """True once, even if two configurations run the hook at the same moment."""
        return self.put(key, True, "x") or not os.path.exists(self._path(key))

    def is_first_lately(self, key: object, seconds: float) -> bool:
        """As `is_first`, but True again once so many seconds have passed."""
        turn = 0
        while not self.is_first((key, turn)):
            if time.time() - os.path.getmtime(self._path((key, turn))) < seconds:
                return False
            turn += 1
        return True


def forget_old() -> None:
    import shutil

    parent = _memory_folder()
    for name in os.listdir(parent) if os.path.isdir(parent) else ():
        folder = os.path.join(parent, name)
        if time.time() - os.path.getmtime(folder) > _KEPT_DAYS * 24 * 3600:
            shutil.rmtree(folder, ignore_errors=True)
