"""Replays a repository's history against the guards of its own reverts.

    .tools/venv/bin/python -m tests.bench.replay CLONE…

Each revert's sample is written into an entry and read back from that text alone, as a clone
without the reverting commit would. The reverted change is then made again, as it was and retyped,
and every later commit to the guarded files is judged. The alarms are printed for a person to read.
"""

import re
import subprocess
import sys
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.dead_ends import sampling, syntax
from worklog_lsp.dead_ends.judge import judge
from worklog_lsp.dead_ends.matching import Code, FileVersions, Guard
from worklog_lsp.dead_ends.samples import KEYWORDS, Sample
from worklog_lsp.formats.history.model.entry_text import EntryText

MOST_FILES = 12
#: Not the product's own notion of a declaration, or renaming could never fail.
DECLARED = r"\b(?:let|const|var|for|def|function|as|int|char|bool|size_t)[ *]+(\w+)|^\s*(\w+) = "


class Commit(NamedTuple):
    id: str
    subject: str
    is_revert: bool
    #: By name, the blobs before and after.
    files: dict


class Change(dict):
    """Files by name, as the judge asks for them."""

    def file(self, name):
        return self[name]

    def changed(self, guard):
        return [*filter(guard.covers, self)]

    def that_had(self, words, guard):
        return self.changed(guard)


def commits_of(clone):
    """Oldest first, without the merges."""
    form = ("--raw", "--no-abbrev", "--no-renames", "--format=%x01%H%x02%s%x02%b%x02")
    command = ["git", "-C", clone, "log", "--reverse", "--no-merges", "--topo-order", *form]
    for record in subprocess.check_output(command).decode(errors="replace").split("\x01")[1:]:
        commit, subject, body, listing = record.split("\x02")
        rows = re.findall(r"(?m)^:(?:100|000)\d+ (?:100|000)\d+ (\w+) (\w+) \w\t(.*)", listing)
        is_revert = re.match(r"(?i)(\S+: )?revert\b", subject) or "This reverts commit" in body
        yield Commit(commit[:10], subject, bool(is_revert), {n: (a, b) for a, b, n in rows})


def reader(clone):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    git = subprocess.Popen(["git", "-C", clone, "cat-file", "--batch"], **pipes)

    @lru_cache(maxsize=400)
    def read(name, blob):
        git.stdin.write(f"{blob}\n".encode())
        git.stdin.flush()
        size = git.stdout.readline().split()[-1]
        data = git.stdout.read(int(size) + 1) if size.isdigit() else b""
        return Code(name, [] if b"\0" in data else data.decode(errors="replace").splitlines())

    return lambda name, blobs: FileVersions(*(read(name, blob) for blob in blobs))


def guard_of(changes):
    if (sampled := sampling.sample_of(changes)) is None:
        return None
    entry = EntryText(("#### 2026-01-01 | `failure` | x", *sampled.written.fenced.split("\n")))
    names = [*dict.fromkeys([*sampled.files, *(change.before.name for change in changes)])]
    return Guard(0, frozenset(names[:MOST_FILES]), (), (Sample.of(*entry.code.samples[0]),))


def retyped(change):
    """The reverted change made again: other comments, other wrapping, its own names changed."""
    name, numbers = change.before.name, {line.number for line in sampling.removed_lines(change)}
    plain = change.before.uncommented.split("\n")
    declared = re.findall(DECLARED, "\n".join(plain[number] for number in numbers), re.MULTILINE)
    own = {first or second for first, second in declared} - KEYWORDS
    lines = []
    for number, line in enumerate(plain):
        if number in numbers:
            line = re.sub(r"(?<![\w.])\w+", lambda m: f"my_{m[0]}2" if m[0] in own else m[0], line)
            if not re.search("[\"'`/]", line):
                line = line.replace("(", "(\n    ").replace(", ", ",\n    ")
                line += f"  {syntax.as_comment(name, 'typed again')}" if "(" in line else ""
        lines += line.split("\n")
    return FileVersions(change.after, Code(name, lines))


def lines_of_code(changes):
    removed = (line.code for change in changes for line in sampling.removed_lines(change))
    return sum(bool(re.search(r"[^\W\d]{2}", code)) for code in removed)


def replay(clone):
    read, counts, guards = reader(clone), Counter(), defaultdict(dict)
    for commit in commits_of(clone):
        watching = {}
        for name in commit.files:
            watching |= guards.get(name, {})
        counts["later commits"] += bool(watching)
        counts["pairs of a guard and a later commit"] += len(watching)
        change = Change({n: read(n, blobs) for n, blobs in commit.files.items() if n in guards})
        for revert, guard in watching.items():
            if found := judge(guard, change):
                counts["alarms"] += 1
                place = f"{found[0].name}:{found[0].span.line + 1}"
                print(f"alarm: {revert}\n   in: {commit.id} {commit.subject[:90]} ({place})")
        if not commit.is_revert:
            continue
        counts["reverts"] += 1
        changes = [read(*file) for file in commit.files.items() if sampling.is_code(file[0])]
        guard, title = guard_of(changes), f"{commit.id} {commit.subject[:90]}"
        for name in guard.places if guard else ():
            guards[name][title] = guard
        if lines_of_code(changes) >= 3:
            counts["with three or more lines of code"] += 1
            ways = {"as it was": lambda c: FileVersions(c.after, c.before), "retyped": retyped}
            for way, again in ways.items():
                made = Change({change.before.name: again(change) for change in changes})
                is_caught = bool(guard and judge(guard, made))
                counts[f"caught {way}"] += is_caught
            if not is_caught:
                print(f"missed: {title}")
    return counts


if __name__ == "__main__":
    for clone in sys.argv[1:]:
        print(clone, *(f"  {name}: {count}" for name, count in replay(clone).items()), sep="\n")
