"""Commit cells, and the kinds of repository that they must work in."""

import re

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


def offered(box):
    """The commands that `update` gives for part 2, best first."""
    return re.findall(r"worklog-lsp (part set 2 done .*)", box.ok("update", "exports"))


def hashes(box):
    return [command.split()[5] for command in offered(box)]


@pytest.mark.parametrize(
    "message",
    [
        "exports: part 2",
        "Exports: Part #2, the writer",
        "exports: part 2\n\nThis prepares part 3.",
    ],
)
def test_a_subject_that_begins_with_the_slug_and_the_part_is_certain(repo, message):
    repo.write({"other.py": ""}).commit("Something else")
    commit = finish_part(repo, message)
    assert (repo.findings(WORKLOG_PATH)[-1].code, repo.findings(WORKLOG_PATH)[-1].fix) == (
        "commit-missing",
        "safe",
    )
    repo.ok("update")
    assert cell(repo) == commit
    assert message.split("\n")[0].replace("#", "\\#") in repo.hover(WORKLOG_PATH, commit)
    assert "rebase" in repo.hover(WORKLOG_PATH, "1a2b3c4")


@pytest.mark.parametrize(
    "message",
    [
        "Stream rows", "Finish part 2", "exports: the writer", "csv-exports: part 2",
        "exports: part 3 needs part 2", "exports: parts 2 and 3", "finder: part 2, for exports",
        'Revert "exports: part 2"', "exports: build the index, ready for part 2",
        "Finish Part #2 of Exports", "Stream\n\nexports: part 2", "exports: part 2 and 3",
        "exports: part 2, part 3", "exports: part 2-3", "fixup! exports: part 2",
    ],
)  # fmt: skip
def test_any_other_candidate_is_only_offered(repo, message):
    repo.ok("new", "finder")
    repo.ok("part", "set", "2", "done", "--slug", "exports")
    commit = repo.write({"writer.py": ""}).commit(message)
    finding = repo.findings(WORKLOG_PATH)[-1]
    assert (f"may be {commit}" in finding.message, finding.fix) == (True, "unsafe")
    repo.ok("check", "--fix")
    (command,) = offered(repo)
    assert cell(repo) == ""
    repo.ok(*command.split())
    assert cell(repo) == commit


@pytest.mark.parametrize(
    "message", ["finder: part 2", "exports: part 21", "exports: part 2.1", "Part 3"]
)
def test_the_commit_of_another_part_or_work_log_is_not_offered(repo, message):
    repo.ok("new", "finder")
    repo.ok("part", "set", "2", "done", "--slug", "exports")
    repo.write({"writer.py": ""}).commit(message)
    assert (offered(repo), cell(repo)) == ([], "")


@pytest.mark.parametrize("way", ["command", "by hand", "by hand, committed"])
def test_a_reopened_part_does_not_get_its_old_hash_again(repo, way):
    first = finish_part(repo, "exports: part 2")
    repo.ok("update")
    assert cell(repo) == first
    if way == "command":
        repo.ok("part", "set", "2", "in-progress")
        repo.ok("part", "set", "2", "done")
    else:
        repo.commit()
        repo.edit(WORKLOG_PATH, first, "")
    if way.endswith("committed"):
        repo.commit()
    repo.ok("update")
    repo.ok("check", "--fix")
    assert cell(repo) == ""


def test_a_number_that_was_another_parts_is_not_certain(repo):
    commit = (
        repo.edit(WORKLOG_PATH, "Writer", "Theirs").write({"a.py": ""}).commit("exports: part 2")
    )
    repo.edit(WORKLOG_PATH, "Theirs", "Writer").ok("part", "set", "2", "done")
    assert (hashes(repo), cell(repo)) == ([commit], "")


def test_two_commits_that_name_the_part_are_a_choice_with_the_best_first(repo):
    first = repo.write({"a.py": ""}).commit("exports: part 2")
    titled = repo.write({"b.py": ""}).commit("Add the writer")
    second = repo.write({"c.py": ""}).commit('Revert "exports: part 2"')
    other = finish_part(repo, "Tidy")
    assert hashes(repo) == [first, second, titled, other]
    repo.ok("check", "--fix", "--unsafe-fixes")
    assert cell(repo) == ""


@pytest.mark.parametrize(
    ("way", "fills"), [("--anyway", False), ("--commit=2=HEAD", True), ("--commit=2=", False)]
)
def test_close_does_not_pass_over_a_commit_in_doubt(box, way, fills):
    box.write(
        {
            WORKLOG_PATH: texts.FINISHED_WORKLOG.replace("5d6e7f8", "").replace(
                "1a2b3c4", "none needed"
            )
        }
    )
    commit = box.write({"writer.py": ""}).commit("Add the writer")
    assert f"part set 2 done --commit {commit} --slug exports" in box.refused("close")
    box.ok("close", way)
    assert (cell(box), "status=closed" in box.read(WORKLOG_PATH)) == (commit * fills, True)


@pytest.mark.parametrize("created", ["0026-03-02", "2020-03-02", "2926-03-02"])
def test_another_work_logs_date_changes_no_candidate(box, created):
    box.write({"early.py": ""}).commit("Writer", day="2026-01-01")
    other = WORKLOG.replace("slug=exports created=2026-03-02", f"slug=other created={created}")
    box.write({WORKLOG_PATH: WORKLOG, "docs/worklogs/other.md": other}).commit(day="2026-03-09")
    work = box.write({"writer.py": ""}).commit("Stream rows")
    box.ok("part", "set", "2", "done", "--slug", "exports")
    assert hashes(box) == [work]


def test_a_commit_of_the_work_log_alone_is_not_the_parts(repo):
    work = repo.write({"writer.py": ""}).commit("Stream rows")
    repo.ok("part", "set", "2", "done")
    repo.commit("exports: part 2 is done")
    assert hashes(repo) == [work]
    completed = repo.complete(WORKLOG_PATH, repo.read(WORKLOG_PATH).replace("20 | |", "20 | ‸|"))
    assert [*completed] == [work]


def test_a_commit_that_another_part_has_is_no_candidate(repo):
    theirs = repo.write({"button.py": ""}).commit("Add a control")
    repo.ok("part", "set", "3", "done", "--commit", theirs)
    own = finish_part(repo)
    assert hashes(repo) == [own]


@pytest.mark.parametrize("subject", ["Stream rows", "Exports (#7)"])
def test_a_rewritten_commit_is_offered_its_successor(repo, subject):
    repo.edit(WORKLOG_PATH, "1a2b3c4", "by hand")
    old = finish_part(repo)
    repo.ok("part", "set", "2", "done", "--commit", "HEAD")
    assert "up to date" in repo.ok("update")
    repo.git("reset", "-q", "--soft", "HEAD~1")
    new = repo.commit(subject)
    assert [each.code for each in repo.findings(WORKLOG_PATH)][-1] == "commit-unreachable"
    assert "up to date" not in repo.ok("update") and hashes(repo) == [new]
    repo.act(WORKLOG_PATH, old, f"Change to {new}: {subject}")
    assert cell(repo) == new


def test_an_unreachable_hash_can_be_replaced_by_command(repo):
    repo.ok("part", "set", "1", "done", "--commit", "HEAD")
    assert repo.codes(WORKLOG_PATH) == []


def test_marking_a_part_done_names_what_blocks_it(box):
    box.write({WORKLOG_PATH: WORKLOG}).ok("item", "add", "Loses rows", "--blocks", "2")
    report = box.ok("part", "set", "2", "done")
    assert "Item #3 is still open and blocks it: Loses rows" in report and "#2" not in report


def test_a_reopened_part_is_offered_the_commit_of_its_rework(repo):
    finish_part(repo, "exports: part 2, first try")
    repo.ok("part", "set", "2", "in-progress")
    repo.commit()
    rework = repo.write({"writer.py": ""}).commit("Flush the last page")
    repo.ok("part", "set", "2", "done")
    repo.commit()
    assert (hashes(repo), cell(repo)) == ([rework], "")


@pytest.mark.parametrize("is_committed", [True, False])
def test_candidates_survive_a_rename(repo, is_committed):
    commit = finish_part(repo, "Stream rows")
    repo.write({"later.py": ""}).commit("Later")
    (repo.root / WORKLOG_PATH).rename(repo.root / "docs/worklogs/csv.md")
    if is_committed:
        repo.write({"README.md": ""}).commit("Rename")
    assert re.findall(r"set 2 done --commit (\w+) --slug csv", repo.ok("update")) == [commit]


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
    commit = (box if kind == "subfolder" else other).commit("exports: part 2")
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
        note = "What only git knows is left out: the git program cannot be run.\n"
        assert (outcome.code, outcome.err) == (0, note if command == ["status"] else "")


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
    assert '"block"' in box.process("hook", input='{"hook_event_name": "Stop"}').out
    assert not marker.exists()
    box.git("status")
    assert marker.exists(), "git itself would have run it"


def test_inside_a_git_hook_a_nested_project_is_still_compared(box, monkeypatch):
    package = Sandbox(box.root / "package").write(texts.PROJECT)
    box.commit()
    package.edit(LOG_PATH, "3 MB", "9 MB")
    monkeypatch.setenv("GIT_DIR", str(box.root / ".git"))
    assert box.faults() == ["entry-edited"]
