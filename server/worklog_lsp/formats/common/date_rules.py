"""The rules for dates. Each format says where its date fields are."""

from collections.abc import Callable, Iterable

from worklog_lsp.project.snapshot import Source
from worklog_lsp.text import dates
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import shorten
from worklog_lsp.text.memo import memoized

from .fixes import MANUAL, SAFE, replace_fix
from .rule import ERROR, WARNING, Problem, Problems, Rules


def date_rules(fields: Callable[[Source], Iterable[Span]]) -> Rules:
    rules = Rules()

    @memoized
    def read_fields(source: Source) -> list[tuple[Span, str]]:
        return [(span, source.document.slice(span)) for span in fields(source)]

    @rules.define("date-invalid", ERROR)
    def date_invalid(source: Source) -> Problems:
        """A date field is not a calendar date written as `YYYY-MM-DD`.

        Dates are searched for and sorted as text, so any other spelling is overlooked.
        Wrong: #### 2026/03/14 | `decision` | exports are streamed
        Right: #### 2026-03-14 | `decision` | exports are streamed
        Fix: Rewrite it, if it can mean only one day (safe). `03/04/2026` is never guessed.
        """
        for span, text in read_fields(source):
            if dates.parse_iso(text):
                continue
            days = [day.isoformat() for day in dates.possible_dates(text)]
            if len(days) == 1:
                message = f"Write the date `{text}` as `{days[0]}`."
            elif days:
                message = f"`{text}` could mean {days[0]} or {days[1]}. Use YYYY-MM-DD."
            else:
                message = f"`{shorten(text)}` is not a calendar date written as YYYY-MM-DD."
            # A time of day is text that a rewrite would drop.
            safety = SAFE if len(days) == 1 and ":" not in text else MANUAL
            yield Problem(span, message, [replace_fix(span, day, safety) for day in days])

    @rules.define("date-in-future", WARNING)
    def date_in_future(source: Source) -> Problems:
        """A date is more than a day after today.

        These files record what has happened. One day is allowed for time zones.
        Wrong: #### 2062-03-14 | `decision` | a slip
        Right: #### 2026-03-14 | `decision` | a slip
        """
        today = source.project.today
        for span, text in read_fields(source):
            if (day := dates.parse_iso(text)) and (day - today).days > 1:
                yield Problem(span, f"{text} is in the future; today is {today}.")

    return rules
