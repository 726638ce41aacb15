"""A guard against one file's two texts. It is light enough for the hook to rule a match out."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from worklog_lsp.dead_ends import syntax
from worklog_lsp.dead_ends.samples import WORD, Sample, Triple
from worklog_lsp.text.paths import is_test_or_doc, places_of

RULE = "dead-end-returns"
EXCEPTED = "dead-end-excepted"
LIFTED = "guard-lifted"
IGNORE = "worklog-ignore"
FIRST_BYTES = 8000
#: In an avoided text, this stands for a value that was left out.
_ANY_VALUE = "[redacted]"
_EITHER = {"'": "['\"]", '"': "['\"]", ";": ";?", _ANY_VALUE: r"[^\n]{1,200}?"}
#: A text that no language has outside a comment, such as `@ts-ignore`.
_DIRECTIVE = r"(?i)(?!.*[(=])(?:@\w|.*\w-\w|.*\w: \w|no(?:qa|lint|sec)|todo|fixme)"
_LONGEST_STATEMENT = 300


class Guard(NamedTuple):
    """What an entry says must not come back."""

    #: Of the entry in its LOG.
    line: int
    #: The files, folders and patterns that it holds for. None: all.
    places: frozenset[str] | None
    avoid: tuple[str, ...]
    samples: tuple[Sample, ...]

    def avoids_in(self, name: str) -> bool:
        """Whether the avoided texts are looked for in this file.

        Prose only mentions code, so a prose file counts only if the entry names that very file.
        """
        if self.places is not None and name in self.places:
            return True
        is_inside = self.places is None or bool(places_of(name, self.places))
        return is_inside and not syntax.is_prose(name)

    def samples_in(self, name: str) -> bool:
        """Whether the samples are looked for in this file.

        A correct fix often brings back the tests of the failed one, so a test counts only if the
        entry names that very file.
        """
        is_named = self.places is not None and name in self.places
        return is_named or (self.avoids_in(name) and not is_test_or_doc(name))

    def counted_with(self, name: str) -> frozenset[str]:
        """The files that are searched for a sample together with this one.

        A sample may be spread over the files that its entry names, but not over all files of a
        folder.
        """
        return self.places if self.places and name in self.places else frozenset([name])

    def covers(self, name: str) -> bool:
        return bool(
            (self.avoid and self.avoids_in(name)) or (self.samples and self.samples_in(name))
        )


def is_binary(start: bytes) -> bool:
    """Whether a file with these first bytes is binary.

    UTF-16 has zeros too, but starts with a BOM.
    """
    return b"\0" in start and not start.startswith((b"\xff\xfe", b"\xfe\xff"))


def squeezed(text: str) -> str:
    """The text without what a formatter changes: spaces, commas, semicolons, kinds of quote."""
    return "".join(text.split()).replace(",", "").replace(";", "").replace("'", '"')


@lru_cache(maxsize=1024)
def pattern_of(text: str) -> re.Pattern[str]:
    """A pattern that finds the text however it is formatted, but not inside a longer name."""
    plain = re.sub(r",\s*(?=[)\]}])", "", text).strip("; ") or text
    tokens = re.findall(r"([\w$]+)|(\[redacted]|\S)", plain)
    pieces = []
    for index, (word, sign) in enumerate(tokens):
        gap = "" if not index else r"\s++" if word and tokens[index - 1][0] else r"\s*+"
        comma = r"(?:,\s*+)?" if index and sign in (")", "]", "}") else ""
        pieces.append(gap + comma + (_EITHER.get(sign) or re.escape(word or sign)))
    # Looking behind from the first word's end lets the search skip to that word.
    pieces[0] += rf"(?<![\w$]{pieces[0]})" if tokens[0][0] else ""
    return re.compile("".join(pieces) + (r"(?![\w$])" if tokens[-1][0] else ""))


@lru_cache(maxsize=1024)
def words_of(text: str) -> frozenset[str]:
    return frozenset(re.findall(WORD, text.replace(_ANY_VALUE, " ")))


class Occurrence(NamedTuple):
    start: int
    end: int
    #: The text with its arguments, by which it is known after a move to another file.
    statement: str


def _statement(code: str, start: int, end: int) -> str:
    """The code from `start` to the bracket that closes it, or else to the end of its line."""
    text, stop = code[start:end], end + _LONGEST_STATEMENT
    depth = sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))
    for sign in re.compile(r"[][(){}\n]").finditer(code, end, stop):
        if depth <= 0 and sign[0] in "\n)]}":
            return squeezed(code[start : sign.start()])
        depth += (sign[0] in "([{") - (sign[0] in ")]}")
        if depth <= 0 and sign[0] != "\n":
            return squeezed(code[start : sign.end()])
    return squeezed(code[start:stop])


class Code:
    """One text of a file. Each reading of it is made once, and only if it is needed."""

    def __init__(self, name: str, lines: Sequence[str]) -> None:
        self.name = name
        self.lines = lines or [""]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def line_counts(self) -> Counter[str]:
        return Counter(self.lines)

    @cached_property
    def uncommented(self) -> str:
        return syntax.without_comments(self.name, self.text)

    @cached_property
    def bare(self) -> str:
        return syntax.bare_code(self.name, self.text)

    @cached_property
    def words(self) -> list[str]:
        return re.findall(WORD, self.bare)

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        places = defaultdict(list)
        for index, word in enumerate(self.words):
            places[word].append(index)
        return places

    def triples(self, sample: Sample) -> Counter[Triple]:
        return sample.found_in(self.words, self._places)

    def occurrences(self, avoided: str) -> list[Occurrence]:
        """Where the code has the text.

        Comments do not count, unless the text is itself a comment.
        """
        if not all(word in self.text for word in words_of(avoided)):
            return []
        is_comment = syntax.without_comments(self.name, avoided) != avoided
        is_directive = re.match(_DIRECTIVE, avoided)
        code = self.text if is_comment or is_directive else self.uncommented
        return [
            Occurrence(*found.span(), _statement(code, *found.span()))
            for found in pattern_of(avoided).finditer(code)
            if is_comment or not is_directive or not self._is_within_a_comment(found.start())
        ]

    def _is_within_a_comment(self, offset: int) -> bool:
        """Whether a comment has words before this place.

        A real directive is its comment's first word.
        """
        start = max(self.text.rfind("\n", max(offset - 200, 0), offset) + 1, offset - 200, 0)
        written, code = self.text[start:offset], self.uncommented[start:offset]
        return self.uncommented[offset] == " " and re.findall(WORD, written) != re.findall(
            WORD, code
        )


class FileVersions:
    def __init__(self, before: Code, after: Code) -> None:
        self.before = before
        self.after = after

    @cached_property
    def new_words(self) -> set[str]:
        """The words on the lines that were added or changed."""
        old, new = self.before.line_counts, self.after.line_counts
        changed = {line for line, _ in old.items() ^ new.items()}
        removed = "\n".join(line for line in changed if new[line] < old[line])
        added = "\n".join(line for line in changed if new[line] > old[line])
        if IGNORE in removed or any(removed.count(s) != added.count(s) for s in syntax.BLOCK_SIGNS):
            added = self.after.text
        return {*re.findall(WORD, added)}

    def may_add(self, guard: Guard) -> bool:
        """Whether the new lines have any word of the guard. This cheap test clears most changes."""
        wanted = [*map(words_of, guard.avoid), *(sample.distinctive for sample in guard.samples)]
        return any(not words or not words.isdisjoint(self.new_words) for words in wanted)

    def new_statements(self, avoided: str) -> Counter[str]:
        if words_of(avoided) and words_of(avoided).isdisjoint(self.new_words):
            return Counter()
        after = Counter(found.statement for found in self.after.occurrences(avoided))
        before = self.before.occurrences(avoided) if after else ()
        return after - Counter(found.statement for found in before)

    def new_triples(self, sample: Sample) -> Counter[Triple]:
        if sample.distinctive.isdisjoint(self.new_words):
            return Counter()
        return self.after.triples(sample) - self.before.triples(sample)
