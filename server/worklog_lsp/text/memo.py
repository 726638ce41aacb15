"""The one way to keep a result: on the object that it was computed from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[object, Any]: ...


Owner = TypeVar("Owner", bound=HasMemo)
T = TypeVar("T")


def memoized(compute: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Compute it once for each document, file or project. An exception is never kept."""

    @wraps(compute)
    def cached(owner: Owner) -> T:
        if cached not in owner.memo:
            owner.memo[cached] = compute(owner)
        result: T = owner.memo[cached]
        return result

    return cached
