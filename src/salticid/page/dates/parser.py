"""Dates as people write them. A general parser costs milliseconds a string; this, microseconds."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import NamedTuple

from salticid.page.dates import words

_ISO = re.compile(r"\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?")
_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20)\d\d) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)[日일]?"
)
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)\d\d|\d\d)(?!\d|\.\d)")
_WORD = r"(?P<month>[^\W\d_]{3,12})\.?"
_DAY = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?(?![\d:])"
_YEAR = r"(?:(?:,? (?:de )?|[-/,])(?P<year>(?:19|20)\d\d|['’]\d\d|(?<=[-/])\d\d|\d\d(?=,? \d\d?:)))"
_NAMED = [
    re.compile(rf"(?P<year>(?:19|20)\d\d)[-. ] ?{_WORD}[- ]{_DAY}"),
    re.compile(rf"(?=\d){_DAY}\.?[-/ ]?(?:de |of )?{_WORD}{_YEAR}?(?![\d:])"),
    re.compile(rf"\b{_WORD}[- ]{_DAY}{_YEAR}?"),
    re.compile(rf"\b{_WORD},? (?:de )?(?P<year>(?:19|20)\d\d|['’]\d\d)(?!\d)(?P<day>)"),
]
_CLOCK = re.compile(
    r"(?<![\d:])([012]?\d)(?:[:h]|\.(?=\d\d ?(?:uhr|[ap]m)))([0-5]\d)(?::([0-5]\d))?(?!\d)"
    r"(?: ?([ap])\.?m\b\.?)?(?: ?(utc|gmt)(?: ?([+-]\d\d?)(?::?([0-5]\d))?)?| ([+-]\d\d):?(\d\d))?"
)
_AFTERNOON = re.compile("下午|午後|오후")
_AMOUNT = re.compile(rf"(?:(?<!\d)(\d{{1,3}}) ?|\b(?:{words.ONE}) )([^\W\d_前전]{{1,10}})")
_AGO = re.compile(rf"\b(?:{words.AGO_BEFORE}) |(?<![a-z])(?:{words.AGO_AFTER})(?![a-z])")
_JUST_NOW = re.compile(words.JUST_NOW)
_LETTERS = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)?")
_FIRST_YEAR = 1980


class FoundDate(NamedTuple):
    """A date found in a text, from `start` up to `end`."""

    moment: date
    """A `datetime` where the time of day is known."""
    start: int
    end: int
    swapped: date | None = None
    """The month-first reading, where it is possible too; `moment` is then day first."""
    day_first: int = 0
    """1 or -1 for a numeric date that can only be read day first or month first."""
    rough: bool = False
    """Relative, or lacking its day or year."""


def read_machine_date(value: str) -> date | None:
    """An ISO date, or seconds or milliseconds since 1970."""
    value = value.strip()
    try:
        if value.isdecimal():
            if len(value) not in (10, 13):
                return None
            return datetime.fromtimestamp(int(value[:10]), UTC)
        if len(value) == len("2000-01-01"):
            return date.fromisoformat(value)
        return datetime.fromisoformat(value.upper().replace(" UTC", "Z")).replace(microsecond=0)
    except ValueError:
        return None


def find_date(text: str, now: datetime) -> FoundDate | None:
    """The date in a short text. Relative ones count from `now`."""
    text = text.replace("İ", "i").lower()
    if (iso := _ISO.search(text)) and (moment := read_machine_date(iso[0])):
        return FoundDate(moment, *iso.span())
    day = _fullest(_calendar_days(text, now))
    if day is None and (elapsed := _elapsed(text, now)):
        return elapsed
    day = day or _named_day(text, now)
    return _with_clock(day, text) if day else None


def sort_key(moment: date) -> str:
    return moment.isoformat()[:19]


def _fullest(readings: Iterator[FoundDate]) -> FoundDate | None:
    """In "#12 May 3, 2020", the 12 is no day."""
    first = next(readings, None)
    if first is None or not first.rough:
        return first
    return next((each for each in readings if not each.rough and each.start < first.end), first)


def _day(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if year >= _FIRST_YEAR else None
    except ValueError:
        return None


def _year(digits: str) -> int:
    year = int(digits.lstrip("'’"))
    if year >= 100:
        return year
    return year + (1900 if year >= _FIRST_YEAR % 100 else 2000)


def _calendar_days(text: str, now: datetime) -> Iterator[FoundDate]:
    if not any(map(str.isdecimal, text)):
        return
    if (match := _YEAR_FIRST.search(text)) and (day := _day(*map(int, match.groups()))):
        yield FoundDate(day, *match.span())
    if match := _NUMERIC.search(text):
        yield from _numeric_day(match)
    for pattern in _NAMED:
        match = pattern.search(text)
        while match:
            if (month := words.MONTHS.get(match["month"])) and (found := _dated(match, month, now)):
                yield found
            match = pattern.search(text, match.start() + 1)


def _numeric_day(match: re.Match[str]) -> Iterator[FoundDate]:
    first, second, year = int(match[1]), int(match[3]), _year(match[4])
    if match[2] == "." and len(match[1] + match[3] + match[4]) < 5:
        return  # a version number
    day_first, month_first = _day(year, second, first), _day(year, first, second)
    if day_first and month_first:
        yield FoundDate(day_first, *match.span(), month_first if first != second else None)
    elif day := day_first or month_first:
        yield FoundDate(day, *match.span(), day_first=1 if day_first else -1)


def _dated(match: re.Match[str], month: int, now: datetime) -> FoundDate | None:
    number = int(match["day"] or 1)
    if match["year"]:
        day = _day(_year(match["year"]), month, number)
    else:
        day = _day(now.year, month, number)
        if day is None or day > now.date() + timedelta(days=1):
            day = _day(now.year - 1, month, number)
    rough = not (match["year"] and match["day"])
    return FoundDate(day, *match.span(), rough=rough) if day else None


def _elapsed(text: str, now: datetime) -> FoundDate | None:
    local = now.replace(tzinfo=None, microsecond=0)
    if match := _JUST_NOW.search(text):
        return FoundDate(local, *match.span(), rough=True)
    ago = _AGO.search(text)
    if ago is None:
        return None
    amounts = [match for match in _AMOUNT.finditer(text) if match[2] in words.UNITS]
    if not amounts:
        return None
    elapsed = sum((int(match[1] or 1) * words.UNITS[match[2]] for match in amounts), timedelta())
    if elapsed.days > 365 * (now.year - _FIRST_YEAR):
        return None
    moment = local - elapsed
    start, end = min(ago.start(), amounts[0].start()), max(ago.end(), amounts[-1].end())
    return FoundDate(moment.date() if elapsed.days else moment, start, end, rough=True)


def _named_day(text: str, now: datetime) -> FoundDate | None:
    for word in _LETTERS.finditer(text):
        back = words.DAYS_BACK.get(word[0])
        if word[0] in words.WEEKDAYS and _CLOCK.search(text):
            back = (now.weekday() - words.WEEKDAYS[word[0]] - 1) % 7 + 1
        # "Hier" is yesterday in French, but "here" in German and Dutch.
        if back is not None and (_CLOCK.search(text) or (word[0] == text and text != "hier")):
            return FoundDate(now.date() - timedelta(days=back), *word.span(), rough=True)
    return None


def _with_clock(day: FoundDate, text: str) -> FoundDate:
    match = _CLOCK.search(text, day.end) or _CLOCK.search(text, 0, day.start)
    if match is None or int(match[1]) > 23 or match.start() > day.end + 16:
        return day
    hour = int(match[1])
    if match[4] or _AFTERNOON.search(text):
        hour = hour % 12 + (0 if match[4] == "a" else 12)
    clock = time(hour, int(match[2]), int(match[3] or 0), tzinfo=_zone(match))
    return day._replace(
        moment=datetime.combine(day.moment, clock),
        swapped=datetime.combine(day.swapped, clock) if day.swapped else None,
        start=min(day.start, match.start()),
        end=max(day.end, match.end()),
    )


def _zone(clock: re.Match[str]) -> timezone | None:
    hours, minutes = clock[6] or clock[8], clock[7] or clock[9]
    if not hours:
        return UTC if clock[5] else None
    offset = timedelta(hours=abs(int(hours)), minutes=int(minutes or 0))
    return None if offset.days else timezone(-offset if hours[0] == "-" else offset)
