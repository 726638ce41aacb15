"""The one way to keep a result: on the object that it was computed from."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar, TypeVarTuple


class HasMemo(Protocol):
    @property
    def memo(self) -> dict[object, Any]: ...


Owner = TypeVar("Owner", bound=HasMemo)
T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


def memoized(compute: Callable[[Owner], T]) -> Callable[[Owner], T]:
    """Compute it once for each document, LOG, file or project. An exception is never kept."""

    @wraps(compute)
    def cached(owner: Owner) -> T:
        if cached not in owner.memo:
            owner.memo[cached] = compute(owner)
        result: T = owner.memo[cached]
        return result

    return cached


def memoized_latest(compute: Callable[[Owner, *Arguments], T]) -> Callable[[Owner, *Arguments], T]:
    """For a function with further arguments. A call with other ones replaces the result."""

    @wraps(compute)
    def cached(owner: Owner, /, *arguments: *Arguments) -> T:
        if cached not in owner.memo or owner.memo[cached][0] != arguments:
            owner.memo[cached] = arguments, compute(owner, *arguments)
        result: T = owner.memo[cached][1]
        return result

    return cached
