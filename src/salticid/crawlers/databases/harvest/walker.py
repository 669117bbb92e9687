"""Following one query through its pages, and telling whether the database held some back."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TypeVar

from salticid.crawlers.databases.harvest.inputs import Inputs
from salticid.crawlers.databases.results.model import Answer, Ask, Query

Value = TypeVar("Value")
Steps = Generator[Ask, Answer, Value]
"""Asks for pages one at a time, is sent each answer, and returns a value at the end."""

_STALE_PAGES = 3
_DEAR = 2.8
_CHEAP_REQUESTS = 100
_LARGEST_USUAL_CAP = 2_000
_SEARCH_SERVERS_CAP = 10_000


@dataclass
class Walk:
    """What one query gave."""

    query: Query
    records: dict[int, None] = field(default_factory=dict)
    """In the order shown."""
    fresh: int = 0
    pages: int = 0
    total: int | None = None
    """How many records it is said to match."""
    abandoned: bool = False
    capped: bool = False
    """Whether the database may have more for it than it showed."""


class Walker:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs = inputs
        self.seen: set[int] = set()
        self.gained = 0
        """How many of the seen were first shown by this form."""
        self.page_size = 1
        self.cap = math.inf
        """The most records that a query shows, as far as is known."""
        self._longest = self._requests = 0

    def walk(self, query: Query, goes_on: Callable[[Walk], bool] | None = None) -> Steps[Walk]:
        """`goes_on` is asked after the first page whether the others are worth their requests."""
        walk, stale = Walk(query), 0
        ask = Ask(query, 1, *self._inputs.request(query))
        while True:
            answer = yield ask
            before, fresh = len(walk.records), self._take(walk, answer)
            results = answer.results
            # Past their last page, some sites show it again, or an empty one with a link onward.
            if results.next_url is None or len(walk.records) == before:
                self._judge(walk, answer)
                return walk
            stale = 0 if fresh else stale + 1
            # Under a cap, the last pages are the ones that other queries did not reach.
            is_stale = stale >= _STALE_PAGES and len(walk.records) > self._depth_worth_seeing
            if is_stale or (walk.pages == 1 and goes_on and not goes_on(walk)):
                walk.abandoned = True
                walk.capped = (walk.total or 0) > self.cap
                return walk
            ask = Ask(query, walk.pages + 1, results.next_url, results.next_data)

    @property
    def is_dear(self) -> bool:
        """Whether the records have cost nearly three times the pages that they would fill."""
        return self._requests > max(_DEAR * self.gained / self.page_size, _CHEAP_REQUESTS)

    @property
    def _depth_worth_seeing(self) -> float:
        return self.cap if self.cap < math.inf and self.gained > self.cap else 0

    def _take(self, walk: Walk, answer: Answer) -> int:
        fresh = len(set(answer.records) - self.seen - set(answer.foreign))
        self.seen.update(answer.records)
        self.gained += fresh
        self.page_size = max(self.page_size, len(answer.records))
        walk.records.update(dict.fromkeys(answer.records))
        walk.fresh += fresh
        walk.pages += 1
        self._requests += 1
        total = answer.results.total
        if walk.pages == 1 and total is not None and total >= len(answer.records):
            walk.total = total
        return fresh

    def _judge(self, walk: Walk, last: Answer) -> None:
        shown = len(walk.records)
        if shown > self.cap:
            self.cap = math.inf
        is_short = walk.total is not None and shown < 0.98 * walk.total
        is_longest = shown > 0 and shown >= self._longest
        # A round number may be all that there is, but a few more queries will show that.
        is_round = shown % 10 == 0 or shown % 25 == 0
        if shown == walk.total and shown > _LARGEST_USUAL_CAP:
            is_round = shown == _SEARCH_SERVERS_CAP
        looks_cut = is_longest and (is_round or last.results.says_capped)
        walk.capped = is_short or looks_cut or (shown > 0 and last.failure is not None)
        if walk.capped and is_longest:
            self.cap = shown
        self._longest = max(self._longest, shown)
