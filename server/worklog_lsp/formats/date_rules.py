"""The rules for dates. Each format says where its date fields are."""

from collections.abc import Callable, Iterable

from worklog_lsp.formats.rule import (
    ERROR,
    MANUAL,
    SAFE,
    WARNING,
    Problem,
    Problems,
    Rules,
    replace_fix,
)
from worklog_lsp.project.workspace import Source
from worklog_lsp.text import dates
from worklog_lsp.text.document import Span
from worklog_lsp.text.escape import shorten


def date_rules(fields: Callable[[Source], Iterable[Span]]) -> Rules:
    rules = Rules()

    def read_fields(source: Source) -> list[tuple[Span, str]]:
        return [(span, source.document.slice(span)) for span in fields(source)]

    @rules.define(
        "date-invalid",
        ERROR,
        example="#### 2026/03/14 | `decision` | exports are streamed",
        fix="Rewrite it, if it can mean only one day (safe). `03/04/2026` is never guessed.",
    )
    def date_invalid(source: Source) -> Problems:
        """A date field is not a calendar date written as `YYYY-MM-DD`.

        Dates are searched for and sorted as text, so any other spelling is overlooked.
        """
        for span, text in source.once(read_fields):
            if dates.parse_iso(text):
                continue
            readings = [day.isoformat() for day in dates.readings(text)]
            if len(readings) == 1:
                message = f"Write the date `{text}` as `{readings[0]}`."
            elif readings:
                message = f"`{text}` could mean {readings[0]} or {readings[1]}. Use YYYY-MM-DD."
            else:
                message = f"`{shorten(text)}` is not a calendar date written as YYYY-MM-DD."
            # A time of day is text that a rewrite would drop.
            safety = SAFE if len(readings) == 1 and ":" not in text else MANUAL
            yield Problem(span, message, [replace_fix(span, day, safety) for day in readings])

    @rules.define("date-in-future", WARNING, example="#### 2062-03-14 | `decision` | a slip")
    def date_in_future(source: Source) -> Problems:
        """A date is more than a day after today.

        These files record what has happened. One day is allowed for time zones.
        """
        today = source.project.today
        for span, text in source.once(read_fields):
            if (day := dates.parse_iso(text)) and (day - today).days > 1:
                yield Problem(span, f"{text} is in the future; today is {today}.")

    return rules
