"""Commit cells, and the kinds of repository that they must work in."""

import pytest

from tests.support import texts
from tests.support.sandbox import Sandbox
from tests.support.texts import LOG_PATH, WORKLOG, WORKLOG_PATH
from tests.support.tools import posix_only


def finish_part(box, subject="Stream rows"):
    box.ok("part", "set", "2", "done")
    return box.write({"writer.py": subject}).commit(subject)


def cell(box):
    return box.read(WORKLOG_PATH).split("Writer 🙂")[1].split("|")[3].strip()


@pytest.fixture
def repo(box):
    box.write({WORKLOG_PATH: WORKLOG}).commit(day="2026-03-09")
    return box


def test_the_only_commit_since_the_row_changed_is_certain(repo):
    commit = finish_part(repo)
    assert [(each.code, each.fix) for each in repo.findings(WORKLOG_PATH)] == [
        ("commit-unreachable", "manual"),
        ("commit-missing", "safe"),
    ]
    repo.ok("update")
    assert cell(repo) == commit
    assert "Stream rows" in repo.hover(WORKLOG_PATH, commit)
    assert "rebase" in repo.hover(WORKLOG_PATH, "1a2b3c4")


@pytest.mark.parametrize(
    ("subject", "certain"), [("Finish part 2", True), ("Add the writer", True), ("Tidy", False)]
)
def test_among_several_commits_only_one_that_names_the_part_is_certain(repo, subject, certain):
    repo.write({"other.py": ""}).commit("Something else")
    commit = finish_part(repo, subject)
    report = repo.ok("update")
    assert (cell(repo), commit in report) == (commit if certain else "", True)


@pytest.mark.parametrize("created", ["0026-03-02", "2020-03-02", "2926-03-02"])
def test_another_work_logs_date_changes_no_candidate(box, created):
    box.write({"early.py": ""}).commit("Writer", day="2026-01-01")
    other = WORKLOG.replace("slug=exports created=2026-03-02", f"slug=other created={created}")
    box.write({WORKLOG_PATH: WORKLOG, "docs/worklogs/other.md": other}).commit(day="2026-03-09")
    work = box.write({"writer.py": ""}).commit("Stream rows")
    box.ok("part", "set", "2", "done", "--slug", "exports")
    box.ok("update", "exports")
    assert cell(box) == work


def test_a_commit_of_the_work_log_alone_is_not_the_parts(repo):
    work = repo.write({"writer.py": ""}).commit("Stream rows")
    repo.ok("part", "set", "2", "done")
    repo.commit("Part 2 is done")
    offered = repo.complete(WORKLOG_PATH, repo.read(WORKLOG_PATH).replace("20 | |", "20 | ‸|"))
    assert [*offered] == [work]
    repo.ok("update")
    assert cell(repo) == work


def test_the_only_commit_since_the_start_is_filled_in_before_done_is_committed(repo):
    work = repo.write({"writer.py": ""}).commit("Stream rows")
    repo.ok("part", "set", "2", "done")
    repo.ok("update")
    assert cell(repo) == work


def test_code_first_and_the_mark_with_the_next_parts_code_is_a_choice(box):
    box.write({WORKLOG_PATH: WORKLOG.replace("in progress", "not started")})
    added = box.commit(day="2026-03-09")
    box.ok("part", "set", "2", "in-progress")
    own = box.write({"writer.py": ""}).commit("Stream rows")
    box.ok("part", "set", "2", "done")
    box.ok("part", "set", "3", "in-progress")
    other = box.write({"button.py": ""}).commit("Add a control")
    box.ok("update")
    assert cell(box) == ""
    offered = box.complete(WORKLOG_PATH, box.read(WORKLOG_PATH).replace("20 | |", "20 | ‸|", 1))
    assert {*offered} == {own, other} and added not in offered


def test_a_commit_that_another_part_has_is_no_candidate(repo):
    repo.ok("part", "set", "3", "in-progress")
    first = finish_part(repo)
    repo.ok("part", "set", "3", "done")
    second = repo.write({"button.py": ""}).commit("Add a control")
    report = repo.ok("update")
    assert f"2: filled in the commit {first}" in report
    assert f"3: filled in the commit {second}" in report


def test_a_finished_parts_commit_is_not_given_to_the_next(repo):
    repo.ok("part", "set", "3", "in-progress")
    finish_part(repo)
    repo.ok("part", "set", "3", "done")
    assert "Part 3: its Commit cell stays empty" in repo.ok("update")


@pytest.mark.parametrize("subject", ["Stream rows", "Exports (#7)"])
def test_a_rewritten_commit_is_offered_its_successor(repo, subject):
    repo.edit(WORKLOG_PATH, "1a2b3c4", "by hand")
    old = finish_part(repo)
    repo.ok("update")
    assert "commit-unreachable" not in repo.codes(WORKLOG_PATH)
    repo.git("reset", "-q", "--soft", "HEAD~1")
    new = repo.commit(subject)
    assert [each.code for each in repo.findings(WORKLOG_PATH)][-1] == "commit-unreachable"
    repo.act(WORKLOG_PATH, old, f"Change to {new}: {subject}")
    assert cell(repo) == new


def test_an_unreachable_hash_can_be_replaced_by_command(repo):
    repo.ok("part", "set", "1", "done", "--commit", "HEAD")
    assert repo.codes(WORKLOG_PATH) == []


def test_marking_a_part_done_names_what_blocks_it(box):
    box.write({WORKLOG_PATH: WORKLOG}).ok("item", "add", "Loses rows", "--blocks", "2")
    report = box.ok("part", "set", "2", "done")
    assert "Item #3 is still open and blocks it: Loses rows" in report and "#2" not in report


def test_the_commit_that_added_the_work_log_is_not_certain(box):
    box.write({WORKLOG_PATH: WORKLOG})
    finish_part(box, "Finish part 2")
    box.ok("update")
    assert cell(box) == ""


def test_a_reopened_part_gets_the_commit_of_its_rework(repo):
    finish_part(repo, "Part 2, first try")
    repo.ok("part", "set", "2", "in-progress")
    repo.commit()
    rework = repo.write({"writer.py": ""}).commit("Flush the last page")
    repo.ok("part", "set", "2", "done")
    repo.commit()
    assert f"filled in the commit {rework}" in repo.ok("update")


def test_renaming_the_work_log_is_not_the_parts_commit(repo):
    commit = finish_part(repo, "Part 2")
    repo.git("mv", WORKLOG_PATH, "docs/worklogs/csv.md")
    repo.write({"README.md": ""}).commit("Rename")
    assert f"It may be {commit}" in repo.ok("update")


def test_a_commit_can_be_given_but_only_once(repo):
    commit = repo.commit()
    assert "not a commit" in repo.refused("part", "set", "2", "done", "--commit", "abcdef0")
    repo.ok("part", "set", "2", "done", "--commit", "HEAD")
    assert cell(repo) == commit
    assert "once" in repo.refused("part", "set", "2", "done", "--commit", "HEAD~1")


@pytest.mark.parametrize("kind", ["sha256", "worktree", "shallow", "subfolder"])
def test_other_kinds_of_repository(box, kind, monkeypatch):
    box.git("init", "-q", f"--object-format={'sha256' if kind == 'sha256' else 'sha1'}")
    box.commit("Start", day="2026-03-01")
    other = Sandbox(box.root / "package" if kind == "subfolder" else box.root)
    other.write(texts.PROJECT)
    box.commit(day="2026-03-09")
    if kind in ("worktree", "shallow"):
        other = Sandbox(box.root.parent / "other")
        clone = ["clone", "-q", "--depth=1", box.root.as_uri()]
        box.git(*(["worktree", "add", "-q"] if kind == "worktree" else clone), str(other.root))
    monkeypatch.chdir(other.root)
    other.ok("part", "set", "2", "done")
    other.write({"writer.py": ""})
    commit = (box if kind == "subfolder" else other).commit("Finish part 2")
    other.ok("update")
    assert cell(other) == commit
    assert ("commit-unreachable" in other.codes(WORKLOG_PATH)) == (kind != "shallow")
    assert other.edit(LOG_PATH, "3 MB", "9 MB").faults() == ["entry-edited"]


def test_an_empty_repository(box):
    box.write(texts.PROJECT).git("init", "-q")
    box.ok("part", "set", "2", "done")
    box.ok("close", "--anyway")
    assert box.faults() == []


def test_everything_else_works_with_no_git_program(box):
    box.write(texts.PROJECT).commit()
    box.edit(LOG_PATH, "3 MB", "9 MB")
    for command in (["part", "set", "2", "done"], ["close", "--anyway"], ["status"], ["check"]):
        outcome = box.process(*command, env={"PATH": "/nowhere"})
        assert (outcome.code, outcome.err) == (0, "")


@posix_only
def test_no_program_that_the_repository_names_is_run(box):
    marker, script = box.root.parent / "ran", box.root.parent / "script"
    script.write_text(f'#!/bin/sh\ntouch "{marker}"\n')
    script.chmod(0o755)
    box.write(texts.PROJECT | {".gitattributes": "* diff=own filter=own\n"}).commit(
        day="2026-01-06"
    )
    finish_part(box)
    for key in "core.fsmonitor core.pager diff.external diff.own.textconv diff.own.command".split():
        box.git("config", key, str(script))
    for key in ("filter.own.clean", "filter.own.smudge", "gpg.program"):
        box.git("config", key, str(script))
    box.git("config", "log.showSignature", "true")
    box.edit(LOG_PATH, "3 MB", "9 MB")
    assert "Added in" in box.hover(LOG_PATH, "zip the")
    for command in (
        ["check", "--base", "HEAD"],
        ["update"],
        ["plan", "document"],
        ["worksheet", "changes"],
    ):
        assert box.cli(*command).code < 2
    assert box.process("hook", input='{"hook_event_name": "Stop"}').code == 2
    assert not marker.exists()
    box.git("status")
    assert marker.exists(), "git itself would have run it"


def test_inside_a_git_hook_a_nested_project_is_still_compared(box, monkeypatch):
    package = Sandbox(box.root / "package").write(texts.PROJECT)
    box.commit()
    package.edit(LOG_PATH, "3 MB", "9 MB")
    monkeypatch.setenv("GIT_DIR", str(box.root / ".git"))
    assert box.faults() == ["entry-edited"]
