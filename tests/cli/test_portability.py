"""What differs on Windows and macOS. A test that needs such a disk is skipped elsewhere."""

import json
import os
import subprocess
import unicodedata

import pytest

from tests.support import texts
from tests.support.sandbox import PROGRAM
from tests.support.texts import BRIEF_PATH, LOG_PATH, WORKLOG, WORKLOG_PATH, WORKSHEET_PATH
from worklog_lsp.project import layout

windows_only = pytest.mark.skipif(os.name != "nt", reason="needs Windows")
MISNAMED = WORKLOG.replace("=exports", "=old")


def test_output_that_is_no_terminal_is_utf8_with_exact_line_ends(box):
    box.write(texts.PROJECT)
    arguments = ("log", "add", "gotcha", "日本語 → ok", "--no-brief", "--diff")
    patch = box.process(*arguments, env={"PYTHONIOENCODING": "cp1252"}, text=False).out
    assert ("日本語 → ok".encode() in patch, b"\r" in patch) == (True, False)


def test_a_pattern_that_the_shell_has_left_is_expanded(box):
    box.write({WORKLOG_PATH: MISNAMED})
    assert box.faults(os.path.join("docs", "worklogs", "*.md")) == ["slug-mismatch"]
    assert "no such file" in box.refused("check", "docs/*.txt", code=2)


def test_a_path_in_the_systems_own_spelling_is_stored_with_slashes(box):
    box.write(texts.PROJECT).ok(
        "log", "add", "gotcha", "x", "--file", os.path.join("src", "gone.ts")
    )
    assert box.read_unmarked(LOG_PATH).endswith("→ src/gone.ts\n")


def test_a_name_that_windows_keeps_for_a_device(box):
    outcome = box.cli("new", "con")
    assert "Windows keeps the name `con`" in outcome.out + outcome.err
    assert outcome.code == (os.name == "nt")


def test_a_closed_pipe_is_no_error(box):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PROGRAM, "rule"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize("arguments", [("add", "gotcha", "tea"), ("promote", "zip the")])
def test_a_file_that_cannot_be_replaced_leaves_nothing_half_done(box, monkeypatch, arguments):
    def replace(source, target, real=os.replace):
        if str(target).endswith("BRIEF.md"):
            raise PermissionError(13, "Access denied")
        real(source, target)

    box.write(texts.PROJECT)
    monkeypatch.setattr(os, "replace", replace)
    assert "nothing was changed" in box.refused("log", *arguments)


@windows_only
def test_a_file_that_another_program_holds_open(box):
    with box.write(texts.PROJECT).root.joinpath(BRIEF_PATH).open("rb"):
        assert "another program has it open" in box.refused("log", "promote", "zip the")


@pytest.fixture
def ignoring_case(box):
    (box.root.parent / "probe").touch()
    if not (box.root.parent / "PROBE").exists():
        pytest.skip("needs a disk that ignores case")
    return box


@pytest.mark.parametrize("path", [".", "Docs", "Docs/Worklogs/exports.md", WORKLOG_PATH])
def test_a_file_under_another_case_is_checked_however_it_is_named(ignoring_case, path):
    assert ignoring_case.write({"Docs/Worklogs/exports.md": MISNAMED}).faults(path) == [
        "slug-mismatch"
    ]


def test_another_case_does_not_pass_the_guard(ignoring_case):
    box = ignoring_case.write(texts.PROJECT)
    edit = {"file_path": WORKSHEET_PATH.replace(".work", ".Work"), "content": ""}
    event = {"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": edit}
    assert '"deny"' in box.process("hook", input=json.dumps(event)).out


def test_git_may_know_our_files_under_another_case(box, monkeypatch):
    box.write({"Docs/worklogs/exports.md": WORKLOG, ".Worklog/log.md": texts.LOG}).commit()
    # On any disk, this leaves what one that ignores case would show.
    for old, new in {"Docs": "docs", ".Worklog": ".worklog", ".worklog/log.md": LOG_PATH}.items():
        os.rename(old, new)
    monkeypatch.setattr(layout, "ignores_case", lambda _: True)
    box.edit(WORKLOG_PATH, "Write CSV", "Write TSV").edit(LOG_PATH, "3 MB", "9 MB")
    assert box.faults() == box.faults("--tracked") == ["entry-edited", "decision-rewritten"]


def test_a_decomposed_name_is_found_under_gits_name(box):
    name = ".worksheets/café.md"
    box.write({name: texts.WORKSHEET}).commit()
    decomposed = box.root / unicodedata.normalize("NFD", name)
    if not decomposed.exists():
        # One file under both spellings, as on macOS.
        os.link(box.root / name, decomposed)
    assert box.file(decomposed).source.committed().text == texts.WORKSHEET
