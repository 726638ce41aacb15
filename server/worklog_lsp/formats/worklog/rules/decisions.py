"""The rules for a work log's decisions."""

import re
from functools import partial
from itertools import pairwise

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change
from worklog_lsp.text import words
from worklog_lsp.text.dates import DATE_LIKE, parse_iso
from worklog_lsp.text.document import Document
from worklog_lsp.text.edits import insert_block, replace_lines
from worklog_lsp.text.escape import quoted
from worklog_lsp.text.markdown import joined
from worklog_lsp.text.patterns import lazy_pattern
from worklog_lsp.text.redactions import with_redactions
from worklog_lsp.text.secrets import lines_without_secrets

from ...common.fixes import MANUAL
from ...common.rule import INFORMATION, WARNING, Problem, Problems, Rules
from ..model import template
from ..model.reader import read_worklog
from ..model.worklog import Part, TextBlock
from ..operations.draft import WorkLogDraft
from ..operations.edits import follow_up_lines
from ..operations.records import record_drop

RULES = Rules()

_FOLLOW_UP = lazy_pattern(r"[\s*_>-]*follow[ -]?up", re.IGNORECASE)
_FIELD = lazy_pattern(r"\s*(?:\*\*|__|#|[-*+]\s)|\s*$")
_MARKUP = lazy_pattern(r"^[\s>]*(?:\d+[.)]\s|#+|\+\s)?|<!--\s*worklog-ignore.*?-->")
_EMPTY_FIELD = lazy_pattern(r"\W*(?:Decision|Reason|Rejected|Follow-up)[\W\d]*$")


@RULES.define("dropped-part-undecided", INFORMATION, about_absence=True)
def dropped_part_undecided(source: Source) -> Problems:
    """No decision mentions a dropped part.

    Without the reason, someone will pick the part up again.
    Wrong: | 2 | Writer | dropped | 2026-03-09 | | |
    Right:
        ### 2026-03-09 Drop part 2

        **Reason:** The library writes the files.
    Fix: Add a decision (manual).
    """
    document = source.document
    log = read_worklog(document)
    section = log.sections.get(template.DECISIONS)
    dropped = [part for part in log.parts if part.status == template.DROPPED]
    if section is None or not dropped:
        return
    lines = range(section.heading.line, section.stop)
    numbers = {m.number for m in log.mentions if m.noun == "part" and m.span.line in lines}
    text = words.key(document.raw(lines.start, lines.stop))

    def decide(part: Part) -> Change:
        work = WorkLogDraft(source.project, source.path.stem)
        record_drop(work, part, "")
        return work.finish()

    for part in dropped:
        by_name = words.key(part.name) or f"part{words.key(part.id)}"
        by_label = part.number is None and f"part{words.key(part.id)}" in text
        if part.number not in numbers and by_name not in text and not by_label:
            fix = Action(
                f"Add a decision on dropping part {part.id}", MANUAL, partial(decide, part)
            )
            yield Problem(
                part.span("Status"), f"No decision says why part {part.id} was dropped.", [fix]
            )


def _wording(lines: list[str], dated: bool = True) -> str:
    """The words alone, so that formatting and wrapping do not count."""
    text = " ".join(_MARKUP.sub("", line) for line in lines)
    text = text if dated else re.sub(DATE_LIKE, "", text)
    return (
        "".join(f" {word}" for word in words.SIGNIFICANT.findall(words.normal(text).casefold()))
        + " "
    )


def _endings(lines: list[str]) -> set[str]:
    """The last word of each field or paragraph."""
    ends = (
        line
        for line, below in pairwise([*lines, ""])
        if _FIELD.match(below) or _FOLLOW_UP.match(below)
    )
    return {word for line in ends for word in _wording([line], dated=False).split()[-1:]}


def _split_follow_ups(lines: list[str]) -> tuple[list[str], list[list[str]]]:
    own: list[str] = []
    follow_ups: list[list[str]] = []
    target = own
    for line in lines:
        if _FOLLOW_UP.match(line):
            follow_ups.append(target := [])
        elif _FIELD.match(line):
            target = own
        target.append(line)
    return own, follow_ups


def _lines(document: Document, note: TextBlock) -> list[str]:
    return document.lines[note.line : note.stop]


@RULES.define("decision-rewritten", WARNING, about_absence=True, even_while_typing=True)
def decision_rewritten(source: Source) -> Problems:
    """The words of a committed decision have changed or gone.

    Decisions are only appended, so that a reader can see what was believed at the time.
    Wrong: (the reason of a committed decision, reworded)
    Right: **Follow-up** 2026-03-12: Excel opens it only with a byte order mark.
    Fix: Restore it, with the new text as a follow-up (manual).
    """
    document = source.document
    log = read_worklog(document)
    section = log.sections.get(template.DECISIONS)
    committed = source.committed() if section else None
    if committed is None or section is None or committed.lines == document.lines:
        return
    committed = with_redactions(committed, document)
    unmatched = {tuple(_lines(document, note)): note for note in log.decisions}
    olds = read_worklog(committed).decisions
    changed = [old for old in olds if unmatched.pop(tuple(_lines(committed, old)), None) is None]
    if not changed:
        return
    whole = document.lines[section.heading.line : section.stop]
    now = {d: _wording(whole, d) + _wording(_split_follow_ups(whole)[0], d) for d in (True, False)}
    endings = _endings(whole)
    for old in changed:
        lines = _lines(committed, old)
        own, follow_ups = _split_follow_ups(
            [line for line in lines if not _EMPTY_FIELD.match(line)]
        )
        # A date that has a finding may be repaired, and the template's example may be replaced.
        days = [parse_iso(written) for written in re.findall(DATE_LIKE, " ".join(lines))]
        dated = all(day and (day - source.project.today).days <= 1 for day in days)
        if "<short title>" in old.title or "<YYYY-MM-DD>" in old.title:
            continue
        goes_on = not _endings([*filter(str.strip, own[not old.is_bullet :])][-1:]) <= endings
        if goes_on or any(_wording(piece, dated) not in now[dated] for piece in [own, *follow_ups]):
            yield _rewritten(source, lines, old, [*unmatched.values()][:50])


def _rewritten(
    source: Source, lines: list[str], old: TextBlock, candidates: list[TextBlock]
) -> Problem:
    lines = lines_without_secrets(lines)
    document, said = source.document, set(_wording(lines).split())
    section = read_worklog(document).sections[template.DECISIONS]

    def similarity(note: TextBlock) -> float:
        other = set(_wording(_lines(document, note)).split())
        return (note.title == old.title) + len(said & other) / max(len(said | other), 1)

    new = max(candidates, key=similarity, default=None)
    advice = "Decisions are never rewritten; add a `**Follow-up**` line below it."
    if new is None or similarity(new) < 0.5:
        edit = insert_block(
            document, document.content_end(section.heading.line, section.stop), lines
        )
        fix = Action("Restore the decision", MANUAL, lambda: [edit])
        return Problem(
            section.heading.span,
            f"The committed decision {quoted(old.title)} is gone. {advice}",
            [fix],
        )
    added = [line for line in _lines(document, new) if line not in lines]
    text = joined([re.sub(r"^\s*(?:#+|[-*+])\s", "", line) for line in added])
    follow_up = follow_up_lines(document, new, source.project.today, text) if text else []
    restored = replace_lines(document, new.line, new.stop, [*lines, *follow_up])
    fix = Action(
        "Restore the decision, with the new text as a follow-up", MANUAL, lambda: [restored]
    )
    line = document.lines.index(added[0], new.line) if text else new.line
    return Problem(
        document.line_span(line), f"This decision differs from the last commit. {advice}", [fix]
    )
