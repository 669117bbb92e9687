"""The words of dates in some thirty languages: from CLDR, and those that only sites use."""

import pickle
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any

# Where two languages share a word, the earlier one has it.
_LOCALES = (
    "en de de_AT sv nl id da no sl fr es ca pt it ro pl cs hu fi tr ru uk bg el ar he vi"
    " zh zh_Hant ja ko"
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
            if (name := re.sub(r"^d(?:e |['’])", "", name)).isalpha() and len(name) > 2:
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


@cache
def date_words() -> DateWords:
    """The words, loaded when a date first needs them."""
    return DateWords()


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
