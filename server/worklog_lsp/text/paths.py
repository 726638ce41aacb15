"""Relative paths as an entry names them: a file, a folder or a pattern."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

_NO_CODE = (
    r"(?i:(?:^|/)(?:tests?|testing|testdata|specs?|__tests__|docs?|documentation|man|changelog)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|(?:readme|changelog|changes|history|news|authors)(?:\.txt)?)$"
    r"|[._-](?:tests?|spec)\.\w+$|\.(?:md|mdx|markdown|rst|adoc|rdoc)$)|[a-z]Tests?\.\w+$"
)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


def folders_above(name: str) -> list[str]:
    return [name[:end] for end, char in enumerate(name) if char == "/"]


def is_markdown(name: str) -> bool:
    return name.lower().endswith((".md", ".mdx", ".markdown"))


def is_test_or_doc(name: str) -> bool:
    return re.search(_NO_CODE, name) is not None


def is_pattern(name: str) -> bool:
    """Brackets are no wildcard here, since web frameworks put them into file names."""
    return "*" in name or "?" in name


@lru_cache(maxsize=1024)
def _expression(pattern: str) -> re.Pattern[str]:
    anchored = re.sub(r"\*{3,}", "**", pattern if "/" in pattern else f"**/{pattern}")
    # Each wildcard multiplies the work of a match that fails.
    parts = re.split(r"(\*\*/?|[*?])", anchored, maxsplit=6)
    return re.compile("".join(_WILDCARDS.get(part) or re.escape(part) for part in parts))


def fits(pattern: str, name: str) -> bool:
    """Whether it matches the file or a folder above it. One with no `/` does so at any depth."""
    return any(map(_expression(pattern).fullmatch, (name, *folders_above(name))))


def places_of(
    name: str, among: Collection[str], patterns: Iterable[str] | None = None
) -> list[str]:
    """Those of some files, folders and patterns that cover a file."""
    found = [place for place in (name, *folders_above(name)) if place in among]
    patterns = filter(is_pattern, among) if patterns is None else patterns
    return found + [pattern for pattern in patterns if fits(pattern, name)]
