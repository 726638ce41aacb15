import json

import pytest

from tests.support.texts import BRIEF_PATH
from worklog_lsp.cli.agents.setup import CONFIGURATIONS

SETTINGS = ".claude/settings.json"


@pytest.mark.parametrize("agent", CONFIGURATIONS)
def test_setup_is_repeatable_and_its_removal_leaves_nothing(box, agent, monkeypatch):
    box.write({"package/.worklog/LOG.md": ""}).commit()
    before = box.snapshot()
    monkeypatch.chdir("package")
    box.ok("setup", agent)
    assert box.read(CONFIGURATIONS[agent].path).count("worklog-lsp hook") >= 4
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


def test_a_hook_of_ours_that_was_added_by_hand_is_not_doubled(box):
    hooks = [{"command": "worklog-lsp hook"}, {"command": "lint"}]
    box.write({SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": hooks}]}})}).ok("setup", "claude")
    stop = json.dumps(json.loads(box.read(SETTINGS))["hooks"]["Stop"])
    assert (stop.count("worklog-lsp hook"), stop.count("lint")) == (1, 1)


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
