"""A project in a temporary folder, and short ways to ask the product about it."""

import contextlib
import gc
import io
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from worklog_lsp import analysis
from worklog_lsp.cli.main import run
from worklog_lsp.text.document import Position, Span
from worklog_lsp.writing import storage

TODAY = "2026-03-20"
CHECKOUT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "worklog_lsp"]
CURSOR = "‸"
#: Nearly every test LOG has an old entry, and many tag one by hand.
_ABOUT_PROMOTION = ("promotion-candidate", "promoted-rule-missing")
HAS_GIT = shutil.which("git") is not None


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def replaced(text, old, new):
    assert old in text, f"the test's text has no {old!r}"
    return text.replace(old, new, 1)


def unmarked(text):
    """A LOG without the comments that keep its entries whole in a merge."""
    return re.sub(r" *<!-- entry:\w+ -->\r?\n", "", text)


def position_of(text, needle):
    """Where `needle` is, or where its cursor mark is."""
    before = text[: text.index(needle.replace(CURSOR, "")) + max(needle.find(CURSOR), 0)]
    return Position(before.count("\n"), len(before.rpartition("\n")[2]))


class Sandbox:
    def __init__(self, root):
        self.root = root

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def read_unmarked(self, name):
        return unmarked(self.read(name))

    def edit(self, name, old, new):
        return self.write({name: replaced(self.read(name), old, new)})

    def append(self, name, text):
        return self.write({name: self.read(name) + text})

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path: path.read_bytes() for path in files if path.is_file()}

    def git(self, *arguments, day=TODAY, check=True):
        if not HAS_GIT:
            pytest.skip("needs git")
        dates = {f"GIT_{role}_DATE": f"{day}T12:00:00" for role in ("AUTHOR", "COMMITTER")}
        done = subprocess.run(
            ["git", *arguments],
            cwd=self.root,
            env=os.environ | dates,
            capture_output=True,
            encoding="utf-8",
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def commit(self, subject="Work", day=TODAY):
        if not (self.root / ".git").exists():
            self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject, day=day)
        return self.git("rev-parse", "--short", "HEAD")

    def cli(self, *arguments):
        """The command line in this process, which is much faster than starting it."""
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = run([str(each) for each in arguments])
        gc.enable()
        return Outcome(code, out.getvalue(), err.getvalue())

    def ok(self, *arguments):
        outcome = self.cli(*arguments)
        assert outcome.code == 0, outcome
        return outcome.out

    def refused(self, *arguments, code=1):
        """The message of a command that must fail and write nothing."""
        before = self.snapshot()
        outcome = self.cli(*arguments)
        assert (outcome.code, self.snapshot()) == (code, before), outcome
        return outcome.err

    def process(self, *arguments, env=None, **options):
        options = {"capture_output": True, "text": True, "timeout": 120} | options
        options |= {"encoding": "utf-8"} if options["text"] else {}
        done = subprocess.run([*PROGRAM, *arguments], env=os.environ | (env or {}), **options)
        # A hook that has crashed is silent too.
        assert arguments[:1] != ("hook",) or "The hook failed" not in str(done.stderr), done.stderr
        return Outcome(done.returncode, done.stdout, done.stderr)

    def json(self, *arguments):
        return json.loads(self.cli(*arguments, "--json").out)

    def faults(self, *arguments):
        """The codes of the errors and warnings that `check` reports."""
        found = self.json("check", *arguments)
        return [each["code"] for each in found if each["severity"] in ("error", "warning")]

    def file(self, name):
        return analysis.file_at(analysis.open_snapshot(), self.root / name)

    def findings(self, name):
        found = analysis.findings(self.file(name))
        return [each for each in found if each.code not in _ABOUT_PROMOTION]

    def codes(self, name):
        return [each.code for each in self.findings(name)]

    def offers(self, name, at):
        file = self.file(name)
        span = Span.at(*position_of(self.read(name), at))
        return file, [each.action for each in analysis.offers(file, span, analysis.findings(file))]

    def titles(self, name, at):
        return [action.title for action in self.offers(name, at)[1]]

    def act(self, name, at, title):
        """Carry out the first action at a place whose title starts so."""
        file, actions = self.offers(name, at)
        matching = [action for action in actions if action.title.startswith(title)]
        assert matching, [action.title for action in actions]
        change = analysis.build(file, matching[0])
        storage.write(change)
        return change

    def complete(self, name, text):
        """What is offered at the cursor mark in `text`, by label."""
        self.write({name: text.replace(CURSOR, "")})
        found = analysis.completions(self.file(name), position_of(text.replace(CURSOR, ""), text))
        return {each.label: each for each in found}

    def hover(self, name, at):
        target = analysis.target(self.file(name), position_of(self.read(name), at))
        return target.describe() if target else None
