"""Reading a decision record, in the forms of Nygard, MADR and log4brains."""

import re
from collections.abc import Iterator
from datetime import date
from enum import StrEnum
from typing import NamedTuple

from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.document import Document
from worklog_lsp.text.markdown import Heading, front_matter, heading_key, read_structure
from worklog_lsp.text.patterns import lazy_pattern


class Status(StrEnum):
    SUPERSEDED = "superseded"
    REJECTED = "rejected"
    DEPRECATED = "deprecated"
    DRAFT = "a draft"
    ACCEPTED = "accepted"


_STATUS_WORDS = {
    Status.SUPERSEDED: r"super[sc]ed(?:ed)?\b|replaced\b",
    Status.REJECTED: r"rejected|declined|withdrawn|abandoned|not (?:accepted|approved|adopted)",
    Status.DEPRECATED: r"deprecated|obsolete|retired|archived",
    Status.DRAFT: r"propos|draft|wip\b|pending|(?:in|under) (?:review|discussion|progress)|open\b",
    Status.ACCEPTED: r"accepted|approved|adopted|agreed|decided|active|implemented|done|final",
}
_FIELD = r"(?i)[\s>*_|+-]*+({})[*_\s]*+[:|][*_\s|]*+(.*)"
_NUMBERING = lazy_pattern(
    r"(?i)^\[?(?:adr[\s_-]*+\d++\]?\s*+[.:–—-]?|\d++\s*+[.:–—]|\d++ -|0\d++|adr:)\s++"
)
_DECISION = lazy_pattern(
    r"(?:the )?(?:decisions?(?: outcome| made)?|outcome|(?:chosen|preferred) (?:option|solution))$"
)
_SUPERSESSION = lazy_pattern(
    r"(?i)\b(?:(super[sc]eded|replaced)(?:[\s_-]by)?|super[sc]edes|replaces)\b"
)
_PARTLY = lazy_pattern(
    r"(?i)\b(?:partial|part)ly (?:super[sc]ed|replac).*|\b(?:super[sc]ed|replac)\w+ in part.*"
)
_FILE = lazy_pattern(r"\[[^\]]*\]\(<?([^)>#\s]+)[^)]*\)|([\w.-]+\.md)\b")
_NUMBER = lazy_pattern(r"(?i)(?<![\w-])(?:adr[\s_#-]*)?(\d{1,5})(?![\w-])")
_LINK = lazy_pattern(r"!?\[([^\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])")
_LONGEST_OPENING = 500


class Record(NamedTuple):
    title: str
    #: As written, and what that means. Both are empty where the record has none.
    written_status: str
    status: Status | None
    written_day: str
    day: date | None
    opening: list[str]
    #: File names and numbers.
    supersedes: list[str]
    superseded_by: list[str]


def _visible_lines(document: Document) -> list[str]:
    hidden, top = read_structure(document).hidden, front_matter(document)
    shown = (n not in hidden or (top and n < top.stop) for n in range(len(document.lines)))
    lines = (line if keep else "" for line, keep in zip(document.lines, shown, strict=True))
    # A record that is superseded only in part still holds.
    return [_PARTLY.sub("", re.sub(r"<!--.*?-->", "", line)).rstrip() for line in lines]


def _values(lines: list[str], headings: list[Heading], label: str) -> Iterator[str]:
    """What a field has: in the front matter, in a list above the sections, or under a heading."""
    sections = [each for each in headings[1:] if each.level > 1] or headings[1:]
    for number, line in enumerate(lines[: sections[0].line if sections else None]):
        if re.match(r"\s*\|?[\s:]*-+[\s:]*\|", line) and 0 < number < len(lines) - 1:
            titles, cells = (lines[number + step].split("|") for step in (-1, 1))
            columns = zip(titles, cells, strict=False) if len(titles) > 4 else ()
            yield from (c.strip() for t, c in columns if re.fullmatch(rf"(?i)\W*(?:{label})\W*", t))
        # Several fields may share a line.
        pieces = re.split(r" [|·•] (?=[*_]*\w[\w ]*[*_]*:)", line)
        for field in filter(None, (re.match(_FIELD.format(label), each) for each in pieces)):
            if line.count("|") > 3 and line.startswith("|"):
                continue
            below = re.match(
                r"(?:[ \t]+[-*] .*\n|- (?![\w ]+:).*\n)*",
                "\n".join(lines[number + 1 : number + 20]) + "\n",
            )
            yield f"{field[2]}\n{below[0] if below else ''}".strip()
    for heading in headings:
        if found := re.fullmatch(rf"(?i)[\W_]*(?:{label})[*_\s]*(?::(.*))?", heading.text):
            yield "\n".join([found[1] or "", *lines[heading.body : heading.stop]]).strip()


def _status_of(written: str) -> Status | None:
    """Its first line decides, unless a later one says that the record has ended."""
    text = _LINK.sub("", re.sub(r"~~.*?~~", "", written)).strip()
    first = text.partition("\n")[0]
    if re.match(r"[{\[].*\|", written):
        return None
    for status, pattern in _STATUS_WORDS.items():
        ends = status not in (Status.DRAFT, Status.ACCEPTED)
        if re.search(rf"(?i)\b(?:{pattern})", first) or (
            ends and re.search(rf"(?im)^\W*(?:{DATE_LIKE}\W*)?(?:{pattern})", text)
        ):
            return status
    return None


def _references(text: str) -> list[str]:
    files = [(link or name).rpartition("/")[2] for link, name in _FILE.findall(text)]
    return files + [
        str(int(each)) for each in _NUMBER.findall(re.sub(DATE_LIKE, "", _FILE.sub("", text)))
    ]


def _supersessions(texts: list[str]) -> tuple[list[str], list[str]]:
    found: tuple[list[str], list[str]] = [], []
    for text in texts:
        _, *pieces = _SUPERSESSION.split(text)
        for is_passive, rest in zip(pieces[::2], pieces[1::2], strict=True):
            # What follows "Amends" or a new paragraph is about something else.
            own = re.split(
                r"(?i)\n\n(?!\s*[-*] )|\b(?:amend|relate|refine|see)\w*\b(?![^\[]*\])", rest
            )[0]
            found[bool(is_passive)].extend(_references(own))
    return found


def _opening(lines: list[str]) -> list[str]:
    """The first paragraph. One that only leads up to a list comes with the list."""
    prose = "\n".join(line for line in lines if not re.match(r"\s*[|<]|!\[", line))
    text, *parts = re.split(r"(?m)^#+(.*)", _LINK.sub(r"\1", prose))
    below = dict(zip(parts[::2], parts[1::2], strict=True))
    # Under the heading of an option, the text may be about one that lost.
    if not text.strip() and any(
        re.search(r"(?i)option|alternative|reject", each) for each in below
    ):
        below = {k: v for k, v in below.items() if re.search(r"(?i)\((?:chosen|selected)\)", k)}
    text = re.sub(
        r"\n\s*\n(?= {2,}[^\s*+-])", " ", next(filter(str.strip, [text, *below.values()]), "")
    )
    blocks = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)])\s)", text.strip())
    points = [" ".join(each.lstrip("> ").split()) for each in blocks if each.strip()]
    taken = points[:1]
    for point in points[1:] if taken and not re.search(r"[.!?。][\"')*]*$", taken[0]) else ():
        if not re.match(r"(?:[-*+]|\d+[.)])\s", point) and (len(taken) > 1 or taken[0][-1] != ":"):
            break
        taken.append(point)
    taken = [re.sub(r"^(?:[-*+]|\d+[.)])\s+", "", each) for each in taken]
    is_cut = taken[6:] or (taken and taken[-1].endswith(":"))
    return [*map(_cut, taken[:6]), *(["…"] if is_cut else [])]


def _cut(text: str) -> str:
    if len(text) <= _LONGEST_OPENING:
        return text
    return text[: text.rfind(". ", 0, _LONGEST_OPENING) + 1 or _LONGEST_OPENING] + " …"


def read_record(document: Document) -> Record:
    lines, headings = _visible_lines(document), read_structure(document).headings
    titles = [
        *(each.text for each in headings[:1] if each.level == 1),
        *_values(lines, headings, "title"),
    ]
    written = next(filter(None, _values(lines, headings, "status")), "").strip("\"' |")
    marked = re.search(
        r"^\W*?[\[(]([a-zA-Z ]+)[\])]|[\[(]([a-zA-Z ]+)[\])]$", titles[0] if titles else ""
    )
    written = written or (
        marked[0] if marked and _status_of(marked[0].strip("[]()")) else ""
    ).strip("[]()")
    dated = "\n".join(_values(lines, headings, "date|decided(?: on)?|decision date"))
    dated = re.sub(r"(\d{4})-([A-Za-z]{3,9})-(\d\d?)", r"\3 \2 \1", dated)
    days = [parse_loosely(each) for each in re.findall(DATE_LIKE, dated)[:1]]
    decision = next(
        (each for each in headings[1:] if _DECISION.match(heading_key(each.text))), None
    )
    stated = [
        f"{label} {value}"
        for label, pattern in (
            ("supersedes", "super[sc]edes|replaces"),
            ("superseded", r"super[sc]eded[\s_-]?by|replaced[\s_-]by"),
        )
        for value in _values(lines, headings, pattern)
    ]
    # Elsewhere in the text the word may be about anything, so it has to lead straight to a link.
    opening = (
        r"(?i)[\s>*_-]*+(?:this (?:decision|adr|record) (?:is |was )?)?[*_]*+"
        r"(?:super[sc]ede|replace)[sd](?: by)?[\s:*_]*+(?:\[|adr)"
    )
    linked = [line for line in lines if re.match(opening, line)]
    return Record(
        _NUMBERING.sub("", _LINK.sub(r"\1", titles[0]).strip("\"' ")) if titles else "",
        written,
        _status_of(written),
        dated if days else "",
        days[0] if days else None,
        _opening(lines[decision.body : decision.stop]) if decision else [],
        *_supersessions([written, *stated, *linked]),
    )
