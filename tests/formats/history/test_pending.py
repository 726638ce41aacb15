"""With `.worklog/pending/`, each new entry is a file of its own, and is an entry like any other."""

import json
import random

import pytest

from tests.support.texts import BRIEF_PATH, LOG_PATH
from worklog_lsp import analysis
from worklog_lsp.formats.history.operations.folding import fold
from worklog_lsp.writing import storage

PENDING = ".worklog/pending"
BY_HAND = "#### 2026-03-20 | `gotcha` | tides are local\n\n- the feed has no zone\n"


def pending(box):
    return sorted(f"{PENDING}/{path.name}" for path in (box.root / PENDING).glob("*.md"))


def entries(box, *options):
    return [entry["headline"] for entry in box.json("log", "list", *options)]


def hook(box, name, **fields):
    event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | fields
    return box.process("hook", input=json.dumps(event)).out


@pytest.fixture
def team(box):
    box.write({"src/a.py": "", "src/b.py": ""}).ok("log", "init", "--agents")
    box.ok("log", "add", "decision", "tiles are cached")
    box.ok("log", "init", "--pull-requests")
    box.ok(
        "log", "add", "failure", "polling", "-m", "blocked", "--avoid", "poll(", "--file", "src/"
    )
    box.commit()
    return box


@pytest.mark.parametrize(
    "command",
    [
        ("add", "decision", "tiles are fetched", "--supersedes", "cached"),
        ("dead-end", "sleeping", "--selection", "sleep(1)"),
        ("retire", "polling", "--reason", "it is allowed now"),
        ("relink", "polling", "--file", "src/b.py"),
        ("amend", "cached", "-m", "for a day"),
    ],
)
def test_an_operation_adds_one_file_and_changes_no_other(team, command):
    team.ok("log", *command)
    assert team.git("status", "--short") == f"?? {pending(team)[-1]}"
    assert team.faults() == [] and len(entries(team)) == 3
    assert team.json("status")["history"]["pending"] == 2


def test_an_entry_is_found_in_its_own_file(team):
    (found,) = team.json("why", "src/a.py")
    assert (found["file"], found["line"]) == (pending(team)[0], 1)
    assert f"({pending(team)[0]}:1)" in team.write({"src/a.py": "poll(1)\n"}).cli("check").out
    assert "pending/" in team.read("AGENTS.md") and "to `LOG.md`" not in team.read("AGENTS.md")


@pytest.mark.parametrize(
    "text",
    [
        BY_HAND,
        BY_HAND.strip(),
        "\ufeff" + BY_HAND.replace("\n", "\r\n"),
        f"\n\n{BY_HAND}\n\n",
        f"# A title\n\n{BY_HAND}",
        f"Some words first.\n\n{BY_HAND}",
        f"---\nauthor: me\n---\n{BY_HAND}",
        f"<!-- a remark -->\n{BY_HAND}",
        f"<!-- worklog-ignore-file: entry-style -->\n{BY_HAND}",
    ],
)
@pytest.mark.parametrize("name", ["tides.md", "2026-03-21-tides.md"])
def test_a_file_written_by_hand(team, name, text):
    team.write({f"{PENDING}/{name}": text, f"{PENDING}/README.md": "No entry.\n"})
    assert "tides are local" in entries(team) and team.faults() == []
    base = team.commit()
    team.write({f"{PENDING}/2026-03-20-between.md": BY_HAND.replace("local", "late")})
    team.ok("log", "add", "decision", "tides are in UTC", "--supersedes", "are local")
    before = entries(team, "--state", "live")
    assert team.faults() == [] and "Folded 4 pending" in team.ok("log", "fold")
    assert entries(team, "--state", "live") == before and team.faults("--base", base) == []
    words = text.removeprefix("\ufeff").replace("-file", "").split()
    assert {*words} <= {*team.read(LOG_PATH).split()} and "ignore-file" not in team.read(LOG_PATH)
    assert pending(team) == [f"{PENDING}/README.md"]


def test_findings_fixes_and_assists_are_in_the_files_own_lines(team):
    name = f"{PENDING}/2026-03-21-mine.md"
    team.write({name: "#### 2026-03-20 | `decison` | listen\n\nsupersedes: 2026-03-20 polling\n"})
    found = [(f["path"], f["line"], f["code"]) for f in team.json("check")]
    assert found == [(name, 1, "entry-type-unknown")]
    team.act(name, "decison", "Change")
    assert team.faults() == [] and "blocked" in team.hover(name, "supersedes")
    assert "Superseded by" in team.hover(pending(team)[0], "polling")
    assert [symbol.span.line for symbol in analysis.symbols(team.file(name))] == [0]
    offered = team.complete(name, "#### 2026-03-20 | `decision` | listen\n\nsupersedes: ‸")
    assert offered["2026-03-20 tiles are cached"].span.line == 2
    change = team.act(name, "listen", "Supersede")
    assert (change.reveal.path, change.reveal.span.line) == (change.files[0].path, 0)


@pytest.mark.parametrize("name", ["a.md", "a.txt", "below/a.md"])
def test_a_file_with_no_entry_is_named(team, name):
    assert team.write({f"{PENDING}/{name}": "It failed.\n"}).faults() == ["pending-without-entry"]


def test_a_committed_one_is_append_only(team):
    (name,) = pending(team)
    edit = {"file_path": name, "old_string": "blocked", "new_string": "welcome"}
    assert "append-only" in hook(team, "PreToolUse", tool_name="Edit", tool_input=edit)
    team.edit(name, "blocked", "welcome").act(name, "welcome", "Append the edit")
    assert team.git("status", "--short") == f"?? {pending(team)[-1]}" and team.faults() == []
    (team.root / name).unlink()
    assert "entry-edited" in team.faults()


def test_a_fold_that_was_killed_is_finished_by_the_next(team):
    left = {name: team.read(name) for name in pending(team)}
    team.ok("log", "fold")
    folded = team.read(LOG_PATH)
    assert entries(team.write(left)) == ["tiles are cached", "polling"] and team.faults() == []
    team.ok("log", "fold")
    assert (team.read(LOG_PATH), pending(team)) == (folded, [])


def test_a_copy_counts_once_and_undoes_no_redaction(team):
    text = team.read(pending(team)[0])
    assert len(entries(team.write({f"{PENDING}/copy.md": text}))) == 2 and team.faults() == []
    team.ok("log", "fold")
    team.edit(LOG_PATH, "blocked", "[redacted]").ok("brief")
    team.write({f"{PENDING}/copy.md": text}).commit()
    team.ok("log", "fold")
    assert "blocked" not in team.read(LOG_PATH) and team.faults() == []


def test_a_fold_that_meets_another_writer_loses_nothing(team):
    late = ["- and slow\n"]

    def folding(project):
        change = fold(project)
        team.append(pending(team)[0], late.pop()) if late else None
        return change

    storage.commit(analysis.open_snapshot().project(team.root), folding)
    assert [team.read(LOG_PATH).count(text) for text in ("polling", "and slow")] == [1, 1]


@pytest.mark.parametrize("text", [b"caf\xe9", "```\n", "<<<<<<< a\n=======\n>>>>>>> b\n"])
def test_a_fold_refuses_a_broken_file(team, text):
    assert "broken.md" in team.write({f"{PENDING}/broken.md": text}).refused("log", "fold")


def test_init_mentions_the_option_for_a_forge(box):
    box.commit()
    assert "--pull-requests" not in box.ok("log", "init")
    box.git("remote", "add", "origin", "https://gitlab.example/a/b.git")
    assert "--pull-requests" in box.ok("log", "init")


def lifted(box):
    found = box.json("check", "--base", "main")
    return [f["code"] for f in found if f["severity"] != "hint" and "blocked" in f["message"]]


@pytest.mark.parametrize(
    ("command", "codes"),
    [
        (("retire", "polling", "--reason", "allowed"), ["guard-lifted"]),
        (("relink", "polling", "--file", "src/b.py"), ["guard-lifted"]),
        (
            ("add", "failure", "naps", "--supersedes", "polling", "--avoid", "nap("),
            ["guard-lifted"],
        ),
        (("add", "failure", "asking often", "--supersedes", "polling"), []),
        (("amend", "polling", "--avoid", "nap("), []),
        (("fold",), []),
    ],
)
def test_a_reviewer_sees_a_lifted_guard(team, command, codes):
    team.git("checkout", "-qb", "topic")
    team.ok("log", *command)
    team.commit()
    assert lifted(team) == codes and "lifts" not in team.ok("check")
    for form in ("text", "github", "sarif"):
        assert ("lifts" in team.ok("check", "--base", "main", "--output-format", form)) == bool(
            codes
        )


@pytest.mark.parametrize(
    ("name", "text", "freed"),
    [
        (".worklog-lsp.toml", 'exclude = ["a.py"]', "src/a.py."),
        (".worklog-lsp.toml", 'ignore = ["dead-end-returns"]', "src/b.py."),
        (".worklog-lsp.toml", 'severity.dead-end-returns = "hint"', "src/b.py."),
        (".worklog-lsp.toml", 'per-file-ignores."src/b.*" = ["dead-end-returns"]', "src/b.py."),
        ("pyproject.toml", '\ufeff[tool.worklog-lsp]\r\nexclude = ["src"]\r\n', "src/b.py."),
        (".worklog-lsp.toml", 'exclude = ["docs"]', None),
        (".worklog-lsp.toml", 'severity.dead-end-returns = "error"', None),
    ],
)
def test_a_reviewer_sees_settings_that_lift_a_guard(team, name, text, freed):
    def messages():
        found = team.json("check", "--base", "main")
        return [finding["message"] for finding in found if finding["code"] == "guard-lifted"]

    team.git("checkout", "-qb", "topic")
    team.write({name: text}).commit()
    assert [message.split()[-1] for message in messages()] == ([freed] if freed else [])
    team.git("branch", "-f", "main")
    assert messages() == []


@pytest.mark.parametrize(
    "text",
    [
        'exclude = ["src", ".worklog"]',
        'exclude = ["*.md"]',
        'ignore = ["dead-end-returns", "guard-lifted"]',
        'ignore = ["dead-end-excepted"]\nseverity.guard-lifted = "error"',
        "",
        None,
    ],
)
def test_a_change_to_the_settings_cannot_hide_itself(team, text):
    name = ".worklog-lsp.toml"
    team.write({name: 'severity.guard-lifted = "error"'}).commit()
    team.git("checkout", "-qb", "topic")
    (team.root / name).unlink() if text is None else team.write({name: text})
    team.commit()
    found = {(f["path"], f["code"]) for f in team.json("check", "--base", "main")}
    assert (LOG_PATH if text is None else name, "guard-lifted") in found
    assert team.cli("check", "--base", "main").code == 1
    assert team.cli("check", "--base", "main", "--ignore", "guard-lifted").code == 0


def test_a_new_exception_is_shown_to_the_reviewer_and_once_to_the_agent(team):
    hook(team, "SessionStart")
    team.write({"src/a.py": "poll(1)  # worklog-ignore: dead-end-returns\n"})
    assert lifted(team) == ["dead-end-excepted"] and "exception" not in team.ok("check")
    assert "tell the user that you made" in hook(team, "Stop") and not hook(team, "Stop")


@pytest.mark.parametrize("seed", range(2))
def test_twenty_branches_merge_by_line_properties(team, seed):
    chance, waiting, words = random.Random(seed), [], set()
    team.write({".git/info/attributes": "* merge=text\n"})
    for number in range(20):
        team.git("checkout", "-qb", name := f"topic{number}", "main")
        old = chance.choice([None, *entries(team, "--state", "live")])
        added = (
            "decision",
            f"choice{number} holds",
            "-m",
            "the same reason",
            "-m",
            f"word{number}.",
        )
        team.ok("log", "add", *added, *(("--supersedes", old) if old else ()))
        team.commit()
        waiting.append(name)
        words.add(f"word{number}.")
        team.git("checkout", "-q", "main")
        while waiting and (chance.random() < 0.45 or number == 19):
            branch = waiting.pop(chance.randrange(len(waiting)))
            base, way = team.git("rev-parse", "HEAD"), chance.choice(["merge", "squash", "rebase"])
            if way == "rebase":
                team.git("rebase", "-q", "main", branch)
                team.git("checkout", "-q", "main")
            team.git("merge", "--no-edit", "--squash" if way == "squash" else "--ff", branch)
            team.commit() if way == "squash" else None
            if chance.random() < 0.3:
                assert team.faults("--base", base) == []
                team.ok("log", "fold")
                team.commit()
            assert team.faults("--base", base) == []
    team.ok("log", "fold")
    assert words <= {*team.read(LOG_PATH).split()} and len(entries(team)) == 22
    assert "holds" in team.read(BRIEF_PATH)
