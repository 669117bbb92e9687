"""Dates as pages state them for machines, turned into ISO 8601."""

import re
from contextlib import suppress
from datetime import datetime

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_YEAR = r"(?P<year>\d{4})(?!\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_DATES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"\b{_YEAR}[-/.](?P<month>\d\d?)[-/.]{_DAY}",
        rf"\b{_MONTH} {_DAY},? {_YEAR}",
        rf"\b{_DAY} {_MONTH},? {_YEAR}",
    )
]
_HAS_TIME = re.compile(r"\d[T ]\d")
_MAX_LENGTH = 80
# Systems write the year 1 or the Unix epoch for a date that was never set.
_UNSET = ("0", "1970-01-01")


def iso_date(text: str) -> str | None:
    """A date, with its time and offset if given in ISO form. `03/04/2021` is too ambiguous."""
    text = text.strip()[:_MAX_LENGTH]
    found = _from_iso(text) or _from_words(text)
    return None if found is None or found.startswith(_UNSET) else found


def _from_iso(text: str) -> str | None:
    # Python would read a Unix time as a date without hyphens.
    if text.isdigit() and len(text) != len("20210304"):
        return None
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.isoformat("T", "seconds") if _HAS_TIME.search(text) else str(moment.date())
    return None


def _from_words(text: str) -> str | None:
    for pattern in _DATES:
        if match := pattern.search(text):
            with suppress(ValueError):
                name = match["month"].lower()
                month = int(name) if name.isdigit() else _MONTHS.index(name) + 1
                return str(datetime(int(match["year"]), month, int(match["day"])).date())
    return None
