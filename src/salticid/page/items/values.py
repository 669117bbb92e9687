"""What a value looks like, and prices, numbers and dates in a normal form."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from salticid.page.dates import date_words, iso_date

Look = Literal["text", "prose", "number", "code", "price", "date", "phone", "email", "url", "image"]

_LONGEST_SHORT = 60
_LONGEST_TEXT = 200
_SPARE_CHARACTERS = 14
_AMOUNT = r"\d{1,3}(?:[ \u202f'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*"
_SIGNS = {
    "€": "EUR", "£": "GBP", "$": "USD", "US$": "USD", "R$": "BRL", "C$": "CAD", "CA$": "CAD",
    "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "HK$": "HKD", "NT$": "TWD", "S$": "SGD", "MX$": "MXN",
    "¥": "JPY", "￥": "JPY", "円": "JPY", "元": "CNY", "₩": "KRW", "원": "KRW", "₹": "INR",
    "Rs": "INR", "₽": "RUB", "руб": "RUB", "р.": "RUB", "₴": "UAH", "грн": "UAH", "zł": "PLN",
    "Kč": "CZK", "Ft": "HUF", "lei": "RON", "лв": "BGN", "₺": "TRY", "TL": "TRY", "₪": "ILS",
    "₫": "VND", "฿": "THB", "₱": "PHP", "₦": "NGN", "Rp": "IDR", "RM": "MYR", "Fr.": "CHF",
    "Euro": "EUR", "euro": "EUR", "euros": "EUR", "kr": None, "Kr": None,
}  # fmt: skip
_SHARED_SIGNS = {
    "$": "CAD AUD NZD MXN SGD HKD TWD ARS CLP COP UYU",
    "¥": "CNY",
    "￥": "CNY",
    "元": "TWD",
    "Rs": "PKR LKR NPR",
    "kr": "SEK NOK DKK ISK",
    "Kr": "SEK NOK DKK ISK",
}
"""Signs that mean another currency in the countries that have one of these."""
_NUMBER = re.compile(rf"(?:[~≈] ?)?([-−]?)({_AMOUNT}) ?((?:[^\W\d]|[%°²³\"/. ★])*)")
_LONGEST_UNIT = 16
_CODE = re.compile(r"(?=.*\d)[A-Za-z0-9#][A-Za-z0-9./_-]{3,}")
_PHONE = re.compile(r"(?<![\w.,-])(?!97[89]-)[+(]{0,2}\d{1,5}\)?(?:[ ./-]{1,2}\(?\d{1,8}\)?){1,5}")
_EMAIL = re.compile(r"[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_URL = re.compile(r"(?:https?://|www\.)\S+")
_DOMAIN = re.compile(r"(?:[a-z0-9-]{2,63}\.)+(?:com|org|net|edu|gov|info|[a-z]{2})(?:/\S*)?")
_DIGIT = re.compile(r"\d")
_YEAR = r"(?:1\d|20)\d\d"
_MONTH = r"[^\W\d_]{3,12}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th|er|º|\.)?"
_NUMERIC_DATE = re.compile(rf"(?<![\d./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?({_YEAR}|\d\d)(?![./-]?\d)")
_YEAR_FIRST = re.compile(
    rf"(?<![\d-]){_YEAR} ?[-/.年년] ?[01]?\d ?[-/.月월] ?[0-3]?\d(?![\d-])[日일]?"
)
_NAMED_DATE = re.compile(
    rf"(?<!\w)(?:({_DAY})[ -]?(?:de |of )?)?({_MONTH})[ -]?({_DAY}(?!\d))?,?[ -]?(?:de )?"
    rf"({_YEAR})(?!\d)"
)
_CLOCK = re.compile(r"T?\d\d?:\d\d\S*(?: ?[AaPp][Mm])?")


class Price(NamedTuple):
    amount: str
    """As the page writes it."""
    sign: str
    text: str


class Notation(Struct, frozen=True):
    """How one column writes its numbers and dates, where its values show it."""

    decimal_mark: str | None = None
    day_first: bool | None = None


@lru_cache(maxsize=4096)
def look_of(text: str) -> Look:
    if _URL.fullmatch(text) or _DOMAIN.fullmatch(text):
        return "url"
    if len(text) > _LONGEST_SHORT:
        return "prose" if len(text) > _LONGEST_TEXT else "text"
    if _EMAIL.fullmatch(text):
        return "email"
    if not _DIGIT.search(text):
        return "text"
    if (price := find_price(text)) and len(text) <= 2 * len(price.text) + _SPARE_CHARACTERS:
        return "price"
    day = _find_date(text)
    if day and len(_CLOCK.sub("", text)) <= len(day) + _SPARE_CHARACTERS // 2:
        return "date"
    if _find_phone(text) == text:
        return "phone"
    if (number := _NUMBER.fullmatch(text)) and len(number[3]) <= _LONGEST_UNIT:
        digits = number[2]
        is_code = digits.isdecimal() and (len(digits) > 9 or (len(digits) > 1 and digits[0] == "0"))
        return "code" if is_code else "number" if to_number(digits) else "text"
    return "code" if _CODE.fullmatch(text) else "text"


def part_of(text: str, look: Look) -> str | None:
    """The first part of a text that has this look, such as the date in "Penguin (May 2009)"."""
    if look == "price":
        return price.text if (price := find_price(text)) else None
    if look == "date":
        return _find_date(text)
    if look == "phone":
        return _find_phone(text)
    pattern = {"email": _EMAIL, "url": _URL}.get(look) or re.compile(_AMOUNT)
    return found[0] if (found := pattern.search(text)) else None


def find_price(text: str) -> Price | None:
    found = _price_pattern().search(text)
    if found is None:
        return None
    return Price(found["after"] or found["before"], found["leads"] or found["trails"], found[0])


def currency_of(sign: str, host: str) -> str | None:
    """The ISO 4217 code. The site's country tells which dollar or crown it is."""
    if sign in _SHARED_SIGNS:
        from babel.numbers import get_territory_currencies

        for code in get_territory_currencies(host.rpartition(".")[2].upper()):
            if code in _SHARED_SIGNS[sign]:
                return code
    return _SIGNS.get(sign, sign)


def may_stand_for(sign: str, code: str) -> bool:
    return code in (sign, _SIGNS.get(sign), *_SHARED_SIGNS.get(sign, "").split())


def to_number(amount: str, decimal_mark: str | None = None) -> str | None:
    """`1.299,00` as `1299.00`. Without a mark to go by, `1,299` has thousands and no decimals."""
    mark = _decimal_mark(amount) or decimal_mark
    whole, _, fraction = amount.rpartition(mark) if mark and mark in amount else (amount, "", "")
    groups = re.split(r"\D", whole)
    if len(groups) > 1 and (len(groups[-1]) != 3 or not all(0 < len(g) <= 3 for g in groups)):
        return None
    if not ("".join(groups) + fraction).isdecimal():
        return None
    digits = "".join(groups) + (f".{fraction}" if fraction else "")
    return "".join(str(unicodedata.decimal(each, each)) for each in digits)


def notation_of(values: Iterable[str], look: Look, language: str | None) -> Notation:
    """What the values show, or else what is usual in the page's language."""
    usual = _usual_notation(language or "")
    if look == "date":
        dates = list(filter(None, map(_NUMERIC_DATE.search, values)))
        orders = {int(d[1]) > 12 for d in dates if max(int(d[1]), int(d[3])) > 12}
        if len(orders) == 1 or any(each[2] == "." for each in dates):
            return Notation(day_first=orders != {False})
        return Notation(day_first=usual.day_first)
    amounts = filter(None, (part_of(value, "number") for value in values))
    marks = set(filter(None, map(_decimal_mark, amounts)))
    if len(marks) == 1:
        return Notation(decimal_mark=marks.pop())
    # No price has three decimals, but a weight may.
    return Notation(decimal_mark=usual.decimal_mark if look == "number" else None)


def normalized(text: str, look: Look, notation: Notation) -> str | float | None:
    """A price or number as a number, and a date in ISO 8601. None where it is in doubt."""
    if look == "date":
        return _to_date(text, notation.day_first)
    sign, amount = "", None
    if look == "price" and (price := find_price(text)):
        # A range, or an old price beside the new, is not one number.
        rest = text.replace(price.text, "", 1)
        amount = (
            None
            if find_price(rest) or re.search(r"^ ?[-–]+ ?\d|\d ?[-–] ?$", rest)
            else price.amount
        )
    elif look in ("price", "number") and (number := _NUMBER.fullmatch(text)):
        sign, amount = "-" * len(number[1]), number[2]
    digits = amount and to_number(amount, notation.decimal_mark)
    if not digits or len(digits) > 18:
        return None
    return float(sign + digits) if "." in digits else int(sign + digits)


def _decimal_mark(amount: str) -> str | None:
    """The decimal mark, if this amount alone shows which it is."""
    marks = re.findall(r"[.,]", amount)
    if not marks:
        return None
    last: str = marks[-1]
    if marks.count(last) > 1:
        return "," if last == "." else "."
    whole, _, fraction = amount.rpartition(last)
    could_be_thousands = len(fraction) == 3 and len(whole) <= 3 and whole != "0"
    return None if could_be_thousands else last


def _usual_notation(language: str) -> Notation:
    from babel import Locale, UnknownLocaleError
    from babel.numbers import get_decimal_symbol

    try:
        locale = Locale.parse(language.replace("-", "_"))
    except (ValueError, UnknownLocaleError):
        return Notation()
    pattern = locale.date_formats["short"].pattern
    is_known = locale.language != "en" or locale.territory is not None
    day_first = pattern.find("d") < pattern.find("M") if is_known else None
    return Notation(get_decimal_symbol(locale), day_first)


@cache
def _price_pattern() -> re.Pattern[str]:
    from babel.core import get_global

    periods = (each for country in get_global("territory_currencies").values() for each in country)
    codes = {code for code, _, end, is_tender in periods if is_tender and end is None}
    signs = "|".join(map(re.escape, sorted({*codes, *_SIGNS}, key=lambda sign: (-len(sign), sign))))
    return re.compile(
        rf"(?<![^\W_])(?P<leads>{signs})\.? ?(?P<after>{_AMOUNT})"
        rf"|(?<![\d.,])(?P<before>{_AMOUNT})(?:[,.:]?[-–])? ?(?P<trails>{signs})(?![A-Za-zа-я])"
    )


def _find_phone(text: str) -> str | None:
    for found in _PHONE.finditer(text):
        groups = re.findall(r"\d+", found[0])
        is_dialled = found[0][0] in "+(0" or (len(groups) > 2 and len(groups[-1]) != 3)
        if is_dialled and 8 <= sum(map(len, groups)) <= 15 and not _find_date(found[0]):
            return found[0]
    return None


def _find_date(text: str) -> str | None:
    if found := _YEAR_FIRST.search(text):
        return found[0]
    if (found := _NUMERIC_DATE.search(text)) and min(int(found[1]), int(found[3])) in range(1, 13):
        return found[0] if len(found[0]) > len("1.2.10") else None
    named = _NAMED_DATE.finditer(text)
    return next((each[0] for each in named if _month(each[2])), None)


def _month(name: str) -> int | None:
    return date_words().months.get(name.rstrip(".").lower())


def _to_date(text: str, day_first: bool | None) -> str | None:
    shown = _find_date(text) or ""
    if numeric := _NUMERIC_DATE.fullmatch(shown):
        first, second, year = int(numeric[1]), int(numeric[3]), int(numeric[4])
        if max(first, second) > 12 or first == second:
            day_first = first >= second
        if year < 100:
            year += 2000 if year <= date.today().year % 100 + 10 else 1900
        day, month = (first, second) if day_first else (second, first)
        return None if day_first is None else iso_date(f"{year}-{month}-{day}")
    if (named := _NAMED_DATE.fullmatch(shown)) and not (named[1] or named[3]):
        return f"{named[4]}-{_month(named[2]):02}"
    return iso_date(text) or iso_date(shown)
