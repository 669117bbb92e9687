"""Choosing the next word for a text box from the records seen so far.

A word's unseen records are taken to be in proportion to its rarely seen ones, at a rate that is
learned for each field. A field that gives each record one value, such as a town, keeps its rate
while the others fall, so its values are asked one after another and hardly overlap.
"""

import re
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from salticid.core.text import UNSPACED

_WORD = re.compile(rf"[{UNSPACED}]{{2}}|[^\W_{UNSPACED}]{{3,30}}")
_MOST_WORDS = 300_000
_WORDS_PER_RECORD = 200
_MOST_JOINED = 10
_FILL = 0.9
_FADE = 0.5
"""Each time that a record is shown again, it says this much less about those not yet shown."""
_SHORT_FIELD = 1.0
_MEMORY = 0.7
_POOLING = 0.3
_FIRST_RATE = 30.0
_DOUBT = 1.0
"""A word of few records looks best mostly by luck."""


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Keywords:
    def __init__(self, banned: Iterable[str] = ()) -> None:
        self._banned = set(banned)
        self._numbers: dict[str, int] = {}
        self._words: list[str] = []
        self._fields: dict[str, int] = {}
        self._records: dict[int, tuple[NDArray[np.intp], float]] = {}
        """Each record's words, and its weight."""
        self._field = np.zeros(0, np.intp)
        self._count = np.zeros(0)
        self._weight = np.zeros(0)
        self._asked = np.zeros(0, bool)
        self._found: dict[int | None, float] = {}
        self._expected: dict[int | None, float] = {}
        """Fading sums for each field, and under None for all."""

    def see(self, record: int, fields: dict[str, str]) -> None:
        if record in self._records:
            words, weight = self._records[record]
            self._weight[words] -= weight * (1 - _FADE)
            self._records[record] = words, weight * _FADE
            return
        named = {word: name for name, value in fields.items() for word in words_of(value)}
        numbers = [self._number(*pair) for pair in list(named.items())[:_WORDS_PER_RECORD]]
        words = np.array([number for number in numbers if number is not None], np.intp)
        self._count[words] += 1
        self._weight[words] += 1
        self._records[record] = words, 1.0

    def count(self, words: list[str]) -> int:
        """How often the records seen hold these words."""
        return sum(int(self._count[self._numbers[word]]) for word in words if word in self._numbers)

    def holders(self, word: str) -> list[int]:
        number = self._numbers.get(word)
        return [record for record, (words, _) in self._records.items() if number in words]

    def learn(self, words: list[str], unseen: float) -> None:
        """Take note of how many unseen records some words had. Call it before seeing them."""
        self._banned.update(words)
        numbers = [self._numbers[word] for word in words if word in self._numbers]
        if not numbers:
            return
        self._asked[numbers] = True
        weight = float(self._weight[numbers].sum())
        for field in (int(self._field[numbers[0]]), None):
            self._found[field] = _MEMORY * self._found.get(field, 0.0) + unseen
            self._expected[field] = _MEMORY * self._expected.get(field, 0.0) + weight

    def best(self, page_size: int, cap: float, joins: bool) -> list[str]:
        """The word that promises the most unseen records for each request.

        If the box `joins` words with "or", as many of one field as will fit under the cap.
        """
        numbers = np.flatnonzero(~self._asked[: len(self._words)])
        if not len(numbers):
            return []
        count, fields = self._count[numbers], self._field[numbers]
        unseen = self._rates()[fields] * self._weight[numbers].clip(0)
        matches = count + unseen
        shown = np.minimum(matches, cap)
        # Of more than the cap, a database tends to show the same first ones as before.
        gain = unseen * count / (count + _DOUBT) * (shown / matches) ** 2
        gain *= self._favour()[fields]
        requests = np.clip(shown / page_size + 0.5, 1, max(cap / page_size, 1))
        if not joins:
            return [self._words[numbers[(gain / requests).argmax()]]]
        order = np.argsort(-gain / shown, kind="stable")
        order = order[fields[order] == fields[order[0]]][:_MOST_JOINED]
        fitting = int((matches[order].cumsum() <= _FILL * cap).sum())
        return [self._words[number] for number in numbers[order[: max(fitting, 1)]]]

    def _favour(self) -> NDArray[np.float64]:
        """A short field's words overlap little, which pays once most of them have been asked."""
        size = len(self._words)
        lengths = np.bincount(self._field[:size], self._count[:size]) / len(self._records)
        return np.asarray(1 + _SHORT_FIELD / lengths.clip(1))

    def _rates(self) -> NDArray[np.float64]:
        if None not in self._found:
            return np.full(len(self._fields), _FIRST_RATE)
        pooled = (self._found[None] + 1) / (self._expected[None] + 0.1)
        prior = _POOLING * self._found[None] + 1
        rates = [
            (self._found[field] + prior) / (self._expected[field] + prior / pooled)
            if field in self._found
            else 2 * pooled  # each field deserves a try
            for field in range(len(self._fields))
        ]
        return np.array(rates)

    def _number(self, word: str, field: str) -> int | None:
        if word not in self._numbers and len(self._words) < _MOST_WORDS:
            number = self._numbers[word] = len(self._words)
            self._words.append(word)
            if number == len(self._count):
                self._grow()
            self._field[number] = self._fields.setdefault(field, len(self._fields))
            self._asked[number] = word in self._banned
        return self._numbers.get(word)

    def _grow(self) -> None:
        more = (0, len(self._count) + 256)
        self._field, self._asked = np.pad(self._field, more), np.pad(self._asked, more)
        self._count, self._weight = np.pad(self._count, more), np.pad(self._weight, more)
