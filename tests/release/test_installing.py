"""The ways in which a new user gets the program. Each installs from the package index."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.capabilities import EDITORS
from tests.support.sandbox import CHECKOUT, Sandbox
from tests.support.tools import posix_only
from tests.support.wire import Wire

pytestmark = posix_only

# pip's own settings live in the real home folder.
HOME = os.environ.get("HOME", "")


def run(*command, **options):
    return subprocess.run(
        command, capture_output=True, text=True, env=os.environ | {"HOME": HOME}, **options
    )


def succeed(*command, **options):
    done = run(*command, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(box):
    """A repository that holds the checkout's files as they are now."""
    clone = Sandbox(box.root.parent / "clone")
    litter = shutil.ignore_patterns(
        ".git", ".tools", ".venv", "node_modules", "__pycache__", ".*_cache"
    )
    shutil.copytree(CHECKOUT, clone.root, ignore=litter)
    clone.commit(day="2026-01-01")
    return clone.root


def test_the_readmes_first_command(clone, monkeypatch):
    monkeypatch.delenv("WORKLOG_TODAY")
    command = re.search(r"```sh\n(.*)\n", (clone / "README.md").read_text())[1]
    assert "error[entry-type-unknown]" in succeed("sh", "-c", command, cwd=clone)


@pytest.mark.parametrize("source", ["wheel", "git URL"])
def test_the_installed_program_runs_outside_the_checkout(box, clone, source):
    package, venv = f"git+{clone.as_uri()}", clone.parent / "venv"
    if source == "wheel":
        succeed(sys.executable, "-m", "build", "--outdir", clone.parent / "dist", clone)
        (package,) = clone.parent.glob("dist/*.whl")
    succeed(sys.executable, "-m", "venv", venv)
    succeed(venv / "bin/pip", "install", package)
    shutil.rmtree(clone)
    box.write(texts.PROJECT).commit()
    box.edit(texts.LOG_PATH, "3 MB", "9 MB")
    assert "entry-edited" in run(venv / "bin/worklog-lsp", "check").stdout
    with Wire([venv / "bin/worklog-lsp", "serve"]) as wire:
        wire.start(box.root, EDITORS["neovim"])
        uri = (box.root / texts.LOG_PATH).as_uri()
        assert wire.diagnostics(uri, lambda params: "entry-edited" in str(params))


def test_pre_commit_rejects_a_bad_log_and_passes_a_good_one(box, clone, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(clone.parent / "cache"))
    box.write(texts.PROJECT).commit()
    for entry_type, code in (("learning", 1), ("gotcha", 0)):
        box.write({texts.LOG_PATH: f"{texts.LOG}\n#### 2026-03-15 | `{entry_type}` | tea\n"}).git(
            "add", "-A"
        )
        done = run(sys.executable, "-m", "pre_commit", "try-repo", clone)
        assert (done.returncode, "entry-type-unknown" in done.stdout) == (code, bool(code)), (
            done.stdout
        )
    box.commit()
    box.write({"docs/worklogs/draft.md": "<!-- Work log: status=oops -->\n", "a.md": ""})
    box.git("add", "a.md")
    assert run(sys.executable, "-m", "pre_commit", "try-repo", clone).returncode == 0
    box.commit()
    box.git("rm", "-q", "-r", ".worklog")
    assert "entry-edited" in run(sys.executable, "-m", "pre_commit", "try-repo", clone).stdout
