"""A change is judged as a whole by `check` and by the hook."""

import tracemalloc

import pytest

from tests.support.texts import LOG_PATH
from worklog_lsp.agents.events import Event
from worklog_lsp.agents.handlers import handle

CODE, CALL = "dead-end-returns", "x = requests.get(url, timeout=3)\n"
SAMPLE = "for boat in fleet.boats():\n    board.publish(boat.position())\n    time.sleep(PAUSE)\n"
LOG = (
    "# Worklog\n\n#### 2026-03-01 | `failure` | polling\n\n- avoid: `requests.get(`\n\n→ src/\n"
    f"\n#### 2026-03-02 | `failure` | looping\n\n```dead-end\n{SAMPLE}```\n\n→ src/\n"
)
FILES = {LOG_PATH: LOG, "src/a.py": CALL, "src/b.py": "b = 1\n", "tools/c.py": CALL}


def returns(box):
    return [(each["path"], each["line"]) for each in box.json("check") if each["code"] == CODE]


def is_denied(**tool_input):
    event = {"hook_event_name": "PreToolUse", "tool_name": "any", "tool_input": tool_input}
    return "2026-03-0" in handle(Event(event))


def patch(*parts):
    return {"command": "\n".join(["*** Begin Patch", *parts, "*** End Patch\n"])}


@pytest.fixture
def repo(box):
    box.write(FILES).commit()
    return box


def test_one_removed_line_excuses_one_copy(repo):
    assert len(returns(repo.write({"src/a.py": "", "src/b.py": CALL * 6}))) == 5


def test_code_that_is_moved_and_rewrapped_is_old(repo):
    wrapped = "x = requests.get(\n    url,\n    timeout=3,\n)\n"
    assert returns(repo.write({"src/a.py": "", "src/b.py": wrapped})) == []


def test_a_file_that_moves_into_a_guarded_folder_is_new_there(repo):
    assert is_denied(**patch("*** Update File: tools/c.py", "*** Move to: src/c.py"))
    repo.git("mv", "tools/c.py", "src/c.py")
    assert returns(repo) == [("src/c.py", 1)]


def test_a_patch_and_an_edit_are_judged_as_what_they_are(repo):
    adding = ("*** Add File: src/new.py", f"+{CALL.strip()}")
    assert is_denied(**patch(*adding))
    assert not is_denied(**patch(*adding, "*** Delete File: src/a.py"))
    assert not is_denied(**patch(*adding, "*** Update File: src/a.py", "@@", f"-{CALL.strip()}"))
    assert is_denied(file_path="src/new.py", old_string="", new_string=CALL)


@pytest.mark.parametrize(
    ("name", "text", "lines"),
    [
        ("src/b.py", f"# never {CALL}", []),
        ("src/b.js", f"/* never\n{CALL}*/\n", []),
        ("src/notes.rst", CALL, []),
        ("src/b.py", f'u = "#"; {CALL}', [1]),
        ("src/b.py", f"y = 1  # worklog-ignore: {CODE}\n{CALL}", [2]),
    ],
)
def test_what_is_only_a_mention(repo, name, text, lines):
    assert returns(repo.write({name: text})) == [(name, line) for line in lines]


def test_an_avoided_comment_is_found_in_a_comment(repo):
    repo.ok("log", "add", "failure", "silencing", "--avoid", "# type: ignore")
    assert returns(repo.write({"src/b.py": "b = 1  # type: ignore\n"})) == [("src/b.py", 1)]


def test_a_binary_file_is_never_held(repo):
    repo.write({"src/photo.jpg": b"\xff\xd8\0" + bytes(15 << 20)})
    tracemalloc.start()
    found, (_, peak) = returns(repo), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found == [] and peak < 10 << 20
