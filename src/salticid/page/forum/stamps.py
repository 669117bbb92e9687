"""The dates that stand on a page."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from salticid.page.forum import date_words, marks
from salticid.page.forum.dates import Reading, find_date, read_machine_date
from salticid.page.forum.layout import INLINE, Box, Layout, line_of

_LONGEST_TEXT = 110
_MOST_OTHER_TEXT = 60
_MACHINE_ATTRIBUTES = ("datetime", "data-time", "data-timestamp", "data-date", "data-datetime")
_MAYBE_DATE = re.compile(
    r"\d(?:[-/.:] ?\d|.*[^\W\d])|[^\W\d].*\d|"
    rf"\b(?:{date_words.AGO_AFTER}|{date_words.AGO_BEFORE}|now|eben|instant)\b|что|刚刚",
    re.IGNORECASE,
)
_LEADING_CLOCK = re.compile(r"\W{0,3}(?:\w{1,5} )?\d\d?[:h]\d\d")
_JOINED = re.compile(
    r"join|regist|since|seit|dabei|inscri|iscritt|desde|depuis|sinds|dołącz|rejestr|регистр|注册|登録"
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
    reading: Reading
    text: str
    """As shown."""
    rest: str = ""
    """The other words of its box."""
    exact: bool = False
    """Given for machines."""
    aside: bool = False
    """Labelled as the date of an edit or of joining."""


def find_stamps(layout: Layout, now: datetime) -> list[Stamp]:
    stamps: list[Stamp] = []
    done = 0
    label = ""
    for box in layout.boxes:
        if box.index < done:
            continue
        if box.text:
            stamp = _in_text(layout, box, now) if box.size <= _LONGEST_TEXT else None
        elif box.attributes and box.size <= _MOST_OTHER_TEXT:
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


def _is_aside(stamp: Stamp, label: str) -> bool:
    box = stamp.box
    if box.marks_above(3) & (marks.JOINED | marks.EDIT) and "datePublished" not in box.names:
        return True
    own_label = stamp.rest.partition("\n")[0]
    if not own_label and not any(map(str.isdecimal, label)):
        own_label = f"{label} {box.parent.get('title')[:20]}"
    return bool(_JOINED.search(own_label) or EDITED.search(own_label))


def _in_element(layout: Layout, box: Box, now: datetime) -> Stamp | None:
    attributes = box.attributes
    values = [attributes[name] for name in _MACHINE_ATTRIBUTES if name in attributes]
    if box.marks & (marks.DATE | marks.EDIT) and "content" in attributes:
        values.append(attributes["content"])
    for value in values:
        if moment := read_machine_date(value or ""):
            return Stamp(box, Reading(moment, 0, 0), layout.text(box), exact=True)
    title = box.get("title")
    if 6 <= len(title) <= _MOST_OTHER_TEXT and _MAYBE_DATE.search(title):
        reading = find_date(title + _clock_after(layout, box), now)
        if reading and not reading.rough and reading.end - reading.start > len(title) - 14:
            shown = layout.text(box) + _clock_after(layout, box)
            return Stamp(box, reading, shown or title)
    if box.marks & marks.DATE and box.end - box.index > 3:
        return _in_pieces(layout, box, now)
    return None


def _in_pieces(layout: Layout, box: Box, now: datetime) -> Stamp | None:
    """A date whose day, month and year are elements of their own."""
    pieces = [each.text for each in layout.inside(box) if each.text]
    if len(pieces) < 2 or max(map(len, pieces)) > 9:
        return None
    return _stamp(box, " ".join(pieces), now)


def _in_text(layout: Layout, box: Box, now: datetime) -> Stamp | None:
    text = box.text
    if not _MAYBE_DATE.search(text) and text.lower().strip(", ") not in date_words.DAYS_BACK:
        return None
    return _stamp(box, text + _clock_after(layout, box), now)


def _stamp(box: Box, text: str, now: datetime) -> Stamp | None:
    reading = find_date(text, now)
    if reading is None:
        return None
    rest = f"{text[: reading.start]}\n{text[reading.end :]}"
    if len(rest) > (_MOST_OTHER_TEXT if isinstance(reading.moment, datetime) else 36):
        return None
    return Stamp(box, reading, text[reading.start : reading.end], rest)


def _clock_after(layout: Layout, box: Box) -> str:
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

    def _vote(self, reading: Reading) -> int:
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
