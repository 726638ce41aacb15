"""No failure, and no other writer, may lose a word."""

import resource
import signal
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import BRIEF_PATH, LOG, LOG_PATH, WORKLOG_PATH
from worklog_lsp.cli import storage

KILLED_AT_A_WRITE = """
import os, sys
from worklog_lsp.__main__ import main
from worklog_lsp.cli import storage
left = int(sys.argv.pop(1))
def dying(write):
    def counted(*arguments):
        global left
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
        write(*arguments)
    return counted
storage._replace, storage._append = dying(storage._replace), dying(storage._append)
main()
"""


@pytest.fixture
def project(box):
    return box.write(texts.PROJECT)


def at_once(commands):
    running = [subprocess.Popen([*PROGRAM, *each], stdout=subprocess.DEVNULL) for each in commands]
    assert [each.wait(120) for each in running] == [0] * len(running)


def test_twenty_appends_at_once_give_twenty_whole_entries(project):
    at_once(["log", "add", "gotcha", f"fact {n}", "-m", f"proof {n}"] for n in range(20))
    log = project.read(LOG_PATH)
    whole = [f"\n#### 2026-03-20 | `gotcha` | fact {n}\n\n- proof {n}\n" for n in range(20)]
    assert all(each in log for each in whole)
    assert len(log) == len(LOG + "".join(whole))
    assert project.json("check", ".worklog") == []


def test_commands_at_once_lose_no_change(project):
    at_once(["item", "add", f"fault {n}"] for n in range(6))
    items = project.json("list")[0]["open_items"]
    assert [each["number"] for each in items] == list(range(2, 9))
    assert len({each["text"] for each in items}) == 7


@pytest.mark.parametrize("step", ["_stage", "_replace"])
def test_an_agents_append_in_the_middle_of_a_command_survives(project, monkeypatch, step):
    entry, real = "\n#### 2026-03-20 | `gotcha` | tea is hot\n", getattr(storage, step)

    def interrupted(*arguments, **named):
        if entry not in project.read(LOG_PATH):
            with open(LOG_PATH, "a") as log:
                log.write(entry)
        real(*arguments, **named)

    monkeypatch.setattr(storage, step, interrupted)
    project.ok("log", "promote", "zip")
    assert project.read(LOG_PATH) == LOG.replace("the fly", "the fly [promoted]") + entry


def test_a_file_keeps_its_mode(project):
    (project.root / WORKLOG_PATH).chmod(0o640)
    project.ok("part", "add", "x")
    assert (project.root / WORKLOG_PATH).stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_stops_the_whole_change(project):
    (project.root / BRIEF_PATH).chmod(0o444)
    assert "read-only" in project.refused("log", "promote", "zip")


@pytest.mark.parametrize(
    "command", ["log promote zip", "log add gotcha x --no-brief", "part add x"]
)
def test_a_full_disk_leaves_every_file_as_it_was(project, command):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(LOG.encode()) + 5,) * 2)

    before = project.snapshot()
    outcome = project.process(
        *command.split(), preexec_fn=limit_file_size, env={"PYTHONDONTWRITEBYTECODE": "1"}
    )
    assert (outcome.code, outcome.err.startswith("worklog-lsp: cannot write")) == (1, True)
    assert project.snapshot() == before
    project.ok(*command.split())


@pytest.mark.parametrize(
    ("command", "writes"),
    [
        ("log promote zip", 1),
        ("log promote zip", 2),
        ("log promote zip --to skill", 1),
        ("log add gotcha x", 1),
    ],
)
def test_a_killed_command_is_completed_by_running_it_again(project, command, writes):
    project.commit()
    before = project.snapshot()
    project.ok(*command.split())
    after = project.snapshot()
    project.git("stash", "-u")
    killed = subprocess.run(
        [sys.executable, "-c", KILLED_AT_A_WRITE, str(writes), *command.split()]
    )
    assert killed.returncode == -9
    midway = project.snapshot()
    assert all(midway.get(path) in (before.get(path), text) for path, text in after.items())
    assert midway != after
    project.ok(*command.split())
    assert project.snapshot() == after
