"""A BRIEF line that is made of its entry's words, and says the opposite with them."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from worklog_lsp.formats.history import polarity
from worklog_lsp.formats.history.backing import Evidence
from worklog_lsp.formats.history.polarity import Clause
from worklog_lsp.text import words
from worklog_lsp.text.words import Vocabulary


def rejected_options(claim: str, evidence: Evidence) -> Iterator[str]:
    entry = evidence.entry
    if entry.heading.type != "decision":
        return
    chosen = Vocabulary(entry.headline_terms)
    said = Vocabulary(words.terms(claim))
    left_out = [term for term in entry.headline_terms if not said.knows(term)]
    # Further on, a line gives reasons, and those may well name what lost.
    clauses = polarity.clauses(claim)
    assertion = clauses[:2] if clauses and len(clauses[0].terms) <= 2 else clauses[:1]
    options = filter(None, map(polarity.rejected_option, entry.bullets))
    for option in [*options, evidence.replaced] if left_out else ():
        own = {term for term in words.terms(option) if not chosen.knows(term)}
        if option is evidence.replaced:
            own = {term for term in own if not evidence.vocabulary.knows(term)}
        for clause in assertion:
            vocabulary = Vocabulary(clause.terms)
            asserted = sum(vocabulary.likeness(term) >= 0.8 for term in own)
            enough = max(len(own) // 2 + 1, 2 if option is evidence.replaced else 1)
            if asserted >= enough and clause.is_plain_beside(evidence.headline, option):
                verb = "replaces" if option is evidence.replaced else "rejects"
                yield f"asserts what its entry {verb} ({option.strip()})"
    if _repeats_the_replaced(clauses, evidence):
        yield f"asserts what its entry replaces ({evidence.replaced})"


def _repeats_the_replaced(claimed: list[Clause], evidence: Evidence) -> bool:
    """It has all that sets the old headline apart from the new, and nothing of the reverse."""
    old, new = {*words.terms(evidence.replaced)}, evidence.entry.headline_terms
    said = {term for clause in claimed for term in clause.terms}
    is_plain = all(clause.is_plain_beside(evidence.replaced) for clause in claimed)
    return is_plain and len(old - new) > 1 and old - new <= said <= old


def reversals(claim: str, evidence: Evidence) -> Iterator[str]:
    entry = evidence.entry
    if entry.heading.type not in ("decision", "gotcha"):
        return
    claimed, stated = polarity.clauses(claim), polarity.clauses(evidence.headline)
    body = [clause for bullet in entry.bullets for clause in polarity.clauses(bullet)]
    for clause in claimed:
        if clause.denied and _denies_what_is_stated(clause, stated, body):
            yield f'denies what its entry states ("{clause.text}")'
    for ours, theirs in product(claimed, stated):
        if _is_affirmed(ours, stated, theirs) and _is_affirmed(theirs, claimed, ours):
            yield f'has it the other way round from its entry ("{theirs.text}")'
    ranked = {
        each for each in words.triples(words.terms(evidence.headline)) if each[1] in ("win", "beat")
    }
    is_outranked = any(each[::-1] in ranked - {each} for each in words.triples(words.terms(claim)))
    if is_outranked or _swaps_subjects(claimed, stated):
        yield "has it the other way round from its entry"
    if all(clause.is_plain_beside(evidence.headline) for clause in claimed):
        for clause in stated:
            if clause.denied and _states_what_is_denied(clause, claimed, stated):
                yield f'states what its entry denies ("{clause.text}")'
    if not any(clause.denied for clause in [*claimed, *stated]):
        for word, opposite in polarity.opposite_pairs(claim, evidence.headline):
            if not re.search(rf"\b{word}\b", evidence.text, re.IGNORECASE):
                yield f'says "{word}" where its entry says "{opposite}"'


def _swaps_subjects(claimed: list[Clause], stated: list[Clause]) -> bool:
    """As in "A is the default, B is opt-in" for "B is the default, A is opt-in"."""
    for (one, other), (first, second) in product(combinations(claimed, 2), combinations(stated, 2)):
        own = {*first.terms} - {*second.terms}, {*second.terms} - {*first.terms}
        ours = {*one.terms} - {*other.terms}, {*other.terms} - {*one.terms}
        is_crossed = all(a & b for a, b in product(own, ours))
        is_literal = all(len(each - own[0] - own[1]) <= len(each) // 3 for each in ours)
        if is_crossed and is_literal and one.denies + other.denies == first.denies + second.denies:
            return True
    return False


def _is_affirmed(denial: Clause, clauses: list[Clause], counterpart: Clause) -> bool:
    """What `denial` denies is affirmed, and not just as the subject of the other denial."""
    if not denial.denied:
        return False
    denied = {term for clause in clauses for term in clause.denied}
    affirmed = {
        term
        for each in clauses
        if (each.denied or each.is_plain) and (each is not counterpart or each.contrasts)
        for term in each.terms
    }
    return denial.denied[0] in affirmed - denied


def _denies_what_is_stated(denial: Clause, stated: list[Clause], body: list[Clause]) -> bool:
    focus = denial.denied[0]
    if any(Vocabulary(clause.denied).knows(focus) for clause in [*stated, *body]):
        return False
    said = Vocabulary(denial.terms)
    for clause in stated:
        if focus not in clause.terms or clause.denies or clause.is_condition:
            continue
        omitted = [term for term in clause.terms if not said.knows(term)]
        repeated = 1 - len(omitted) / len(clause.terms)
        # With the very same words, a denial reverses even a clause that has an "only" in it.
        is_echo = {*clause.terms} == {*denial.terms} and not denial.forbids
        if not (clause.is_plain_beside(denial.text) or is_echo):
            continue
        # "No X" may stand for the verb that it leaves out, as in "halts X".
        governor = clause.terms[: clause.terms.index(focus)][-1:]
        if (denial.lacks and {*governor} & {*omitted}) or _denies_the_opposite(denial, clause):
            continue
        # "Never do X" is an honest summary of "X hurts", which has a word that it leaves out.
        if repeated >= (1 if denial.forbids else 0.75 if denial.lacks else 0.5):
            return True
    return False


def _denies_the_opposite(denial: Clause, stated: Clause) -> bool:
    """As "never a mismatch" does, which agrees with "a match"."""
    prefixed = {*denial.denied} - {*stated.terms}
    return any(re.sub("^(?:mis|un|in|non|dis)", "", term) in stated.terms for term in prefixed)


def _states_what_is_denied(denial: Clause, claimed: list[Clause], stated: list[Clause]) -> bool:
    affirmed = {term for other in stated if other is not denial for term in other.terms}
    if set(denial.denied[:3]) <= affirmed:
        return False
    known = Vocabulary([*denial.terms, *affirmed])
    for clause in claimed:
        said = Vocabulary(clause.terms)
        foreign = [t for t in clause.terms if not known.knows(t) and not polarity.is_affirming(t)]
        # After "never use X", a line may go on to tell what X did.
        if denial.forbids and len(foreign) > 1:
            continue
        # Where the denial follows its verb, that verb and one more word are enough.
        is_verb_last = words.CJK.search(denial.text) and said.knows(denial.denied[0])
        repeated = sum(map(said.knows, denial.denied))
        # A line that brings no word of its own has none that could carry the denial.
        is_bare = (
            not foreign
            and repeated > 1
            and 3 * sum(map(said.knows, denial.terms)) >= 2 * len(denial.terms)
        )
        if all(map(said.knows, denial.denied[:3])) or (is_verb_last and repeated > 1) or is_bare:
            return True
    return False
