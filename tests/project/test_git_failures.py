"""Where git cannot answer, nothing says that all is well."""

import os
import shutil

import pytest

from tests.support import texts
from tests.support.sandbox import Sandbox
from tests.support.texts import LOG_PATH
from tests.support.tools import posix_only
from worklog_lsp.project import git

pytestmark = posix_only


def stand_in(box, monkeypatch, script):
    """A `git` that runs the script first, and then the real one."""
    program = box.root.parent / "bin/git"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\n{script}\nexec {shutil.which("git")} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")


def another_owner(box, monkeypatch):
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    return "safe.directory"


def too_old(box, monkeypatch):
    cases = "*version) echo git version 2.20.1; exit;; *--no-relative*) exit 128;;"
    stand_in(box, monkeypatch, f'case "$*" in {cases} esac')
    return "2.28 or later"


def missing_object(box, monkeypatch):
    blob = box.git("rev-parse", f"HEAD:{LOG_PATH}")
    (box.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    return f"lacks the committed {LOG_PATH}"


def broken_branch(box, monkeypatch):
    (box.root / ".git/refs/heads/main").write_text("")
    return "git says"


def time_out(box, monkeypatch):
    monkeypatch.setattr(git, "TIMEOUT_SECONDS", 0.2)
    stand_in(box, monkeypatch, 'case "$*" in *version) ;; *) sleep 30;; esac')
    return "no answer"


@pytest.fixture
def repo(box):
    box.write(texts.PROJECT | {"web/index.md": ""}).commit()
    return box


@pytest.fixture(params=[another_owner, too_old, missing_object, broken_branch, time_out])
def break_git(request, repo, monkeypatch):
    return lambda: request.param(repo, monkeypatch)


def failures(box, *arguments):
    return [each for each in box.json("check", *arguments) if each["code"] == "git-failed"]


def test_one_finding_says_what_was_not_checked_and_why(repo, break_git):
    repo.edit(LOG_PATH, "3 MB", "9 MB")
    cause = break_git()
    (finding,) = failures(repo)
    assert finding["severity"] == "information"
    assert "entry-edited" in finding["message"] and cause in finding["message"]
    assert "all is well" not in repo.ok("check")
    assert repo.faults("--base", "main") == ["git-failed"]
    assert repo.cli("check", "--base", "main").code == 1


@pytest.mark.parametrize("fault", [another_owner, missing_object, time_out])
def test_a_log_that_may_have_been_deleted(repo, monkeypatch, fault):
    shutil.rmtree(repo.root / ".worklog")
    cause = fault(repo, monkeypatch)
    assert len(failures(repo)) == 1
    assert cause in repo.refused("log", "init")


def test_what_needs_no_git_goes_on_working(repo, break_git):
    break_git()
    for command in ("status", "log add gotcha tea", "log promote zip", "new map", "update exports"):
        repo.ok(*command.split())


def test_outside_a_repository_and_before_the_first_commit_nothing_has_failed(box):
    assert failures(box.write(texts.PROJECT)) == []
    box.git("init", "-q")
    assert failures(box) == []


def clone(repo, monkeypatch, *options):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", *options, repo.root.as_uri(), repo.root.parent / "clone")
    monkeypatch.chdir(repo.root.parent / "clone")
    return Sandbox(repo.root.parent / "clone")


def test_a_sparse_checkout_is_no_deletion(repo):
    repo.git("sparse-checkout", "set", "web")
    assert [each["code"] for each in repo.json("check")] == ["git-failed"]
    assert failures(repo, "web") == []
    assert "sparse" in repo.refused("log", "init")
    assert "sparse" in repo.refused("new", "exports")


def test_a_file_outside_a_sparse_checkout_is_not_missing(repo):
    repo.git("sparse-checkout", "set", ".worklog", ".worksheets", "docs")
    repo.ok("log", "add", "gotcha", "tea", "--file", "src/export.py")
    assert repo.codes(LOG_PATH) == []


def test_a_shallow_clone_of_a_merge_says_what_it_lacks(repo, monkeypatch):
    repo.git("switch", "-qc", "topic")
    repo.commit()
    repo.git("switch", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "--no-edit", "topic")
    shallow = clone(repo, monkeypatch, "--depth=1")
    assert "shallow" in failures(shallow)[0]["message"]
    assert shallow.edit(LOG_PATH, "3 MB", "9 MB").faults() == ["entry-edited"]


def test_a_partial_clone_says_what_it_lacks(repo, monkeypatch):
    repo.edit(LOG_PATH, "3 MB", "9 MB").commit()
    assert repo.faults("--base", "HEAD~") == ["entry-edited"]
    assert clone(repo, monkeypatch, "--filter=blob:none").faults("--base", "HEAD~") == [
        "git-failed"
    ]


def test_a_worktree_gets_the_verdict_of_its_clone(repo, monkeypatch):
    repo.git("worktree", "add", "-q", repo.root.parent / "tree")
    monkeypatch.chdir(repo.root.parent / "tree")
    tree = Sandbox(repo.root.parent / "tree").edit(LOG_PATH, "3 MB", "9 MB")
    assert tree.faults("--base", "main") == ["entry-edited"]


def test_base_is_not_asked_of_a_nested_repository(repo):
    repo.git("branch", "release")
    inner = Sandbox(repo.root / "inner").write({LOG_PATH: texts.LOG})
    inner.commit()
    assert repo.cli("check", "--base", "release").code == 0
    inner.edit(LOG_PATH, "3 MB", "9 MB")
    assert repo.faults("--base", "release") == ["entry-edited"]


def test_init_never_covers_a_committed_log(repo):
    (repo.root / LOG_PATH).unlink()
    assert "git restore" in repo.refused("log", "init")


def test_tracked_leaves_out_drafts_and_misses_no_deletion(repo):
    repo.write({"docs/worklogs/draft.md": "<!-- Work log: status=oops -->\n"})
    assert repo.faults() and repo.faults("--tracked") == []
    repo.git("rm", "-q", "--cached", LOG_PATH)
    assert "entry-edited" in repo.faults("--tracked")
