"""From a diff or a selection to the short sample that an entry stores."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from textwrap import dedent
from typing import NamedTuple

from worklog_lsp.dead_ends import syntax
from worklog_lsp.dead_ends.matching import Code, FileVersions
from worklog_lsp.dead_ends.samples import (
    ANY_NAME,
    GAP,
    KEYWORDS,
    WORD,
    Sample,
    Triple,
    own_names,
    triples_of,
)
from worklog_lsp.formats.history.model.code import WrittenSample
from worklog_lsp.text.credentials import without_credentials
from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.paths import is_test_or_doc
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import secret_named

_MOST_LINES, _LONGEST_LINE, _MOST_CALLS = 12, 200, 5
#: Generated files, and those that hold little but secrets.
_NEVER_SAMPLED = lazy_pattern(
    r"(?i)[.-]lock(?:\.\w+)?$|\.(?:snap|map|svg|sum|patch|pem|key|csv|tsv|min\.\w+)$"
    r"|(?:^|/)\.(?:env[\w.]*|npmrc|netrc|pypirc)$"
)
_GIVES_A_SECRET = lazy_pattern(
    r"""(?i)(?:pass(?:w(?:or)?d|phrase)|pwd|\bpin|secret|token|key|credential)s?\d*["'\]]*+\s*+"""
    r"(?::\s*+[\w\[\]]++\s*+)?(?:=(?![=>])|:(?!:))|#\s*define\s+\w*(?:passw|secret|token|key)"
    r"|://[^\s/@:]*+:[^\s@]++@"
)
_MISREAD = lazy_pattern(r"""\"…\"\w|\"…\"[^"']*+(?:'|"(?!…))""")


class _Line(NamedTuple):
    name: str
    number: int
    #: With no comment, and with no string's contents.
    code: str
    #: Its triples that the change took out.
    worth: int = 0


class Sampled(NamedTuple):
    written: WrittenSample
    #: The files that its lines are from.
    files: list[str]

    @property
    def sample(self) -> Sample:
        return Sample.of(*self.written)


def is_generated(name: str) -> bool:
    return _NEVER_SAMPLED.search(name) is not None


def is_code(name: str) -> bool:
    return not (is_test_or_doc(name) or syntax.is_prose(name) or is_generated(name))


def removed_lines(change: FileVersions) -> Iterator[_Line]:
    """The lines that a change took out. Changes to comments, strings and spacing do not count."""
    before, after = (code.bare.split("\n") for code in (change.before, change.after))
    hunks = hunks_between(*([" ".join(line.split()) for line in side] for side in (before, after)))
    for number in (n for hunk in hunks for n in range(hunk.start, hunk.stop)):
        yield _Line(change.before.name, number, before[number].rstrip())


def is_misread(code: str) -> bool:
    """Whether a string's end was missed, as with nested quotes.

    A word or a quote after it shows that.
    """
    return _MISREAD.search(code) is not None


def _may_be_stored(code: str, written: str) -> bool:
    if len(code) > _LONGEST_LINE or _GIVES_A_SECRET.search(written[:1000]) or secret_named(written):
        return False
    unquoted = code.replace('"…"', '""')
    return not is_misread(code) and without_credentials(unquoted) == unquoted


def _masked(words: Sequence[str], own: set[str]) -> list[str]:
    return [ANY_NAME if word in own else word for word in words]


def _valued(
    change: FileVersions, lines: list[_Line], own: set[str], lost: set[Triple], gone: set[Triple]
) -> Iterator[_Line]:
    """The lines that may be stored, each with its worth.

    A triple counts for its middle word's line.
    """
    words = _masked(change.before.words, own)
    starts = [0]
    for code in change.before.bare.split("\n"):
        starts.append(starts[-1] + len(re.findall(WORD, code)))
    for line in lines:
        around = words[max(starts[line.number] - 1, 0) : starts[line.number + 1] + 1]
        triples = [t for t in triples_of(around) if not {*t} <= KEYWORDS | {ANY_NAME}]
        if _may_be_stored(line.code, change.before.lines[line.number]):
            # What the files no longer have at all tells most.
            yield line._replace(worth=sum((t in lost) + 2 * (t in gone) for t in triples))


def _runs(lines: Sequence[_Line]) -> list[list[_Line]]:
    """Group the lines into runs that were neighbours in their file."""
    groups = groupby(enumerate(lines), lambda pair: (pair[1].name, pair[1].number - pair[0]))
    return [[line for _, line in group] for _, group in groups]


def _best_lines(lines: list[_Line], size: int) -> list[_Line]:
    """Take the stretch that is worth most, then the next best, until the sample is full."""
    runs = [[line for line in run if re.search(WORD, line.code)] for run in _runs(lines)]
    chosen: list[_Line] = []
    while room := min(size - len(chosen), size // 2):
        stretches = (
            (sum(line.worth for line in run[start : start + room]), -index, -start)
            for index, run in enumerate(runs)
            for start in range(max(len(run) - room, 0) + 1)
        )
        worth, index, start = max(stretches, default=(0, 0, 0))
        if not worth:
            break
        run, start = runs[-index], -start
        chosen += run[start : start + room]
        runs[-index : 1 - index] = [run[:start], run[start + room :]]
    return chosen


def _written(lines: list[_Line], chosen: set[_Line], own: set[str]) -> WrittenSample:
    """The chosen lines as a sample. A line such as `}` stays if it stands between two of them."""
    kept = [line for line in lines if line in chosen or not re.search(WORD, line.code)]
    text: list[str] = []
    for run in _runs(kept):
        if places := [place for place, line in enumerate(run) if line in chosen]:
            code = (line.code.expandtabs(4) for line in run[places[0] : places[-1] + 1])
            text += [GAP, *dedent("\n".join(filter(str.strip, code))).split("\n")]
    code_text = "\n".join(text[1:])
    elsewhere = own.intersection(re.findall(WORD, code_text)) - own_names(code_text)
    return WrittenSample((*text[1:],), (*sorted(elsewhere),))


def _all_triples(codes: Sequence[Code], own: set[str]) -> Counter[Triple]:
    return Counter(triple for code in codes for triple in triples_of(_masked(code.words, own)))


def comes_back(sample: Sample, changes: Sequence[FileVersions]) -> bool:
    before = sum((change.before.triples(sample) for change in changes), Counter[Triple]())
    after = sum((change.after.triples(sample) for change in changes), Counter[Triple]())
    return sample.is_there(after) and sample.is_back(after - before, before)


def sample_of(changes: Sequence[FileVersions]) -> Sampled | None:
    """A sample of the code that these changes took out. None if it would not be recognised."""
    removed = {change: [*removed_lines(change)] for change in changes}
    own = own_names("\n".join(line.code for lines in removed.values() for line in lines))
    before = _all_triples([change.before for change in changes], own)
    after = _all_triples([change.after for change in changes], own)
    lost, gone = {*(before - after)}, before.keys() - after.keys()
    lines = [line for pair in removed.items() for line in _valued(*pair, own, lost, gone)]
    undoing = [FileVersions(change.after, change.before) for change in changes]
    # Lines that were only altered can outweigh those that went, so fewer may do better.
    for size in range(_MOST_LINES, 3, -2):
        chosen = _best_lines(lines, size)
        sampled = Sampled(_written(lines, {*chosen}, own), [*dict.fromkeys(c.name for c in chosen)])
        if comes_back(sampled.sample, undoing):
            return sampled
    return None


def sample_of_selection(name: str, lines: Sequence[str]) -> Sampled | None:
    return sample_of([FileVersions(Code(name, lines), Code(name, []))])


def removed_calls(changes: Sequence[FileVersions]) -> list[str]:
    """The calls that these files no longer have, such as `requests.get(`, the longest first."""
    code = "\n".join(line.code for change in changes for line in removed_lines(change))
    own = own_names(code)
    calls = [
        name if owner.partition(".")[0] in own else owner + name
        for owner, name in re.findall(r"(?<![\w.])((?:\w++\.)*+)(\w++\()", code)
        if name[:-1] not in KEYWORDS | own
    ]
    gone = [
        c
        for c in dict.fromkeys(calls)
        if not any(change.after.occurrences(c) for change in changes)
    ]
    return sorted(gone, key=len, reverse=True)[:_MOST_CALLS]
