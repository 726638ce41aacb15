"""Ranking texts by BM25, and judging whether the best is related at all. The hook runs this too."""

import math
import unicodedata
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from worklog_lsp.text import words
from worklog_lsp.text.common_words import ASKING_WORDS, COMMON_WORDS, EVERYDAY_WORDS
from worklog_lsp.text.patterns import lazy_pattern

_K1, _B, _HEADLINE_TIMES = 1.2, 0.75, 3
_COMMON, _EVERYDAY, _FRAGMENT, _IN_BODY = 0.2, 0.45, 0.6, 0.7
_MOST_TERMS, _MOST_KIN = 60, 8
_ACCENTS = lazy_pattern("[\u0300-\u036f]")
_NAME = lazy_pattern(
    r"(?a)(?<![\w-])--?\w[\w-]*+|\b\w++(?:[./]\w++)++|\b\w+?(?:_|(?<=[a-z])[A-Z])\w++"
)
_HASH = lazy_pattern(r"\b(?=[a-f]*+\d)([0-9a-f]{7})[0-9a-f]{0,57}\b")


class Index(NamedTuple):
    """Plain data, which the cache can hold."""

    #: By term, packed: each text's number, whether its headline has the term, and BM25's factor.
    postings: dict[str, bytes]
    #: For each text, the weight of its headline's terms.
    headlines: list[float]
    #: The weights of the common words' stems, which the hook has no time to work out.
    common: dict[str, float]


class Match(NamedTuple):
    number: int
    score: float
    #: How many rare words it shares with the request, and their share of that and of its headline.
    shared: float
    of_request: float
    of_headline: float

    @property
    def shares_several(self) -> bool:
        """Whether it shares more than one rare word, which seldom happens by chance."""
        return self.shared >= 1.1

    @property
    def is_sure(self) -> bool:
        """Whether the match is good enough for the hook to mention it unasked."""
        return self.shares_several and self.of_headline >= 0.1

    @property
    def is_close(self) -> bool:
        """A stricter test for notes. There are so many that some always share a word by chance."""
        return self.of_request >= 0.6 or (self.shared >= 1.5 and self.of_request >= 0.3)


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text)))


@cache
def _accented_function_words() -> frozenset[str]:
    accented = (word for word in words.FUNCTION_WORDS if not word.isascii())
    return frozenset(words.terms(_without_accents(" ".join(accented))))


def terms_of(text: str) -> list[str]:
    """Its stems, and after `=` each identifier, flag, path and hash as a whole."""
    plain = _without_accents(text)
    names = [
        f"={name.lower().lstrip('-')}" for name in (*_NAME.findall(plain), *_HASH.findall(plain))
    ]
    stems = words.terms(_HASH.sub(" ", plain))
    skipped = () if text.isascii() else _accented_function_words()
    return [*(stem for stem in stems if stem not in skipped), *names]


def _rarity(holders: int, total: int) -> float:
    """BM25's inverse document frequency, as a share of that of a term which one text has."""

    def idf(count: int) -> float:
        # A short history cannot show which words are rare, so it counts as a longer one.
        return math.log(1 + (max(total, 20) - count + 0.5) / (count + 0.5))

    return idf(max(holders, 1)) / idf(1)


def build_index(texts: Iterable[tuple[str, str]]) -> Index:
    """Each text is a headline and a body."""
    read = [(terms_of(headline), terms_of(body)) for headline, body in texts]
    counts = [Counter(headline * _HEADLINE_TIMES + body) for headline, body in read]
    mean = sum(count.total() for count in counts) / max(len(counts), 1) or 1
    postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
    for number, ((headline, _), count) in enumerate(zip(read, counts, strict=True)):
        damping = _K1 * (1 - _B + _B * count.total() / mean)
        for term, times in count.items():
            factor = int(127 * times / (times + damping))
            postings[term].append(number << 8 | (term in headline) << 7 | factor)
    common = dict.fromkeys(words.terms(EVERYDAY_WORDS), _EVERYDAY)
    common |= dict.fromkeys(words.terms(COMMON_WORDS), _COMMON)
    common |= dict.fromkeys(words.terms(ASKING_WORDS), 0)
    weights = {
        term: _rarity(len(texts), len(read)) * common.get(term, 1)
        for term, texts in postings.items()
    }
    headlines = [sum(map(weights.__getitem__, sorted({*headline}))) for headline, _ in read]
    return Index({term: texts.tobytes() for term, texts in postings.items()}, headlines, common)


def _kin(term: str, index: Index, vocabulary: str) -> Iterator[tuple[str, float]]:
    """The compounds that have the term, its own parts, and its forms that no stemmer knows."""
    if term[0] == "=" or term[0].isdigit() or term in index.common:
        return
    is_wide = term >= "\u3005"
    shortest = 2 if is_wide else 4
    # Inflection changes a word's end, and Han characters mean something one by one.
    stems = [*term] if is_wide and len(term) < 3 else [term[: max(len(term) - 3, 6)]]
    if not term.isascii() and not is_wide:
        stems = [term[: max(len(term) - 3, shortest)]]
    for stem in stems if is_wide or len(term) >= shortest else ():
        start = vocabulary.find(stem)
        for _ in range(_MOST_KIN):
            if start < 0:
                break
            end = vocabulary.index("\n", start)
            found = vocabulary[vocabulary.rfind("\n", 0, start) + 1 : end]
            if len(stem) > 4 or is_wide or found.startswith(stem) or found.endswith(stem):
                yield found, _FRAGMENT / 2 if len(stem) < len(term) < 3 else _FRAGMENT
            start = vocabulary.find(stem, end)
    for size in range(shortest, min(len(term), 30)):
        parts = (term[:size], term[-size:])
        yield from ((piece, _FRAGMENT) for piece in parts if piece in index.postings)


def search(index: Index, text: str) -> list[Match]:
    """All the texts that share a term with it, in no order."""
    asked = [term for term in dict.fromkeys(terms_of(text)) if index.common.get(term, 1)]
    vocabulary, total = "\n".join([*index.postings, ""]), len(index.headlines)
    sums: dict[int, list[float]] = defaultdict(lambda: [0, 0, 0])
    whole = 0.0
    for term in asked[:_MOST_TERMS]:
        best: dict[int, tuple[float, int]] = {}
        exact = array("I", index.postings.get(term, b""))
        for kin, likeness in _kin(term, index, vocabulary):
            if kin != term and kin[0] != "=" and kin not in index.common:
                for posting in array("I", index.postings[kin]):
                    best[posting >> 8] = max(best.get(posting >> 8, (0, 0)), (likeness, posting))
        rarity = _rarity(len(exact) or len(best), total)
        best |= {posting >> 8: (1, posting) for posting in exact}
        whole += (weight := rarity * index.common.get(term, 1))
        for number, (likeness, posting) in best.items():
            own, part = sums[number], weight * likeness
            own[0] += part * (posting & 127) / 127
            own[1] += part if posting & 128 else part * _IN_BODY
            own[2] += part if posting & 128 else 0
    return [
        Match(n, score, shared, shared / whole, min(headline / (index.headlines[n] or 1), 1))
        for n, (score, shared, headline) in sums.items()
    ]


def best_first(matches: Iterable[Match], is_failure: Sequence[bool]) -> list[Match]:
    """Of equals, a failure goes first, and then the later one."""
    return sorted(
        matches, key=lambda m: (round(m.score, 2), is_failure[m.number], m.number), reverse=True
    )


def related(matches: list[Match], total: int) -> list[Match]:
    """Empty, unless a match shares a distinctive word or half of the request.

    If one does, weaker matches are returned too.
    """
    # The more texts there are, the likelier it is that one shares a word by chance.
    distinctive = min(0.5 + 0.25 * math.log2(max(total / 24, 1)), 0.95)
    if not any(match.shared >= distinctive or match.of_request >= 0.5 for match in matches):
        return []
    return [
        match for match in matches if match.shared >= distinctive / 2 or match.of_request >= 0.5
    ]
