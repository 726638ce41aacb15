"""What is particular to Gemini CLI and to Copilot, and how a swallowed error is shown."""

import json

import pytest

from worklog_lsp.agents import hook


def send(box, agent, **event):
    event |= {"session_id": "1", "cwd": str(box.root), "timestamp": "2026-03-20T10:00:00Z"}
    out = box.process("hook", "--agent", agent, input=json.dumps(event)).out
    return json.loads(out) if out else None


@pytest.fixture
def repo(box):
    box.write({"a.py": "listen(1)\n"}).ok("log", "init")
    box.ok("log", "add", "failure", "polling", "--avoid", "poll(", "--file", "a.py")
    box.commit()
    return box


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("write_file", {"content": "poll(1)"}),
        ("replace", {"old_string": "listen", "new_string": "poll"}),
    ],
)
def test_gemini_is_denied_an_edit(repo, tool, given):
    given |= {"file_path": "a.py"}
    answer = send(repo, "gemini", hook_event_name="BeforeTool", tool_name=tool, tool_input=given)
    assert answer["decision"] == "deny" and "polling" in answer["reason"]


def test_gemini_gets_context_and_keeps_its_own_settings(repo):
    said = send(repo, "gemini", hook_event_name="AfterTool", tool_input={"file_path": "a.py"})
    assert "polling" in said["hookSpecificOutput"]["additionalContext"]
    repo.write({".gemini/settings.json": '{"hooks": {"enabled": true}}'}).ok("setup", "gemini")
    hooks = json.loads(repo.read(".gemini/settings.json"))["hooks"]
    assert hooks["enabled"] and hooks["BeforeTool"][0]["hooks"][0]["timeout"] == 30_000


def test_our_own_briefing_in_geminis_prompt_is_not_the_users_request(repo):
    repo.ok("log", "add", "failure", "zipping the exports")
    briefing = "<hook_context>&gt; polling\n&gt; zipping the exports</hook_context>\n\n"
    assert not send(repo, "gemini", hook_event_name="BeforeAgent", prompt=f"{briefing}Add a logo")
    assert send(repo, "gemini", hook_event_name="BeforeAgent", prompt=f"{briefing}Zip the exports")


def test_geminis_shell_may_run_in_another_folder(repo):
    command = {"command": "cat ../a.py", "dir_path": "docs"}
    repo.write({"docs/page.md": ""})
    assert send(repo, "gemini", hook_event_name="AfterTool", tool_input=command)


@pytest.mark.parametrize("named", [{}, {"hook_event_name": "PreCompact"}])
def test_copilot_is_told_again_after_compaction(repo, named):
    def read():
        return send(repo, "copilot", hook_event_name="PostToolUse", tool_input={"path": "a.py"})

    assert read() and not read()
    assert not send(repo, "copilot", trigger="auto", **named)
    assert "Dead ends" in read()["additionalContext"] and not read()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "is not JSON"),
        ("", "is not JSON"),
        ("[]", "is not a JSON object"),
        ("{}", "has no `hook_event_name`"),
        ('{"hook_event_name": 5}', "unknown shape"),
        ('{"hook_event_name": "PreToolUse", "tool_input": 5}', "unknown shape"),
    ],
)
def test_bad_input_is_met_with_silence_and_its_cause_can_be_looked_up(box, text, cause):
    assert "no error" in box.ok("hook", "--last-error")
    assert box.process("hook", input=text, env={"WORKLOG_DEBUG": ""}) == (0, "", "")
    report = box.ok("hook", "--last-error")
    assert cause in report and "Traceback" not in report
    with pytest.raises(AssertionError, match=cause):
        box.process("hook", input=text)


def test_a_crash_is_swallowed_and_keeps_its_traceback(box, monkeypatch, capsys):
    monkeypatch.setattr(hook, "_answer", lambda _: 1 / 0)
    assert hook.run_hook() == 0 and capsys.readouterr().out == ""
    assert "ZeroDivisionError" in box.ok("hook", "--last-error")
