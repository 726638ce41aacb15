"""Recognising secrets by their shape, and the mark that takes a secret's place."""

import re
from collections.abc import Iterator, Sequence

from worklog_lsp.text.diff import hunks_between
from worklog_lsp.text.document import Document, Span, line_finder
from worklog_lsp.text.patterns import lazy_pattern

REDACTED = "[redacted]"
#: Formatters may escape the brackets.
REDACTION = lazy_pattern(r"\\?\[redacted\\?\]", re.IGNORECASE)

_KEY_LINE = r"[A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
# A key's lines may be quoted or listed, and in JSON their ends are written as `\n`.
_KEY_GAP = r"(?:[\s>;*]|\\n|-(?!-{4}\w))*+"
_KEY_BODY = (
    rf"(?:{_KEY_GAP}(?:[\w-]+: [\w,-]+$|[A-Za-z0-9+/=]{{20,}}+"
    rf"|[A-Za-z0-9+/=]++(?={_KEY_GAP}-{{5}}END)))*+"
    rf"(?:{_KEY_GAP}-{{5}}END {_KEY_LINE})?"
)
#: What a secret is called, how it can begin, and what follows that.
_SHAPES = (
    ("a private key", "-----BEGIN ", _KEY_LINE + _KEY_BODY),
    ("a GitHub token", "ghp_|gho_|ghu_|ghs_|ghr_", r"[A-Za-z0-9]{36,}"),
    ("a GitHub token", "github_pat_", r"\w{60,}"),
    ("a GitLab token", "glpat-", r"(?=[\w-]*[A-Z\d])[\w-]{20,}"),
    ("a Slack token", "xoxb-|xoxp-|xoxa-|xapp-", r"\d+-[A-Za-z0-9-]{20,}"),
    ("an AWS access key", "AKIA|ASIA", r"(?=[A-Z]*\d)[A-Z0-9]{16}\b"),
    ("an Anthropic key", "sk-ant-", r"[a-z]+\d\d-[\w-]{32,}"),
    ("an OpenAI key", "sk-proj-|sk-svcacct-", r"[\w-]{40,}"),
    ("a Stripe key", "sk_live_|rk_live_", r"[A-Za-z0-9]{24,}"),
    ("a Google API key", "AIza", r"[\w-]{35}"),
    ("an npm token", "npm_", r"[A-Za-z0-9]{36}\b"),
    ("a PyPI token", "pypi-AgE", r"[\w-]{50,}"),
    ("a Hugging Face token", "hf_", r"(?=[a-z]*[A-Z])[A-Za-z0-9]{34}\b"),
)
_PREFIXES = [prefix for _, prefixes, _ in _SHAPES for prefix in prefixes.split("|")]
_SECRET = lazy_pattern(
    "|".join(rf"(?<![A-Za-z0-9])(?:{prefixes})({rest})" for _, prefixes, rest in _SHAPES),
    re.ASCII | re.MULTILINE,
)
_MOST_LINES_IN_A_KEY = 200


def _matches(text: str) -> Iterator[re.Match[str]]:
    for found in _SECRET.finditer(text) if any(map(text.__contains__, _PREFIXES)) else ():
        rest = found[found.lastindex or 0]
        # Manuals show the shape with a row of one letter, or with the word EXAMPLE.
        if not re.search(r"(?i)EXAMPLE$|^[^x]{0,12}x{12}|^0{12}", rest):
            yield found


def _name(found: re.Match[str]) -> str:
    return _SHAPES[(found.lastindex or 0) - 1][0]


def secret_named(text: str) -> str:
    """What the first secret in the text is called, if it has one."""
    return next(map(_name, _matches(text)), "")


def without_secrets(text: str, keep_columns: bool = False) -> str:
    for found in reversed([*_matches(text)]):
        cover = re.sub(r"[^\r\n]", "*", found[0]) if keep_columns else REDACTED
        text = text[: found.start()] + cover + text[found.end() :]
    return text


@line_finder
def _suspect_lines(lines: list[str]) -> list[int]:
    whole = "".join(lines)
    present = [prefix for prefix in _PREFIXES if prefix in whole]
    return sorted({n for prefix in present for n, line in enumerate(lines) if prefix in line})


def find_secrets(document: Document) -> Iterator[tuple[Span, str]]:
    """Each secret's place, and what it is called."""
    for number in _suspect_lines(document):
        line = document.lines[number]
        stop = number + (_MOST_LINES_IN_A_KEY if "-----BEGIN " in line else 1)
        text = "\n".join(document.lines[number:stop])
        for found in (each for each in _matches(text) if each.start() < len(line)):
            *above, last = text[: found.end()].split("\n")
            yield Span(number, found.start(), number + len(above), len(last)), _name(found)


def is_redaction(old: str, new: str) -> bool:
    """Whether `new` is `old` with some of its words replaced by the mark."""
    first, *pieces = (piece.strip() for piece in REDACTION.split(new))
    if old == new or not pieces or not old.startswith(first):
        return False
    cursor = len(first)
    for piece in pieces[:-1]:
        if (cursor := old.find(piece, cursor + 1)) < 0:
            return False
        cursor += len(piece)
    return old.endswith(pieces[-1]) and len(old) - len(pieces[-1]) > cursor


def with_redactions(old: Document, new: Document) -> Document:
    """`old`, with the lines that `new` has redacted as `new` has them."""
    if not REDACTION.search(new.text):
        return old
    lines = old.lines.copy()
    for start, stop, new_start, new_stop in reversed(hunks_between(old.lines, new.lines)):
        marked = [n for n in range(new_start, new_stop) if REDACTION.search(new.lines[n])]
        if marked and start < stop:
            lines[start:stop] = new.lines[new_start : marked[-1] + 1]
    return Document.of("\n".join(lines))


def lines_without_secrets(lines: Sequence[str]) -> list[str]:
    return without_secrets("\n".join(lines)).split("\n") if lines else []
