"""The installed drivers in real git, when all is well and when it is not."""

import shlex
import sys

import pytest

from tests.support.texts import BRIEF_PATH, LOG, LOG_PATH, PROJECT, WORKLOG, WORKLOG_PATH
from worklog_lsp.formats.history.operations import merge_log

DIARY = "docs/worklogs/2026-03-02.md"


def logged(word):
    return f"{LOG}\n#### 2026-03-15 | `gotcha` | {word}\n"


def diverge(box, base, ours, theirs):
    box.write(PROJECT | base).commit()
    box.git("switch", "-qc", "topic")
    box.write(theirs).commit()
    box.git("switch", "-q", "main")
    box.write(ours).commit()


def test_a_byte_that_is_no_utf8_is_carried_through_all_three_files(box):
    def files(word):
        brief = f"{PROJECT[BRIEF_PATH]}\n## Constraints\n\n- 2026-03-15 — {word} CAFE\n"
        texts = {LOG_PATH: logged(f"{word} CAFE") + "\n- CAFE\n", BRIEF_PATH: brief}
        texts[WORKLOG_PATH] = f"{WORKLOG}\n{word} CAFE\n"
        return {name: text.encode().replace(b"CAFE", b"caf\xe9") for name, text in texts.items()}

    diverge(box, {}, files("tea"), files("milk"))
    box.ok("log", "init", "--merge-driver")
    box.git("merge", "topic")
    for name in files(""):
        data = (box.root / name).read_bytes()
        assert b"tea caf\xe9" in data and b"milk caf\xe9" in data


def test_utf16_stays_utf16(box):
    texts = {"base": LOG, "ours": logged("tea"), "theirs": logged("milk")}
    box.write({name: text.encode("utf-16") for name, text in texts.items()})
    box.ok("merge-driver", *texts)
    assert (box.root / "ours").read_text("utf-16") == logged("tea") + logged("milk")[len(LOG) :]


@pytest.mark.parametrize("broken", [("-P", "-P -I -S"), (sys.executable, "/gone/python")])
def test_git_merges_by_line_when_the_program_cannot_start(box, broken):
    def files(word):
        brief, worklog = f"{PROJECT[BRIEF_PATH]}<!-- {word} -->\n", WORKLOG.replace("Reader", word)
        return {LOG_PATH: logged(word), BRIEF_PATH: brief, WORKLOG_PATH: worklog}

    diverge(box, {}, files("tea"), files("milk"))
    box.ok("log", "init", "--merge-driver")
    box.write({".git/config": box.read(".git/config").replace(*broken)})
    box.git("merge", "topic", check=False)
    assert box.git("diff", "--name-only", "--diff-filter=U") == WORKLOG_PATH
    assert "| tea\n" in box.read(LOG_PATH) and "| milk\n" in box.read(LOG_PATH)
    assert box.read(BRIEF_PATH) == files("tea")[BRIEF_PATH]
    assert all(each in box.read(WORKLOG_PATH) for each in ("<<<<<<< ours", "| tea", "| milk"))


def test_a_crash_leaves_the_merge_to_the_fallback_or_else_marks_both_sides(box, monkeypatch):
    monkeypatch.setattr(merge_log, "split_entries", None)
    box.write({"base": "", "ours": "tea\n", "theirs": "milk\n"})
    assert "could not" in box.refused(
        "merge-driver", "--has-fallback", "base", "ours", "theirs", code=2
    )
    assert box.cli("merge-driver", "base", "ours", "theirs").code == 1
    assert box.read("ours") == "<<<<<<< ours\ntea\n=======\nmilk\n>>>>>>> theirs\n"


def test_a_conflict_in_a_work_log_stops_the_merge_and_is_marked_once(box):
    diverge(box, {}, *({WORKLOG_PATH: WORKLOG.replace("Reader", x)} for x in ("tea", "milk")))
    box.ok("log", "init", "--merge-driver")
    assert "CONFLICT" in box.git("merge", "topic", check=False)
    assert box.read(WORKLOG_PATH).count("<<<<<<<") == 1


def test_a_diary_is_merged_by_line(box):
    diverge(box, *({DIARY: text} for text in ("a\nb\nc\n", "part 1\nb\nc\n", "a\nb\npart 1\n")))
    box.ok("log", "init", "--merge-driver")
    box.git("merge", "topic")
    assert box.read(DIARY) == "part 1\nb\npart 1\n"


def test_reverting_a_promotion_removes_the_tag(box):
    box.write(PROJECT).commit()
    box.ok("log", "init", "--merge-driver")
    promotion = box.edit(LOG_PATH, "the fly\n", "the fly [promoted]\n").commit()
    box.append(LOG_PATH, logged("tea")[len(LOG) :]).commit()
    box.git("revert", "--no-edit", promotion)
    assert box.read(LOG_PATH) == logged("tea")


def test_the_first_releases_driver_works_and_is_upgraded(box):
    diverge(box, {}, {LOG_PATH: logged("tea")}, {LOG_PATH: logged("milk")})
    command = f"{shlex.quote(sys.executable)} -P -m worklog_lsp merge-driver %O %A %B"
    box.git("config", "merge.worklog.driver", command)
    box.write({".git/info/attributes": "**/.worklog/LOG.md merge=worklog\n"}).git("merge", "topic")
    assert box.read(LOG_PATH) == logged("tea") + logged("milk")[len(LOG) :]
    assert "Installed" in box.ok("log", "init", "--merge-driver")
    assert "merge-file" in box.git("config", "merge.worklog.driver")
    assert box.read(".git/info/attributes").count("merge=") == 3


def test_diff_writes_nothing(box):
    box.write({"base": LOG, "ours": logged("tea"), "theirs": logged("milk")})
    assert "+#### 2026-03-15 | `gotcha` | milk" in box.ok(
        "merge-driver", "base", "ours", "theirs", "--diff"
    )
    assert box.read("ours") == logged("tea")
