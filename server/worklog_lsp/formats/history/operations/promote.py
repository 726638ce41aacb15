"""Promoting an entry: it becomes a rule where agents read it, is tagged, and leaves the BRIEF."""

import json
import re
import unicodedata
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path
from typing import Annotated

from worklog_lsp.declaration import About, operation
from worklog_lsp.formats.history.queries.promoted import globs_of
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.renames import new_name
from worklog_lsp.project.settings import matches
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, RefusedError, Safety
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.edits import append_block
from worklog_lsp.text.escape import as_code, for_bullet, listed, quoted
from worklog_lsp.text.lists import extend_list
from worklog_lsp.text.markdown import heading_key, read_structure
from worklog_lsp.text.secrets import lines_without_secrets, without_secrets
from worklog_lsp.text.words import slugify

from ..files import AGENTS_PATH
from ..model.entry import Entry
from ..model.heading import PROMOTED
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import require_log
from ..queries.promoted import (
    OPENINGS,
    RULE_MARK,
    RuleText,
    StandingRule,
    default_rule,
    is_as_generated,
    rule_mark,
    rules_of,
)
from ..queries.search import find_entry, naming
from .composing import edit_history
from .init import resolve_link
from .regenerate import regenerate

_HARD_NOS = "Hard nos"


def _show(draft: Draft, path: Path, rule: str) -> None:
    lines = draft.source(path).document.lines
    number = next(n for n, line in enumerate(lines) if rule in line)
    start = lines[number].index(rule)
    # The date and the comment stay, since they tie the rule to its entry.
    draft.leave_to_user(path, Span.on(number, start, start + rule.rindex(" (")))


def _add_bullet(draft: Draft, path: Path, start: int, stop: int, rule: str) -> None:
    draft.edit(path, [extend_list(draft.source(path).document, start, stop, [rule])])


def add_to_agents(draft: Draft, entry: Entry, rule: str) -> None:
    path = resolve_link(draft.project, AGENTS_PATH)
    section = [f"## {_HARD_NOS}", "", f"- {rule}"]
    if not draft.project.exists(path):
        draft.write(path, section)
    else:
        document = draft.source(path).document
        headings = read_structure(document).headings
        wanted = (
            n
            for n, heading in enumerate(headings)
            if heading_key(heading.text).startswith("hard no")
        )
        if (index := next(wanted, None)) is None:
            draft.edit(path, [append_block(document, section)])
        else:
            stop = headings[index + 1].line if index + 1 < len(headings) else document.line_count
            _add_bullet(draft, path, headings[index].body, stop, rule)
    _show(draft, path, rule)


def _names(entry: Entry) -> Iterator[str]:
    name = slugify(without_secrets(entry.headline)) or f"{entry.type}-{entry.day}"
    return (name if number == 1 else f"{name}-{number}" for number in count(1))


def as_glob(name: str) -> str:
    return re.sub(r"[\[\]{}]", r"\\\g<0>", name) + ("**" if name.endswith("/") else "")


def add_to_rules(draft: Draft, entry: Entry, rule: str) -> None:
    project = draft.project
    folder = project.root / ".claude/rules"
    files = [
        written.file
        for written in entry.text.paths
        if project.contains(project.root / written.file)
    ]
    files = [new_name(project, name) or name for name in files]
    existing = [path for path in project.markdown_below(folder) if project.contains(path)]
    fitting = {
        path: hits
        for path in existing
        if (source := project.readable(path)) and (globs := globs_of(source.document))
        if (hits := sum(matches(file, [f"/{glob}" for glob in globs]) for file in files))
    }
    if fitting:
        path = resolve_link(project, project.relative(max(fitting, key=fitting.__getitem__)))
        _add_bullet(draft, path, 0, draft.source(path).document.line_count, rule)
    else:
        path = next(p for name in _names(entry) if not project.exists(p := folder / f"{name}.md"))
        globs = [*map(as_glob, files)]
        scope = ["---", "paths:", *(f"  - {as_yaml(glob)}" for glob in globs), "---", ""]
        draft.write(path, [*(scope if files else []), f"- {rule}"])
    _show(draft, path, rule)


def add_skill(draft: Draft, entry: Entry, rule: str) -> None:
    folder = draft.project.root / ".claude/skills"
    name = next(
        name for name in _names(entry) if not draft.project.exists(folder / name / "SKILL.md")
    )
    path = folder / name / "SKILL.md"
    draft.write(path, skill_lines(entry, name, rule))
    _show(draft, path, rule)


def skill_lines(entry: Entry, name: str, rule: str) -> list[str]:
    steps = lines_without_secrets(entry.text.own_lines)
    files = ", ".join(as_code(written.path) for written in entry.text.paths)
    description = as_yaml(without_secrets(entry.headline)[:1000])
    lines = ["---", f"name: {name}", f"description: {description}", "---", "", rule]
    return [*lines, *(["", *steps] if steps else []), *(["", f"Files: {files}"] if files else [])]


def as_yaml(text: str) -> str:
    """A JSON string is a YAML string, as long as it has no control characters."""
    plain = "".join(char for char in text if unicodedata.category(char) != "Cc")
    return json.dumps(plain, ensure_ascii=False)


PROMOTION_TARGETS: dict[str, tuple[str, Callable[[Draft, Entry, str], None]]] = {
    "agents": ("Promote to AGENTS.md", add_to_agents),
    "rules": ("Promote to .claude/rules", add_to_rules),
    "skill": ("Promote to a skill", add_skill),
}


def refusal_reason(log: Log, entry: Entry) -> str:
    """Why the entry cannot become a rule, if it cannot."""
    if entry.type == "question":
        return "a question is no rule; answer it, and promote the answer"
    if successor := log.successor(entry):
        return f"it was superseded by {successor.label}"
    if entry.type not in OPENINGS or not entry.day or not entry.headline:
        return "its heading needs a date, a known type and a headline first"
    return ""


def with_mark(document: Document, text: RuleText, mark: str) -> Edit:
    """The edit that makes a rule name an entry, in place of any that it names now."""
    for number in range(text.line, text.stop):
        for old in RULE_MARK.finditer(document.lines[number]):
            if old[2] == text.checksum:
                return Edit(Span.on(number, *old.span()), mark)
    return Edit(Span.at(*document.line_span(text.stop - 1).end), f" {mark}")


def link_rule(draft: Draft, rule: StandingRule, entry: Entry) -> None:
    mark, path = rule_mark(entry.day, entry.headline), rule.file.path
    draft.edit(path, [with_mark(draft.source(path).document, rule.text, mark)])


def _link_older_rules(draft: Draft, log: Log, entry: Entry) -> None:
    """Give the older rules of this entry's date a comment that names their entry.

    They are known only by their date, which becomes ambiguous once this entry is promoted too.
    """
    rivals = [other for other in log.tagged_as_promoted if other.day == entry.day]
    links = [(rule, other) for other in rivals for rule in rules_of(draft.project, other)]
    for rule, other in links:
        if not rule.text.checksum and not is_as_generated(rule.text, other):
            link_rule(draft, rule, other)


def promote(project: Project, entry: Entry, target: str, rule: str = "") -> Change:
    source = require_log(project)
    log = log_of(source)
    if reason := refusal_reason(log, entry):
        raise RefusedError(f"{entry.label} cannot be promoted: {reason}")
    draft = Draft(project)
    # The rule comes before the tag: a run that is cut short can then be repeated.
    if old := next(iter(rules_of(project, entry)), None):
        draft.notes.append(
            f"{old.file.relative} has this rule already, on line {old.text.line + 1}."
        )
        draft.show(old.file.path, old.text.line)
    else:
        _link_older_rules(draft, log, entry)
        wording = draft.fit(rule, for_bullet)
        text = f"{wording} ({entry.day})" if wording else default_rule(entry)
        PROMOTION_TARGETS[target][1](draft, entry, f"{text} {rule_mark(entry.day, entry.headline)}")
    if draft.reveal and not (old and log.is_promoted(entry)):
        consequence = "other clones get neither rule nor BRIEF line without `git add -f`"
        draft.warn_if_ignored(draft.reveal.path, consequence)
        draft.summary = f"Promoted {entry.label}."
    if not log.is_promoted(entry):
        edit_history(draft, [Edit(Span.at(*entry.heading_span.end), f" {PROMOTED}")])
    regenerate(draft)
    return draft.change()


def _is_promotable(log: Log, entry: Entry) -> bool:
    return not log.is_promoted(entry) and not refusal_reason(log, entry)


_TARGETS = {name: title for name, (title, _) in PROMOTION_TARGETS.items()}


@operation("log promote", "promote", "Promote an Entry to a Rule…", '"query strings" --to rules')
def promote_by_text(
    project: Project,
    text: Annotated[str, naming("Which entry?", "entry to promote", _is_promotable)],
    *,
    to: Annotated[str, About(ask="Where does the rule go?", choices=_TARGETS)] = "agents",
    rule: Annotated[str, About("The rule's wording. Default: the headline.")] = "",
) -> Change:
    """Turn the entry that TEXT names into a standing rule."""
    if to not in PROMOTION_TARGETS:
        raise RefusedError(
            f"a rule goes to {listed([*PROMOTION_TARGETS], 'or')}, not to {quoted(to)}"
        )
    return promote(project, find_entry(log_of(require_log(project)), text), to, rule)


def promote_actions(project: Project, entry: Entry) -> list[Action]:
    return [
        Action(
            title,
            Safety.MANUAL,
            partial(promote, project, entry, target),
            f"promote:{target}:{entry.line}",
        )
        for target, (title, _) in PROMOTION_TARGETS.items()
    ]
