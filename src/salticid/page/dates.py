"""The date parser, for text and metadata in some thirty languages. Its words come from CLDR.

A general library takes milliseconds for a string, and a forum page has hundreds of them.
"""

import pickle
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

# Where two languages share a word, the earlier one has it.
_LOCALES = (
    "en de de_AT sv nl id da no sl fr es ca pt it ro pl cs hu fi tr ru uk bg el ar he vi"
    " zh zh_Hant ja ko th"
)
_UNITS = {
    "second": timedelta(seconds=1),
    "minute": timedelta(minutes=1),
    "hour": timedelta(hours=1),
    "day": timedelta(days=1),
    "week": timedelta(weeks=1),
    "month": timedelta(days=30),
    "year": timedelta(days=365),
}
_UNIT_IN_PATTERN = re.compile(r"\{0\}\s?(?:de )?([^\W\d_前전]+)")

# Abbreviations and spellings that CLDR lacks.
_OTHER_MONTHS = {"feber": 2, "fevrier": 2, "mrz": 3, "aout": 8, "decembre": 12}
_OTHER_UNITS = {
    "second": "s sec secs",
    "minute": "m min mins perce",
    "hour": "h hr hrs std uren godz órája година",
    "day": "d tage dager napja",
    "week": "w wk wks hete",
    "month": "mo mos monate hónapja ヶ月",
    "year": "y yr yrs jahre éve",
}
_OTHER_DAYS_BACK = {"aujourd'hui": 0, "dziś": 0, "idag": 0, "astăzi": 0, "igår": 1, "вчора": 1}

# Regular expressions.
ONE = "an?|one|eine[mr]?|une?|un[ao]|uma?|een|en|ett"
AGO_BEFORE = "vor|il y a|hace|há|před|acum|för|for(?=.* siden)"
AGO_AFTER = (
    "ago|fa|geleden|temu|sedan|siden|sitten|önce|lalu|yang lalu|trước|atrás|назад|тому|前|전"
)
JUST_NOW = (
    "just now|(?:a )?moments? ago|a few (?:seconds|moments) ago|gerade eben|à l['’]instant"
    "|только что|刚刚|たった今"
)
# Thai vowels are combining marks, and its months are abbreviated with a full stop inside.
_MONTH = r"[ก-๎]{1,3}\.[ก-๎]|[ก-๎]{5,12}|[^\W\d_]{3,12}"
_BUDDHIST_ERA = 543
_ISO = re.compile(r"\d{4}-\d\d-\d\dt\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:z|[+-]\d\d:?\d\d)?")
_NUMERIC = re.compile(r"(?<![\d.])(\d\d?)([-/.]) ?(\d\d?)\2 ?((?:19|20)\d\d|\d\d)(?!\d|\.\d)")
_CLOCK = re.compile(
    r"(?<![\d:])([012]?\d)(?:[:h]|[시時时] ?(?=\d\d?[분分])|\.(?=\d\d ?(?:uhr|[ap]m|น\.)))"
    r"([0-5]\d|\d(?=[분分]))(?::([0-5]\d))?(?!\d)[분分]?"
    r"(?: ?([ap])\.?m\b\.?)?(?: ?(utc|gmt)(?: ?([+-]\d\d?)(?::?([0-5]\d))?)?| ([+-]\d\d):?(\d\d))?"
)
_AFTERNOON = re.compile("下午|午後|오후")
_MORNING = re.compile("上午|午前|오전")
_AMOUNT = re.compile(rf"(?:(?<!\d)(\d{{1,3}}) ?|\b(?:{ONE}) )([^\W\d_前전]{{1,10}})")
_AGO = re.compile(rf"\b(?:{AGO_BEFORE}) |(?<![a-z])(?:{AGO_AFTER})(?![a-z])")
_JUST_NOW = re.compile(JUST_NOW)
_LETTERS = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)?")
_FIRST_YEAR = 1980
_MAX_METADATA_LENGTH = 80
_HAS_TIME = re.compile(r"\d[T ]\d")
# Systems write the year 1 or the Unix epoch for a date that was never set.
_UNSET = ("0", "1970-01-01")


class DateWords:
    """Words in lower case, and what they stand for."""

    def __init__(self) -> None:
        self.months = dict(_OTHER_MONTHS)
        self.weekdays: dict[str, int] = {}
        """Monday is 0."""
        self.days_back = dict(_OTHER_DAYS_BACK)
        """The words for today (0), yesterday (1) and the day before (2)."""
        self.units = {
            name: _UNITS[unit] for unit, names in _OTHER_UNITS.items() for name in names.split()
        }
        for locale in map(_read_locale, _LOCALES.split()):
            self._add_names(locale)
            self._add_relative_words(locale.get("date_fields", {}))
        # Sites cut the name of a month at any length.
        for name, month in list(self.months.items()):
            for length in (3, 4, 5, 6):
                self.months.setdefault(name[:length], month)
        self.day_names = frozenset((*self.weekdays, *self.days_back))

    def _add_names(self, locale: dict[str, Any]) -> None:
        for name, month in _names(locale["months"], "wide", "abbreviated"):
            # Catalan puts "de" or "d’" first. East Asian months are numbers.
            if re.fullmatch(_MONTH, name := re.sub(r"^d(?:e |['’])", "", name)):
                self.months.setdefault(name, month)
        for name, weekday in _names(locale["days"], "wide"):
            self.weekdays.setdefault(name, weekday)

    def _add_relative_words(self, fields: dict[str, Any]) -> None:
        for unit, length in _UNITS.items():
            for pattern in fields.get(unit, {}).get("past", {}).values():
                if name := _UNIT_IN_PATTERN.search(pattern):
                    self.units.setdefault(name[1].lower(), length)
        for offset, name in fields.get("day", {}).get("relative", {}).items():
            # Hungarian "ma" is a common word of other languages.
            if offset <= 0 and name != "ma":
                self.days_back.setdefault(name.lower(), -offset)


date_words = cache(DateWords)
"""The words, loaded when a date first needs them."""


def _read_locale(name: str) -> dict[str, Any]:
    from babel.localedata import resolve_locale_filename

    # `babel.Locale` would keep all the data of these locales for good: 37 MB in each worker.
    locale: dict[str, Any] = pickle.loads(Path(resolve_locale_filename(name)).read_bytes())
    return locale


def _names(contexts: dict[str, Any], *widths: str) -> Iterator[tuple[str, int]]:
    """The names of months or weekdays, inside a date and alone, each with its number."""
    for forms in contexts.values():
        for width in widths:
            for number, name in forms.get(width, {}).items():
                yield name.lower().rstrip("."), number


def _day_formats(years: str) -> list[re.Pattern[str]]:
    """The formats in which day and month cannot be confused. `years` matches a year in full."""
    month = rf"(?P<month>{_MONTH})\.?"
    day = r"(?<![\d:])(?P<day>\d\d?)(?:st|nd|rd|th|er|º)?(?![\d:])"
    year = rf"(?:(?:,? (?:de )?|[-/,])(?P<year>{years}|['’]\d\d|(?<=[-/])\d\d|\d\d(?=,? \d\d?:)))"
    formats = (
        rf"(?<!\d)(?P<year>{years}) ?[-/.年년] ?(?P<month>\d\d?) ?[-/.月월] ?(?P<day>\d\d?)"
        r"(?!\d)[日일]?",
        rf"(?P<year>{years})[-. ] ?{month}[- ]{day}",
        rf"(?=\d){day}\.?[-/ ]?(?:de |of )?{month}{year}?(?![\d:])",
        rf"\b{month}[- ]{day}{year}?",
        rf"\b{month},? (?:de )?(?P<year>{years}|['’]\d\d)(?!\d)(?P<day>)",
    )
    return [re.compile(each) for each in formats]


_YEAR_FIRST, *_WITH_MONTH_NAME = _day_formats(r"(?:19|20)\d\d|(?<=[ก-๎.] )25\d\d")
# A document may be centuries old. In running text, such a number is seldom a year.
_METADATA_FORMATS = _day_formats(r"\d{4}(?!\d)")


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
    text = _lower(text)
    if (iso := _ISO.search(text)) and (moment := read_machine_date(iso[0])):
        return FoundDate(moment, *iso.span())
    day = _fullest(_calendar_days(text, now))
    if day is None and (elapsed := _elapsed(text, now)):
        return elapsed
    day = day or _named_day(text, now)
    return _with_clock(day, text) if day else None


def iso_date(text: str) -> str | None:
    """A date from metadata in ISO 8601, with a time and an offset only if it came in that form.

    None unless day, month and year are all certain: `03/04/2021` is ambiguous.
    """
    text = text.strip()[:_MAX_METADATA_LENGTH]
    found = _normalized_iso(text) or _complete_day(_lower(text))
    return None if found is None or found.startswith(_UNSET) else found


def sort_key(moment: date) -> str:
    """A key that orders dates and times together, ignoring offsets."""
    return moment.isoformat()[:19]


def _lower(text: str) -> str:
    """Lower case of the same length, so that positions still hold."""
    return text.replace("İ", "i").lower()


def _normalized_iso(text: str) -> str | None:
    # Python would read a Unix time as a date without hyphens.
    if text.isdigit() and len(text) != len("20210304"):
        return None
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        return moment.isoformat("T", "seconds") if _HAS_TIME.search(text) else str(moment.date())
    return None


def _complete_day(text: str) -> str | None:
    for match, month in _matches(_METADATA_FORMATS, text):
        if match["day"] and len(match["year"] or "") == 4:
            with suppress(ValueError):
                return str(date(_year(match["year"]), month, int(match["day"])))
    return None


def _fullest(readings: Iterator[FoundDate]) -> FoundDate | None:
    """The most complete of overlapping readings: in "#12 May 3, 2020", 12 is not the day."""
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
        return year - _BUDDHIST_ERA if year >= _FIRST_YEAR + _BUDDHIST_ERA else year
    return year + (1900 if year >= _FIRST_YEAR % 100 else 2000)


def _calendar_days(text: str, now: datetime) -> Iterator[FoundDate]:
    if not any(map(str.isdecimal, text)):
        return
    if (match := _YEAR_FIRST.search(text)) and (day := _day(*map(int, match.groups()))):
        yield FoundDate(day, *match.span())
    if match := _NUMERIC.search(text):
        yield from _numeric_day(match)
    for match, month in _matches(_WITH_MONTH_NAME, text):
        if found := _dated(match, month, now):
            yield found


def _matches(formats: list[re.Pattern[str]], text: str) -> Iterator[tuple[re.Match[str], int]]:
    """The matches that have a month, overlapping ones too, each with the month's number."""
    for pattern in formats:
        match = pattern.search(text)
        while match:
            name = match["month"]
            if month := int(name) if name.isdecimal() else date_words().months.get(name):
                yield match, month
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
        is_short_buddhist = len(match["year"]) == 2 and "ก" <= match["month"][0] <= "๎"
        day = _day(_year("25" * is_short_buddhist + match["year"]), month, number)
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
    units = date_words().units
    amounts = [match for match in _AMOUNT.finditer(text) if match[2] in units]
    if not amounts:
        return None
    elapsed = sum((int(match[1] or 1) * units[match[2]] for match in amounts), timedelta())
    if elapsed.days > 365 * (now.year - _FIRST_YEAR):
        return None
    moment = local - elapsed
    start, end = min(ago.start(), amounts[0].start()), max(ago.end(), amounts[-1].end())
    return FoundDate(moment.date() if elapsed.days else moment, start, end, rough=True)


def _named_day(text: str, now: datetime) -> FoundDate | None:
    known = date_words()
    for word in _LETTERS.finditer(text):
        back = known.days_back.get(word[0])
        if word[0] in known.weekdays and _CLOCK.search(text):
            back = (now.weekday() - known.weekdays[word[0]] - 1) % 7 + 1
        # "Hier" is yesterday in French, but "here" in German and Dutch.
        if back is not None and (_CLOCK.search(text) or (word[0] == text and text != "hier")):
            return FoundDate(now.date() - timedelta(days=back), *word.span(), rough=True)
    return None


def _with_clock(day: FoundDate, text: str) -> FoundDate:
    match = _CLOCK.search(text, day.end) or _CLOCK.search(text, 0, day.start)
    if match is None or int(match[1]) > 23 or match.start() > day.end + 16:
        return day
    hour = int(match[1])
    if match[4] == "a" or _MORNING.search(text):
        hour %= 12
    elif match[4] or _AFTERNOON.search(text):
        hour = hour % 12 + 12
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
