"""Nudges towards keeping the history in good order."""

from itertools import islice

from worklog_lsp.formats.history import paths
from worklog_lsp.formats.history.entry import Entry
from worklog_lsp.formats.history.log import Log
from worklog_lsp.formats.history.migrate import has_old_layout, migrate
from worklog_lsp.formats.history.promote import promote_actions
from worklog_lsp.formats.history.reading import log_of
from worklog_lsp.formats.history.setup import merge_attribute_change
from worklog_lsp.formats.rule import HINT, INFORMATION, MANUAL, SAFE, Problem, Problems, Rules
from worklog_lsp.project.git import Repository
from worklog_lsp.project.workspace import Project, Source
from worklog_lsp.results import Action, Related

RULES = Rules()
LEGACY_RULES = Rules()

SETTLED_DAYS = 30
_MOST_CANDIDATES = 10
_YOUNG_ENTRIES_COMPARED = 150


def promotion_candidates(project: Project, log: Log) -> list[tuple[Entry, str]]:
    """The newest entries that have become standing facts, each with the sign of that."""
    found = []
    later_by_term: dict[str, list[Entry]] = {}
    facts = (e for e in log.newest_first if e.text.heading.type in ("decision", "gotcha"))
    for rank, entry in enumerate(facts):
        if not entry.day or not log.is_live(entry):
            continue
        if (project.today - entry.day).days >= SETTLED_DAYS:
            found.append((entry, f"has held for {SETTLED_DAYS} days or more"))
        elif rank < _YOUNG_ENTRIES_COMPARED:
            if restating := _restating(entry, later_by_term):
                found.append((entry, f"is restated on line {restating.line + 1}"))
            for term in entry.text.headline_terms:
                later_by_term.setdefault(term, []).append(entry)
        if len(found) == _MOST_CANDIDATES:
            break
    return found


def restated_by(log: Log) -> Entry | None:
    """The live decision or gotcha that the LOG's last entry says again."""
    last = log.entries[-1]
    by_term = {term: [last] for term in last.text.headline_terms}
    facts = (e for e in log.newest_first if e.type in ("decision", "gotcha") and log.is_live(e))
    young = islice(facts, _YOUNG_ENTRIES_COMPARED)
    return next((entry for entry in young if _restating(entry, by_term)), None)


def _restating(entry: Entry, later_by_term: dict[str, list[Entry]]) -> Entry | None:
    terms = entry.text.headline_terms
    if len(terms) < 3:
        return None
    # An entry that has four fifths of the terms has one of the rarest fifth, or the next.
    postings = sorted((later_by_term.get(term, ()) for term in sorted(terms)), key=len)
    for posting in postings[: len(terms) // 5 + 1]:
        for later in islice(posting, 20):
            if later.day != entry.day and len(terms & later.text.headline_terms) >= 0.8 * len(
                terms
            ):
                return later
    return None


@RULES.define(
    "promotion-candidate",
    HINT,
    example="#### 2026-04-01 | `gotcha` | the staging database resets every night",
    fix="Promote it (manual).",
)
def promotion_candidate(source: Source) -> Problems:
    """A live decision or gotcha is 30 days old, or is restated later. The ten newest are shown.

    A fact that has settled belongs where every agent reads it, and then frees a line of the BRIEF.
    """
    for entry, sign in promotion_candidates(source.project, log_of(source)):
        message = f"This {entry.type} {sign}. Promote it to make it a standing rule."
        span = entry.in_heading(*entry.text.heading.type_columns)
        yield Problem(span, message, promote_actions(source.project, entry))


@RULES.define(
    "promoted-rule-stale",
    INFORMATION,
    example="#### 2026-04-01 | `decision` | use tabs [promoted]\n\n"
    "#### 2026-04-02 | `decision` | use spaces\n\nsupersedes: 2026-04-01 use tabs",
)
def promoted_rule_stale(source: Source) -> Problems:
    """A promoted entry was later superseded.

    The rule that was made from it may still be telling every agent to do the old thing.
    """
    for entry, links in log_of(source).superseded_by.items():
        if entry.text.heading.promoted:
            successor = links[0].entry
            message = (
                f"This entry became a rule, and was then superseded by {successor.label}. Check "
                f"that rule in {paths.AGENTS} or under .claude/."
            )
            related = [Related(source.at(successor.heading_span), "The superseding entry")]
            yield Problem(entry.headline_span, message, (), related)


@RULES.define(
    "merge-attribute-missing",
    INFORMATION,
    example="(a repository without `.worklog/.gitattributes`)",
    fix="Write `.worklog/.gitattributes` (safe).",
)
def merge_attribute_missing(source: Source) -> Problems:
    """In a repository, no `merge` attribute applies to LOG.md.

    Any two branches that both append an entry will then conflict.
    """
    project = source.project
    if not project.exists(source.path) or project.root / paths.ATTRIBUTES in project.drafts:
        return
    if project.git.ask(Repository.attribute, "merge", paths.LOG) == "unspecified":
        fix = Action(f"Write {paths.ATTRIBUTES}", SAFE, lambda: merge_attribute_change(project))
        message = "Branches that both append here will conflict: LOG.md has no git merge attribute."
        yield Problem(source.document.line_span(0), message, [fix])


@LEGACY_RULES.define(
    "legacy-layout",
    INFORMATION,
    example="### 14 Mar 2026\n\n#### 2:05pm | `decision` | exports are streamed",
    fix="Migrate it to LOG.md and BRIEF.md (manual).",
)
def legacy_layout(source: Source) -> Problems:
    """`.worklog/WORKLOG.md` is in the old layout.

    Today's tools read only LOG.md and BRIEF.md.
    """
    project = source.project
    if not has_old_layout(source.document):
        return
    message = "This is the old layout of the history, which today's tools do not read."
    fixes = [Action("Migrate to LOG.md and BRIEF.md", MANUAL, lambda: migrate(project))]
    if project.exists(project.root / paths.LOG):
        message, fixes = (
            f"{message} LOG.md exists; delete this file once its entries are there.",
            [],
        )
    yield Problem(source.document.line_span(0), message, fixes)
