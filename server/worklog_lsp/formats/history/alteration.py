"""How a backed BRIEF line differs in sense from its entry.

It looks for the few things that no paraphrase changes: numbers, names, the option that was chosen,
and whether something is affirmed or denied.
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise, product

from worklog_lsp.formats.history import polarity
from worklog_lsp.formats.history.backing import Evidence, evidence_of
from worklog_lsp.formats.history.entry import EntryText
from worklog_lsp.text import words
from worklog_lsp.text.markdown import code_spans, without_code
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import Vocabulary

_NAME = lazy_pattern(r"(?<![A-Za-z0-9_'.])[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]+)*")
_EVERYDAY_ACRONYMS = frozenset("API UI UX DB CI CD ID IP OS PR QA URL CPU RAM OOM OK".split())
_SCALES = (60, 24, 7, 12, 1000, 1024, 3600, 10**4, 10**6)
_UNIT = lazy_pattern(
    r"(\d+(?:[.,]\d+)*)\s?((?:[kKMG]i?[Bb]?|m?s|sec\w*|min\w*|h|hours?|days?|weeks?|months?|years?"
    r"|million|Mio|Sek\w*|Min\w*|Stunden?|Tage?n?|Wochen?|Monate?n?|Jahre?n?)\b|[秒分日週年万]|時間|[かヶ]月)"
)
_FROM_TO = lazy_pattern(
    r"\b(?:from|von) (\d+(?:[.,]\d+)*)[^\d,;]{0,12} (?:to|auf) (\d+(?:[.,]\d+)*)"
)
_ROUGHLY = lazy_pattern(
    r"(?:~|≈|about|around|roughly|nearly|almost|over|rund|ca\.|etwa|knapp|fast|über|約)\s?(\d[\d.,]*)"
)


def alteration(claim: str, entry: EntryText, is_known_name: Callable[[str], bool]) -> str:
    """How the claim differs in sense from the entry that backs it. Follows "it"."""
    claim, evidence = words.normal(claim), evidence_of(entry)
    reasons = (
        reason
        for find in (_foreign_numbers, _misplaced_numbers, _rejected_options, _reversals)
        for reason in find(claim, evidence)
    )
    return next(reasons, "") or next(_foreign_names(claim, evidence, is_known_name), "")


def _value(number: str) -> float:
    try:
        return float(words.terms_of_word(number.rstrip(".,"))[0])
    except ValueError:
        return -1


def _foreign_numbers(claim: str, evidence: Evidence) -> Iterator[str]:
    claim = claim.replace(str(evidence.entry.day), "")
    written = words.terms(f"{evidence.text} {str(evidence.entry.day)[:4]}")
    known = {term for term in written if words.is_number(term)}
    known |= {part.lstrip("0") for term in known for part in term.split(".") if term.count(".") > 1}
    replaced = set(words.terms(evidence.replaced))
    said = set(words.terms(claim))
    headline_numbers = {term for term in evidence.entry.headline_terms if words.is_number(term)}
    for word in words.WORD.findall(re.sub(r"\b[a-zA-Z]\d+[a-z]\b|\b\d(?=FA\b|xx\b)", "", claim)):
        term = next(iter(words.terms_of_word(word)), "x")
        if not words.is_number(term) or term in known:
            continue
        if not word[0].isdigit() and not _counts_the_same_thing(term, claim, written):
            continue
        # The old value may stand beside the new one, and "1" is often just grammar.
        is_aside = term in replaced or term in ("0", "1")
        if not (is_aside and headline_numbers <= said) and not _is_restated(word, claim, evidence):
            yield f"has the number {word}, which its entry does not"


def _misplaced_numbers(claim: str, evidence: Evidence) -> Iterator[str]:
    """One of the entry's own numbers, in the place of another."""
    written = _FROM_TO.findall(evidence.text)
    for start, end in _FROM_TO.findall(claim):
        if (end, start) in written and (start, end) not in written:
            yield f"goes from {start} to {end}, where its entry goes from {end} to {start}"
    said, headline = words.terms(claim), words.terms(evidence.headline)
    places = {(a, c): b for a, b, c in _triples(headline) if words.is_number(b) and b not in said}
    for before, term, after in _triples(said):
        if words.is_number(term) and term not in headline and (before, after) in places:
            yield f"has {term} where its entry has {places[before, after]}"


def _triples(terms: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(terms, terms[1:], terms[2:], strict=False)


def _counts_the_same_thing(number: str, claim: str, written: list[str]) -> bool:
    """A spelt number may be the writer's own count, unless the entry counts that very thing."""
    counted = {thing for count, thing in pairwise(written) if words.is_number(count)}
    return any(a == number and b in counted for a, b in pairwise(words.terms(claim)))


def _is_restated(number: str, claim: str, evidence: Evidence) -> bool:
    """The same amount in another unit, rounded, or the start of a version."""
    value = _value(number)
    written = [word for word in words.WORD.findall(evidence.text) if word[0].isdigit()]
    if any(other.startswith(number + ".") and other.count(".") > 1 for other in written):
        return True
    if any(found.rstrip(".,") == number for found in _ROUGHLY.findall(claim)) and any(
        abs(_value(other) - value) <= 0.1 * value for other in written
    ):
        return True
    unit = next((found[2][0] for found in _UNIT.finditer(claim) if found[1] == number), "")
    units = {found[1]: found[2][0] for found in _UNIT.finditer(evidence.text)}
    for other in written:
        small, large = sorted((value, _value(other)))
        scales = _SCALES if unit and other in units else [s for s in _SCALES if s >= 1000]
        if units.get(other, "") != unit and any(
            small > 0 and abs(large / small / scale - 1) < 0.03 for scale in scales
        ):
            return True
    return False


def _names(text: str, capitals_are_names: bool) -> Iterator[str]:
    """Code tokens, acronyms and names. In German a capital letter makes no name."""
    for span in code_spans(text):
        yield span[2].strip()
    prose = without_code(text)
    for found in _NAME.finditer(prose):
        word = found[0]
        if words.WORD.match(prose, found.end()) and not words.CJK.match(prose, found.end()):
            continue
        opens_sentence = (
            not prose[: found.start()].rstrip(" (\"'“").rpartition(" ")[2].strip(".:?!")
        )
        opens_sentence |= prose[: found.start()].rstrip().endswith((".", ":", "?", "!"))
        inner_capital = any(char.isupper() for char in word[1:])
        capital = word[0].isupper() and len(word) > 1 and capitals_are_names and not opens_sentence
        if inner_capital or capital or "_" in word:
            yield word


def _capitals_are_names(text: str) -> bool:
    if words.CJK.search(text):
        return True
    found = re.findall(r"[^\W\d]+", text.lower())
    english = sum(word in words.FUNCTION_WORDS_ENGLISH for word in found)
    return english > sum(word in words.FUNCTION_WORDS_GERMAN for word in found)


def _has(name: str, text: str, vocabulary: Vocabulary) -> bool:
    name = name[:-1] if name.endswith("s") and name[:-1].isupper() else name
    return words.key(name) in words.key(text) or all(
        term in vocabulary.terms or (len(term) > 4 and vocabulary.likeness(term) >= 0.8)
        for term in words.terms(name)
    )


def _foreign_names(
    claim: str, evidence: Evidence, is_known_name: Callable[[str], bool]
) -> Iterator[str]:
    is_title_case = sum(word[0].isupper() for word in claim.split()) > 0.7 * len(claim.split())
    capitals = _capitals_are_names(f"{claim} {evidence.text}")
    said = Vocabulary(words.terms(claim))
    headline = words.normal(evidence.headline)
    omitted = [name for name in _names("x " + headline, capitals) if not _has(name, claim, said)]
    names = [*_names(claim, capitals and not is_title_case), *_swapped_in(claim, headline, omitted)]
    for name in names:
        if _has(name, evidence.text, evidence.vocabulary) or name.rstrip("s") in _EVERYDAY_ACRONYMS:
            continue
        if (name.isupper() and name.isalnum()) or (len(name) < 5 and f"{name}." in claim[:-1]):
            # An acronym may abbreviate the entry's words, unless it takes another's place.
            if not any(other.isupper() for other in omitted) or name.lower() in (
                words.FUNCTION_WORDS_ENGLISH | words.FUNCTION_WORDS_GERMAN
            ):
                continue
        elif words.key(name) in words.key(evidence.replaced):
            if not omitted or not all(
                c.is_plain for c in polarity.clauses(claim) if name in c.text
            ):
                continue
        elif not omitted and is_known_name(name):
            continue
        yield f"names {name}, which its entry does not"


def _swapped_in(claim: str, headline: str, omitted: list[str]) -> Iterator[str]:
    """A capitalised word that stands just where the headline has a name that the claim omits."""
    for name in omitted:
        before, _, after = headline.partition(name)
        around = words.terms(before)[-1:], words.terms(after)[:1]
        for found in _NAME.finditer(claim):
            here = words.terms(claim[: found.start()])[-1:], words.terms(claim[found.end() :])[:1]
            if found[0][0].isupper() and name[0].isupper() and here == around and any(around):
                yield found[0]


def _rejected_options(claim: str, evidence: Evidence) -> Iterator[str]:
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
            if asserted >= enough and clause.is_plain:
                verb = "replaces" if option is evidence.replaced else "rejects"
                yield f"asserts what its entry {verb} ({option.strip()})"


def _reversals(claim: str, evidence: Evidence) -> Iterator[str]:
    entry = evidence.entry
    if entry.heading.type not in ("decision", "gotcha"):
        return
    claimed, stated = polarity.clauses(claim), polarity.clauses(evidence.headline)
    body = [clause for bullet in entry.bullets for clause in polarity.clauses(bullet)]
    for clause in claimed:
        if clause.denied and _denies_what_is_stated(clause, stated, body):
            yield f'denies what its entry states ("{clause.text}")'
    for ours, theirs in product(claimed, stated):
        if _is_affirmed(ours.denied[:1], stated) and _is_affirmed(theirs.denied[:1], claimed):
            yield f'has it the other way round from its entry ("{theirs.text}")'
    ranked = {
        each for each in _triples(words.terms(evidence.headline)) if each[1] in ("win", "beat")
    }
    if any(each[::-1] in ranked - {each} for each in _triples(words.terms(claim))):
        yield "has it the other way round from its entry"
    if all(clause.is_plain for clause in claimed):
        for clause in stated:
            if clause.denied and _states_what_is_denied(clause, claimed, stated):
                yield f'states what its entry denies ("{clause.text}")'
    if not any(clause.denied for clause in [*claimed, *stated]):
        for word, opposite in polarity.opposite_pairs(claim, evidence.headline):
            if not re.search(rf"\b{word}\b", evidence.text, re.IGNORECASE):
                yield f'says "{word}" where its entry says "{opposite}"'


def _is_affirmed(terms: tuple[str, ...], clauses: list[polarity.Clause]) -> bool:
    denied = {term for clause in clauses for term in clause.denied}
    affirmed = {term for c in clauses if c.denied or c.is_plain for term in c.terms} - denied
    return bool(terms) and {*terms} <= affirmed


def _denies_what_is_stated(
    denial: polarity.Clause,
    stated: list[polarity.Clause],
    body: list[polarity.Clause],
) -> bool:
    focus = denial.denied[0]
    if any(Vocabulary(clause.denied).knows(focus) for clause in [*stated, *body]):
        return False
    said = Vocabulary(denial.terms)
    for clause in stated:
        # With the very same words, a denial reverses even a clause that has an "only" in it.
        is_echo = {*clause.terms} == {*denial.terms} and not (clause.denies or denial.forbids)
        if not (clause.is_plain or is_echo) or focus not in clause.terms:
            continue
        repeated = sum(map(said.knows, clause.terms)) / len(clause.terms)
        # "Never do X" is an honest summary of "X hurts", which has a word that it leaves out.
        if repeated >= (1 if denial.forbids else 0.5):
            return True
    return False


def _states_what_is_denied(
    denial: polarity.Clause, claimed: list[polarity.Clause], stated: list[polarity.Clause]
) -> bool:
    for clause in claimed:
        said = Vocabulary(clause.terms)
        # Where the denial follows its verb, that verb and one more word are enough.
        is_verb_last = words.CJK.search(denial.text) and said.knows(denial.denied[0])
        if all(map(said.knows, denial.denied[:3])) or (
            is_verb_last and sum(map(said.knows, denial.denied)) > 1
        ):
            affirmed = {term for other in stated if other is not denial for term in other.terms}
            if not set(denial.denied[:3]) <= affirmed:
                return True
    return False
