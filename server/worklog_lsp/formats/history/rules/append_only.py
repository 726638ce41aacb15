"""The rules that keep a LOG append-only."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import partial
from itertools import dropwhile
from typing import NamedTuple

from worklog_lsp.project.draft import Draft
from worklog_lsp.project.git import GitFailedError
from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Change, Safety
from worklog_lsp.text.counting import counted
from worklog_lsp.text.document import Document, Edit, Span
from worklog_lsp.text.edits import append_block, delete_block, delete_lines, insert_block
from worklog_lsp.text.escape import inline, quoted
from worklog_lsp.text.secrets import REDACTED, lines_without_secrets

from ...common.fixes import MANUAL, SAFE, UNSAFE
from ...common.rule import ERROR, WARNING, Problem, Problems, Rules
from ..model.entry import Entry
from ..model.entry_text import without_marks
from ..model.heading import PROMOTED, format_heading, split_tag
from ..model.reader import log_of
from ..operations.composing import entry_lines
from ..operations.copying import unused_headline
from ..operations.marking import marked
from ..queries.compare import EntryEdit, comparison_of, last_settled

RULES = Rules()
_ADVICE = (
    "The LOG is append-only: to correct an entry, append one that supersedes it. To remove a "
    f"secret, replace just its words with `{REDACTED}`. To mend a typo, put "
    "`<!-- worklog-ignore: entry-edited -->` above the entry."
)


@RULES.define("entry-edited", ERROR, even_while_typing=True)
def entry_edited(source: Source) -> Problems:
    """A committed entry was changed or deleted.

    History is evidence only while nobody rewrites it. The LOG is compared with `HEAD`, with both
    sides of a merge, and with `--base` also with what it was before each merge on the branch.
    An entry may still gain or lose `[promoted]`, gain an ignore comment or a comment below it, be
    reformatted, have words of a line replaced with `[redacted]`, or have a line repaired that has a
    finding.

    Wrong: (a bullet of a committed entry, reworded)
    Right: (the entry as it was, and a new entry that supersedes it)
    Fix: Put back deleted lines (unsafe). Discard the edit, or append it as a superseding entry
        or, to a superseded one, as a note (manual).
    """
    comparison = comparison_of(source)
    by_entry: dict[Entry | None, list[EntryEdit]] = defaultdict(list)
    for edit in comparison.edits if comparison else ():
        by_entry[edit.now].append(edit)
    yield from _missing_headings(source, by_entry)
    yield from _removed(source, by_entry.pop(None, []))
    for now, edits in by_entry.items():
        if now:
            yield _changed(source, now, edits)
    for edit in comparison.subsections if comparison else ():
        yield _changed_subsection(source, edit)
    if comparison and comparison.gap:
        raise GitFailedError(comparison.gap)


def _removed(source: Source, edits: list[EntryEdit]) -> Problems:
    """One finding for each run of deleted entries, at the place where they were."""
    document, log = source.document, log_of(source)
    removed = {edit.then.entry for edit in edits}
    runs: dict[int, list[EntryEdit]] = defaultdict(list)
    place_below: dict[Entry, int] = {}
    for old_log in {edit.then.log for edit in edits}:
        place = log.entries[0].line if log.entries else document.line_count
        for entry in old_log.entries:
            if entry in removed:
                place_below[entry] = place
            elif survivors := log.named(entry.text.identity):
                place = survivors[-1].stop
    for edit in edits:
        runs[place_below[edit.then.entry]].append(edit)
    for line, run in runs.items():
        entries = [edit.then.entry for edit in run]
        lines = [text for entry in entries for text in (*entry.lines, "")][:-1]
        more = f" and {counted(len(run) - 1, 'entry', 'entries')} after it" if len(run) > 1 else ""
        message = (
            f"{entries[0].label}{more} was deleted here, since {run[0].baseline.name}. {_ADVICE}"
        )
        title = "Put back the entry" if len(run) == 1 else f"Put back {len(run)} entries"
        fix = Action(title, UNSAFE, partial(_put_back, source, line, lines))
        if not source.project.exists(source.path):
            fix = Action(title, UNSAFE, partial(_recreate, source, run[0].baseline.sides[0]))
        nearby = log.entry_at(min(line + 2, len(document.lines)))
        span = (
            nearby.heading_span if nearby else document.line_span(max(document.line_count - 1, 0))
        )
        yield Problem(span, message, [fix])


def _changed_subsection(source: Source, edit: EntryEdit) -> Problem:
    (old, old_log), now = edit.then, edit.now
    message = f"The text below {quoted(old.lines[0])} differs from {edit.baseline.name}. {_ADVICE}"
    if now:
        fix = Action(
            "Discard the edit and restore the text", MANUAL, partial(_restore, source, now, [old])
        )
        is_redacted = now.text.redactions > old.text.redactions
        return Problem(now.heading_span, message, [] if is_redacted else [fix])
    above = old_log.entry_at(old.line)
    entry = next(iter(log_of(source).named(above.text.identity if above else "")), None)
    line = entry.stop if entry else source.document.line_count
    fix = Action("Put back the text", MANUAL, partial(_put_back, source, line, [*old.lines]))
    return Problem(source.document.line_span(max(line - 1, 0)), message, [fix])


def _put_back(source: Source, line: int, lines: list[str]) -> list[Edit]:
    return [insert_block(source.document, line, lines_without_secrets(lines))]


def _recreate(source: Source, committed: Document) -> Change:
    draft = Draft(source.project)
    draft.write(
        source.path, lines_without_secrets(committed.lines[: committed.line_count]), like=committed
    )
    return draft.change()


def _missing_headings(source: Source, by_entry: dict[Entry | None, list[EntryEdit]]) -> Problems:
    """An entry that lost just its heading has run into the one above. Both leave `by_entry`."""
    gone = {edit.then.entry: edit for edit in by_entry[None]}
    changed = [(now, edits[0]) for now, edits in by_entry.items() if now and len(edits) == 1]
    for now, edit in changed:
        above = edit.then.entry
        below = edit.then.log.entry_at(above.line + len(above.text.lines))
        if below not in gone or not below.text.normalized_body:
            continue
        whole = above.text.normalized_body + below.text.normalized_body
        if (
            now.text.normalized_heading == above.text.normalized_heading
            and now.text.normalized_body == whole
        ):
            by_entry[None].remove(gone[below])
            del by_entry[now]
            line = now.line + now.text.numbered_body[-len(below.text.normalized_body)][0]
            put_back = partial(_put_back, source, line, [below.lines[0]])
            message = f"The heading of {below.label} was deleted here, since {edit.baseline.name}."
            fixes = [Action("Put back the heading", UNSAFE, put_back)]
            yield Problem(source.document.line_span(line), message, fixes)


def _changed(source: Source, now: Entry, edits: list[EntryEdit]) -> Problem:
    olds, where = [edit.then.entry for edit in edits], edits[0].baseline.name
    old, body = olds[0], now.text.normalized_body
    known = {line for old in olds for line in old.text.normalized_body}
    same_heading = all(old.text.normalized_heading == now.text.normalized_heading for old in olds)
    # The entry is itself a committed one, so the others were lost to it and need only be added.
    is_intact = (
        now.text.fingerprint in edits[0].baseline.fingerprints_of(now)
        and old.text.normalized_body != body
    )
    restore = partial(_restore, source, now, [now, *olds] if is_intact else olds)
    span = now.heading_span
    if now.text.redactions > old.text.redactions:
        # Any fix would bring the redacted words back.
        message = (
            f"Besides its redaction, this entry differs from its text in {where}. Undo that other "
            f"change by hand. {_ADVICE}"
        )
        return Problem(span, message)
    if same_heading and (is_intact or known >= {*body}):
        # A line that was deleted may have been a secret, so it is not quoted.
        lost = sum(line not in body for line in old.text.normalized_body)
        if is_intact or len(olds) > 1:
            what = "is two entries with one heading, which a merge has joined. They are whole"
        elif lost:
            what = f"has lost {counted(lost, 'line')}. It is whole"
        else:
            what = "has its lines in another order than"
        fix = Action("Put back the committed text", UNSAFE, restore)
        return Problem(span, f"This entry {what} in {where}. {_ADVICE}", [fix])
    if same_heading:
        added = (n for n, line in now.text.numbered_body if line not in known)
        span = source.document.line_span(now.line + next(added, 0))
    fixes = [Action("Discard the edit and restore the entry", MANUAL, restore)]
    # A new copy of an entry that was superseded would bring it back into force.
    message = f"This entry differs from its text in {where}."
    if successor := log_of(source).successor(now) or edits[0].then.log.successor(old):
        message += f" It has been superseded by {successor.label}."
        note = partial(_as_a_note, source, now, olds, successor)
        fixes.append(Action("Keep the new words in an entry of their own", MANUAL, note))
    else:
        supersede = partial(_supersede, source, now, olds)
        fixes.append(Action("Append the edit as a superseding entry", MANUAL, supersede))
    return Problem(span, f"{message} {_ADVICE}", fixes)


def _restored_lines(now: Entry, olds: list[Entry]) -> list[str]:
    lines = lines_without_secrets([text for entry in olds for text in (*entry.lines, "")][:-1])
    if now.promoted != olds[0].promoted:
        lines[0] = split_tag(lines[0])[0] + (f" {PROMOTED}" if now.promoted else "")
    return lines


def _restore(source: Source, now: Entry, olds: list[Entry]) -> list[Edit]:
    """It leaves one blank line below: a merge drops that, and a deletion leaves too many."""
    document, span, lines = source.document, now.span, _restored_lines(now, olds)
    below = next((n for n in range(now.stop, document.line_count) if document.lines[n].strip()), 0)
    if below and span.end_column == len(document.lines[span.end_line]):
        span, lines = Span(*span.start, below, 0), [*lines, "", ""]
    return [Edit(span, document.newline.join(lines))]


def _supersede(source: Source, now: Entry, olds: list[Entry]) -> list[Edit]:
    document, old, today = source.document, olds[0], source.project.today
    copied = {now.text.lines[reference.span.line] for reference in now.text.references}
    copied &= {*old.lines}
    body = [line for line in without_marks(now.lines[1:]) if line not in copied]
    arrows = [now.text.lines[number] for number in now.text.arrow_lines]
    prose = "\n".join(line for line in body if line not in arrows).strip("\n")
    # On the old entry's own date, the same headline would make the two twins.
    headline = now.headline + (
        " (revised)" if old.day == today and now.headline == old.headline else ""
    )
    lines = [
        format_heading(today, now.type, headline),
        "",
        *([*prose.split("\n"), ""] if prose else []),
    ]
    lines += [f"supersedes: {old.citation}", *arrows]
    return [*_restore(source, now, olds), append_block(document, marked(lines))]


def _as_a_note(source: Source, now: Entry, olds: list[Entry], successor: Entry) -> list[Edit]:
    """Restore the entry, and append the new words as quotes, which guard and supersede nothing."""
    old, known = olds[0], {line for entry in olds for line in entry.text.normalized_body}
    added = [now.text.lines[n] for n, line in now.text.numbered_body if line not in known]
    texts = [*([] if now.headline == old.headline else [now.headline]), *added]
    bullets = [f"“{inline(text.strip().removeprefix('- '))}”" for text in texts]
    bullets.append(f"That entry has been superseded by {successor.citation}")
    headline = unused_headline(source.project, f"A note on the superseded entry {old.citation}")
    lines = entry_lines(format_heading(source.project.today, "gotcha", headline), bullets, (), ())
    return [*_restore(source, now, olds), append_block(source.document, marked(lines))]


@RULES.define("entry-not-at-end", WARNING)
def entry_not_at_end(source: Source) -> Problems:
    """A new entry stands above committed ones, outside a merge.

    Entries are appended, so that the file reads in order and parallel writers do not collide.
    Wrong: (a new entry, written above the committed ones)
    Right: (the new entry at the end of the file)
    Fix: Move all such entries to the end (safe; unsafe if it may hold lines of the entry above it).
    """
    comparison = comparison_of(source)
    if comparison is None or comparison.merging or not comparison.new:
        return
    last, twins = last_settled(source), log_of(source).duplicates
    edited = {edit.now: edit.then.entry for edit in comparison.edits if edit.now}
    moves: dict[Safety, dict[Entry, _Move]] = {SAFE: {}, UNSAFE: {}}
    message = "This new entry is above committed ones. New entries go at the end."
    for entry in comparison.new:
        if not last or entry.line >= last.line or entry.text.identity in twins:
            continue
        above = log_of(source).entry_at(entry.line - 1)
        if entry.column:
            yield Problem(entry.heading_span, message)
        elif above in edited and (own := _length_inside(entry, above, edited[above])):
            moves[SAFE][entry] = _out_of_another(source.document, entry, above, own)
        else:
            moves[UNSAFE if above in edited else SAFE][entry] = _whole(source.document, entry)
    # They move together, so that they keep their order.
    for safety, group in moves.items():
        what = f"all {len(group)} entries" if len(group) > 1 else "the entry"
        move = partial(_move_to_end, source.document, group.values())
        fix = Action(f"Move {what} to the end", safety, move)
        yield from (Problem(entry.heading_span, message, [fix]) for entry in group)


def _length_inside(entry: Entry, above: Entry, committed: Entry) -> int:
    """For an entry that was put into a committed one: how many of its lines are its own."""
    whole, kept, taken = (version.text.normalized_body for version in (committed, above, entry))
    rest = whole[len(kept) :]
    if not rest or kept + taken[-len(rest) :] != whole:
        return 0
    own = entry.text.numbered_body[: -len(rest)]
    return own[-1][0] + 1 if own else 1


class _Move(NamedTuple):
    removal: Edit
    lines: Sequence[str]


def _out_of_another(document: Document, entry: Entry, above: Entry, length: int) -> _Move:
    stop = entry.line + length
    moved = dropwhile(lambda line: not line.strip(), document.lines[above.stop : stop])
    return _Move(delete_lines(document, above.stop, stop), [*moved])


def _whole(document: Document, entry: Entry) -> _Move:
    shares_line = entry.span.end_column < len(document.lines[entry.stop - 1])
    removal = (
        Edit(entry.span, "") if shares_line else delete_block(document, entry.line, entry.stop)
    )
    return _Move(removal, entry.lines)


def _move_to_end(document: Document, moves: Collection[_Move]) -> list[Edit]:
    lines = [line for move in moves for line in ("", *move.lines)]
    return [*(move.removal for move in moves), append_block(document, lines[1:])]
