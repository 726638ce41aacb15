"""Merging two BRIEFs claim by claim, without a conflict.

git does not show a driver the merged LOG. A line too few is only information, while a line that is
no longer true is a warning, so a line that is in doubt is left out.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import date

from worklog_lsp.text import words
from worklog_lsp.text.blocks import CONFLICT_MARKER, scan_blocks
from worklog_lsp.text.document import Document, Edit
from worklog_lsp.text.merging import Merged, pick, saved_like, united
from worklog_lsp.text.pairing import are_alike
from worklog_lsp.text.patterns import lazy_pattern

from ...common.ignores import IGNORE_COMMENT
from ..model.brief import (
    CONSTRAINTS,
    DEAD_ENDS,
    NO_ENTRIES,
    RECENT,
    RECENT_DAYS,
    SECTIONS,
    Section,
    read_brief,
)

_MORE = lazy_pattern(r"[\s*_(-]*+(?:…|\.{3}|\+)\s*+(?:and\s)?(\d{1,9})\s+more\b")
_COMMENT = lazy_pattern(r"<!--(?!\s*worklog-ignore)(?:(?!<!--).)*?-->")
_HEADER, _OTHER_SECTIONS = "header", "other sections"


@dataclass(frozen=True)
class _Line:
    """A dated claim in one of the four sections."""

    section: Section
    day: date
    label: str
    text: str
    #: As it stands in the file, with the ignore comments above it.
    written: str

    @property
    def home(self) -> Section:
        """The section that lists it once it is no longer recent, as far as the line tells."""
        homes = (section for section in SECTIONS[1:] if self.label in section.types)
        return next(homes, RECENT) if self.section is RECENT else self.section

    def is_among(self, lines: Iterable["_Line"]) -> bool:
        return any(self._restates(other) or other._restates(self) for other in lines)

    def _restates(self, other: "_Line") -> bool:
        # Among the dead ends, a reason follows the headline.
        adds_reason = self.section is DEAD_ENDS and other.section is RECENT
        return self.day == other.day and (
            self.text == other.text or (adds_reason and self.text.startswith(f"{other.text}: "))
        )

    def resembles(self, other: "_Line") -> bool:
        return self.day == other.day and are_alike(words.terms(self.text), words.terms(other.text))


class _Version:
    """One of the three BRIEFs, taken apart."""

    def __init__(self, document: Document, through: date | None) -> None:
        self.through = read_brief(document).through
        self.lines: list[_Line] = []
        #: The count in each section's "…3 more".
        self.more: dict[Section, int] = defaultdict(int)
        #: All else, by where it stands. A comment or a fence is one text.
        self.rest: dict[Section | str, list[str]] = defaultdict(list)
        self.headings = {section: f"## {section.title}" for section in SECTIONS}
        self._read(_dated(document, through))

    def _read(self, document: Document) -> None:
        brief, blocks = read_brief(document), scan_blocks(document)
        headings = {heading.line: (heading, section) for heading, section in brief.sections}
        claims = {claim.line: claim for claim in brief.claims}
        stops = dict([*blocks.comments, *blocks.fences])
        stops |= {claim.line: claim.stop for claim in brief.claims}
        place: Section | str = _HEADER
        number = 0
        while number < document.line_count:
            stop, claim = max(stops.get(number, 0), number + 1), claims.get(number)
            text = "\n".join(document.lines[number:stop])
            if number in headings:
                heading, section = headings[number]
                place = section or _OTHER_SECTIONS
                if section:
                    self.headings[section], stop = f"## {heading.text}", heading.body
                else:
                    self.rest[place].append(text)
            elif claim and claim.section and claim.day:
                written = "\n".join([*_pop_ignores(self.rest[place]), text])
                said = " ".join(claim.text.split())
                self.lines.append(_Line(claim.section, claim.day, claim.label, said, written))
            elif isinstance(place, Section) and not claim and (more := _MORE.match(text)):
                self.more[place] = int(more[1])
            elif not CONFLICT_MARKER.match(text):
                self.rest[place].append(text)
            number = stop

    def under(self, section: Section) -> list[_Line]:
        return [line for line in self.lines if line.section is section]

    def total(self, section: Section) -> int:
        return _count(self.lines, section) + self.more[section]


def _dated(document: Document, through: date | None) -> Document:
    """With one date in all three headers, they merge like any other text."""
    brief = read_brief(document)
    if through and brief.through_span:
        return document.apply([Edit(brief.through_span, str(through))])
    if through and brief.says_empty:
        empty = rf"(?i)\(?{NO_ENTRIES}\)?"
        return Document.of(re.sub(empty, f"through {through}", document.text, count=1))
    return document


def _pop_ignores(above: list[str]) -> list[str]:
    """Take the comments that switch off a rule for the next line, since they move with it."""
    taken: list[str] = []
    while above and (ignore := IGNORE_COMMENT.match(above[-1])) and not ignore[1]:
        taken.insert(0, above.pop())
    return taken


def _count(lines: list[_Line], section: Section) -> int:
    """How many entries of a section the lines show. Recent does not repeat a constraint."""
    return sum((line.home if section is CONSTRAINTS else line.section) is section for line in lines)


def _may_have_been_past_the_cap(line: _Line, side: _Version, base: _Version) -> bool:
    """Whether it may have been beyond the base's cap, where the other side could retire it."""
    shown, own = base.under(line.home), side.under(line.section)
    if not base.more[line.home] and len(shown) < line.home.cap:
        return False
    oldest = min((line.day for line in shown), default=date.max)
    # The newest come first, so what stands above a line of the base was not cut off below it.
    below = own[own.index(line) + 1 :]
    return line.day <= oldest and not any(other.is_among(base.lines) for other in below)


def _rewords_a_retired_line(line: _Line, side: _Version, other: _Version, base: _Version) -> bool:
    own = side.under(line.section)
    is_old = (base.through and line.day < base.through) or any(
        other.is_among(base.lines) for other in own[: own.index(line)]
    )
    return bool(is_old) and any(
        line.resembles(old) and not old.is_among([*side.lines, *other.lines]) for old in base.lines
    )


def _standing(side: _Version, other: _Version, base: _Version) -> tuple[list[_Line], list[str]]:
    """A side's lines that still hold, and comments that keep its own words from the others."""
    lines, comments = [], []
    for line in side.lines:
        if line.is_among(other.lines):
            lines.append(line)
        elif line.is_among(base.lines):
            continue
        elif _rewords_a_retired_line(line, side, other, base):
            text = line.text.replace("-->", "->")
            comments.append(f"<!-- Retired on another branch: {line.day} — {text} -->")
        elif not _may_have_been_past_the_cap(line, side, base):
            lines.append(line)
    return lines, comments


def _listed(
    section: Section, base: _Version, ours: list[_Line], theirs: list[_Line]
) -> list[_Line]:
    """Newest first. In the LOG their new entries follow ours, so here they come before."""
    ours, theirs = ([x for x in side if x.section is section] for side in (ours, theirs))
    old = base.under(section)
    lines = [line for line in theirs if not line.is_among(ours)]
    for line in ours:
        twins = (other for other in theirs if line.is_among([other]))
        lines.append(next(twins, line) if line in old else line)
    # What one side took out of this section goes, also if it has put other words in its place.
    lines = [x for x in lines if not x.is_among(old) or (x.is_among(ours) and x.is_among(theirs))]
    return sorted(lines, key=lambda x: (x.day, not x.is_among(base.lines)), reverse=True)


def _as_constraint(line: _Line) -> _Line:
    unlabelled = re.sub(
        rf"(?i)(?<![*_`])[*_`]*{line.label}[*_`]*\s*[:：][*_]*\s*", "", line.written, count=1
    )
    return replace(line, section=CONSTRAINTS, label="", written=unlabelled)


def _layout(listed: dict[Section, list[_Line]], newest: date) -> dict[Section, list[_Line]]:
    """Each section's lines, before the caps of those below Recent are applied."""
    fresh = [line for line in listed[RECENT] if (newest - line.day).days <= RECENT_DAYS]
    recent = fresh[: RECENT.cap]
    aged = [
        _as_constraint(line)
        for line in listed[RECENT][len(recent) :]
        if line.home is CONSTRAINTS and not line.is_among(listed[CONSTRAINTS])
    ]
    constraints = [line for line in [*aged, *listed[CONSTRAINTS]] if not line.is_among(recent)]
    constraints.sort(key=lambda line: line.day, reverse=True)
    return listed | {RECENT: recent, CONSTRAINTS: constraints}


def _paragraph(texts: Iterable[str]) -> list[str]:
    text = "\n".join(texts).strip("\n")
    return [text] if text.strip() else []


def merge_briefs(base: Document, ours: Document, theirs: Document) -> Merged:
    days = [day for side in (ours, theirs) if (day := read_brief(side).through)]
    # The earlier date promises less, so whatever is missing only lags.
    old, left, right = (
        _Version(document, min(days, default=None)) for document in (base, ours, theirs)
    )
    our_lines, our_comments = _standing(left, right, old)
    their_lines, their_comments = _standing(right, left, old)
    listed = {section: _listed(section, old, our_lines, their_lines) for section in SECTIONS}
    layout = _layout(listed, max(days, default=date.min))
    shown = [line for section, lines in layout.items() for line in lines[: section.cap]]

    def rest(place: Section | str) -> list[str]:
        return _paragraph(united(old.rest[place], left.rest[place], right.rest[place]))

    body: list[str] = []
    for section in SECTIONS:
        if lines := [line.written for line in shown if line.section is section]:
            total = left.total(section) + right.total(section) - old.total(section)
            more = max(total - _count(shown, section), len(layout[section]) - section.cap)
            lines += ["", section.overflow.format(more)] if more > 0 and section.overflow else []
            heading = pick(*(version.headings[section] for version in (old, left, right)))
            body += [heading, "\n".join(lines)]
        body += rest(section)
    known = "\n".join([base.text, *body])
    remarks = (c for line in [*left.lines, *right.lines] for c in _COMMENT.findall(line.written))
    comments = dict.fromkeys([*our_comments, *their_comments, *remarks])
    kept = _paragraph(comment for comment in comments if comment not in known)
    text = "\n\n".join([*rest(_HEADER), *kept, *body, *rest(_OTHER_SECTIONS)])
    return Merged(saved_like(text.split("\n"), base, ours, theirs))
