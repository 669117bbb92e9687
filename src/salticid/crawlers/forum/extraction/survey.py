"""Running counts over a page's boxes, so that any stretch of it is summed up at once."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

import numpy as np

from salticid.crawlers.forum.extraction.stamps import find_stamps
from salticid.page.boxes import marks
from salticid.page.boxes.box import Box
from salticid.page.boxes.tree import BoxTree

_NO_DIGITS = str.maketrans("", "", "0123456789")
_NOT_PROSE = marks.CONTROL | marks.HIDDEN | marks.SIGNATURE
_EMPHASIS = frozenset(("b", "strong", "cite"))
_SENTENCE = 25
_HOST = re.compile(r"^(?:https?:)?//[^/]*")
# Whole parts of a URL only: a thread's slug may hold any of these words.
_USER_URL = re.compile(
    r"(?:^|[/?&;=_.])(?:(?:view|show|user)?(?:profile?|perfil)s?|(?:show)?users?|userinfo|members?"
    r"|memberlist|membres?|mitglied(?:er)?|usuarios?|people|authors?)(?:[/.=?&;,_]|$|-?\d|-\w+$)"
    r"|(?:^|/)u/|/[@~]|[?&;](?:u|user_?id)=|(?<![a-z])uid[-=]",
    re.IGNORECASE,
)
LONGEST_NAME = 40
POST_NUMBER = re.compile(r"(?:[^\W\d]{2,10} )?(?:#|№|n°) ?(\d[\d,.]{0,9})", re.IGNORECASE)
COUNT = re.compile(
    r"(?:[^\W\d]{2,14}:? )?(\d{1,3}(?:[,. ]\d{3}){1,3}|\d{1,9}(?:[.,]\d)?)([kKM]\b)?"
    r"(?: [^\W\d]{2,14})?"
)


def _user_links(layout: BoxTree) -> set[int]:
    """The links to members. A forum that itself lies under /members/ is not one of them."""
    own = _USER_URL.search(_HOST.sub("", layout.document.url))
    folder = own[0] if own and own[0].endswith(("/", "~")) else "#"
    return {
        link.index
        for link in layout.links
        if link.size <= 2 * LONGEST_NAME and _leads_to_user(link.get("href")[:300], folder)
    }


@lru_cache(maxsize=4096)
def _leads_to_user(href: str, own_folder: str) -> bool:
    return bool(_USER_URL.search(_HOST.sub("", href).replace(own_folder, "/", 1)))


class Tally:
    """Amounts at boxes, summed over ranges of them."""

    def __init__(self, length: int, amounts: Iterable[tuple[Box, int]]) -> None:
        values = np.zeros(length + 1, np.int64)
        for box, amount in amounts:
            values[box.index + 1] = amount
        self.array = values.cumsum()
        self._sums: list[int] = self.array.tolist()
        self.total = self._sums[-1]

    def between(self, start: int, end: int) -> int:
        return self._sums[end] - self._sums[start]

    def of(self, box: Box) -> int:
        return self._sums[box.end] - self._sums[box.index]


class Survey:
    """Where a page has prose, dates, names and the like."""

    def __init__(self, layout: BoxTree, now: datetime) -> None:
        self.layout = layout
        self.stamps = find_stamps(layout, now)
        self.stamp_at = {
            index: stamp for stamp in self.stamps for index in range(stamp.box.index, stamp.box.end)
        }
        unquoted = [box for box in layout.texts if not box.within & marks.QUOTE]
        short = [
            box
            for box in unquoted
            if box.size <= LONGEST_NAME and box.index not in self.stamp_at
            if not box.within & marks.HIDDEN
        ]
        self.user_links = _user_links(layout)
        self.dates = self._count(
            stamp.box
            for stamp in self.stamps
            if not (stamp.aside or stamp.box.within & marks.QUOTE)
        )
        self.users = self._count(box for box in short if self.names_user(box))
        self.names = self._count(
            box
            for box in short
            if box.link or box.parent.tag in _EMPHASIS or box.within & marks.HEADING
        )
        self.numbers = self._count(box for box in short if POST_NUMBER.fullmatch(box.text))
        self.counts = self._count(box for box in short if COUNT.fullmatch(box.text))
        self.headings = self._count(box for box in unquoted if box.within & marks.HEADING)
        self.furniture = self._count(box for box in unquoted if box.within & _NOT_PROSE)
        self.linked = self._measure(box for box in layout.texts if box.link)

        wordings = {box.index: box.text.translate(_NO_DIGITS) for box in unquoted}
        seen = Counter(wordings.values())
        self.repeats = {index for index, wording in wordings.items() if seen[wording] > 1}
        self.repeated = self._measure(layout.boxes[index] for index in self.repeats)
        self.prose = Tally(len(layout.boxes), ((box, self._prose(box)) for box in layout.texts))

    def names_user(self, text: Box) -> bool:
        if text.link and text.link.index in self.user_links:
            return True
        return bool(text.parent.marks_above(2) & marks.AUTHOR)

    def _prose(self, box: Box) -> int:
        if box.link or box.within & _NOT_PROSE or box.index in self.stamp_at:
            return 0
        if box.index in self.repeats:
            return 1
        return box.size if box.size >= _SENTENCE else box.size // 2

    def _count(self, boxes: Iterable[Box]) -> Tally:
        return Tally(len(self.layout.boxes), ((box, 1) for box in boxes))

    def _measure(self, boxes: Iterable[Box]) -> Tally:
        return Tally(len(self.layout.boxes), ((box, box.size) for box in boxes))
