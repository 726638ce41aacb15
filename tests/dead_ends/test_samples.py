"""An entry holds a sample of its code, and knows that code in other clothes."""

import pytest

from tests.support.sandbox import Sandbox
from tests.support.texts import LOG_PATH
from worklog_lsp.dead_ends import sampling
from worklog_lsp.dead_ends.matching import Code, FileVersions

FILE = "src/feed.py"
BASE = "def departures(url):\n    return relay.subscribe(url)\n"
POLLING = """\
def poll(url, boats):
    session = requests.Session()  # one for all
    for boat in boats:
        reply = session.get(url, headers={"X-Harbour": "north-quay"}, timeout=TIMEOUT)
        board.publish(boat, reply.json())
        time.sleep(POLL_SECONDS)
"""


def is_back(box, code):
    return "dead-end-returns" in box.write({FILE: BASE + code}).faults()


def revert_of(box, code):
    box.write({FILE: BASE + code}).commit("Try it")
    box.git("revert", "--no-edit", "HEAD")
    return box.git("rev-parse", "HEAD")


@pytest.fixture
def repo(box):
    box.write({FILE: BASE}).ok("log", "init")
    box.commit()
    return box


@pytest.fixture
def recorded(repo):
    revert_of(repo, POLLING)
    repo.ok("log", "add", "failure", "polling", "-m", "blocked", "--reverted", "HEAD")
    repo.commit()
    return repo


@pytest.mark.parametrize(
    "code",
    [
        POLLING,
        POLLING.replace("session", "client").replace("reply", "r").replace("boat", "ferry"),
        POLLING.replace("(", "(\n        ").replace(", ", ",\n        "),
        POLLING.replace(":\n", ":\n    # typed again\n").replace("north-quay", "south"),
        POLLING.replace("        time.sleep(POLL_SECONDS)\n", ""),
        POLLING.replace("\n", "\r\n").replace("    ", "\t"),
    ],
)
def test_the_code_in_other_clothes(recorded, code):
    assert is_back(recorded, code)


@pytest.mark.parametrize(
    "code",
    [
        "def poll(url, boats):\n    for boat in boats:\n        relay.watch(url, boat)\n",
        "".join(f"# {line}\n" for line in POLLING.splitlines()),
        f'def helper():\n    """Not like this:\n{POLLING}"""\n',
        "time.sleep(POLL_SECONDS)\n",
    ],
)
def test_code_that_shares_little_or_only_mentions_it(recorded, code):
    assert not is_back(recorded, code)


def test_the_guard_outlives_a_squash_merge(repo, tmp_path, monkeypatch):
    repo.git("checkout", "-qb", "topic")
    revert_of(repo, POLLING)
    said = repo.ok("log", "add", "failure", "polling", "--reverted", "HEAD")
    assert "board.publish(boat, reply.json())" in said
    repo.commit()
    repo.git("checkout", "-q", "main")
    repo.git("merge", "--squash", "topic")
    repo.commit()
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), tmp_path / "ci")
    monkeypatch.chdir(tmp_path / "ci")
    assert is_back(Sandbox(tmp_path / "ci"), POLLING)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", 'note = "hunter2"  # hunter2'),
        ("a.py", 'note = """\nhunter2\n"""'),
        ("a.py", 'send(f"{cfg.get("pw", "hunter2")}")'),
        ("a.tsx", "render(<p>Don't</p>, login('hunter2'))"),
        ("a.tsx", "render(<p>Don't</p>, login(' hunter2'))"),
        ("a.sh", "psql postgres://bob:Xhunter2@db/x"),
        ("a.py", "DB_PASSWORD = hunter2"),
        ("a.py", "connect(host, api_key=hunter2)"),
        ("a.ts", "const note = `a\nhunter2` /* hunter2 */"),
        ("a.ts", "const token: string = hunter2"),
        ("a.c", "#define SECRET_VALUE hunter2"),
        ("a.sh", "curl -u admin:hunter2 localhost"),
        ("a.sh", "cat <<END\nhunter2\nEND"),
        ("a.yml", "password: hunter2"),
    ],
)
def test_a_sample_holds_no_string_comment_or_secret(name, line):
    calls = ["open_gate(north, lock)", *line.split("\n"), "raise_bridge(south, tide)", "wait(bell)"]
    written = sampling.sample_of_selection(name, calls).written.fenced
    assert "raise_bridge" in written and "hunter2" not in written


def test_a_file_that_the_revert_brought_back_gives_no_lines():
    assert sampling.sample_of([FileVersions(Code("a.py", []), Code("a.py", ["x = f(1)"]))]) is None


def test_the_failed_commit_itself_is_refused(repo):
    repo.write({FILE: BASE + POLLING}).commit()
    failed = repo.write({FILE: BASE}).commit("Drop it")
    repo.git("revert", "--no-edit", "HEAD")
    assert "in the files now" in repo.refused("log", "add", "failure", "x", "--reverted", failed)


def test_too_little_code_gives_a_proposal_and_no_guess(repo):
    revert_of(repo, "cache.put(x)\n")
    said = repo.ok("log", "add", "failure", "caching", "--reverted", "HEAD")
    assert "`cache.put(`" in said and "avoid" not in repo.read(LOG_PATH)
    assert "Its guard is empty" in repo.ok("log", "review")
    repo.ok("log", "amend", "caching", "--avoid", "cache.put(")
    assert is_back(repo, "cache.put(y)\n") and "guard" not in repo.ok("log", "review")


def test_an_entry_with_only_a_commit_guards_and_can_get_its_sample(repo):
    bullets = f"- blocked\n- reverted: {revert_of(repo, POLLING)[:9]}\n\n→ {FILE}\n"
    repo.append(LOG_PATH, f"\n#### 2026-03-01 | `failure` | polling\n\n{bullets}").commit()
    assert is_back(repo, POLLING) and "depends on a commit" in repo.ok("log", "review")
    repo.write({FILE: BASE}).ok("log", "sample")
    assert "```dead-end" in repo.read(LOG_PATH) and repo.faults() == []
    assert is_back(repo, POLLING) and "depends" not in repo.ok("log", "review")
    assert "Gave 0 entries" in repo.ok("log", "sample")


def test_a_failure_that_supersedes_one_keeps_its_guard(recorded):
    said = recorded.ok("log", "add", "failure", "asking too often", "--supersedes", "polling")
    assert "Kept the guard and the files" in said and is_back(recorded, POLLING)
    recorded.ok("log", "add", "failure", "naps", "--supersedes", "too often", "--avoid", "nap(")
    assert not is_back(recorded, POLLING) and is_back(recorded, "nap(1)\n")
