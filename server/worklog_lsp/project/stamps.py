"""Values that change when a file, or git's state, does. For the hook's sake it imports little."""

import os

from worklog_lsp.project.layout import FOLDERS, ancestors

Stamp = tuple[int, ...] | None
_OWN_FILES = ("HEAD", "logs/HEAD", "MERGE_HEAD", "FETCH_HEAD", "index", "reftable/tables.list")
_SHARED_FILES = ("packed-refs", "shallow", "info/exclude", "info/attributes", "config")


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """None if there is no such file."""
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return () if os.path.islink(path) else None
    return info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino


def _first_line(path: str) -> str:
    try:
        with open(path if os.path.isfile(path) else "", "rb") as file:
            return os.fsdecode(file.readline(4096)).strip()
    except OSError:
        return ""


def git_folders(top: str | os.PathLike[str]) -> tuple[str, str]:
    """The checkout's own `.git` folder, and the one that it shares with other worktrees."""
    own = os.path.join(top, ".git")
    if not os.path.isdir(own):
        own = os.path.join(top, _first_line(own).removeprefix("gitdir:").strip())
    return own, os.path.join(own, _first_line(f"{own}/commondir"))


def git_state_files(root: str, top: str | None) -> list[str]:
    """The files of which one changes whenever an answer of git's may."""
    above = ancestors(os.path.join(root, "any"))
    if top is None:
        return [os.path.join(each, ".git") for each in above]
    own, shared = git_folders(top)
    branch = _first_line(f"{own}/HEAD").removeprefix("ref:").strip()
    folders = [*above, *(f"{root}/{name}" for name in ("docs", *FOLDERS))]
    return [
        *(f"{own}/{name}" for name in _OWN_FILES),
        *(f"{shared}/{name}" for name in (*_SHARED_FILES, branch or "HEAD")),
        *(f"{folder}/{name}" for folder in folders for name in (".gitignore", ".gitattributes")),
    ]
