"""What an agent hears at each moment, in each agent's shapes."""

import json

import pytest

from tests.support import texts
from tests.support.sandbox import CHECKOUT, Sandbox
from tests.support.texts import LOG_PATH
from worklog_lsp.agents.events import Event
from worklog_lsp.agents.handlers import handle

FILE, ZIP = "src/export.py", "zip the exports on the fly"
ERROR = 'relation "ledger" does not exist'
GOTCHA = (
    f"\n#### 2026-03-19 | `gotcha` | tests need a schema\n\n- else `{ERROR}`, `KeyError`,"
    " `Permission denied`\n- see `make migrate --all` and `src/errors/failing.py`\n"
)
BROKEN = "\n#### 2026-03-20 | `musing` | tea\n"


@pytest.fixture
def send(box):
    box.write(texts.PROJECT).append(LOG_PATH, GOTCHA).commit()

    def send(name, **fields):
        event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | fields
        outcome = box.process("hook", input=json.dumps(event))
        return outcome.out + outcome.err

    return send


def shell(command, **fields):
    return {"tool_name": "Bash", "tool_input": {"command": command}} | fields


def test_the_start_has_headlines_first_and_counts_bytes(box, send):
    entry = "\n#### 2026-03-19 | `{}` | попытка номер {}\n- {}\n"
    kinds = ("failure", "gotcha")
    box.append(LOG_PATH, "".join(entry.format(kinds[n % 2], n, "why " * 40) for n in range(300)))
    said = send("SessionStart")
    assert len(said.encode()) <= 9000 and "why why" not in said
    assert all(f"2026-03-19 попытка номер {n}\n" in said for n in range(0, 300, 2))
    assert "more do not fit. `worklog-lsp log recall" in said


def test_all_that_comes_from_a_file_is_quoted_and_nested_projects_are_named(box, send):
    box.write({f"api/{LOG_PATH}": "#### 2026-03-01 | `failure` | tea\n- too hot\n"})
    lines = send("SessionStart").splitlines()
    assert "> api · 2026-03-01 tea — too hot" in lines
    assert [line.split()[0] for line in lines if line[0] != ">"] == [
        "This",
        "Dead",
        "Decisions",
        "The",
    ]
    assert "header row" in send("SubagentStart", agent_id="a")
    assert "too hot" in send("UserPromptSubmit", prompt="the tea is too hot")


def test_each_entry_is_told_once_and_again_after_compaction(send):
    def ask(**more):
        return send("UserPromptSubmit", prompt="can we zip each export as we send it?", **more)

    assert not send("UserPromptSubmit", prompt="fix the typo in the footer")
    assert "size up front" in ask() and ZIP not in ask() and ZIP in ask(agent_id="a")
    send("SessionStart", source="compact")
    assert ZIP in ask()


def test_a_pasted_prompt_is_read_at_its_ends_and_is_not_kept(send, tmp_path):
    prompt = "unheardof " * 100_000 + "please zip the exports"
    assert ZIP in send("UserPromptSubmit", prompt=prompt)
    kept = [path.read_bytes() for path in (tmp_path / "home").rglob("*") if path.is_file()]
    assert kept and not any(b"unheardof" in each for each in kept)


@pytest.mark.parametrize(
    ("name", "fields"),
    [
        ("PostToolUseFailure", {"error": f"Exit code 2\nERROR:  {ERROR}"}),
        ("PostToolUse", {"tool_response": ERROR.replace(" does", "\n   does")}),
        ("PostToolUse", {"tool_response": {"stdout": "", "stderr": ERROR}}),
        ("PostToolUse", {"tool_result": {"text_result_for_llm": ERROR}, "timestamp": 1}),
        ("postToolUse", {"tool_output": json.dumps({"output": ERROR})}),
    ],
)
def test_an_error_that_an_entry_quotes(send, name, fields):
    common = "KeyError: Permission denied\nmake migrate --all\nsrc/errors/failing.py"
    assert not send("PostToolUseFailure", **shell("make", error=common))
    assert not send("PostToolUse", **shell(f"grep -r '{ERROR}'", tool_response=ERROR))
    assert "need a schema" in send(name, **shell("make test", **fields))


@pytest.mark.parametrize(
    "command", [f"cat {FILE}", "cd src && sed -i s/a/b/ 'export.py'", f"echo x >>{FILE}"]
)
def test_a_file_that_the_shell_reads_or_changes(send, command):
    assert not send("PostToolUse", **shell("ls src README.md"))
    assert "streamed in pages" in send("PostToolUse", **shell(command))


def test_a_staged_rename_and_a_worktree(box, send):
    box.write({FILE: "x = 1\n" * 9}).commit()
    send("SessionStart")
    assert not send("PostToolUse", **shell("cat README.md"))
    box.git("mv", FILE, "rows.py")
    assert "streamed" in send("PostToolUse", **shell("cat rows.py"))
    box.git("worktree", "add", "-q", tree := ".claude/worktrees/w")
    inside = {"cwd": str(box.root / tree)}
    assert "streamed" in send("PostToolUse", **shell(f"cat {FILE}"), **inside, agent_id="a")
    assert not send("Stop", **inside)
    box.append(f"{tree}/{LOG_PATH}", BROKEN)
    assert "entry-type-unknown" in send("Stop", **inside)


def test_each_resume_is_a_new_start_and_the_same_event_is_answered_once(box, send):
    for moment in ("10:00", "11:00"):
        box.append(LOG_PATH, BROKEN.replace("tea", moment))
        assert ZIP in send("SessionStart", source="resume", timestamp=moment)
        assert not send("SessionStart", source="resume", timestamp=moment)
    assert not send("Stop", timestamp="12:00")


@pytest.mark.parametrize(
    "tool_input",
    [
        {"filePath": LOG_PATH, "oldString": "3 MB", "newString": "9 MB"},
        {"replacements": [
            {"filePath": FILE, "oldString": "absent", "newString": ""},
            {"filePath": LOG_PATH, "oldString": "3 MB", "newString": "9 MB"},
        ]},
        {"input": f"*** Begin Patch\n*** Delete File: {LOG_PATH}\n*** End Patch"},
    ],
)  # fmt: skip
def test_the_agent_in_vs_code(box, send, tool_input):
    def nested(name, **fields):
        return json.loads(send(name, timestamp="1", **fields))["hookSpecificOutput"]

    assert ZIP in nested("SessionStart")["additionalContext"]
    assert (
        nested("PreToolUse", tool_name="any", tool_input=tool_input)["permissionDecision"] == "deny"
    )
    box.append(LOG_PATH, BROKEN)
    assert nested("Stop")["decision"] == "block"


def test_two_byte_order_marks(box, send):
    event = {"hook_event_name": "preToolUse", "tool_input": {"file_path": LOG_PATH, "content": ""}}
    assert '"deny"' in box.process("hook", input="\ufeff\ufeff" + json.dumps(event)).out


def test_the_prompts_that_nothing_was_tuned_on(box):
    folder = CHECKOUT / "tests/formats/history/requests"
    box.write({LOG_PATH: (folder / "LOG.md").read_bytes()})
    prompts = json.loads((folder / "prompts.json").read_bytes())

    def told(text):
        return handle(Event({"hook_event_name": "UserPromptSubmit", "prompt": text}))

    spoken = sum(each["headline"][:40] in told(each["request"]) for each in prompts["repeats"])
    unasked = [
        sum(map(bool, map(told, prompts[key]))) for key in ("same_project", "other_projects")
    ]
    print(spoken, unasked)
    assert spoken >= 0.6 * len(prompts["repeats"]) and sum(unasked) <= 12


def test_stop_finds_a_committed_rewrite_and_waits_after_an_abort(box, send):
    send("SessionStart")
    box.edit(LOG_PATH, "3 MB", "9 MB").commit()
    assert not send("stop", status="aborted")
    assert "entry-edited" in send("Stop")


@pytest.mark.parametrize("start_on", ["main", "old"])
def test_the_faults_of_a_branch_that_was_checked_out_are_old(box, send, start_on):
    box.append(LOG_PATH, BROKEN).commit()
    box.git("checkout", "-qb", "old")
    box.edit(LOG_PATH, BROKEN, BROKEN.replace("tea", "milk")).commit("Milk")
    box.git("checkout", "-q", start_on)
    send("SessionStart")
    box.git("checkout", "-q", "old" if start_on == "main" else "main")
    assert not send("Stop")


def test_stop_looks_into_a_worktree_that_the_agent_has_left(box, send, tmp_path):
    send("SessionStart")
    box.git("worktree", "add", "-q", tmp_path / "w")
    Sandbox(tmp_path / "w").append(LOG_PATH, BROKEN).commit("Tea")
    send("PostToolUse", **shell("git commit"), cwd=str(tmp_path / "w"))
    assert "entry-type-unknown" in send("Stop")


def test_reading_an_errors_text_or_the_history_itself_is_met_with_silence(send):
    assert not send("PostToolUse", **shell("git diff", tool_response=ERROR))
    assert not send("PostToolUse", **shell(f"worklog-lsp why {FILE}", tool_response=ERROR))
