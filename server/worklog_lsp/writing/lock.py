"""Keeping our other writers out of a project while one of them reads, decides and writes."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def locked(root: Path) -> Iterator[None]:
    """The lock is in the project, which all writers share, and it ends with the process.

    A sandboxed agent has temporary and home folders of its own, and may not write to `.git`.
    """
    if sys.platform == "win32":
        from filelock import FileLock

        # Windows cannot lock a folder. The library removes this file again.
        with FileLock(root / ".worklog-lsp.lock"):
            yield
    else:
        import fcntl

        folder = os.open(root, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
