"""Reading one LOG entry. That needs only its own lines, so the result is cached across edits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cached_property, lru_cache
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from worklog_lsp.formats.history.model.code import NamedCode, may_name_code, read_code, read_sample
from worklog_lsp.text import words
from worklog_lsp.text.blocks import (
    CONFLICT_MARKER,
    MAX_LINE_LENGTH,
    MERGE_MARK,
    Blocks,
    scan_blocks,
)
from worklog_lsp.text.dates import DATE_LIKE, parse_loosely
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.markdown import code_spans, without_code
from worklog_lsp.text.normalizing import (
    ESCAPE,
    RULE_LINE,
    headline_key,
    normalized_heading,
    normalized_lines,
    unwrapped,
)
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.redactions import REDACTION, is_redaction
from worklog_lsp.text.secrets import lines_without_secrets

from ...common.ignores import IGNORE_COMMENT
from .answers import answers_a_question, may_answer
from .heading import TYPES, read_heading, split_tag

SUPERSEDES = lazy_pattern(
    rf"\s*+(?:[-*+]\s++(?=\**supersedes\W{{0,6}}\d))?[*_]*+supersedes[*_]*+\s*+"
    rf"(?:[:：][*_]*+|(?=\d{{4}}))\s*+(?P<date>{DATE_LIKE})?"
    rf"(?:\s*+\|\s*+`?\w+`?\s*+(?=\|))?(?:\s*+[|:,–—-](?=\s|$))?\s*+",
    re.IGNORECASE,
)
#: In an entry that is the one which it supersedes, with changes.
AMENDED = "<!-- amended -->"
#: In an entry whose words are quoted from a commit or a decision record.
IMPORTED = "<!-- imported -->"
ARROW = lazy_pattern(r"\s*(?:→|->)")
_BULLET = lazy_pattern(r"\s*+(?:[-*+•]|\d{1,3}[.)])\s++")
_PATH = lazy_pattern(
    r"(?:^|[,、])\s*+(?:(`++)(?P<code>.{1,1000}?)(?<!`)\1|(?P<bare>[^\s,、`]++))"
    r"\s*+(?P<remark>\([^)]{0,1000}+\))?\s*+(?=[,、]|$)"
)
_PLACE_IN_FILE = lazy_pattern(r"(\.\w++)(?::[\w:.()-]{0,200}+|#[\w-]*+)$|:\d[\d:-]{0,200}+$")
_LIKE_A_PATH = lazy_pattern(r"/|\.[^\W\d]")


class Reference(NamedTuple):
    """A `supersedes:` line. Its spans count lines from the entry's heading."""

    span: Span
    date_span: Span | None
    date_text: str
    day: date | None
    headline: str
    identity: str
    terms: frozenset[str]

    @property
    def is_misspelt(self) -> bool:
        return self.date_text not in ("", str(self.day))

    def without_paths(self) -> "Reference | None":
        """A formatter that rewraps prose joins the `→` line to this one."""
        headline, _, rest = self.headline.rpartition(" → ")
        if not headline or not _PATH.match(rest) or not _LIKE_A_PATH.search(rest):
            return None
        identity, terms = identity_of(self.day, headline), identifying_terms(headline)
        return self._replace(headline=headline, identity=identity, terms=terms)


class FilePath(NamedTuple):
    span: Span
    path: str
    #: The writer added a note such as `(removed)`.
    annotated: bool
    #: The path without a line number or an anchor.
    file: str


@lru_cache(maxsize=4096)
def plain_path(written: str) -> str:
    """`./src\\a.py:12` is `src/a.py`, and `src/**` is `src`."""
    name = _PLACE_IN_FILE.sub(r"\1", unicodedata.normalize("NFC", written.strip()))
    parts = name.replace("\\", "/").split("/")
    while parts and parts[-1] in ("", "*", "**"):
        parts.pop()
    return "/".join(part for part in parts if part not in ("", "."))


@lru_cache(maxsize=512)
def identity_of(day: date | str | None, headline: str) -> str:
    return f"{day}|{headline_key(headline)}"


def without_marks(lines: Iterable[str]) -> list[str]:
    return [line for line in lines if not MERGE_MARK.fullmatch(line)]


def _says_nothing(line: str) -> bool:
    if not line.strip():
        return True
    return bool(RULE_LINE.match(line) or IGNORE_COMMENT.match(line) or CONFLICT_MARKER.match(line))


class EntryText:
    references: tuple[Reference, ...] = ()
    #: The dates of the questions that a bullet says it answers.
    answers: tuple[date, ...] = ()
    #: The line at which a second entry seems to begin.
    fused_at = 0
    code = NamedCode()

    def __init__(self, lines: tuple[str, ...]) -> None:
        self.lines = lines
        self.heading = heading = read_heading(lines[0][:MAX_LINE_LENGTH])
        self.day = heading.day
        day = str(heading.day)
        self.identity = identity_of(day, heading.headline)
        is_plain = not heading.faults and heading.type in TYPES and heading.date_text == day
        # Most entries are bullets and a last `→` line, of which a check needs nothing.
        body, marks = "\n".join(lines[1:]), []
        if "<!--" in body:
            marks, body = MERGE_MARK.findall(body), MERGE_MARK.sub("", body)
        body = body.rstrip()
        above_last, lower_case = body[: max(body.rfind("\n"), 0)], body.lower()
        if "→" in above_last or "->" in above_last or "upersedes" in lower_case or may_answer(body):
            self._read_body()
        if marks and marks[0] != marks[-1]:
            self.fused_at = self.fused_at or self._foreign_line(marks[0])
        #: Some rule about the entry's own form has something to say.
        self.irregular = bool(
            not is_plain or self.fused_at or any(map(attrgetter("is_misspelt"), self.references))
        )
        self.traits: tuple[str, ...] = ("failure",) if heading.type == "failure" else ()
        if any(traits := (self.irregular, self.references, self.answers, heading.promoted)):
            self.traits += (
                *compress(("irregular", "superseding", "answering", "promoted"), traits),
            )

        if may_name_code(lower_case) and (found := [*filter(None, self._named_code())]):
            self.code = NamedCode(*(sum(column, ()) for column in zip(*found, strict=True)))
            self.traits += ("naming code",)

    @property
    def is_imported(self) -> bool:
        return IMPORTED in map(str.strip, self.lines)

    def _named_code(self) -> Iterator[NamedCode | None]:
        yield from map(read_code, self.bullets)
        yield from (read_sample(self.lines[start:stop]) for start, stop in self.scan().fences)

    def _foreign_line(self, own_mark: str) -> int:
        """The first line of text between the entry's own last mark and another entry's."""
        found = {n: m[1] for n, line in enumerate(self.lines) if (m := MERGE_MARK.fullmatch(line))}
        end = max((n for n in found if found[n] == own_mark), default=len(self.lines))
        return next((n for n, _ in self.prose() if end < n < max(found)), 0)

    @cached_property
    def unmarked(self) -> tuple[str, ...]:
        """Its lines, with a blank one for each merge mark."""
        return tuple("" if MERGE_MARK.fullmatch(line) else line for line in self.lines)

    def scan(self) -> Blocks:
        return scan_blocks(Document([*self.lines], []))

    def prose(self) -> Iterator[tuple[int, str]]:
        """The lines below the heading that are not blank, code or comment."""
        lines = self.unmarked
        whole = "".join(lines)
        hidden: set[int] | tuple[()] = ()
        if "```" in whole or "<" in whole or "~~~" in whole or len(whole) > MAX_LINE_LENGTH:
            hidden = self.scan().hidden
        for number in range(1, len(lines)):
            if lines[number] and number not in hidden and not lines[number].isspace():
                yield number, lines[number]

    def _read_body(self) -> None:
        has_arrow = False
        for number, line in self.prose():
            found = SUPERSEDES.match(line) if "upersedes" in line[:40].lower() else None
            # Indented and with no date, it is a bullet that happens to wrap at that word.
            if found and (found["date"] or not line[0].isspace()):
                self.references += (_reference(number, found),)
            elif _is_arrow_line(line):
                self.fused_at, has_arrow = self.fused_at or (number if has_arrow else 0), True
            else:
                if has_arrow and not self.fused_at and _BULLET.match(line):
                    self.fused_at = 0 if RULE_LINE.match(line) else number
                if "20" in line and answers_a_question(line) and not self.is_imported:
                    days = map(parse_loosely, re.findall(DATE_LIKE, line))
                    self.answers += tuple(day for day in days if day)

    @cached_property
    def arrow_lines(self) -> tuple[int, ...]:
        return tuple(number for number, line in self.prose() if _is_arrow_line(line))

    def _footer_lines(self) -> set[int]:
        return {*self.arrow_lines, *(reference.span.line for reference in self.references)}

    def _body(self) -> Iterator[tuple[int, str]]:
        taken = self._footer_lines()
        for number, line in self.prose():
            if (
                number not in taken
                and not RULE_LINE.match(line)
                and not CONFLICT_MARKER.match(line)
            ):
                yield number, line

    @cached_property
    def bullets(self) -> tuple[str, ...]:
        """Each bullet on one line. A paragraph counts as one."""
        found: list[str] = []
        previous = -1
        for number, line in self._body():
            if bullet := _BULLET.match(line):
                found.append(line[bullet.end() :].strip())
            elif previous == number - 1:
                found[-1] += " " + line.strip()
            else:
                found.append(line.strip())
            previous = number
        return tuple(filter(None, found))

    @property
    def reasons(self) -> list[str]:
        """The bullets that are prose."""
        return [bullet for bullet in self.bullets if not any(self.code) or not read_code(bullet)]

    @property
    def own_lines(self) -> list[str]:
        """The body as written, without its `supersedes:` and `→` lines."""
        taken = self._footer_lines()
        kept = (self.lines[n] for n in range(1, self.length) if n not in taken)
        body = "\n".join(without_marks(kept)).strip("\n")
        return body.split("\n") if body else []

    @property
    def code_lines(self) -> list[str]:
        fences = self.scan().fences
        lines = (line.strip() for start, stop in fences for line in self.lines[start + 1 : stop])
        return [line for line in lines if line.strip("`~")]

    @cached_property
    def style_faults(self) -> tuple[tuple[Span, str], ...]:
        found = []
        in_block = set()
        for number, line in [(0, self.lines[0]), *self._body()]:
            begins_block = number and number - 1 not in in_block and not line[0].isspace()
            if begins_block and not _BULLET.match(line):
                found.append((Span.on(number, 0, len(line.rstrip())), "paragraph"))
            elif (dash := line.find("—")) >= 0 and (number or dash >= self.heading.headline_start):
                found.append((Span.on(number, dash, dash + 1), "dash"))
            if number:
                in_block.add(number)
        return tuple(found)

    @cached_property
    def paths(self) -> tuple[FilePath, ...]:
        return tuple(path for n in self.arrow_lines for path in _paths_in(n, self.lines[n]))

    @cached_property
    def arrow_names(self) -> frozenset[str]:
        """The files and folders of its `→` lines, as git would spell them."""
        names, goes_on = [written.path for written in self.paths], False
        # A LOG cannot be corrected, so paths count however loosely such a line is written.
        for _, line in self.prose():
            if arrow := ARROW.match(line) or goes_on:
                bare = re.sub(r"\]\([^)]*\)", " ", ESCAPE.sub(r"\1", without_code(line)))
                loose = (word.rstrip(".:") for word in re.findall(r"[^\s,;、→>()\[\]]+", bare))
                names += filter(_LIKE_A_PATH.search, loose)
            goes_on = bool(arrow) and line.rstrip().endswith(",")
        return frozenset(filter(None, map(plain_path, names)))

    @cached_property
    def code_names(self) -> frozenset[str]:
        """What its code spans would name, if they are paths."""
        lines = [self.heading.headline, *(line for _, line in self._body())]
        spans = (span[2] for line in lines if "`" in line for span in code_spans(line))
        return frozenset(filter(None, map(plain_path, spans)))

    @cached_property
    def outline_name(self) -> str:
        return f"{self.day or 'undated'} {self.heading.headline}".strip()

    @cached_property
    def headline_terms(self) -> frozenset[str]:
        return identifying_terms(self.heading.headline)

    @cached_property
    def numbered_body(self) -> list[tuple[int, str]]:
        body = ["", *("" if _says_nothing(line) else line for line in self.unmarked[1:])]
        return [(number, line) for number, line in enumerate(normalized_lines(body)) if line]

    @cached_property
    def normalized_body(self) -> tuple[str, ...]:
        return tuple(text for _, text in self.numbered_body)

    @property
    def normalized_heading(self) -> str:
        day, heading = self.day or self.heading.date_text, self.heading
        return f"{day}|{heading.type}|{normalized_heading(heading.headline)}"

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two texts of which neither is an edit of the other."""
        return self.normalized_heading + "\n" + unwrapped(self.normalized_body)

    @property
    def redactions(self) -> int:
        return sum(len(REDACTION.findall(line)) for line in self.lines)

    def redacts(self, old: "EntryText") -> bool:
        """Whether this is the old text with some words taken out."""

        def lines(text: EntryText) -> list[str]:
            return [text.normalized_heading, *(unwrapped([line]) for line in text.normalized_body)]

        # A private key is one secret, however many lines it has.
        covered = EntryText((*lines_without_secrets(old.lines),))
        return (self.day, self.heading.type) == (old.day, old.heading.type) and (
            covered.fingerprint == self.fingerprint
            or any(is_redaction(lines(text), lines(self)) for text in (old, covered))
        )

    @cached_property
    def length(self) -> int:
        """Its lines, without the blank lines and the next entry's ignore comments at the end."""
        kept = (n for n in range(len(self.lines), 1, -1) if not _says_nothing(self.lines[n - 1]))
        return next(kept, 1)


def identifying_terms(headline: str) -> frozenset[str]:
    return frozenset(words.terms(headline)) or words.all_words(headline)


def _reference(number: int, found: re.Match[str]) -> Reference:
    line = found.string
    headline, _ = split_tag(line[found.end() :])
    day = parse_loosely(found["date"]) if found["date"] else None
    return Reference(
        Span.on(number, line.lower().find("supersedes"), len(line.rstrip())),
        Span.on(number, *found.span("date")) if found["date"] else None,
        found["date"] or "",
        day,
        headline,
        identity_of(day, headline),
        identifying_terms(headline),
    )


def _is_arrow_line(line: str) -> bool:
    """A line that starts with `→` and names no file is prose."""
    arrow = ARROW.match(line)
    if not arrow or not _PATH.search(line[arrow.end() :]):
        return False
    # Indented, it may be a bullet that wraps, as in "from v1 → v2".
    return not line[0].isspace() or bool(_LIKE_A_PATH.search(line))


def _paths_in(number: int, line: str) -> Iterator[FilePath]:
    if arrow := ARROW.match(line):
        start = arrow.end()
        for found in _PATH.finditer(line[start:]):
            group = "code" if found["code"] else "bare"
            span = Span.on(number, start + found.start(group), start + found.end(group))
            name = found["code"].strip() if found["code"] else ESCAPE.sub(r"\1", found["bare"])
            yield FilePath(span, name, bool(found["remark"]), _PLACE_IN_FILE.sub(r"\1", name))
