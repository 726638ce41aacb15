"""No result depends on git's configuration, or on the user's temporary and cache folders."""

import json
import os
import subprocess
import tempfile
import time

import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import LOG_PATH, WORKLOG_PATH
from tests.support.tools import posix_only
from worklog_lsp.writing.lock import locked

CODE = """\
threads = spawn_one_thread_for_each(boats)
start_polling_the_feed(threads, interval)
wait_for_all_of_the_threads(threads)
"""
SETTINGS = """
color.ui=always color.diff=always color.grep=always color.status=always color.pager=true
core.abbrev=4 core.bigFileThreshold=1 core.quotePath=false core.pager=false
diff.algorithm=patience diff.context=9 diff.external=false diff.interHunkContext=9
diff.mnemonicPrefix=true diff.noprefix=true diff.relative=true diff.renameLimit=1
diff.renames=copies diff.submodule=diff diff.suppressBlankEmpty=true diff.orderFile=absent
format.pretty=oneline grep.column=true grep.fullName=true grep.lineNumber=true
grep.patternType=perl i18n.logOutputEncoding=UTF-16 log.abbrevCommit=true log.date=relative
log.decorate=full log.diffMerges=combined log.follow=true log.showRoot=false
log.showSignature=true status.showUntrackedFiles=no submodule.recurse=true
""".split()


def hook(box, name, **fields):
    event = {"session_id": "1", "cwd": str(box.root), "hook_event_name": name} | fields
    return box.process("hook", input=json.dumps(event)).out


def test_no_setting_of_git_changes_an_answer(box, tmp_path, monkeypatch):
    record = "# Use tea\n\n## Status\n\nAccepted\n\n## Decision\n\nTea.\n"
    box.write(texts.PROJECT | {"a.py": "", "old.py": "poll(1)\n", "docs/adr/1-tea.md": record})
    box.commit(day="2026-03-02")
    box.write({"a.py": CODE}).commit("exports: part 2")
    box.git("checkout", "-qb", "undo")
    box.git("revert", "--no-edit", "HEAD")
    box.git("checkout", "-q", "main")
    box.git("merge", "--no-ff", "-m", "Merge", "undo")
    reverted = box.git("rev-parse", "HEAD")
    box.append(LOG_PATH, f"\n#### 2026-03-19 | `failure` | threads\n\n- reverted: {reverted}\n")
    box.append(LOG_PATH, "- avoid: `poll(`\n")
    box.git("mv", "src/export.py", "src/rows.py")
    box.commit()
    box.write({"a.py": CODE, "old.py": ""}).ok("part", "set", "2", "done")
    monkeypatch.setenv("WORKLOG_NO_CACHE", "1")

    def answers():
        edit = {"file_path": "new.py", "content": "poll(1)\n"}
        return [
            box.json("check"),
            box.json("why", "src/rows.py"),
            box.ok("log", "import", "docs/adr", "--diff"),
            box.ok("log", "import", "--all", "--diff"),
            box.ok("plan", "document", "--diff"),
            box.hover(LOG_PATH, "zip the"),
            hook(box, "PreToolUse", tool_name="Write", tool_input=edit),
        ]

    expected = answers()
    assert "dead-end-returns" in [each["code"] for each in expected[0]]
    assert "2026-03-02 | `decision` | Use tea" in expected[2] and expected[-1] == ""
    (attributes := tmp_path / "attributes").write_text("* -diff\n")
    for setting in [*SETTINGS, f"core.attributesFile={attributes}"]:
        box.git("config", "--global", *setting.split("="))
    assert answers() == expected


@posix_only
def test_a_writer_with_other_temporary_and_home_folders_waits_for_the_lock(box, tmp_path):
    box.write(texts.PROJECT)
    elsewhere = dict.fromkeys(("TMPDIR", "HOME", "XDG_CACHE_HOME"), str(tmp_path))
    with locked(box.root):
        writer = subprocess.Popen([*PROGRAM, "item", "add", "waits"], env=os.environ | elsewhere)
        time.sleep(3)
        assert writer.poll() is None
        box.edit(WORKLOG_PATH, "Rows are cut off", "Rows are short")
    assert writer.wait(60) == 0
    assert all(each in box.read(WORKLOG_PATH) for each in ("| waits |", "Rows are short"))
    assert {path.name for path in (box.root / WORKLOG_PATH).parent.iterdir()} == {"exports.md"}


@pytest.mark.parametrize("value", ["~/.cache", "cache", "."])
def test_a_relative_cache_folder_is_not_used(box, monkeypatch, value):
    before = box.write(texts.PROJECT).snapshot()
    monkeypatch.setenv("XDG_CACHE_HOME", value)
    box.ok("check")
    assert "Dead ends" in hook(box, "SessionStart")
    assert box.snapshot() == before


def test_with_an_unwritable_cache_the_agent_is_told_of_its_own_faults_once(box, monkeypatch):
    broken = "\n#### 2026-03-20 | `musing` | {}\n"
    box.write(texts.PROJECT).commit()
    box.append(LOG_PATH, broken.format("older"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(box.root / LOG_PATH))
    monkeypatch.setenv("TMPDIR", tempfile.mkdtemp(dir=box.root.parent))
    hook(box, "SessionStart")
    assert hook(box, "Stop") == ""
    box.append(LOG_PATH, broken.format("its own"))
    assert [hook(box, "Stop").count("entry-type-unknown]") for _ in range(2)] == [1, 0]
