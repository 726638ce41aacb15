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


class RecordStatus(StrEnum):
    SUPERSEDED = "superseded"
    DRAFT = "a draft"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    DEPRECATED = "deprecated"
    ACCEPTED = "accepted"


_STATUS_WORDS = {
    # A record that is superseded only in part still holds.
    RecordStatus.ACCEPTED: r"accepted|approved|adopted|agreed|decided|active|implemented|done|final"
    r"|(?:partial|part)ly (?:super[sc]ed|replac)ed"
    r"|(?:super[sc]ed|replac)ed\W+(?:in part|partial)\w*",
    RecordStatus.SUPERSEDED: r"super[sc]ed(?:ed)?|replaced",
    RecordStatus.DRAFT: r"propos\w+|draft|wip|pending|(?:in|under) (?:review|discussion|progress)"
    r"|open|not yet|not \w+ yet",
    RecordStatus.REJECTED: r"rejected|declined|not (?:accepted|approved|adopted)",
    RecordStatus.WITHDRAWN: r"withdrawn|abandoned",
    RecordStatus.DEPRECATED: r"deprecated|obsolete|retired|archived",
}
_BEFORE_A_STATUS = rf"(?i)(?::\w+:|{DATE_LIKE}|[\W_])*+"
_AFTER_A_STATUS = (
    rf"[\W_]*+(?:(?:on|in|since|as of) (?:\w+ ?){{1,2}}|(?:on |since )?{DATE_LIKE})?[\W_]*"
)
_FIELD = r"(?i)[\s>*_|+-]*+({})[*_\s]*+[:|][*_\s|]*+(.*)"
_NUMBERING = lazy_pattern(
    r"(?i)^\[?(?:adr[\s_-]*+\d++\]?\s*+[.:–—-]?|\d++\s*+[.:–—]|\d++ -|0\d++|adr:)\s++"
)
_DECISION = lazy_pattern(
    r"(?:the )?(?:decisions?(?: outcome| made)?|outcome|(?:chosen|preferred) (?:option|solution))$"
)
_VERB = r"(?:super[sc]ede|replace)[sd]"
_BEGINS_A_CLAIM = lazy_pattern(
    rf"(?i)[\s>*_+-]*+(?:this (?:decision|adr|record) (?:is |was |has been )?)?[*_]*+"
    rf"({_VERB}(?:[\s_-]by)?[\s:*_]++(?:\[|adr|\d).*)"
)
_NO_DECISION = lazy_pattern(
    r"(?i)\W*(?:\w+ )?(?:options?|alternatives?|consequences|confirmation|pros and cons)\b"
)
_LINK = lazy_pattern(r"!?\[([^\]]*)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\]]*\])")
_LONGEST_OPENING = 500


class DecisionRecord(NamedTuple):
    title: str
    #: As written, and what that means. Both are empty where the record has none.
    written_status: str
    status: RecordStatus | None
    written_day: str
    day: date | None
    opening: list[str]
    #: Each paragraph or field that may say what it supersedes, or what supersedes it.
    claims: list[str]


def _visible_lines(document: Document) -> list[str]:
    hidden, top = read_structure(document).hidden, front_matter(document)
    shown = (n not in hidden or (top and n < top.stop) for n in range(len(document.lines)))
    lines = (line if keep else "" for line, keep in zip(document.lines, shown, strict=True))
    return [re.sub(r"<!--.*?-->", "", line).rstrip() for line in lines]


def _is_a_header(row: str) -> bool:
    """Whether a row is a table's header.

    A table of two columns may instead have one field a row.
    """
    return row.count("|") > 3 or len(re.findall(r"(?i)\| *\W*(?:status|date)\W* (?=\|)", row)) > 1


def _values(lines: list[str], headings: list[Heading], label: str) -> Iterator[str]:
    """What a field has: in the front matter, in a list above the sections, or under a heading."""
    sections = [heading for heading in headings[1:] if heading.level > 1] or headings[1:]
    for number, line in enumerate(lines[: sections[0].line if sections else None]):
        if re.match(r"\s*\|?[\s:]*-+[\s:]*\|", line) and 0 < number < len(lines) - 1:
            titles, cells = (lines[number + step].split("|") for step in (-1, 1))
            columns = zip(titles, cells, strict=False) if _is_a_header(lines[number - 1]) else ()
            yield from (c.strip() for t, c in columns if re.fullmatch(rf"(?i)\W*(?:{label})\W*", t))
        # Several fields may share a line.
        pieces = re.split(r" [|·•] (?=[*_]*\w[\w ]*[*_]*:)", line)
        for field in filter(None, (re.match(_FIELD.format(label), piece) for piece in pieces)):
            if line.startswith("|") and _is_a_header(line):
                continue
            below = re.match(
                r"(?:[ \t]+[-*] .*\n|- (?![\w ]+:).*\n)*",
                "\n".join(lines[number + 1 : number + 20]) + "\n",
            )
            yield f"{field[2]}\n{below[0] if below else ''}".strip()
    for heading in headings:
        if found := re.fullmatch(rf"(?i)[\W_]*(?:{label})[*_\s]*(?::(.*))?", heading.text):
            yield "\n".join([found[1] or "", *lines[heading.body : heading.stop]]).strip()


def _paragraphs(text: str) -> list[str]:
    """The text's paragraphs.

    A list item counts as one, unless a line that ends in a colon leads to it.
    """
    text = re.sub(
        r":\s*\n\s*[-*+] +(.*(?:\n\s*[-*+] .*)*)",
        lambda found: ": " + re.sub(r"\n\s*[-*+] +", ", ", found[1]),
        text,
    )
    starts = r"\n\s*\n|\n(?=\s*[-*+] |[*_]*+\w[\w -]{0,20}[*_]*+:[*_]* |(?:Super|Replac|Amend)\w+ )"
    return [" ".join(part.split()) for part in re.split(starts, text) if part.strip()]


def _status_in(text: str, ending: str = r"\b.*") -> RecordStatus | None:
    patterns = {s: rf"{_BEFORE_A_STATUS}(?:{words}){ending}" for s, words in _STATUS_WORDS.items()}
    return next((s for s, pattern in patterns.items() if re.fullmatch(pattern, text)), None)


def _status_of(written: str) -> RecordStatus | None:
    """The status that the text begins with, unless a later line has only a status and a date."""
    # A template's `{proposed | accepted}` was left as it is.
    if re.match(r"[{\[].*\|", written):
        return None
    first, *others = _paragraphs(re.sub(r"~~.*?~~", "", written)) or [""]
    later = filter(None, (_status_in(text, _AFTER_A_STATUS) for text in reversed(others)))
    return next(later, _status_in(first.replace("_", " ")))


def _claims(lines: list[str], headings: list[Heading], status: str) -> list[str]:
    labels = {"Supersedes": "super[sc]edes|replaces", "Superseded by": rf"{_VERB}[\s_-]?by"}
    fields = [
        f"{label}: {value}"
        for label, pattern in labels.items()
        for written in _values(lines, headings, pattern)
        if (value := re.sub(r"^[-*+] +", "", re.sub(r"\s*\n\s*(?:[-*+] +)?", ", ", written)))
    ]
    in_status = [
        text
        for text in _paragraphs(re.sub(r"~~.*?~~", "", status))
        if re.search(rf"(?i)\b{_VERB}", text)
    ]
    # Elsewhere the word may be about anything, so it has to lead straight to a record.
    top = next((heading.line for heading in headings[1:]), len(lines))
    elsewhere = map(_BEGINS_A_CLAIM.fullmatch, _paragraphs("\n".join(lines[top:])))
    above = (_BEGINS_A_CLAIM.fullmatch(text) for text in _paragraphs("\n".join(lines[:top])))
    others = [found[1] for found in [*elsewhere, *(() if fields else above)] if found]
    return [*dict.fromkeys([*in_status, *fields, *others])]


def _opening(lines: list[str]) -> list[str]:
    """The start of the decision or, where that is made of subsections, the start of each."""
    prose = "\n".join(line for line in lines if not re.match(r"\s*[|<]|!\[", line))
    text, *parts = re.split(r"(?m)^#+ *(.*)", _LINK.sub(r"\1", prose))
    lead = _first_paragraph(text)
    if lead and not (lead[-1] == "…" and len(lead) == 2 and text.strip().endswith(":")):
        return lead
    below = [*zip(parts[::2], map(_first_paragraph, parts[1::2]), strict=True)]
    # Under the heading of an option, the text may be about one that lost.
    chosen = [part for part in below if re.search(r"(?i)\((?:chosen|selected)\)", part[0])]
    own = chosen or [part for part in below if not _NO_DECISION.match(part[0])]
    points = [
        _cut(f"{heading}: {'; '.join(said)}".replace(":; ", ": ").replace(".; ", ". "))
        for heading, said in own
        if said
    ]
    return [*lead[:1], *points[:6], *(["…"] if points[6:] else [])] if points else lead


def _first_paragraph(text: str) -> list[str]:
    """The first paragraph and, if it only leads up to a list, the items of that list."""
    text = re.sub(r"\n\s*\n(?= {2,}[^\s*+-])", " ", text)
    blocks = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+]|\d+[.)])\s)", text.strip())
    points = [" ".join(block.lstrip("> ").split()) for block in blocks if block.strip()]
    taken = points[:1]
    for point in points[1:] if taken and not re.search(r"[.!?。][\"')*]*$", taken[0]) else ():
        if not re.match(r"(?:[-*+]|\d+[.)])\s", point) and (len(taken) > 1 or taken[0][-1] != ":"):
            break
        taken.append(point)
    taken = [re.sub(r"^(?:[-*+]|\d+[.)])\s+", "", point) for point in taken]
    is_cut = taken[6:] or (taken and taken[-1].endswith(":"))
    return [*map(_cut, taken[:6]), *(["…"] if is_cut else [])]


def _cut(text: str) -> str:
    if len(text) <= _LONGEST_OPENING:
        return text
    return (
        text[: text.rfind(". ", _LONGEST_OPENING // 4, _LONGEST_OPENING) + 1 or _LONGEST_OPENING]
        + " …"
    )


def _plain_title(written: str) -> str:
    return _NUMBERING.sub("", _LINK.sub(r"\1", written).strip("\"' "))


def foreign_record(document: Document) -> DecisionRecord:
    """A record in another markup than Markdown.

    Only its first line of words is read, as its title.
    """
    written = (line for line in document.lines if not re.match(r"\s*(?::|\.\.|//|\[|<|\W*$)", line))
    title = re.sub(r"(?i)^(?:#\+title:|[=#*\s]+)", "", next(written, "")).strip()
    return DecisionRecord(_plain_title(title), "", None, "", None, [], [])


def read_record(document: Document) -> DecisionRecord:
    lines, headings = _visible_lines(document), read_structure(document).headings
    titles = [
        *(heading.text for heading in headings[:1] if heading.level == 1),
        *_values(lines, headings, "title"),
    ]
    written = next(filter(None, _values(lines, headings, "stat(?:us|ut|[eo])")), "").strip("\"' |")
    marked = re.search(
        r"^\W*?[\[(]([a-zA-Z ]+)[\])]|[\[(]([a-zA-Z ]+)[\])]$", titles[0] if titles else ""
    )
    written = written or (
        marked[0] if marked and _status_of(marked[0].strip("[]()")) else ""
    ).strip("[]()")
    dated = "\n".join(_values(lines, headings, "date|decided(?: on)?|decision date"))
    dated = dated or "\n".join(_values(lines, headings, "created"))
    dated = re.sub(r"(\d{4})-([A-Za-z]{3,9})-(\d\d?)", r"\3 \2 \1", dated)
    days = [parse_loosely(written_day) for written_day in re.findall(DATE_LIKE, dated)[:1]]
    decision = next(
        (heading for heading in headings[1:] if _DECISION.match(heading_key(heading.text))), None
    )
    return DecisionRecord(
        _plain_title(titles[0]) if titles else "",
        written,
        _status_of(written),
        dated if days else "",
        days[0] if days else None,
        _opening(lines[decision.body : decision.stop]) if decision else [],
        _claims(lines, headings, written),
    )
