"""What the hook and the server remember between their runs, in the user's cache."""

import json
import os
import time
from hashlib import sha256

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KEPT_DAYS = 30


def home() -> str:
    cache = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
    return os.path.join(cache or os.path.expanduser("~/.cache"), "worklog-lsp")


def digest(key: object) -> str:
    return sha256(repr(key).encode()).hexdigest()[:32]


class Memory:
    """Values by key, for one session or one project. With no name, nothing is kept."""

    def __init__(self, name: str) -> None:
        self._folder = os.path.join(home(), digest(name)) if name else ""

    def get(self, key: object) -> "Any":
        try:
            with open(os.path.join(self._folder, digest(key)), "rb") as file:
                return json.load(file) if self._folder else None
        except (OSError, ValueError):
            return None

    def put(self, key: object, value: object, mode: str = "w") -> bool:
        """False only if `mode` is "x" and the key is there already."""
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            with open(os.path.join(self._folder, digest(key)), mode) as file:
                file.write(json.dumps(value))
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True

    def is_first(self, key: object) -> bool:
        """True once, even if two configurations run the hook at the same moment."""
        return self.put(key, True, "x")

    def is_first_lately(self, key: object, seconds: float) -> bool:
        """As `is_first`, for what may well happen again after that time."""
        turn = 0
        while not self.is_first((key, turn)):
            if (
                time.time() - os.path.getmtime(os.path.join(self._folder, digest((key, turn))))
                < seconds
            ):
                return False
            turn += 1
        return True


def forget_old() -> None:
    import shutil

    for name in os.listdir(home()) if os.path.isdir(home()) else ():
        folder = os.path.join(home(), name)
        if time.time() - os.path.getmtime(folder) > _KEPT_DAYS * 24 * 3600:
            shutil.rmtree(folder, ignore_errors=True)
