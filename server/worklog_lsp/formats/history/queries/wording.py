"""Comparing a BRIEF line's words with those of an entry."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.markdown import code_spans
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import Vocabulary

from ..model.entry_text import EntryText


class Evidence:
    """An entry's words, arranged for comparing claims with them."""

    def __init__(self, entry: EntryText) -> None:
        self.headline = entry.heading.headline
        self.paths = " ".join(path.path for path in entry.paths)
        self.text = words.normal("\n".join([self.headline, *entry.bullets, self.paths]))
        self.vocabulary = Vocabulary(words.terms(self.text))


evidence_of = lru_cache(maxsize=512)(Evidence)


def support(claim: str, entry: EntryText) -> float:
    """How well the entry backs the claim, from 0 to 1."""
    terms = sorted(set(words.terms(claim)))
    if not terms:
        return 0
    known = evidence_of(entry).vocabulary
    weights = [_weight(term, known) for term in terms]
    of_claim = sum(w * known.similarity(t) for w, t in zip(weights, terms, strict=True)) / sum(
        weights
    )
    said = Vocabulary(terms)
    headline = entry.headline_terms
    of_headline = sum(said.similarity(term) for term in sorted(headline)) / max(len(headline), 1)
    # A claim that restates the headline may add more words of its own than one that does not.
    return 0.75 * of_claim + 0.25 * max(of_headline, of_claim - 0.15)


def _weight(term: str, known: Vocabulary) -> float:
    """A long number is rarely shared by chance; a changed one is for `alteration` to report."""
    if words.is_number(term):
        return 2 if len(term) > 1 and term in known.terms else 0.5
    return 0.5 if len(term) == 1 else 1


_ROUGHLY = lazy_pattern(
    r"(?:[~≈<>約]|about|around|roughly|nearly|almost|over"
    r"|rund|ca\.|etwa|knapp|fast|über) ?\d[\d.,]*"
)
_MINUS = lazy_pattern(r"(?<![^\s(=])[-−](?=[0-9])")


class _Token(NamedTuple):
    """A number or a code span, with the content words on each side of it."""

    text: str
    is_code: bool
    before: str
    after: str


def _terms(text: str) -> list[str]:
    """A minus sign belongs to its number, and `%` is a unit like any other."""
    first, *negative = _MINUS.split(text.replace("%", " percent "))
    signed = ([f"-{number}", *rest] for number, *rest in map(words.terms, negative))
    return [*words.terms(first), *(term for piece in signed for term in piece)]


def _tokens(text: str) -> Iterator[_Token]:
    terms, cursor = [""], 0
    for span in code_spans(text):
        terms += [*_terms(text[cursor : span.start()]), f"`{span[2].strip()}`"]
        cursor = span.end()
    terms += [*_terms(text[cursor:]), ""]
    for before, term, after in words.triples(terms):
        if term[0] in "`-" or words.is_number(term):
            yield _Token(term, term[0] == "`", before, after)


def _is_in_place_of(ours: _Token, theirs: _Token) -> bool:
    """What follows a number is its unit or what it counts, so that has to be the same."""
    if ours.is_code != theirs.is_code or ours.after != theirs.after:
        return False
    return ours.before == theirs.before or (bool(ours.after) and not ours.is_code)


def _lacks(text: str, token: _Token) -> bool:
    if token.is_code:
        return token.text.strip("`").casefold() not in text.casefold()
    return token.text not in _terms(text.replace("`", " "))


def new_tokens(claim: str, entry: EntryText) -> list[_Token]:
    """Its numbers and code that the entry lacks. A number that is said to be rough may differ."""
    found = _tokens(_ROUGHLY.sub("", words.normal(claim)))
    return [token for token in found if _lacks(evidence_of(entry).text, token)]


def alteration(claim: str, entry: EntryText) -> str:
    """The number or code token that stands in the place of its entry's, if any. Follows "it"."""
    new = new_tokens(claim, entry)
    for line in evidence_of(entry).text.split("\n") if new else ():
        for theirs in _tokens(line):
            ours = next((token for token in new if _is_in_place_of(token, theirs)), None)
            if ours and _lacks(claim, theirs):
                return f"has {ours.text} where its entry has {theirs.text}"
    return ""


def added_words(claim: str, entry: EntryText) -> list[tuple[int, int]]:
    """Where the claim has words that its entry lacks. Neighbours count as one phrase."""
    evidence = evidence_of(entry)
    written = {word.casefold() for word in words.WORD.findall(evidence.text)}
    phrases: list[tuple[int, int]] = []
    for found in words.WORD.finditer(claim):
        word = words.normal(found[0])
        terms = words.terms(word)
        if word.casefold() in written or (terms and {*terms} <= evidence.vocabulary.terms):
            continue
        continues = phrases and re.fullmatch(r"[\s-]*", claim[phrases[-1][1] : found.start()])
        phrases.append((phrases.pop()[0] if continues else found.start(), found.end()))
    return phrases
