"""How a backed BRIEF line differs from its entry, in the few things that no paraphrase changes."""

from collections.abc import Callable
from itertools import chain

from worklog_lsp.formats.history import changed_facts, changed_sense
from worklog_lsp.formats.history.backing import evidence_of
from worklog_lsp.formats.history.entry import EntryText
from worklog_lsp.text import words


def alteration(claim: str, entry: EntryText, is_known_name: Callable[[str], bool]) -> str:
    """How the claim differs from the entry that backs it. Follows "it"."""
    claim, evidence = words.normal(claim), evidence_of(entry)
    reasons = chain(
        changed_facts.foreign_numbers(claim, evidence),
        changed_facts.misplaced_numbers(claim, evidence),
        changed_sense.rejected_options(claim, evidence),
        changed_sense.reversals(claim, evidence),
        changed_facts.foreign_names(claim, evidence, is_known_name),
    )
    return next(reasons, "")
