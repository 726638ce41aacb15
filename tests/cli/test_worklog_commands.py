import os
import subprocess

import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import STATUS_LINE, WORKLOG, WORKLOG_PATH
from tests.support.tools import posix_only

ODD_TEXT = "`a|b` breaks | 🙂 rows"


def test_a_work_log_from_new_to_close(box):
    box.commit("Start")
    steps = [
        ["new", "exports", "--title", "CSV --> export", "--part", "Reader", "--part", "A | B"],
        ["part", "add", "Button\nand label"],
        ["part", "set", "1", "in-progress"],
        ["item", "add", ODD_TEXT],
        ["item", "add", "Slow", "--blocks", "whole-work"],
        ["item", "add", "Ugly", "--part", "3"],
        ["item", "resolve", "#2"],
        ["item", "accept", "1", "--reason", "rare"],
        ["part", "set", "1", "done"],
        ["update"],
        ["part", "set", "2", "dropped", "--reason", "Not needed."],
        ["close", "--anyway"],
    ]
    commits = []
    for step in steps:
        box.ok(*step)
        assert box.faults() == [], step
        commits.append(
            box.write({"code.py": str(step)}).commit(
                "exports: part 1" if "done" in step else "Work"
            )
        )
        assert box.faults() == [], step
    text = box.read(WORKLOG_PATH)
    assert text.startswith(
        "<!-- Work log: status=closed slug=exports created=2026-03-20 closed=2026-03-20 -->\n"
    )
    assert (
        f"| 1 | Reader | done | 2026-03-20 | {commits[8]} | |\n"
        "| 2 | A \\| B | dropped | 2026-03-20 | | |\n"
        "| 3 | Button and label | not started | | | |\n"
    ) in text
    assert (
        "Next item number: 4\n\n## Accepted limits\n\n"
        f"- 2026-03-20 item #1: {ODD_TEXT} — rare\n"
        "- 2026-03-20 item #3: Ugly — open at closing\n"
    ) in text
    assert text.endswith("This work log was closed with part 3 not started and item #3 open.\n")
    assert "closed" in box.refused("update", "exports")


@pytest.mark.parametrize(
    ("files", "arguments", "says"),
    [
        ({}, ["update"], "no work log is active"),
        ({}, ["new", "Not_A_Slug"], "as in `not-a-slug`"),
        ({}, ["new", "../up"], "as in `up`"),
        ({}, ["new", "x" * 41], "more than 40"),
        ({}, ["new", "close"], "command word"),
        ({WORKLOG_PATH: "anything"}, ["new", "exports"], "never overwritten"),
        ({WORKLOG_PATH: WORKLOG}, ["close", "other"], "missing (searched"),
        ({WORKLOG_PATH: WORKLOG}, ["close", "other"], "exports: active"),
        ({WORKLOG_PATH: WORKLOG, "docs/worklogs/b.md": WORKLOG}, ["close"], "b or exports"),
        ({WORKLOG_PATH: "\n" + WORKLOG}, ["update", "exports"], "Line 2 is a status line"),
        (
            {WORKLOG_PATH: WORKLOG.replace("=exports", "=old")},
            ["close"],
            "item #2: Rows are cut off",
        ),
        ({WORKLOG_PATH: WORKLOG}, ["part", "set", "9", "done"], "no part 9"),
        ({WORKLOG_PATH: WORKLOG}, ["part", "set", "1", "finished"], "is not a status"),
        ({WORKLOG_PATH: WORKLOG}, ["item", "add", "x", "--blocks", "9"], "no part 9"),
        (
            {WORKLOG_PATH: WORKLOG.replace("## Accepted limits", "")},
            ["item", "accept", "2"],
            "is missing",
        ),
        (
            {WORKLOG_PATH: WORKLOG.replace("are cut", "| cut")},
            ["item", "accept", "2"],
            "too many cells",
        ),
        ({WORKLOG_PATH: WORKLOG + "```\n"}, ["part", "add", "x"], "never closed"),
        ({WORKLOG_PATH: WORKLOG.encode("utf-16")}, ["update", "exports"], "UTF-16"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(box, files, arguments, says):
    assert says in box.write(files).refused(*arguments)


def test_update_repairs_and_reports(box):
    broken = WORKLOG.replace("=exports", "=old").replace("Next item number: 3\n\n", "")
    report = box.write({WORKLOG_PATH: broken.replace("## Parts\n\n", "")}).ok("update")
    assert box.read(WORKLOG_PATH) == WORKLOG
    assert all(each in report for each in ("slug=old", '"Parts"', "lower bound"))
    assert "up to date" in box.ok("update")


def test_update_builds_a_whole_work_log_around_a_bare_status_line(box):
    box.write({WORKLOG_PATH: STATUS_LINE}).ok("update")
    box.ok("part", "add", "Reader")
    box.ok("item", "add", "Slow")
    assert box.json("check") == []


def test_reopening_a_part_moves_its_hash_to_the_note(box):
    box.write({WORKLOG_PATH: WORKLOG}).ok("part", "set", "1", "in", "progress")
    assert "| 1 | Reader | in progress | 2026-03-20 | | was done in 1a2b3c4 |\n" in box.read(
        WORKLOG_PATH
    )


def test_a_padded_table_stays_padded(box):
    compact = WORKLOG[WORKLOG.index("| # | Item") : WORKLOG.index("\nNext item")]
    padded = (
        "| #   | Item             | Part | Found      | Blocks     |\n"
        "| --- | ---------------- | ---- | ---------- | ---------- |\n"
        "| 2   | Rows are cut off | 2    | 2026-03-10 | whole work |\n"
    )
    box.write({WORKLOG_PATH: WORKLOG.replace(compact, padded)}).ok("item", "add", "遅い")
    assert padded + "| 3   | 遅い             | 2    | 2026-03-20 | 2          |\n" in box.read(
        WORKLOG_PATH
    )


@posix_only
def test_list_labels_every_file_and_prints_names_harmlessly(box):
    closed = STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-19 -->")
    files = {"exports": WORKLOG, "old": closed, "odd": "# x", "A\x1b[31m\n": WORKLOG}
    box.write({f"docs/worklogs/{name}.md": text for name, text in files.items()})
    assert box.ok("list").split("\n") == [
        "???31m?.md: invalid file name — rename it  docs/worklogs/A?[31m?.md:1",
        "exports: active  docs/worklogs/exports.md:1",
        "  1 of 3 parts done, 1 open item",
        "odd: malformed line 1  docs/worklogs/odd.md:1",
        "old: closed  docs/worklogs/old.md:1",
        "  0 of 0 parts done, 0 open items",
        "",
    ]


def test_new_warns_when_git_ignores_the_file(box):
    box.write({".gitignore": "docs\n"}).commit()
    assert "git ignores" in box.ok("new", "exports")


def test_new_below_the_root_shows_the_full_path(box, monkeypatch):
    box.write({"src/a.py": ""}).commit()
    monkeypatch.chdir("src")
    assert str(box.root / WORKLOG_PATH) in box.ok("new", "exports")


@pytest.mark.parametrize(("confirmation", "code"), [("y", 0), ("n", 1)])
@posix_only
def test_new_on_a_terminal_asks_for_what_is_missing(box, confirmation, code):
    ours, theirs = os.openpty()
    os.write(ours, f"exports\nLet them out\nAll out\nReader\nWriter\n\n\n{confirmation}\n".encode())
    done = subprocess.run(
        [*PROGRAM, "new", "--title", "T"], stdin=theirs, stdout=theirs, timeout=60
    )
    os.close(ours)
    os.close(theirs)
    assert (done.returncode, (box.root / WORKLOG_PATH).exists()) == (code, not code)
    if not code:
        assert "**Goal:** Let them out\n" in box.read(WORKLOG_PATH)
        assert [each["name"] for each in box.json("list")[0]["parts"]] == ["Reader", "Writer"]


@pytest.mark.parametrize(
    "command",
    [
        "new other", "close --anyway", "part add x", "part set 2 done", "item add x",
        "item resolve 2", "item accept 2", "log init --agents --merge-driver",
        "log add gotcha x", "log promote zip", "brief --fresh", "plan document",
    ],
)  # fmt: skip
def test_diff_writes_nothing_and_is_the_change_itself(box, command):
    box.write({name: text.replace("\n", "\r\n") for name, text in texts.PROJECT.items()})
    box.edit(texts.BRIEF_PATH, "are streamed", "stream").commit()
    before = box.snapshot()
    patch = box.ok(*command.split(), "--diff")
    assert box.snapshot() == before
    subprocess.run(
        ["git", "apply", "--exclude=.git/*", "--whitespace=nowarn"],
        input=patch.split("--- /dev/null\n+++ b/.git")[0].encode(),
        check=True,
    )
    patched = box.snapshot()
    box.git("stash", "-u")
    box.ok(*command.split())
    assert box.snapshot() == patched != before


def test_words_in_a_cell_outlive_the_cell(box):
    box.write({WORKLOG_PATH: WORKLOG}).edit(WORKLOG_PATH, "| Blocks |", "| Blocks | Owner |")
    box.edit(WORKLOG_PATH, "03-10 | whole work |", "03-10 (in Safari) | whole work | support |")
    box.edit(WORKLOG_PATH, "| 2026-03-09 |", "| 2026-03-09 (paused once) |")
    box.ok("item", "accept", "2", "--reason", "rare")
    box.ok("part", "set", "2", "done")
    assert "— rare (Found: 2026-03-10 (in Safari); Owner: support)\n" in box.read(WORKLOG_PATH)
    assert "| 2026-03-20 | | Waits for item #2; paused once |" in box.read(WORKLOG_PATH)


def test_an_open_item_written_as_a_bullet_still_keeps_the_work_log_open(box):
    box.write(
        {WORKLOG_PATH: texts.FINISHED_WORKLOG.replace("Next item", "- [ ] Slow\n\nNext item")}
    )
    assert box.codes(WORKLOG_PATH) == []
    assert "[ ] Slow" in box.refused("close")


def test_words_that_would_go_nowhere_and_rows_without_words_are_refused(box):
    box.write(texts.PROJECT)
    assert "--note" in box.refused("part", "set", "2", "done", "--reason", "It works.")
    assert "empty" in box.refused("item", "add", " ", code=2)
    assert "empty" in box.refused("part", "add", "", code=2)
