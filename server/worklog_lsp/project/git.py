"""Every git command that the product runs. None starts a program that a repository names.

Only GitPython's command wrapper is used: its object layer fails on SHA-256, reftable, shallow and
empty repositories. No command compares the work tree, because that would run clean filters.
"""

import os
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from worklog_lsp.project import disk
from worklog_lsp.text.document import Document

TIMEOUT_SECONDS = 10

_CONFIG = ("core.fsmonitor=false", "log.showSignature=false", "log.follow=false", "color.ui=false")
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
}
_LOG = ("--literal-pathspecs", "log", "--no-textconv", "--no-ext-diff", "--encoding=UTF-8")
_FIELDS = "--format=%x01%H%x00%h%x00%cs%x00%as%x00%P%x00%an%x00%s%x00"
_PATHS_PER_CALL = 500


class GitUnavailableError(Exception):
    """There is no git program, or it did not answer in time."""


@dataclass(frozen=True, slots=True)
class FileStatus:
    """`letter` is git's: A, M, D or R. Paths are relative to the project's root."""

    letter: str
    path: str
    old_path: str = ""


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    short: str
    date: str
    author_date: str
    parents: tuple[str, ...]
    author: str
    subject: str
    files: tuple[FileStatus, ...] = ()


def first_line(path: Path) -> str:
    return disk.read_content(path).document.lines[0].strip()


def own_folder(top: Path) -> Path:
    """The `.git` folder, or the folder that a worktree's `.git` file names."""
    own = top / ".git"
    return own if own.is_dir() else top / first_line(own).removeprefix("gitdir:").strip()


def has_blob_id(document: Document, blob_id: str) -> bool:
    import hashlib

    data = document.text.encode(errors="surrogatepass")
    algorithm = "sha1" if len(blob_id) == 40 else "sha256"
    return hashlib.new(algorithm, b"blob %d\0%s" % (len(data), data)).hexdigest() == blob_id


class Repository:
    """The repository at `top`, seen from the project at `root`."""

    def __init__(self, root: Path, top: Path) -> None:
        self.root = root
        self.top = top

    def _run(self, *arguments: str) -> bytes | None:
        """The output, or None if git says no."""
        if any("\0" in argument for argument in arguments):
            return None
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        environment = dict(_ENVIRONMENT)
        if "GIT_DIR" in os.environ:
            # Inside a git hook these are set, and would make our folder the top of the work tree.
            environment |= {"GIT_DIR": str(self.top / ".git"), "GIT_WORK_TREE": str(self.top)}
        options = [word for setting in _CONFIG for word in ("-c", setting)]
        try:
            handle = git.Git(self.root).execute(
                [git.Git.GIT_PYTHON_GIT_EXECUTABLE or "git", *options, *arguments],
                as_process=True,
                env=environment,
                start_new_session=True,
            )
        except (git.GitCommandNotFound, OSError) as error:
            raise GitUnavailableError("the git program cannot be run") from error
        process = handle.proc
        assert process, "it is cleared only when the handle is dropped"
        try:
            output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            raise GitUnavailableError(f"git gave no answer in {TIMEOUT_SECONDS} s") from None
        return bytes(output) if process.returncode == 0 else None

    def _text(self, *arguments: str) -> str:
        return (self._run(*arguments) or b"").decode(errors="replace")

    def resolve(self, revision: str) -> str | None:
        verified = ("rev-parse", "--quiet", "--verify", "--end-of-options")
        return self._text(*verified, f"{revision}^{{commit}}").strip() or None

    def merge_base(self, *commits: str) -> str | None:
        return self._text("merge-base", "--octopus", *commits).strip() or None

    def is_merging(self) -> bool:
        return (own_folder(self.top) / "MERGE_HEAD").exists()

    def is_shallow(self) -> bool:
        return self._text("rev-parse", "--is-shallow-repository").strip() == "true"

    def commit(self, revision: str) -> Commit | None:
        return next(iter(self.log("-1", revision=revision)), None)

    def document_at(self, revision: str, path: str) -> Document | None:
        data = self._run("cat-file", "blob", f"{revision}:./{path}")
        if data is None or len(data) > disk.MAX_FILE_BYTES:
            return None
        content = disk.decode(data)
        return content.document if content.readable else None

    def log(self, *options: str, paths: Sequence[str] = (), revision: str = "HEAD") -> list[Commit]:
        """Newest first. With `--name-status` among the options, commits list their files."""
        output = self._text(
            *_LOG, "-z", "--no-relative", _FIELDS, *options,
            "--end-of-options", revision, "--", *paths,
        )  # fmt: skip
        records = ("\0" + output).replace("\0\n\x01", "\0\x01").split("\0\x01")[1:]
        return [self._commit(fields) for each in records if len(fields := each.split("\0")) > 6]

    def _commit(self, fields: list[str]) -> Commit:
        full, short, committed, authored, parents, author, subject, *rest = fields
        words = iter(word for word in rest if word.strip())
        files = []
        for status in words:
            letter, path = status.strip()[0], self._from_top(next(words, ""))
            if letter in "RC":
                files.append(FileStatus(letter, self._from_top(next(words, "")), path))
            else:
                files.append(FileStatus(letter, path))
        return Commit(
            full, short, committed, authored, tuple(parents.split()), author, subject, tuple(files)
        )

    def _from_top(self, path: str) -> str:
        if self.root == self.top:
            return path
        return os.path.relpath(self.top / path, self.root).replace(os.sep, "/")

    def commits_since(self, day: date, most: int) -> list[Commit]:
        # With a bare date, git would start at the current time of day.
        return self.log(f"-{most}", f"--since={day} 00:00", "--name-status", "--no-renames")

    def first_commit_with(self, text: str, path: str) -> Commit | None:
        return next(reversed(self.log(f"-S{text}", paths=[path])), None)

    def tracked_files(self) -> list[str]:
        return self._text("ls-files", "-z").split("\0")[:-1]

    def files_ending_in(self, name: str, revision: str, untracked: bool = False) -> list[str]:
        """In the whole repository, at that revision or now."""
        others = ("--others", "--exclude-standard") if untracked else ()
        listing = self._run(
            "ls-files", "-z", "--cached", *others, f"--with-tree={revision}",
            "--", f":(top,glob)**/{name}",
        )  # fmt: skip
        return [*dict.fromkeys(os.fsdecode(listing or b"").split("\0")[:-1])]

    def ignored(self, paths: Sequence[str]) -> frozenset[str]:
        """Those of the paths that a plain `git add` would leave out."""
        found: set[str] = set()
        for start in range(0, len(paths), _PATHS_PER_CALL):
            batch = [f"./{path}" for path in paths[start : start + _PATHS_PER_CALL]]
            output = self._text("-c", "core.quotePath=false", "check-ignore", "--", *batch)
            found.update(line.removeprefix("./") for line in output.split("\n")[:-1])
        return frozenset(found)

    def ignored_folders(self) -> frozenset[str]:
        found = self._text(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        return frozenset(name[:-1] for name in found.split("\0") if name.endswith("/"))

    def blob_ids(self, folder: str) -> dict[str, str] | None:
        """The ids of a folder's files at HEAD, by path. None before the first commit."""
        listing = self._run("--literal-pathspecs", "ls-tree", "-z", "HEAD", "--", f"{folder}/")
        rows = (row.partition("\t") for row in os.fsdecode(listing or b"").split("\0") if row)
        return None if listing is None else {path: head.split()[-1] for head, _, path in rows}

    def attribute(self, name: str, path: str) -> str | None:
        """Its value, `set`, `unset` or `unspecified`."""
        fields = self._text("check-attr", "-z", name, "--", path).split("\0")
        return fields[2] if len(fields) > 2 else None

    def own_file(self, name: str) -> Path | None:
        """The path of one of this clone's own files, such as `info/attributes`."""
        found = self._text("rev-parse", "--git-path", name).rstrip("\n")
        return (self.root / found).resolve() if found else None

    def local_config(self, key: str) -> str:
        return self._text("config", "--local", "--get", key).rstrip("\n")

    def set_local_config(self, key: str, value: str) -> bool:
        return self._run("config", "--local", key, value) is not None
