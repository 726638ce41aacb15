"""The guards of a LOG: the code that its entries name, and the files that it must stay out of."""

from collections.abc import Iterable

from worklog_lsp.dead_ends.commits import Removal, named_now, removals
from worklog_lsp.dead_ends.matching import Guard, squeezed
from worklog_lsp.dead_ends.samples import Sample
from worklog_lsp.formats.history.model.code import may_name_code
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of
from worklog_lsp.formats.history.model.whole import log_source
from worklog_lsp.project.snapshot import Project, tracked
from worklog_lsp.text.secrets import lines_without_secrets, secret_named


def commits_needed(entry: Entry) -> tuple[str, ...]:
    """The commits from which an entry's sample must be taken, because it has none of its own."""
    return () if entry.text.code.samples else entry.text.code.reverted


def removals_for(project: Project, entries: Iterable[Entry]) -> dict[str, Removal]:
    hashes = tuple(sorted({commit for entry in entries for commit in commits_needed(entry)}))
    return (project.git.ask(removals, hashes) if hashes else None) or {}


def _guard_of(entry: Entry, removed: dict[str, Removal]) -> Guard:
    """The entry's guard, with its files named as in the entry. Renames are not followed yet."""
    names = {name for name in entry.text.arrow_names if ":/" not in name and not secret_named(name)}
    taken = [removed[commit].sampled for commit in commits_needed(entry) if commit in removed]
    samples = [
        Sample.of(lines_without_secrets(lines), own) for lines, own in entry.text.code.samples
    ]
    samples += [sampled.sample for sampled in taken if sampled]
    avoid = [text for text in entry.text.code.avoid if squeezed(text) and not secret_named(text)]
    if names or not avoid:
        names.update(name for sampled in taken if sampled for name in sampled.files)
    usable = (sample for sample in samples if sample.is_enough(sample.weights))
    return Guard(entry.line, frozenset(names) or None, (*avoid,), (*usable,))


def guards_of(project: Project, entries: list[Entry]) -> list[Guard]:
    removed = removals_for(project, entries)
    return [_guard_of(entry, removed) for entry in entries]


def with_renames(project: Project, guard: Guard, entry: Entry) -> Guard:
    return guard._replace(places=guard.places and named_now(project, guard.places, entry.day))


def guarding_entries(project: Project) -> list[Entry]:
    source = log_source(project)
    if source is None:
        return []
    # A glance at the text spares a command the reading of a LOG that names no code.
    may = Log in source.document.memo or may_name_code("\n".join(source.document.lines).lower())
    return log_of(source).naming_code if may else []


@tracked
def guards(project: Project) -> list[Guard]:
    entries = guarding_entries(project)
    pairs = zip(guards_of(project, entries), entries, strict=True)
    return [with_renames(project, *pair) for pair in pairs if pair[0].avoid or pair[0].samples]
