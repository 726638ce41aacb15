"""Where a project's root can be, going by a file's path.

The hook asks this about every file that an agent edits, so it imports nothing but `os`.
"""

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

FOLDERS = ("docs/worklogs", "docs/plans", ".worklog", ".worksheets")
LOG_PATH = ".worklog/LOG.md"
ROOT_CHILDREN = ("docs", ".worklog", ".worksheets")
SETTINGS_FILE = ".worklog-lsp.toml"
PYPROJECT = "pyproject.toml"
CLAUDE_SETTINGS = (".claude/settings.local.json", ".claude/settings.json")
VENDORED = frozenset(
    "node_modules vendor third_party third-party site-packages bower_components venv __pycache__ "
    "target dist build".split()
)


_OUR_FILES = ("LOG.md", "BRIEF.md", "WORKLOG.md", "AGENTS.md")
_OUR_NAMES = {name.lower(): name for name in (*"/".join(FOLDERS).split("/"), *_OUR_FILES)}


def _is_same(one: str, other: str) -> bool:
    try:
        return os.path.samestat(os.lstat(one), os.lstat(other))
    except (OSError, ValueError):
        return False


def ignores_case(top: str) -> bool:
    return _is_same(f"{top}/.git", f"{top}/.GIT")


def in_our_case(name: str) -> str:
    """A relative path on a disk that ignores case, with our own names spelt as we spell them."""
    return "/".join(_OUR_NAMES.get(part.lower(), part) for part in name.split("/"))


def respelt(path: str) -> str:
    """The absolute path. `Docs` becomes `docs`, if the disk takes the two for one folder."""
    parts = os.path.abspath(path).split(os.sep)
    for index, part in enumerate(parts):
        if (ours := _OUR_NAMES.get(part.lower(), part)) != part:
            folder = os.sep.join(parts[:index])
            if _is_same(folder + os.sep + part, folder + os.sep + ours):
                parts[index] = ours
    return os.sep.join(parts)


def composed(folder: str, name: str) -> str:
    """macOS lists `é` as two characters, takes either spelling, and gives git the single one."""
    if name.isascii():
        return name
    from unicodedata import normalize

    short = normalize("NFC", name)
    return short if short != name and _is_same(f"{folder}/{name}", f"{folder}/{short}") else name


def ancestors(path: str) -> list[str]:
    """The folders above a path, nearest first, up to the top of its repository."""
    found = []
    while (parent := os.path.dirname(path)) != path:
        path = parent
        found.append(path)
        if os.path.basename(path) not in ROOT_CHILDREN and os.path.lexists(f"{path}/.git"):
            break
    return found


def with_superprojects(path: str) -> list[str]:
    """As `ancestors`, going on from a submodule's top. A worktree in a checkout is no submodule."""
    found = ancestors(path)
    above = ancestors(found[-1]) if found else []
    name = os.path.relpath(found[-1], above[-1]).replace(os.sep, "/") if above else ""
    if name and _mentions(os.path.join(above[-1], ".gitmodules"), os.fsencode(f"= {name}")):
        return found + with_superprojects(found[-1])
    return found


def repository_top(folder: str) -> str | None:
    top = ancestors(os.path.join(folder, "any"))[-1]
    return top if os.path.lexists(os.path.join(top, ".git")) else None


def candidate_roots(path: str) -> "Iterator[str]":
    """Roots by folder name, then any other root above, whose settings could name the file."""
    above = ancestors(path)
    named = [
        os.path.dirname(folder) for folder in above if os.path.basename(folder) in ROOT_CHILDREN
    ]
    yield from named
    yield from (folder for folder in above if folder not in named and is_root(folder))


def has_settings(folder: str) -> bool:
    return (
        os.path.isfile(os.path.join(folder, SETTINGS_FILE))
        or _has_our_table(os.path.join(folder, PYPROJECT))
        or any(_mentions(os.path.join(folder, f), b"plansDirectory") for f in CLAUDE_SETTINGS)
    )


def _has_our_table(pyproject: str) -> bool:
    if not _mentions(pyproject, b"worklog-lsp"):
        return False
    import tomllib

    try:
        with open(pyproject, encoding="utf-8-sig") as file:
            return "worklog-lsp" in tomllib.loads(file.read())["tool"]
    except (KeyError, TypeError):
        return False
    except (OSError, ValueError, RecursionError):
        return _mentions(pyproject, b"tool.worklog-lsp")


def is_root(folder: str) -> bool:
    return any(os.path.isdir(os.path.join(folder, name)) for name in FOLDERS) or (
        has_settings(folder)
    )


def in_our_folder(path: str) -> bool:
    return any(f"/{folder}/" in path.replace(os.sep, "/") for folder in FOLDERS)


def could_be_ours(path: str) -> bool:
    """False where the path and a glance at the text settle it; True means "ask the analysis"."""
    if not path.endswith(".md"):
        return False
    if in_our_folder(path):
        return True
    if "/docs/" in path.replace(os.sep, "/") and _mentions(path, b"generated:"):
        return True
    names = (SETTINGS_FILE, PYPROJECT)
    settings = (os.path.join(folder, name) for folder in ancestors(path) for name in names)
    return any(_mentions(file, b"worksheets") for file in settings)


def _mentions(path: str, word: bytes) -> bool:
    try:
        if not os.path.isfile(path):
            return False
        with open(path, "rb") as file:
            return word in file.read(1 << 20)
    except OSError:
        return False


def through_log_link(path: str) -> str:
    """The LOG that is a link to this file, if a folder above it has one; else the path itself."""
    logs = (os.path.join(folder, ".worklog", "LOG.md") for folder in ancestors(path))
    same = (log for log in logs if os.path.exists(log) and os.path.samefile(log, path))
    return next(same, path) if os.path.isfile(path) else path
