"""Running git, and the questions about commits and files.

No command starts a program that a repository names.
Only GitPython's command wrapper is used: its object layer fails on SHA-256, reftable, shallow and
empty repositories.
"""

import io
import os
import re
import signal
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from worklog_lsp.project import cache, disk, layout
from worklog_lsp.project.git_command import (
    ENVIRONMENT,
    TIMEOUT_SECONDS,
    answer_digest,
    command_line,
)
from worklog_lsp.project.stamps import git_folders, stamp
from worklog_lsp.results import RefusedError
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import shorten

OLDEST_VERSION = (2, 28)

# Without `--text`, the attribute `-diff` would hide a file's lines from a search.
_LOG = ("--literal-pathspecs", "log", "--no-textconv", "--no-ext-diff", "--text")
_BATCH = ("cat-file", "--batch", "--follow-symlinks")
_FIELDS = "--format=%x01%H%x00%h%x00%cs%x00%as%x00%P%x00%an%x00%s%x00%b%x00"
_MOST_COMMITS_FOR_RENAMES = 10_000


class GitFailedError(RefusedError):
    """There is a repository, and git cannot answer. The message has git's own words."""


class GitTimeoutError(GitFailedError):
    pass


class FileStatus(NamedTuple):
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
    body: str
    files: tuple[FileStatus, ...] = field(default=(), compare=False)


def _own_words(errors: bytes) -> str:
    lines = (line.strip() for line in errors.decode(errors="replace").splitlines())
    said = " ".join(
        line.removeprefix("fatal: ") for line in lines if not line.startswith("warning")
    )
    return f"git says: {shorten(said, 400).rstrip('.')}" if said else ""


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
        #: If this is set, it gets each command and the digest of its answer.
        self.transcript: cache.States | None = None
        self._ignores_case = layout.ignores_case(str(top))

    @cached_property
    def _own_spellings(self) -> dict[str, str]:
        names = os.fsdecode(self._run("ls-files", "-z") or b"").split("\0")
        folders = {name[:end] for name in names for end, char in enumerate(name) if char == "/"}
        return {self._ours(name): name for name in [*folders, *names]}

    def _gits(self, name: str) -> str:
        """The name as git spells it. On a disk that ignores case, git may know `docs` as `Docs`."""
        return self._own_spellings.get(name, name) if self._ignores_case else name

    def _real(self, name: str) -> str:
        """Where a link leads, if that is in the repository."""
        real = Path(os.path.realpath(self.root / name))
        is_linked = real != self.root / name and real.is_relative_to(self.top)
        return os.path.relpath(real, self.root).replace(os.sep, "/") if is_linked else name

    def _ours(self, name: str) -> str:
        return layout.in_our_case(name) if self._ignores_case else name

    def _run(self, *arguments: str, may_say_no: bool = False, at: str = "") -> bytes | None:
        """The output, or None where git's answer is "no".

        Some commands say that with exit code 1. One that reads the revision `at` does so by
        failing, if there is no such revision, as before the first commit.
        """
        if any("\0" in argument for argument in arguments):
            return None
        code, output, errors = self._execute(*arguments)
        if code == 0:
            return output
        if (code == 1 and may_say_no) or (at and self._is_absent(at)):
            return None
        raise GitFailedError(self._too_old() or _own_words(errors) or f"git exited with {code}")

    def output(self, *arguments: str, feed: bytes | None = None, worst: int = 0) -> bytes:
        """A command's output. It raises if the exit code is above `worst`."""
        code, output, errors = self._execute(*arguments, feed=feed)
        if not 0 <= code <= worst:
            raise GitFailedError(self._too_old() or _own_words(errors) or f"git exited with {code}")
        return output

    def _execute(self, *arguments: str, feed: bytes | None = None) -> tuple[int, bytes, bytes]:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        command = command_line(arguments)
        try:
            import git
        except ImportError as error:
            # GitPython runs `git version` as it is imported.
            raise GitFailedError(f"git cannot be run ({error.__cause__ or error})") from None
        try:
            handle = git.Git(self.root).execute(
                command,
                as_process=True,
                istream=None if feed is None else subprocess.PIPE,
                env=ENVIRONMENT,
                start_new_session=True,
            )
        except (git.GitCommandNotFound, OSError) as error:
            raise GitFailedError("the git program cannot be run") from error
        process = handle.proc
        assert process, "it is cleared only when the handle is dropped"
        try:
            output, errors = process.communicate(feed, timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.communicate()
            raise GitTimeoutError(f"git gave no answer in {TIMEOUT_SECONDS} s") from None
        if self.transcript is not None:
            key = (cache.GIT, str(self.root), arguments, feed)
            self.transcript[key] = answer_digest(process.returncode, output)
        return process.returncode, output, errors

    @contextmanager
    def about_fixed_commits(self) -> Iterator[None]:
        """Record none of the commands within.

        An answer about commits named by their ids never changes.
        """
        transcript, self.transcript = self.transcript, None
        try:
            yield
        finally:
            self.transcript = transcript

    def _too_old(self) -> str:
        found = re.search(rb"(\d+)\.(\d+)", self._execute("version")[1])
        if found is None or (int(found[1]), int(found[2])) >= OLDEST_VERSION:
            return ""
        return "git {} is too old; {}.{} or later is needed".format(
            found[0].decode(), *OLDEST_VERSION
        )

    def _text(self, *arguments: str, may_say_no: bool = False, at: str = "") -> str:
        return (self._run(*arguments, may_say_no=may_say_no, at=at) or b"").decode(errors="replace")

    def _is_absent(self, revision: str) -> bool:
        # A branch whose file is damaged does not resolve either, but HEAD cannot name it.
        return not self._object_id(revision) and self._execute("symbolic-ref", "-q", "HEAD")[0] < 2

    def _object_id(self, name: str) -> str:
        if name.startswith("-"):
            return ""
        return self._text("rev-parse", "--quiet", "--verify", name, may_say_no=True).strip()

    def resolve(self, revision: str) -> str | None:
        return self._object_id(f"{revision}^{{commit}}") or None

    def merge_base(self, *commits: str) -> str | None:
        return self._text("merge-base", "--octopus", *commits, may_say_no=True).strip() or None

    def recorded_parents(self, commit: str) -> int:
        """How many parents it has, counting those that a shallow clone has cut off."""
        return self._text("cat-file", "commit", commit).partition("\n\n")[0].count("\nparent ")

    def is_merging(self) -> bool:
        return Path(git_folders(self.top)[0], "MERGE_HEAD").exists()

    def is_shallow(self) -> bool:
        return Path(git_folders(self.top)[1], "shallow").exists()

    def commit(self, revision: str) -> Commit | None:
        """The commit that a user's revision names, or None if it names none."""
        found = self.resolve(revision)
        return self.log("-1", "--name-status", "--no-renames", revision=found)[0] if found else None

    def document_at(self, revision: str, path: str) -> Document | None:
        """None if the revision has no such file. A link is followed as it was then."""
        name, real = self._gits(path), self._real(path)
        code, output, errors = self._execute(*_BATCH, feed=os.fsencode(f"{revision}:./{name}\n"))
        header, _, data = output[:-1].partition(b"\n")
        if code or not re.fullmatch(rb"\w+ blob \d+", header):
            # git follows only relative links.
            if header.startswith(b"symlink") and real != path:
                return self.document_at(revision, real)
            if self._run("--literal-pathspecs", "ls-tree", revision, "--", name, at=revision):
                reason = _own_words(errors) or "git cannot find it"
                raise GitFailedError(f"this clone lacks the committed {path} ({reason})")
            return None
        if reason := (content := disk.decode(data)).unreadable_reason:
            raise GitFailedError(f"the committed {path} {reason}")
        return content.document

    def documents_at(self, wanted: Sequence[tuple[str, str]]) -> dict[tuple[str, str], Document]:
        """Many files in one call, by commit and path. What cannot be read is left out."""
        wanted = [pair for pair in wanted if "\n" not in pair[1]]
        feed = b"".join(os.fsencode(f"{commit}:./{self._gits(path)}\n") for commit, path in wanted)
        output = io.BytesIO(self._execute(*_BATCH, feed=feed)[1] if feed else b"")
        found = {}
        for pair in wanted:
            if header := re.fullmatch(rb"\w+( blob| \w+|) (\d+)\n", output.readline()):
                data = output.read(int(header[2]) + 1)[:-1]
                if header[1] == b" blob" and (content := disk.decode(data)).readable:
                    found[pair] = content.document
        return found

    def reachable_ids(self) -> list[str]:
        """The ids of HEAD and its ancestors, sorted."""
        return sorted(self._text("rev-list", "HEAD", "--", at="HEAD").split())

    def log(self, *options: str, paths: Sequence[str] = (), revision: str = "HEAD") -> list[Commit]:
        """Newest first. With `--name-status` among the options, commits list their files."""
        paths = [*dict.fromkeys([*paths, *map(self._real, paths)])]
        output = self._text(
            *_LOG, "-z", "--no-relative", _FIELDS, *options,
            "--end-of-options", revision, "--", *map(self._gits, paths), at=revision,
        )  # fmt: skip
        records = ("\0" + output).replace("\0\n\x01", "\0\x01").split("\0\x01")[1:]
        return [self._commit(fields) for record in records if len(fields := record.split("\0")) > 7]

    def _commit(self, fields: list[str]) -> Commit:
        full, short, committed, authored, parents, author, subject, body, *rest = fields
        parent_ids = tuple(parents.split())
        return Commit(
            full, short, committed, authored, parent_ids, author, subject, body, self._files(rest)
        )

    def _files(self, fields: list[str]) -> tuple[FileStatus, ...]:
        words = iter(word for word in fields if word.strip())
        files = []
        for status in words:
            letter, path = status.strip()[0], self._from_top(next(words, ""))
            if letter in "RC":
                files.append(FileStatus(letter, self._from_top(next(words, "")), path))
            else:
                files.append(FileStatus(letter, path))
        return tuple(files)

    def changes_since(self, revision: str) -> tuple[FileStatus, ...]:
        """What is committed or staged since then."""
        options = ("--cached", "-z", "-M", "--name-status", "--no-textconv", "--no-ext-diff")
        return self._files(
            self._text("diff-index", *options, revision, "--", at=revision).split("\0")
        )

    def renames(self) -> list[tuple[str, FileStatus]]:
        """Each rename with its date, oldest first. Those that are only staged come last."""
        key, state = ("renames", str(self.root)), (self.resolve("HEAD"), self._shallow_stamp())
        then, committed = cache.load(key) or (None, [])
        if then != state and state[0]:
            options = ("-M", "--diff-filter=R", "--name-status", "--topo-order")
            with self.about_fixed_commits():
                oldest = self._oldest_for_renames()
                since = f"{oldest}.." if oldest else ""
                commits = self.log(*options, revision=since + state[0])
            committed = [
                (commit.date, *file) for commit in reversed(commits) for file in commit.files
            ]
            cache.store(key, (state, committed))
        files = [(day, FileStatus(*file)) for day, *file in committed if state[0]]
        files += [(str(date.max), file) for file in self.changes_since("HEAD")]
        return [(day, file) for day, file in files if file.letter == "R"]

    def _shallow_stamp(self) -> object:
        return stamp(Path(git_folders(self.top)[1], "shallow"))

    def _from_top(self, path: str) -> str:
        if self.root == self.top:
            return self._ours(path)
        return self._ours(os.path.relpath(self.top / path, self.root).replace(os.sep, "/"))

    def commits_since(self, day: date, most: int) -> list[Commit]:
        """Those of that day or later where they were made, and maybe a few from the day before."""
        # git takes a year before 1970 for the present one.
        since = f"--since={max(day, date(1971, 1, 1))} 00:00 +1400"
        return self.log(f"-{most}", since, "--name-status", "--no-renames")

    def first_commit_with(self, text: str, *paths: str) -> Commit | None:
        return next(reversed(self.log("--full-history", f"-S{text}", paths=paths)), None)

    def last_change(self, path: str) -> Commit | None:
        """None if no commit ever had the file."""
        return next(iter(self.log("-1", "--full-history", paths=[path])), None)

    def lacks_old_renames(self) -> bool:
        return self.is_shallow() or bool(self._oldest_for_renames())

    def _oldest_for_renames(self) -> str:
        skip = f"--skip={_MOST_COMMITS_FOR_RENAMES}"
        return self._text("rev-list", skip, "-1", "HEAD", "--", at="HEAD").strip()

    def tracked_files(self) -> list[str]:
        return [*map(self._ours, os.fsdecode(self._run("ls-files", "-z") or b"").split("\0")[:-1])]

    def sparse_files(self) -> frozenset[str]:
        """The tracked files that a sparse checkout keeps off the disk."""
        rows = os.fsdecode(self._run("ls-files", "-z", "-t", "--", ":/") or b"").split("\0")
        skipped = (row[2:] for row in rows if row.startswith("S "))
        return frozenset(name for name in skipped if not disk.exists(self.root / name))

    def files_ending_in(self, name: str, revision: str, untracked: bool = False) -> list[str]:
        """In the whole repository, at that revision or now."""
        others = ("--others", "--exclude-standard") if untracked else ()
        listing = self._run(
            "ls-files", "-z", "--cached", *others, f"--with-tree={revision}",
            "--", f":(top,glob)**/{name}", at=revision,
        )  # fmt: skip
        return [*dict.fromkeys(os.fsdecode(listing or b"").split("\0")[:-1])]

    def ignored(self, paths: Iterable[str]) -> frozenset[str]:
        """Those of the paths that a plain `git add` would leave out."""
        feed = b"".join(os.fsencode(f"./{path}\0") for path in paths)
        output = self.output("check-ignore", "-z", "--stdin", feed=feed, worst=1)
        return frozenset(name.removeprefix("./") for name in os.fsdecode(output).split("\0")[:-1])

    def ignored_folders(self) -> frozenset[str]:
        found = self._text(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        return frozenset(name[:-1] for name in found.split("\0") if name.endswith("/"))

    def blob_ids(self, folder: str) -> dict[str, str] | None:
        """The ids of a folder's files at HEAD, by path. None before the first commit."""
        inside = f"{self._gits(folder)}/"
        listing = self._run("--literal-pathspecs", "ls-tree", "-z", "HEAD", "--", inside, at="HEAD")
        rows = (row.partition("\t") for row in os.fsdecode(listing or b"").split("\0") if row)
        ids = {self._ours(path): head.split()[-1] for head, _, path in rows}
        return None if listing is None else ids

    def attribute(self, name: str, path: str) -> str | None:
        """Its value, `set`, `unset` or `unspecified`."""
        fields = self._text("check-attr", "-z", name, "--", path).split("\0")
        return fields[2] if len(fields) > 2 else None

    def own_file(self, name: str) -> Path | None:
        """The path of one of this clone's own files, such as `info/attributes`."""
        found = self._text("rev-parse", "--git-path", name).rstrip("\n")
        return (self.root / found).resolve() if found else None

    def remote_urls(self) -> list[str]:
        rows = self._text("config", "--get-regexp", r"^remote\..*\.url$", may_say_no=True)
        return [row.partition(" ")[2] for row in rows.splitlines()]

    def local_config(self, key: str) -> str:
        return self._text("config", "--local", "--get", key, may_say_no=True).rstrip("\n")

    def set_local_config(self, key: str, value: str) -> None:
        self._run("config", "--local", key, value)
