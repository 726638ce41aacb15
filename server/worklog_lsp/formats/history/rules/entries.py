"""The rules for the form of LOG entries."""

from collections.abc import Iterator
from functools import partial

from worklog_lsp.formats.history.queries.review import is_there
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Related
from worklog_lsp.text.document import Edit, Span
from worklog_lsp.text.edits import delete_block, delete_lines, replace_lines
from worklog_lsp.text.escape import listed, shorten
from worklog_lsp.text.words import nearest

from ...common.date_rules import date_rules
from ...common.fixes import MANUAL, SAFE, UNSAFE, edit_fix, replace_fix
from ...common.rule import ERROR, HINT, WARNING, Problem, Problems, Rules
from ..model.attempts import attempted_entries
from ..model.entry import Entry
from ..model.heading import FORM, HEADLINE_PLACEHOLDER, OLD_TYPES, PROMOTED, TYPES, format_heading
from ..model.reader import log_of
from ..model.whole import line_named
from ..queries.compare import comparison_of, new_entries

RULES = Rules()


@RULES.define("entry-heading-malformed", ERROR)
def entry_heading_malformed(source: Source) -> Problems:
    """A line is meant as an entry but is not ``#### YYYY-MM-DD | `type` | headline``.

    Agents find entries with grep, which misses any other form.
    Wrong: ### 2026-03-15 | Decision | reports are cached
    Right: #### 2026-03-15 | `decision` | reports are cached
    Fix: Rewrite it (safe; unsafe if that drops a time, moves words or adds a date; manual
        with no type).
    """
    for entry in log_of(source).irregular:
        misplaced = ["it begins in the middle of a line"] if entry.column else []
        if faults := [*misplaced, *entry.text.heading.faults]:
            message = f"This entry's heading is malformed: {listed(faults)}. The form is {FORM}"
            yield Problem(entry.heading_span, message, _heading_fixes(source, entry))


def _heading_fixes(source: Source, entry: Entry) -> list[Action]:
    heading = entry.text.heading
    if not heading.headline:
        return []
    day = heading.date_text or source.day_of(entry.lines[0])
    prefix = source.document.newline * 2 if entry.column else ""
    span = entry.in_heading(0, heading.headline_start)

    end = heading.headline_start + len(heading.headline)
    is_all_bold = heading.headline.endswith("**") and source.document.slice(span).count("**") % 2
    closing = [Edit(entry.in_heading(end - 2, end), "")] if is_all_bold else []

    if heading.aside:
        closing.append(Edit(entry.in_heading(end, end), f" ({heading.aside.strip('()')})"))

    def rewrite(type_: str) -> list[Edit]:
        return [Edit(span, prefix + format_heading(day, type_, "")), *closing]

    if not heading.type:
        return [
            edit_fix(f"Rewrite the heading as a {type_}", MANUAL, *rewrite(type_))
            for type_ in TYPES
        ]
    title = "Rewrite the heading" + ("" if heading.date_text else f", dated {day}")
    # After a space it may be a sentence that quotes a heading; before a comma, a list of types.
    follows_space = source.document.lines[entry.line][: entry.column][-1:].isspace()
    is_plain = not follows_space and not heading.aside and heading.headline[0] not in ",/&+"
    safety = SAFE if heading.date_text and not heading.time and is_plain else UNSAFE
    return [edit_fix(title, safety, *rewrite(heading.type))]


@RULES.define("entry-unrecognized", WARNING)
def entry_unrecognized(source: Source) -> Problems:
    """A line looks like an entry, but has no valid entry heading.

    It is meant as an entry, but no search finds it and the BRIEF leaves it out.
    Wrong:
        ## Notes

        - 2026-03-15 gotcha: the cache ignores query strings
    Right: #### 2026-03-15 | `gotcha` | the cache ignores query strings
    Fix: Rewrite it as an entry (unsafe; manual with no type).
    """
    document = source.document
    for line, day, type_, headline in attempted_entries(document, log_of(source)):
        fixes = [
            edit_fix(
                f"Rewrite it as a {choice}",
                UNSAFE if type_ and day else MANUAL,
                replace_lines(document, line, line + 1, [heading]),
            )
            for choice in ([type_] if type_ else TYPES)
            if headline
            for heading in [
                format_heading(day or source.day_of(document.lines[line]), choice, headline)
            ]
        ]
        message = f"This looks like an entry, but has no valid heading. The form is {FORM}"
        yield Problem(document.line_span(line), message, fixes)


@RULES.define("entry-type-unknown", ERROR)
def entry_type_unknown(source: Source) -> Problems:
    """An entry's type is not `decision`, `failure`, `gotcha` or `question`.

    The type decides where an entry is listed in the BRIEF, so this entry is left out of it.
    Wrong: #### 2026-03-15 | `learning` | the cache ignores query strings
    Right: #### 2026-03-15 | `gotcha` | the cache ignores query strings
    Fix: Change it to the nearest type (unsafe), or choose one (manual).
    """
    for entry in log_of(source).irregular:
        if entry.type and entry.type not in TYPES:
            span = entry.in_heading(*entry.text.heading.type_columns)
            best = OLD_TYPES.get(entry.type) or nearest(entry.type, TYPES)
            fixes = [replace_fix(span, type_, UNSAFE) for type_ in TYPES if type_ == best]
            fixes += [replace_fix(span, type_, MANUAL) for type_ in TYPES if type_ != best]
            types = listed([f"`{type_}`" for type_ in TYPES], "or")
            yield Problem(
                span, f"`{shorten(entry.type)}` is not an entry type. Use {types}.", fixes
            )


@RULES.define("entry-duplicate", WARNING)
def entry_duplicate(source: Source) -> Problems:
    """Two entries have the same date and headline.

    A `supersedes:` line cannot tell them apart. A union merge leaves such a duplicate when one side
    promotes an entry and the other changes a line near it.
    Wrong: #### 2026-03-14 | `decision` | exports are streamed in pages of 500 rows
    Right: #### 2026-03-14 | `decision` | each page of an export is flushed at once
    Fix: Remove a duplicate that adds nothing, keeping `[promoted]` (unsafe).
    """
    for first, *twins in log_of(source).duplicates.values():
        for twin in twins if first.headline else ():
            spare, kept = (twin, first) if adds_nothing(twin, first) else (first, twin)
            fixes = []
            message = (
                f"{line_named(source, first.line)} has an entry with the same date and headline."
            )
            if adds_nothing(spare, kept) and not spare.column and not kept.column:
                fixes = [
                    Action(
                        "Remove the duplicate", UNSAFE, partial(_remove_twin, source, spare, kept)
                    )
                ]
            else:
                message += " They differ, so reword one headline."
            related = [Related(source.at(first.heading_span), "The other entry")]
            yield Problem(twin.headline_span, message, fixes, related)


def adds_nothing(twin: Entry, other: Entry) -> bool:
    same_heading = (
        twin.text.normalized_heading.casefold() == other.text.normalized_heading.casefold()
    )
    return same_heading and {*twin.text.normalized_body} <= {*other.text.normalized_body}


def _remove_twin(source: Source, spare: Entry, kept: Entry) -> list[Edit]:
    document = source.document
    follower = log_of(source).entry_at(spare.stop)
    if follower is not spare and follower is not None and follower.line < spare.stop:
        edits = [Edit(spare.span, "")]
    else:
        delete = delete_block if spare.line > kept.stop or spare.line < kept.line else delete_lines
        edits = [delete(document, spare.line, spare.stop)]
    if spare.promoted and not kept.promoted:
        edits.append(Edit(Span.at(*kept.heading_span.end), f" {PROMOTED}"))
    return edits


@RULES.define("entry-fused", WARNING)
def entry_fused(source: Source) -> Problems:
    """An entry has two `→` lines, bullets after one, or lines that end in another entry's mark.

    This is most likely two entries that a merge joined, or the end of an entry that a cherry-pick
    brought along.
    Wrong:
        #### 2026-03-15 | `gotcha` | slow import

        → src/a.py
        - a second body

        → src/b.py
    Right:
        #### 2026-03-15 | `gotcha` | slow import

        → src/a.py

        #### 2026-03-15 | `gotcha` | the second entry
    """
    fused = [entry for entry in log_of(source).irregular if entry.text.fused_at]
    comparison = comparison_of(source) if fused else None
    # Where the merge's parents are at hand, `entry-edited` says more and can repair it.
    explained = {edit.now for edit in comparison.edits} if comparison else set()
    for entry in fused:
        if entry not in explained:
            message = (
                "This entry goes on after its end. If a merge joined two entries, give the second "
                "its heading back."
            )
            yield Problem(source.document.line_span(entry.line + entry.text.fused_at), message)


@RULES.define("placeholder-left", WARNING)
def placeholder_left(source: Source) -> Problems:
    """A placeholder of the template or of a snippet is still there, outside code.

    A reader cannot tell an example from a record.
    Wrong: #### 2026-12-01 | `gotcha` | headline
    Right: #### 2026-12-01 | `gotcha` | the cache ignores query strings
    """
    for entry in new_entries(source):
        if entry.headline == HEADLINE_PLACEHOLDER:
            message = f"`{entry.headline}` is the snippet's placeholder. Say what happened."
            yield Problem(entry.headline_span, message)


@RULES.define("entry-style", HINT)
def entry_style(source: Source) -> Problems:
    """A new entry has an em dash or a paragraph.

    The format asks for terse bullets. Committed entries cannot change, and imported ones
    quote their source, so both are left alone.
    Wrong: #### 2026-12-01 | `gotcha` | a dash — like this one
    Right: #### 2026-12-01 | `gotcha` | a comma, like this one
    """
    messages = {
        "dash": "Entries use a full stop or a comma, not an em dash.",
        "paragraph": "Entries are written as bullets, not as paragraphs.",
    }
    for entry in new_entries(source):
        for span, fault in () if entry.text.is_imported else entry.text.style_faults:
            yield Problem(entry.place(span), messages[fault])


@RULES.define("entry-file-missing", HINT)
def entry_file_missing(source: Source) -> Problems:
    """A `→` path of a new entry does not exist, and git knows of no rename.

    A misspelt path cannot be corrected after the commit.
    Write `(removed)` after a file that is gone on purpose.
    Wrong:
        #### 2026-12-01 | `gotcha` | a slip

        → src/exprot.py
    Right:
        #### 2026-12-01 | `gotcha` | a slip

        → src/export.py
    """
    project = source.project
    for entry in new_entries(source):
        for written in entry.text.paths:
            span, name, annotated, _ = written
            is_path = not annotated and not any(mark in name for mark in ("*", "{", "://", "~"))
            path = project.root / written.file
            if (
                is_path
                and project.contains(path)
                and not is_there(project, written.file, entry.day)
            ):
                message = f"`{shorten(name)}` does not exist in this project."
                yield Problem(entry.place(span), message)


def _date_fields(source: Source) -> Iterator[Span]:
    log, today = log_of(source), source.project.today
    suspects = {*log.irregular}
    for entry in log.newest_first:
        if entry.day and entry.day <= today:
            break
        suspects.add(entry)
    for entry in suspects:
        if entry.text.heading.date_text:
            yield entry.in_heading(*entry.text.heading.date_columns)
        for reference in entry.text.references:
            if reference.date_span and reference.is_misspelt:
                yield entry.place(reference.date_span)


RULES += date_rules(_date_fields)
