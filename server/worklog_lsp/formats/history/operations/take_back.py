"""Undoing a promotion in one step, from wherever an editor's undo has left its three files."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Annotated

from worklog_lsp.declaration import operation
from worklog_lsp.project import disk
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, FileChange, RefusedError, Safety
from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.edits import delete_lines
from worklog_lsp.text.escape import listed
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.rebasing import own_lines

from ..model.entry import Entry
from ..model.heading import split_tag
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import require_log
from ..queries.promoted import StandingRule, default_rule, is_as_generated, rules_of, unowned_rules
from ..queries.search import find_entry, naming
from .composing import edit_history
from .promote import skill_lines
from .regenerate import regenerate


def _holds_nothing_else(rule: StandingRule, entry: Entry) -> bool:
    """Whether the file is one that the promotion made, and that nobody has added to."""
    file, text = rule
    lines, scope = own_lines(file.document), front_matter(file.document)
    if file.path.name == "SKILL.md":
        written = [*lines[: text.line], text.words, *lines[text.stop :]]
        return written == skill_lines(entry, file.path.parent.name, default_rule(entry))
    others = [*lines[scope.stop if scope else 0 : text.line], *lines[text.stop :]]
    return file.relative.startswith(".claude/rules/") and not any(map(str.strip, others))


def take_back(project: Project, entry: Entry) -> Change:
    """A rule that someone has reworded is theirs, so it is shown and not deleted."""
    draft, source, deleted = Draft(project), require_log(project), []
    rules = rules_of(project, entry)
    if not rules and not log_of(source).is_promoted(entry):
        raise RefusedError(f"{entry.label} is not promoted")
    if not rules:
        dated = [rule.place for rule in unowned_rules(project) if rule.text.day == entry.day]
        advice = f" Look at {listed(dated)}, with the same date." if dated else ""
        draft.notes.append(f"No rule names this entry, so none was removed.{advice}")
    for rule in reversed(rules):
        file, text = rule
        if not is_as_generated(text, entry):
            draft.notes.append(
                f"Its rule, on {rule.place}, has a person's wording, so it is yours to delete."
            )
            draft.show(file.path, text.line)
        elif _holds_nothing_else(rule, entry):
            is_last = (
                file.path.name == "SKILL.md" and len([*disk.list_folder(file.path.parent)]) == 1
            )
            gone = FileChange(file.path, file.document, Document.of(""), is_deleted=True)
            deleted.append(replace(gone, takes_its_folder=is_last))
        else:
            document = draft.source(file.path).document
            draft.edit(file.path, [delete_lines(document, text.line, text.stop)])
    for twin in log_of(source).named(entry.text.identity):
        if twin.promoted:
            heading = twin.text.lines[0].rstrip()
            tag = twin.in_heading(len(split_tag(heading)[0]), len(heading))
            edit_history(draft, [Edit(tag, "")])
    regenerate(draft)
    if deleted or draft.change().files:
        draft.summary = f"Took back the promotion of {entry.label}."
    change = draft.change()
    return replace(change, files=(*change.files, *deleted))


@operation("log demote", "demote", "Take Back a Promotion…", '"query strings"')
def demote(
    project: Project,
    text: Annotated[str, naming("Which entry?", "promoted entry", Log.is_promoted)],
) -> Change:
    """Take back the promotion of the entry that TEXT names."""
    return take_back(project, find_entry(log_of(require_log(project)), text))


def take_back_actions(project: Project, log: Log, entry: Entry) -> Iterator[Action]:
    if log.is_promoted(entry) or rules_of(project, entry):
        build = partial(take_back, project, entry)
        yield Action("Take back the promotion", Safety.MANUAL, build, f"take-back:{entry.line}")
