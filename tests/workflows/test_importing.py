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
    tried(repo, "No reason", "/cc @somebody")
    tried(repo, "Work around a bug", "The workaround is no longer needed.")
    tried(repo, "A new file", name="gone.py")
    tried(repo, "Reverted twice")
    repo.git("revert", "--no-edit", "HEAD")
    repo.commit(
        'Squashed\n\n* Revert "x"\n\nThis reverts commit abcdef1234.\n\nIt was all wrong here.'
    )
    said = repo.ok("log", "import")
    reasons = ("no reason", "for a while", "no file that is still", "came back", "undoes a revert")
    assert all(text in said for text in ("Took 0 reverts, and left out 7", *reasons)), said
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
    assert "import` would look at 2 reverts" in said and "docs/adr` would add 1 record" in said
    box.ok("log", "import", "--only", box.git("rev-parse", "HEAD")[:12])
    assert headlines(box) == ["Second"]
    assert "not a commit" in box.refused("log", "import", "--only", "other")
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
        (nygard("Not accepted yet"), "is a draft"),
        (nygard("Withdrawn"), "is withdrawn"),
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
        ("~~Accepted~~ Superseded by ADR-0002", "Accepted"),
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
    assert "they go together" in repo.ok("log", "import", "adr", "--only", "adr/1-a.md")
    assert "Took 0" in repo.ok("log", "import", "adr")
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
        "# Use it\n\nStatus: ❌ Not accepted\n",
        "# Use it\n\n| Status | Date |\n| --- | --- |\n| Rejected | 2023-07-09 |\n",
    ],
)
def test_other_ways_to_say_rejected(repo, head):
    repo.write({"adr/1-email-template.md": head + OUTCOME}).commit()
    repo.ok("log", "import", "adr")
    assert headlines(repo) == ["Decided against (rejected): Use it"]
    assert "in the LOG already" in repo.ok("log", "import", "adr")


def test_dated_names_a_part_that_is_superseded_and_an_option_that_lost(repo):
    options = "\n## Decision\n\n### Option A (rejected)\n\nLost.\n\n### Option B (chosen)\n\nWon.\n"
    files = {
        "adr/20230101-a.md": f"# A\n\n- Status: accepted\n{OUTCOME}",
        "adr/20230601-b.md": f"# B\n{options}\n## Links\n\n- Supersedes [A](20230101-a.md)\n",
        "adr/0003-c.md": nygard("Accepted\n\nPartially superseded by [B](20230601-b.md)", "C"),
    }
    repo.write(files).ok("log", "import", "adr")
    assert headlines(repo, "--state", "live") == ["C", "B"]
    assert repo.json("log", "show", "2023-06-01")["outcome"] == "Option B (chosen): Won."


@posix_only
def test_on_a_terminal_the_user_picks(repo):
    tried(repo, "First")
    tried(repo, "Second", day="2020-02-02")
    ours, theirs = os.openpty()
    os.write(ours, b"7\n1\n")
    done = repo.process("log", "import", capture_output=False, stdin=theirs, stdout=theirs)
    assert done.code == 0 and "2. 2020-02-02 Second · guards code".encode() in os.read(ours, 9999)
    assert headlines(repo) == ["Second"]
    os.close(ours)
    os.close(theirs)


def undone(repo, message, subject="feat: pool sockets (#11)"):
    """`{}` in the message is the hash of the change."""
    commit = repo.append("a.py", "pool = open_pool(size=4)\n").commit(subject, "2020-02-01")
    repo.edit("a.py", "pool = open_pool(size=4)\n", "")
    return repo.commit(message.format(commit), "2020-02-02")


@pytest.mark.parametrize(
    ("message", "said"),
    [
        ("Revert #11\n\nReason for revert: flaky", "flaky"),
        ("Revert #11 (#12)\n\n<!-- Say why -->\n\n## Checks\n\n- [x] Tests", "pull request #12"),
        ("fix: revert #11 (#12)\n\nIt leaks handles.", "It leaks handles."),
        ("Back out the pooling\n\nBug: it leaks handles", "it leaks handles"),
        ('Revert "feat: pool sockets (#11)": it leaks handles (#12)', "it leaks handles"),
        ("revert: pooling\n\nReason for revert: it leaks handles\n\nRefs: {}", "it leaks handles"),
        ('Revert "feat: pool sockets" (#12)\n\nReverts a/b#11', "revert; see pull request #12"),
        ("revert: pool sockets\n\nThis reverts merge request !7\n\nSee merge request a/b!8", "!8"),
    ],
)
def test_a_revert_is_known_by_its_diff(repo, message, said):
    undone(repo, message)
    repo.ok("log", "import")
    (entry,) = repo.json("log", "list")
    assert entry["headline"] == "feat: pool sockets (#11)" and entry["outcome"].endswith(said)
    assert "everts" not in entry["outcome"]


def test_a_message_alone_makes_no_revert_unless_it_is_named(repo):
    commit = repo.append("a.py", "pool = 1\n").commit("Pool")
    repo.append("a.py", "other = 2\n").commit(
        f"Revert\n\nThis reverts commit {commit}.\n\n{REASON}"
    )
    assert "less than half" in repo.ok("log", "import") and headlines(repo) == []
    repo.ok("log", "import", "--only", "HEAD", "--reason", ": it was slow")
    assert repo.json("log", "list")[0]["outcome"] == f"it was slow; {REASON}"


def test_one_line_that_is_back_and_a_deletion_that_is(repo):
    undone(repo, f"Revert #11\n\n{REASON}")
    repo.append("a.py", "pool = open_pool(size=4)\n").commit("Mend the leak")
    repo.write({"b.py": "lock = take_lock()\nrest = 1\n"}).commit()
    repo.write({"b.py": "rest = 1\n"}).commit("Drop the lock")
    repo.git("revert", "--no-edit", "HEAD")
    repo.write({"b.py": "rest = 1\n"}).commit("Go without")
    assert "2 left out, as each came back" in repo.ok("log", "import", "--all")


def test_a_message_guards_nothing_answers_nothing_and_opens_no_tag(repo):
    repo.ok("log", "add", "question", "pool or not?", "--date", "2020-01-15")
    words = ["<b>It — leaks</b>", "avoid: `import`", "This settles the question of 2020-01-15."]
    undone(repo, "\n\n".join(["Revert #11", *words]))
    repo.ok("log", "import")
    assert len(headlines(repo, "--state", "live")) == 2 and "\\<b>It" in repo.read(BRIEF_PATH)
    found = repo.append("a.py", "import os\n").json("check", "--hints")
    assert [finding["code"] for finding in found] == []


def test_a_missing_object_costs_only_its_own_entry(repo):
    tried(repo, "First")
    blob = repo.git("rev-parse", "HEAD~:a.py")
    tried(repo, "Second")
    (lost := repo.root / ".git/objects" / blob[:2] / blob[2:]).chmod(0o600)
    lost.unlink()
    assert "this clone lacks" in repo.ok("log", "import") and headlines(repo) == ["Second"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Accepted", "Accepted\n\n**Supersedes**: ADR 0001 §3"),
        ("Accepted", "Accepted. Supersedes the caching part of ADR 1."),
        ("Accepted", "Accepted\n\nSupersedes ADR 1 for new installations"),
        ("Accepted", "Accepted\n\nSupersedes ADR 1.3"),
        ("Accepted", "Accepted\n\nSupersedes [1](0001-a.md#caching)"),
        ("Accepted", "Accepted\n\nSupersedes [section 3 of 1](0001-a.md)"),
        ("Accepted", "Accepted\n\nThis does not\nsupersede ADR 1."),
        ("Superseded in part by ADR 2", "Accepted"),
        ("Superseded by ADR 2 §4", "Accepted"),
        ("Accepted\n\nRejected ideas are listed below.", "Accepted, though 1 was rejected"),
    ],
)
def test_what_is_not_plain_ends_no_record(repo, old, new):
    files = {"adr/0001-a.md": nygard(old), "adr/0002-b.md": nygard(new, "2. Use Redis")}
    said = repo.write(files).ok("log", "import", "adr")
    assert headlines(repo, "--state", "live") == ["Use files", "Use Redis"]
    assert ("ends none" in said) == ("Supersede" in old + new)


@pytest.mark.parametrize(
    ("claim", "live"),
    [
        ("Supersedes ADR 1", 3),
        ("Supersedes [the old one](0001-a.md).", 2),
        ("Supersedes: [ADR-1](./0001-a.md), [ADR-1](0001-b.md)", 1),
        ("Supersedes 0001-a.md (Use files) on 2021-03-09", 2),
    ],
)
def test_a_doubled_number_needs_a_link(repo, claim, live):
    last = nygard(f"Accepted\n\n{claim}", "2. Use Redis")
    files = {
        "adr/0001-a.md": nygard("Accepted"),
        "adr/0001-b.md": nygard("Accepted", "1. Use tabs"),
    }
    repo.write(files | {"adr/0002-c.md": last}).ok("log", "import", "adr")
    assert len(headlines(repo, "--state", "live")) == live


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("1-a.adoc", ":toc:\n= 1. Use files\n\n== Status\n"),
        ("1-a.rst", "=========\nUse files\n=========\n"),
        ("1-a.md", "# Use files\n\n## Estado\n\nAceptado\n"),
    ],
)
def test_a_record_that_cannot_be_read_is_named_and_can_be_taken(repo, name, text):
    assert name in repo.write({f"adr/{name}": text}).ok("log", "import", "adr")
    repo.ok("log", "import", "adr", "--only", name)
    assert [(e["headline"], e["files"]) for e in repo.json("log", "list")] == [
        ("Use files", [f"adr/{name}"])
    ]


@posix_only
def test_on_a_terminal_the_user_adds_a_reason(repo):
    undone(repo, "Revert #11 (#12)")
    ours, theirs = os.openpty()
    os.write(ours, b"\n2\nit leaked\n")
    done = repo.process("log", "import", capture_output=False, stdin=theirs, stdout=theirs)
    assert done.code == 0 and b"git has no reason" in os.read(ours, 9999)
    assert repo.json("log", "list")[0]["outcome"].startswith("it leaked; git has no reason")
    os.close(ours)
    os.close(theirs)
