"""Today's date."""

import os
from datetime import date

from worklog_lsp.results import UsageError
from worklog_lsp.text.dates import parse_iso

VARIABLE = "WORKLOG_TODAY"


def today() -> date:
    return parse_iso(os.environ.get(VARIABLE, "").strip()) or date.today()


def validate_today() -> None:
    override = os.environ.get(VARIABLE, "").strip()
    if override and not parse_iso(override):
        raise UsageError(f"{VARIABLE} is {override!r}; it must be a date as YYYY-MM-DD")
