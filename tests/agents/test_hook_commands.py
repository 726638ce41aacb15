"""The commands that `setup` and the plugin write, run as each agent runs them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.editors import tools
from tests.support import texts
from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG_PATH
from tests.support.tools import posix_only
from worklog_lsp.agents.known import AGENTS

RELEASED = CHECKOUT / "tests/release/0f2cbc8"
UNSAFE = ("claude", "codex", "cursor")
EDIT = {"file_path": LOG_PATH, "content": "`touch marker` $(touch marker) '; touch marker; '"}
EVENT = json.dumps({"hook_event_name": "PreToolUse", "tool_input": EDIT})
DELIVERIES = {
    "standard input": "{command}",
    "here-document": "{command} <<'END'\n{event}\nEND",
    "pipeline": "Get-Content '{file}' -Raw | & {{ $input | {command} }}",
}
WAYS = [
    *((shell, "standard input") for shell in ("sh", "bash", "fish", "pwsh")),
    *((shell, "here-document") for shell in ("sh", "bash")),
    ("pwsh", "pipeline"),
]


def commands_in(text):
    return {*map(json.loads, re.findall(r'"(?:command|bash|powershell)": (".*worklog.*")', text))}


def deliver(command, shell, way, path, file):
    file.write_text(EVENT)
    script = DELIVERIES[way].format(command=command, event=EVENT, file=file)
    flags = ["-NoProfile", "-Command"] if shell == "pwsh" else ["-c"]
    return subprocess.run(
        [tools.program(shell), *flags, script],
        input=EVENT if way == "standard input" else "",
        text=True,
        capture_output=True,
        env=os.environ | {"PATH": path},
    )


def path_with_program():
    return f"{Path(sys.executable).parent}:{tools.path_without_server()}"


@posix_only
@pytest.mark.slow
@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize(("shell", "way"), WAYS)
def test_the_event_arrives_as_text_or_nothing_happens(box, tmp_path, agent, shell, way):
    box.write(texts.PROJECT).commit()
    box.ok("setup", agent)
    (command,) = commands_in(box.read(AGENTS[agent].path))
    missing = deliver(command, shell, way, tools.path_without_server(), tmp_path / "event")
    assert (missing.returncode, missing.stdout, missing.stderr) == (0, "", "")
    there = deliver(command, shell, way, path_with_program(), tmp_path / "event")
    assert there.returncode == 0 and '"deny"' in there.stdout and "append-only" in there.stdout
    assert not (box.root / "marker").exists()


def test_the_plugin_has_the_command_that_setup_writes(box):
    box.ok("setup", "claude")
    plugin = (CHECKOUT / "clients/claude-code/hooks/hooks.json").read_text("utf-8")
    assert commands_in(plugin) == commands_in(box.read(".claude/settings.json"))


@posix_only
@pytest.mark.parametrize("has_git", [True, False])
def test_an_event_with_no_folder_means_the_one_that_the_agent_is_in(box, monkeypatch, has_git):
    box.write({"api/.worksheets/a.md": "# A\n\n## Human notes\n\nNo tea.\n"})
    box.ok("setup", "cursor")
    if has_git:
        box.commit()
    (command,) = commands_in(box.read(".cursor/hooks.json"))
    monkeypatch.chdir("api")
    edit = {"file_path": ".worksheets/a.md", "old_string": "No tea.", "new_string": "Tea."}
    event = {"hook_event_name": "preToolUse", "tool_input": edit}
    monkeypatch.setenv("PATH", path_with_program())
    done = subprocess.run(
        command, shell=True, input=json.dumps(event).encode(), capture_output=True
    )
    assert b'"deny"' in done.stdout


@pytest.mark.parametrize("agent", UNSAFE)
@pytest.mark.parametrize("mend", ["setup", "--fix"])
def test_the_unsafe_command_is_an_error_until_it_is_replaced(box, agent, mend):
    path = AGENTS[agent].path
    box.ok("setup", agent)
    wanted = box.read(path).replace('"timeout": 30', '"timeout": 90')
    old = (RELEASED / f"{agent}.json").read_text("utf-8").replace('"timeout": 30', '"timeout": 90')
    box.write({path: old})
    assert {*box.faults()} == {*box.faults(path)} == {"hook-command-unsafe"}
    box.ok(*(["setup", agent] if mend == "setup" else ["check", "--fix"]))
    assert box.read(path) == wanted and box.faults() == []


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: json.dumps(json.loads(text)),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("<", "\\u003c").replace(">", "\\u003e"),
        lambda text: text.replace('"stop"', '"afterFileEdit"'),
    ],
)
def test_it_is_found_however_the_file_was_saved(box, resave):
    box.write({".cursor/hooks.json": resave((RELEASED / "cursor.json").read_text("utf-8"))})
    assert box.faults() == ["hook-command-unsafe"] * 6
    box.ok("setup", "cursor")
    assert box.faults() == []


def test_an_altered_command_is_reported_and_left_to_its_author(box):
    old = (
        (RELEASED / "claude.json").read_text("utf-8").replace("; worklog-lsp", "; uvx worklog-lsp")
    )
    box.write({".claude/settings.local.json": old})
    assert "by hand" in box.refused("check", "--fix") + box.cli("check").out


@pytest.mark.parametrize("agent", ["claude", "codex", "copilot", "cursor"])
def test_the_hooks_of_0_3_0_can_be_removed(box, agent):
    path = AGENTS[agent].path
    box.write({path: (RELEASED / f"{agent}.json").read_bytes()}).ok("setup", agent, "--remove")
    assert not (box.root / path).exists()
