"""What an editor offers in a LOG."""

import os
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import islice
from operator import attrgetter
from pathlib import Path

from worklog_lsp.formats.history.operations.upkeep import upkeep_actions
from worklog_lsp.project.git import Repository
from worklog_lsp.project.renames import moves_in, new_name
from worklog_lsp.project.snapshot import Project, Source
from worklog_lsp.results import (
    Action,
    Completion,
    HoverTarget,
    Lens,
    LineHint,
    Link,
    Symbol,
    SymbolKind,
)
from worklog_lsp.text.blocks import Block
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Position, Span
from worklog_lsp.text.edits import replace_lines
from worklog_lsp.text.escape import as_code, for_hover
from worklog_lsp.text.patterns import lazy_pattern

from ...common import completing
from ...common.fixes import MANUAL, SAFE, UNSAFE, edit_fix
from ..files import BRIEF_PATH, HISTORY_PATHS
from ..model.entry import Entry
from ..model.entry_text import ARROW, plain_path
from ..model.heading import HEADLINE_PLACEHOLDER, TYPES, read_heading, starts_entry
from ..model.log import Log, Outcome
from ..model.reader import log_of
from ..operations.promote import promote_actions, refusal_reason
from ..operations.regenerate import regenerate_action
from ..operations.successors import start_successor
from ..operations.take_back import take_back_actions
from ..queries.claims import citations_of
from ..queries.status import entries_behind
from .shared import chain, summary, uses_of, whole_entry

_TYPE_SLOT = lazy_pattern(r"##[^|]*+\|(\s*+)(`?)(\w*+)$")
_AFTER_SUPERSEDES = lazy_pattern(r"\s*(?:[-*+]\s+)?supersedes:(\s*)(.*)$", re.IGNORECASE)


def completions(source: Source, position: Position) -> Iterator[Completion]:
    typed = completing.typed(source, position)
    line = source.document.lines[position.line]
    if slot := _TYPE_SLOT.match(typed):
        yield from _types(position, slot, line)
    elif after := _AFTER_SUPERSEDES.match(typed):
        yield from _live_entries(source, position, after)
    elif arrow := ARROW.match(typed):
        begun = re.split(r"[,\s`]", typed[arrow.end() :])[-1]
        yield from completing.paths(source, position, begun)
    elif re.fullmatch(r"#{0,4}\s?", typed) and not line[position.column :].strip():
        choices = ",".join(TYPES)
        headline = f"${{2:{HEADLINE_PLACEHOLDER}}}"
        snippet = f"#### {source.project.today} | `${{1|{choices}|}}` | {headline}\n\n- $0"
        span = completing.span_before(position, position.column)
        yield completing.from_snippet("#### new entry", span, snippet, "dated today")
    elif typed.strip() and "supersedes:".startswith(typed.lower()):
        span = completing.span_before(position, position.column)
        yield Completion(
            "supersedes:",
            span,
            "supersedes: ",
            "name the entry that this one reverses",
            continues=True,
        )
    else:
        yield from completing.today(source, position)


def _types(position: Position, slot: re.Match[str], line: str) -> Iterator[Completion]:
    # A word after the cursor is the old type only if it ends as one. Else it is the headline.
    rest = re.match(r"\w*`|\w*(?=\s*\|)" + (r"|\w*" if slot[3] else ""), line[position.column :])
    end = position.column + (rest.end() if rest else 0)
    opening = "" if slot[2] else "`" if slot[1] else " `"
    after = line[end:]
    closing = "`" if after.lstrip().startswith("|") else "` |" if after[:1].isspace() else "` | "
    for name, meaning in TYPES.items():
        span = Span.on(position.line, slot.start(3), end)
        yield Completion(name, span, f"{opening}{name}{closing}", meaning, filter_text=name)


def _live_entries(source: Source, position: Position, after: re.Match[str]) -> Iterator[Completion]:
    log, begun = log_of(source), after[2]
    own = log.entry_at(position.line)
    links = log.supersessions_of(own) if own else []
    # What is typed so far may already retire the entry that the user is heading for.
    named = {target for link in links if link.span.line == position.line for target in link.targets}
    # The whole line is replaced, so an entry must have all of its words.
    wanted = (begun + completing.ahead(source, position)).casefold().split()
    span = Span.on(position.line, after.start(2), len(source.document.lines[position.line]))
    fitting = (
        entry
        for entry in log.newest_first
        if not wanted or all(word in entry.text.lines[0].casefold() for word in wanted)
        if entry is not own and (not own or not own.day or entry.precedes(own))
        if entry.headline and (log.is_live(entry) or entry in named)
    )
    for entry in islice(fitting, completing.MOST_COMPLETIONS):
        text = ("" if after[1] else " ") + entry.citation
        documentation = whole_entry(log, entry)
        # These are filtered already, by words anywhere in the heading.
        filter_text = f"{begun} {entry.citation}".lstrip()
        yield Completion(entry.citation, span, text, entry.type, documentation, "", filter_text)


def target(source: Source, position: Position) -> HoverTarget | None:
    log = log_of(source)
    entry = log.entry_at(position.line)
    if entry is None:
        return None
    if position.line == entry.line:
        uses = partial(uses_of, source.project, log, entry)
        describe = partial(_describe_heading, source, log, entry)
        return HoverTarget(entry.heading_span, describe, [source.at(entry.heading_span)], uses)
    for link in log.supersessions_of(entry):
        if link.span.line == position.line and link.targets:
            return HoverTarget(
                link.span,
                partial(_describe_superseded, log, link.targets, link.outcome),
                [source.at(entry.heading_span) for entry in link.targets],
                partial(uses_of, source.project, log, link.targets[0]),
            )
    return None


def _describe_superseded(log: Log, targets: Sequence[Entry], outcome: Outcome) -> str:
    opening = "This entry replaces:" if outcome is Outcome.RESOLVED else "This line fits:"
    entries = "\n\n---\n\n".join(whole_entry(log, entry) for entry in targets[:4])
    return "\n\n".join(filter(None, [opening, entries, chain(log, targets[0])]))


def _describe_heading(source: Source, log: Log, entry: Entry) -> str:
    meaning = f": {TYPES[entry.type]}" if entry.type in TYPES else ""
    blocks = [f"**{for_hover(entry.type or 'entry')}**{meaning}."]
    if successor := log.successor(entry):
        verb = "Superseded" if entry in log.superseded_by else "Answered"
        blocks += [f"{verb} by {summary(successor)}", chain(log, entry)]
    elif log.is_promoted(entry):
        blocks.append("Promoted to a standing rule, so the BRIEF no longer lists it.")
    else:
        blocks.append("Live: nothing has superseded it.")
    heading = entry.text.lines[0][: entry.text.heading.headline_start] + entry.headline
    if commit := source.project.git.ask(Repository.first_commit_with, heading, *HISTORY_PATHS):
        who = f"{commit.date}, {for_hover(commit.author)}"
        blocks.append(f"Added in {as_code(commit.short)} ({who}): {for_hover(commit.subject)}")
    return "\n\n".join(filter(None, blocks))


def actions(source: Source, span: Span) -> Iterator[Action]:
    log, project = log_of(source), source.project
    entry = log.entry_at(span.line)
    if entry and span.line < entry.stop and entry.day and entry.headline:
        if not log.is_promoted(entry) and not refusal_reason(log, entry):
            yield from promote_actions(project, entry)
        yield from take_back_actions(project, log, entry)
        if not log.successor(entry):
            title = "Answer this question" if entry.type == "question" else "Supersede this entry"
            yield Action(title, MANUAL, partial(start_successor, project, entry), "supersede")
        yield from upkeep_actions(project, log, entry)
    yield regenerate_action(project, drops_words=True)


def brief_status_lens(project: Project, line: int) -> Lens:
    behind = entries_behind(project)
    if not project.exists(project.root / BRIEF_PATH):
        title = "No BRIEF yet: build it"
    elif behind:
        title = f"BRIEF is {counted(behind, 'entry', 'entries')} behind the LOG: regenerate it"
    else:
        title = "BRIEF lists the LOG's newest entries"
        if reworded := sum(citation.is_reworded for citation in citations_of(project)):
            title += f", {reworded} of them reworded and unchecked"
    return Lens(line, title, regenerate_action(project, drops_words=True))


def lenses(source: Source) -> list[Lens]:
    return [brief_status_lens(source.project, 0)]


def symbols(source: Source) -> Iterator[Symbol]:
    log = log_of(source)
    retired, make = log.maybe_retired, tuple.__new__
    kinds = dict.fromkeys(("failure", "question"), SymbolKind.PROBLEM)
    live = {type_: (kinds.get(type_, SymbolKind.ENTRY), f"{type_}, live") for type_ in TYPES}
    for entry in log.entries:
        text = entry.text
        if entry in retired or entry.column or text.heading.type not in live:
            kind, state = kinds.get(entry.type, SymbolKind.ENTRY), log.state(entry)
            detail = f"{entry.type}, {state}"
            yield Symbol(text.outline_name, kind, entry.span, detail, (), state != "live")
        else:
            # An editor asks for all of these after each edit, and constructors cost twice as much.
            (kind, detail), last = live[text.heading.type], text.length - 1
            span = make(Span, (entry.line, 0, entry.line + last, len(text.lines[last])))
            yield make(Symbol, (text.outline_name, kind, span, detail, (), False))


def links(source: Source) -> Iterator[Link]:
    project, root, moves = source.project, str(source.project.root), moves_in(source.project)

    @cache
    def file_named(name: str) -> Path | None:
        plain = plain_path(name)
        moved = new_name(project, plain) if plain in moves else None
        for candidate in filter(None, dict.fromkeys([name, plain, moved])):
            if os.path.isfile(path := f"{root}/{candidate}"):
                return Path(path) if project.contains(Path(path)) else None
        return None

    for entry in log_of(source).entries:
        for written in entry.text.paths:
            if path := file_named(written.file):
                yield Link(entry.place(written.span), path)


def marks(source: Source, span: Span) -> Iterator[LineHint]:
    log = log_of(source)
    first, last = (
        bisect_left(log.entries, n, key=attrgetter("line")) for n in (span.line, span.end_line + 1)
    )
    for entry in log.entries[first:last]:
        if entry in log.superseded_by or entry in log.answered_by:
            yield LineHint(entry.line, log.state(entry))
        elif entry.text.heading.promoted:
            yield LineHint(entry.line, "promoted to a rule")


def block_at(source: Source, line: int) -> Block:
    entry = log_of(source).entry_at(line)
    if entry and line < entry.stop:
        return Block(entry.line, entry.stop)
    return Block(line, line + 1)


def conflict_fixes(source: Source, markers: Sequence[int]) -> list[Action]:
    document = source.document
    lines, divider = document.lines, markers[-2]

    def opens_with_entry(start: int, stop: int) -> bool:
        return starts_entry(next(filter(str.strip, lines[start:stop]), "#### "))

    def headings(start: int, stop: int) -> set[str]:
        return {read_heading(line).headline for line in lines[start:stop] if starts_entry(line)}

    sides = (markers[0] + 1, markers[1]), (divider + 1, markers[-1])
    whole_entries = all(opens_with_entry(*side) for side in (*sides, (markers[-1] + 1, len(lines))))
    has_old_text = any(map(str.strip, lines[markers[1] + 1 : divider]))
    is_safe = whole_entries and not has_old_text and not headings(*sides[0]) & headings(*sides[1])
    gap = [""] if lines[markers[1] - 1].strip() and starts_entry(lines[divider + 1]) else []
    kept = [*lines[slice(*sides[0])], *gap, *lines[slice(*sides[1])]]
    edit = replace_lines(document, markers[0], markers[-1] + 1, kept)
    return [edit_fix("Keep both sides", SAFE if is_safe else UNSAFE, edit)]
