"""Append-only holds below subheadings, behind links and beside redactions, and in git's hooks."""

import json
import os

import pytest

from tests.support import texts
from tests.support.sandbox import Sandbox, position_of
from tests.support.texts import LOG, LOG_PATH, WORKLOG_PATH, WORKSHEET_PATH
from worklog_lsp import analysis
from worklog_lsp.text.document import Span
from worklog_lsp.writing import storage

DETAILS = (
    "\n#### 2026-03-15 | `gotcha` | fonts\n\n- late\n\n### Details\n\n- by 3 seconds\n- on phones\n"
)
BULLETS = "- one customer has 2,400,000 rows\n- rejected Parquet, nobody can open it"


@pytest.fixture
def repo(box):
    box.write(texts.PROJECT).append(LOG_PATH, DETAILS).ok("brief")
    box.commit()
    return box


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("3 seconds", "9 seconds"),
        ("- on phones\n", ""),
        ("phones\n", "phones\n- not true\n"),
        (DETAILS[-42:], ""),
    ],
)
def test_an_edit_below_a_subheading(repo, old, new):
    before = repo.read(LOG_PATH)
    assert repo.edit(LOG_PATH, old, new).faults() == ["entry-edited"]
    (finding,) = [each for each in repo.findings(LOG_PATH) if each.code == "entry-edited"]
    storage.write(analysis.build(repo.file(LOG_PATH), finding.fixes[0]))
    assert repo.read(LOG_PATH).split() == before.split()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("3 seconds", "[redacted]"),
        ("- by 3 seconds\n- on", "* by 3\n  seconds\n* on"),
        ("phones\n", "phones\n\n## April\n\nA quiet month.\n\n#### 2026-03-16 | `gotcha` | tea\n"),
        ("Oldest first.", "Oldest entry first."),
        (BULLETS, "- [redacted] has 2,400,000 [redacted]\n- [redacted]"),
        (
            BULLETS,
            "- one [redacted]\n  has 2,400,000 rows\n- rejected Parquet,\n  nobody can open it",
        ),
    ],
)
def test_what_is_no_edit(repo, old, new):
    assert repo.edit(LOG_PATH, old, new).faults() == []


@pytest.mark.parametrize(
    "new",
    [
        "[redacted]",
        "- one customer [redacted] nobody can open it",
        "- one customer has [redacted]\n- Parquet, nobody can open it",
        "- one customer has [redacted]",
        f"{BULLETS} [redacted]",
    ],
)
def test_a_redaction_stands_for_words_of_one_line(repo, new):
    assert repo.edit(LOG_PATH, BULLETS, new).faults() == ["entry-edited"]


def test_a_redaction_hides_no_other_change_in_a_decision_or_a_reply(repo):
    repo.append(
        WORKSHEET_PATH, "\n## Agent response\n\n- The key is swordfish.\n- It works.\n"
    ).commit()
    repo.edit(WORKLOG_PATH, "Write CSV", "Write [redacted]").edit(
        WORKSHEET_PATH, "swordfish", "[redacted]"
    )
    assert (repo.faults(), "response-edited" in repo.codes(WORKSHEET_PATH)) == ([], False)
    repo.edit(WORKLOG_PATH, "Write [redacted]", "Never write [redacted]").edit(
        WORKSHEET_PATH, "key is", "key is not"
    )
    assert (repo.faults(), "response-edited" in repo.codes(WORKSHEET_PATH)) == (
        ["decision-rewritten"],
        True,
    )


def test_the_selection_can_be_redacted(repo):
    file, text = repo.file(LOG_PATH), repo.read(LOG_PATH)
    span = Span(*position_of(text, "2,400"), *position_of(text, ", nobody"))
    (offer,) = [
        each
        for each in analysis.offers(file, span, [])
        if each.action.title == "Redact the selection"
    ]
    storage.write(analysis.build(file, offer.action))
    assert "- one customer has [redacted]\n- [redacted], nobody can open it" in repo.read(LOG_PATH)
    assert repo.faults() == []
    assert "Redact the selection" not in repo.titles(LOG_PATH, "nobody")


@pytest.mark.parametrize("link", ["file", "absolute", "folder", "not committed"])
def test_a_log_behind_a_link(box, link):
    box.write({LOG_PATH: LOG}).commit()
    (box.root / ".worklog").rename(box.root / "notes")
    if link == "folder":
        os.symlink("notes", ".worklog")
    else:
        os.mkdir(".worklog")
        os.symlink(box.root / "notes/LOG.md" if link == "absolute" else "../notes/LOG.md", LOG_PATH)
    if link != "not committed":
        box.commit()
    assert box.faults() == box.faults("--tracked") == []
    edit = {"file_path": "notes/LOG.md", "old_string": "3 MB", "new_string": "9 MB"}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": edit}
    assert '"deny"' in box.process("hook", input=json.dumps(event)).out
    assert box.edit("notes/LOG.md", "3 MB", "9 MB").faults() == ["entry-edited"]


@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"GIT_INDEX_FILE": ".git/index"},
        {"GIT_LITERAL_PATHSPECS": "1"},
        {"GIT_DIR": ".git", "GIT_WORK_TREE": "."},
    ],
)
def test_a_submodule_and_the_variables_of_a_hook_change_no_verdict(repo, variables):
    inner = Sandbox(repo.root.parent / "inner").write({LOG_PATH: LOG})
    inner.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(inner.root), "mod")
    repo.write({f"package/{LOG_PATH}": LOG, "package/a.py": ""}).commit()
    assert repo.process("check", "--tracked", env=variables).code == 0
    assert repo.process("check", env=variables).code == 0
    repo.git("rm", f"package/{LOG_PATH}")
    assert "entry-edited" in repo.process("check", "--tracked", env=variables).out


def test_in_a_shallow_clone_why_says_what_it_could_not_follow(repo, monkeypatch):
    repo.git("mv", "src/export.py", "src/rows.py")
    repo.commit()
    assert "streamed" in repo.ok("why", "src/rows.py")
    repo.git("clone", "-q", "--depth=1", repo.root.as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    code, out, err = repo.cli("why", "src/rows.py")
    assert (code, out) == (0, "") and "shallow, so a rename of src/export.py" in err
