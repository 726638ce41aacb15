"""Each file's findings from an earlier `check`, while nothing that they read has changed."""

from collections.abc import Collection, Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

from worklog_lsp.project import cache
from worklog_lsp.project.inputs import Inputs, UncacheableError
from worklog_lsp.project.memory import digest
from worklog_lsp.project.reads import Reads
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Finding, Safety, Severity
from worklog_lsp.text.document import Span
from worklog_lsp.text.secrets import without_secrets
from worklog_lsp.workflows import KINDS

from .catalogue import RULE_FAILED
from .checking import Unchecked, findings
from .files import File, file_in

_KINDS = {kind.name: kind for kind in KINDS}


def _plain(finding: Finding) -> object:
    fixes = [(without_secrets(fix.title), str(fix.safety)) for fix in finding.fixes[:1]]
    return finding.code, int(finding.severity), (*finding.span,), finding.message, fixes


def _finding(code: str, severity: int, span: Any, message: str, fixes: Any) -> Finding:
    """A finding from the cache. Its fix has only a title, since `--fix` uses fresh findings."""
    named = [Action(title, Safety(safety), tuple) for title, safety in fixes]
    return Finding(code, Severity(severity), Span(*span), message, named)


class CachedFindings:
    """The cached findings of one project.

    A "reader" is whatever has read some inputs: the check of one file, or a tracked question.
    """

    def __init__(self, project: Project, ignore: Collection[str]) -> None:
        self._project, self._ignore, self._inputs = project, ignore, Inputs(project)
        hidden = sorted(map(str, project.workspace.hidden))
        self._key = (
            "check",
            str(project.root),
            sorted(ignore),
            hidden,
            str(project.workspace.boundary),
        )
        # A branch can move, and so what `--base` names is another commit each time.
        self._is_on = cache.is_on() and project.base is None
        self._has_news = False
        #: What the cached results rest on together, git's answers among it.
        self._common: cache.States = {}
        self._states: cache.States = {}
        #: By reader: the inputs and the other readers that it has read.
        self._reads: dict[str, tuple[list[tuple[str, str]], list[str]]] = {}
        self._results: dict[str, tuple[str, list[Any]]] = {}
        self._names: dict[Hashable, str] = {}
        if cached := cache.load(self._key) if self._is_on else None:
            self._take_what_holds(*cached)

    def _take_what_holds(
        self, day: str, common: Any, states: Any, reads: Any, results: Any
    ) -> None:
        disk = cache.Disk()
        if day != str(self._project.today) or not disk.all_hold(common):
            return
        self._common = common
        changed = disk.changed(states)
        # Results are ordered so that each comes after its inputs.
        for name, (inputs, readers) in reads.items():
            if changed.isdisjoint(inputs) and all(reader in self._reads for reader in readers):
                self._reads[name] = inputs, readers
        self._states = {key: states[key] for inputs, _ in self._reads.values() for key in inputs}
        self._results = {name: result for name, result in results.items() if name in self._reads}

    def check(self, path: Path, unchecked: Unchecked) -> tuple[bool, list[tuple[File, Finding]]]:
        """Whether the file is one of ours, and its findings."""
        project, name = self._project, str(path)
        if name in self._results:
            kind, found = self._results[name]
            source = project.source(path) if found else None
            if not found or (source and self._is_as_cached(path)):
                pairs = [
                    (File(source, _KINDS[kind]), _finding(*fields)) for fields in found if source
                ]
                return bool(kind), pairs
        if self._is_on:
            project = project.snapshot.recording().project(project.root)
        own: Unchecked = {}
        file = file_in(project, path)
        fresh = findings(file, self._ignore, own) if file else []
        unchecked |= own | unchecked
        if self._is_on and not own and all(finding.code != RULE_FAILED.code for finding in fresh):
            with suppress(UncacheableError):
                self._note(name, project.snapshot.reads)
                self._results[name] = file.kind.name if file else "", [*map(_plain, fresh)]
                self._has_news = True
        return file is not None, [(file, finding) for finding in fresh if file]

    def _is_as_cached(self, path: Path) -> bool:
        """The report shows lines of the text that was read just now."""
        with suppress(UncacheableError):
            return self._inputs.states[key := self._inputs.add(path)] == self._states.get(key)
        return False

    def _note(self, name: str, reads: Reads) -> None:
        inputs, questions = self._inputs.split(reads)
        for key in inputs:
            if self._states.setdefault(key, self._inputs.states[key]) != self._inputs.states[key]:
                raise UncacheableError
        for question in (question for question in questions if question not in self._names):
            assert isinstance(question, tuple)
            own = digest((question[0].__module__, question[0].__qualname__, question[1:]))
            self._note(own, self._project.snapshot.reads_of.get(question, {}))
            self._names[question] = own
        self._reads[name] = inputs, [self._names[question] for question in questions]

    def save(self) -> None:
        with suppress(UncacheableError):
            if self._has_news:
                # Where an answer has changed during this run, the older one never holds again.
                common, day = self._inputs.of_project() | self._common, str(self._project.today)
                cache.store(self._key, (day, common, self._states, self._reads, self._results))
