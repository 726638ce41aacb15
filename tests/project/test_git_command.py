"""Asking git again gives the digest that the first answer had, or else none."""

import pytest

from tests.support.tools import posix_only
from worklog_lsp.project import git_command
from worklog_lsp.project.git import Repository


def test_each_kind_of_answer_is_the_same_again(box):
    box.write({"long.txt": "a line\n" * 50_000}).commit()
    repository = Repository(box.root, box.root)
    repository.transcript = {}
    repository.resolve("HEAD")
    repository.resolve("absent")
    repository.output("show", "HEAD:long.txt")
    repository.document_at("HEAD", "long.txt")
    assert len({*repository.transcript.values()}) == 4
    for (_, folder, *command), digest in repository.transcript.items():
        assert git_command.ask_again(folder, *command) == digest


@posix_only
@pytest.mark.parametrize("feed", [None, b"HEAD\n"])
@pytest.mark.parametrize("script", [None, "#!/bin/sh\nexec sleep 60\n"])
def test_a_git_that_is_missing_or_hangs_gives_no_answer(box, monkeypatch, script, feed):
    if script:
        (box.write({"slow-git": script}).root / "slow-git").chmod(0o755)
    monkeypatch.setenv("GIT_PYTHON_GIT_EXECUTABLE", str(box.root / "slow-git"))
    monkeypatch.setattr(git_command, "TIMEOUT_SECONDS", 0.2)
    assert git_command.ask_again(str(box.root), ("version",), feed) is None
