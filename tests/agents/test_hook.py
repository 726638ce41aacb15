"""Events in the shape that Claude Code documents, through the real process."""

import json
import subprocess
import sys

import pytest

from tests.support import texts
from tests.support.texts import LOG, LOG_PATH, WORKLOG_PATH, WORKSHEET_PATH

SILENT = (0, "", "")
ENTRY = "\n#### 2026-03-20 | `learning` | tea is hot\n"


def denial_of(outcome):
    answer = json.loads(outcome.out)["hookSpecificOutput"]
    assert (outcome.code, answer["permissionDecision"]) == (0, "deny")
    return answer["permissionDecisionReason"]


@pytest.fixture
def hook(box):
    box.write(texts.PROJECT).commit()

    def send(name, path=None, tool="Edit", event=None, **tool_input):
        event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | (event or {})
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
    assert "exports: 1 of 3 parts done" in hook("SessionStart").out


def test_stop_reports_once_and_only_on_changed_files(box, hook):
    box.edit(WORKLOG_PATH, "=exports", "=old").commit()
    assert hook("Stop") == SILENT
    box.append(LOG_PATH, ENTRY)
    outcome = hook("Stop")
    answer = json.loads(outcome.out)
    assert (outcome.code, answer["decision"]) == (0, "block")
    assert "entry-type-unknown" in answer["reason"] and "slug" not in answer["reason"]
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
    assert says in denial_of(outcome) if says else outcome == SILENT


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
    assert box.process("hook", input=text, env={"WORKLOG_DEBUG": ""}) == SILENT


@pytest.mark.parametrize("is_named_file_gone", [False, True])
def test_a_file_that_no_entry_names_loads_next_to_nothing(box, hook, is_named_file_gone):
    if is_named_file_gone:
        box.git("mv", "src/export.py", "src/rows.py")
        box.commit()
        assert "1 decision" in hook("PostToolUse", "src/rows.py", "Read").out
    assert hook("PostToolUse", "README.md") == SILENT
    event = {
        "hook_event_name": "PostToolUse",
        "tool_name": "Edit",
        "tool_input": {"file_path": "README.md"},
    }
    command = [sys.executable, "-X", "importtime", "-m", "worklog_lsp", "hook"]
    imports = subprocess.run(
        command, input=json.dumps(event), capture_output=True, text=True
    ).stderr
    assert "worklog_lsp.agents.hook" in imports
    assert not any(name in imports for name in ("click", "analysis", "dataclasses"))


def test_the_block_goes_with_its_rule(box, hook):
    edit = {"old_string": "3 MB", "new_string": "9 MB"}
    assert "append-only" in denial_of(hook("PreToolUse", LOG_PATH, **edit))
    box.write({".worklog-lsp.toml": 'ignore = ["entry-edited"]'})
    assert hook("PreToolUse", LOG_PATH, **edit) == SILENT


def test_a_files_history_is_told_once_for_each_context(hook):
    def read(**event):
        return "streamed in pages" in hook("PostToolUse", "src/export.py", "Read", event).out

    assert [read(), read(), read(session_id="2"), read(agent_id="helper")] == [
        True,
        False,
        True,
        True,
    ]
    hook("SessionStart", event={"source": "compact"})
    assert [read(), read()] == [True, False]


def test_reading_one_of_our_files_reports_no_fault(box, hook):
    box.append(LOG_PATH, ENTRY)
    assert hook("PostToolUse", LOG_PATH, "Read") == SILENT


def test_a_repeated_failure_reaches_the_agent_that_wrote_it_once(box, hook):
    plan = "docs/plans/next.md"
    box.write({plan: "# Next\n\n### Task 1\n\n- [ ] zip the exports on the fly\n"})
    assert "size up front" in hook("PostToolUse", plan, "Write").out
    assert hook("PostToolUse", plan) == hook("Stop") == SILENT


def test_stop_speaks_once_of_each_new_fault_from_any_folder(box, hook, tmp_path):
    box.edit(WORKLOG_PATH, "=exports", "=old").append(LOG_PATH, ENTRY)
    hook("SessionStart")
    box.edit(LOG_PATH, "Oldest first.", "Oldest\nfirst.").append(WORKLOG_PATH, "\nMore.\n")
    assert hook("Stop") == SILENT
    box.append(LOG_PATH, ENTRY.replace("tea", "coffee")).commit()
    elsewhere = {"cwd": str(tmp_path)}
    assert hook("Stop", event=elsewhere).out.count("entry-type-unknown]") == 1
    assert hook("Stop", event=elsewhere) == SILENT


def test_without_a_start_the_last_commits_faults_are_old(box, hook):
    box.append(LOG_PATH, ENTRY).commit()
    box.ok("log", "add", "gotcha", "milk is cold")
    assert hook("Stop") == SILENT


def test_a_cache_that_cannot_be_written_silences_nothing(box, hook, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(box.root / LOG_PATH))
    assert "Dead ends" in hook("SessionStart").out
    assert "1 decision" in hook("PostToolUse", "src/export.py", "Read").out


def patch(body, action="Update"):
    return {"command": f"*** Begin Patch\n*** {action} File: {LOG_PATH}\n{body}*** End Patch\n"}


@pytest.mark.parametrize(
    ("tool_input", "is_refused"),
    [
        ({"path": LOG_PATH, "old_str": "3 MB", "new_str": "9 MB"}, True),
        ({"path": LOG_PATH, "file_text": ""}, True),
        ({"file_path": LOG_PATH, "old_string": "can’t", "new_string": "can"}, True),
        (patch("@@\n-  - we can’t wait \n+- we can\n"), True),
        (patch("-- we can't wait\n"), True),
        (patch("", "Delete"), True),
        (patch("*** Move to: old.md\n"), True),
        (patch("@@\n - we can't wait\n+\n+#### 2026-03-20 | `gotcha` | new\n"), False),
        (patch("@@\n+\n+#### 2026-03-20 | `gotcha` | new\n*** End of File\n"), False),
        (patch("@@\n-not there\n"), False),
    ],
)
def test_the_guard_reads_each_agents_edits(box, tool_input, is_refused):
    box.write({LOG_PATH: f"{LOG}- we can't wait\n"}).commit()
    event = {"hook_event_name": "PreToolUse", "tool_name": "any", "tool_input": tool_input}
    outcome = box.process("hook", input=json.dumps(event))
    assert ("append-only" in outcome.out + outcome.err) == is_refused


def test_cursor_is_answered_in_its_own_shapes(box):
    def send(name, **fields):
        event = {
            "hook_event_name": name,
            "conversation_id": "1",
            "workspace_roots": [str(box.root)],
        }
        outcome = box.process("hook", input=json.dumps(event | fields), cwd=box.root.parent)
        assert outcome.code == 0
        return json.loads(outcome.out)

    box.write(texts.PROJECT).commit()
    assert "zip the exports" in send("sessionStart")["additional_context"]
    read = {"tool_name": "Read", "tool_input": {"file_path": "src/export.py"}}
    assert "1 decision" in send("postToolUse", **read)["additional_context"]
    write = {"tool_name": "Write", "tool_input": {"file_path": LOG_PATH, "content": ""}}
    assert send("preToolUse", **write)["permission"] == "deny"
    box.append(LOG_PATH, ENTRY)
    assert "entry-type-unknown" in send("stop")["followup_message"]
