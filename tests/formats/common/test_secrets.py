"""A secret can be taken out of any file, and nothing repeats it or brings it back."""

import json

import pytest

from tests.support import texts
from tests.support.texts import BRIEF_PATH, LOG_PATH, PLAN_PATH, WORKLOG_PATH, WORKSHEET_PATH

# Put together here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "k3Jx9QmZ2" * 4
KEY_LINES = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7\nq9Zk=="
MARKER = "-----{} RSA PRIVATE KEY-----"
KEY = "\n".join([MARKER.format("BEGIN"), KEY_LINES, MARKER.format("END")])


@pytest.fixture
def repo(box):
    box.write(texts.PROJECT).edit(LOG_PATH, "its size", "the password swordfish").ok(
        "brief", "--fresh"
    )
    box.commit()
    return box


def everything_said(box):
    commands = ("check", "check --diff --unsafe-fixes", "check --json", "status", "brief")
    return "".join(part for each in commands for part in box.cli(*each.split())[1:])


@pytest.mark.parametrize("words", ["swordfish", "the password swordfish up front", "zip the"])
def test_redacting_is_no_edit(repo, words):
    repo.git("switch", "-qc", "topic")
    repo.edit(LOG_PATH, words, "[redacted]")
    assert repo.codes(LOG_PATH) == []
    assert repo.faults(BRIEF_PATH) == ["brief-altered"]
    assert words not in repo.ok("brief") + repo.read(BRIEF_PATH)
    repo.commit()
    assert repo.faults("--base", "main") == []


def test_the_hook_lets_a_redaction_through(repo):
    edit = {"file_path": LOG_PATH, "old_string": "swordfish", "new_string": "[redacted]"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}
    assert repo.process("hook", input=json.dumps(event)) == (0, "", "")


@pytest.mark.parametrize("other", [("up front", "at the end"), ("zip the exports on the fly", "x")])
def test_a_redaction_beside_an_edit_is_an_edit_that_no_fix_undoes(repo, other):
    repo.edit(LOG_PATH, "swordfish", "[redacted]").edit(LOG_PATH, *other)
    (finding,) = repo.findings(LOG_PATH)
    assert (finding.code, finding.fix) == ("entry-edited", None)
    assert "swordfish" not in finding.message


def test_a_deleted_line_is_not_quoted_and_the_ways_out_are_named(repo):
    repo.edit(LOG_PATH, "- the archive needs the password swordfish up front\n", "")
    (finding,) = repo.findings(LOG_PATH)
    assert "swordfish" not in finding.message
    assert "[redacted]" in finding.message and "worklog-ignore: entry-edited" in finding.message


def test_putting_a_line_back_leaves_its_token_out(box):
    box.write(texts.PROJECT).edit(LOG_PATH, "3 MB", TOKEN).commit()
    box.edit(LOG_PATH, f"- the largest is {TOKEN} 🙂\n", "").ok("check", "--fix", "--unsafe-fixes")
    assert "- the largest is [redacted] 🙂" in box.read(LOG_PATH)


@pytest.mark.parametrize("secret", [TOKEN, f"\n{KEY}\n"], ids=["token", "key"])
@pytest.mark.parametrize(
    ("name", "word", "severity"),
    [
        (LOG_PATH, "its size", "warning"),
        (WORKLOG_PATH, "Write CSV", "warning"),
        (WORKSHEET_PATH, "Kept it", "warning"),
        (PLAN_PATH, "by hand", "information"),
    ],
)
def test_a_secret_is_found_and_redacted(box, secret, name, word, severity):
    box.write(texts.PROJECT).append(WORKSHEET_PATH, "\n## Agent response\n\nKept it for now.\n")
    clean = box.read(name)
    box.edit(name, word, secret).commit()
    found = [each for each in box.findings(name) if each.code == "secret-exposed"]
    assert [each.severity.label for each in found] == [severity]
    said = everything_said(box) + box.read(BRIEF_PATH)
    assert TOKEN[:12] not in said and KEY_LINES[:12] not in said
    box.cli("check", "--fix", "--unsafe-fixes")
    assert box.read(name) == clean.replace(word, secret.replace(secret.strip(), "[redacted]"), 1)
    assert {*box.codes(name)} <= {"commit-unreachable"}


@pytest.mark.parametrize("start", ["- ", "  ", "> "])
def test_a_key_is_covered_whole_in_a_list_or_a_quote(box, start):
    key = "".join(f"{start}{line}\n" for line in KEY.split("\n"))
    box.write(texts.PROJECT).append(LOG_PATH, f"\n- pasted\n{key}")
    assert KEY_LINES[:12] not in everything_said(box) + box.ok("log", "recall", "pasted")
    box.cli("check", "--fix", "--unsafe-fixes")
    assert box.read(LOG_PATH).endswith(f"- pasted\n{start}[redacted]\n")


def test_wrong_usage_does_not_repeat_a_secret(box):
    assert TOKEN not in box.refused("part", "set", TOKEN, "done", code=2)


def test_a_closed_work_log_can_be_redacted(box):
    box.write(texts.PROJECT).edit(WORKLOG_PATH, "Write CSV", TOKEN).ok("close", "--anyway")
    box.ok("check", "--fix", "--unsafe-fixes")
    assert TOKEN not in box.read(WORKLOG_PATH)


@pytest.mark.parametrize(
    "command",
    [
        ("log", "add", "gotcha", "pushing", "-m", f"it worked with {TOKEN}"),
        ("log", "add", "gotcha", TOKEN),
        ("log", "add", "gotcha", "pushing", "-m", f"see {KEY}"),
        ("item", "add", TOKEN),
        ("worksheet", "new", "x", "--task", TOKEN),
    ],
)
def test_no_command_stores_a_secret(box, command):
    refusal = box.write(texts.PROJECT).refused(*command)
    assert "[redacted]" in refusal and TOKEN not in refusal


@pytest.mark.parametrize(
    "text", ["ghp_" + "x" * 36, "AKIA" + "IOSFODNN7EXAMPLE", "ghp_ tokens", "npm_config_cache"]
)
def test_a_placeholder_is_no_secret(box, text):
    assert box.write(texts.PROJECT).edit(LOG_PATH, "3 MB", text).codes(LOG_PATH) == []
