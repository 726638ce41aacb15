"""Questions to git about source code: what has changed, and what a commit took out.

Names are relative to the project's root, and files outside it are left out.
"""

import codecs
import io
import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from worklog_lsp.project import disk
from worklog_lsp.project.git import GitFailedError, Repository
from worklog_lsp.text.traces import squeezed

_DIFF = ("--relative", "--no-textconv", "--no-ext-diff", "--ignore-submodules")
_FILE_MODES = ("100644", "100755")


def _fields(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _without_filters(repository: Repository) -> list[str]:
    """Comparing the work tree would otherwise run the programs that the repository names."""
    keys = repository.output("config", "-z", "--name-only", "--get-regexp", r"^filter\.", worst=1)
    filters = {key.rpartition(".")[0] for key in _fields(keys)}
    if any("=" in each for each in filters):
        raise GitFailedError("a filter with `=` in its name cannot be turned off")
    settings = (f"{each}.{key}=" for each in filters for key in ("clean", "process", "required"))
    return [word for each in settings for word in ("-c", each)]


def touched_files(repository: Repository, revision: str | None) -> dict[str, str]:
    """The files that may differ from a revision, each with its blob there if it had one."""
    kinds = ("--others", "--exclude-standard", *(() if revision else ("--cached",)))
    found = dict.fromkeys(_fields(repository.output("ls-files", "-z", *kinds)), "")
    if revision:
        command = (*_without_filters(repository), "diff-index", "-z", "--no-renames", *_DIFF)
        fields = _fields(repository.output(*command, revision, "--"))
        for row, name in zip(fields[::2], fields[1::2], strict=True):
            mode, _, blob, *_ = row.removeprefix(":").split()
            found[name] = blob if mode in _FILE_MODES else ""
    return found


def blobs_at(repository: Repository, revision: str, names: tuple[str, ...]) -> dict[str, str]:
    command = ("--literal-pathspecs", "ls-tree", "-z", revision, "--", *names)
    rows = (row.partition("\t") for row in _fields(repository.output(*command) if names else b""))
    return {name: head.split()[2] for head, _, name in rows if head.startswith(_FILE_MODES)}


def lines_of(repository: Repository, blobs: tuple[str, ...]) -> dict[str, list[str]]:
    """One that is over the size limit has no lines."""
    feed = "".join(f"{each}\n" for each in blobs).encode()
    listing = repository.output("cat-file", "--batch-check", feed=feed) if blobs else b""
    rows = [row.split() for row in listing.splitlines()]
    if any(len(row) < 3 for row in rows):
        raise GitFailedError("this clone lacks the earlier text of a changed file")
    small = [row for row in rows if int(row[2]) <= disk.MAX_FILE_BYTES]
    feed = b"".join(row[0] + b"\n" for row in small)
    output = io.BytesIO(repository.output("cat-file", "--batch", feed=feed) if small else b"")
    found: dict[str, list[str]] = {each: [] for each in blobs}
    for blob, _, size in small:
        output.readline()
        found[blob.decode()] = disk.decode(output.read(int(size) + 1)[:-1]).document.lines
    return found


def files_with(repository: Repository, revision: str, text: str) -> tuple[str, ...]:
    """Those that have all the words of a text, at a revision."""
    words = re.findall(r"\w+", text)[:20] or text.split()[:1]
    wanted = [each for word in words for each in ("-e", word)]
    options = ("-z", "-l", "-I", "-F", "--all-match", "--no-textconv", "--no-full-name")
    output = repository.output("grep", *options, *wanted, revision, "--", worst=1)
    return tuple(name.removeprefix(f"{revision}:") for name in _fields(output))


def commits_named(repository: Repository, hashes: tuple[str, ...]) -> dict[str, str]:
    """The full ids of those whose parent is in this clone too."""
    feed = "".join(f"{each}^{{commit}}\n{each}^\n" for each in hashes).encode()
    rows = repository.output("cat-file", "--batch-check", feed=feed).decode().splitlines()
    return {
        each: own.split()[0]
        for each, own, parent in zip(hashes, rows[::2], rows[1::2], strict=True)
        if " commit " in own and " commit " in parent
    }


class Removal(NamedTuple):
    #: Every file that the commit changed, as it named them.
    files: list[str]
    #: By file, the lines that it took out and did not put back anywhere.
    lines: dict[str, list[str]]


def removals(repository: Repository, hashes: tuple[str, ...]) -> dict[str, Removal]:
    """For a merge, against its first parent. A commit that this clone lacks is left out."""
    ids = commits_named(repository, hashes) if hashes else {}
    options = ("--no-walk=unsorted", "--stdin", "--format=%x00%H", "--first-parent", "-m", "-M")
    form = ("-p", "-U0", "--src-prefix=a/", "--dst-prefix=b/", *_DIFF)
    feed = "".join(f"{each}\n" for each in {*ids.values()}).encode()
    output = repository.output("log", *options, *form, feed=feed) if ids else b""
    records = (each.split(b"\n") for each in (b"\n" + output).split(b"\n\0")[1:])
    found = {rows[0].decode(): _removal(rows[1:]) for rows in records}
    return {each: found.get(commit, Removal([], {})) for each, commit in ids.items()}


def _name(written: bytes) -> str:
    """From a `---` or `+++` line, where git quotes odd names as C does."""
    name = written[4:].rstrip(b"\t")
    if name.startswith(b'"'):
        name = codecs.decode(name[1:-1], "unicode_escape").encode("latin-1")
    return "" if name == b"/dev/null" else os.fsdecode(name[2:])


def _removal(patch: Sequence[bytes]) -> Removal:
    removed: dict[str, list[str]] = {}
    added: Counter[str] = Counter()
    name, in_header = "", False
    for row in patch:
        if row.startswith((b"diff ", b"@@")):
            in_header = row.startswith(b"diff ")
            removed.update({} if in_header or name in removed else {name: []})
        elif in_header:
            name = (row.startswith((b"--- ", b"+++ ")) and _name(row)) or name
        elif row.startswith(b"+"):
            added[squeezed(row[1:].decode(errors="replace"))] += 1
        elif row.startswith(b"-"):
            removed[name].append(row[1:].decode(errors="replace"))
    kept = {
        file: [line for line in lines if squeezed(line) not in added]
        for file, lines in removed.items()
    }
    return Removal([*removed], kept)


class Message(NamedTuple):
    id: str
    #: When it was committed, in seconds, and the day on which it was written.
    time: int
    day: str
    subject: str
    body: str


def messages(repository: Repository) -> list[Message]:
    """Those of all commits, newest first."""
    if repository.resolve("HEAD") is None:
        return []
    form = "--format=%H%x00%ct%x00%as%x00%s%x00%b"
    output = repository.output("log", "-z", "--encoding=UTF-8", form, "HEAD", "--")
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
