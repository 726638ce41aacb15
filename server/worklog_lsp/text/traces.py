"""Recognising a dead end's code in the lines that a change adds. The hook runs this by itself."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import NamedTuple
from zlib import crc32

from worklog_lsp.text.paths import is_markdown, places_of

RULE = "dead-end-returns"
#: With fewer or shorter lines, unrelated commits of real projects matched.
FEWEST_LINES, _FEWEST_LETTERS = 3, 12
_IGNORE = rf"(?i)worklog-ignore\s*:.*\b{RULE}\b"

_ANY_VALUE = "[redacted]"
_EITHER = {"'": "['\"]", '"': "['\"]", ";": ";?", _ANY_VALUE: r"[^\n]{1,200}?"}


class DeadEnd(NamedTuple):
    """What an entry says must not come back."""

    #: Of the entry in its LOG.
    line: int
    message: str
    #: The files, folders and patterns in which to avoid the texts. None: all but Markdown.
    places: frozenset[str] | None
    avoid: tuple[str, ...]
    #: For each reverting commit: its files, and the checksums of the lines that it removed.
    patches: tuple[tuple[frozenset[str], frozenset[int]], ...]

    def avoids_in(self, name: str) -> bool:
        if self.places is None:
            return bool(self.avoid) and not is_markdown(name)
        return bool(self.avoid and places_of(name, self.places))

    def covers(self, name: str) -> bool:
        return self.avoids_in(name) or any(name in files for files, _ in self.patches)


class Return(NamedTuple):
    dead_end: DeadEnd
    #: Line, column, end line and end column.
    span: tuple[int, int, int, int]


def squeezed(text: str) -> str:
    """Without what a formatter changes: spacing, commas, semicolons and the kind of quote."""
    return "".join(text.split()).replace(",", "").replace(";", "").replace("'", '"')


def checksum(line: str) -> int:
    """Reverted lines may hold a secret, so only this is kept of them."""
    return crc32(squeezed(line).encode(errors="replace"))


def is_binary(lines: list[str]) -> bool:
    return any("\0" in line for line in lines[:200])


def is_telling(line: str) -> bool:
    return sum(map(str.isalpha, line)) >= _FEWEST_LETTERS


def is_enough(found: int, total: int) -> bool:
    return found >= FEWEST_LINES and 2 * found >= total


@lru_cache(maxsize=1024)
def pattern_of(text: str) -> re.Pattern[str]:
    """The text however it is formatted, and not inside a longer name."""
    tokens = re.findall(
        r"([\w$]+)|(\[redacted]|\S)", re.sub(r",\s*(?=[)\]}])", "", text).strip("; ") or text
    )
    pieces = []
    for index, (word, sign) in enumerate(tokens):
        gap = "" if not index else r"\s+" if word and tokens[index - 1][0] else r"\s*"
        comma = r"(?:,\s*)?" if index and sign in (")", "]", "}") else ""
        pieces.append(gap + comma + (_EITHER.get(sign) or re.escape(word or sign)))
    # Looking behind from the first word's end lets the search skip to that word.
    pieces[0] += rf"(?<![\w$]{pieces[0]})" if tokens[0][0] else ""
    return re.compile("".join(pieces) + (r"(?![\w$])" if tokens[-1][0] else ""))


class Difference:
    """A file before and after a change. A line that only moved, or was indented, is in neither."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        self.old, self.new = old, new
        before, after = Counter(old), Counter(new)
        net: Counter[str] = Counter()
        changed = {line for line, _ in before.items() ^ after.items()}
        for line in changed:
            net[squeezed(line)] += after[line] - before[line]
        del net[""]
        self.gained, self.lost = +net, -net
        grown = {line for line in changed if after[line] > before[line]}
        grown = {line for line in grown if squeezed(line) in self.gained}
        #: The lines with a gained text. Where the file had that already, old ones are among them.
        self.suspects = [number for number, line in enumerate(new) if line in grown]

    @cached_property
    def _replaced(self) -> dict[int, range]:
        """For each line that a diff shows as added, the old lines that stood in its place."""
        from worklog_lsp.text.diff import hunks_between

        hunks = hunks_between(self.old, self.new)
        return {n: range(start, stop) for start, stop, *new in hunks for n in range(*new)}

    @cached_property
    def checksums(self) -> dict[int, int]:
        """The first line with each gained text."""
        return {checksum(self.new[number]): number for number in reversed(self.suspects)}

    def near_suspects(self, reach: int) -> str:
        near, stop = [], 0
        for each in self.suspects:
            near += self.new[max(each - reach, stop) : (stop := each + reach + 1)]
        return squeezed("".join(near))

    def new_matches(self, text: str) -> list[tuple[int, int, int, int]]:
        """Only as many as the file has gained: editing a line that had the text adds none."""
        pattern, suspects = pattern_of(text), {*self.suspects}
        matches = [*pattern.finditer("\n".join(self.new))]
        gain = len(matches) - len(pattern.findall("\n".join(self.old)))
        starts = [0, *accumulate(len(line) + 1 for line in self.new)]
        spans = []
        for match in matches if gain > 0 else ():
            first, last = (bisect_right(starts, offset) - 1 for offset in match.span())
            if not suspects.isdisjoint(range(first, last + 1)):
                spans.append(
                    (first, match.start() - starts[first], last, match.end() - starts[last])
                )
        if len(spans) > gain:
            spans.sort(key=lambda span: self._is_like_an_old_one(span[0], pattern))
        return spans[:gain]

    def _is_like_an_old_one(self, line: int, pattern: re.Pattern[str]) -> int:
        if (old := self._replaced.get(line)) is None:
            return 2
        return any(pattern.search(self.old[number]) for number in old[:50])

    def is_ignored(self, line: int) -> bool:
        return any(re.search(_IGNORE, each) for each in self.new[max(line - 1, 0) : line + 1])


def returns_in(
    name: str,
    dead_ends: Sequence[DeadEnd],
    difference_of: Callable[[str], Difference],
    lost_lines: Callable[[str], Iterable[Counter[str]]],
) -> Iterator[Return]:
    """`lost_lines` gives what the files have lost, or at least those that had a given text."""
    own = difference_of(name)
    avoided = [(each, text) for each in dead_ends if each.avoids_in(name) for text in each.avoid]
    # A formatter can give every few characters a line of their own.
    nearby = own.near_suspects(max((len(text) // 4 + 2 for _, text in avoided), default=0))

    def is_moved(line: str, text: str) -> bool:
        return any(squeezed(line) in each for each in lost_lines(text))

    for dead_end, text in avoided:
        for span in (
            own.new_matches(text) if squeezed(text.partition(_ANY_VALUE)[0]) in nearby else ()
        ):
            if not own.is_ignored(span[0]) and not is_moved(own.new[span[0]], text):
                yield Return(dead_end, span)
    for dead_end in dead_ends:
        for files, removed in dead_end.patches:
            if name not in files or removed.isdisjoint(own.checksums):
                continue
            back = {
                (file, number)
                for file in files
                for other in [difference_of(file)]
                for each in removed & other.checksums.keys()
                if not is_moved(other.new[number := other.checksums[each]], "")
            }
            here = sorted(number for file, number in back if file == name)
            distinct = {checksum(difference_of(file).new[number]) for file, number in back}
            if (
                here
                and is_enough(len(distinct), len(removed))
                and not any(map(own.is_ignored, here))
            ):
                line = own.new[here[0]]
                margin = len(line) - len(line.lstrip())
                yield Return(dead_end, (here[0], margin, here[0], len(line.rstrip())))


def brought_back(before: Iterable[Return], after: Iterable[Return]) -> list[DeadEnd]:
    """The dead ends of which an edit leaves more than there was."""
    more = Counter(each.dead_end for each in after) - Counter(each.dead_end for each in before)
    return [*more]
