"""Which decision record supersedes which. Only a line that says just that counts."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.workflows.importing.decision_record import DecisionRecord

_DATE = rf"(?:[\s,(]*+(?:on |as of )?{DATE_LIKE}\)?)?"
#: A status may stand before it, as in "Accepted; supersedes 4".
_CLAIM = lazy_pattern(
    rf"(?i)[\W_]*+{_DATE}[\W_]*+(?:(?:accepted|approved|adopted|deprecated|obsolete|super[sc]eded)"
    rf"[*_]*+{_DATE}\s*+[.;,:(–—-]+\s*(?:and )?)?"
    r"(?:this (?:decision|adr|record) (?:is |was |has been )?)?"
    rf"[*_]*+(?:super[sc]ede|replace)(?:s|(?P<passive>d))[*_]*+{_DATE}(?:[\s_(-]*+by)?[\s:*_]++"
    rf"(?P<targets>.+?){_DATE}[\s.)*_]*"
)
_TARGET = lazy_pattern(
    r"(?i)[\s\"'`*]*+(?:(?:adr )?\[(?P<text>[^\]]*)\]\(<?(?P<link>[^)>\s]+)>?(?: \"[^\"]*\")?\)?"
    r"|\[*(?P<file>[\w./-]+\.md\b|\d+(?:-[a-z]\w*)+)|\[*(?:adr[\s_#-]*|#)?(?P<number>\d{1,5})(?![\w-]|\.\d))"
    r"[\]\"'`*]*+"
)
_A_PART = lazy_pattern(r"(?i)§|\b(?:sections?|part\w*|only|except|chapter|point|item|\d+)\b")


class RecordLink(NamedTuple):
    old: str
    new: str


def number_of(name: str) -> int | None:
    found = re.match(r"(?i)(?:adr[_-]?)?(\d{1,5})(?!\d|-\d\d-)", posixpath.basename(name))
    return int(found[1]) if found else None


def _meant(name: str, target: re.Match[str], records: Mapping[str, DecisionRecord]) -> list[str]:
    folder = posixpath.dirname(name)
    if target["number"]:
        near = (other for other in records if posixpath.dirname(other) == folder)
        return [other for other in near if number_of(other) == int(target["number"])]
    path = unquote(target["link"] or target["file"]).rstrip("/")
    if path.startswith("/") or "://" in path:
        return [other for other in records if path.endswith(f"/{other}")]
    path = posixpath.normpath(posixpath.join(folder, path))
    return [other for other in records if path in (other, posixpath.splitext(other)[0])]


def _says_more(text: str, name: str, record: DecisionRecord) -> bool:
    """Whether a link's text names a part of the record, or another number."""
    own = {*re.findall(r"[^\W_]+", f"{name} {record.title}".lower())}
    numbers = {int(word) for word in own if word.isdecimal()}
    marks = (mark.lower() for mark in _A_PART.findall(text))
    return any(int(m) not in numbers if m.isdecimal() else m not in own for m in marks)


def _without_title(text: str, title: str) -> str:
    """The text without a record's title at its start. A title may follow the record's number."""
    spelt = r"\W+".join(map(re.escape, re.findall(r"\w+", title)))
    return re.sub(rf"(?i)^\W+{spelt}\b[^\w,;§]*", "", text) if spelt else text


def _targets(name: str, text: str, records: Mapping[str, DecisionRecord]) -> Iterator[str | None]:
    """The records that a text refers to. None stands for anything that is not one whole record."""
    while text:
        target = _TARGET.match(text)
        found = _meant(name, target, records) if target else []
        if not target or len(found) != 1 or found == [name]:
            yield None
            return
        record = records[found[0]]
        yield None if _says_more(target["text"] or "", found[0], record) else found[0]
        rest = _without_title(text[target.end() :], record.title)
        text = re.sub(r"^\s*(?:,? ?and |[,&] ?)", "", rest).strip()


def plain_links(name: str, claim: str, records: Mapping[str, DecisionRecord]) -> list[RecordLink]:
    """The links that a claim makes. If any of it is unclear, it makes none."""
    if (found := _CLAIM.fullmatch(claim)) is None:
        return []
    targets = [*_targets(name, found["targets"], records)]
    others = [target for target in targets if target] if all(targets) else []
    return [
        RecordLink(name, other) if found["passive"] else RecordLink(other, name) for other in others
    ]


def mentions_a_record(name: str, claim: str, records: Mapping[str, DecisionRecord]) -> bool:
    targets = _TARGET.finditer(
        re.sub(DATE_LIKE, "", re.sub(r"#[\w-]+(?=\))|(?<=\d)\.\d+", "", claim))
    )
    return any({*_meant(name, target, records)} - {name} for target in targets)
