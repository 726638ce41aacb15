"""The words of a text, reduced so that two wordings of one thing can be compared.

No language is detected. Each word passes the English and then the German stemmer, and text
without spaces becomes character pairs, so a log may mix its languages freely.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from worklog_lsp.text.patterns import lazy_pattern

_HAN = "\u3005\u3400-\u9fff\uac00-\ud7af"
_KATAKANA = "\u30a1-\u30fa\u30fc"
_HIRAGANA = "\u3041-\u309f"
CJK = lazy_pattern(f"[{_HAN}{_KATAKANA}{_HIRAGANA}]")
WORD = lazy_pattern(
    rf"[{_HAN}]+|[{_KATAKANA}]+|[{_HIRAGANA}]+|\d+(?:[.,]\d+)*"
    rf"|[^\W\d_{_HAN}{_KATAKANA}{_HIRAGANA}]+(?:'[a-z]{{1,2}}\b)?"
)
# Compiling those ranges slows the start, so other text does without them.
_WORD_BELOW_CJK = lazy_pattern(r"\d+(?:[.,]\d+)*|[^\W\d_]+(?:'[a-z]{1,2}\b)?")
_FIRST_CJK = _HAN[0]
_CAMEL = lazy_pattern(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
# Signs that change what is said, as in `C++`, `> 0`, `-5` and `1.2`, count as letters.
SIGNIFICANT = lazy_pattern(r"[^\W_]+|[+#%≤≥≠]|(?<![-=])>|<(?!-)|(?<![^\s(])-(?=\d)|(?<=\d)\.(?=\d)")
_THOUSANDS = lazy_pattern(r"\d{1,3}(?:[.,]\d{3})+")

FUNCTION_WORDS_ENGLISH = frozenset(
    """a about after again against all also always an and any are as at be because been before being
    both but by can cannot could did do does don't doesn't each every for from get gets got had has
    have how however i if in instead into is isn't it it's its just may more must need needs never
    no not now of on once one only onto or our over per rather shall should since so some still than
    that the their them then there these they this those through to too under until up us use used
    uses using very via vs was we were what when where whether which while who why will with within
    without won't would yet you your can't aren't""".split()
)
FUNCTION_WORDS_GERMAN = frozenset(
    """ab aber alle allen aller alles als am an auch auf aus bei beim bereits bis ca da dabei damit
    dann darf das dass dem den denn der des die dies diese dieser doch dort durch dürfen ein eine
    einem einen einer eines er erst es für gegen gibt haben hat hatte ihr ihre im immer in ins ist
    je jede jedem jeden jeder jedes jetzt kann kein keine keinen keiner können man mehr mit muss
    müssen nach nicht nie noch nun nur ob oder ohne per pro schon sehr sein seine sich sie sind so
    soll sollen sondern sonst statt um und uns unser unsere unter vom von vor war waren was wegen
    weil wenn wer werden wie wieder wir wird wo wurde wurden zu zum zur über""".split()
)
FUNCTION_WORDS = FUNCTION_WORDS_ENGLISH | FUNCTION_WORDS_GERMAN
_STEMMING = Lock()
_IRREGULAR = dict(
    pair.split(":")
    for pair in """ran:run held:hold sold:sell kept:keep sent:send built:build wrote:write paid:pay
    written:write broke:break broken:break lost:lose took:take taken:take made:make went:go gone:go
    chose:choose chosen:choose froze:freeze frozen:freeze hid:hide hidden:hide shown:show found:find
    caught:catch fell:fall rose:rise grew:grow hung:hang stuck:stick won:win threw:throw saw:see
    thrown:throw bought:buy spent:spend left:leave came:come gave:give given:give
    fed:feed""".split()
)
NUMBER_WORDS = {
    word: str(number)
    for number, words in enumerate(
        "two zwei|three drei|four vier|five fünf|six sechs|seven sieben|eight acht|nine neun|"
        "ten zehn|eleven elf|twelve zwölf".split("|"),
        2,
    )
    for word in words.split()
}


def normal(text: str) -> str:
    """One spelling for wide and narrow forms, odd spaces and curly apostrophes."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFKC", text).replace("’", "'").replace("‘", "'")


@lru_cache(maxsize=512)
def key(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return "".join(SIGNIFICANT.findall(normal(text).casefold())) or "".join(text.split())


@cache
def _stemmers() -> tuple[Any, Any]:
    import snowballstemmer

    return snowballstemmer.stemmer("english"), snowballstemmer.stemmer("german")


def _number(word: str) -> str:
    if _THOUSANDS.fullmatch(word):
        return re.sub("[.,]", "", word)
    word = word.replace(",", ".")
    if word.count(".") == 1:
        word = word.rstrip("0").rstrip(".")
    return word.lstrip("0") or "0"


@lru_cache(maxsize=1 << 15)
def terms_of_word(word: str) -> tuple[str, ...]:
    """None for a function word, one for most, several for camelCase and for Han characters."""
    if word[0].isdigit():
        return (_number(word),)
    if word >= _FIRST_CJK and CJK.match(word):
        if "\u3041" <= word[0] <= "\u309f":
            return ()
        if "\u30a1" <= word[0] <= "\u30fc":
            return (word.rstrip("ー") or word,)
        return tuple(word[n : n + 2] for n in range(max(len(word) - 1, 1)))
    if len(parts := _CAMEL.split(word)) > 1:
        return tuple(term for part in parts for term in terms_of_word(part))
    word = word.lower()
    if word in NUMBER_WORDS:
        return (NUMBER_WORDS[word],)
    if word in FUNCTION_WORDS:
        return ()
    english, german = _stemmers()
    # A stemmer holds the word that it works on, and a search runs on a thread of its own.
    with _STEMMING:
        return (german.stemWord(english.stemWord(_IRREGULAR.get(word, word))),)


def _words(text: str) -> list[str]:
    text = normal(text)
    return (_WORD_BELOW_CJK if text.isascii() or max(text) < _FIRST_CJK else WORD).findall(text)


def terms(text: str) -> list[str]:
    """The text's content words, stemmed, in order."""
    return [term for word in _words(text) for term in terms_of_word(word)]


def all_words(text: str) -> frozenset[str]:
    """Like `terms`, with the function words too."""
    return frozenset(
        term for word in _words(text) for term in terms_of_word(word) or [word.lower()]
    )


def triples(terms: list[str]) -> Iterator[tuple[str, str, str]]:
    return zip(terms, terms[1:], terms[2:], strict=False)


def is_number(term: str) -> bool:
    return term[0].isdigit()


class Vocabulary:
    """A text's terms, which also recognises their compounds and derivations."""

    __slots__ = ("_joined", "_stubs", "terms")

    def __init__(self, found: Iterable[str]) -> None:
        self.terms = frozenset(found)
        words = [term for term in self.terms if not is_number(term)]
        self._joined = " " + " ".join(words) + " "
        self._stubs = [term for term in words if len(term) >= (2 if CJK.match(term) else 4)]

    def similarity(self, term: str) -> float:
        """1 for a term of the text, a little less for a related one, else 0."""
        if term in self.terms:
            return 1
        if is_number(term):
            return 0
        if CJK.match(term):
            if term in self._joined or any(stub in term for stub in self._stubs):
                return 0.8
            is_pair = len(term) == 2 and not "\u30a1" <= term[0] <= "\u30fc"
            return 0.3 * sum(char in self._joined for char in term) if is_pair else 0
        if len(term) >= 4 and (f" {term}" in self._joined or f"{term} " in self._joined):
            return 0.8
        if len(term) >= 5 and (term in self._joined or f" {term[:6]}" in self._joined):
            return 0.7
        inside = sum(len(stub) for stub in self._stubs if stub in term)
        return min(inside / len(term) + 0.2, 0.8) if inside else 0


def shortens(short: str, whole: str) -> bool:
    """Whether each word of `short` is in `whole`, in some form. This needs no stemmer."""
    known, text = terms(whole), normal(whole).casefold()

    def is_there(term: str) -> bool:
        if term in known or is_number(term):
            return term in known
        # Inflection changes a word's end, and in some scripts adds to its beginning.
        stem = term[: max((3 * len(term) + 4) // 5, 5 if term.isascii() else 3)]
        if term.isascii():
            return len(stem) >= 5 and any(word.startswith(stem) for word in known)
        return stem in text or any(len(word) > 2 and word in term for word in known)

    # Without spaces there are no words to go by, so the characters have to come in order.
    wide = [char for char in normal(short) if CJK.match(char) and not "\u3041" <= char <= "\u309f"]
    spaced = [term for term in terms(short) if not CJK.match(term)]
    runs = SequenceMatcher(None, "".join(wide[:200]), text[:400], False).get_matching_blocks()
    in_order = sum(run.size for run in runs) >= 0.8 * len(wide[:200])
    return bool(wide or spaced) and in_order and all(map(is_there, spaced))


def nearest(word: str, choices: Collection[str], at_least: int = 60) -> str | None:
    """The choice that is spelt most like the word, if any is `at_least` percent like it."""
    return next(iter(get_close_matches(word.casefold()[:200], choices, 1, at_least / 100)), None)


def typos(written: str, meant: str) -> int:
    """How many letters are wrong, missing or added. Two that are swapped count as one."""
    if len(written) == len(meant):
        wrong = [n for n, letter in enumerate(written) if letter != meant[n]]
        if (
            len(wrong) == 2
            and written[wrong[0] : wrong[1] + 1] == meant[wrong[0] : wrong[1] + 1][::-1]
        ):
            return wrong[1] - wrong[0]
        if len(wrong) < 2:
            return len(wrong)
    changes = SequenceMatcher(None, written, meant, False).get_opcodes()
    return sum(max(b - a, d - c) for tag, a, b, c, d in changes if tag != "equal")


def is_typo(written: str, meant: str) -> bool:
    """It is one typo away, so no other word was meant."""
    one, other = key(written), key(meant)
    return (
        abs(len(one) - len(other)) < 2 and typos(one, other) < 2 and not re.search(r"\d", written)
    )


def slugify(text: str, most: int = 40) -> str:
    """Lower-case ASCII words joined by hyphens: safe as a file name, and possibly empty."""
    plain = unicodedata.normalize("NFKD", text.casefold())
    slug = "-".join(
        re.findall("[a-z0-9]+", "".join(c for c in plain if not unicodedata.combining(c)))
    )
    return slug if len(slug) <= most else slug[: most + 1].rpartition("-")[0] or slug[:most]
