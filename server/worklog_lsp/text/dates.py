"""Dates as the formats demand them, and as people write them."""

import re
from datetime import date
from functools import lru_cache

from worklog_lsp.text.patterns import lazy_pattern

_MONTH_NAMES = (
    "january januar jan|february februar feb|march märz mar mär|april apr|may mai|june juni jun|"
    "july juli jul|august aug|september sept sep|october oktober oct okt|november nov|"
    "december dezember dec dez"
)
_MONTHS = {
    name: number
    for number, names in enumerate(_MONTH_NAMES.split("|"), 1)
    for name in names.split()
}
_MONTH = f"(?i:{'|'.join(_MONTHS)})\\.?"
_DASH = "[-/.\u2010-\u2015\u2212]"

#: Matches whatever is meant as a date, so that a faulty one is reported and not overlooked.
DATE_LIKE = (
    rf"(?:\d{{4}}{_DASH}\d{{1,2}}{_DASH}\d{{1,3}}|\d{{1,2}}{_DASH}\d{{1,2}}{_DASH}\d{{4}}"
    rf"|\d{{1,2}}/\d{{1,2}}/\d\d|\d\d\.\d\d\.\d\d|\d{{4}}年\d{{1,2}}月\d{{1,2}}日|20\d\d[01]\d[0-3]\d"
    rf"|\d{{1,2}}(?:\.|st|nd|rd|th)?[\s-]{_MONTH},?[\s-]\d{{4}}"
    rf"|{_MONTH}\s\d{{1,2}}(?:st|nd|rd|th)?,?\s\d{{4}})(?!\d)"
)
_DATE_LIKE = lazy_pattern(DATE_LIKE)
_ISO = lazy_pattern(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_TIME_SUFFIX = lazy_pattern(r"(?<![T\s])[T\s]++\d{1,2}:\d\d.*")


@lru_cache(maxsize=8192)
def parse_iso(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if _ISO.fullmatch(text) else None
    except ValueError:
        return None


def possible_dates(text: str) -> list[date]:
    """Each calendar date that the text could mean: two for `03/04/2026`."""
    text = _TIME_SUFFIX.sub("", text).strip("`*_\"' ")
    if not _DATE_LIKE.fullmatch(text):
        return []
    numbers = re.findall(r"\d+", text)
    month = next((_MONTHS[w] for w in re.findall(r"[^\W\d]+", text.lower()) if w in _MONTHS), 0)
    if len(numbers) == 1 and not month:
        numbers = [text[:4], text[4:6], text[6:]]
    if not month and len(numbers) < 3:
        return []
    values = [int(number) for number in numbers]
    if month:
        orders = [(values[1], month, values[0])]
    elif len(numbers[0]) == 4:
        orders = [(values[0], values[1], values[2])]
    elif len(numbers[-1]) == 4:
        orders = [(values[2], values[1], values[0]), (values[2], values[0], values[1])]
    else:
        return []
    found = (parse_iso(f"{year:04}-{month:02}-{day:02}") for year, month, day in orders)
    return sorted({day for day in found if day})


def parse_loosely(text: str) -> date | None:
    """The date, if the text can mean only one."""
    if exact := parse_iso(text):
        return exact
    candidates = possible_dates(text)
    return candidates[0] if len(candidates) == 1 else None
