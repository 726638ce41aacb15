"""Small edits that turn one document into another."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from worklog_lsp.text.document import Document, Edit, Position, Span

# Above this many changed lines, matching them up costs more than a large edit does.
_MOST_LINES_TO_MATCH = 2000


def whole_lines(document: Document) -> list[str]:
    """Each line with its line end."""
    return list(map(str.__add__, document.lines, document.ends))[: document.line_count]


def edits_between(before: Document, after: Document) -> list[Edit]:
    old, new = whole_lines(before), whole_lines(after)
    hunks = list(_hunks(old, new))
    if hunks and hunks[-1][0] > 0 and hunks[-1][1] == len(old):
        # Neovim adds a blank line for an edit past the last line, so start on the line above.
        old_start, old_stop, new_start, new_stop = hunks.pop()
        hunks.append((old_start - 1, old_stop, new_start - 1, new_stop))
    return [
        _narrow(start, "".join(old[start:stop]), "".join(new[new_start:new_stop]))
        for start, stop, new_start, new_stop in hunks
    ]


def _hunks(old: list[str], new: list[str]) -> Iterator[tuple[int, int, int, int]]:
    head = _shared_count(old, new)
    tail = _shared_count(old[head:][::-1], new[head:][::-1])
    old_stop, new_stop = len(old) - tail, len(new) - tail
    if max(old_stop, new_stop) - head > _MOST_LINES_TO_MATCH:
        yield head, old_stop, head, new_stop
        return
    matcher = SequenceMatcher(None, old[head:old_stop], new[head:new_stop])
    for tag, a, b, c, d in matcher.get_opcodes():
        if tag != "equal":
            yield head + a, head + b, head + c, head + d


def _shared_count(old: Sequence[str], new: Sequence[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differing, min(len(old), len(new)))


def _narrow(line: int, old: str, new: str) -> Edit:
    ending = _line_end(old)
    if ending and ending == _line_end(new):
        old, new = old.removesuffix(ending), new.removesuffix(ending)
    # A position cannot stand between CR and LF.
    head = len(old[: _shared_count(old, new)].removesuffix("\r"))
    backwards = old[head:][::-1]
    tail = len(backwards[: _shared_count(backwards, new[head:][::-1])].removesuffix("\n"))
    start, end = _advance(line, old[:head]), _advance(line, old[: len(old) - tail])
    return Edit(Span(*start, *end), new[head : len(new) - tail])


def _line_end(text: str) -> str:
    return next((end for end in ("\r\n", "\n", "\r") if text.endswith(end)), "")


def _advance(line: int, text: str) -> Position:
    passed = Document.of(" " + text).end
    return Position(line + passed.line, passed.column - (passed.line == 0))
