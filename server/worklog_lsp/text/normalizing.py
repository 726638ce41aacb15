"""Markdown without what a formatter or a linter's fix may change, and with all else.

Two texts that come out equal differ only in spacing, wrapping, escapes, bullets, list numbers, the
sign used for emphasis, table padding, fences, or the brackets around an address.
"""

import html
import re
from collections.abc import Iterable, Sequence
from itertools import groupby

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.document import Document
from worklog_lsp.text.markdown import code_spans, read_structure
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.words import normal

RULE_LINE = lazy_pattern(r"\s*+(?:[-*_]\s*+){3,}$")
ESCAPE = lazy_pattern(r"\\([!-/:-@\[-`{-~])")
_TABLE_RULE = lazy_pattern(r"(?=.*\|)(?=.*-)[\s|:-]++")
_MARKERS = lazy_pattern(r"^[\s>]*+(?:(?:[-*+•]|\d{1,3}[.)]|#{5,6})(?:\s++|$))*+")
_FENCE = lazy_pattern(r"(?:`{3,}|~{3,})\s*([\w+-]*)")
_ENTITY = lazy_pattern(r"&#?\w{1,20};")
_MARKUP = lazy_pattern(r"[*_`\\&<]")
_LOOSE_EMPHASIS = lazy_pattern(
    r"(?<![^\s(])(\*{1,3}) ?([^\s*](?:[^*]{0,300}[^\s*])?) ?\1(?![^\W_])"
)
_EMPHASIS_SIGN = lazy_pattern(r"(?<![^\W_])_++|_++(?![^\W_])")
_ADDRESS = lazy_pattern(r"<((?:\w++://|www\.|[\w.+-]++@)[^\s<>]++)>")
_LINK_TARGET = lazy_pattern(r"\]\( *+<?([^\s()<>]++)>?(?: ++['\"]([^'\"]*+)['\"])? *+\)")
_WIDE = "\u2e80-\u9fff\uac00-\ud7af\uff00-\uffef"
# Formatters pad cells, and both wrap and space text that is written without spaces.
_OPTIONAL_SPACE = lazy_pattern(rf" (?=[|{_WIDE}])|(?<=[|{_WIDE}]) ")
#: Prettier formats the code in these fences too.
_REFORMATTED = (
    "js jsx javascript ts tsx typescript json jsonc css scss less graphql yaml yml".split()
)
_PRETTIER_CHANGES = lazy_pattern(r';|,(?=\s*[)\]}])|\((\w+)\)(?= *=>)|"(\w+)"(?= *:)|(\.\d+?)0+\b')
# Each alternative begins with its sign, which lets the search skip all other characters.
_PROSE_MARKS = lazy_pattern(
    r"[.,;:!?](?<![.,;:!?]{2})[.,;:!?]*+(?![^\s\"')])"
    r"|-(?<=[^\W\d]-)(?=[^\W\d])|-(?<!\S-)-?(?!\S)|[\"'()“”„«»「」、。–—]"
)
_EMPHASIS = lazy_pattern(r"(?<![^\s(])([*_]{1,3})([^\s*_](?:.{0,300}?[^\s*_])??)\1(?![\w/])")


def _prose(text: str) -> str:
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    text = ESCAPE.sub(r"\1", re.sub(r"(?m)(?<!\\)\\$", "", text))
    text = _ADDRESS.sub(r"\1", text).replace("https://www.", "www.")
    return _EMPHASIS_SIGN.sub(lambda signs: "*" * len(signs[0]), text)


def normalized_text(text: str) -> str:
    """Running text, which keeps its line breaks. In a code span every sign counts."""
    pieces, cursor = [], 0
    for span in code_spans(text.replace("\n", " ")):
        code = text[span.start(2) : span.end(2)].strip(" ")
        pieces += [_prose(text[cursor : span.start()]), f"`{code}`"]
        cursor = span.end()
    return re.sub(r"[^\S\n]+", " ", "".join([*pieces, _prose(text[cursor:])]))


def _code(lines: Sequence[str], language: str) -> list[str]:
    """How deep a line is indented counts, and how wide a step is does not."""
    if language in _REFORMATTED:
        text = _PRETTIER_CHANGES.sub(r"\1\2\3", "\n".join(lines).replace("'", '"'))
        lines = text.split("\n") if lines else []
        if not language.startswith("y"):
            return ["\0".join(["", *line.split(), ""]) if line.strip() else "" for line in lines]
    depths = [len(line) - len(line.lstrip()) for line in (line.expandtabs(4) for line in lines)]
    steps = sorted({depth for depth, line in zip(depths, lines, strict=True) if line.strip()})
    return [
        "\t" * steps.index(depth) + " ".join(line.split()).removeprefix("$ ")
        if line.strip()
        else ""
        for depth, line in zip(depths, lines, strict=True)
    ]


def normalized_lines(lines: Sequence[str]) -> list[str]:
    """One for each line; empty for a line that says nothing."""
    document = Document([*lines], [])
    blocks = scan_blocks(document)
    code: dict[int, str] = {}
    for start, stop in blocks.fences:
        opener, end = _FENCE.search(lines[start]), stop
        while end > start + 1 and not lines[end - 1].strip(" \t`~"):
            end -= 1
        code |= dict.fromkeys(range(start, stop), "")
        code |= enumerate(_code(lines[start + 1 : end], opener[1] if opener else ""), start + 1)
    if any(line.startswith(("    ", "\t")) and line.strip() for line in lines):
        indented = sorted(read_structure(document).hidden - blocks.hidden)
        for _, run in groupby(enumerate(indented), lambda pair: pair[1] - pair[0]):
            numbers = [number for _, number in run]
            code |= zip(numbers, _code([lines[n] for n in numbers], ""), strict=True)
    found: list[str] = []
    for is_prose, group in groupby(range(len(lines)), lambda n: n not in code and lines[n] != ""):
        if is_prose:
            block = [lines[n] for n in group]
            if any(map(_TABLE_RULE.fullmatch, block)):
                block = [line.strip().strip("|") for line in block]
            text = normalized_text("\n".join(map(_without_markers, block)))
            found += [_tight(line) for line in text.split("\n")]
        else:
            found += [code.get(n, "") for n in group]
    return found


def _without_markers(line: str) -> str:
    if not line.strip(" \t|:-") or RULE_LINE.match(line):
        return ""
    return _MARKERS.sub("", line, count=1)


def _tight(line: str) -> str:
    return _OPTIONAL_SPACE.sub("", line.strip())


def unwrapped(lines: Iterable[str]) -> str:
    """Normalized lines as one text, which is the same wherever they were wrapped."""
    # A NUL stands for a place in code at which a formatter may or may not put white space.
    text = _LINK_TARGET.sub(r"](\1 \2)", re.sub(r" ?\0+ ?", "", " ".join(lines)))
    return _tight(_LOOSE_EMPHASIS.sub(r"\1\2\1", text))


def normalized_heading(text: str) -> str:
    """Linters remove the punctuation at a heading's end."""
    return unwrapped([normalized_text(text)]).rstrip(" .,;:!。，；：！").removesuffix(" #")


def headline_key(text: str) -> str:
    """Equal for two spellings of one headline: case, spacing and punctuation aside, but for code.

    Signs count, so `== 429` is not `!= 429`, and `build/*` is not `build/`.
    """
    text = normal(text)
    if not _MARKUP.search(text):
        return _prose_key(text, has_markup=False) or "".join(text.split())
    if "*" in text or "_" in text:
        text = _EMPHASIS.sub(r"\2", text)
    pieces, cursor = [], 0
    for span in code_spans(text):
        pieces += [_prose_key(text[cursor : span.start()]), "".join(span[2].split())]
        cursor = span.end()
    return "".join([*pieces, _prose_key(text[cursor:])]) or "".join(text.split())


def _prose_key(text: str, has_markup: bool = True) -> str:
    return "".join(_PROSE_MARKS.sub("", _prose(text) if has_markup else text).split()).casefold()
