"""Building the BRIEF from the LOG. No clock takes part, so the result is the same on any day."""

from datetime import date

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.alteration import added_words
from worklog_lsp.formats.history.brief import (
    CONSTRAINTS,
    DEAD_ENDS,
    NO_ENTRIES,
    RECENT,
    RECENT_DAYS,
    SECTIONS,
    Section,
    read_brief,
    stray_texts,
)
from worklog_lsp.formats.history.citations import Citation, citations_of, quoted_entry, with_reason
from worklog_lsp.formats.history.entry import Entry
from worklog_lsp.formats.history.heading import TYPES
from worklog_lsp.formats.history.log import Log
from worklog_lsp.formats.history.reading import log_of, require_log
from worklog_lsp.formats.ignores import IGNORE_COMMENT
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.workspace import Project
from worklog_lsp.results import Action, Change, Safety
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.normalizing import normalized_lines, unwrapped
from worklog_lsp.text.secrets import without_secrets


def is_listable(entry: Entry) -> bool:
    return bool(entry.day and entry.type in TYPES and entry.headline)


def listable(log: Log) -> list[Entry]:
    """The live entries, newest first; of those with one date and headline, the newest."""
    seen: dict[tuple[str, str], Entry] = {}
    for entry in log.newest_first:
        if is_listable(entry) and log.is_live(entry):
            seen.setdefault((entry.text.identity, entry.type), entry)
    return [*seen.values()]


def age(entry: Entry, through: date | None) -> int:
    return (through - entry.day).days if through and entry.day else 0


def layout(log: Log) -> dict[Section, list[Entry]]:
    """Each section's entries, before its cap is applied."""
    entries, through = listable(log), log.newest_day
    recent = [entry for entry in entries[: RECENT.cap] if age(entry, through) <= RECENT_DAYS]
    by_type = {each: [entry for entry in entries if entry.type in each.types] for each in SECTIONS}
    constraints = [entry for entry in by_type[CONSTRAINTS] if entry not in recent]
    return by_type | {RECENT: recent, CONSTRAINTS: constraints}


def claim_line(entry: Entry, section: Section | None, text: str) -> str:
    return (
        f"- {entry.day} — "
        + (f"{entry.type}: " if section is RECENT else "")
        + without_secrets(text)
    )


def fresh_line(entry: Entry, section: Section | None, log: Log, strict: bool) -> str:
    if section is DEAD_ENDS and not strict:
        line = claim_line(entry, section, with_reason(entry))
        # Headline and reason together could happen to read as another entry, or as overflow.
        claims = read_brief(Document.of(f"## {section.title}\n{line}")).claims
        found = quoted_entry(claims[0], log) if claims else None
        if found and found.text.identity == entry.text.identity:
            return line
    return claim_line(entry, section, entry.headline)


def listed_entries(log: Log) -> list[tuple[Section, Entry]]:
    """The lines that regenerating writes."""
    return [(each, entry) for each, entries in layout(log).items() for entry in entries[: each.cap]]


def _render(log: Log, comments: list[str], strict: bool) -> list[str]:
    through = f"through {log.newest_day}" if log.newest_day else f"({NO_ENTRIES})"
    lines = [
        "# Project brief",
        "",
        f"Built from .worklog/LOG.md {through}. Log it; don't edit this file.",
        "On merge conflict: take either side, then regenerate from LOG.",
        *(["", *comments] if comments else []),
    ]
    for section, entries in layout(log).items():
        if entries:
            lines += ["", f"## {section.title}", ""]
        lines += [fresh_line(entry, section, log, strict) for entry in entries[: section.cap]]
        if len(entries) > section.cap and section.overflow:
            lines += ["", section.overflow.format(len(entries) - section.cap)]
    return lines


def _comments(document: Document) -> list[str]:
    """The old BRIEF's comments, but for those that switch off a rule for a single line."""
    lines = []
    blocks = scan_blocks(document)
    for start, stop in blocks.comments:
        ignore = IGNORE_COMMENT.match(document.lines[start])
        if document.lines[start].lstrip().startswith("<!--") and start not in blocks.unclosed:
            lines += [] if ignore and not ignore[1] else document.lines[start:stop]
    return [*dict.fromkeys(lines)] if blocks.conflicts else lines


def _strays(project: Project) -> list[str]:
    old = project.readable(project.root / paths.BRIEF)
    return stray_texts(old.document) if old else []


def _why_removed(citation: Citation) -> str:
    """Nothing for a line whose words all stand in the LOG, or were redacted there."""
    entry = citation.entry or citation.nearest
    if entry and entry.text.redactions:
        return ""
    if citation.entry is None:
        return "is backed by no entry"
    has_own_words = citation.is_reworded and added_words(citation.claim.text, citation.entry.text)
    return citation.alteration or ("has words that its entry lacks" if has_own_words else "")


def _says_the_same(old: Document, lines: list[str]) -> bool:
    """Writing the BRIEF again would only undo a formatter's work, which that would then redo."""
    return unwrapped(normalized_lines(old.lines)) == unwrapped(normalized_lines(lines))


def regenerate(draft: Draft) -> None:
    """Build the BRIEF from the LOG as drafted so far. Of the old one, only comments are kept."""
    project = draft.project
    source, path = require_log(project), project.root / paths.BRIEF
    log, old = log_of(source), project.content(path)
    lines = _render(log, _comments(old.document) if old else [], project.settings.strict_brief)
    if old is None or old.fault or not _says_the_same(old.document, lines):
        draft.write(path, lines, source.document)
    for each in project.once(citations_of):
        if reason := _why_removed(each):
            written = " ".join(filter(None, [str(each.claim.day or ""), each.claim.wording]))
            draft.notes.append(f'Removed "{written}" from the BRIEF: it {reason}.')
    draft.notes += [
        f'Removed "{each}" from the BRIEF: it has no place there.' for each in _strays(project)
    ]
    draft.notes += [
        f"Left out of the BRIEF for want of a date, type or headline: "
        f"{quoted(entry.lines[0])} (LOG.md line {entry.line + 1})"
        for entry in log.irregular
        if not is_listable(entry)
    ]


def regenerate_brief(project: Project, fresh: bool = False) -> Change:
    """`fresh` changes nothing: no wording is ever kept."""
    draft = Draft(project)
    regenerate(draft)
    return draft.change()


def regenerate_action(project: Project, drops_words: bool) -> Action:
    safety = Safety.MANUAL if drops_words else Safety.UNSAFE
    return Action("Regenerate BRIEF", safety, lambda: regenerate_brief(project))


def regenerate_fix(project: Project) -> Action:
    citations = project.once(citations_of)
    drops_claims = any(
        _why_removed(each) for each in citations if not each.entry or each.alteration
    )
    return regenerate_action(project, drops_claims or bool(_strays(project)))
