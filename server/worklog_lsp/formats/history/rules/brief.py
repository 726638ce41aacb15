"""The rules that hold a BRIEF to its LOG."""

from collections import Counter
from collections.abc import Iterator

from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import Action, Location, Related, Safety
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import delete_lines, replace_lines
from worklog_lsp.text.escape import listed, quoted
from worklog_lsp.text.memo import memoized

from ...common.date_rules import date_rules
from ...common.fixes import MANUAL, UNSAFE, edit_fix
from ...common.rule import ERROR, INFORMATION, WARNING, Problem, Problems, Rules
from ..files import LOG_PATH
from ..model.brief import DEAD_ENDS, RECENT, RECENT_DAYS, SECTIONS, Brief, Claim, read_brief
from ..model.entry import Entry
from ..model.heading import TYPES
from ..model.log import Log
from ..model.reader import log_of
from ..model.whole import log_file
from ..operations.regenerate import regenerate_fix
from ..queries.claims import Citation, citations_of
from ..queries.status import age, cited_entry, fresh_line, hand_edits, is_listable, lag_of

RULES = Rules()
_MOST_REWORDED_LINES = 5


@memoized
def _log(project: Project) -> Log | None:
    source = log_file(project)
    return log_of(source) if source else None


def _backed(source: Source) -> Iterator[tuple[Claim, Entry, Citation]]:
    citations = citations_of(source.project)
    return ((citation.claim, citation.entry, citation) for citation in citations if citation.entry)


@memoized
def _cited(project: Project) -> set[str]:
    entries = map(cited_entry, citations_of(project))
    return {entry.text.identity for entry in entries if entry}


def _link(source: Source, entry: Entry, message: str) -> list[Related]:
    return [Related(Location(source.project.root / LOG_PATH, entry.heading_span), message)]


def _named(entry: Entry) -> str:
    return f"{entry.label} (LOG.md:{entry.line + 1})"


def _removal(source: Source, claim: Claim, safety: Safety = MANUAL) -> Action:
    edit = delete_lines(source.document, claim.line, claim.stop)
    return edit_fix("Remove this line", safety, edit)


def _use_headline(source: Source, claim: Claim, entry: Entry) -> Action:
    def build() -> list[Edit]:
        project = source.project
        line = fresh_line(
            entry, claim.section, _log(project) or Log([]), project.settings.strict_brief
        )
        return [replace_lines(source.document, claim.line, claim.stop, [line])]

    return Action(f"Use the entry's headline: {quoted(entry.headline)}", MANUAL, build)


def _regenerate(source: Source) -> list[Action]:
    return [regenerate_fix(source.project)] if _log(source.project) else []


def _header_span(source: Source, brief: Brief) -> Span:
    return brief.through_span or brief.header or source.document.line_span(0)


@RULES.define("brief-unbacked", ERROR)
def brief_unbacked(source: Source) -> Problems:
    """No LOG entry of the line's date says what the line claims.

    Readers trust the BRIEF because every line has evidence. A line that could be an entry in quite
    other words is reported only as information.
    Wrong: - 2026-03-14 — All exports are encrypted at rest
    Right: - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Correct the date if another day's entry backs it (unsafe); remove the line (manual).
    """
    project, claims = source.project, read_brief(source.document).claims
    if claims and not project.has(project.root / LOG_PATH):
        yield Problem(claims[0].span, "Nothing backs this BRIEF: there is no LOG.md beside it.")
    for citation in citations_of(project):
        claim, nearest = citation.claim, citation.nearest
        if citation.entry or not claim.day or not claim.date_span:
            continue
        message = f"No LOG entry of {claim.day} says this."
        fixes = [_removal(source, claim), *_regenerate(source)]
        if nearest and citation.nearest_backs and nearest.day:
            message += f" An entry of another date does: {_named(nearest)}."
            edit = Edit(claim.date_span, str(nearest.day))
            fixes.insert(0, edit_fix(f"Change the date to {nearest.day}", UNSAFE, edit))
        elif nearest and citation.doubtful:
            message = (
                f"This line shares few words with its likely entry, {_named(nearest)}. Check it."
            )
            fixes.insert(0, _use_headline(source, claim, nearest))
        elif nearest:
            message += f" The nearest is {_named(nearest)}."
        if project.settings.strict_brief:
            message += " With `strict-brief`, a line may use only words of the headline."
        related = _link(source, nearest, "The nearest entry") if nearest else []
        yield Problem(
            claim.span, message, fixes, related, INFORMATION if citation.doubtful else None
        )


@RULES.define("brief-altered", WARNING)
def brief_altered(source: Source) -> Problems:
    """A number or a code token in the line stands in the place of another in its entry, or the line
    still has words that were redacted there.

    A line that is nearly right misleads more than one that is plainly wrong.
    Wrong: - 2026-03-14 — exports are streamed in pages of 900 rows
    Right: - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Use the entry's headline (manual).
    """
    for claim, entry, citation in _backed(source):
        if citation.alteration:
            message = f"This line {citation.alteration}. The entry is {_named(entry)}."
            fixes = [_use_headline(source, claim, entry), *_regenerate(source)]
            yield Problem(claim.span, message, fixes, _link(source, entry, "The entry"))


def _entrys_words(citation: Citation) -> str:
    if (entry := citation.entry) and entry.text.redactions:
        return " Its entry has been redacted, and this line may still hold those words."
    return f" Its entry says {quoted(entry.headline, 120)}." if entry else ""


def _rewording_fixes(source: Source, citation: Citation) -> list[Action]:
    claim, entry = citation.claim, citation.entry
    first = _use_headline(source, claim, entry) if entry else _removal(source, claim)
    return [first, *_regenerate(source)]


@RULES.define("brief-edited", WARNING)
def brief_edited(source: Source) -> Problems:
    """A line is new or changed, and is not what regenerating writes, although the LOG is as it was
    when the BRIEF was last committed.

    What is written only here is lost at the next regeneration, and no entry vouches for it. With
    `--base`, the BRIEF is also compared with the one at the merge base.
    Wrong: (a line of a committed BRIEF, changed by hand)
    Right: (a new LOG entry, and the BRIEF regenerated)
    Fix: Use the entry's headline, or remove a line that has no entry (manual).
    """
    citations, texts = hand_edits(source)
    advice = "The BRIEF is built from the LOG, so append an entry there and regenerate."
    for text in texts[:1]:
        line = next((n for n, line in enumerate(source.document.lines) if text[:20] in line), 0)
        message = f"{quoted(text)} was added by hand. {advice}"
        yield Problem(source.document.line_span(line), message, _regenerate(source))
    for citation in citations:
        message = f"This line was edited by hand.{_entrys_words(citation)} {advice}"
        related = _link(source, citation.entry, "The entry") if citation.entry else []
        yield Problem(citation.claim.span, message, _rewording_fixes(source, citation), related)


@RULES.define("brief-reworded", INFORMATION)
def brief_reworded(source: Source) -> Problems:
    """A line is about an entry, but is not in that entry's own words.

    Nothing checks whether it still means the same. Past five such lines, one finding on the header
    counts them. With `strict-brief` this is a warning.
    Wrong: - 2026-03-14 — exports are always streamed in pages
    Right: - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Use the entry's headline (manual).
    """
    reworded = [
        citation
        for _, _, citation in _backed(source)
        if citation.is_reworded and not citation.alteration
    ]
    severity = WARNING if source.project.settings.strict_brief else None
    if len(reworded) > _MOST_REWORDED_LINES:
        message = (
            f"{len(reworded)} lines are reworded, so nothing checks their meaning. "
            "Regenerating writes the entries' own words."
        )
        related = [
            Related(source.at(citation.claim.span), "A reworded line") for citation in reworded
        ]
        span = _header_span(source, read_brief(source.document))
        yield Problem(span, message, _regenerate(source), related, severity)
        return
    for citation in reworded:
        said = quoted(citation.claim.text, 120)
        message = f"{said} is reworded, so nothing checks its meaning.{_entrys_words(citation)}"
        related = _link(source, citation.entry, "The entry") if citation.entry else []
        yield Problem(
            citation.claim.span, message, _rewording_fixes(source, citation), related, severity
        )


@RULES.define("brief-not-live", WARNING)
def brief_not_live(source: Source) -> Problems:
    """The line's entry has been promoted, superseded or answered.

    The BRIEF then states as current what no longer is. While the BRIEF merely lags behind the entry
    that retired the line, this is only information.
    Wrong: - 2026-02-02 — exports are built in memory
    Right: - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs). Remove the
        line (manual).
    """
    log, through = _log(source.project), read_brief(source.document).through
    for claim, entry, _ in _backed(source):
        if log is None or log.is_live(entry):
            continue
        successor, lags = log.successor(entry), False
        if successor:
            verb = "superseded" if entry in log.superseded_by else "answered"
            message = f"This no longer holds: it was {verb} by {_named(successor)}."
            is_cited = successor.text.identity in _cited(source.project)
            lags = bool(through) and age(successor, through) <= 0 and not is_cited
        else:
            message = f"{_named(entry)} was promoted to a standing rule, so it leaves the BRIEF."
        fixes = [*_regenerate(source), _removal(source, claim)]
        related = _link(source, successor or entry, "What retired it")
        yield Problem(claim.span, message, fixes, related, INFORMATION if lags else None)


@RULES.define("brief-undated", ERROR)
def brief_undated(source: Source) -> Problems:
    """A claim has no date.

    A dated claim can grow old and stay true; an undated one reads as the present.
    Wrong: - exports are streamed in pages of 500 rows
    Right: - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Add the date of the entry that backs it (unsafe); remove the line (manual).
    """
    for citation in citations_of(source.project):
        claim, nearest = citation.claim, citation.nearest
        if claim.date_span:
            continue
        message = "Every BRIEF line starts with the date of its LOG entry."
        fixes = [_removal(source, claim)]
        if nearest and nearest.day and citation.nearest_backs:
            message += f" This one matches {_named(nearest)}."
            edit = Edit(Span.at(*claim.span.start), f"{nearest.day} — ")
            fixes.insert(0, edit_fix(f"Add the date {nearest.day}", UNSAFE, edit))
        elif nearest:
            message += f" No entry says this; the nearest is {_named(nearest)}."
        related = _link(source, nearest, "The nearest entry") if nearest else []
        yield Problem(claim.span, message, fixes, related)


@RULES.define("brief-wrong-section", WARNING)
def brief_wrong_section(source: Source) -> Problems:
    """The entry's type does not belong in this section, or a recent line is over 14 days older than
    the header's date.

    A failure listed as a constraint reads as advice to do it.
    Wrong:
        ## Open questions
        - 2026-03-14 — exports are streamed in pages of 500 rows
    Right:
        ## Constraints in force
        - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs).
    """
    log, through = _log(source.project), read_brief(source.document).through
    if log and log.newest_day and through:
        through = min(through, log.newest_day)
    for claim, entry, citation in _backed(source):
        section = claim.section
        if not log or not section or entry.type not in TYPES or not log.is_live(entry):
            continue
        if entry.type not in section.types:
            home = next(section for section in SECTIONS[1:] if entry.type in section.types)
            message = f'{_named(entry)} is a {entry.type}, so it belongs under "{home.title}".'
        elif citation.label not in ("", entry.type):
            message = f"{_named(entry)} is a {entry.type}, not a {claim.label}."
        elif section is RECENT and age(entry, through) > RECENT_DAYS:
            message = (
                f"{_named(entry)} is over {RECENT_DAYS} days older than {through}: not recent."
            )
        else:
            continue
        yield Problem(claim.span, message, _regenerate(source), _link(source, entry, "The entry"))


@RULES.define("brief-header", WARNING)
def brief_header(source: Source) -> Problems:
    """The header has no "through" date, or one later than the LOG's newest entry.

    That date is how a reader knows what the BRIEF does not cover.
    Wrong: Built from .worklog/LOG.md through 2026-11-30. Log it; don't edit this file.
    Right: Built from .worklog/LOG.md through 2026-03-14. Log it; don't edit this file.
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs).
    """
    brief, log = read_brief(source.document), _log(source.project)
    if log is None:
        return
    if brief.through_span is None and not brief.says_empty:
        message = "The header must say `Built from .worklog/LOG.md through <date>`."
    elif (
        brief.through and not log.undated and (not log.newest_day or brief.through > log.newest_day)
    ):
        newest = f"its newest entry is of {log.newest_day}" if log.newest_day else "it is empty"
        message = f"The header claims to cover the LOG through {brief.through}, but {newest}."
    else:
        return
    yield Problem(_header_span(source, brief), message, _regenerate(source))


@RULES.define("brief-layout", WARNING)
def brief_layout(source: Source) -> Problems:
    """A section is unknown, empty, or over its cap.

    The BRIEF is read before every task, so it has a fixed shape and stays near 100 lines.
    Wrong: ## Roadmap
    Right:
        ## Constraints in force
        - 2026-03-14 — exports are streamed in pages of 500 rows
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs).
    """
    brief = read_brief(source.document)
    under_heading = Counter(claim.heading for claim in brief.claims)
    in_section = Counter(claim.section for claim in brief.claims)
    for heading, section in brief.sections if _log(source.project) else ():
        if section is None:
            titles = listed([f'"{section.title}"' for section in SECTIONS])
            message = f"A BRIEF has no section {quoted(heading.text)}, only {titles}."
        elif not under_heading[heading]:
            message = "This section is empty; a BRIEF leaves such a section out."
        elif (count := in_section.pop(section, 0)) > section.cap:
            message = f"This section has {count} lines; it may have {section.cap}."
        else:
            continue
        yield Problem(heading.span, message, _regenerate(source))


@RULES.define("brief-omits-failure", INFORMATION)
def brief_omits_failure(source: Source) -> Problems:
    """A live failure from before the header's date is absent, though there is room for it.

    A dead end that the BRIEF does not list will be tried again.
    Wrong: (a live failure that the BRIEF does not mention)
    Right: (the failure listed among the dead ends)
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs).
    """
    brief, log = read_brief(source.document), _log(source.project)
    room = DEAD_ENDS.cap - sum(claim.section is DEAD_ENDS for claim in brief.claims)
    if log is None or room <= 0:
        return
    cited = _cited(source.project)
    absent = [
        entry
        for entry in log.newest_first
        if entry.type == "failure" and age(entry, brief.through) > 0
        if entry.text.identity not in cited and is_listable(entry) and log.is_live(entry)
    ]
    if absent:
        headings = (heading.span for heading, section in brief.sections if section is DEAD_ENDS)
        more = (
            f" So {'is' if len(absent) == 2 else 'are'} {len(absent) - 1} more."
            if len(absent) > 1
            else ""
        )
        message = f'The failure {_named(absent[0])} is missing from "{DEAD_ENDS.title}".{more}'
        related = [link for entry in absent[:room] for link in _link(source, entry, entry.label)]
        span = next(headings, _header_span(source, brief))
        yield Problem(span, message, _regenerate(source), related)


@RULES.define("brief-behind", INFORMATION)
def brief_behind(source: Source) -> Problems:
    """The LOG has newer entries than the BRIEF, or regenerating would list other entries.

    That is allowed, since the header says how far the BRIEF goes, but its readers miss them.
    Wrong: Built from .worklog/LOG.md through 2026-02-02. Log it; don't edit this file.
    Right: Built from .worklog/LOG.md through 2026-03-14. Log it; don't edit this file.
    Fix: Regenerate BRIEF (unsafe; manual if that would remove text that no entry backs).
    """
    newer, differing = lag_of(source.project)
    if newer:
        message = f"This BRIEF lacks {newer} of the LOG's newest entries."
    elif differing:
        message = (
            f"Regenerating would add, remove or move {counted(differing, 'entry', 'entries')}."
        )
    else:
        return
    yield Problem(_header_span(source, read_brief(source.document)), message, _regenerate(source))


def _date_fields(source: Source) -> Iterator[Span]:
    """A date that is spelt right is checked against the LOG, which answers for it."""
    brief = read_brief(source.document)
    fields = [(brief.through_span, brief.through), *((c.date_span, c.day) for c in brief.claims)]
    return (span for span, day in fields if span and source.document.slice(span) != str(day))


RULES += date_rules(_date_fields)
