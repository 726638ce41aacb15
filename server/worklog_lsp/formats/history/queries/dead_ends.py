"""The code that a LOG's entries name, and the files in which it must not come back."""

from collections.abc import Iterable

from worklog_lsp.formats.history.files import LOG_PATH
from worklog_lsp.formats.history.model.code import may_name_code
from worklog_lsp.formats.history.model.entry import Entry
from worklog_lsp.formats.history.model.log import Log
from worklog_lsp.formats.history.model.reader import log_of, log_source
from worklog_lsp.formats.history.queries.search import tried_before
from worklog_lsp.project.git_code import Removal, removals
from worklog_lsp.project.renames import present_names
from worklog_lsp.project.snapshot import Project, tracked
from worklog_lsp.text.paths import is_test_or_doc
from worklog_lsp.text.secrets import secret_named
from worklog_lsp.text.traces import FEWEST_LINES, DeadEnd, checksum, is_telling, squeezed

HASH_LENGTH = 12
_MOST_FILES = 12


def telling_lines(removal: Removal) -> frozenset[int]:
    """Not those of tests and docs: a correct fix often brings the reverted tests back."""
    code = (lines for name, lines in removal.lines.items() if not is_test_or_doc(name))
    return frozenset(checksum(line) for lines in code for line in lines if is_telling(line))


def named_now(project: Project, names: Iterable[str], day: object) -> frozenset[str]:
    return frozenset(new for name in names for new in present_names(project, name, str(day)))


def files_of(project: Project, removal: Removal, day: object) -> list[str]:
    """The commit's files that are still there, as they are named now. Code goes before tests."""
    names = sorted(
        n for n in named_now(project, removal.files, day) if project.has(project.root / n)
    )
    return ([name for name in names if not is_test_or_doc(name)] or names)[:_MOST_FILES]


def _dead_end(project: Project, log: Log, entry: Entry, removed: dict[str, Removal]) -> DeadEnd:
    listed = [
        each for each in entry.text.arrow_names if ":/" not in each and not secret_named(each)
    ]
    avoid, reverted = entry.text.code
    places, patches = named_now(project, listed, entry.day), []
    for removal in filter(None, map(removed.get, reverted)):
        if len(lines := telling_lines(removal)) >= FEWEST_LINES:
            files = places | named_now(project, removal.files, entry.day)
            patches.append((frozenset(each for each in files if not is_test_or_doc(each)), lines))
    where = (project.root / LOG_PATH).relative_to(project.git.top or project.root).as_posix()
    message = f"{tried_before(log, entry)} ({where}:{entry.line + 1})"
    texts = tuple(text for text in avoid if squeezed(text) and not secret_named(text))
    return DeadEnd(entry.line, message, places if listed else None, texts, (*patches,))


@tracked
def entries_naming_code(project: Project) -> bool:
    source = log_source(project)
    if source is None:
        return False
    # A glance at the text spares a command the reading of a LOG that has no such bullet.
    may = Log in source.document.memo or may_name_code("\n".join(source.document.lines).lower())
    return may and bool(log_of(source).naming_code)


@tracked
def dead_ends(project: Project) -> list[DeadEnd]:
    source = log_source(project) if entries_naming_code(project) else None
    if source is None:
        return []
    entries = (log := log_of(source)).naming_code
    hashes = tuple(sorted({each for entry in entries for each in entry.text.code.reverted}))
    removed = (project.git.ask(removals, hashes) if hashes else None) or {}
    return [_dead_end(project, log, entry, removed) for entry in entries]
