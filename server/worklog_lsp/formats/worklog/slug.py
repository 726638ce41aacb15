"""A work log's name."""

import re

FOLDER = "docs/worklogs"
PATTERN = r"[a-z0-9]+(?:-[a-z0-9]+)*"
MAX_LENGTH = 40
_COMMAND_WORDS = ("new", "update", "close")


def slug_fault(slug: str) -> str:
    """The part of the slug rule that it breaks, if any. Follows "it"."""
    if not re.fullmatch(PATTERN, slug):
        return (
            "breaks the pattern ^[a-z0-9]+(-[a-z0-9]+)*$ "
            "(lower-case ASCII letters and digits, joined by single hyphens)"
        )
    if len(slug) > MAX_LENGTH:
        return f"has more than {MAX_LENGTH} characters"
    return "is a command word (new, update or close)" if slug in _COMMAND_WORDS else ""
