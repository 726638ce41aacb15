"""Finding what has become of each of some old items among the new ones."""

from collections.abc import Callable, Collection, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")


def paired(olds: Collection[T], news: Collection[T], *signs: Callable[[T], Hashable]) -> dict[T, T]:
    """By the surest sign first, and among equals in order. An empty sign says nothing."""
    pairs: dict[T, T] = {}
    for sign in signs:
        waiting, taken = [old for old in olds if old not in pairs], {*pairs.values()}
        free: dict[Hashable, list[T]] = {}
        for new in reversed([new for new in news if new not in taken]) if waiting else ():
            free.setdefault(sign(new), []).append(new)
        for old in waiting:
            if (value := sign(old)) and free.get(value):
                pairs[old] = free[value].pop()
    return pairs


def are_alike(one: Iterable[str], other: Iterable[str]) -> bool:
    """Whether two texts share at least half of the shorter one's words."""
    a, b = {*one}, {*other}
    return 2 * len(a & b) >= min(len(a), len(b))
