"""Changing an entry as the LOG allows: by appending a copy that supersedes it."""

from collections.abc import Sequence

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.settings import matches
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import RefusedError
from worklog_lsp.text.document import Edit
from worklog_lsp.text.edits import replace_lines
from worklog_lsp.text.markdown import front_matter
from worklog_lsp.text.secrets import lines_without_secrets, without_secrets

from ..model.entry import Entry
from ..model.entry_text import AMENDED, identity_of
from ..model.heading import UPDATED, format_heading, split_tag
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import require_log
from ..queries.promoted import globs_of, rule_mark, rule_texts, rules_of
from ..queries.review import dead_globs
from ..queries.search import find_entry
from .composing import append_entries, edit_history, entry_lines
from .promote import as_glob, as_yaml, with_mark


def still_holds(log: Log, entry: Entry) -> bool:
    return bool(entry.day and entry.headline) and not log.successor(entry)


def require_holding(project: Project, text: str) -> Entry:
    entry = find_entry(log := log_of(require_log(project)), text)
    if not still_holds(log, entry):
        raise RefusedError(f"{entry.label} is {log.state(entry) if entry.day else 'undated'}")
    return entry


def unused_headline(project: Project, headline: str) -> str:
    """The headline, with "(updated)" added if an entry of today has it already."""
    log, headline = log_of(require_log(project)), without_secrets(headline)
    first, number = UPDATED.sub("", headline), 1
    while log.named(identity_of(project.today, headline)):
        headline = f"{first} (updated {number})" if number > 1 else f"{first} (updated)"
        number += 1
    return headline


def _new_globs(
    project: Project, entry: Entry, globs: list[str], files: Sequence[str], is_alone: bool
) -> list[str]:
    """The new `paths:` of a rule's file.

    Old paths stay if another rule in the file may need them.
    """
    dropped = dead_globs(project, globs)
    dropped += [as_glob(old.file) for old in entry.text.paths if is_alone and old.path not in files]
    kept = [glob for glob in globs if glob not in dropped]
    added = (name for name in files if not matches(name, [f"/{glob}" for glob in kept]))
    return [*dict.fromkeys([*kept, *map(as_glob, added)])]


def _move_rule(draft: Draft, entry: Entry, headline: str, files: Sequence[str]) -> None:
    """Hand the entry's promoted rule over to its copy, and apply it to the copy's files."""
    project = draft.project
    for file, text in reversed(rules_of(project, entry)):
        mark = with_mark(draft.source(file.path).document, text, rule_mark(project.today, headline))
        document = draft.edit(file.path, [mark])
        lines = document.lines[text.line : text.stop]
        redated = [line.replace(f"({entry.day})", f"({project.today})") for line in lines]
        edits = [replace_lines(document, text.line, text.stop, redated)]
        old = globs_of(document)
        globs = _new_globs(project, entry, old, files, is_alone=len(rule_texts(document)) == 1)
        if (block := front_matter(document)) and old and globs and globs != old:
            start = next(n for n in range(*block) if document.lines[n].startswith("paths"))
            keys = (n for n in range(start + 1, block.stop) if document.lines[n][:1].isalpha())
            listed = ["paths:", *(f"  - {as_yaml(glob)}" for glob in globs)]
            edits.append(replace_lines(document, start, next(keys, block.stop - 1), listed))
        draft.edit(file.path, edits)
    heading = entry.text.lines[0].rstrip()
    edit_history(draft, [Edit(entry.in_heading(len(split_tag(heading)[0]), len(heading)), "")])


def append_copy(
    draft: Draft,
    entry: Entry,
    files: Sequence[str],
    headline: str = "",
    bullets: Sequence[str] = (),
    fences: Sequence[str] = (),
    salt: bytes = b"",
) -> int:
    """Append a copy of the entry with these files, and return the number of its first line."""
    project = draft.project
    headline = unused_headline(project, headline or entry.headline)
    if entry.promoted:
        _move_rule(draft, entry, headline, files)
    old = [line for line in lines_without_secrets(entry.text.own_lines) if line.strip() != AMENDED]
    code = next((n for n, line in enumerate(old) if line.startswith(("```", "~~~"))), len(old))
    prose = "\n".join(["\n".join(old[:code]).rstrip(), *(f"- {text}" for text in bullets)])
    blocks = (block.strip("\n") for block in (prose, "\n".join(old[code:]), *fences, AMENDED))
    heading = format_heading(project.today, entry.type, headline, entry.promoted)
    lines = entry_lines(heading, (), [entry.citation], files, [*filter(None, blocks)])
    return append_entries(draft, [lines], salt)
