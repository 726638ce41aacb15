"""What is looked for when an entry has a sample of the failed code. The hook imports this.

The code is read as its words alone, in overlapping triples. So signs and wrapping do not matter,
and a line that is missing or new costs only a few triples. Names that the code declares itself
stand for any name.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

Triple = tuple[str, str, str]
ANY_NAME = "*"
#: A line of just this parts two runs of lines that were not neighbours.
GAP = "…"
WORD = r"\w+"

#: Words that any code has, in one language or another. They count only beside another word.
KEYWORDS = frozenset(
    """and as async auto await bool boolean break case catch char class const continue def default
    define defined do done elif else end endif enum except export extends false False fi final
    finally float fn for foreach from func function if ifdef ifndef import in include int interface
    is lambda let local long mut new nil None not NULL null number of or pass private pub public
    raise return self short sizeof static str string struct switch then this throw true True TRUE
    FALSE try type typeof undefined unsigned use val var void while with yield size_t f r b 0 1 2
    append enumerate forEach items len length print push range zip
    chan defer Done err go make sync Wait WaitGroup Add
    """.split()
)
_NAMES = r"\w++(?:\s*+,\s*+\w++)*+"
_DECLARATIONS = (
    r"\b(?:def|function|func|fn|fun|class|as|local|my|sub)[\s*$]++(\w++)",
    rf"\b(?:let|const|var|val|for|catch|lambda)[\s(\[{{]++(?:(?:let|const|var|mut)\s++)?({_NAMES})",
    rf"(?m)^[\s$]*+(?![A-Z\d_]++\b)({_NAMES})\s*+(?::[^=\n(]*+)?=(?![=>])(?!.*,\s*$)",
    rf"({_NAMES})\)?\s*+(?:=>|:=)",
    # With a type before it, as in C and Java.
    r"(?m)(?:^|[(,])[ \t]*+(?!(?:return|goto|else|case|new|throw|await|import|not|del|raise)\b)"
    r"(?:[A-Za-z_][\w<>:]*+[ \t*&]++(?=\w))+(\w++)[ \t]*+(?:=(?!=)|[;,)\[])",
    r"(?m)^[ \t]*+(?:static|private|public|protected|void|bool|int)\b[\w \t*<>]{0,80}?(\w++)\(",
)
_PARAMETERS = r"\b(?:def|function|func|fn|fun)\b[^(\n]{0,80}\(([^)]{0,1000})"
#: With fewer, unrelated commits of real projects matched.
_FEWEST_TRIPLES, _FEWEST_WORDS = 3, 3


def own_names(code: str) -> set[str]:
    """The variables, parameters and functions that some bare code declares."""
    lists = [names for pattern in _DECLARATIONS for names in re.findall(pattern, code)]
    for parameters in re.findall(_PARAMETERS, code):
        lists += re.findall(r"(?:^|,)\W*+(\w++)", parameters)
    return {*re.findall(r"\b[^\W\d]\w*+", " ".join(lists))} - KEYWORDS


def triples_of(words: Sequence[str]) -> Iterable[Triple]:
    return zip(words, words[1:], words[2:], strict=False)


class Sample(NamedTuple):
    """A sample of code, prepared for matching. It is plain data, which the cache can hold."""

    #: Its words but for its own names, and those of them that are no keyword.
    words: frozenset[str]
    distinctive: frozenset[str]
    #: Those of the distinctive words that it calls.
    calls: frozenset[str]
    #: A triple with a call in it weighs more, and one of keywords and own names nothing.
    weights: Mapping[Triple, int]

    @classmethod
    def of(cls, lines: Sequence[str], declared_elsewhere: Collection[str] = ()) -> "Sample":
        """Build a sample in which the code's own names match any name.

        If that leaves too little to recognise the code by, its names have to match exactly.
        """
        code = "\n".join(lines)
        words = {*re.findall(WORD, code)}
        sample = cls._with_words(code, words.difference(own_names(code), declared_elsewhere))
        return sample if sample.is_enough(sample.weights) else cls._with_words(code, words)

    @classmethod
    def _with_words(cls, code: str, words: set[str]) -> "Sample":
        distinctive = words - KEYWORDS
        calls = distinctive.intersection(re.findall(r"(\w+) ?\(", code))
        weights = {}
        for run in re.split(rf"(?m)^\s*{GAP}\s*$", code):
            masked = [word if word in words else ANY_NAME for word in re.findall(WORD, run)]
            for triple in triples_of(masked):
                weights[triple] = sum((word in distinctive) + (word in calls) for word in triple)
        weights.pop((ANY_NAME,) * 3, None)
        return cls(frozenset(words), frozenset(distinctive), frozenset(calls), weights)

    def triple_at(self, words: Sequence[str], start: int) -> Triple:
        first, second, third = (
            w if w in self.words else ANY_NAME for w in words[start : start + 3]
        )
        return first, second, third

    def weight_of(self, triples: Iterable[Triple]) -> int:
        return sum(map(self.weights.__getitem__, triples))

    def is_enough(self, triples: Collection[Triple]) -> bool:
        """Whether these are too many and too varied to be shared by chance."""
        words = self.distinctive.intersection(word for triple in triples for word in triple)
        return len(triples) >= _FEWEST_TRIPLES and len(words) >= _FEWEST_WORDS

    def share_of(self, triples: Iterable[Triple]) -> float:
        return self.weight_of(triples) / max(self.weight_of(self.weights), 1)

    def is_there(self, triples: Collection[Triple]) -> bool:
        return self.is_enough(triples) and self.share_of(triples) >= 0.5

    def is_back(self, gained: Collection[Triple], had: Collection[Triple]) -> bool:
        """`gained` are the triples that a change has added, to files that `had` some already.

        What the files had is the project's ordinary code, and more of that proves little. So the
        change has to bring most of what they lacked, or else a whole further copy.
        """
        lacked = self.weights.keys() - {*had}
        new = lacked.intersection(gained)
        if self.is_enough(gained) and self.share_of(gained) >= 0.9:
            return True
        # A loop or a signature can be half of a short sample, without what the code does in it.
        has_a_call = not self.calls or any(word in self.calls for t in gained for word in t)
        needed = 0.5 if has_a_call and self.share_of(gained) >= 0.5 else 0.75
        return self.is_enough(new) and self.weight_of(new) >= needed * self.weight_of(lacked)

    def found_in(
        self, words: Sequence[str], places: Mapping[str, Sequence[int]]
    ) -> Counter[Triple]:
        """`places` has each word's indexes, so only the neighbours of a few words are looked at."""
        starts = {
            start
            for word in self.distinctive
            for place in places.get(word, ())
            for start in range(max(place - 2, 0), min(place + 1, len(words) - 2))
        }
        found = (self.triple_at(words, start) for start in starts)
        return Counter(triple for triple in found if triple in self.weights)
