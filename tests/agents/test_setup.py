import json
import shlex
import shutil

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.texts import BRIEF_PATH
from tests.support.tools import posix_only
from worklog_lsp.agents.known import AGENTS

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize("agent", AGENTS)
def test_setup_is_repeatable_and_its_removal_leaves_nothing(box, agent, monkeypatch):
    box.write({"package/.worklog/LOG.md": ""}).commit()
    before = box.snapshot()
    monkeypatch.chdir("package")
    box.ok("setup", agent)
    assert box.read(AGENTS[agent].path).count("worklog-lsp hook") >= 4
    assert "Nothing to change" in box.ok("setup", agent)
    box.ok("setup", agent, "--remove")
    assert box.snapshot() == before


def test_the_rest_of_the_settings_is_kept_in_its_style(box):
    theirs = {"type": "command", "command": "my-worklog-lsp hook-check"}
    settings = {"model": "café", "hooks": {"Stop": [{"hooks": [theirs]}], "Other": []}}
    text = "\ufeff" + json.dumps(settings, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    box.write({SETTINGS: text}).ok("setup", "claude")
    assert len(json.loads(box.read(SETTINGS)[1:])["hooks"]["Stop"]) == 2
    box.ok("setup", "claude", "--remove")
    assert box.read(SETTINGS) == text


@pytest.mark.parametrize(
    "command",
    [
        "./notify.sh; worklog-lsp hook",
        "worklog-lsp hook",
        "{ worklog-lsp hook }",
        "a; worklog-lsp hook --agent codex",
    ],
)
def test_a_command_that_we_did_not_write_is_left_alone(box, command):
    text = json.dumps({"hooks": {"Stop": [{"hooks": [{"command": command}]}]}})
    box.write({SETTINGS: text}).ok("setup", "claude")
    assert json.loads(box.read(SETTINGS))["hooks"]["Stop"][0] == {"hooks": [{"command": command}]}
    box.ok("setup", "claude", "--remove")
    assert box.read(SETTINGS) == text


@pytest.mark.parametrize(
    "text",
    [
        '{\n    "allow": ["a", "\\u00e9"],\n\n    "n": 1.50,\n    "env": { "A": "1" }\n}\n',
        '{"env": {\n\t\t"A": 1},\n\t"hooks": {\n\t\t"Stop": [\n\t\t\t{ "a": [1] }\n\t\t]\n\t}\n}',
        '{"a":1,"b":[1,2]}',
    ],
)
def test_what_setup_does_not_change_keeps_its_layout(box, text):
    box.write({SETTINGS: text}).ok("setup", "claude")
    assert "SessionStart" in json.loads(box.read(SETTINGS))["hooks"]
    box.ok("setup", "claude", "--remove")
    assert box.read(SETTINGS) == text


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("{ // a comment\n}", "line 1"),
        ('{"a": 1, "a": 2}', "twice"),
        ('{"hooks": []}', "unknown shape"),
        ("[]", "unknown shape"),
    ],
)
def test_settings_that_cannot_be_parsed_are_left_with_the_reason(box, text, says):
    assert says in box.write({SETTINGS: text}).refused("setup", "claude")


@pytest.mark.parametrize(
    ("files", "written"),
    [
        ({"CLAUDE.md": "@AGENTS.md\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "See @docs/a.md.\n", "docs/a.md": "@../AGENTS.md\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "# Mine\n", "AGENTS.md": "@./CLAUDE.md\n"}, ["CLAUDE.md"]),
        ({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "@CLAUDE.md\n"}, ["AGENTS.md"]),
        ({"CLAUDE.md": "Not `@AGENTS.md`\n"}, ["AGENTS.md", "CLAUDE.md"]),
    ],
)
def test_the_instructions_reach_an_agent_once(box, files, written):
    box.write(files).ok("log", "init", "--agents")
    assert [name for name in ("AGENTS.md", "CLAUDE.md") if BRIEF_PATH in box.read(name)] == written


SKILL = ".agents/skills/worklog-lsp/SKILL.md"


def test_a_skill_that_was_edited_is_neither_overwritten_nor_removed(box):
    box.ok("setup", "codex")
    box.write({SKILL: box.read(SKILL).replace("\n", "\r\n")})
    assert "edited" not in box.ok("setup", "copilot")
    box.ok("setup", "copilot", "--remove")
    mine = box.edit(SKILL, "push back", "speak up").read(SKILL)
    for options in ([], ["--remove"]):
        assert "was edited" in box.ok("setup", "codex", *options) and box.read(SKILL) == mine


@posix_only
def test_every_command_of_the_skill_runs(box, monkeypatch):
    monkeypatch.setenv("WORKLOG_TODAY", "2026-12-01")
    shutil.copytree(CHECKOUT / "docs/example", box.root, dirs_exist_ok=True)
    box.cli("check", "--fix", "--unsafe-fixes")
    box.ok("brief")
    box.commit()
    box.ok("setup", "codex")
    box.commit()
    lines = [line for line in box.read(SKILL).splitlines() if line.startswith("worklog-lsp ")]
    assert len(lines) > 10
    for line in lines:
        box.ok(*shlex.split(line)[1:])


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "cursor"])
def test_the_hooks_of_an_earlier_release_are_replaced_or_removed(box, agent):
    path = AGENTS[agent].path
    old = (CHECKOUT / "tests/release/80625d0" / f"{agent}.json").read_text("utf-8")
    box.ok("setup", agent)
    fresh = json.loads(box.read(path))
    box.write({path: old}).ok("setup", agent)
    assert json.loads(box.read(path)) == fresh
    box.write({path: old}).ok("setup", agent, "--remove")
    assert not (box.root / path).exists()


def test_a_time_limit_that_the_user_has_changed_stays(box):
    box.ok("setup", "claude")
    box.edit(SETTINGS, '"timeout": 30', '"timeout": 90')
    assert "Nothing to change" in box.ok("setup", "claude")
