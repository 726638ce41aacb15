"""Nudges towards keeping the history in good order."""

from worklog_lsp.project.git import Repository
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Related

from ...common.fixes import MANUAL, SAFE
from ...common.rule import HINT, INFORMATION, Problem, Problems, Rules
from ..files import AGENTS_PATH, ATTRIBUTES_PATH, LOG_PATH
from ..model.reader import log_of
from ..operations.init import merge_attribute_change
from ..operations.migrate import has_old_layout, migrate
from ..operations.promote import promote_actions
from ..queries.status import promotion_candidates

RULES = Rules()
LEGACY_RULES = Rules()


@RULES.define("promotion-candidate", HINT)
def promotion_candidate(source: Source) -> Problems:
    """A live decision or gotcha is 30 days old, or is restated later. The ten newest are shown.

    A fact that has settled belongs where every agent reads it, and then frees a line of the BRIEF.
    Wrong: #### 2026-04-01 | `gotcha` | the staging database resets every night
    Right: #### 2026-04-01 | `gotcha` | the staging database resets every night [promoted]
    Fix: Promote it (manual).
    """
    for entry, sign in promotion_candidates(source.project, log_of(source)):
        message = f"This {entry.type} {sign}. Promote it to make it a standing rule."
        span = entry.in_heading(*entry.text.heading.type_columns)
        yield Problem(span, message, promote_actions(source.project, entry))


@RULES.define("promoted-rule-stale", INFORMATION)
def promoted_rule_stale(source: Source) -> Problems:
    """A promoted entry was later superseded.

    The rule that was made from it may still be telling every agent to do the old thing.
    Wrong:
        #### 2026-04-01 | `decision` | use tabs [promoted]

        #### 2026-04-02 | `decision` | use spaces

        supersedes: 2026-04-01 use tabs
    Right: (the rule removed or rewritten, and `[promoted]` taken off its entry)
    """
    for entry, links in log_of(source).superseded_by.items():
        if entry.text.heading.promoted:
            successor = links[0].entry
            message = (
                f"This entry became a rule, and was then superseded by {successor.label}. Check "
                f"that rule in {AGENTS_PATH} or under .claude/."
            )
            related = [Related(source.at(successor.heading_span), "The superseding entry")]
            yield Problem(entry.headline_span, message, (), related)


@RULES.define("merge-attribute-missing", INFORMATION)
def merge_attribute_missing(source: Source) -> Problems:
    """In a repository, no `merge` attribute applies to LOG.md.

    Any two branches that both append an entry will then conflict.
    Wrong: (a repository without `.worklog/.gitattributes`)
    Right: (`LOG.md merge=union` in `.worklog/.gitattributes`)
    Fix: Write `.worklog/.gitattributes` (safe).
    """
    project = source.project
    if not project.exists(source.path) or project.root / ATTRIBUTES_PATH in project.drafts:
        return
    if project.git.ask(Repository.attribute, "merge", LOG_PATH) == "unspecified":
        fix = Action(f"Write {ATTRIBUTES_PATH}", SAFE, lambda: merge_attribute_change(project))
        message = "Branches that both append here will conflict: LOG.md has no git merge attribute."
        yield Problem(source.document.line_span(0), message, [fix])


@LEGACY_RULES.define("legacy-layout", INFORMATION)
def legacy_layout(source: Source) -> Problems:
    """`.worklog/WORKLOG.md` is in the old layout.

    Today's tools read only LOG.md and BRIEF.md.
    Wrong:
        ### 14 Mar 2026

        #### 2:05pm | `decision` | exports are streamed
    Right: (`.worklog/LOG.md`, as `worklog-lsp log migrate` writes it)
    Fix: Migrate it to LOG.md and BRIEF.md (manual).
    """
    project = source.project
    if not has_old_layout(source.document):
        return
    message = "This is the old layout of the history, which today's tools do not read."
    fixes = [Action("Migrate to LOG.md and BRIEF.md", MANUAL, lambda: migrate(project))]
    if project.exists(project.root / LOG_PATH):
        message = f"{message} LOG.md exists; delete this file once its entries are there."
        fixes = []
    yield Problem(source.document.line_span(0), message, fixes)
