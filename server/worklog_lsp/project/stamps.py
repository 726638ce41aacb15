"""Values that change when a file, or git's state, does. For the hook's sake it imports little."""

import os
import re

from worklog_lsp.project.layout import FOLDERS, ancestors

Stamp = tuple[int, ...] | None
_OWN_FILES = ("HEAD", "logs/HEAD", "MERGE_HEAD", "FETCH_HEAD", "index", "reftable/tables.list")
_SHARED_FILES = ("packed-refs", "shallow", "info/exclude", "info/attributes")
_NAMES_A_FILE = rb'(?i)\b(?:excludesfile|attributesfile|path)[ \t]*=[ \t]*(?:"(.*?)"|([^#;\n]*))'


def stamp(path: str | os.PathLike[str]) -> Stamp:
    """None if there is no such file."""
    try:
        info = os.stat(path)
    except (OSError, ValueError):
        return () if os.path.islink(path) else None
    return info.st_mtime_ns, info.st_ctime_ns, info.st_size, info.st_ino


def _start_of(path: str, size: int) -> bytes:
    try:
        with open(path if os.path.isfile(path) else "", "rb") as file:
            return file.read(size)
    except OSError:
        return b""


def _first_line(path: str) -> str:
    return os.fsdecode(_start_of(path, 4096).partition(b"\n")[0]).strip()


def git_folders(top: str | os.PathLike[str]) -> tuple[str, str]:
    """The checkout's own `.git` folder, and the one that it shares with other worktrees."""
    own = os.path.join(top, ".git")
    if not os.path.isdir(own):
        own = os.path.join(top, _first_line(own).removeprefix("gitdir:").strip())
    return own, os.path.join(own, _first_line(f"{own}/commondir"))


def _config_files(top: str, own: str, shared: str) -> list[str]:
    """git's configuration, and each file that it may name. Asking git would cost a process."""
    users = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    configs = [
        f"{own}/config.worktree",
        f"{shared}/config",
        f"{users}/git/config",
        os.environ.get("GIT_CONFIG_GLOBAL") or os.path.expanduser("~/.gitconfig"),
        os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig",
    ]
    for config in configs:
        text = _start_of(config, 1 << 16)
        # A tool's `path` names a program.
        for quoted, bare in () if b"\0" in text else re.findall(_NAMES_A_FILE, text):
            name = os.path.expanduser(os.fsdecode(quoted or bare).strip())
            # An include is relative to its configuration, and the others to the checkout.
            named = (os.path.join(folder, name) for folder in (os.path.dirname(config), top))
            configs += sorted({*map(os.path.normpath, named)}.difference(configs))
    files = [*configs, f"{users}/git/ignore", f"{users}/git/attributes"]
    return [path for path in files if os.path.isfile(path) or not os.path.exists(path)]


def git_state_files(root: str, top: str | None) -> list[str]:
    """When one of these changes, a running server asks git again. No result on disk rests on it."""
    above = ancestors(os.path.join(root, "any"))
    nearer = [os.path.join(folder, ".git") for folder in above if folder != top]
    if top is None:
        return nearer
    own, shared = git_folders(top)
    branch = _first_line(f"{own}/HEAD").removeprefix("ref:").strip()
    folders = [*above, *(f"{root}/{name}" for name in ("docs", *FOLDERS))]
    return [
        *nearer,
        *_config_files(top, own, shared),
        *(f"{own}/{name}" for name in _OWN_FILES),
        *(f"{shared}/{name}" for name in (*_SHARED_FILES, branch or "HEAD")),
        *(f"{folder}/{name}" for folder in folders for name in (".gitignore", ".gitattributes")),
    ]
