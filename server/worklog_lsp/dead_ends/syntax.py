"""Telling code from comments, strings and prose. The hook imports this."""

import re
from functools import cache
from typing import NamedTuple

_HASH, _SLASHES = r"(?<![^\s;()])#.*", r"(?<![:\\])//.*"
_STARS, _TAGS = r"/\*(?s:.*?)(?:\*/|\Z)", r"<!--(?s:.*?)(?:-->|\Z)"
_QUOTES = r""""(?:\\(?s:.)|[^"\\\n])*+"|'(?:\\(?s:.)|[^'\\\n])*+'"""
_TRIPLE_QUOTES = "|".join(rf"{quotes}(?s:\\.|.)*?(?:{quotes}|\Z)" for quotes in ('"""', "'''"))
_TEMPLATE = r"`(?:\\(?s:.)|\$\{(?:`[^`]*+`|[^`}])*+\}|[^`\\])*+`"
# A quote or a backtick in a regular expression would otherwise begin a string.
_REGEX = (
    r"(?:(?<=[=(,:!&|?\[])|(?<=[=(,:!&|?n] )|(?<=  ))"
    r"/(?![/*\s])(?:\\.|\[(?:\\.|[^]\\\n])*+]|[^/\\\n[])++/"
)
_HERE_DOCUMENT = r"""<<<?[-~]?["']?(?P<end>[A-Z_]{2,})\b(?s:.*?)\n[ \t]*(?P=end)\b"""
_LONG_QUOTES = r""""(?:\\(?s:.)|[^"\\])*+\""""


class _Language(NamedTuple):
    #: How to write a comment in it.
    comment_form: str
    comments: tuple[str, ...]
    strings: tuple[str, ...]


_LANGUAGES = {
    "py pyi pyx toml jl ex exs graphql bzl": _Language("# {}", ("#.*",), (_TRIPLE_QUOTES, _QUOTES)),
    "sh bash zsh fish rb pl pm tf ps1": _Language("# {}", (_HASH,), (_HERE_DOCUMENT, _QUOTES)),
    "yaml yml cfg conf ini r nix cmake cmakelists mk am makefile dockerfile": _Language(
        "# {}", (_HASH,), (_QUOTES,)
    ),
    "m4 ac": _Language("dnl {}", (r"\bdnl\b.*", r"(?m:^[ \t]*# .*)"), (_QUOTES,)),
    "js jsx mjs cjs ts tsx mts cts": _Language(
        "// {}", (_SLASHES, _STARS), (_QUOTES, _TEMPLATE, _REGEX)
    ),
    "go": _Language("// {}", (_SLASHES, _STARS), (_QUOTES, "`[^`]*+`")),
    "rs": _Language("// {}", (_SLASHES, _STARS), (_LONG_QUOTES, r"'(?:\\.|[^'\\])'")),
    "php": _Language("// {}", (_SLASHES, _STARS, r"#(?!\[).*"), (_HERE_DOCUMENT, _QUOTES)),
    "c h cc cpp hpp m mm cs java kt kts scala swift dart groovy gradle zig proto scss less jsonc": (
        _Language("// {}", (_SLASHES, _STARS), (_TRIPLE_QUOTES, _QUOTES))
    ),
    "css": _Language("/* {} */", (_STARS,), (_QUOTES,)),
    "sql lua hs elm": _Language("-- {}", (r"--\[\[(?s:.*?)]]", "--.*", _STARS), (_QUOTES,)),
    "html htm xml svg md markdown": _Language("<!-- {} -->", (_TAGS,), (_QUOTES,)),
    "vue svelte astro": _Language("", (_TAGS, _SLASHES, _STARS), (_QUOTES, _TEMPLATE)),
    "clj cljs el lisp scm": _Language(";; {}", (";.*",), (_LONG_QUOTES,)),
    "erl tex": _Language("% {}", ("%.*",), (_QUOTES,)),
}
_ANY_LANGUAGE = _Language(
    "", (r"(?<!\S)#(?!\w).*", r"(?<!\S)//.*", _TAGS), (_TRIPLE_QUOTES, _QUOTES)
)
_BY_ENDING = {
    ending: language for endings, language in _LANGUAGES.items() for ending in endings.split()
}
_PROSE = (
    r"(?i)\.(?:md|mdx|mdc|markdown|rst|adoc|asciidoc|rdoc|org|textile)$"
    r"|(?:^|/)(?:readme|changelog|changes|history|news|authors|notice|license|todo)$"
    r"|^(?!.*(?:requirements|constraints|cmakelists|robots)).*\.txt$"
)
#: Adding or removing one of these can turn other lines into code.
BLOCK_SIGNS = ("/*", "*/", '"""', "'''", "<!--", "-->")


def is_prose(name: str) -> bool:
    return re.search(_PROSE, name) is not None


def _language(name: str) -> _Language:
    first, *endings = name.rpartition("/")[2].lower().split(".")
    known = (_BY_ENDING.get(part) for part in [*endings[-1:], first])
    return next(filter(None, known), _ANY_LANGUAGE)


def as_comment(name: str, text: str) -> str:
    """The text as a comment in the file's language, or "" if that language is unknown."""
    return _language(name).comment_form.format(text)


@cache
def _pattern(language: _Language) -> re.Pattern[str]:
    return re.compile(f"(?P<comment>{'|'.join(language.comments)})|{'|'.join(language.strings)}")


def _spaces(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def _is_docstring(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 200, 0) : found.start()].rstrip("rR").rstrip(" \t")
    begins_line = not before or before.endswith("\n")
    is_argument = before.rstrip().endswith(("(", ",", "=", "[", "+", "\\"))
    return found[0].startswith(('"""', "'''")) and begins_line and not is_argument


def _is_comment(found: re.Match[str]) -> bool:
    return found["comment"] is not None or _is_docstring(found)


def without_comments(name: str, text: str) -> str:
    """The text with spaces in place of its comments, so that lines and columns stay the same."""
    if is_prose(name):
        return text
    return _pattern(_language(name)).sub(lambda m: _spaces(m[0]) if _is_comment(m) else m[0], text)


def bare_code(name: str, text: str) -> str:
    """The text with no comments, and with `"…"` for each string. Line numbers stay the same."""

    def replacement(found: re.Match[str]) -> str:
        return ("" if _is_comment(found) else '"…"') + "\n" * found[0].count("\n")

    return _pattern(_language(name)).sub(replacement, text)
