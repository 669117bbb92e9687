"""The dates that stand on a page."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import lru_cache

from salticid.page.boxes import marks
from salticid.page.boxes.box import INLINE, Box, line_of
from salticid.page.boxes.tree import BoxTree
from salticid.page.dates.parser import FoundDate, find_date, read_machine_date
from salticid.page.dates.words import AGO_AFTER, AGO_BEFORE, JUST_NOW, date_words

_LONGEST_TEXT = 110
_MOST_OTHER_TEXT = 60
_MACHINE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "data-date", "data-datetime")
_TELLING = frozenset(("title", *_MACHINE_ATTRIBUTES))
_DATED = marks.DATE | marks.EDIT
_DATE_HINT = re.compile(
    rf"\d[-/.:年년] ?\d"
    rf"|(?<![a-z])(?:{AGO_AFTER})(?![a-z])|\b(?:{AGO_BEFORE}) "
    rf"|{JUST_NOW}"
)
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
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
class Stamp:
    """A date on the page."""

    box: Box
    reading: FoundDate
    text: str
    """As shown."""
    rest: str = ""
    """The other words of its box."""
    exact: bool = False
    """Given for machines."""
    aside: bool = False
    """Labelled as the date of an edit or of joining."""


def find_stamps(layout: BoxTree, now: datetime) -> list[Stamp]:
    stamps: list[Stamp] = []
    done = 0
    label = ""
    for box in layout.boxes:
        if box.index < done:
            continue
        if box.text:
            stamp = _in_text(layout, box, now) if box.size <= _LONGEST_TEXT else None
        elif box.size <= _MOST_OTHER_TEXT and (
            box.marks & _DATED or not _TELLING.isdisjoint(box.attributes)
        ):
            stamp = _in_element(layout, box, now)
        else:
            continue
        if stamp:
            stamp.aside = _is_aside(stamp, label)
            stamps.append(stamp)
            done, label = box.end, ""
        elif box.text:
            label = box.text if box.size < 32 and not box.link else ""
    return stamps


def stamps_between(stamps: list[Stamp], start: int, end: int) -> list[Stamp]:
    """Those from the box `start` up to `end`."""
    first, last = (
        bisect_left(stamps, at, key=lambda stamp: stamp.box.index) for at in (start, end)
    )
    return stamps[first:last]


def _is_aside(stamp: Stamp, label: str) -> bool:
    box = stamp.box
    if box.marks_above(3) & (marks.JOINED | marks.EDIT) and "datePublished" not in box.names:
        return True
    own_label = stamp.rest.partition("\n")[0]
    if not own_label and not any(map(str.isdecimal, label)):
        own_label = f"{label} {box.parent.get('title')[:20]}"
    return bool(_JOINED.search(own_label) or EDITED.search(own_label))


def _in_element(layout: BoxTree, box: Box, now: datetime) -> Stamp | None:
    attributes = box.attributes
    values = [attributes[name] for name in _MACHINE_ATTRIBUTES if name in attributes]
    if box.marks & _DATED and "content" in attributes:
        values.append(attributes["content"])
    for value in values:
        if moment := read_machine_date(value or ""):
            return Stamp(box, FoundDate(moment, 0, 0), layout.text(box), exact=True)
    title = box.get("title")
    if 6 <= len(title) <= _MOST_OTHER_TEXT and _may_be_date(title):
        reading = find_date(title + _clock_after(layout, box), now)
        if reading and not reading.rough and reading.end - reading.start > len(title) - 14:
            shown = layout.text(box) + _clock_after(layout, box)
            return Stamp(box, reading, shown or title)
    if box.marks & marks.DATE and box.end - box.index > 3:
        return _in_pieces(layout, box, now)
    return None


def _in_pieces(layout: BoxTree, box: Box, now: datetime) -> Stamp | None:
    """A date whose day, month and year are elements of their own."""
    pieces = [each.text for each in layout.inside(box) if each.text]
    if len(pieces) < 2 or max(map(len, pieces)) > 9:
        return None
    return _stamp(box, " ".join(pieces), now)


def _in_text(layout: BoxTree, box: Box, now: datetime) -> Stamp | None:
    text = box.text
    return _stamp(box, text + _clock_after(layout, box), now) if _may_be_date(text) else None


@lru_cache(maxsize=8192)
def _may_be_date(text: str) -> bool:
    """Cached, since a site's labels come again on every page."""
    if _DATE_HINT.search(text := text.lower()):
        return True
    words = _WORD.findall(text)
    if len(words) < 4 and not date_words().day_names.isdisjoint(words):
        return True
    return any(map(str.isdecimal, text)) and not date_words().months.keys().isdisjoint(words)


def _stamp(box: Box, text: str, now: datetime) -> Stamp | None:
    reading = find_date(text, now)
    if reading is None:
        return None
    rest = f"{text[: reading.start]}\n{text[reading.end :]}"
    if len(rest) > (_MOST_OTHER_TEXT if isinstance(reading.moment, datetime) else 36):
        return None
    return Stamp(box, reading, text[reading.start : reading.end], rest)


def _clock_after(layout: BoxTree, box: Box) -> str:
    """The time of day, where it follows the date in a box of its own."""
    following = layout.boxes[box.end : box.end + 4]
    for count, each in enumerate(following, 1):
        if each.tag not in INLINE and each.tag != "br":
            break
        if each.size > 3 and each.text:
            text = line_of(following[:count])
            if each.size < 20 and _LEADING_CLOCK.match(text):
                return text if text[0] == "," else f" {text}"
            break
    return ""


class Calendar:
    """Settles the order of day and month for a page."""

    def __init__(self, stamps: list[Stamp], site_votes: int, language: str, now: datetime) -> None:
        self._tomorrow = (now + timedelta(days=1)).date().isoformat()
        self.votes = sum(self._vote(stamp.reading) for stamp in stamps if not _in_prose(stamp))
        self._known = site_votes + self.votes
        self._language = language

    def _vote(self, reading: FoundDate) -> int:
        if reading.swapped is None:
            return reading.day_first
        day_first, month_first = (
            moment.isoformat()[:10] <= self._tomorrow
            for moment in (reading.moment, reading.swapped)
        )
        return day_first - month_first

    def is_guess(self, stamp: Stamp) -> bool:
        return stamp.reading.swapped is not None and not self._known

    def moment(self, stamp: Stamp) -> date:
        reading = stamp.reading
        if reading.swapped is None:
            return reading.moment
        day_first = self._known > 0 if self._known else self._day_first_by_custom(stamp.text)
        return reading.moment if day_first else reading.swapped

    def _day_first_by_custom(self, text: str) -> bool:
        if "." in text[:3]:
            return True
        if self._language in ("", "en"):
            return not text.lower().endswith(("am", "pm"))
        return self._language != "en-us"


def _in_prose(stamp: Stamp) -> bool:
    """Members write dates in their own order, not the site's."""
    return len(stamp.rest) > 20 and not isinstance(stamp.reading.moment, datetime)
