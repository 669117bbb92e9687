"""Finding the dates on a page, and deciding the order of day and month."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from salticid.page.boxes import flags
from salticid.page.boxes.tree import INLINE, Box, BoxTree, line_of
from salticid.page.dates import (
    AGO_AFTER,
    AGO_BEFORE,
    JUST_NOW,
    FoundDate,
    date_words,
    find_date,
    read_machine_date,
)

_LONGEST_TEXT = 110
_MAX_OTHER_TEXT = 60
_MACHINE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "data-date", "data-datetime")
_DATE_ATTRIBUTES = frozenset(("title", *_MACHINE_ATTRIBUTES))
_DATED = flags.DATE | flags.EDIT
_DATE_HINT = re.compile(
    rf"\d[-/.:年년] ?\d"
    rf"|(?<![a-z])(?:{AGO_AFTER})(?![a-z])|\b(?:{AGO_BEFORE}) "
    rf"|{JUST_NOW}"
)
_WORD = re.compile(r"[ก-๎]+(?:\.[ก-๎])?|[^\W\d_]+(?:['’][^\W\d_]+)?")
_LEADING_CLOCK = re.compile(r"\W{0,3}(?:\w{1,5} )?\d\d?[:h]\d\d")
_JOINED = re.compile(
    r"join|regist|since|seit|dabei|inscri|iscritt|desde|depuis"
    r"|sinds|dołącz|rejestr|регистр|注册|登録"
    r"|last (?:seen|visit|active|online)|current time|it is currently",
    re.IGNORECASE,
)
EDITED = re.compile(
    r"\bedit|modifi|bearbeitet|geändert|[ée]dit[éa]|bewerkt|gewijzigd|edytow|редакт|编辑|編集",
    re.IGNORECASE,
)


@dataclass(slots=True)
class PageDate:
    """A date on the page."""

    box: Box
    parsed: FoundDate
    text: str
    """The date as the page shows it."""
    rest: str = ""
    """The other words of its box."""
    exact: bool = False
    """From a machine-readable attribute."""
    is_incidental: bool = False
    """Labelled as the date of an edit or of joining."""

    @property
    def may_date_post(self) -> bool:
        return not (self.is_incidental or self.box.inherited & flags.QUOTE)


def find_dates(tree: BoxTree, now: datetime) -> list[PageDate]:
    dates: list[PageDate] = []
    done = 0
    label = ""
    for box in tree.boxes:
        if box.index < done:
            continue
        if box.text:
            is_likely = box.size <= _LONGEST_TEXT and _may_be_date(box.text)
            found = _page_date(box, box.text + _clock_after(tree, box), now) if is_likely else None
        elif box.size <= _MAX_OTHER_TEXT and (
            box.flags & _DATED or not _DATE_ATTRIBUTES.isdisjoint(box.attributes)
        ):
            found = _in_element(tree, box, now)
        else:
            continue
        if found:
            found.is_incidental = _is_incidental(found, label)
            dates.append(found)
            done, label = box.end, ""
        elif box.text:
            label = box.text if box.size < 32 and not box.link else ""
    return dates


def dates_between(dates: list[PageDate], start: int, end: int) -> list[PageDate]:
    """The dates from the box `start` up to `end`."""
    first, last = (bisect_left(dates, at, key=lambda found: found.box.index) for at in (start, end))
    return dates[first:last]


def _is_incidental(found: PageDate, label: str) -> bool:
    box = found.box
    if box.flags_above(3) & (flags.JOINED | flags.EDIT) and "datePublished" not in box.names:
        return True
    own_label = found.rest.partition("\n")[0]
    if not own_label and not any(map(str.isdecimal, label)):
        own_label = f"{label} {box.parent.get('title')[:20]}"
    return bool(_JOINED.search(own_label) or EDITED.search(own_label))


def _in_element(tree: BoxTree, box: Box, now: datetime) -> PageDate | None:
    attributes = box.attributes
    values = [attributes[name] for name in _MACHINE_ATTRIBUTES if name in attributes]
    if box.flags & _DATED and "content" in attributes:
        values.append(attributes["content"])
    for value in values:
        if moment := read_machine_date(value or ""):
            return PageDate(box, FoundDate(moment, 0, 0), tree.text(box), exact=True)
    title = box.get("title")
    if 6 <= len(title) <= _MAX_OTHER_TEXT and _may_be_date(title):
        parsed = find_date(title + _clock_after(tree, box), now)
        if parsed and not parsed.rough and parsed.end - parsed.start > len(title) - 14:
            shown = tree.text(box) + _clock_after(tree, box)
            return PageDate(box, parsed, shown or title)
    if box.flags & flags.DATE and box.end - box.index > 3:
        # Day, month and year may be elements of their own.
        pieces = [each.text for each in tree.inside(box) if each.text]
        if len(pieces) > 1 and max(map(len, pieces)) <= 9:
            return _page_date(box, " ".join(pieces), now)
    return None


@lru_cache(maxsize=8192)
def _may_be_date(text: str) -> bool:
    """A quick test. It is cached, since a site's labels come again on every page."""
    if _DATE_HINT.search(text := text.lower()):
        return True
    words = _WORD.findall(text)
    if len(words) < 4 and not date_words().day_names.isdisjoint(words):
        return True
    return any(map(str.isdecimal, text)) and not date_words().months.keys().isdisjoint(words)


def _page_date(box: Box, text: str, now: datetime) -> PageDate | None:
    parsed = find_date(text, now)
    if parsed is None:
        return None
    rest = f"{text[: parsed.start]}\n{text[parsed.end :]}"
    if len(rest) > (_MAX_OTHER_TEXT if isinstance(parsed.moment, datetime) else 36):
        return None
    return PageDate(box, parsed, text[parsed.start : parsed.end], rest)


def _clock_after(tree: BoxTree, box: Box) -> str:
    """The time of day, where it follows the date in a box of its own."""
    following = tree.boxes[box.end : box.end + 4]
    for count, each in enumerate(following, 1):
        if each.tag not in INLINE and each.tag != "br":
            break
        if each.size > 3 and each.text:
            text = line_of(following[:count])
            if each.size < 20 and _LEADING_CLOCK.match(text):
                return text if text[0] == "," else f" {text}"
            break
    return ""


class DateOrder:
    """Decides whether a page's dates put the day or the month first. Unambiguous dates vote."""

    def __init__(
        self, dates: list[PageDate], site_votes: int, language: str, now: datetime
    ) -> None:
        self._tomorrow = (now + timedelta(days=1)).date().isoformat()
        self.votes = sum(self._vote(found.parsed) for found in dates if not _in_prose(found))
        self._known = site_votes + self.votes
        self._language = language

    def _vote(self, parsed: FoundDate) -> int:
        if parsed.swapped is None:
            return parsed.day_first
        day_first, month_first = (
            moment.isoformat()[:10] <= self._tomorrow for moment in (parsed.moment, parsed.swapped)
        )
        return day_first - month_first

    def is_guess(self, found: PageDate) -> bool:
        return found.parsed.swapped is not None and not self._known

    def moment(self, found: PageDate) -> date:
        parsed = found.parsed
        if parsed.swapped is None:
            return parsed.moment
        day_first = self._known > 0 if self._known else self._guess_day_first(found.text)
        return parsed.moment if day_first else parsed.swapped

    def _guess_day_first(self, text: str) -> bool:
        if "." in text[:3]:
            return True
        if self._language in ("", "en"):
            return not text.lower().endswith(("am", "pm"))
        return self._language != "en-us"


def _in_prose(found: PageDate) -> bool:
    """Whether a date is in a member's text, and so need not follow the site's order."""
    return len(found.rest) > 20 and not isinstance(found.parsed.moment, datetime)
