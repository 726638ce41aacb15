"""A plan's doc says only what git shows, and keeps what a person has written."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.sandbox import CHECKOUT
from tests.support.texts import DOC_PATH, PLAN, PLAN_PATH
from tests.support.tools import node_file
from worklog_lsp.formats.plan.model.generated_text import passages_in, record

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


DESIGN = """
## Design

We wait when `requests > 100`, or x > 3. See [the quota](https://old.example.com/q).

```sh
rm build/*
```

That is all.
"""
SMALL_EDITS = [
    ("requests > 100", "requests < 100"),
    ("x > 3", "x < 3"),
    ("old.example", "new.example"),
    ("build/*", "build/"),
    ("That is all.", "That is all?"),
    ("That is all.", "That is ALL."),
    ("That is all.\n", ""),
]


def as_of_0_3_0(text):
    """With the shorter checksums of that release."""
    start, end = (
        text.index("-->", text.index("generated:start")) + 3,
        text.index("<!-- generated:c"),
    )
    sums = [passage.old_checksum for passage in passages_in(text[start:end].split("\n"))]
    return text[:end] + "\n".join(record(sums)) + text[text.index("-->", end) + 3 :]


@pytest.mark.parametrize("written_by", [str, as_of_0_3_0])
@pytest.mark.parametrize(("old", "new"), SMALL_EDITS)
def test_a_refresh_undoes_no_small_edit_unasked(repo, written_by, old, new):
    repo.append(PLAN_PATH, DESIGN).ok("plan", "document")
    generated = repo.read(DOC_PATH)
    repo.write({DOC_PATH: written_by(generated)}).edit(DOC_PATH, old, new)
    assert "would undo" in repo.refused("plan", "document")
    repo.ok("plan", "document", "--edits", "discard")
    assert repo.read(DOC_PATH) == generated


@pytest.mark.parametrize(("old", "new"), SMALL_EDITS)
def test_the_same_edit_in_the_plan_reaches_the_doc(repo, old, new):
    repo.append(PLAN_PATH, DESIGN).ok("plan", "document")
    repo.edit(PLAN_PATH, old, new).ok("plan", "document")
    assert old not in repo.read(DOC_PATH)


def test_a_doc_as_0_3_0_wrote_it_refreshes(box):
    released = CHECKOUT / "tests/release/0f2cbc8/plan-doc.txt"
    box.write({PLAN_PATH: PLAN + DESIGN, DOC_PATH: released.read_bytes()})
    box.edit(PLAN_PATH, "takes hours", "takes days").ok("plan", "document")
    assert "takes days" in box.read(DOC_PATH)


@pytest.mark.parametrize("formatter", [["mdformat", "--number"], ["rumdl", "fmt", "--no-cache"]])
def test_other_formatters_make_no_edit(repo, formatter):
    repo.append(PLAN_PATH, DESIGN).ok("plan", "document")
    subprocess.run([Path(sys.executable).with_name(formatter[0]), *formatter[1:], DOC_PATH])
    repo.edit(PLAN_PATH, "takes hours", "takes days").ok("plan", "document")
