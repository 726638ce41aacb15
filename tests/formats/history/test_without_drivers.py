"""In a clone that has no drivers, git's union merge loses no line unnoticed."""

import random
import subprocess

import pytest

from tests.support import texts
from tests.support.texts import LOG_PATH
from tests.support.tools import node_file
from worklog_lsp.formats.history.model.entry_text import without_marks
from worklog_lsp.formats.history.model.reader import split_entries
from worklog_lsp.text.document import Document

WAYS = ["merge", "rebase", "squash", "cherry-pick"]


@pytest.fixture
def repo(box):
    box.write({name: text for name, text in texts.PROJECT.items() if "docs/" not in name})
    (box.root / texts.BRIEF_PATH).unlink()
    box.commit()
    box.git("branch", "side")
    return box


def join(repo, way):
    """Bring `main` into `side`."""
    commands = {
        "merge": ["merge", "--no-edit", "main"],
        "rebase": ["rebase", "main"],
        "squash": ["merge", "--squash", "main"],
        "cherry-pick": ["cherry-pick", "side..main"],
    }
    repo.git("checkout", "-q", "side")
    repo.git(*commands[way])
    repo.commit("Later")


def entries(repo):
    chunks = split_entries(Document.of(repo.read(LOG_PATH)))
    return {lines[0]: [*filter(None, without_marks(lines))] for _, _, lines in chunks}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("seed", range(6))
def test_every_entry_that_we_wrote_keeps_its_lines(repo, way, seed):
    chance, written = random.Random(f"{way}{seed}"), {}
    shared = [
        *(["-m", f"reason {n}"] for n in range(chance.randrange(6))),
        ["--supersedes", "zip the exports"],
        ["--supersedes", "streamed in pages"],
        ["--file", "src/export.py"],
    ]
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        for number in range(chance.randint(1, 3)):
            options = [word for each in shared if chance.random() < 0.75 for word in each]
            repo.ok("log", "add", "gotcha", f"{branch} {number}", "--no-brief", *options)
            repo.commit()
        written |= entries(repo)
    join(repo, way)
    assert entries(repo) == written


def test_the_editors_actions_write_such_entries_too(repo):
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.act(LOG_PATH, "zip the", "Supersede this entry")
        repo.edit(LOG_PATH, "Replaces: zip the exports on the fly", branch)
        repo.edit(LOG_PATH, "nobody can", f"only {branch} can").act(
            LOG_PATH, "only ", "Append the edit"
        )
        repo.edit(
            LOG_PATH, "2026-03-20 | `decision` | exports", f"2026-03-20 | `decision` | {branch}'s"
        ).commit()
    join(repo, "merge")
    assert repo.read(LOG_PATH).count("supersedes: 2026-02-20") == 2
    assert repo.read(LOG_PATH).count("→ src/export.py") == 4


def test_a_heading_alone_gets_no_mark_and_no_command_shows_one(repo):
    repo.ok("log", "add", "question", "tea?")
    assert "<!--" not in repo.read(LOG_PATH)
    repo.ok("log", "add", "failure", "cold tea", "-m", "a", "-m", "b", "-m", "c", "--file", "src")
    repo.ok("log", "promote", "cold tea", "--to", "skill")
    shown = (
        repo.ok("log", "show", "cold tea") + repo.ok("why", "src") + repo.hover(LOG_PATH, "cold")
    )
    assert "<!-- entry:" not in shown + repo.read(".claude/skills/cold-tea/SKILL.md")


def test_a_formatter_may_move_the_marks(repo):
    repo.ok(
        "log",
        "add",
        "failure",
        "tea",
        *["-m", "a reason"] * 4,
        "--supersedes",
        "zip",
        "--file",
        "src",
    )
    repo.commit()
    before = repo.json("log", "list")[-1]["outcome"], len(repo.json("why", "src"))
    subprocess.run([node_file(".bin/prettier"), "--write", LOG_PATH], check=True)
    assert repo.faults() == []
    assert (repo.json("log", "list")[-1]["outcome"], len(repo.json("why", "src"))) == before


def test_the_end_of_an_entry_that_a_cherry_pick_left_behind_is_reported(repo):
    repo.ok("log", "add", "gotcha", "left out", "-m", "its own reason", "--no-brief")
    repo.commit()
    repo.ok("log", "add", "gotcha", "picked", "-m", "another", "--no-brief")
    picked = repo.commit()
    repo.git("checkout", "-q", "side")
    repo.ok("log", "add", "gotcha", "ours", "-m", "our reason", "--no-brief")
    repo.commit()
    repo.git("cherry-pick", picked)
    assert "- our reason" in repo.read(LOG_PATH) and repo.faults() == ["entry-fused"]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "body",
    [
        "- {}\n\n→ src/export.py",
        "- {}\n\nsupersedes: 2026-02-20 zip the exports",
        "- the same\n- reasons",
    ],
)
def test_check_finds_and_restores_what_a_typed_entry_lost_long_ago(repo, way, body):
    written = {}
    for branch in ("side", "main"):
        repo.git("checkout", "-q", branch)
        repo.append(
            LOG_PATH, f"\n#### 2026-03-20 | `gotcha` | {branch}\n\n{body.format(branch)}\n"
        ).commit()
        written |= entries(repo)
    join(repo, way)
    assert entries(repo) != written and repo.faults() == ["entry-edited"]
    for number in range(12 if way == "merge" else 1):
        repo.append(LOG_PATH, f"\n#### 2026-03-20 | `question` | later {number}\n").commit()
    assert repo.faults("--base", "main") == ["entry-edited"]
    repo.cli("check", "--base", "main", "--fix", "--unsafe-fixes")
    assert written.items() <= entries(repo).items()
    assert repo.faults("--base", "main") == []
    repo.commit()
    assert repo.faults("--base", "main") == []


def test_init_installs_the_drivers_and_status_says_when_they_are_lacking(box):
    box.commit()
    assert "drivers" not in box.ok("log", "init", "--no-merge-driver")
    assert "lacks the merge drivers" in box.ok("status")
    assert "Installed the merge drivers" in box.ok("log", "init")
    assert box.json("status")["history"]["has_merge_drivers"] is True
