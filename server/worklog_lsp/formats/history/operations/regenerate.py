"""Building the BRIEF from the LOG. No clock takes part, so the result is the same on any day."""

from worklog_lsp.declaration import operation
from worklog_lsp.project.draft import Draft
from worklog_lsp.project.snapshot import Project
from worklog_lsp.results import Action, Change, Safety
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.normalizing import normalized_lines, unwrapped

from ...common.ignores import IGNORE_COMMENT
from ..files import BRIEF_PATH, LOG_PATH
from ..model.brief import NO_ENTRIES, unrecognized_texts
from ..model.log import Log
from ..model.pending import takes_pending
from ..model.reader import log_of
from ..model.whole import require_log_file
from ..queries.claims import Citation, citations_of
from ..queries.status import fresh_line, is_listable, layout, listable
from ..queries.wording import added_words

REGENERATE = "regenerate-brief"


def _render(log: Log, comments: list[str], strict: bool, unfinished: str) -> list[str]:
    through = f"through {log.newest_day}" if log.newest_day else f"({NO_ENTRIES})"
    lines = [
        "# Project brief",
        "",
        f"Built from .worklog/LOG.md {through}. Log it; don't edit this file.",
        "On merge conflict: take either side, then regenerate from LOG.",
        *(["", *comments] if comments else []),
    ]
    finished = [entry for entry in listable(log) if entry.text.identity != unfinished]
    for section, entries in layout(log, finished).items():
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


def _unrecognized(project: Project) -> list[str]:
    old = project.readable(project.root / BRIEF_PATH)
    return unrecognized_texts(old.document) if old else []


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


def regenerate(draft: Draft, unfinished: str = "") -> None:
    """Update the BRIEF after a change, unless the change has only added pending entries."""
    project = draft.project
    if project.root / LOG_PATH in project.drafts or not takes_pending(project):
        build_brief(draft, unfinished)


def refresh_brief(draft: Draft, unfinished: str = "") -> None:
    """Update the BRIEF after a code action, unless there is none or it would lose words."""
    project = draft.project
    content = project.content(project.root / BRIEF_PATH)
    if content and not content.fault and not _drops_words(project):
        regenerate(draft, unfinished)


def build_brief(draft: Draft, unfinished: str = "") -> None:
    """Build the BRIEF from the LOG as drafted so far. Of the old one, only comments are kept.

    `unfinished` is the identity of an entry whose headline the user has yet to type.
    """
    project = draft.project
    source, path = require_log_file(project), project.root / BRIEF_PATH
    log, old = log_of(source), project.content(path)
    lines = _render(
        log, _comments(old.document) if old else [], project.settings.strict_brief, unfinished
    )
    if old is None or old.fault or not _says_the_same(old.document, lines):
        draft.write(path, lines, source.document)
    for citation in citations_of(project):
        if reason := _why_removed(citation):
            written = " ".join(
                filter(None, [str(citation.claim.day or ""), citation.claim.wording])
            )
            draft.notes.append(f'Removed "{written}" from the BRIEF: it {reason}.')
    draft.notes += [
        f'Removed "{text}" from the BRIEF: a BRIEF holds only dated lines.'
        for text in _unrecognized(project)
    ]
    draft.notes += [
        f"Left out of the BRIEF because it has no date, type or headline: "
        f"{quoted(entry.lines[0])} (LOG.md line {entry.line + 1})"
        for entry in log.irregular
        if not is_listable(entry)
    ]


@operation("brief", "regenerateBrief", "Regenerate BRIEF", needs_history=True)
def regenerate_brief(project: Project) -> Change:
    """Regenerate the BRIEF from the LOG."""
    draft = Draft(project)
    build_brief(draft)
    return draft.change()


def regenerate_action(project: Project, drops_words: bool) -> Action:
    safety = Safety.MANUAL if drops_words else Safety.UNSAFE
    return Action("Regenerate BRIEF", safety, lambda: regenerate_brief(project), REGENERATE)


def regenerate_fix(project: Project) -> Action:
    return regenerate_action(project, _drops_words(project))


@memoized
def _drops_words(project: Project) -> bool:
    citations = citations_of(project)
    drops_claims = any(
        _why_removed(citation)
        for citation in citations
        if not citation.entry or citation.alteration
    )
    return drops_claims or bool(_unrecognized(project))
