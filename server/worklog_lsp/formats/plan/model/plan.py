"""Reading a plan: its front matter, its prose, its steps and the files that it names."""

import re
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.dates import parse_loosely
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.markdown import (
    Heading,
    ListItem,
    Structure,
    code_spans,
    front_matter,
    heading_key,
    joined,
    read_structure,
    without_code,
)
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

COMPLETED = "completed"
VALUES = {
    "status": ("todo", "in-progress", COMPLETED),
    "type": ("feature", "fix", "refactor", "docs", "chore"),
}
_MEANS_COMPLETED = lazy_pattern(r"(?i)\W*(?:completed?|done|implemented|shipped|finished)\W*")
_MEANS_GIVEN_UP = lazy_pattern(r"(?i)\W*(?:cancell?ed|abandoned|rejected|dropped|won.?t)\b")
_STATUS_IN_TEXT = lazy_pattern(r"(?i)[\s>*_-]*+(status|state)[*_]*+\s*+:[\s*_]*+(\S.*?)[\s*_]*$")
CREATED, MODIFIED = "Created", "Modified"

_FIELD = lazy_pattern(r"([\w-]++)\s*+:\s*+[\"'“]?(.*?)[\"'”]?(?:$|(?<!\s)\s++(?:#.*)?$)")
_STEPS = lazy_pattern(r"(?:implementation )?steps\b|implementation(?: plan)?$|tasks$")
_FILES = lazy_pattern(r"(?:\w+ )?files\b")
_LABEL = lazy_pattern(r"(?:\s[-–—])?(?:(?<!\s)\s++)?[*_]{0,2}\b(Why|Verify)[*_]{0,2}:[*_]{0,2}\s*")
DEFINITION = lazy_pattern(r" {0,3}(\[[^\]^][^\]]*\]):\s+(\S+)")
_NO_PROSE = lazy_pattern(r"\s*(?:```|~~~|\||#{1,6}\s|>)")
_CHECKBOX = lazy_pattern(r"^\[[ xX]\]\s*")
_BOX = lazy_pattern(r"\s*(?:[-*+]|\d+[.)])\s+\[([ xX~/-])\](?:\s|$)")
_PLAN_LABEL = lazy_pattern(
    r"(?i)^(?:implementation )?plan\s*(?:[:–—]\s*|-\s+|$)"
    r"|(?:(?<!\s)\s++)?(?:[:–—-]\s*+)?implementation plan$"
)
_SECTION_NAME = lazy_pattern(
    r"(?:context|overview|summary|objective|goal|background|problem|steps)$"
)
_LISTED_FILE = lazy_pattern(
    r"[*_]*(?:`([^`]+)`|\[([^\]]+)\]\([^)]*\)|([^\s*]+))[*_]*\s*(?:\((\w+)[^)]*\))?\s*(?:--|[-–—:])?\s*(.*)"
)


class Field(NamedTuple):
    value: str
    span: Span


class Step(NamedTuple):
    line: int
    stop: int
    text: str
    why: str
    #: `text`, going on through its code blocks, tables and headings.
    whole: str
    #: Its heading, if it has one.
    title: str


class Token(NamedTuple):
    """Something in backticks, or in a list of files, that may be a path."""

    text: str
    #: It stands in a list of files or in a step, and so the plan meant to change it.
    is_planned: bool = False
    is_listed: bool = False
    intent: str = ""
    note: str = ""
    #: The folder that its step names before it.
    folder: str = ""


class Plan(NamedTuple):
    fields: dict[str, Field]
    title: str
    sections: list[Heading]
    steps: list[Step]
    tokens: list[Token]

    def value(self, key: str) -> str:
        return self.fields[key].value if key in self.fields else ""

    def day(self, key: str) -> date | None:
        return parse_loosely(self.value(key))

    @property
    def created(self) -> date | None:
        return self.day("created") or self.day("date")

    def section(self, *names: str) -> Heading | None:
        """The first of these that the plan has. Its heading may go on after the name."""
        keyed = [(heading_key(section.text), section) for section in self.sections]
        return next(
            (h for name in names for key, h in keyed if re.match(rf"(?:\d+ )?{name}s?\b", key)),
            None,
        )


def read_fields(document: Document) -> dict[str, Field]:
    """Front matter as `key: value` lines, because real front matter is not always YAML."""
    block = front_matter(document)
    fields: dict[str, Field] = {}
    for number in range(1, block.stop - 1) if block else ():
        if found := _FIELD.match(document.lines[number][:2000]):
            fields.setdefault(found[1].lower(), Field(found[2], Span.on(number, *found.span(2))))
    return fields


class Status(NamedTuple):
    #: As in `state: DONE`.
    written: str
    value: str
    span: Span

    @property
    def is_completed(self) -> bool:
        return _MEANS_COMPLETED.fullmatch(self.value) is not None

    @property
    def is_given_up(self) -> bool:
        return _MEANS_GIVEN_UP.match(self.value) is not None


def read_status(document: Document) -> Status | None:
    """From the front matter, or else from a line above the plan's first section."""
    fields = read_fields(document)
    for value, span in (fields[key] for key in ("status", "state") if key in fields):
        return Status(document.lines[span.line].strip(), value, span)
    block, hidden = front_matter(document), scan_blocks(document).hidden
    for number in range(block.stop if block else 0, len(document.lines))[:20]:
        line = document.lines[number][:200]
        if line.startswith("##"):
            break
        if number not in hidden and (found := _STATUS_IN_TEXT.match(line)):
            return Status(line.strip(), found[2], Span.on(number, *found.span(2)))
    return None


def boxes(document: Document) -> dict[int, bool]:
    """The line of each checkbox, and whether it is ticked."""
    found = {
        n: box[1] in "xX" for n, line in enumerate(document.lines) if (box := _BOX.match(line))
    }
    hidden = scan_blocks(document).hidden if found else ()
    return {line: is_ticked for line, is_ticked in found.items() if line not in hidden}


def _title(headings: list[Heading]) -> Heading | None:
    """Only the first heading can be the title, and not if it opens a section."""
    if not headings or _SECTION_NAME.match(heading_key(headings[0].text)):
        return None
    return headings[0] if headings[0].level == 1 or _PLAN_LABEL.search(headings[0].text) else None


@memoized
def read_plan(document: Document) -> Plan:
    structure = read_structure(document)
    title = _title([*structure.headings])
    others = [heading for heading in structure.headings if heading is not title]
    top = min((heading.level for heading in others), default=0)
    sections = [heading for heading in others if heading.level == top]
    steps = [*_steps(document, structure, sections)]
    fields = read_fields(document)
    stated = fields["title"].value.strip("|>-") if "title" in fields else ""
    name = _PLAN_LABEL.sub("", stated or (title.text if title else ""))
    tokens = [*_listed_files(structure), *_backticked(document, structure, steps)]
    return Plan(fields, name, sections, steps, tokens)


def _labelled(text: str) -> dict[str, str]:
    """What follows `Why:` and `Verify:`, and under "" what comes before them."""
    labels = [*_LABEL.finditer(without_code(text).replace("__", "xx"))]
    ends = [*(label.start() for label in labels), len(text)]
    parts = zip(labels, ends[1:], strict=True)
    return {"": text[: ends[0]].strip(" -")} | {
        label[1]: text[label.end() : end].strip(" -") for label, end in parts
    }


def _step(document: Document, line: int, body: range, title: str = "") -> Step:
    lead = f"**{title}** " if title else ""
    structure = read_structure(document)
    blocks = (n for n in body if n != line and _NO_PROSE.match(document.lines[n]))
    cut = next(blocks, body.stop)
    parts = whole = _labelled(lead + _prose(document, structure, body.start, cut))
    if cut < body.stop:
        whole = _labelled(lead + _prose(document, structure, body.start, body.stop))
    return Step(line, body.stop, parts[""], parts.get("Why", ""), whole[""], title)


def _prose(document: Document, structure: Structure, start: int, stop: int) -> str:
    markers = {item.line: item.column for item in structure.items_in(start, stop)}
    lines: list[str] = []
    for number in range(start, stop):
        text = _CHECKBOX.sub("", document.lines[number][markers.get(number, 0) :].strip())
        if number in structure.hidden or not text or DEFINITION.match(text):
            continue
        # On one line, only punctuation can keep the items of a list apart.
        is_open = lines and not re.search(r"[.:;,!?。][*_)]*$", lines[-1])
        if is_open and number in markers and not _LABEL.match(text):
            lines[-1] += ";"
        lines.append(text)
    return joined(lines)


def _steps(document: Document, structure: Structure, sections: list[Heading]) -> Iterator[Step]:
    for section in sections:
        if not _STEPS.match(re.sub(r"^\d+ ", "", heading_key(section.text))):
            continue
        inner = [h for h in structure.headings if section.line < h.line < section.stop]
        numbered = [h for h in inner if re.match(r"(?i)(?:step|task)\s*\d|\d+[.):]", h.text)]
        for heading in numbered:
            lead = re.sub(r"(?i)^(?:step|task)?\s*+\d++\W*\s", "", heading.text)
            yield _step(document, heading.line, range(heading.body, heading.stop), lead)
        for item in () if numbered else structure.items_in(section.line, section.stop):
            if not item.depth:
                yield _step(document, item.line, range(item.line, item.stop))


def _intent(text: str) -> str:
    if re.search(r"\b(create|created|new|add|added)\b", text, re.IGNORECASE):
        return CREATED
    return MODIFIED if re.search(r"\b(modif|chang|updat|edit)", text, re.IGNORECASE) else ""


def _listed_file(item: ListItem, heading: Heading) -> Token | None:
    found = _LISTED_FILE.match(_CHECKBOX.sub("", item.text))
    if found is None:
        return None
    intent = _intent(found[4] or "") or _intent(heading.text)
    return Token(
        (found[1] or found[2] or found[3]).strip("`").rstrip(":,"), True, True, intent, found[5]
    )


def _listed_files(structure: Structure) -> Iterator[Token]:
    for heading in structure.headings:
        if heading.level > 1 and _FILES.match(heading_key(heading.text)):
            for item in structure.items_in(heading.line, heading.stop):
                if token := _listed_file(item, structure.heading_above(item.line) or heading):
                    yield token


def _backticked(document: Document, structure: Structure, steps: list[Step]) -> Iterator[Token]:
    for step in steps:
        folder = ""
        for span in code_spans(step.whole):
            yield Token(span[2].strip(), is_planned=True, folder=folder)
            folder = span[2] if span[2].endswith("/") else folder
    for number, line in enumerate(document.lines):
        if "`" in line and number not in structure.hidden:
            yield from (Token(span[2].strip()) for span in code_spans(line))
