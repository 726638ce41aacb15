"""The rules for `supersedes:` lines."""

from collections.abc import Iterator, Sequence
from functools import partial

from worklog_lsp.project.snapshot import Source
from worklog_lsp.results import Action, Related
from worklog_lsp.text.document import Edit
from worklog_lsp.text.escape import listed
from worklog_lsp.text.memo import memoized

from ...common.fixes import MANUAL, UNSAFE, edit_fix
from ...common.rule import ERROR, INFORMATION, Problem, Problems, Rules
from ..model.entry import Entry
from ..model.log import Log, Outcome, Supersession, chain_after
from ..model.reader import log_of

RULES = Rules()


@memoized
def _failed(source: Source) -> list[Supersession]:
    return [link for link in log_of(source).supersessions if link.outcome is not Outcome.RESOLVED]


def _with(source: Source, *outcomes: Outcome) -> Iterator[Supersession]:
    return (link for link in _failed(source) if link.outcome in outcomes)


def _pointing_at(link: Supersession, target: Entry) -> Edit:
    line = link.entry.text.lines[link.reference.span.line]
    closing = "**" if line[: link.span.column].endswith("**") else ""
    return Edit(link.span, f"supersedes:{closing} {target.citation}")


def _can_be_meant(link: Supersession, entry: Entry) -> bool:
    is_earlier = link.entry.day is None or entry.precedes(link.entry)
    return is_earlier and bool(entry.day and entry.headline)


def _is_named(link: Supersession, target: Entry) -> bool:
    """Whether the writer's words pick this entry, and only the date is wrong or missing."""
    return bool(terms := link.reference.terms) and terms <= target.text.headline_terms


def _choices(link: Supersession, targets: Sequence[Entry]) -> list[Action]:
    named = [target for target in targets if _is_named(link, target)]
    return [
        edit_fix(
            f"Supersede {target.label}",
            UNSAFE if named == [target] else MANUAL,
            _pointing_at(link, target),
        )
        for target in targets
    ]


def _related(source: Source, targets: Sequence[Entry]) -> list[Related]:
    return [Related(source.at(target.heading_span), target.label) for target in targets]


def _suggestions(log: Log, link: Supersession) -> list[Entry]:
    reference = link.reference
    if reference.headline:
        found = log.nearest(reference.terms, reference.day, most=5)
    else:
        found = [*log.on(reference.day)[:8]] if reference.day else []
    return [entry for entry in found if _can_be_meant(link, entry)]


@RULES.define("supersedes-malformed", ERROR)
def supersedes_malformed(source: Source) -> Problems:
    """A `supersedes:` line lacks the date or the headline.

    It then retires nothing, and the old entry stays in the BRIEF as if it still held.
    Wrong:
        #### 2026-03-20 | `decision` | exports go to object storage

        supersedes: exports are streamed
    Right: supersedes: 2026-03-14 exports are streamed in pages of 500 rows
    Fix: Complete it from the entry that fits (unsafe if only one has all its words, else manual).
    """
    for link in _with(source, Outcome.MALFORMED):
        parts = {"date": link.reference.date_span, "headline": link.reference.headline}
        missing = listed([f"no {name}" for name, part in parts.items() if not part])
        targets = _suggestions(log_of(source), link)
        message = f"This line has {missing}. The form is `supersedes: YYYY-MM-DD <headline>`."
        fixes = _choices(link, targets)
        yield Problem(link.span, message, fixes, _related(source, targets))


@RULES.define("supersedes-unknown", ERROR)
def supersedes_unknown(source: Source) -> Problems:
    """No entry has the date and headline that a `supersedes:` line gives.

    The line retires nothing. A shortened headline is fine if its words fit one entry of that date.
    Wrong:
        #### 2026-03-20 | `decision` | exports go to object storage

        supersedes: 2026-03-13 exports are streamed
    Right: supersedes: 2026-03-14 exports are streamed in pages of 500 rows
    Fix: Point at an entry of any date (unsafe if only one has all its words, else manual).
    """
    log = log_of(source)
    for link in _with(source, Outcome.UNKNOWN):
        day, targets = link.reference.day, _suggestions(log, link)[:3]
        same_day = [entry for entry in log.on(day)[:4] if _can_be_meant(link, entry)] if day else []
        message = (
            f"No entry of {day} has this headline."
            if same_day
            else f"No earlier entry is dated {day}."
        )
        message += f" Did you mean {targets[0].label}?" if targets else ""
        choices = [*dict.fromkeys([*targets, *same_day])]
        fixes = _choices(link, choices)
        yield Problem(link.span, message, fixes, _related(source, targets))


@RULES.define("supersedes-ambiguous", ERROR)
def supersedes_ambiguous(source: Source) -> Problems:
    """A `supersedes:` line fits several entries.

    It retires none of them, because a guess could hide an entry that still holds.
    Wrong:
        #### 2026-03-20 | `decision` | exports go to object storage

        supersedes: 2026-03-14 exports
    Right: supersedes: 2026-03-14 exports are streamed in pages of 500 rows
    Fix: Choose the entry (manual).
    """
    for link in _with(source, Outcome.AMBIGUOUS):
        names = listed([target.label for target in link.targets[:4]])
        message = f"This fits more than one entry: {names}. Give the whole headline."
        fixes = _choices(link, link.targets)
        yield Problem(link.span, message, fixes, _related(source, link.targets))


@RULES.define("supersedes-not-earlier", ERROR)
def supersedes_not_earlier(source: Source) -> Problems:
    """An entry supersedes itself, a later-dated entry below it, or one that leads back to it.

    Only what came before can be reversed.
    Wrong:
        #### 2026-03-20 | `decision` | exports go to object storage

        supersedes: 2026-03-20 exports go to object storage
    Right: supersedes: 2026-03-14 exports are streamed in pages of 500 rows
    """
    messages = {
        Outcome.ITSELF: "An entry cannot supersede itself.",
        Outcome.LATER: "This names a later entry. Only an earlier one can be superseded.",
        Outcome.CYCLE: "These entries supersede each other in a circle. Only the later one may.",
    }
    for link in _with(source, *messages):
        yield Problem(link.span, messages[link.outcome], (), _related(source, link.targets))


@RULES.define("supersedes-stale", INFORMATION)
def supersedes_stale(source: Source) -> Problems:
    """The entry that a `supersedes:` line names had been superseded before.

    Its successor stays live, so the BRIEF may list two entries that contradict each other.
    Wrong:
        #### 2026-03-20 | `decision` | exports go to object storage

        supersedes: 2026-02-02 exports are built in memory
    Right: supersedes: 2026-03-14 exports are streamed in pages of 500 rows
    Fix: Point at the newest entry of the chain (manual).
    """
    log = log_of(source)

    def point_at_newest(link: Supersession) -> list[Edit]:
        chain = chain_after(log, link.targets[0])
        earlier = [entry for entry in chain if _can_be_meant(link, entry)]
        return [_pointing_at(link, earlier[-1])] if earlier else []

    for target, links in log.superseded_by.items():
        for link in links[1:]:
            first = log.earlier_superseder(link)
            if first is None or target is not link.targets[0]:
                continue
            # An entry that names the successor as well has left nothing live.
            if any(other.entry is link.entry for other in log.superseded_by.get(first, ())):
                continue
            message = f"That entry was already superseded, by {first.label}."
            fix = Action(
                "Supersede the newest entry of the chain", MANUAL, partial(point_at_newest, link)
            )
            yield Problem(link.span, message, [fix], _related(source, [first]))
