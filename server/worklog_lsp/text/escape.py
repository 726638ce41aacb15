"""Ways to keep a user's text plain text, in a file, a hover or a terminal."""

import re

from worklog_lsp.text.markdown import code_spans
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import without_secrets

_LINE_BREAK = lazy_pattern(r"(?<!\s)\s*?[\r\n\v\f\x85\u2028\u2029]\s*")
_STRUCTURE = lazy_pattern(r"(?<!\\)(<!--|(?<!(?<!\\)#)#{2,}+(?=\s*\d{4})|(?<= )#++$)")
_BLOCK_START = lazy_pattern(r"`{3,}(?!.*`)|~{3}|#{1,6}(?:\s|$)|>|[-*+](?:\s|$)|[-*_\s]{2,}$|\[.?\]")
_TAG_OR_IMAGE = lazy_pattern(r"(\\*)(<(?=[A-Za-z/!?])(?!https?://)|(?<=!)\[)")
_MARKUP = lazy_pattern(r"([\\`*_\[\]<>|#~!&])")
_BOLD_OR_ESCAPE = lazy_pattern(r"\\(\W|_)|\*\*")
_TERMINAL_ESCAPE = lazy_pattern(
    r"(?:\x1b\[|\x9b)[0-?]*+[ -/]*+[@-~]|\x1b[\]P^_][^\x07\x1b\n]*+(?:\x07|\x1b\\)|\x1b[()][0-~]"
    r"|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f]"
)
_UNPRINTABLE = lazy_pattern(
    "[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)


def without_escapes(text: str) -> str:
    """Without the colour codes and other control sequences that pasted terminal output has."""
    return _TERMINAL_ESCAPE.sub("", text)


def one_line(text: str) -> str:
    return _LINE_BREAK.sub(" ", without_escapes(text)).strip()


def _outside_code(text: str, pattern: re.Pattern[str], replacement: str) -> str:
    pieces, cursor = [], 0
    for span in code_spans(text):
        pieces += [pattern.sub(replacement, text[cursor : span.start()]), span[0]]
        cursor = span.end()
    return "".join(pieces) + pattern.sub(replacement, text[cursor:])


def inline(text: str) -> str:
    """For the middle of a line: it can start no comment, entry or further line."""
    return _outside_code(one_line(text), _STRUCTURE, r"\\\1")


def without_html(text: str) -> str:
    """Escape a stranger's words, so that they open no HTML tag and load no image."""
    return _outside_code(text, _TAG_OR_IMAGE, r"\1\1\\\2")


def for_bullet(text: str) -> str:
    """For the start of a list item or paragraph: it can start no other block either."""
    text = inline(text)
    return "\\" + text if _BLOCK_START.match(text) else text


def for_cell(text: str) -> str:
    return inline(text).replace("|", "\\|")


def for_hover(text: str) -> str:
    """Markdown that shows the text as written; only its code spans stay code."""
    return _outside_code(without_secrets(one_line(text)), _MARKUP, r"\\\1")


def without_markup(hover: str) -> str:
    """A hover for a client that shows no Markdown: no bold, and nothing escaped."""
    return "\n".join(_outside_code(line, _BOLD_OR_ESCAPE, r"\1") for line in hover.split("\n"))


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])


def as_code(text: str) -> str:
    ticks, pad = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{pad}{without_secrets(one_line(text))}{pad}{ticks}"


def printable(text: str) -> str:
    """Without the characters that could steer a terminal."""
    return _UNPRINTABLE.sub("?", text)


def shorten(text: str, width: int = 60) -> str:
    text = " ".join(without_secrets(text).split())
    return text if len(text) <= width else text[: width - 1].rstrip() + "…"


def quoted(text: str, width: int = 60) -> str:
    return f'"{shorten(text, width)}"'


def listed(words: list[str] | tuple[str, ...], conjunction: str = "and") -> str:
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def some(words: list[str], most: int = 5) -> str:
    return listed([*words[:most], f"{len(words) - most} more"] if words[most:] else words)
