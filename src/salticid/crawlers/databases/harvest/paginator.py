"""Following one query through its pages, and telling whether the database held some back."""

import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TypeVar

from salticid.crawlers.databases.harvest.inputs import FormInputs
from salticid.crawlers.databases.results.model import Query, QueryRequest, QueryResponse

Value = TypeVar("Value")
Querying = Generator[QueryRequest, QueryResponse, Value]
"""A generator that yields requests, is sent each response, and returns a value at the end."""
PagingCheck = Callable[["QueryResult"], bool] | None

_STALE_PAGES = 3
_COSTLY = 2.8
_CHEAP_REQUESTS = 100
_LARGEST_USUAL_CAP = 2_000
_SEARCH_SERVERS_CAP = 10_000


@dataclass
class QueryResult:
    """What one query gave."""

    query: Query
    records: dict[int, None] = field(default_factory=dict)
    """The ids of its records, in the order shown."""
    new: int = 0
    """How many of them had not been seen before."""
    pages: int = 0
    total: int | None = None
    """How many records it is said to match."""
    abandoned: bool = False
    capped: bool = False
    """Whether the database may have more for it than it showed."""


class Paginator:
    """Runs queries, and learns the database's page size and its cap on results."""

    def __init__(self, inputs: FormInputs) -> None:
        self._inputs = inputs
        self.seen: set[int] = set()
        self.gained = 0
        """How many of the records seen were first shown by this form."""
        self.page_size = 1
        self.cap = math.inf
        """The most records that a query shows, as far as is known."""
        self._longest = self._requests = 0

    def run(self, query: Query, goes_on: PagingCheck = None) -> Querying[QueryResult]:
        """Page through a query. `goes_on` is asked once, after the first page."""
        result, stale = QueryResult(query), 0
        request = self._inputs.request(query)
        while True:
            response = yield request
            before, new = len(result.records), self._take(result, response)
            results = response.results
            # Past their last page, some sites show it again, or an empty one with a link onward.
            if results.next_url is None or len(result.records) == before:
                self._detect_cap(result, response)
                return result
            stale = 0 if new else stale + 1
            # Under a cap, the last pages are the ones that other queries did not reach.
            depth_to_see = self.cap if self.gained > self.cap else 0
            is_stale = stale >= _STALE_PAGES and len(result.records) > depth_to_see
            if is_stale or (result.pages == 1 and goes_on and not goes_on(result)):
                result.abandoned = True
                result.capped = (result.total or 0) > self.cap
                return result
            request = QueryRequest(query, result.pages + 1, results.next_url, results.next_data)

    @property
    def is_costly(self) -> bool:
        """Whether the records have cost nearly three times the pages that they would fill."""
        return self._requests > max(_COSTLY * self.gained / self.page_size, _CHEAP_REQUESTS)

    def _take(self, result: QueryResult, response: QueryResponse) -> int:
        new = len(set(response.records) - self.seen - set(response.foreign))
        self.seen.update(response.records)
        self.gained += new
        self.page_size = max(self.page_size, len(response.records))
        result.records.update(dict.fromkeys(response.records))
        result.new += new
        result.pages += 1
        self._requests += 1
        total = response.results.total
        if result.pages == 1 and total is not None and total >= len(response.records):
            result.total = total
        return new

    def _detect_cap(self, result: QueryResult, last: QueryResponse) -> None:
        shown = len(result.records)
        if shown > self.cap:
            self.cap = math.inf
        is_short = result.total is not None and shown < 0.98 * result.total
        is_longest = shown > 0 and shown >= self._longest
        # A round number may be all that there is, but a few more queries will show that.
        is_round = shown % 10 == 0 or shown % 25 == 0
        if shown == result.total and shown > _LARGEST_USUAL_CAP:
            is_round = shown == _SEARCH_SERVERS_CAP
        looks_cut = is_longest and (is_round or last.results.says_capped)
        result.capped = is_short or looks_cut or (shown > 0 and last.failure is not None)
        if result.capped and is_longest:
            self.cap = shown
        self._longest = max(self._longest, shown)
