"""`log import` quotes what a project has written down, and guesses at nothing."""

import os
import re

import pytest

from tests.support.texts import BRIEF_PATH, LOG_PATH
from tests.support.tools import posix_only

REASON = "Rows came out in the wrong order."


@pytest.fixture
def repo(box):
    box.write({"a.py": "kept = True\n" * 30}).ok("log", "init")
    box.commit("Start", "2020-01-01")
    return box


def tried(repo, subject, body=REASON, name="a.py", day="2020-02-01"):
    """A change and its revert. Returns the changed text."""
    before = repo.read(name) if (repo.root / name).exists() else ""
    call = re.sub(r"\W", "_", subject)
    text = before + "".join(f"result_{n} = {call}(in_background)\n" for n in range(4))
    commit = repo.write({name: text}).commit(subject, day)
    repo.write({name: before}) if before else (repo.root / name).unlink()
    repo.commit(f'Revert "{subject}"\n\nThis reverts commit {commit}.\n\n{body}', day)
    return text


def headlines(box, *options):
    return [each["headline"] for each in box.json("log", "list", *options)]


def test_a_revert_becomes_a_guarded_failure_once(repo):
    text = tried(repo, "Thread the export", f"{REASON}\n\nSigned-off-by: A <a@example.invalid>")
    repo.git("mv", "a.py", "b.py")
    repo.ok("log", "add", "gotcha", "newer")
    repo.commit()
    assert "+#### 2020-02-01 | `failure` | Thread the export" in repo.ok("log", "import", "--diff")
    assert "Took 1 revert, and left out 0" in repo.ok("log", "import")
    entry = repo.json("log", "show", "thread")
    assert (entry["outcome"], entry["files"]) == (REASON, ["b.py"])
    assert repo.faults() == [] and repo.cli("brief", "--check").code == 0
    assert repo.write({"b.py": text}).faults() == ["dead-end-returns"]
    repo.ok("log", "retire", "thread", "--reason", "it is sorted now")
    assert "in the LOG already" in repo.ok("log", "import") and len(headlines(repo)) == 3


def test_reverts_that_are_left_out_are_counted_by_reason(repo):
    tried(repo, "No reason", "Fixes #12, /cc @somebody")
    tried(repo, "Work around a bug", "The workaround is no longer needed.")
    tried(repo, "A new file", name="gone.py")
    tried(repo, "Reverted twice")
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit(
        'Squashed\n\n* Revert "x"\n\nThis reverts commit abcdef1234.\n\nIt was all wrong here.'
    )
    said = repo.ok("log", "import")
    reasons = ("no reason", "for a while", "no file that is still", "came back", "undoes a revert")
    assert all(each in said for each in ("Took 0 reverts, and left out 5", *reasons))
    repo.ok("log", "import", "--all")
    assert headlines(repo) == ["No reason", "Work around a bug"]


def test_a_change_that_came_back_and_was_rewritten_since_is_left_out(repo):
    repo.write({"a.py": tried(repo, "Thread it")}).commit("Other words", "2020-07-01")
    repo.write({"a.py": "rewritten = True\n"}).commit("Rewrite", "2023-01-01")
    assert "came back" in repo.ok("log", "import")


def test_a_commits_text_stays_text_and_loses_its_secrets(repo):
    token = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hJ6"
    tried(repo, "Use <!-- it [promoted]", f"#### 2020-01-01 | `decision` | leaked the key {token}")
    repo.ok("log", "import")
    assert token not in repo.read(LOG_PATH) and len(headlines(repo, "--state", "live")) == 1
    assert repo.faults() == []


def test_init_says_what_there_is_and_only_the_picked_are_taken(box):
    box.write({"a.py": "a\n", "docs/adr/0001-a.md": nygard("Accepted")}).commit(day="2020-01-01")
    tried(box, "First")
    tried(box, "Second")
    said = box.ok("log", "init")
    assert "import` would add 2 reverts" in said and "docs/adr` would add 1 record" in said
    box.ok("log", "import", "--only", box.git("rev-parse", "HEAD")[:12])
    assert headlines(box) == ["Second"]
    assert "not among" in box.refused("log", "import", "--only", "other")
    assert "no folder" in box.refused("log", "import", "..")


def nygard(status, title="1. Use files", day="2021-03-09"):
    return (
        f"# {title}\n\nDate: {day}\n\n## Status\n\n{status}\n\n## Decision\n\nOne each.\n\nMore.\n"
    )


OUTCOME = "\n## Decision Outcome\n\nOne\n[each](a.md).\n\n### Consequences\n\n* Good\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0001-a.md", nygard("✅ Accepted")),
        (
            "0001-a.md",
            "\ufeff" + nygard("**APPROVED**", "ADR-001: Use files").replace("\n", "\r\n"),
        ),
        ("0001-a.md", nygard("~~Proposed~~ Accepted", day="9 March 2021")),
        (
            "0001-a.md",
            f"# Use files\n\n* Status: accepted <!-- rejected -->\n* Date: 2021-Mar-09\n{OUTCOME}",
        ),
        ("0001-a.md", f'---\nstatus: "accepted"\ndate: 2021-03-09\n---\n# Use files\n{OUTCOME}'),
        ("0001-a.md", f"# Use files\n\n| Status | Adopted |\n| Date | 2021-03-09 |\n{OUTCOME}"),
        ("20210309-use-files.md", f"# Use files\n\n- Status: accepted\n- Tags: draft\n{OUTCOME}"),
        ("deep/a.md", f"---\n# status: rejected\nnav: 1\n---\n# Use files\n{OUTCOME}"),
    ],
)
def test_records_as_people_write_them(repo, name, text):
    repo.write({f"old/{name}": text}).commit(day="2021-03-09")
    repo.git("mv", "old", "adr")
    repo.commit()
    repo.ok("log", "import", "adr")
    (entry,) = repo.json("log", "list")
    assert [entry[key] for key in ("date", "type", "headline", "outcome", "files")] == [
        "2021-03-09", "decision", "Use files", "One each.", [f"adr/{name}"],
    ]  # fmt: skip
    assert "Took 0" in repo.ok("log", "import", "adr")


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (nygard("❌ Rejected"), "is rejected"),
        (nygard("Not accepted"), "is rejected"),
        (nygard("Accepted\n\nDeprecated since May"), "is deprecated"),
        (nygard("🤔 Proposed"), "is a draft"),
        (nygard("⌛ Superseded"), "is superseded"),
        (nygard("Parked"), 'unknown status "Parked"'),
        (nygard("Accepted", day="03/04/2021"), "ambiguous date"),
        ("# Notes\n\nSome.\n", "neither a status nor a decision"),
    ],
)
def test_a_record_that_is_not_in_force_or_not_understood_is_named(repo, text, says):
    said = repo.write({"adr/0001-a.md": text}).ok("log", "import", "adr")
    assert says in said and "adr/0001-a.md" in said and headlines(repo) == []


@pytest.mark.parametrize("in_two_runs", [False, True])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Superseded by [2. Use Redis](0002-b.md)", "Accepted"),
        ("Superceded by ADR-0002", "Accepted"),
        ("Superseded by:\n\n- [Redis](./0002-b.md)", "Accepted"),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-a.md)"),
        ("Accepted", "accepted; supersedes 1"),
    ],
)
def test_supersession_on_either_side(repo, old, new, in_two_runs):
    if in_two_runs:
        repo.write({"adr/0001-a.md": nygard("Accepted")}).ok("log", "import", "adr")
    later = nygard(new, "2. Use Redis", day="2021-01-01")
    repo.write({"adr/0001-a.md": nygard(old), "adr/0002-b.md": later}).ok("log", "import", "adr")
    assert headlines(repo) == ["Use files", "Use Redis"]
    assert headlines(repo, "--state", "live") == ["Use Redis"]
    assert repo.faults() == [] and "files" not in repo.read(BRIEF_PATH)


def test_a_draft_supersedes_nothing_and_no_superseded_record_is_taken_alone(repo):
    draft = nygard("Proposed\n\nSupersedes 2", "3. Drop it")
    old, new = nygard("Superseded by 2"), nygard("Accepted", "2. Use Redis")
    repo.write({"adr/1-a.md": old, "adr/2-b.md": new, "adr/3-c.md": draft})
    repo.ok("log", "import", "adr", "--only", "adr/1-a.md")
    assert headlines(repo) == []
    repo.ok("log", "import", "adr")
    assert headlines(repo, "--state", "live") == ["Use Redis"]


@pytest.mark.parametrize(
    ("subject", "body", "reason"),
    [
        ('Revert "Pool"', ".\n\nBroke login.\n\nBug: 12", "Broke login."),
        ('Revert "Pool" because it deadlocks often', ".", "because it deadlocks often"),
        ("Fix the outage from pooling", ".", "Fix the outage from pooling"),
        ('Revert "Pool"', " because it leaks memory.", "because it leaks memory."),
        ('Revert "Pool"', ".\n\nIt fails with:\n\n    bad handle", "It fails with: bad handle"),
    ],
)
def test_where_a_revert_gives_its_reason(repo, subject, body, reason):
    commit = repo.append("a.py", "pool = 1\n").commit("Pool")
    repo.edit("a.py", "pool = 1\n", "").commit(f"{subject}\n\nThis reverts commit {commit}{body}")
    repo.ok("log", "import")
    assert repo.json("log", "show", "Pool")["outcome"] == reason


@pytest.mark.parametrize(
    "head",
    [
        "# Use it\n\n**Date:** 2023-07-08 | **Status:** Rejected\n",
        "# Use it\n\n| Date | Status | By |\n| --- | --- | --- |\n| 2023-07-09 | Rejected | us |\n",
        "# [WITHDRAWN] Use it\n",
    ],
)
def test_other_ways_to_say_rejected(repo, head):
    repo.write({"adr/1-email-template.md": head + OUTCOME}).commit()
    assert "is rejected" in repo.ok("log", "import", "adr")


def test_dated_names_a_part_that_is_superseded_and_an_option_that_lost(repo):
    options = "\n## Decision\n\n### Option A (rejected)\n\nLost.\n\n### Option B (chosen)\n\nWon.\n"
    files = {
        "adr/20230101-a.md": f"# A\n\n- Status: accepted\n{OUTCOME}",
        "adr/20230601-b.md": f"# B\n{options}\n## Links\n\n- Supersedes [A](20230101-a.md)\n",
        "adr/0003-c.md": nygard("Accepted\n\nPartially superseded by [B](20230601-b.md)", "C"),
    }
    repo.write(files).ok("log", "import", "adr")
    assert headlines(repo, "--state", "live") == ["C", "B"]
    assert repo.json("log", "show", "2023-06-01")["outcome"] == "Won."


@posix_only
def test_on_a_terminal_the_user_picks(repo):
    tried(repo, "First")
    tried(repo, "Second", day="2020-02-02")
    ours, theirs = os.openpty()
    os.write(ours, b"7\n1\n")
    done = repo.process("log", "import", capture_output=False, stdin=theirs, stdout=theirs)
    assert done.code == 0 and b"2. 2020-02-02 Second" in os.read(ours, 9999)
    assert headlines(repo) == ["Second"]
    os.close(ours)
    os.close(theirs)
