"""The rules for a work log as a whole: its sections, leftovers and end."""

import re
from collections.abc import Iterator

from worklog_lsp.project.snapshot import Source
from worklog_lsp.text.counting import counted
from worklog_lsp.text.dates import DATE_LIKE
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.markdown import read_structure, without_code
from worklog_lsp.text.patterns import lazy_pattern

from ...common.date_rules import date_rules
from ...common.fixes import SAFE, UNSAFE, edit_fix
from ...common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import is_blank_value
from ..operations.edits import restore_section
from ..operations.lifecycle import close_action

RULES = Rules()

# Each only in its own place: `<title>` in an item is HTML, and `<reason>` may be a flag's value.
_PLACEHOLDERS = lazy_pattern(
    r"^#\s+Work log:\s*(<title>)\s*$|^\s*(?:\d+\.|-)\s+(<rule>)|^\s*(?:-|#+)\s+(<YYYY-MM-DD>)"
    r"|from part (<n>)|from part \w+, (<YYYY-MM-DD>)"
    r"|^-.{0,14}item #(<n>)|(<item text>)|— (<reason>)\s*$"
    r"|(<short title>)"
    r"|^\*\*(?:Goal|Done when|Admission rule|Decision|Reason|Rejected):\*\*\s*(…)\s*$"
    r"|\|\s*(<YYYY-MM-DD>)\s*\|"
)
# A bullet needs no date, so `2024.3.1` or `20260101` may as well be a version or a build.
_VERSION = r"[*_]*(?:\d{4}\.\d+\.\d+|\d\d\.\d\d\.\d\d|\d{8})\b(?![*_:\s]+item\b)"
_LEADING_DATE = lazy_pattern(
    rf"\s*(?:(?:[-*+]|\d+[.)])\s++(?!{_VERSION})|#+\s+)[*_]*({DATE_LIKE})"
    rf"|[\s*_]*follow-up[*_:\s]*({DATE_LIKE})",
    re.IGNORECASE,
)
_RULE_DATE = lazy_pattern(rf"\(from part [^,()]*, ({DATE_LIKE})\)")
_CELL_DATE = lazy_pattern(rf"[*_`]*({DATE_LIKE})(?:[*_`]+|\s+\D.*)?")


@RULES.define("section-missing", WARNING)
def section_missing(source: Source) -> Problems:
    """One of the six headings of the template is absent or misspelt.

    People, agents and this tool find the parts, items and decisions by those headings.
    Wrong: ## Open itmes
    Right: ## Open items
    Fix: Correct it, or insert it at its place (safe unless the place or the name is a guess).
    """
    document = source.document
    log = read_worklog(document)
    for name in template.SECTIONS:
        section = log.sections.get(name)
        if section and not section.is_misspelt:
            continue
        edit, is_certain = restore_section(document, name)
        if section:
            span = section.heading.span
            message = f'{quoted(section.heading.text)} should read "{name}".'
        else:
            span = log.title.span if log.title else document.line_span(0)
            message = f'This work log has no section "{name}".'
        title = f'{"Correct" if section else "Add"} the heading "{name}"'
        yield Problem(span, message, [edit_fix(title, SAFE if is_certain else UNSAFE, edit)])


@RULES.define("placeholder-left", WARNING)
def placeholder_left(source: Source) -> Problems:
    """A placeholder of the template or of a snippet is still there, outside code.

    A reader cannot tell an example from a record.
    Wrong: # Work log: <title>
    Right: # Work log: Exports
    """
    document = source.document
    log, hidden = read_worklog(document), read_structure(document).hidden
    for number, line in enumerate(document.lines):
        if ("<" in line or "…" in line) and number not in hidden:
            found = _PLACEHOLDERS.search(without_code(line))
            if found and found.lastindex and log.section_at(number) != template.UPKEEP:
                message = (
                    f"`{found[found.lastindex]}` is the template's placeholder. Fill it in or "
                    "delete it."
                )
                yield Problem(Span.on(number, *found.span(found.lastindex)), message)
    for decision in log.decisions:
        if left := re.search(rf"\d ({template.TITLE_PLACEHOLDER})\s*$", decision.title):
            start = document.lines[decision.line].rindex(left[1])
            message = f"`{left[1]}` is the snippet's placeholder. Say what was decided."
            yield Problem(Span.on(decision.line, start, start + len(left[1])), message)


@RULES.define("closed-with-open-items", WARNING)
def closed_with_open_items(source: Source) -> Problems:
    """The work log is closed, but `Open items` still has rows.

    Nobody looks for open work in a closed work log. Closing turns items into accepted limits.
    Wrong: <!-- Work log: status=closed slug=exports created=2026-03-02 closed=2026-04-01 -->
    Right: (each open item moved to the accepted limits, as `close --anyway` does)
    """
    log = read_worklog(source.document)
    if log.is_closed and log.items:
        message = (
            f"This work log is closed, but has {counted(len(log.items), 'open item')}. "
            "Each belongs under the accepted limits."
        )
        yield Problem(source.document.line_span(log.items[0].line), message)


@RULES.define("ready-to-close", INFORMATION, about_absence=True)
def ready_to_close(source: Source) -> Problems:
    """Every part is done or dropped, and no item is open.

    An active work log is read at the start of every session.
    Wrong: (every part done or dropped, and no open item)
    Right: (`status=closed` and a `closed=` date on line 1)
    Fix: Close it (manual).
    """
    log = read_worklog(source.document)
    if log.status.verdict == "active" and log.parts and not log.remaining_work:
        message = "Every part is done or dropped and no item is open: this work log can be closed."
        yield Problem(log.status.spans["status"], message, [close_action(source)])


def _date_fields(source: Source) -> Iterator[Span]:
    document = source.document
    log, hidden = read_worklog(document), read_structure(document).hidden
    if log.status.verdict != "malformed":
        yield from (
            span for name, span in log.status.spans.items() if name in ("created", "closed")
        )
    cells = [
        *(part.cell("Since") for part in log.parts),
        *(item.cell("Found") for item in log.items),
    ]
    for cell in cells:
        if cell and not is_blank_value(cell.raw) and cell.raw != "<YYYY-MM-DD>":
            dated, start = _CELL_DATE.fullmatch(cell.raw), cell.span.column
            yield (
                Span.on(cell.span.line, start + dated.start(1), start + dated.end(1))
                if dated
                else cell.span
            )
    lines = [note.line for note in [*log.limits, *log.decisions]]
    lines += [
        n
        for note in log.decisions
        for n in range(note.line + 1, note.stop)
        if "ollow-up" in document.lines[n]
    ]
    found = [(n, _LEADING_DATE.match(document.lines[n])) for n in lines if n not in hidden]
    found += [
        (n, _RULE_DATE.search(document.lines[n]))
        for r in log.rules
        for n in range(r.line, r.stop)
        if n not in hidden
    ]
    yield from (Span.on(n, *match.span(match.lastindex or 0)) for n, match in found if match)


RULES += date_rules(_date_fields)
