"""Real git branches, merged with the format's `merge=union` and with our driver."""

import pytest

from tests.support import texts
from tests.support.texts import LOG, LOG_PATH


def entry(headline, *lines):
    return f"\n#### 2026-03-15 | `gotcha` | {headline}\n\n" + "".join(f"{each}\n" for each in lines)


SUPERSEDES = "supersedes: 2026-02-20 zip the exports on the fly"
SIDES = {
    "same arrow": [
        LOG + entry(name, f"- on {name}", "", "→ src/export.py") for name in ("tea", "milk")
    ],
    "same supersedes": [
        LOG + entry(name, f"- on {name}", "", SUPERSEDES) for name in ("tea", "milk")
    ],
    "same body": [
        LOG + entry(name, "- it is hot", "", "→ src/export.py") for name in ("tea", "milk")
    ],
    "same heading": [LOG + entry("tea", f"- {x}", "", f"→ {x}.py") for x in ("hot", "green")],
    "promoted": [LOG.replace("row?", "row? [promoted]"), LOG + entry("milk", "- cold")[1:]],
}


def diverge(box, ours, theirs, base=LOG):
    box.write({LOG_PATH: base, ".worklog/.gitattributes": "LOG.md merge=union\n"}).commit()
    box.git("switch", "-qc", "topic")
    box.write({LOG_PATH: theirs}).commit()
    box.git("switch", "-q", "main")
    box.write({LOG_PATH: ours}).commit()


def entries(text):
    return {tuple(filter(None, each.split("\n"))) for each in text.split("#### ")[1:]}


def assert_whole(box, ours, theirs):
    expected = entries(ours) | (entries(theirs) - entries(LOG))
    assert entries(box.read(LOG_PATH)) == expected


@pytest.mark.parametrize("how", ["merge", "rebase"])
@pytest.mark.parametrize("name", SIDES)
def test_the_driver_loses_no_line(box, name, how):
    diverge(box, *SIDES[name])
    box.ok("log", "init", "--merge-driver")
    box.git(how, "topic")
    assert_whole(box, *SIDES[name])
    assert box.faults(LOG_PATH) == ["entry-duplicate"] * (name == "same heading")


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("name", SIDES)
def test_each_loss_of_a_union_merge_is_reported_and_repaired(box, name, committed):
    diverge(box, *SIDES[name])
    box.git("merge", "topic", "--commit" if committed else "--no-commit")
    assert box.faults() == ["entry-duplicate" if name == "promoted" else "entry-edited"]
    box.cli("check", "--fix", "--unsafe-fixes")
    assert_whole(box, *SIDES[name])
    assert box.faults() == ["entry-duplicate"] * (name == "same heading")


def test_rewording_one_of_two_equal_headings_settles_them(box):
    diverge(box, *SIDES["same heading"])
    box.git("merge", "topic")
    box.cli("check", "--fix", "--unsafe-fixes")
    assert box.edit(LOG_PATH, "tea\n\n- green", "green tea\n\n- green").faults() == []


def test_a_loss_may_still_be_repaired_some_commits_later(box):
    diverge(box, *SIDES["same arrow"])
    box.git("merge", "topic")
    box.write({"other.txt": "x"}).commit()
    assert box.edit(LOG_PATH, "- on tea\n", "- on tea\n\n→ src/export.py\n\n").faults() == []


def test_a_healthy_union_merge_has_no_fault(box):
    base = LOG.replace("`failure`", "`failur`")
    diverge(box, LOG + entry("tea", "- hot"), base + entry("milk", "- cold"), base)
    box.git("merge", "topic")
    assert box.codes(LOG_PATH) == []


def test_the_driver_takes_a_repair_from_one_side_and_a_promotion_from_the_other(box):
    base = LOG.replace("`failure`", "failure")
    diverge(box, base.replace("the fly", "the fly [promoted]"), LOG, base)
    box.ok("log", "init", "--merge-driver")
    box.git("merge", "topic")
    assert box.read(LOG_PATH) == LOG.replace("the fly", "the fly [promoted]")


@pytest.mark.parametrize("old", ["3 MB", "zip the"])
def test_the_driver_leaves_a_conflict_only_in_the_entry_that_both_changed(box, old):
    ours, theirs = (
        LOG.replace(old, f"{old} {word}") + entry(word, "- x") for word in ("tea", "milk")
    )
    diverge(box, ours, theirs)
    box.ok("log", "init", "--merge-driver")
    assert "CONFLICT" in box.git("merge", "topic", check=False)
    before, conflict = box.read(LOG_PATH).split("<<<<<<<")
    conflict, after = conflict.split(">>>>>>>")
    assert f"{old} tea" in conflict and f"{old} milk" in conflict
    assert (before + after).count("#### ") == 5


@pytest.mark.parametrize(
    ("old", "new", "opening"),
    [
        ("Oldest", "Old", "# Worklog\n\nEarliest first.\nOld first."),
        ("Worklog", "Log", "# Log\n\nEarliest first."),
    ],
)
def test_the_driver_keeps_both_sides_changes_to_the_opening_in_place(box, old, new, opening):
    diverge(box, LOG.replace("Oldest", "Earliest"), LOG.replace(old, new))
    box.ok("log", "init", "--merge-driver")
    box.git("merge", "topic")
    assert box.read(LOG_PATH) == LOG.replace("# Worklog\n\nOldest first.", opening)


def test_installing_the_driver_touches_only_this_clone_and_only_once(box):
    box.write(texts.PROJECT).commit()
    box.ok("log", "init", "--merge-driver")
    state = [box.read(".git/config"), box.read(".git/info/attributes")]
    assert "already" in box.ok("log", "init", "--merge-driver")
    assert [box.read(".git/config"), box.read(".git/info/attributes")] == state
    assert box.git("status", "--porcelain") == ""
