"""How an entry names its code: in two kinds of bullet, and in a fenced sample."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from worklog_lsp.text.markdown import code_spans
from worklog_lsp.text.patterns import lazy_pattern

_LABEL = lazy_pattern(r"[*_]*+(avoid|reverted)[*_]*+\s*+[:：][*_]*+\s*+", re.IGNORECASE)
_HASHES = lazy_pattern(r"((?:`?\b[0-9a-f]{7,64}\b`?[\s,;.]*+)++)(?:\(.*\))?", re.IGNORECASE)


_SAMPLE_FENCE = lazy_pattern(r"(?i)[\s*+-]*+(?:`{3,}|~{3,})\s*+dead-end\b(?:.*?own names:(.*))?")


class WrittenSample(NamedTuple):
    lines: tuple[str, ...]
    #: The names that the failed code declared outside these lines.
    own_names: tuple[str, ...] = ()

    @property
    def fenced(self) -> str:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", "".join(self.lines)))])
        remark = f" (own names: {', '.join(self.own_names)})" if self.own_names else ""
        return "\n".join([f"{fence}dead-end{remark}", *self.lines, fence])


class NamedCode(NamedTuple):
    avoid: tuple[str, ...] = ()
    reverted: tuple[str, ...] = ()
    samples: tuple[WrittenSample, ...] = ()


def read_sample(fence: Sequence[str]) -> NamedCode | None:
    """None for a block of code that is no sample."""
    if (opening := _SAMPLE_FENCE.match(fence[0])) is None:
        return None
    lines = (line for line in fence[1:] if line.strip(" \t`~"))
    return NamedCode(samples=(WrittenSample((*lines,), (*re.findall(r"\w+", opening[1] or ""),)),))


def may_name_code(lower_case: str) -> bool:
    return "avoid" in lower_case or "reverted" in lower_case or "dead-end" in lower_case


def read_code(bullet: str) -> NamedCode | None:
    """None for a bullet that says anything else, which makes it prose."""
    if (label := _LABEL.match(bullet)) is None:
        return None
    rest = bullet[label.end() :]
    if label[1].lower() == "reverted":
        found = _HASHES.fullmatch(rest)
        return NamedCode((), (*re.findall(r"\w+", found[1].lower()),)) if found else None
    spans = [*code_spans(rest)]
    for span in spans:
        rest = rest.replace(span[0], "", 1)
    texts = tuple(filter(None, (span[2].strip() for span in spans)))
    return NamedCode(texts) if texts and not rest.strip(" \t\u00a0,;.、") else None


def is_near_miss(bullet: str) -> bool:
    """Whether a bullet begins like an `avoid:` or `reverted:` bullet, but has other words too."""
    label = _LABEL.match(bullet)
    begins = label and re.match(r"`|[0-9a-f]{7,}\b|[\w.$]+\(", bullet[label.end() :])
    return bool(begins) and read_code(bullet) is None
