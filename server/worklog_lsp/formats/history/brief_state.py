"""How the BRIEF differs from what regenerating would write."""

from collections.abc import Iterator
from typing import NamedTuple

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.baseline import EarlierBrief, earlier_brief
from worklog_lsp.formats.history.brief import Claim, read_brief, stray_texts
from worklog_lsp.formats.history.citations import Citation, citations_of, plain
from worklog_lsp.formats.history.entry import Entry
from worklog_lsp.formats.history.log import Log
from worklog_lsp.formats.history.reading import EntryCache, log_of, log_source
from worklog_lsp.formats.history.regenerate import age, fresh_line, listed_entries
from worklog_lsp.formats.history.whereabouts import merge_base
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.text.document import Document


class Lag(NamedTuple):
    #: How many entries were appended since the BRIEF was built.
    newer: int = 0
    #: How many entries regenerating would add, remove or move.
    differing: int = 0


def cited_entry(citation: Citation) -> Entry | None:
    """A faulty line that plainly means an entry still counts as citing it."""
    return citation.nearest if citation.doubtful or citation.nearest_backs else citation.entry


def lag_of(project: Project) -> Lag:
    source, log_file = project.readable(project.root / paths.BRIEF), log_source(project)
    if source is None or log_file is None:
        return Lag()
    brief, log = read_brief(source.document), log_of(log_file)
    listed = {(section, entry.text.identity): entry for section, entry in listed_entries(log)}
    cited = {
        (each.claim.section, entry.text.identity)
        for each in project.once(citations_of)
        if (entry := cited_entry(each))
    }
    known = {identity for _, identity in cited}
    newer = {e for e in listed.values() if e.day == brief.through and e.text.identity not in known}
    for entry in log.newest_first if brief.through or brief.says_empty else ():
        if brief.through and age(entry, brief.through) >= 0:
            break
        newer.add(entry)
    return Lag(len(newer), len({identity for _, identity in listed.keys() ^ cited}))


def entries_behind(project: Project) -> int:
    lag = project.once(lag_of)
    return lag.newer or lag.differing


def has_the_right_entries(project: Project, verbatim: bool) -> bool:
    """With `verbatim`, also in their own words."""
    source = project.readable(project.root / paths.BRIEF)
    if source is None or entries_behind(project) or stray_texts(source.document):
        return False
    return not verbatim or all(
        each.entry and not each.is_reworded for each in project.once(citations_of)
    )


def _key(claim: Claim) -> tuple[object, ...]:
    return claim.section, claim.day, claim.label, plain(claim.text)


def _keys(document: Document) -> set[tuple[object, ...]]:
    return {*map(_key, read_brief(document).claims)}


def _same_entries(one: Log, other: Log) -> bool:
    return len(one.entries) == len(other.entries) and all(
        a.text is b.text or (a.text.fingerprint, a.promoted) == (b.text.fingerprint, b.promoted)
        for a, b in zip(one.entries, other.entries, strict=True)
    )


def _briefs_of_this_log(project: Project, log: Log) -> Iterator[EarlierBrief]:
    for revision in filter(None, ["HEAD", merge_base(project)]):
        earlier = project.git.ask(earlier_brief, revision)
        if earlier and _same_entries(project.cache(EntryCache).read(earlier.log), log):
            yield earlier


def hand_edits(source: Source) -> tuple[list[Citation], list[str]]:
    """The lines, and the other texts, that have changed while the LOG has not."""
    project, log_file = source.project, log_source(source.project)
    if log_file is None or project.git.repository is None:
        return [], []
    log, strict = log_of(log_file), project.settings.strict_brief
    lines = (f"## {s.title}\n{fresh_line(e, s, log, strict)}\n" for s, e in listed_entries(log))
    generated = _keys(Document.of("\n".join(lines)))
    others = [each for each in project.once(citations_of) if _key(each.claim) not in generated]
    strays = stray_texts(source.document)
    for earlier in _briefs_of_this_log(project, log) if others or strays else ():
        known, old_strays = _keys(earlier.brief), stray_texts(earlier.brief)
        edited = [each for each in others if _key(each.claim) not in known]
        added = [each for each in strays if each not in old_strays]
        if (edited or added) and earlier.is_cut_off:
            raise GitFailedError("this shallow clone lacks the commit that last changed the BRIEF")
        if edited or added:
            return edited, added
    return [], []
