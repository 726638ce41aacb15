"""A fix takes from git what git has, before it guesses."""

import pytest

from tests.support import texts
from tests.support.texts import LOG_PATH, STATUS_LINE, WORKLOG, WORKLOG_PATH

CLOSED = STATUS_LINE.replace("active", "closed").replace(" -->", " closed=2026-03-12 -->")
SOUND = texts.FINISHED_WORKLOG.replace(STATUS_LINE, CLOSED)
ROWS = "| 2 | Writer 🙂 | in progress | 2026-03-09 | | Waits for item #2 |\n"
ROWS += "| 3 | Download button | not started | | | |\n"


def fix(box):
    box.cli("check", "--fix", "--unsafe-fixes")
    return box


@pytest.mark.parametrize("is_committed", [False, True])
@pytest.mark.parametrize(
    "gone",
    [f"{CLOSED}\n", f"{CLOSED}\n\n", " closed=2026-03-12", " created=2026-03-02", "status=closed "],
)
def test_what_line_1_has_lost_comes_back_from_git(box, gone, is_committed):
    box.write({WORKLOG_PATH: SOUND}).commit(day="2026-03-12")
    box.edit(WORKLOG_PATH, gone, "")
    if is_committed:
        box.commit()
    assert fix(box).read(WORKLOG_PATH) == SOUND


def test_a_work_log_that_never_had_line_1_is_as_old_as_its_first_commit(box):
    box.write({WORKLOG_PATH: WORKLOG.partition("\n\n")[2]}).commit(day="2026-01-15")
    assert "created=2026-01-15" in fix(box).read(WORKLOG_PATH)


def test_a_missing_date_is_that_of_the_commit(box):
    box.write({WORKLOG_PATH: WORKLOG.replace("in progress | 2026-03-09", "in progress |")})
    box.write({LOG_PATH: f"{texts.LOG}\n#### `gotcha` | tea is hot\n"}).commit(day="2026-03-15")
    assert "in progress | 2026-03-15 |" in fix(box).read(WORKLOG_PATH)
    assert "#### 2026-03-15 | `gotcha` | tea is hot" in box.read(LOG_PATH)


def test_both_sides_of_a_conflict_become_one_row_for_each_part(box):
    ours = ROWS.replace("in progress | 2026-03-09 | |", "done | 2026-03-11 | 5d6e7f8 |")
    theirs = ROWS.replace("not started | |", "in progress | 2026-03-12 |")
    box.write({WORKLOG_PATH: WORKLOG.replace(ROWS, ours + theirs)})
    merged = ours.splitlines(True)[0] + theirs.splitlines(True)[1]
    assert fix(box).read(WORKLOG_PATH) == WORKLOG.replace(ROWS, merged)


@pytest.mark.parametrize(
    "twin",
    [
        "| 2 | Writer 🙂 | done | 2026-03-11 | | Another remark |",
        "| 2 | CSV writer | done | 2026-03-01 | | |",
    ],
)
def test_two_versions_of_a_row_that_each_have_words_are_left_to_the_user(box, twin):
    text = WORKLOG.replace(ROWS, f"{ROWS}{twin}\n")
    assert fix(box.write({WORKLOG_PATH: text})).read(WORKLOG_PATH) == text
    assert box.titles(WORKLOG_PATH, twin)[:2] == [
        "Keep only the row on line 20",
        "Keep only the row on line 22",
    ]


@pytest.mark.parametrize("name", ["Rows are cut off on Safari", "Columns are lost"])
def test_another_item_with_the_same_number_is_never_removed(box, name):
    row = "| 2 | Rows are cut off | 2 | 2026-03-10 | whole work |\n"
    box.write({WORKLOG_PATH: WORKLOG.replace(row, row + row.replace("Rows are cut off", name))})
    assert row in fix(box).read(WORKLOG_PATH) and name in box.read(WORKLOG_PATH)


def test_line_1_comes_back_after_a_staged_rename(box):
    box.write({"docs/worklogs/old.md": SOUND}).commit()
    box.git("mv", "docs/worklogs/old.md", WORKLOG_PATH)
    assert fix(box.edit(WORKLOG_PATH, f"{CLOSED}\n", "")).read(WORKLOG_PATH) == SOUND
