import os
import re

import pytest

from tests.support import texts
from tests.support.cases import Case, case_id, check
from tests.support.texts import STATUS_LINE, WORKLOG, WORKLOG_PATH
from worklog_lsp import analysis

MALFORMED = "status-line-malformed"
ITEM = "| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n"
CLOSED = STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-19 -->")

CASES = [
    Case(MALFORMED, "=active", "=«Active»", "safe", says="`status=Active`"),
    Case(MALFORMED, "=active", "=«actve»", "unsafe"),
    Case(MALFORMED, "=active", "=«paused»", "manual"),
    Case(MALFORMED, "created=2026-03-02", "created=«2026-3-2»", "safe"),
    Case(MALFORMED, "created=2026-03-02", "created=«03/02/2026»", "manual"),
    Case(MALFORMED, " created=2026-03-02", "", "unsafe", says="`created=` is missing"),
    Case(MALFORMED, "slug=exports", "slug=«Exports»", "safe"),
    Case(MALFORMED, "status=active slug=exports", 'slug="exports",  status = active', "safe"),
    Case(MALFORMED, "<!-- Work log:", "<!--worklog:", "safe", says="must start"),
    Case(MALFORMED, "02 -->", "02 --> ", "safe", says="white space"),
    Case(MALFORMED, "02 -->", "02", "safe", says="must end"),
    Case(MALFORMED, "02 -->", "02 owner=ops -->", "unsafe", "02 -->\n<!-- owner=ops -->"),
    Case(MALFORMED, "02 -->", "02 closed=2026-03-19 -->", "manual"),
    Case(MALFORMED, STATUS_LINE + "\n\n", "", "unsafe"),
    Case("status-line-misplaced", "", f"\n«{STATUS_LINE}»\n", "unsafe"),
    Case("status-line-misplaced", "", f"\n```\n«{STATUS_LINE}»\n```\n", "unsafe", "\n```\n```\n"),
    Case("slug-mismatch", "slug=exports", "slug=«old-name»", "safe"),
    Case("section-missing", "## Open items", "## «Open itmes»", "safe"),
    Case("section-missing", "## Accepted limits", "## «Unaccepted limits»", "unsafe"),
    Case("section-missing", "the next parts", "the test parts", "unsafe"),
    Case("section-missing", "the next parts", "the next 2 parts", "unsafe"),
    Case("block-unclosed", "## Open items\n", "## Open items\n\n«<!-- sort these»\n"),
    Case("block-unclosed", "## Parts\n", "## Parts\n\n«```»\n"),
    Case("date-invalid", "- 2026-03-04", "- «2026.3.4»", "safe"),
    Case(None, "uses them\n", "uses them\n- 2024.3.1 is too old\n- 20260101 builds are slow\n"),
    Case("section-missing", "## Parts\n\n", "", "safe"),
    Case("section-missing", "## Open items\n\n", "", "safe"),
    Case("section-missing", "## Accepted limits\n\n", "", "unsafe"),
    Case("section-missing", "## Decisions\n\n", "", "unsafe"),
    Case(
        "section-missing",
        "## Rules for the next parts\n\n1. Quote every field. (from part 1, 2026-03-05)\n\n",
        "",
        "safe",
        "## Rules for the next parts\n\n",
    ),
    Case("next-item-missing", "Next item number: 3\n\n", "", "unsafe"),
    Case("next-item-missing", "number: 3", "number:", "unsafe"),
    Case("next-item-too-low", "number: 3", "number: «2»", "safe"),
    Case("number-duplicate", "| 3 | Download", "| «2» | Download", "unsafe"),
    Case("table-malformed", "Rows are", "`a«|»b` are", "unsafe", "`a\\|b` are"),
    Case(
        "table-malformed",
        "Download button | not started | | | |",
        "`a «|» b` | not started |",
        "unsafe",
        "`a \\| b` | not started |",
    ),
    Case(
        "next-item-too-low",
        "| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n\nNext item number: 3",
        "| ~~3~~ | Rows | 2 | 2026-03-10 | 2 |\n\nNext item number: «3»",
        "safe",
        "| ~~3~~ | Rows | 2 | 2026-03-10 | 2 |\n\nNext item number: 4",
    ),
    Case(None, "off | 2 |", "off | [2](#part-9) |"),
    Case(None, "| 3 | Download", "| | **Later** | | | | |\n| 3 | Download"),
    Case(None, "", "\n#### 2027-01-15 release plan\n"),
    Case("table-malformed", "Reader", "In «|» out", "unsafe", "In \\| out"),
    Case("table-malformed", "1a2b3c4 | |", "1a2b3c4 | a «|» b |", "unsafe", "1a2b3c4 | a \\| b |"),
    Case("table-malformed", "| Commit |", "| Hash |", says="`Commit`"),
    Case("part-status-unknown", "| in progress", "| «In-Progress»", "safe"),
    Case("part-status-unknown", "| in progress", "| «WIP»", "unsafe"),
    Case("part-status-unknown", "| in progress", "| «🚧 in progress»", "manual"),
    Case("part-status-unknown", "| done", "| «done (mostly)»", "manual"),
    Case("part-status-unknown", "| not started", "| «?»", "manual"),
    Case("part-since-missing", "| 2026-03-09 |", "| |", "unsafe", "| 2026-03-20 |"),
    Case("part-unknown", "off | 2 |", "off | «9» |"),
    Case("part-unknown", "whole work", "2, «7»"),
    Case("part-unknown", "whole work", "«the release»"),
    Case("commit-premature", "2026-03-09 | |", "2026-03-09 | «abcdef1» |"),
    Case("placeholder-left", "log: Exports", "log: «<title>»"),
    Case("placeholder-left", "", "\n### «<YYYY-MM-DD>» <short title>\n"),
    Case("closed-with-open-items", STATUS_LINE, CLOSED),
    Case("date-invalid", "| 2026-03-10", "| «March 10, 2026»", "safe"),
    Case("date-invalid", "| 2026-03-10", "| «yesterday»"),
    Case("date-invalid", "- 2026-03-04", "- «2026/03/04»", "safe"),
    Case("date-invalid", "created=2026-03-02", "created=«2026-13-02»"),
    Case("date-in-future", "### 2026-03-02", "### «2027-03-02»"),
    Case("repeats-failure", "Download button", "«Zip exports on the fly»"),
    Case(None, "Download button", "Stop zipping exports on the fly"),
    Case("part-status-unknown", "| not started", "| «undone»", "manual"),
    Case(None, "## Parts", "## Parts of the work"),
    Case(None, "## Open items", "### OPEN  ITEMS (1)"),
    Case(None, "Rows are cut off", "The page has no <title>, see `item #90`"),
    Case(None, ITEM, "| — | none | | | |\n"),
    Case(None, ITEM, f"\n{ITEM}"),
    Case(None, "| 1 | Reader | done |", "|1|Reader|**done**|"),
    Case(None, "whole work", "Part 2 and 3"),
    Case(None, "", "\nSee open item 7, and item A1.\n"),
    Case(None, "Next item number: 3", "**Next item number:** 3"),
    Case(
        None,
        "| # | Item | Part | Found | Blocks |\n|---|------|------|-------|--------|\n" + ITEM,
        (
            "Item | # | Blocks | Found | Part\n--- | --- | --- | --- | ---\nCut | 2 | 2 | "
            "2026-03-10 | 2\n"
        ),
    ),
]


@pytest.mark.parametrize("case", CASES, ids=case_id)
def test_rule(box, case):
    check(box, WORKLOG_PATH, case)


@pytest.mark.parametrize("above", ["\n", "# Exports\n\n"])
def test_moving_a_misplaced_status_line_clears_both_findings(box, above):
    box.write({WORKLOG_PATH: above + WORKLOG})
    assert box.faults() == [MALFORMED, "status-line-misplaced"]
    box.ok("check", "--fix")
    assert box.read(WORKLOG_PATH) == WORKLOG.replace("-->\n\n", f"-->\n\n{above.lstrip()}")


def test_a_fix_that_clears_nothing_is_not_applied(box, monkeypatch):
    # This brings back a finding whose fix lands inside the open comment.
    monkeypatch.setitem(vars(analysis.RULES["next-item-missing"]), "about_absence", False)
    box.write({WORKLOG_PATH: WORKLOG}).edit(WORKLOG_PATH, "## Open items", "## Open items\n<!--")
    assert "next-item-missing" in box.faults()
    box.refused("check", "--fix", "--unsafe-fixes")


def test_no_bulk_fix_closes_a_work_log(box):
    example = f"\n```\n{CLOSED}\n```\n"
    box.write({WORKLOG_PATH: WORKLOG.removeprefix(f"{STATUS_LINE}\n\n") + example})
    box.cli("check", "--fix", "--unsafe-fixes")
    assert "status=closed" not in box.read(WORKLOG_PATH).split("\n")[0]


def test_a_cited_item_holds_the_counter_up(box):
    box.write({WORKLOG_PATH: WORKLOG + "\nSee items #2 and #8.\n"}).ok("check", "--fix")
    assert "Next item number: 9\n" in box.read(WORKLOG_PATH)


def test_a_dropped_part_wants_a_decision(box):
    box.write({WORKLOG_PATH: WORKLOG}).edit(
        WORKLOG_PATH, "not started | |", "dropped | 2026-03-12 |"
    )
    assert box.codes(WORKLOG_PATH) == ["dropped-part-undecided"]
    box.act(WORKLOG_PATH, "dropped", "Add a decision on")
    assert box.codes(WORKLOG_PATH) == []


def test_a_finished_work_log_is_ready_to_close_but_never_closed_in_bulk(box):
    box.write({WORKLOG_PATH: texts.FINISHED_WORKLOG}).ok("check", "--fix", "--unsafe-fixes")
    assert [(each.code, each.fix) for each in box.findings(WORKLOG_PATH)] == [
        ("ready-to-close", "manual")
    ]


def test_a_closed_work_log_is_never_fixed_unasked(box):
    text = texts.FINISHED_WORKLOG.replace(STATUS_LINE, CLOSED.replace("=exports", "=old"))
    box.write({WORKLOG_PATH: text.replace("| done", "| Done", 1)})
    found = [(each.code, each.severity.label, each.fix) for each in box.findings(WORKLOG_PATH)]
    assert found == [
        ("slug-mismatch", "information", "manual"),
        ("part-status-unknown", "error", None),
    ]
    before = box.snapshot()
    box.cli("check", "--fix", "--unsafe-fixes")
    assert box.snapshot() == before
    assert box.titles(WORKLOG_PATH, "Done |") == []


@pytest.mark.parametrize(
    ("name", "says"),
    [("My Exports", "`my-exports`"), ("a" * 41, "40 characters"), ("close", "command word")],
)
def test_a_name_must_be_a_slug(box, name, says):
    (finding,) = box.write({f"docs/worklogs/{name}.md": WORKLOG}).findings(
        f"docs/worklogs/{name}.md"
    )
    assert (finding.code, finding.fix, says in finding.message) == (
        "file-name-invalid",
        "manual",
        True,
    )


def test_diaries_are_left_alone(box):
    names = ["2026-03-02-notes", "README", "index", "WORK_LOG"]
    box.write(
        {
            f"docs/worklogs/{name}.md": f"# Notes\n\n```\n{STATUS_LINE}\n```\n<<<<<<< x\n"
            for name in names
        }
    )
    assert box.json("check") == []


def test_an_unmarked_file_gets_only_the_findings_of_line_one_and_its_name(box):
    box.write(
        {"docs/worklogs/notes.md": "# Notes\n```\n", "docs/worklogs/WORK_LOG.md": "# Notes\n"}
    )
    assert [(each["code"], each["severity"]) for each in box.json("check")] == [(MALFORMED, "hint")]
    box.write({WORKLOG_PATH: WORKLOG})
    assert sorted(box.faults()) == ["file-name-invalid", MALFORMED, MALFORMED]


@pytest.mark.parametrize("link", ["file", "folder", "loop"])
def test_a_link_is_reported_and_never_written(box, link):
    box.write({"notes/exports.md": WORKLOG.replace("=exports", "=old"), "docs/keep": ""})
    if link == "folder":
        os.symlink("../notes", box.root / "docs/worklogs")
    else:
        (box.root / "docs/worklogs").mkdir()
        os.symlink(
            "../../notes/exports.md" if link == "file" else "exports.md", box.root / WORKLOG_PATH
        )
    assert "worklog-symlink" in box.faults()
    box.refused("check", "--fix")
    assert "symbolic link" in box.refused("update", "exports")


def test_an_ignored_work_log_is_reported(box):
    box.write({WORKLOG_PATH: WORKLOG, ".gitignore": "docs/\n"}).commit()
    assert box.faults() == ["worklog-ignored"]


class TestDecisions:
    @pytest.fixture(autouse=True)
    def committed(self, box):
        box.write({WORKLOG_PATH: WORKLOG}).commit()

    def test_a_rewritten_one_is_restored_with_a_follow_up(self, box):
        assert box.edit(WORKLOG_PATH, "Write CSV", "Write TSV").faults() == ["decision-rewritten"]
        box.act(WORKLOG_PATH, "Write TSV", "Restore")
        assert (
            box.read(WORKLOG_PATH)
            == WORKLOG + "\n**Follow-up** 2026-03-20: **Decision:** Write TSV.\n"
        )
        assert box.faults() == []

    @pytest.mark.parametrize(
        ("old", "new"), [("Write CSV", "Write < CSV"), ("opens it.", "opens it badly.")]
    )
    def test_a_sign_or_a_few_more_words_are_a_rewrite(self, box, old, new):
        assert box.edit(WORKLOG_PATH, old, new).faults() == ["decision-rewritten"]

    @pytest.mark.parametrize(
        ("text", "old", "new"),
        [
            (WORKLOG[: WORKLOG.index("### ")] + "- None yet.\n", "None yet.", "Write CSV."),
            (WORKLOG + "\n---\n\nUpdated in March.\n", "in March", "today"),
        ],
    )
    def test_a_placeholder_and_a_footer_are_no_decisions(self, box, text, old, new):
        box.write({WORKLOG_PATH: text}).commit()
        assert box.edit(WORKLOG_PATH, old, new).faults() == []

    def test_a_deleted_one_is_restored(self, box):
        box.write({WORKLOG_PATH: WORKLOG[: WORKLOG.index("\n### ")]})
        box.act(WORKLOG_PATH, "## Decisions", "Restore")
        assert box.read(WORKLOG_PATH) == WORKLOG

    def test_formatting_and_follow_ups_are_no_rewrite(self, box):
        box.edit(
            WORKLOG_PATH,
            "**Reason:** Everything opens",
            "**Follow-up** fine.\n\n__Reason__: Everything\nopens",
        )
        assert box.faults() == []


@pytest.mark.parametrize("closed", [False, True])
def test_any_typo_on_line_one_is_repaired_to_the_line_that_was_meant(box, closed):
    box.write({WORKLOG_PATH: texts.FINISHED_WORKLOG})
    if closed:
        box.ok("close")
    sound = box.read(WORKLOG_PATH)
    line = sound.partition("\n")[0]
    values = {n for found in re.finditer(r"exports|\d[\d-]+", line) for n in range(*found.span())}
    for n in sorted({*range(len(line))} - values):
        box.write({WORKLOG_PATH: sound[:n] + sound[n + 1 :]}).cli(
            "check", "--fix", "--unsafe-fixes"
        )
        assert box.read(WORKLOG_PATH) == sound, line[:n]


def test_a_diary_with_a_slug_for_a_name_is_never_rebuilt(box):
    diary = {"docs/worklogs/worklog.md": "# Notes\n\n## 2026-03-10 Import\n\nIt works.\n"}
    box.write(diary).ok("check", "--fix", "--unsafe-fixes")
    assert {name: box.read(name) for name in diary} == diary


def test_a_word_that_begins_like_a_month_is_none(box):
    box.write(texts.PROJECT).edit(WORKLOG_PATH, "2026-03-04 item #1:", "2 decoders 4096 bytes,")
    assert box.codes(WORKLOG_PATH) == []
