"""Writing a plan's reference doc. Each sentence is the plan's own, or states a fact on record."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.blocks import scan_blocks
from worklog_lsp.text.escape import as_code, for_bullet, for_cell, for_hover, inline
from worklog_lsp.text.markdown import Heading, heading_key, joined, read_structure, without_code
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.secrets import lines_without_secrets

from ..files import find_docs
from ..model.generated_doc import END, LINK, START, link_between
from ..model.generated_text import checksums, record
from ..model.plan import CREATED, DEFINITION, Step, boxes, read_plan
from ..queries import file_facts
from ..queries.git_facts import MISSING, Evidence, IndexedFile

MOST_COMMITS = 20
_SUMMARY_LENGTH = 160
_MOST_RELATED = 5
_SENTENCE_END = lazy_pattern(r"(?<!\b\w\.\w)(?<!\bvs)(?<!\betc)[.!?](?=[*_)]*(?:\s|$))[*_)]*|。")
_VERSION = lazy_pattern(r"(?<![\d.])\d{1,6}\.\d{1,6}\.\d{1,6}(?!\.?\d)")
#: Sections that say how to go about the work, and not what it made.
_ABOUT_THE_WORK = lazy_pattern(
    r"(?:\d+ )?(?:(?:\w+ )?files\b|test|verif|validation|acceptance|success|next steps|commit|todo"
    r"|(?:implementation )?(?:steps|tasks|order)|implementation(?: plan)?$|development approach"
    r"|progress|post ?completion|what goes where|code ?quality|(?:open|unresolved) questions)"
)
_CHORE = lazy_pattern(
    r"(?i)\W*(?:final\b|verify\b|commit\b|run (?:\w+ ){0,2}tests"
    r"|update (?:the )?doc(?:s|umentation)$)"
)


def _first_sentence(text: str) -> str:
    blanked = without_code(text)
    ends = (end.end() for end in _SENTENCE_END.finditer(blanked))
    return text[: next((end for end in ends if _is_closed(blanked[:end])), None)]


def _is_closed(text: str) -> bool:
    """It leaves no emphasis or bracket open."""
    return text.count("**") % 2 == 0 and all(
        text.count(a) <= text.count(b) for a, b in ("()", "[]")
    )


def _clipped(text: str, length: int) -> str:
    """Cut between words, and never inside code, emphasis or brackets."""
    if len(text) <= length:
        return text
    blanked = without_code(text)
    for cut in range(length - 1, 0, -1):
        if blanked[cut] == " " and _is_closed(blanked[:cut]):
            return text[:cut].rstrip(",;:—- ") + "…"
    return text[: length - 1] + "…"


def _lead(step: Step) -> str:
    sentence = step.title or _first_sentence(step.text)
    pause = re.compile(r"[;:](?=\s)").search(without_code(sentence), 50)
    if pause and _is_closed(without_code(sentence)[: pause.start()]):
        return sentence[: pause.start()] + "."
    return sentence


def _table(header: list[str], rows: list[list[str]]) -> list[str]:
    cells = [header, ["---"] * len(header), *([for_cell(cell) for cell in row] for row in rows)]
    return ["| " + " | ".join(row) + " |" for row in cells]


def _blocks(*blocks: list[str]) -> list[str]:
    """The blocks that have lines, with a blank line between them."""
    return [line for block in blocks if block for line in ("", *block)][1:]


def _section(title: str, *blocks: list[str]) -> list[str]:
    return _blocks([f"## {title}"], *blocks) if any(blocks) else []


class Composer:
    def __init__(self, source: Source, evidence: Evidence, target: Path) -> None:
        self.source = source
        self.project = source.project
        self.plan = read_plan(source.document)
        self.boxes = boxes(source.document)
        self.evidence = evidence
        self.target = target
        self.aim = self.plan.section("objective", "goal", "summary", "overview")
        self.context = self.plan.section("context", "background", "problem")
        self.plan_link = self._link(source.path.name, source.path)
        self.changelog = next(self._changelog_entries(), "")

    def whole(self) -> list[str]:
        title = inline(self._rebased(self.plan.title)) or self.source.path.stem
        references = [f"- Plan: {self.plan_link}"]
        references += (
            [f"- Related docs: {', '.join(related)}"] if (related := self._related()) else []
        )
        references += [f"- Changelog: {self.changelog}"] if self.changelog else []
        return _blocks(
            [f"# {title}"],
            self._summary(),
            [START, *self.generated(), END],
            _section("References", references),
        )

    def generated(self) -> list[str]:
        """The lines between the two markers."""
        day = self.evidence.shipped or "on an unknown date"
        status = [f"**Status:** Shipped {day} **Plan:** {self.plan_link}"]
        status += [f"**Type:** {for_hover(kind)}"] if (kind := self.plan.value("type")) else []
        usage = [f"- {line}" for line in file_facts.usage(self.project, self.evidence.files)]
        sections = (
            self._shipped(),
            self._files(),
            self._how_it_works(),
            _section("How to use it", usage),
        )
        lines = _blocks(status, *sections, self._history())
        lines = lines_without_secrets(
            _blocks(lines, self._definitions("\n".join(lines).casefold()))
        )
        return ["", *_blocks(lines, record(checksums(lines))), ""]

    def _definitions(self, text: str) -> list[str]:
        """The targets of the plan's reference links, as far as the doc has such links."""
        found = filter(None, map(DEFINITION.match, self.source.document.lines))
        return [
            f"{definition[1]}: {self._rebased(f']({definition[2]})')[2:-1]}"
            for definition in found
            if definition[1].casefold() in text
        ]

    def _link(self, text: str, path: Path, anchor: str = "") -> str:
        label = re.sub(r"([\[\]])", r"\\\1", inline(text))
        return f"[{label}]({link_between(self.target, path)}{anchor})"

    def _rebased(self, text: str) -> str:
        """The plan's relative links, as seen from the doc."""
        for link in reversed([*LINK.finditer(without_code(text))]):
            start, end = link.span(link.lastindex or 0)
            address, mark, anchor = text[start:end].partition("#")
            if not re.match(r"[/~]|\w+:", address):
                path = self.source.path.parent / unquote(address) if address else self.source.path
                rebased = link_between(self.target, Path(os.path.normpath(path)))
                text = text[:start] + rebased + mark + anchor + text[end:]
        return text

    def _body(self, section: Heading | None) -> list[str]:
        """A section as the plan has it, one heading level below ours, without its comments."""
        return self._lines(range(section.body, section.stop)) if section else []

    def _lines(self, numbers: range) -> list[str]:
        document = self.source.document
        blocks = scan_blocks(document)
        broken = [(c.markers[0], c.markers[-1] + 1) for c in blocks.conflicts]
        broken += [fence for fence in blocks.fences if fence.start in blocks.unclosed]
        skipped = {n for start, stop in [*blocks.comments, *broken] for n in range(start, stop)}
        inner = {h.line: h for h in read_structure(document).headings if h.line in numbers}
        skipped |= {
            *blocks.overlong,
            *(n for heading in inner.values() for n in range(heading.line + 1, heading.body)),
        }
        lines = [
            f"#### {inner[n].text}" if n in inner
            else document.lines[n] if n in blocks.hidden
            else self._rebased(document.lines[n])
            for n in numbers
            if n not in skipped and (n in blocks.hidden or not DEFINITION.match(document.lines[n]))
        ]  # fmt: skip
        return "\n".join(lines).strip("\n").split("\n") if any(map(str.strip, lines)) else []

    def _summary(self) -> list[str]:
        document = self.source.document
        section = self.aim or self.context
        structure = read_structure(document)
        # With no such section, only what stands above all sections is about the whole plan.
        top = next((section.line for section in self.plan.sections), len(document.lines))
        lines = range(section.body, section.stop) if section else range(top)
        paragraph = next(
            (paragraph for paragraph in structure.paragraphs if paragraph.start in lines), None
        )
        text = self._rebased(joined(document.lines[slice(*paragraph)])) if paragraph else ""
        return [f"> {for_bullet(_clipped(_first_sentence(text), _SUMMARY_LENGTH))}"] if text else []

    def _bullet(self, step: Step) -> str:
        lead = _lead(step).rstrip(":")
        stop = "" if re.search(r"[.!?。][*_)]*$", lead) else "."
        text = f"{lead}{stop} _Why:_ {_first_sentence(step.why)}" if step.why else lead
        text += " _(Not ticked in the plan.)_" if self.boxes.get(step.line) is False else ""
        return f"- {for_bullet(self._rebased(text))}"

    def _shipped(self) -> list[str]:
        steps = [s for s in self.plan.steps if s.text and not _CHORE.match(_lead(s))]
        citation = f"> See {self.changelog} for the authoritative feature list."
        return _section(
            "What shipped",
            self._body(self.aim),
            ["The work had these parts:"] if steps and self.aim else [],
            [*map(self._bullet, steps)],
            [citation] if self.changelog else [],
        )

    def _role(self, file: IndexedFile) -> str:
        role = file_facts.kind_of(file.path) + (
            f": {self._rebased(file.note)}" if file.note else ""
        )
        if file.planned != file.path:
            return f"{role} (planned as {as_code(file.planned)})"
        return role + (f" (moved from {as_code(file.moved_from)})" if file.moved_from else "")

    def _files(self) -> list[str]:
        rows = [[as_code(file.path), self._role(file), file.status] for file in self.evidence.files]
        mentioned = ", ".join(map(as_code, self.evidence.mentioned[:30]))
        return _section(
            "Files changed",
            _table(["Path", "Role", "Status"], rows) if rows else [],
            [f"The plan also refers to {mentioned}."] if mentioned else [],
        )

    def _how_it_works(self) -> list[str]:
        """The sections in which the plan explains its design. Its todo lists stay in the plan."""
        plan, todos = self.plan, self.boxes
        design = [
            section
            for section in plan.sections
            if section not in (self.aim, self.context)
            and not _ABOUT_THE_WORK.match(heading_key(section.text))
            and not any(section.line < line < section.stop for line in todos)
        ]
        titled = [(section.text, section) for section in design]
        # It describes the project as it was, so it must not pass for the present.
        titled += [("Before this work", self.context)] if self.context else []
        sections = [
            _blocks([f"### {title}"], body)
            for title, section in titled
            if (body := self._body(section))
        ]
        tokens = [token.text for token in plan.tokens]
        names = [
            f"- {line}"
            for line in file_facts.identifiers(self.project, self.evidence.files, tokens)
        ]
        return _section(
            "How it works",
            *sections,
            _blocks(["### Where to find it"], names[:15]) if names else [],
        )

    def _history(self) -> list[str]:
        commits = self.evidence.commits
        rows = [
            [as_code(commit.short), commit.date, commit.subject]
            for commit in commits[:MOST_COMMITS]
        ]
        capped = (
            f"_Showing {MOST_COMMITS} of {len(commits)} commits — run `git log` for the full "
            "history._"
        )
        table = _table(["SHA", "Date", "Subject"], rows) if rows else []
        period = "From {} to {}.".format(*self.evidence.window) if self.evidence.window else ""
        return _section(
            "Commits that touched the plan or its files",
            [f"{period} Some may belong to other work on the same files."] if rows else [],
            table,
            [capped] if len(commits) > MOST_COMMITS else [],
        )

    def _changelog_entries(self) -> Iterator[str]:
        """Links to the entries that have a version of the plan's, or else its shipped date."""
        versions = set(_VERSION.findall(self.source.document.text))
        logs = [f for f in self.evidence.files if file_facts.kind_of(f.path) == "Changelog"]
        logs += [
            IndexedFile(path, path, "", "")
            for path in [*self.evidence.mentioned, "CHANGELOG.md"]
            if file_facts.kind_of(path) == "Changelog"
        ]
        entries = [
            (file, heading, next(iter(_VERSION.findall(heading.text)), ""))
            for file in logs
            if file.status != MISSING and (document := file_facts.read(self.project, file))
            for heading in read_structure(document).headings
        ]
        named = [entry for entry in entries if entry[2] in versions]
        named.sort(key=lambda entry: [int(part) for part in entry[2].split(".")], reverse=True)
        dated = [
            entry
            for entry in entries
            if entry[0].status and str(self.evidence.shipped) in entry[1].text
        ]
        for file, heading, version in named or dated:
            anchor = re.sub(
                r"[^\w\- ]", "", re.sub(r"\]\([^)]*\)", "", heading.text).lower()
            ).replace(" ", "-")
            label = f"CHANGELOG v{version}" if version else "CHANGELOG"
            yield self._link(label, self.project.root / file.path, f"#{anchor}")

    def _related(self) -> list[str]:
        """Other docs that name the plan, or the files that it created."""
        names = [self.source.path.stem] if len(self.source.path.stem) > 5 else []
        names += [
            self.source.path.name,
            *(
                file.path
                for file in self.evidence.files
                if "/" in file.path and file.status == CREATED
            ),
        ]
        related = []
        for path in find_docs(self.project):
            other = self.project.readable(path) if path != self.target else None
            if other and (text := other.document.text) and any(name in text for name in names):
                related.append(self._link(path.name, path))
        return related[:_MOST_RELATED]
