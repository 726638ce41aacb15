"""What `log import` has found in a source, before any of it is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Candidate(NamedTuple):
    #: What names it in its source: a commit, or a record's path.
    key: str
    day: str
    type: str
    headline: str
    bullets: Sequence[str]
    files: Sequence[str]
    #: The keys of those that it supersedes.
    supersedes: Sequence[str] = ()
    fences: Sequence[str] = ()


@dataclass
class Survey:
    noun: str
    candidates: list[Candidate] = field(default_factory=list)
    #: The keys that were left out, by the reason. That follows "it".
    left_out: dict[str, list[str]] = field(default_factory=dict)

    def leave_out(self, key: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(key)


KNOWN = "is in the LOG already"
