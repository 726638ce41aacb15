"""What is begun in an editor ends there, and as it does on the command line."""

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG_PATH, WORKLOG_PATH

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"


@pytest.fixture
def repo(box):
    box.write({"a.py": "x = 1\n", "b.py": ""}).ok("log", "init")
    add = ("log", "add", "failure", "napping", "-m", "it is slow", "--date", "2026-03-01")
    box.ok(*add, "--file", "a.py")
    box.commit()
    return box


@pytest.mark.parametrize(
    ("title", "typed"), [("Supersede", "Replaces: napping"), ("Retire", "why it no longer applies")]
)
def test_an_action_takes_the_entry_out_of_the_brief(repo, title, typed):
    repo.act(LOG_PATH, "napping", title)
    assert "Don't retry" not in repo.edit(LOG_PATH, typed, "my own words").read(BRIEF_PATH)
    assert repo.faults() == []


def test_a_successor_keeps_the_files(repo):
    repo.act(LOG_PATH, "napping", "Supersede")
    assert "Replaces: napping" in repo.ok("why", "a.py")


def test_a_relinked_entry_keeps_its_date_and_takes_its_rule_along(repo):
    repo.ok("log", "promote", "napping", "--to", "rules")
    repo.ok("log", "relink", "napping", "--file", "b.py")
    (rule,) = (path.read_text("utf-8") for path in repo.root.glob(".claude/rules/*.md"))
    assert "b.py" in rule and "a.py" not in rule
    assert "2026-03-01 failure" in repo.ok("why", "b.py")


def test_words_added_to_a_superseded_entry_can_be_kept(repo):
    repo.ok("log", "add", "decision", "waking", "--supersedes", "napping")
    repo.commit()
    repo.edit(LOG_PATH, "- it is slow\n", "- it is slow\n- avoid: `nap(`\n")
    assert "waking" in repo.findings(LOG_PATH)[0].message
    repo.act(LOG_PATH, "avoid", "Keep the new words")
    assert "nap(" in repo.read(LOG_PATH).rpartition("####")[2]
    assert repo.write({"a.py": "nap(1)\n"}).faults() == []


@pytest.mark.parametrize(("name", "title"), [("other.md", "Change"), ("Other One.md", "Rename")])
def test_a_renamed_closed_work_log_has_a_fix(repo, name, title):
    repo.ok("new", "job")
    repo.ok("close")
    (repo.root / "docs/worklogs/job.md").rename(repo.root / "docs/worklogs" / name)
    assert any(t.startswith(title) for t in repo.titles(f"docs/worklogs/{name}", "slug="))
    assert "?" not in repo.ok("status")


def test_a_lost_status_line_reopens_nothing_unasked(repo):
    repo.ok("new", "job")
    repo.commit()
    repo.ok("close")
    name = "docs/worklogs/job.md"
    repo.write({name: repo.read(name).partition("\n")[2]}).cli("check", "--fix", "--unsafe-fixes")
    assert "status=" not in repo.read(name) and "reopens" in repo.titles(name, "")[0]


def test_review_sees_code_that_went_to_another_file(repo):
    napping = "def napping(hours):\n    return sleep(hours)\n"
    repo.append("a.py", napping).commit()
    assert repo.json("log", "review") == []
    repo.write({"a.py": "x = 1\n", "c.py": napping}).commit()
    assert "from a.py to c.py" in repo.ok("log", "review")


def test_one_fix_redacts_every_copy(repo):
    repo.append(LOG_PATH, f"\n#### 2026-03-20 | `gotcha` | a key\n\n- {TOKEN}\n- also {TOKEN}\n")
    repo.act(LOG_PATH, TOKEN, "Replace all 2")
    assert TOKEN not in repo.read(LOG_PATH)


def test_taking_back_a_skill_removes_its_folder(repo):
    repo.ok("log", "promote", "napping", "--to", "skill")
    repo.ok("log", "demote", "napping")
    assert [*repo.root.glob(".claude/skills/*")] == []


def test_an_empty_cell_keeps_its_padding(box):
    text = box.write(texts.PROJECT).read(WORKLOG_PATH).replace("| not started |", "|‸|", 1)
    assert box.complete(WORKLOG_PATH, text)["done"].text == " done "


async def test_a_command_that_will_refuse_asks_nothing_and_a_closed_log_offers_others(box, launch):
    box.write({"a.py": ""}).commit()
    editor = await launch()
    with pytest.raises(Exception, match="no work log is active"):
        await editor.command("worklog.questions", "worklog.addPart", {"uri": editor.uri("a.py")})
    box.ok("new", "old")
    box.ok("close")
    box.ok("new", "new-one")
    given = {"uri": editor.uri("docs/worklogs/old.md")}
    (question,) = await editor.command("worklog.questions", "worklog.addPart", given)
    assert [choice["label"] for choice in question["choices"]] == ["new-one"]


async def test_starting_a_history_installs_the_drivers_and_names_no_command(box, launch):
    box.write({"a.py": "", "docs/adr/1-a.md": "# A\n\nStatus: accepted\n"}).commit()
    editor = await launch()
    await editor.command("worklog.init", {"uri": editor.uri("a.py")})
    assert box.json("status")["history"]["has_merge_drivers"]
    said = " ".join(message.message for message in editor.client.messages)
    assert "Import into the History" in said and "worklog-lsp" not in said
