"""What `log import` has found in a source, before any of it is written."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from worklog_lsp.formats.history.model.code import WrittenSample
from worklog_lsp.formats.history.model.entry import Entry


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
    is_revert: bool = False
    sample: WrittenSample | None = None
    lacks_a_reason: bool = False


@dataclass
class Survey:
    noun: str
    candidates: list[Candidate] = field(default_factory=list)
    #: The keys that were left out, by the reason. That follows "it".
    left_out: dict[str, list[str]] = field(default_factory=dict)
    #: By key, what each is called in its source.
    titles: dict[str, str] = field(default_factory=dict)
    #: By key, the entries of those that are in the LOG already.
    entries: dict[str, Entry] = field(default_factory=dict)
    #: What was in doubt, and what was done about it.
    notes: list[str] = field(default_factory=list)

    def leave_out(self, key: str, reason: str) -> None:
        self.left_out.setdefault(reason, []).append(key)


NOT_PICKED = "was not picked"
KNOWN = "is in the LOG already"
