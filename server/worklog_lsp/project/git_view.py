"""Answers from git, kept until the repository changes, and fetched off the keystroke path."""

import logging
import os
import threading
import time
from collections.abc import Callable
from copy import copy
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any, TypeVar, TypeVarTuple, cast

from worklog_lsp.project import cache
from worklog_lsp.project.git import GitFailedError, GitTimeoutError, Repository
from worklog_lsp.project.layout import ancestors
from worklog_lsp.project.stamps import git_folders, git_state_files, stamp

if TYPE_CHECKING:
    from concurrent.futures import Future

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")

_THREADS = 3
_PATIENCE_SECONDS = 0.5
_RETRY_AFTER_SECONDS = 60


class GitPendingError(Exception):
    """git is still working on the answer. Ask again when `answer` is done."""

    def __init__(self, answer: "Future[Any]") -> None:
        self.answer = answer


class Background:
    """Daemon threads, so that a hung git cannot keep the process from ending."""

    def __init__(
        self, on_answer: Callable[[], object], later: Callable[[Callable[[], None]], object]
    ) -> None:
        """`later` starts each job once the caller is idle, so that the two do not compete."""
        self._on_answer = on_answer
        self._later = later
        self._jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        for _ in range(_THREADS):
            threading.Thread(target=self._work, daemon=True).start()

    def submit(self, job: Callable[[], T]) -> "Future[T]":
        from concurrent.futures import Future

        answer: Future[T] = Future()
        answer.set_running_or_notify_cancel()
        self._later(lambda: self._jobs.put((job, answer)))
        return answer

    def _work(self) -> None:
        while True:
            thread = threading.Thread(target=self._answer, args=self._jobs.get(), daemon=True)
            thread.start()
            # A slow question goes on by itself, and gives up its place to the next.
            thread.join(_PATIENCE_SECONDS)

    def _answer(self, job: Callable[[], Any], answer: "Future[Any]") -> None:
        try:
            answer.set_result(job())
        except Exception as error:
            logging.getLogger(__name__).exception("A question to git failed")
            answer.set_result(GitFailedError(f"its answer could not be read ({error!r})"))
        self._on_answer()


class GitView:
    def __init__(self, root: Path, background: Background | None) -> None:
        self._root = root
        self._background = background
        self._answers: dict[object, Any] = {}
        self._state: list[object] | None = None
        self._watched: list[str] = []
        self._failures: list[tuple[float, GitFailedError]] = []
        self._is_optional = False
        #: By question, the commands that answered it. `used` collects them for the cache.
        self._transcripts: dict[object, cache.States] = {}
        self.used: cache.States = {}
        self.top: Path | None = None
        self.is_sparse = False
        self.repository: Repository | None = None
        self.refresh()

    def refresh(self) -> bool:
        """Forget the answers if the repository has changed, and say whether it has."""
        if self._failures and time.monotonic() - self._failures[0][0] > _RETRY_AFTER_SECONDS:
            self._state = None
        if [*map(stamp, self._watched)] == self._state:
            return False
        folders = [self._root, *self._root.parents]
        top = next((folder for folder in folders if os.path.lexists(folder / ".git")), None)
        self.top, self.repository = top, Repository(self._root, top) if top else None
        self.is_sparse = bool(top and Path(git_folders(top)[0], "info/sparse-checkout").exists())
        self._watched = git_state_files(str(self._root), str(top) if top else None)
        self._state = [*map(stamp, self._watched)]
        self._answers, self._failures = {}, []
        return True

    @property
    def own_reads(self) -> list[str]:
        """The files in `.git` that we read ourselves, without asking git."""
        nearer = [os.path.join(folder, ".git") for folder in ancestors(str(self._root / "any"))]
        if self.top is None:
            return nearer
        own, shared = git_folders(self.top)
        return [*nearer, f"{own}/MERGE_HEAD", f"{own}/info/sparse-checkout", f"{shared}/shallow"]

    @property
    def has_failed(self) -> bool:
        return bool(self._failures)

    def pinned(self, is_optional: bool) -> "GitView":
        """This view for one snapshot. If git is optional, a missing answer is None."""
        view = copy(self)
        view._is_optional = is_optional
        return view

    def ask(
        self, question: Callable[[Repository, *Arguments], T | None], *arguments: *Arguments
    ) -> T | None:
        """`question(repository, *arguments)`, or None outside a repository.

        Raises GitFailedError where git cannot answer.
        """
        repository = self.repository
        if repository is None:
            return None

        def job() -> T | GitFailedError | None:
            # A command would otherwise wait as long again for each further question.
            for _, earlier in () if self._background else self._failures:
                if isinstance(earlier, GitTimeoutError):
                    return earlier
            try:
                return question(repository, *arguments)
            except GitFailedError as failure:
                self._failures.append((time.monotonic(), failure))
                return failure

        key = (question, arguments)
        if key not in self._answers:
            background = self._background
            if not background:
                repository.transcript = self._transcripts[key] = {}
            self._answers[key] = background.submit(job) if background else job()
        answer = self._answers[key]
        self.used.update(self._transcripts.get(key, {}))
        if self._background and not answer.done():
            if self._is_optional:
                return None
            raise GitPendingError(answer)
        answer = answer.result() if self._background else answer
        if not isinstance(answer, GitFailedError):
            return cast("T | None", answer)
        if self._is_optional:
            return None
        # An exception that is kept, even in a local name, keeps each frame's copy of a LOG alive.
        raise type(answer)(str(answer))
