"""Undoing a promotion in one step, from wherever an editor's undo has left its three files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from worklog_lsp.project import disk
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Action, Change, FileChange, Safety
from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.edits import delete_lines
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.rebasing import own_lines

from ..files import AGENTS_PATH
from ..model.entry import Entry
from ..model.heading import split_tag
from ..model.log import Log
from ..model.reader import log_of, require_log
from .init import resolve_link
from .promote import default_wording, skill_lines
from .regenerate import regenerate


def _rule_of(entry: Entry) -> str:
    return f"{default_wording(entry)} ({entry.day})"


def _rule_files(project: Project) -> Iterator[Source]:
    folders = (project.root / ".claude" / name for name in ("rules", "skills"))
    paths: list[Path] = [path for folder in folders for path in disk.markdown_below(folder)]
    for path in filter(project.contains, [resolve_link(project, AGENTS_PATH), *paths]):
        if source := project.readable(path):
            yield source


def _holds_nothing_else(source: Source, entry: Entry) -> bool:
    """Whether the file is one that the promotion made, and that nobody has added to."""
    document, rule = source.document, _rule_of(entry)
    if source.path.name == "SKILL.md":
        return own_lines(document) == skill_lines(entry, source.path.parent.name, rule)
    scope = front_matter(document)
    body = [*filter(str.strip, document.lines[scope.stop if scope else 0 :])]
    return source.path.name != AGENTS_PATH and body == [f"- {rule}"]


def take_back(project: Project, entry: Entry) -> Change:
    """A rule that someone has reworded is theirs, so it is shown and not deleted."""
    draft, source, deleted = Draft(project), require_log(project), []
    reworded, is_removed = [], False
    for file in _rule_files(project):
        dated = [n for n, line in enumerate(file.document.lines) if f"({entry.day})" in line]
        ours = [n for n in dated if file.document.lines[n].partition(" ")[2] == _rule_of(entry)]
        if _holds_nothing_else(file, entry):
            deleted.append(FileChange(file.path, file.document, Document.of(""), is_deleted=True))
        elif ours:
            draft.edit(file.path, [delete_lines(file.document, ours[0], ours[0] + 1)])
            is_removed = True
        else:
            reworded += [(file, line) for line in dated]
    for twin in log_of(source).named(entry.text.identity):
        if twin.promoted:
            heading = twin.text.lines[0].rstrip()
            tag = twin.in_heading(len(split_tag(heading)[0]), len(heading))
            draft.edit(source.path, [Edit(tag, "")])
    regenerate(draft)
    draft.summary = f"Took back the promotion of {entry.label}."
    if reworded and not is_removed and not deleted:
        file, line = reworded[0]
        draft.notes.append(
            f"Its rule may be the reworded one on line {line + 1} of {file.relative}, which is "
            "yours to delete."
        )
        draft.show(file.path, line)
    change = draft.change()
    return replace(change, files=(*change.files, *deleted))


def take_back_actions(project: Project, log: Log, entry: Entry) -> Iterator[Action]:
    rule = _rule_of(entry)
    lines = (line for file in _rule_files(project) for line in file.document.lines)
    if log.is_promoted(entry) or any(line.endswith(rule) for line in lines):
        build = partial(take_back, project, entry)
        yield Action("Take back the promotion", Safety.MANUAL, build, f"take-back:{entry.line}")
