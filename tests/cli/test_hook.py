"""Events in the shape that Claude Code documents, through the real process."""

import json
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.sandbox import CHECKOUT
from tests.support.texts import LOG, LOG_PATH, WORKLOG_PATH, WORKSHEET_PATH

SILENT = (0, "", "")
ENTRY = "\n#### 2026-03-20 | `learning` | tea is hot\n"


@pytest.fixture
def hook(box):
    box.write(texts.PROJECT).commit()

    def send(name, path=None, tool="Edit", event=None, **tool_input):
        event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name, **(event or {})}
        if path:
            event |= {
                "tool_name": tool,
                "tool_input": {"file_path": str(box.root / path), **tool_input},
            }
        return box.process("hook", input=json.dumps(event), cwd="/")

    return send


def test_after_an_edit_the_faults_come_back_each_with_its_command(box, hook):
    assert hook("PostToolUse", LOG_PATH) == SILENT
    box.append(LOG_PATH, ENTRY)
    outcome = hook("PostToolUse", LOG_PATH)
    output = json.loads(outcome.out)["hookSpecificOutput"]
    assert (outcome.code, output["hookEventName"]) == (0, "PostToolUse")
    assert f"{LOG_PATH}:27: error[entry-type-unknown]" in output["additionalContext"]
    box.ok(*output["additionalContext"].split("fix: worklog-lsp ")[1].split())
    assert hook("PostToolUse", LOG_PATH) == SILENT


def test_many_faults_stay_within_what_the_agent_is_shown(box, hook):
    box.append(LOG_PATH, "".join(ENTRY.replace("tea", f"tea {n}") for n in range(500)))
    output = hook("PostToolUse", LOG_PATH).out
    assert len(output) < 10_000 and "488 more" in output


def test_a_session_starts_with_the_status(hook):
    assert f"{WORKLOG_PATH}: 1 of 3 parts done" in hook("SessionStart").out


def test_stop_reports_once_and_only_on_changed_files(box, hook):
    box.edit(WORKLOG_PATH, "=exports", "=old").commit()
    assert hook("Stop") == SILENT
    box.append(LOG_PATH, ENTRY)
    outcome = hook("Stop")
    assert (outcome.code, "entry-type-unknown" in outcome.err, "slug" in outcome.err) == (
        2,
        True,
        False,
    )
    assert hook("Stop", event={"stop_hook_active": True}) == SILENT


@pytest.mark.parametrize(
    ("path", "tool", "tool_input", "says"),
    [
        (LOG_PATH, "Edit", {"old_string": "3 MB", "new_string": "9 MB"}, "append-only"),
        (LOG_PATH, "Write", {"content": texts.PREAMBLE}, "append-only"),
        (
            LOG_PATH,
            "MultiEdit",
            {"edits": [{"old_string": "zip", "new_string": "tar"}]},
            "append-only",
        ),
        (WORKSHEET_PATH, "Edit", {"old_string": "old flag", "new_string": "flag"}, "Human notes"),
        (LOG_PATH, "Write", {"content": LOG + ENTRY}, None),
        (LOG_PATH, "Edit", {"old_string": "the fly", "new_string": "the fly [promoted]"}, None),
        (LOG_PATH, "Edit", {"old_string": "not there", "new_string": ""}, None),
        (WORKSHEET_PATH, "Edit", {"old_string": "[ ] Write", "new_string": "[x] Write"}, None),
        (".worksheets/ws-1-new.md", "Write", {"content": texts.WORKSHEET}, None),
        ("README.md", "Write", {"content": "```"}, None),
    ],
)
def test_before_an_edit(hook, path, tool, tool_input, says):
    outcome = hook("PreToolUse", path, tool, **tool_input)
    assert (outcome.code, says in outcome.err) == (2, True) if says else outcome == SILENT


def test_an_edit_that_undoes_an_edit_is_let_through(box, hook):
    box.edit(LOG_PATH, "3 MB", "9 MB")
    assert hook("PreToolUse", LOG_PATH, old_string="9 MB", new_string="3 MB") == SILENT


@pytest.mark.parametrize(
    "text",
    [
        "",
        "[]",
        "{",
        "[" * 100_000,
        '{"hook_event_name": 1}',
        '{"hook_event_name": "PreToolUse", "tool_input": 1}',
    ],
    ids=range(6),
)
def test_input_that_is_not_understood_is_met_with_silence(box, text):
    assert box.process("hook", input=text) == SILENT


def test_another_file_loads_next_to_nothing(box):
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "README.md"},
    }
    command = [sys.executable, "-X", "importtime", "-m", "worklog_lsp", "hook"]
    imports = subprocess.run(
        command, input=json.dumps(event), capture_output=True, text=True
    ).stderr
    assert "worklog_lsp.cli.hook" in imports
    assert not any(name in imports for name in ("click", "analysis", "dataclasses"))


def test_the_plugin_sends_each_event_to_the_hook():
    hooks = json.loads((CHECKOUT / "clients/claude-code/hooks/hooks.json").read_text())["hooks"]
    assert {*hooks} == {"SessionStart", "PreToolUse", "PostToolUse", "Stop"}
    assert {hook["command"] for (group,) in hooks.values() for hook in group["hooks"]} == {
        "worklog-lsp hook"
    }


def test_the_block_goes_with_its_rule(box, hook):
    edit = {"old_string": "3 MB", "new_string": "9 MB"}
    assert hook("PreToolUse", LOG_PATH, **edit).code == 2
    box.write({".worklog-lsp.toml": 'ignore = ["entry-edited"]'})
    assert hook("PreToolUse", LOG_PATH, **edit) == SILENT
