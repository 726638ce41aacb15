"""The one verdict on whether a change brings a dead end's code back."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Protocol

from worklog_lsp.dead_ends.matching import IGNORE, RULE, Code, FileVersions, Guard, words_of
from worklog_lsp.dead_ends.samples import WORD, Sample, Triple
from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Span
from worklog_lsp.text.patterns import lazy_pattern

_IGNORE_COMMENT = lazy_pattern(rf"(?i){IGNORE}\s*:.*\b{RULE}\b")
#: Two triples that are further apart than this many words are not one piece of code.
_WIDEST_GAP = 12
_WORDS_SEARCHED = 3


class CodeChange(Protocol):
    """The files of a change, before and after. The judge asks only for those that can matter."""

    def file(self, name: str) -> FileVersions: ...

    def changed(self, guard: Guard) -> Collection[str]:
        """The files that the guard covers and that may differ."""

    def that_had(self, words: Collection[str], guard: Guard) -> Collection[str]:
        """The files that the guard covers and that had all of these words before."""


class Return(NamedTuple):
    name: str
    span: Span
    #: An ignore comment makes an exception for it.
    is_excepted: bool


def judge(guard: Guard, change: CodeChange) -> list[Return]:
    """Each place at which the change brings the guard's code back."""
    names = sorted(change.changed(guard))
    files = [file for file in map(change.file, names) if file.may_add(guard)]
    return [
        *(found for text in guard.avoid for found in _avoided(text, guard, change, files)),
        *(found for sample in guard.samples for found in _sampled(sample, guard, change, files)),
    ]


def _is_excepted(code: Code, lines: Iterable[int]) -> bool:
    """Whether an ignore comment is on one of these lines, or alone on the line above it."""

    def comment_on(number: int) -> re.Match[str] | None:
        line = code.lines[number] if number >= 0 else ""
        return _IGNORE_COMMENT.search(line) if len(line) < 10_000 else None

    for number in lines:
        above = comment_on(number - 1)
        if comment_on(number) or (above and not re.search(WORD, above.string[: above.start()])):
            return True
    return False


def _replaced_lines(file: FileVersions) -> dict[int, range]:
    """For each line that a diff shows as added, the old lines that stood in its place."""
    hunks = hunks_between([*file.before.lines], [*file.after.lines])
    return {number: range(start, stop) for start, stop, *new in hunks for number in range(*new)}


def _starts(lines: Iterable[str]) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in lines)]


def _gained(file: FileVersions, text: str) -> list[tuple[Span, str]]:
    """The new occurrences of a text in a file, each with its statement.

    There are only as many as the file has gained, so editing a line that had the text adds none.
    """
    if not (new := file.new_statements(text)):
        return []
    old, found = file.before.occurrences(text), file.after.occurrences(text)
    if (gain := len(found) - len(old)) <= 0:
        return []
    starts, old_starts = _starts(file.after.lines), _starts(file.before.lines)
    had_it = {bisect_right(old_starts, occurrence.start) - 1 for occurrence in old}
    replaced, spans = _replaced_lines(file) if old else {}, []
    for start, end, statement in found:
        first, last = (bisect_right(starts, offset) - 1 for offset in (start, end))
        spans.append((Span(first, start - starts[first], last, end - starts[last]), statement))

    def looks_old(pair: tuple[Span, str]) -> tuple[bool, ...]:
        span, statement = pair
        is_edit = not had_it.isdisjoint(replaced.get(span.line, ())[:50])
        return statement not in new, span.line not in replaced, is_edit

    return sorted(sorted(spans, key=looks_old)[:gain])


def _avoided(
    text: str, guard: Guard, change: CodeChange, files: Sequence[FileVersions]
) -> Iterator[Return]:
    """Where an avoided text is back.

    If another covered file has lost a like occurrence, the code was only moved, and is not
    reported.
    """
    covered = (file for file in files if guard.avoids_in(file.after.name))
    gained = [(file, *pair) for file in covered for pair in _gained(file, text)]
    moved, of_deleted_files = Counter[str](), 0
    for file in map(change.file, change.that_had(words_of(text), guard) if gained else ()):
        old, new = file.before.occurrences(text), file.after.occurrences(text)
        if len(old) > len(new) and guard.avoids_in(file.before.name):
            lost = Counter(occurrence.statement for occurrence in old) - Counter(
                occurrence.statement for occurrence in new
            )
            moved.update([*lost.elements()][: len(old) - len(new)])
            of_deleted_files += 0 if file.after.text else len(old)
    unexcused = []
    for file, span, statement in gained:
        moved[statement] -= 1
        unexcused += [(file, span)] if moved[statement] < 0 else []
    # A file that was renamed may have been edited too.
    for file, span in unexcused[min(of_deleted_files, (+moved).total()) :]:
        yield Return(file.after.name, span, _is_excepted(file.after, [span.line]))


def _sampled(
    sample: Sample, guard: Guard, change: CodeChange, files: Sequence[FileVersions]
) -> Iterator[Return]:
    """Where a sample is back. Code that another covered file has lost was only moved."""
    covered = (file for file in files if guard.samples_in(file.after.name))
    gains = {file: gain for file in covered if (gain := file.new_triples(sample))}
    if not sample.is_enough(set[Triple]().union(*gains.values())):
        return
    longest = sorted(sample.distinctive, key=lambda word: (-len(word), word))[:_WORDS_SEARCHED]
    names = {name for word in longest for name in change.that_had([word], guard)}
    moved = Counter[Triple]()
    for file in map(change.file, filter(guard.samples_in, names)):
        moved += file.before.triples(sample) - file.after.triples(sample)
    for file, gain in gains.items():
        gains[file], moved = gain - moved, moved - gain
    for group in dict.fromkeys(guard.counted_with(file.after.name) for file in gains):
        together = [change.file(name) for name in group if name in names] + [*gains]
        together = [file for file in dict.fromkeys(together) if file.after.name in group]
        yield from _in_one_group(sample, {file: gains.get(file, ()) for file in together})


def _in_one_group(
    sample: Sample, gains: dict[FileVersions, Collection[Triple]]
) -> Iterator[Return]:
    had = {triple for file in gains for triple in file.before.triples(sample)}
    has = {triple for file in gains for triple in file.after.triples(sample)}
    if not sample.is_there(has) or not sample.is_back(set[Triple]().union(*gains.values()), had):
        return
    most = max(map(sample.weight_of, gains.values()))
    for file, gain in gains.items():
        if 3 * sample.weight_of(gain) >= most:
            lines = _lines_with(sample, gain, file)
            line = file.after.lines[lines[0]]
            span = Span.on(lines[0], len(line) - len(line.lstrip()), len(line.rstrip()))
            yield Return(file.after.name, span, _is_excepted(file.after, lines))


def _lines_with(sample: Sample, gain: Collection[Triple], file: FileVersions) -> range:
    """The new lines on which most of the gained triples stand together."""
    words, is_new = file.after.words, _replaced_lines(file)
    rows = enumerate(file.after.bare.split("\n"))
    line_of = [number for number, code in rows for _ in re.findall(WORD, code)]
    groups: list[list[int]] = []
    for start in range(len(words) - 2):
        is_near = any(line_of[place] in is_new for place in range(start, start + 3))
        if is_near and sample.triple_at(words, start) in sample.weights:
            if not groups or start - groups[-1][-1] > _WIDEST_GAP:
                groups.append([])
            groups[-1].append(start)

    def worth(group: list[int]) -> int:
        return sample.weight_of({sample.triple_at(words, start) for start in group} & {*gain})

    places = [start + step for start in max(groups, key=worth, default=[0]) for step in range(3)]
    lines = [line_of[place] for place in places if words[place] in sample.words]
    lines = [number for number in lines if number in is_new] or lines or [0]
    return range(min(lines), max(lines) + 1)
