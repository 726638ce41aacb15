"""The entries that need a person's eye, since the project has moved on beneath them."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.entry_text import plain_path
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.queries.by_path import unfollowed_names
from worklog_lsp.formats.history.queries.promoted import globs_of, rules_of
from worklog_lsp.project import disk
from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import present_names
from worklog_lsp.project.settings import matches
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Remedy
from worklog_lsp.text.escape import some
from worklog_lsp.text.paths import fits, is_pattern

_USAGES = {
    "log relink": "TEXT --file PATH",
    "log retire": "TEXT --reason TEXT",
    "log amend": "TEXT --avoid CODE",
    "log demote": "TEXT",
    "log sample": "",
}


class Doubt(NamedTuple):
    entry: Entry
    reason: str
    #: The operations that would settle it, by their names on the command line.
    operations: tuple[str, ...]

    @property
    def remedies(self) -> list[Remedy]:
        own = {"text": self.entry.citation}
        return [Remedy(name, own if "TEXT" in _USAGES[name] else {}) for name in self.operations]

    @property
    def command(self) -> str:
        text = shlex.quote(self.entry.citation)
        usages = (f"{name} {_USAGES[name]}".replace("TEXT", text, 1) for name in self.operations)
        return ", or ".join(f"worklog-lsp {usage}".rstrip() for usage in usages)


def _is_saved(project: Project, name: str) -> bool:
    """Whether the file is on disk. An editor can keep a deleted file open."""
    path = project.root / name
    return project.has(path) and (path not in project.snapshot.buffers or disk.exists(path))


def is_there(project: Project, name: str, day: object) -> bool:
    """Whether a path still leads to a file. What cannot be looked for counts as there."""
    if ":/" in name or name.startswith("~") or "{" in name or ".." in name.split("/"):
        return True
    if _is_saved(project, name):
        return True
    if is_pattern(name):
        files = project.git.ask(Repository.tracked_files)
        return files is None or any(
            fits(p, file) for p in present_names(project, name, str(day)) for file in files
        )
    return any(_is_saved(project, present) for present in present_names(project, name, str(day)))


def dead_globs(project: Project, globs: list[str]) -> list[str]:
    files = project.git.ask(Repository.tracked_files) if globs else None
    if files is None:
        return []

    def matches_any(glob: str) -> bool:
        # Most globs begin with a plain folder, which rules out most files at a glance.
        start = glob.removeprefix("./").split("/")[0]
        near = (name for name in files if name.startswith(start) or not start.isalnum())
        return any(matches(name, [f"/{glob.removeprefix('./')}"]) for name in near)

    return [glob for glob in globs if not matches_any(glob)]


def doubts(project: Project, log: Log) -> Iterator[Doubt]:
    known: dict[str, bool] = {}
    gone = []
    for entry in (entry for entry in log.entries if not log.successor(entry)):
        names = [plain_path(written.file) for written in entry.text.paths if not written.annotated]
        for name in names:
            known[name] = known[name] if name in known else is_there(project, name, entry.day)
        is_gone = bool(names) and not any(map(known.__getitem__, names))
        if not is_gone and not entry.promoted:
            continue
        if is_gone:
            reason = f"None of its files exists: {some(names)}."
            gone.append((names, Doubt(entry, reason, ("log relink", "log retire"))))
        elif not rules_of(project, entry):
            reason = "It was promoted, and no rule in the files that agents read names it."
            yield Doubt(entry, reason, ("log demote",))
        else:
            for rule in rules_of(project, entry):
                globs = globs_of(rule.file.document)
                if globs and dead_globs(project, globs) == globs:
                    yield Doubt(
                        entry,
                        f"The `paths:` of {rule.file.relative} match no file.",
                        ("log relink",),
                    )
    # What git ignores may only be absent from this clone.
    absent = tuple(sorted({name for names, _ in gone for name in names if not is_pattern(name)}))
    ignored = (project.git.ask(Repository.ignored, absent) if absent else None) or frozenset()
    is_shallow = project.git.ask(Repository.is_shallow)
    unsure = ignored.union(unfollowed_names(project) if absent and is_shallow else ())
    yield from (doubt for names, doubt in gone if unsure.isdisjoint(names))
