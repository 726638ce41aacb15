"""Which files an edit can give other findings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from worklog_lsp.analysis.files import file_at
from worklog_lsp.project.snapshot import Snapshot
from worklog_lsp.results import Finding
from worklog_lsp.workflows.dependencies import (
    OF_A_STRANGER,
    Dependencies,
    Fact,
    dependencies_of,
    topics_of,
)


class DependencyGraph:
    def __init__(self) -> None:
        self._known: dict[Path, Dependencies] = {}
        #: How many files give each fact, by the project's root.
        self._givers: dict[Path, Counter[Fact]] = defaultdict(Counter)
        self._roots: dict[Path, Path] = {}
        #: The files that each file's findings point into, and so quote and give a line of.
        self._cited: dict[Path, set[Path]] = {}

    def __contains__(self, path: Path) -> bool:
        return path in self._known

    def note_findings(self, path: Path, findings: Iterable[Finding]) -> None:
        cited = {each.location.path for finding in findings for each in finding.related} - {path}
        self._cited.pop(path, None)
        self._cited |= {path: cited} if cited else {}

    def update(self, snapshot: Snapshot, path: Path) -> set[Path]:
        """Take in a file's new text, and return the other files that have to be checked again."""
        file, old = file_at(snapshot, path), self._known.get(path, OF_A_STRANGER)
        is_read = file and file.source.content.readable
        new = dependencies_of(file.source, file.kind.name) if file and is_read else OF_A_STRANGER
        self._known[path] = new
        found = {*old.followers, *new.followers}
        found.update(other for other, cited in self._cited.items() if path in cited)
        if old.gives != new.gives:
            root = self._roots[path] = file.project.root if file else self._roots[path]
            givers, came, went = self._givers[root], new.gives - old.gives, old.gives - new.gives
            givers.update(came)
            givers.subtract(went)
            changed = [*(f for f in came if givers[f] == 1), *(f for f in went if not givers[f])]
            needing = (
                {other: each.needs for other, each in self._known.items() if each.needs}
                if changed
                else {}
            )
            topics = topics_of(changed) if needing else set()
            found.update(other for other, needs in needing.items() if not needs.isdisjoint(topics))
            if any(fact.startswith("/") for fact in changed):
                snapshot.workspace.forget_listings()
        return found - {path}
