"""The numbers and names of a BRIEF line that are not those of its entry."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from worklog_lsp.formats.history import polarity
from worklog_lsp.formats.history.backing import Evidence
from worklog_lsp.text import words
from worklog_lsp.text.markdown import code_spans, without_code
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import Vocabulary

_NAME = lazy_pattern(r"(?<![A-Za-z0-9_'.])[A-Za-z][A-Za-z0-9]*(?:[_.][A-Za-z0-9]+)*")
_EVERYDAY_ACRONYMS = frozenset("API UI UX DB CI CD ID IP OS PR QA URL CPU GPU RAM OOM OK".split())
_CALENDAR = (60, 24, 7, 30, 12)
_SCALES = (*_CALENDAR, 1000, 1024, 3600, 10**4, 10**6)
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


def _value(number: str) -> float:
    try:
        return float(words.terms_of_word(number.rstrip(".,"))[0])
    except ValueError:
        return -1


def foreign_numbers(claim: str, evidence: Evidence) -> Iterator[str]:
    claim = claim.replace(str(evidence.entry.day), "")
    written = words.terms(f"{evidence.text} {str(evidence.entry.day)[:4]}")
    known = {term for term in written if words.is_number(term)}
    known |= {part.lstrip("0") for term in known for part in term.split(".") if term.count(".") > 1}
    replaced = set(words.terms(evidence.replaced))
    said = set(words.terms(claim))
    headline_numbers = {term for term in evidence.entry.headline_terms if words.is_number(term)}
    for word in words.WORD.findall(_without_names(claim, evidence.text)):
        term = next(iter(words.terms_of_word(word)), "x")
        if not words.is_number(term) or term in known:
            continue
        if not word[0].isdigit() and not _counts_the_same_thing(term, claim, written):
            continue
        # The old value may stand beside the new one, and "1" is often just grammar.
        is_aside = term in replaced or term in ("0", "1")
        if not (is_aside and headline_numbers <= said) and not _is_restated(word, claim, evidence):
            yield f"has the number {word}, which its entry does not"


def _without_names(claim: str, entry: str) -> str:
    """The digit in `MP3` or `P2P` is no number, unless the entry has those letters with another."""

    def kept(name: re.Match[str]) -> str:
        has_kin = name[1] and re.search(rf"(?<![A-Za-z]){name[1]}\d", entry, re.IGNORECASE)
        return name[0] if has_kin else ""

    return re.sub(
        r"(?<![A-Za-z\d])([A-Za-z]{2,}|[A-Za-z](?=\d+[A-Za-z]))\d+|\b\d(?=FA\b|xx\b)", kept, claim
    )


def misplaced_numbers(claim: str, evidence: Evidence) -> Iterator[str]:
    """One of the entry's own numbers, in the place of another."""
    written = _FROM_TO.findall(evidence.text)
    for start, end in _FROM_TO.findall(claim):
        if (end, start) in written and (start, end) not in written:
            yield f"goes from {start} to {end}, where its entry goes from {end} to {start}"
    said, headline = words.terms(claim), words.terms(evidence.headline)
    places = {
        (a, c): b for a, b, c in words.triples(headline) if words.is_number(b) and b not in said
    }
    for before, term, after in words.triples(said):
        if words.is_number(term) and term not in headline and (before, after) in places:
            yield f"has {term} where its entry has {places[before, after]}"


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
            small > 0 and _is_near(large / scale, small, scale in _CALENDAR) for scale in scales
        ):
            return True
    return False


def _is_near(exact: float, written: float, may_be_rounded: bool) -> bool:
    return abs(exact / written - 1) < (0.12 if may_be_rounded else 0.03)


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


def _singular(name: str) -> str:
    return name[:-1] if name.endswith("s") and name[:-1].isupper() else name


def _initials(text: str) -> str:
    return "".join(word[0] for word in re.findall(r"[^\W\d_]+", text.lower()))


def _has(name: str, text: str, vocabulary: Vocabulary) -> bool:
    name = _singular(name)
    return words.key(name) in words.key(text) or all(
        term in vocabulary.terms or (len(term) > 4 and vocabulary.likeness(term) >= 0.8)
        for term in words.terms(name)
    )


def foreign_names(
    claim: str, evidence: Evidence, is_known_name: Callable[[str], bool]
) -> Iterator[str]:
    is_title_case = sum(word[0].isupper() for word in claim.split()) > 0.7 * len(claim.split())
    capitals = _capitals_are_names(f"{claim} {evidence.text}")
    said = Vocabulary(words.terms(claim))
    headline = words.normal(evidence.headline)
    omitted = [name for name in _names("x " + headline, capitals) if not _has(name, claim, said)]
    swapped = [*_swapped_in(claim, headline, omitted)]
    for name in [*_names(claim, capitals and not is_title_case), *swapped]:
        if _has(name, evidence.text, evidence.vocabulary) or name.rstrip("s") in _EVERYDAY_ACRONYMS:
            continue
        if name.isupper() and len(name) > 2 and name.lower() in _initials(evidence.text):
            continue
        name = _singular(name)
        if (name.isupper() and name.isalnum()) or (len(name) < 5 and f"{name}." in claim[:-1]):
            # An acronym may abbreviate the entry's words, unless it takes another's place.
            displaces = name in swapped or any(other.isupper() for other in omitted)
            if not displaces or name.lower() in words.FUNCTION_WORDS:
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
