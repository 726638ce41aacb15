"""How well an entry backs a BRIEF line. Honest lines paraphrase, so this goes by shared words."""

from functools import lru_cache

from worklog_lsp.formats.history.entry import EntryText
from worklog_lsp.text import words
from worklog_lsp.text.words import Vocabulary


class Evidence:
    """An entry's words, arranged for comparing claims with them."""

    def __init__(self, entry: EntryText) -> None:
        self.entry = entry
        self.headline = entry.heading.headline
        self.paths = " ".join(path.path for path in entry.paths)
        self.text = words.normal("\n".join([self.headline, *entry.bullets, self.paths]))
        self.vocabulary = Vocabulary(words.terms(self.text))
        self.replaced = " ".join(reference.headline for reference in entry.references)


evidence_of = lru_cache(maxsize=512)(Evidence)


def support(claim: str, entry: EntryText) -> float:
    """How well the entry backs the claim, from 0 to 1."""
    terms = sorted(set(words.terms(claim)))
    if not terms:
        return 0
    known = evidence_of(entry).vocabulary
    weights = [_weight(term, known) for term in terms]
    of_claim = sum(w * known.likeness(t) for w, t in zip(weights, terms, strict=True)) / sum(
        weights
    )
    said = Vocabulary(terms)
    headline = entry.headline_terms
    of_headline = sum(said.likeness(term) for term in sorted(headline)) / max(len(headline), 1)
    # A claim that restates the headline may add more words of its own than one that does not.
    return 0.75 * of_claim + 0.25 * max(of_headline, of_claim - 0.15)


def _weight(term: str, known: Vocabulary) -> float:
    """A long number is rarely shared by chance; a changed one is for `alteration` to report."""
    if words.is_number(term):
        return 2 if len(term) > 1 and term in known.terms else 0.5
    return 0.5 if len(term) == 1 else 1
