"""The mark that takes the place of words in committed text. It stands for words of one line."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import REDACTED, lines_without_secrets

#: Formatters may escape the brackets.
REDACTION = lazy_pattern(r"\\?\[redacted\\?\]", re.IGNORECASE)
_SPACE = lazy_pattern(r"[\s\0]+")
_LINE_OPENING = lazy_pattern(
    r"\s*(?:(?:[-*+>→]|\d+[.)]|supersedes: \S+|#+(?:.*?\| `\w+` \|)?)\s+)*"
)


def is_redaction(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether `new` is the lines `old`, however they are wrapped now, with some words covered."""
    lines = [_SPACE.sub("", line) for line in old]
    text, ends = "".join(lines), [*accumulate(map(len, lines))]
    first, *pieces = REDACTION.split(now := _SPACE.sub("", "".join(new)))
    if text == now or not pieces or not text.startswith(first):
        return False
    # By line, the first place at which the next mark can begin.
    cursors = {bisect_right(ends, len(first)): len(first)}
    for piece in pieces[:-1]:
        starts, cursors = cursors, {}
        for line, cursor in starts.items():
            for start in _places(text, piece, cursor + 1, ends[line]) if line < len(ends) else ():
                cursors.setdefault(bisect_right(ends, start + len(piece)), start + len(piece))
    last = len(text) - len(pieces[-1])
    fits = (cursor < last <= ends[line] for line, cursor in cursors.items() if line < len(ends))
    return text.endswith(pieces[-1]) and any(fits)


def _places(text: str, piece: str, first: int, last: int) -> Iterator[int]:
    while (first := text.find(piece, first, last + len(piece))) >= 0:
        yield first
        first += 1


def with_redactions(old: Document, new: Document) -> Document:
    """`old`, with the words covered that `new` has covered."""
    if not REDACTION.search(new.text):
        return old
    # A private key is one secret, however many lines it has.
    covered = lines_without_secrets(old.lines)
    lines = covered if len(covered) < len(old.lines) and _lacks_keys(new) else old.lines.copy()
    for start, stop, new_start, new_stop in reversed(hunks_between(lines, new.lines)):
        then, now = lines[start:stop], new.lines[new_start:new_stop]
        marked = [line for line in now if REDACTION.search(line)][:100]
        if marked and is_redaction(then, now):
            lines[start:stop] = now
        elif marked:
            lines[start:stop] = (
                next((redacted for redacted in marked if is_redaction([line], [redacted])), line)
                for line in then
            )
    return Document.of("\n".join(lines))


def _lacks_keys(document: Document) -> bool:
    return len(lines_without_secrets(document.lines)) == len(document.lines)


def redacting(document: Document, span: Span) -> list[Edit]:
    """One mark for each line of the span. What makes a line a bullet or a heading stays."""
    edits = []
    for number in range(span.line, span.end_line + 1):
        line = document.lines[number]
        opening = _LINE_OPENING.match(line)
        start = max(opening.end() if opening else 0, span.column if number == span.line else 0)
        chosen = line[start : span.end_column if number == span.end_line else None]
        if chosen.strip() and not line.lstrip().startswith(("```", "~~~", "<!--")):
            start += len(chosen) - len(chosen.lstrip())
            edits.append(Edit(Span.on(number, start, start + len(chosen.strip())), REDACTED))
    return edits
