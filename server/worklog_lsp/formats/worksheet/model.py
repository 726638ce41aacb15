"""Reading a worksheet. Real ones are loose, so almost any shape is fine."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from worklog_lsp.text.blocks import Block
from worklog_lsp.text.document import Document, Span
from worklog_lsp.text.markdown import Heading, Structure, heading_key, joined, read_structure
from worklog_lsp.text.memo import memoized
from worklog_lsp.text.patterns import lazy_pattern

TASK, HUMAN, TODOS, PROGRESS = "Task", "Human notes", "Todos", "Progress"
FINDINGS, DECISIONS, QUESTIONS = "Findings", "Decisions", "Questions / Next steps"
RESPONSE = "Agent response"
SECTIONS = (TASK, HUMAN, TODOS, PROGRESS, FINDINGS, DECISIONS, QUESTIONS)
WATCHED = (TODOS, PROGRESS, QUESTIONS)

_HEADING_PATTERNS = {
    TASK: r"task",
    HUMAN: r"humans? notes?",
    TODOS: r"to ?dos?",
    PROGRESS: r"progress",
    FINDINGS: r"findings?",
    DECISIONS: r"decisions?",
    QUESTIONS: r"(?:open )?questions?|next steps?",
    RESPONSE: r"agent responses?",
}
_BOX = lazy_pattern(
    r"\s*+(?P<bullet>-|[*+](?=\s)|\d{1,9}[.)](?=\s))(?P<gap>\s*+)"
    r"(?P<box>\[\s*+(?P<tick>[xX]?)\s*+\])(?![(\[:/-])(?P<after>\s*+)"
)
_ASKS = lazy_pattern(r"[?？][\s*_)\"”]*$")


class Section(NamedTuple):
    name: str
    heading: Heading
    stop: int


@dataclass(frozen=True, slots=True)
class Task:
    """A checkbox, or under Questions any list item. Like the watcher, we go by its first line."""

    line: int
    stop: int
    text: str
    #: With the lines onto which it wraps.
    wording: str
    column: int
    section: str
    is_ticked: bool
    is_question: bool
    bullet: Span
    box: Span | None
    is_malformed: bool = False

    @property
    def key(self) -> str:
        return " ".join(self.text.casefold().split())


class Comment(NamedTuple):
    block: Block
    text: str


@dataclass(frozen=True)
class Worksheet:
    title: str
    sections: list[Section]
    tasks: list[Task]
    comments: list[Comment]

    def section_at(self, line: int) -> str:
        return _section_at(self.sections, line)

    def named(self, name: str) -> list[Section]:
        return [section for section in self.sections if section.name == name]

    @cached_property
    def todos(self) -> list[Task]:
        return [task for task in self.tasks if task.box and not task.is_question]

    @cached_property
    def open_todos(self) -> list[Task]:
        return [task for task in self.todos if not task.is_ticked]

    @cached_property
    def open_questions(self) -> list[Task]:
        return [task for task in self.tasks if task.is_question and not task.is_ticked]


def section_lines(document: Document, name: str) -> list[str]:
    """The text of every section of that name, without blank lines."""
    sections = read_worksheet(document).named(name)
    lines = (
        line for section in sections for line in document.lines[section.heading.body : section.stop]
    )
    return [line.rstrip() for line in lines if line.strip()]


def _section_at(sections: list[Section], line: int) -> str:
    index = bisect_right(sections, line, key=lambda section: section.heading.line)
    return sections[index - 1].name if index and line < sections[index - 1].stop else ""


def _name_of(heading: Heading, is_first: bool) -> str:
    # A title such as "# Progress bars" is no section.
    ending = "(?: next steps)?$" if is_first and heading.level == 1 else r"\b"
    key = heading_key(heading.text)
    return next(
        (n for n, pattern in _HEADING_PATTERNS.items() if re.match(f"(?:{pattern}){ending}", key)),
        "",
    )


def _sections(structure: Structure) -> list[Section]:
    found: list[Section] = []
    for index, heading in enumerate(structure.headings):
        name = _name_of(heading, index == 0)
        inside = found[-1] if found and heading.line < found[-1].stop else None
        # Whatever a person or an agent writes in their own section is theirs, headings too.
        if not name or (inside and inside.name in (HUMAN, RESPONSE) and inside.heading.level > 1):
            continue
        if inside and heading_key(heading.text) not in map(heading_key, [*SECTIONS, RESPONSE]):
            continue
        if inside:
            found[-1] = Section(inside.name, inside.heading, heading.line)
        found.append(Section(name, heading, heading.stop))
    return found


@memoized
def read_worksheet(document: Document) -> Worksheet:
    structure = read_structure(document)
    sections = _sections(structure)
    items = {item.line: item for item in reversed(structure.items)}
    tasks = []
    for number, line in enumerate(document.lines):
        box = _BOX.match(line) if "[" in line and number not in structure.hidden else None
        item, section = items.get(number), _section_at(sections, number)
        if box and box["box"] == "[]" and box["gap"]:
            # `- []string` is a type, and among findings `- [] is returned` is an empty list.
            is_attached = not box["after"] and line[box.end() :]
            box = None if is_attached or section in (TASK, FINDINGS, DECISIONS, RESPONSE) else box
        if not box and not (item and section == QUESTIONS):
            continue
        column = box.end() if box else item.column if item else 0
        text = line[column:].strip()
        wording = joined([text, *document.lines[number + 1 : item.text_stop]]) if item else text
        asks = section == QUESTIONS and bool(_ASKS.search(wording))
        if box:
            stop = item.stop if item else number + 1
            bullet, span = (Span.on(number, *box.span(group)) for group in ("bullet", "box"))
            is_sound = box["gap"][:1] in (" ", "\t") and box["box"] in ("[ ]", "[x]", "[X]")
            is_sound = is_sound and (box["after"][:1] in (" ", "\t") or not text)
            ticked = bool(box["tick"])
            place = number, stop, text, wording, column, section
            tasks.append(Task(*place, ticked, asks, bullet, span, not is_sound))
        elif item and asks:
            start = line.index(item.marker)
            bullet = Span.on(number, start, start + len(item.marker))
            place = number, item.stop, text, wording, column, section
            tasks.append(Task(*place, False, True, bullet, None))
    comments = [
        Comment(block, text)
        for block in structure.quotes
        if _section_at(sections, block.start) != RESPONSE
        if (text := joined([line.lstrip(" \t>") for line in document.lines[slice(*block)]]))
    ]
    first = structure.headings[0] if structure.headings else None
    is_title = first and not any(section.heading is first for section in sections)
    return Worksheet(first.text if first and is_title else "", sections, tasks, comments)
