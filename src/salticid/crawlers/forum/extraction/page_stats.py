"""Running counts over a page's boxes, so that any range of them is summed in constant time."""

import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache

import numpy as np

from salticid.crawlers.forum.extraction.dates import find_dates
from salticid.page.boxes import flags
from salticid.page.boxes.tree import Box, BoxTree

_NO_DIGITS = str.maketrans("", "", "0123456789")
_NOT_PROSE = flags.CONTROL | flags.HIDDEN | flags.SIGNATURE
EMPHASIS = frozenset(("b", "strong", "cite"))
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


class PrefixSum:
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


class PageStats:
    """Where a page has prose, dates, names and the like."""

    def __init__(self, tree: BoxTree, now: datetime) -> None:
        self.tree = tree
        self.page_dates = find_dates(tree, now)
        self.date_at = {
            index: date for date in self.page_dates for index in range(date.box.index, date.box.end)
        }
        unquoted = [box for box in tree.texts if not box.inherited & (flags.QUOTE | flags.SOURCE)]
        short = [
            box
            for box in unquoted
            if box.size <= LONGEST_NAME and box.index not in self.date_at
            if not box.inherited & flags.HIDDEN
        ]
        self.user_links = _user_links(tree)
        self.dates = self._count(date.box for date in self.page_dates if date.may_date_post)
        self.users = self._count(box for box in short if self._names_user(box))
        self.names = self._count(
            box
            for box in short
            if box.link or box.parent.tag in EMPHASIS or box.inherited & flags.HEADING
        )
        self.numbers = self._count(box for box in short if POST_NUMBER.fullmatch(box.text))
        self.counts = self._count(box for box in short if COUNT.fullmatch(box.text))
        self.headings = self._count(box for box in unquoted if box.inherited & flags.HEADING)
        self.boilerplate = self._count(box for box in unquoted if box.inherited & _NOT_PROSE)
        self.linked = self._measure(box for box in tree.texts if box.link)

        wordings = {box.index: box.text.translate(_NO_DIGITS) for box in unquoted}
        seen = Counter(wordings.values())
        self.repeats = {index for index, wording in wordings.items() if seen[wording] > 1}
        self.repeated = self._measure(tree.boxes[index] for index in self.repeats)
        self.prose = PrefixSum(len(tree.boxes), ((box, self._prose(box)) for box in tree.texts))

    def in_user_link(self, box: Box) -> bool:
        return box.link is not None and box.link.index in self.user_links

    def _names_user(self, text: Box) -> bool:
        return self.in_user_link(text) or bool(text.parent.flags_above(2) & flags.AUTHOR)

    def _prose(self, box: Box) -> int:
        if box.link or box.inherited & _NOT_PROSE or box.index in self.date_at:
            return 0
        if box.index in self.repeats:
            return 1
        return box.size if box.size >= _SENTENCE else box.size // 2

    def _count(self, boxes: Iterable[Box]) -> PrefixSum:
        return PrefixSum(len(self.tree.boxes), ((box, 1) for box in boxes))

    def _measure(self, boxes: Iterable[Box]) -> PrefixSum:
        return PrefixSum(len(self.tree.boxes), ((box, box.size) for box in boxes))


def _user_links(tree: BoxTree) -> set[int]:
    """The links to members' profiles. The forum itself may lie under /members/."""
    own = _USER_URL.search(_HOST.sub("", tree.document.url))
    folder = own[0] if own and own[0].endswith(("/", "~")) else "#"
    return {
        link.index
        for link in tree.links
        if link.size <= 2 * LONGEST_NAME and _leads_to_user(link.get("href")[:300], folder)
    }


@lru_cache(maxsize=4096)
def _leads_to_user(href: str, own_folder: str) -> bool:
    return bool(_USER_URL.search(_HOST.sub("", href).replace(own_folder, "/", 1)))
