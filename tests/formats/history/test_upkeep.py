"""Stale entries are listed, and are settled by appending."""

import shlex

import pytest

from tests.support.sandbox import Sandbox
from tests.support.texts import LOG_PATH

CODE = "x = 1\n" * 9


@pytest.fixture
def repo(box):
    box.write({"src/a.py": CODE, "b.py": "b\n"}).ok("log", "init")
    box.ok(
        *("log", "add", "failure", "matching on the text", "-m", "it is translated"),
        *("--file", "src/a.py", "--avoid", "match(", "--date", "2026-01-05"),
    )
    box.commit()
    return box


def reasons(box):
    return [each["reason"] for each in box.json("log", "review")]


def test_files_that_are_gone_and_not_those_that_moved(repo):
    repo.git("mv", "src/a.py", "c.py")
    repo.append(LOG_PATH, "\n#### 2026-03-01 | `gotcha` | new\n\n→ src/a.py, https://a.example/b\n")
    assert reasons(repo) == [] and "entry-file-missing" not in repo.codes(LOG_PATH)
    repo.git("rm", "-qf", "c.py")
    assert reasons(repo) == ["None of its files exists: src/a.py."] and repo.faults() == []
    assert repo.json("status")["history"]["to_review"] == 1 and "To review: 1" in repo.ok("status")
    command = repo.json("log", "review")[0]["command"].partition(", or ")[2]
    repo.ok(*shlex.split(command)[1:])
    assert reasons(repo) == [] and repo.faults() == []
    assert "superseded" in repo.refused("log", "relink", "2026-01-05", "--file", "b.py")


def test_relinking_keeps_the_words_the_guard_and_the_day_on_which_it_was_tried(repo):
    assert "does not exist" in repo.refused("log", "relink", "matching", "--file", "typo.py")
    for name in ("src/", "b.py"):
        repo.ok("log", "relink", "matching", "--file", name)
    assert repo.faults() == [] and repo.json("why", "src/a.py") == []
    assert [each["outcome"] for each in repo.json("why", "b.py")] == ["it is translated"]
    assert "tried on 2026-01-05" in repo.append("b.py", "match(a)\n").cli("check").out


def test_a_rule_that_is_gone_and_one_in_other_words(repo):
    repo.ok("log", "promote", "matching")
    assert reasons(repo.edit("AGENTS.md", "matching on the text", "never, ever")) == []
    assert "no rule" in reasons(repo.write({"AGENTS.md": ""}))[0]
    repo.ok(*shlex.split(repo.json("log", "review")[0]["command"])[1:])
    assert reasons(repo) == []


def test_a_rule_whose_paths_match_nothing_follows_its_entry(repo):
    rule = ".claude/rules/matching-on-the-text.md"
    repo.ok("log", "promote", "matching", "--to", "rules")
    repo.git("mv", "src/a.py", "c.py")
    repo.commit()
    assert "match no file" in reasons(repo)[0]
    repo.ok("log", "relink", "matching", "--file", "c.py")
    assert 'paths:\n  - "c.py"\n---' in repo.read(rule) and reasons(repo) == []
    assert repo.codes(LOG_PATH) == []
    repo.ok("log", "retire", "matching", "--reason", "gone")
    assert not (repo.root / rule).exists() and repo.codes(LOG_PATH) == []


@pytest.mark.parametrize(
    ("title", "selected"), [("Point this", "src/a.py"), ("Retire", "why it no longer applies")]
)
def test_both_are_code_actions(repo, title, selected):
    change = repo.act(LOG_PATH, "matching", title)
    assert repo.file(LOG_PATH).document.slice(change.reveal.span) == selected
    assert repo.json("log", "list")[0]["state"].startswith("superseded") and repo.faults() == []


@pytest.mark.parametrize(
    ("pattern", "found"),
    [("sql/*.sql", ["sql/a.sql"]), ("*.sql", ["sql/a.sql", "sql/old/b.sql"]),
     ("sql/**/b.???", ["sql/old/b.sql"]), ("s*/old", ["sql/old/b.sql"])],
)  # fmt: skip
def test_a_pattern_on_the_arrow_line(repo, pattern, found):
    names = ["sql/a.sql", "sql/a.txt", "sql/old/b.sql"]
    repo.write(dict.fromkeys(names, "")).ok("log", "add", "gotcha", "tea", "--file", pattern)
    assert [each for each in names if repo.json("why", each)] == found


def test_an_entry_about_a_file_in_a_submodule(repo, tmp_path):
    (library := tmp_path / "library").mkdir()
    Sandbox(library).write({"lib.c": ""}).commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "ext/lib")
    repo.ok("log", "add", "gotcha", "tea", "--file", "ext/lib/lib.c")
    assert [each["headline"] for each in repo.json("why", "ext/lib/lib.c")] == ["tea"]


def test_an_entry_of_tomorrow_is_superseded_or_answered_today(repo):
    repo.append(
        LOG_PATH, "\n#### 2026-03-21 | `decision` | hourly\n\n#### 2026-03-21 | `question` | why\n"
    )
    repo.ok("log", "add", "decision", "nightly", "--supersedes", "hourly", "--answers", "why")
    assert len(repo.json("log", "list", "--state", "live")) == 2 and repo.faults() == []


def test_a_pattern_follows_its_folder(repo):
    repo.ok("log", "add", "gotcha", "tea", "--file", "src/*.py")
    repo.git("mv", "src", "lib")
    assert len(repo.json("why", "lib/a.py")) == 2 and reasons(repo) == []
