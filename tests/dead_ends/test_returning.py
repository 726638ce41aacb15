"""A dead end's code that comes back gets a warning on its line, and nothing else does."""

import json

import pytest

from tests.support.sandbox import Sandbox
from tests.support.texts import BRIEF_PATH, LOG_PATH
from worklog_lsp.project import disk

CODE, FILE = "dead-end-returns", "src/feed.py"
BASE = "def departures(url):\n    return relay.subscribe(url)\n"
CALL = "x = requests.get(url)\n"
POLLING = [
    "def poll_for_departures(url):\n",
    "    while not stop_requested():\n",
    "        publish(fetch_all(url).json())\n",
    "        time.sleep(POLL_INTERVAL_SECONDS)\n",
]


def entry(*lines, kind="failure", tag=""):
    return f"# Worklog\n\n#### 2026-03-01 | `{kind}` | polling{tag}\n\n" + "\n".join(lines) + "\n"


AVOIDING = entry("- the harbour blocked us", "- avoid: `requests.get(`", "", "→ src/")


def returns(box, *arguments):
    found = box.json("check", *arguments)
    return [(each["path"], each["line"]) for each in found if each["code"] == CODE]


@pytest.fixture
def repo(box):
    box.write({FILE: BASE, "tools/load.py": "", LOG_PATH: AVOIDING}).commit()
    return box


@pytest.fixture
def reverted(box):
    box.write({FILE: BASE, "src/more.py": ""}).ok("log", "init")
    box.commit()
    box.append(FILE, "".join(POLLING)).write({"tests/test_feed.py": "".join(POLLING * 2).upper()})
    box.commit("Poll")
    box.git("revert", "--no-edit", "HEAD")
    box.ok("log", "add", "failure", "polling", "-m", "we were blocked", "--reverted", "HEAD")
    box.commit()
    return box


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        (CALL, [3]),
        ("x = requests . get (url)\r\n", [3]),
        ("x = (requests\n    .get(url))\n", [3]),
        (CALL * 2, [3, 4]),
        ("x = my_requests.get(url)\nrequests.getter(url)\n$requests.get(\n", []),
        ("x = requests.get(url)  # worklog-ignore: dead-end-returns\n", []),
        (f"// worklog-ignore: other, dead-end-returns\n{CALL}{CALL}", [5]),
        (f"# worklog-ignore: entry-edited\n{CALL}", [4]),
        (f"\0{CALL}", []),
    ],
)
def test_avoided_code(repo, text, lines):
    assert returns(repo.append(FILE, text)) == [(FILE, line) for line in lines]


def test_the_finding_says_what_happened_in_every_format(repo):
    repo.append(FILE, CALL)
    assert repo.cli("check").code == 1
    for form in ("text", "json", "github", "sarif"):
        said = repo.cli("check", "--output-format", form).out
        assert all(each in said for each in ("2026-03-01", "polling", "blocked us", "LOG.md:3"))


@pytest.mark.parametrize(
    ("lines", "covered"),
    [
        (["- avoid: `requests.get(`"], [FILE, "tools/load.py"]),
        (["* **Avoid:** `other`,", "  `requests.get(`.", "", "→ tools/*.py"], ["tools/load.py"]),
        (["- avoid: `requests.get(`", "", "→ notes.md"], ["notes.md"]),
        (["- avoid: `requests.get(` where you can"], []),
        (["- avoid: `requests.*`"], []),
        (["```", "- avoid: `requests.get(`", "```"], []),
    ],
)
def test_what_a_bullet_covers(repo, lines, covered):
    repo.write({LOG_PATH: "\ufeff" + entry(*lines).replace("\n", "\r\n")}).commit()
    repo.write(dict.fromkeys([FILE, "tools/load.py", "notes.md"], CALL))
    assert [path for path, _ in returns(repo)] == covered


@pytest.mark.parametrize("is_staged", [False, True])
@pytest.mark.parametrize(
    "files",
    [
        {FILE: CALL + BASE},
        {FILE: BASE + "\t" + CALL.replace("\n", "\r\n")},
        {FILE: BASE + "rows = requests.get(\n    url\n)\n"},
        {FILE: BASE, "src/moved.py": CALL},
        {FILE: None, "src/renamed.py": BASE + CALL},
        {"src/ignored.py": CALL, ".gitignore": "ignored.py\n"},
    ],
)
def test_old_code_is_left_alone_wherever_it_goes(repo, files, is_staged):
    repo.append(FILE, CALL).commit()
    for name, text in files.items():
        repo.write({name: text}) if text else (repo.root / name).unlink()
    repo.git("add", "-A" if is_staged else "--update", *(() if is_staged else ["tools"]))
    assert returns(repo) == []


def test_of_an_edited_line_and_a_new_one_the_new_one_is_named(repo):
    repo.write({FILE: CALL + BASE}).commit()
    assert returns(repo.write({FILE: CALL.replace("x", "y") + BASE + CALL.replace("x", "z")})) == [
        (FILE, 4)
    ]
    assert returns(repo.write({FILE: CALL + BASE + CALL})) == [(FILE, 4)]


def test_an_old_file_in_another_encoding_is_no_new_one(repo):
    repo.write({FILE: b"# caf\xe9\n" + CALL.encode()}).commit()
    assert returns(repo.write({FILE: b"# caf\xe9s\n" + (CALL + CALL[4:]).encode()})) == [(FILE, 3)]


def test_untracked_files_paths_renames_and_settings(repo):
    repo.git("mv", "src", "lib")
    repo.commit()
    repo.write({"lib/new é.py": CALL})
    assert returns(repo) == returns(repo, "lib/new é.py") == [("lib/new é.py", 1)]
    assert returns(repo, "--tracked") == returns(repo, "tools") == []
    assert returns(repo.write({".worklog-lsp.toml": 'exclude = ["lib"]'})) == []


def test_a_merge_brings_nothing_back(repo):
    repo.git("checkout", "-qb", "other")
    repo.append(FILE, CALL).commit()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--no-commit", "--no-ff", "other")
    assert returns(repo) == []


def test_no_filter_of_the_repository_is_run(repo):
    repo.write({".gitattributes": "*.py filter=spy\n"}).commit()
    repo.git("config", "filter.spy.clean", "touch ran; cat")
    repo.git("config", "filter.spy.required", "true")
    assert returns(repo.append(FILE, CALL)) and not (repo.root / "ran").exists()


def test_it_holds_while_the_entry_is_live_or_promoted(repo):
    repo.append(FILE, CALL).ok("log", "promote", "polling")
    assert returns(repo)
    repo.ok("log", "add", "decision", "poll again", "--supersedes", "polling")
    assert not returns(repo)


def test_a_nested_history_and_the_roots_both_count(repo):
    inner = entry("- avoid: `sleep(`", kind="decision")
    repo.write({f"src/{LOG_PATH}": inner}).commit()
    assert returns(repo.append(FILE, f"{CALL}sleep(1)\n")) == [(FILE, 3), (FILE, 4)]
    assert "decision of 2026-03-01 rules this out" in repo.cli("check").out


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({FILE: POLLING}, [(FILE, 3)]),
        ({FILE: [line.replace("    ", "\t") for line in POLLING[1:]]}, [(FILE, 3)]),
        ({FILE: POLLING[:2]}, []),
        ({FILE: POLLING[:1] * 5}, []),
        ({FILE: ["# worklog-ignore: dead-end-returns\n", *POLLING]}, []),
        ({"src/more.py": POLLING}, []),
        ({"tests/test_feed.py": [line.upper() for line in POLLING]}, []),
    ],
)
def test_reverted_code(reverted, files, found):
    reverted.git("checkout", "-qb", "topic")
    reverted.write({name: BASE + "".join(lines) for name, lines in files.items()})
    assert returns(reverted) == found
    reverted.commit()
    assert (returns(reverted), returns(reverted, "--base", "main")) == ([], found)


def test_a_merged_revert_of_two_files_that_were_renamed_since(box):
    box.write({"a.py": BASE * 3, 'b "é".py': ""}).ok("log", "init")
    box.append("a.py", "".join(POLLING[:2])).append('b "é".py', "".join(POLLING[2:])).commit()
    box.git("checkout", "-qb", "undo")
    box.write({"a.py": BASE * 3, 'b "é".py': ""}).commit()
    box.git("checkout", "-q", "main")
    box.git("merge", "--no-ff", "--no-edit", "undo")
    box.git("mv", "a.py", "c.py")
    box.commit()
    box.ok("log", "add", "failure", "polling", "--reverted", "HEAD~1")
    assert '→ `b "é".py`, c.py' in box.read(LOG_PATH)
    box.append("c.py", "".join(POLLING[:2])).append('b "é".py', "".join(POLLING[2:]))
    assert returns(box) == [('b "é".py', 1)]


def test_what_log_add_refuses_and_warns_of(repo):
    add = ("log", "add", "failure", "looping")
    assert "not a commit" in repo.refused(*add, "--reverted", "abcdef1")
    assert "needs a name" in repo.refused(*add, "--avoid", " ( ")
    repo.append(FILE, "print(1)\n" * 5).commit()
    said = repo.ok(*add, "--avoid", "print(", "--avoid", "a`b")
    assert "is common" in said
    assert "- avoid: `print(`, `` a`b ``" in repo.read(LOG_PATH)
    assert "avoid" not in repo.read(BRIEF_PATH)


def test_what_could_not_be_checked_is_said(reverted, tmp_path, monkeypatch):
    reverted.git("clone", "-q", "--depth=1", reverted.root.as_uri(), tmp_path / "shallow")
    monkeypatch.setattr(disk, "MAX_FILE_BYTES", 5000)
    assert "not checked for dead ends" in reverted.append(FILE, "x\n" * 5000).ok("check")
    monkeypatch.chdir(tmp_path / "shallow")
    shallow = Sandbox(tmp_path / "shallow")
    assert "all is well" in shallow.ok("check")
    shallow.append(LOG_PATH, "\n#### 2026-03-20 | `failure` | older\n\n- reverted: abcdef123\n")
    assert "shallow clone lacks that commit" in shallow.ok("check")


def test_a_pull_request_gets_ten_notices_and_the_whole_list(box, monkeypatch, tmp_path):
    kinds = ["decision"] * 11 + ["failure"]
    log = "".join(
        f"#### 2026-01-01 | `{kind}` | <b>@all</b> {n}\n→ src/\n" for n, kind in enumerate(kinds)
    )
    box.write({LOG_PATH: log}).commit()
    box.git("checkout", "-qb", "topic")
    box.write({"src/a.py": "", "src/b.py": ""}).commit()
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary"))
    lines = box.ok("why", "--base", "main", "--output-format", "github").splitlines()
    assert sum(line.startswith("::notice") for line in lines) == 10 and "failure" in lines[0]
    assert (tmp_path / "summary").read_text("utf-8").count("- `2026-01-01") == 12
    github = ("check", "--output-format", "github")
    assert "promotion-candidate" in box.ok(*github, "--hints").replace(box.ok(*github), "")
    assert "promotion-candidate" not in box.ok(*github)


def hook(box, name, **fields):
    event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | fields
    outcome = box.process("hook", input=json.dumps(event))
    return outcome.out + outcome.err


@pytest.mark.parametrize(
    "tool_input",
    [
        {"file_path": FILE, "old_string": "relay.subscribe(", "new_string": "requests.get("},
        {"path": "src/new.py", "file_text": CALL},
        {"command": f"*** Begin Patch\n*** Update File: {FILE}\n@@\n+{CALL}*** End Patch\n"},
    ],
)
def test_an_agents_edit_is_denied(repo, tool_input):
    said = hook(repo, "PreToolUse", tool_name="any", tool_input=tool_input)
    assert all(each in said for each in ("2026-03-01", "blocked us", "Tell the user"))
    repo.write({".worklog-lsp.toml": f'severity.{CODE} = "hint"'})
    assert not hook(repo, "PreToolUse", tool_name="any", tool_input=tool_input)


def test_each_of_two_configurations_gives_the_reason_of_its_denial(repo):
    call = {"tool_name": "Write", "tool_input": {"path": FILE, "content": CALL}, "tool_use_id": "7"}
    assert "blocked us" in hook(repo, "PreToolUse", **call)
    assert "blocked us" in hook(repo, "PreToolUse", **call)


def test_an_agent_may_edit_beside_move_and_restore_old_code(repo):
    def write(name, text):
        return hook(
            repo, "PreToolUse", tool_name="Write", tool_input={"path": name, "content": text}
        )

    assert not write(FILE, f"# more\n{repo.append(FILE, CALL).read(FILE)}")
    repo.commit()
    repo.write({FILE: BASE})
    assert not write(FILE, BASE + CALL) and not write("src/other.py", CALL)
    assert write("src/other.py", "requests.get(more)\n")


def test_a_patch_that_an_agent_rebuilds_in_steps_is_denied_at_the_last(reverted):
    def add(lines):
        given = {"file_path": FILE, "content": reverted.read(FILE) + "".join(lines)}
        return hook(reverted, "PreToolUse", tool_name="Write", tool_input=given)

    assert not add(POLLING[:2])
    reverted.append(FILE, "".join(POLLING[:2]))
    assert "we were blocked" in add(POLLING[2:])


def test_stop_reports_once_what_came_back_since_the_start(repo):
    repo.write({"src/mine.py": "requests.get(mine)\n"})
    hook(repo, "SessionStart")
    repo.append(FILE, CALL).commit()
    said = hook(repo, "Stop")
    assert f"{FILE}:3" in said and "mine" not in said and not hook(repo, "Stop")


def test_a_formatter_hides_nothing(box):
    box.write(
        {FILE: "", LOG_PATH: entry("- avoid: `load('pad', b);`", "", "→ https://a.example/1")}
    )
    box.commit()
    assert returns(box.write({FILE: 'load(\n  "pad",\n  b,\n)\n'})) == [(FILE, 1)]


def test_a_renamed_folder_guards_new_files_whatever_left_it_before(repo):
    repo.write({"src/old.py": "old = 1\n"}).commit(day="2026-01-01")
    repo.git("mv", "src/old.py", "tools/older.py")
    repo.commit(day="2026-01-02")
    repo.git("mv", "src", "lib")
    assert returns(repo.write({"lib/new.py": CALL})) == [("lib/new.py", 1)]


def test_stop_does_not_blame_the_agent_for_what_it_pulled(repo, tmp_path):
    repo.git("clone", "-q", ".", tmp_path / "theirs")
    Sandbox(tmp_path / "theirs").append(FILE, CALL).commit("Theirs")
    hook(repo, "SessionStart")
    repo.git("pull", "-q", tmp_path / "theirs")
    assert not hook(repo, "Stop")
