"""A plan's doc says only what git shows, and keeps what a person has written."""

import subprocess

import pytest

from tests.support.texts import DOC_PATH, PLAN, PLAN_PATH
from tests.support.tools import node_file

END = "<!-- generated:end -->"
SENTENCE = "Mind the proxy's time-out."


@pytest.fixture
def repo(box):
    box.write({"src/old.py": "old = 1\n" * 9}).commit(day="2025-12-01")
    box.write({PLAN_PATH: f"{PLAN}3. Follow `style/naming.md`.\n", "src/export.py": ""})
    box.git("mv", "src/old.py", "src/app.py")
    box.commit(day="2026-01-06")
    box.ok("plan", "document")
    box.commit()
    return box


def test_a_moved_file_is_not_modified_and_one_that_never_was_is_not_missing(repo):
    doc = repo.read(DOC_PATH)
    assert "| `src/app.py` | Source (moved from `src/old.py`) | Relocated |" in doc
    assert "The plan also refers to `style/naming.md`." in doc and "Missing" not in doc


def test_a_type_or_a_day_that_is_not_known_is_not_stated(box):
    box.write({PLAN_PATH: "---\nstatus: completed\ncreated: 2026-01-05\n---\n# A\n"}).ok(
        "plan", "document"
    )
    assert "Shipped on an unknown date" in box.read(DOC_PATH) and "Type" not in box.read(DOC_PATH)


@pytest.mark.parametrize("status", ["state: DONE", "Status: Complete", "status: '✅ Shipped'"])
def test_other_spellings_of_completed(box, status):
    box.write({PLAN_PATH: PLAN.replace("status: completed", status)})
    assert "plan-ready-to-document" in box.codes(PLAN_PATH)
    box.ok("plan", "document")


@pytest.mark.parametrize("status", ["state: DRAFT", "status: not done", "status: cancelled"])
def test_a_refusal_quotes_the_status(box, status):
    box.write({PLAN_PATH: PLAN.replace("status: completed", status)})
    assert f'"{status}"' in box.refused("plan", "document")


def test_a_young_plan_says_when_it_can_be_documented(box):
    box.write({PLAN_PATH: PLAN.replace("2026-01-30", "2026-03-10")})
    assert "Can be documented on 2026-04-09" in box.titles(PLAN_PATH, "---")


@pytest.mark.parametrize("way", ["committed", "staged", "deleted"])
def test_a_namesake_is_not_taken_for_the_plan(repo, way):
    namesake, moved = "docs/plans/other/add-exports.md", "docs/plans/first.md"
    repo.write({namesake: "---\nstatus: completed\nmodified: 2026-01-01\n---\n# Other\n"}).commit()
    repo.git("rm", PLAN_PATH) if way == "deleted" else repo.git("mv", PLAN_PATH, moved)
    if way != "staged":
        repo.commit()
    assert "documents another plan" in repo.refused("plan", "document", namesake)
    repo.cli("check", "--fix", "--unsafe-fixes")
    assert "other/" not in repo.read(DOC_PATH)
    assert ("(plans/first.md)" in repo.read(DOC_PATH)) == (way != "deleted")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (END, f"{SENTENCE}\n\n{END}"),
        ("That takes hours.", f"That takes hours. {SENTENCE}"),
        ("| Created |", f"| Created. {SENTENCE} |"),
        ("## Files changed", f"<!-- {SENTENCE} -->\n## Files changed"),
        ("## Files changed", f"```\n{SENTENCE}\n```\n## Files changed"),
    ],
)
def test_a_refresh_names_a_persons_words_and_can_keep_them(repo, old, new):
    generated = repo.read(DOC_PATH)
    repo.edit(DOC_PATH, old, new)
    assert SENTENCE in repo.refused("plan", "document")
    edited = repo.read(DOC_PATH)
    repo.ok("plan", "document", "--edits", "keep")
    assert SENTENCE in repo.read(DOC_PATH).partition(END)[2]
    repo.ok("plan", "document")
    assert SENTENCE in repo.write({DOC_PATH: edited}).ok("plan", "document", "--edits", "discard")
    assert repo.read(DOC_PATH) == generated


def test_a_formatter_our_fixes_and_a_changed_plan_are_no_persons_words(repo):
    repo.git("mv", "src/export.py", "src/rows.py")
    repo.git("mv", PLAN_PATH, "docs/plans/first.md")
    repo.ok("check", "--fix")
    assert "src/rows.py" in repo.read(DOC_PATH)
    prettier = node_file(".bin/prettier")
    subprocess.run(
        [prettier, "--write", "--prose-wrap=always", "--print-width=30", DOC_PATH], check=True
    )
    repo.edit("docs/plans/first.md", "takes hours", "takes days")
    assert "Removed" not in repo.ok("plan", "document", "docs/plans/first.md")
    assert "takes days" in repo.read(DOC_PATH)


def test_a_doc_of_an_earlier_release_shows_what_was_removed(repo):
    old = repo.read(DOC_PATH).partition("<!-- generated:checksums")[0]
    repo.write({DOC_PATH: f"{old}{SENTENCE}\n\n{END}\n"})
    assert f"Removed: {SENTENCE}" in repo.ok("plan", "document")


def test_a_staged_move_keeps_the_plans_age_and_an_open_step_is_marked(box):
    box.write({PLAN_PATH: "---\nstatus: done\n---\n## Steps\n\n- [x] Poll\n- [ ] Add metrics\n"})
    box.commit(day="2026-01-05")
    box.git("mv", PLAN_PATH, "docs/plans/later.md")
    box.ok("plan", "document")
    assert "- Poll\n- Add metrics _(Not ticked in the plan.)_" in box.read("docs/later.md")
