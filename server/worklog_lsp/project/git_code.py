"""Questions to git about source code: what has changed, and what a commit took out.

Names are relative to the project's root, and files outside it are left out.
"""

import io
import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from worklog_lsp.project import disk
from worklog_lsp.project.git import GitFailedError, Repository

_DIFF = ("--relative", "--no-textconv", "--no-ext-diff", "--ignore-submodules")
_FILE_MODES = ("100644", "100755")


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _without_filters(repository: Repository) -> list[str]:
    """Options that turn git's filters off. They would run programs that the repository names."""
    keys = repository.output("config", "-z", "--name-only", "--get-regexp", r"^filter\.", worst=1)
    filters = {key.rpartition(".")[0] for key in _fields(keys)}
    if any("=" in name for name in filters):
        raise GitFailedError("a filter with `=` in its name cannot be turned off")
    settings = (f"{name}.{key}=" for name in filters for key in ("clean", "process", "required"))
    return [word for setting in settings for word in ("-c", setting)]


def touched_files(repository: Repository, revision: str | None) -> list[str]:
    """The files that may differ from a revision."""
    kinds = ("--others", "--exclude-standard", *(() if revision else ("--cached",)))
    found = _fields(repository.output("ls-files", "-z", *kinds))
    if revision:
        command = (*_without_filters(repository), "diff-index", "-z", "--no-renames", *_DIFF)
        found += _fields(repository.output(*command, "--name-only", revision, "--"))
    return [*dict.fromkeys(found)]


def present_files(repository: Repository) -> list[str]:
    """The files on disk that git tracks or does not ignore."""
    kinds = ("--cached", "--others", "--exclude-standard")
    names = dict.fromkeys(_fields(repository.output("ls-files", "-z", *kinds)))
    deleted = {
        *_fields(repository.output(*_without_filters(repository), "ls-files", "-z", "--deleted"))
    }
    return [name for name in names if name not in deleted]


def blobs_at(repository: Repository, revision: str, names: tuple[str, ...]) -> dict[str, str]:
    # A command line has room for only so many names.
    asked = ("--", *names) if len(names) < 100 else ()
    listing = repository.output("--literal-pathspecs", "ls-tree", "-r", "-z", revision, *asked)
    rows, wanted = (row.partition("\t") for row in _fields(listing)), {*names}
    return {
        n: head.split()[2] for head, _, n in rows if head.startswith(_FILE_MODES) and n in wanted
    }


def blobs_in(repository: Repository, revision: str, folder: str) -> dict[str, str]:
    """The blobs of a folder's files, by each file's name without the folder."""
    listing = repository.output(
        "--literal-pathspecs", "ls-tree", "-z", revision, "--", f"{folder}/"
    )
    rows = (row.partition("\t") for row in _fields(listing) if row.startswith(_FILE_MODES))
    return {name.rpartition("/")[2]: head.split()[2] for head, _, name in rows}


def lines_of(repository: Repository, blobs: tuple[str, ...]) -> dict[str, list[str]]:
    """The lines of each blob. A blob that is over the size limit has none."""
    feed = "".join(f"{blob}\n" for blob in blobs).encode()
    listing = repository.output("cat-file", "--batch-check", feed=feed) if blobs else b""
    rows = [row.split() for row in listing.splitlines()]
    if any(len(row) < 3 for row in rows):
        raise GitFailedError("this clone lacks the earlier text of a changed file")
    small = [row for row in rows if int(row[2]) <= disk.MAX_FILE_BYTES]
    feed = b"".join(row[0] + b"\n" for row in small)
    output = io.BytesIO(repository.output("cat-file", "--batch", feed=feed) if small else b"")
    found: dict[str, list[str]] = {blob: [] for blob in blobs}
    for blob, _, size in small:
        output.readline()
        found[blob.decode()] = disk.decode(output.read(int(size) + 1)[:-1]).document.lines
    return found


def files_with(repository: Repository, revision: str, words: tuple[str, ...]) -> tuple[str, ...]:
    """The files that may have all of these words at a revision."""
    # Not every locale can put other letters on a command line.
    pieces = re.findall(r"[!-~]+", " ".join(words))
    wanted = [word for piece in pieces[:20] or [""] for word in ("-e", piece)]
    options = ("-z", "-l", "--text", "-F", "--all-match", "--no-textconv")
    output = repository.output("grep", *options, *wanted, revision, "--", worst=1)
    return tuple(name.removeprefix(f"{revision}:") for name in _fields(output))


def commits_named(repository: Repository, hashes: tuple[str, ...]) -> dict[str, str]:
    """The full id for each hash whose commit and parent are both in this clone."""
    feed = "".join(f"{name}^{{commit}}\n{name}^\n" for name in hashes).encode()
    rows = repository.output("cat-file", "--batch-check", feed=feed).decode().splitlines()
    return {
        name: own.split()[0]
        for name, own, parent in zip(hashes, rows[::2], rows[1::2], strict=True)
        if " commit " in own and " commit " in parent
    }


class ChangedFile(NamedTuple):
    name: str
    #: Its blobs. Each is empty where there was no such file, or a link.
    before: str
    after: str


class ChangedLine(NamedTuple):
    name: str
    is_added: bool
    #: Without the white space around it.
    text: str


def _with_first_parents(repository: Repository, commits: Sequence[str]) -> bytes:
    listing = ("rev-list", "--no-walk=unsorted", "--parents", "--stdin")
    feed = "".join(f"{commit}\n" for commit in commits).encode()
    rows = repository.output(*listing, feed=feed).splitlines() if commits else []
    return b"".join(b" ".join(row.split()[:2]) + b"\n" for row in rows)


def changed_files(repository: Repository, commits: Sequence[str]) -> dict[str, list[ChangedFile]]:
    """The changed files of each commit, by its full id.

    A merge is compared with its first parent.
    """
    pairs = _with_first_parents(repository, commits)
    command = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--no-renames", *_DIFF)
    fields = iter(_fields(repository.output(*command, feed=pairs)) if pairs else ())
    found: dict[str, list[ChangedFile]] = {}
    files: list[ChangedFile] = []
    for field in fields:
        if not field.startswith(":"):
            files = found.setdefault(field, [])
            continue
        old_mode, new_mode, old, new, _ = field.removeprefix(":").split()
        before, after = old * (old_mode in _FILE_MODES), new * (new_mode in _FILE_MODES)
        files.append(ChangedFile(next(fields), before, after))
    return found


def changed_lines(repository: Repository, commits: Sequence[str]) -> dict[str, list[ChangedLine]]:
    """The changed lines of each commit, by its full id. A binary file counts as one line."""
    command = ("diff-tree", "--stdin", "--always", "-p", "-U0", "--no-renames", "--full-index")
    pairs = _with_first_parents(repository, commits)
    output = repository.output(*command, *_DIFF, feed=pairs) if pairs else b""
    found: dict[str, list[ChangedLine]] = {}
    lines: list[ChangedLine] = []
    name, blobs, is_in_hunk = "", ["", ""], False
    for row in output.decode(errors="replace").split("\n"):
        if is_in_hunk and row.startswith(("+", "-")):
            lines.append(ChangedLine(name, row[0] == "+", row[1:].strip()))
        elif row.startswith("@@"):
            is_in_hunk = True
        elif row.startswith("diff --git "):
            name, is_in_hunk = row.rpartition(" b/")[2], False
        elif row.startswith("index "):
            blobs = row.split()[1].split("..")
        elif row.startswith("Binary files "):
            lines += [ChangedLine(name, False, blobs[0]), ChangedLine(name, True, blobs[1])]
        elif row in commits:
            lines = found.setdefault(row, [])
    return found


def last_changes(repository: Repository, commit: str, names: Sequence[str], most: int) -> list[str]:
    """The ids of the commits to these files before that one, newest first."""
    command = ("--literal-pathspecs", "rev-list", "--no-merges", f"-{most}", f"{commit}^")
    return repository.output(*command, "--", *names).decode().split()


class Message(NamedTuple):
    id: str
    #: When it was committed, in seconds, and the day on which it was written.
    time: int
    day: str
    subject: str
    body: str


def messages(repository: Repository) -> list[Message]:
    """The messages of all commits, newest first."""
    if repository.resolve("HEAD") is None:
        return []
    form = "--format=%H%x00%ct%x00%as%x00%s%x00%b"
    output = repository.output("log", "-z", form, "HEAD", "--")
    fields = output.decode(errors="replace").split("\0")
    rows = zip(*[iter(fields)] * 5, strict=False)
    return [Message(commit, int(time or 0), *rest) for commit, time, *rest in rows]


def moves_of_head(repository: Repository) -> list[bytes]:
    """git's own record of how this checkout came to each commit, newest first."""
    if repository.resolve("HEAD") is None:
        return []
    return repository.output("log", "-g", "--format=%gs%x00%at %s", "HEAD", "--").splitlines()


def before_own_work(repository: Repository, start: str, moves_then: int) -> str | None:
    """The newest commit that was not made here since `start`, as after a pull or a switch."""
    moves = moves_of_head(repository)
    rows = (row.partition(b"\0") for row in moves[: max(len(moves) - moves_then, 0)])
    own = {key for how, _, key in rows if how.startswith((b"commit", b"cherry", b"revert", b"am"))}
    since = repository.output("log", "--no-merges", "--format=%H %at %s", f"{start}..HEAD", "--")
    commits = (row.partition(b" ") for row in since.splitlines())
    others = (commit.decode() for commit, _, key in commits if key not in own)
    return next(others, None) or repository.merge_base(start, "HEAD")
