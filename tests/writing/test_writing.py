"""No failure, and no other writer, may lose a word."""

import os
import signal
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import BRIEF_PATH, LOG, LOG_PATH, WORKLOG_PATH
from tests.support.tools import posix_only
from worklog_lsp import analysis
from worklog_lsp.writing import storage

KILLED_AT_A_WRITE = """
import os, sys
from worklog_lsp.__main__ import main
from worklog_lsp.writing import storage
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
    log = project.read_unmarked(LOG_PATH)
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
            with open(LOG_PATH, "a", newline="") as log:
                log.write(entry)
        real(*arguments, **named)

    monkeypatch.setattr(storage, step, interrupted)
    project.ok("log", "promote", "zip")
    assert project.read(LOG_PATH) == LOG.replace("the fly", "the fly [promoted]") + entry


@posix_only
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
@posix_only
def test_a_full_disk_leaves_every_file_as_it_was(project, command):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        import resource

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
@posix_only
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


@pytest.mark.parametrize(
    "name",
    [
        "My Notes.md",
        "a,b.md",
        "__init__.py",
        "a`b.md",
        "c#/a.cs",
        "a (1).md",
        "a\\b",
        "[id].ts",
        pytest.param("a:b", marks=posix_only),
    ],
)
def test_any_file_name_reads_back(project, name):
    project.write({name: ""}).ok("log", "add", "gotcha", "tea", "--file", name, "--file", "src")
    assert analysis.links(project.file(LOG_PATH))[-1].path == project.root / name
    assert project.codes(LOG_PATH) == []


def test_a_file_name_that_cannot_read_back_is_refused(project):
    assert "cannot be written" in project.refused("log", "add", "gotcha", "tea", "--file", "a\nb")


TEXT_ARGUMENTS = [
    "log add gotcha",
    "log add gotcha tea -m",
    "log promote zip --rule",
    "new map --title",
    "new map --part",
    "part add",
    "part set 1 done --note",
    "part set 3 dropped --reason",
    "item add",
    "item accept 2 --reason",
    "worksheet new map --task",
]


@pytest.mark.parametrize("command", TEXT_ARGUMENTS)
def test_a_text_that_is_changed_or_too_long_is_named(project, command):
    assert "10,000 characters" in project.refused(*command.split(), "x " * 5001)
    said = project.ok(*command.split(), "one\ntwo <!-- three")
    assert "Joined the lines" in said and "\\<!--" in said


def test_a_cut_hard_link_is_named(project):
    project.write({"AGENTS.md": "# Rules\n"})
    os.link("AGENTS.md", "CLAUDE.md")
    assert "AGENTS.md was a hard link" in project.ok("log", "promote", "zip")


@pytest.mark.parametrize("to", ["agents", "rules", "skill"])
def test_a_rule_that_git_ignores_is_named(project, to):
    project.write({".gitignore": "AGENTS.md\n.claude\n"}).commit()
    assert "git ignores" in project.ok("log", "promote", "zip", "--to", to)


def test_an_excluded_work_log_is_neither_chosen_nor_written(project):
    project.write({".worklog-lsp.toml": 'exclude = ["docs/worklogs"]'})
    assert "no work log is active" in project.refused("part", "add", "x")
    assert "`exclude`" in project.refused("part", "add", "x", "--slug", "exports")
    assert "`exclude`" in project.refused("new", "map")


def test_a_title_keeps_a_hash_sign_at_its_end(box):
    assert "C \\#" in box.ok("new", "map", "--title", "C #")
