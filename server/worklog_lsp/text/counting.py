"""Numbers in words. The hook imports this."""

from collections import Counter
from collections.abc import Iterable


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count} {noun if count == 1 else plural or noun + 's'}"


def summary_of(types: Iterable[str]) -> str:
    """Of some entries, as in "1 dead end, 2 decisions"."""
    nouns = {"failure": "dead end", "question": "open question", "": "other record"}
    counts = Counter(types)
    return ", ".join(counted(count, nouns.get(type_, type_)) for type_, count in counts.items())
