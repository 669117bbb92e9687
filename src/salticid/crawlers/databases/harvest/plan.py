"""The order of one form's queries: everything at once, then each option, then word by word."""

import math
from collections.abc import Callable, Iterable
from functools import partial

from msgspec.structs import replace

from salticid.crawlers.databases.forms.model import Form
from salticid.crawlers.databases.harvest.keywords import FieldsOf, KeywordProber
from salticid.crawlers.databases.harvest.paginator import (
    Choice,
    FormInputs,
    Paginator,
    PagingCheck,
    Querying,
    QueryResult,
)
from salticid.crawlers.databases.results.model import (
    Query,
    QueryRequest,
    QueryResponse,
    ResultPage,
)
from salticid.crawlers.databases.store import HarvestStatus
from salticid.page.listing.model import ListTemplate

_MOST_BOUND = 3
"""The most inputs that one query fills in."""
_STALE_OPTIONS = 3
_EMPTY_OPTIONS = 6
_FRUITLESS_NARROWINGS = 2
_USUAL_SPLIT = 25
_NONSENSE = "xqzvjwk"
"""The first query, which should find nothing, and so shows a result page's boilerplate."""
_FAILURES = 12
_FRUITLESS_REQUESTS = 200
_EMPTY_REQUESTS = 60
_LONG_LIST = 10
_READ_AGAIN = 20


class Harvest:
    """One form's harvest. Send `request` and `take` its response, until there is a `status`.

    A harvest depends on the responses alone, so replaying them brings it back to its place.
    """

    def __init__(self, form: Form, seed_words: Iterable[str], fields_of: FieldsOf) -> None:
        self.template = ListTemplate()
        self.links_identify = True
        """Whether each record has a link of its own, as far as is known."""
        self.has_responses = False
        self.status: HarvestStatus | None = None
        self._inputs = FormInputs(form)
        self._fields_of = fields_of
        self._seed_words = iter(seed_words)
        self._paginator = Paginator(self._inputs)
        self._is_complete = True
        """Whether the database showed, or said, that nothing is left."""
        self._total: int | None = None
        self._useless_filters: set[str] = set()
        """The filters that turned out to select nothing new."""
        self._still_capped: list[QueryResult] = []
        """Queries that were capped, and that no option was left to narrow."""
        self._nonempty_queries = 0
        self._failures: list[str] = []
        self._fruitless = 0
        """How many requests in a row brought no new record."""
        self._unread: list[Query] = []
        self._queries = self._all_queries()
        self.request: QueryRequest = next(self._queries)

    def expects(self, response: QueryResponse) -> bool:
        request = self.request
        return not self.status and (response.query, response.page) == (request.query, request.page)

    def take(self, response: QueryResponse) -> None:
        self.has_responses |= response.failure is None
        self.links_identify &= not response.links_repeat
        is_blank = not (response.records or response.results.says_none or response.failure)
        is_chosen = response.query and response.query.keys().isdisjoint(self._inputs.boxes)
        if is_blank and is_chosen and not (self.template.is_proved or self.is_probing):
            self._unread.append(response.query)
        if pattern := response.results.pattern:
            is_new = not self._paginator.seen.issuperset(response.records)
            is_proved = self.template.is_proved or (is_new and pattern == self.template.pattern)
            self.template = replace(self.template, pattern=pattern, is_proved=is_proved)
        self._failures = [*self._failures, response.failure] if response.failure else []
        gained = self._paginator.gained
        try:
            self.request = self._queries.send(response)
        except StopIteration:
            self._end(self._is_complete)
            return
        self._fruitless = 0 if self._paginator.gained > gained else self._fruitless + 1
        if len(self._failures) >= _FAILURES:
            self.status = HarvestStatus("failed", self._failures[-1])
        elif self._fruitless >= (_FRUITLESS_REQUESTS if self._paginator.seen else _EMPTY_REQUESTS):
            self._end(is_complete=False)

    @property
    def is_probing(self) -> bool:
        """Whether the request is one that should find nothing, and whose records are not kept."""
        return _NONSENSE in self.request.query.values()

    def probe_response(self, results: ResultPage) -> QueryResponse:
        """What a probe shows is boilerplate, unless the input is ignored and it lists records."""
        is_listing = results.next_url or len(results.records) >= _LONG_LIST
        texts: frozenset[int] = frozenset() if is_listing else results.texts
        return QueryResponse(self.request.query, self.request.page, ResultPage(texts=texts))

    def _end(self, is_complete: bool) -> None:
        found, total = len(self._paginator.seen), self._total
        if not found:
            failure = self._failures[-1] if self._failures else None
            self.status = HarvestStatus("failed" if failure else "no records", failure)
        elif total and total > found:
            self.status = HarvestStatus("little new", f"it says that it has {total:,}")
        elif total:
            self.status = HarvestStatus("complete", f"it says that it has {total:,}")
        else:
            self.status = HarvestStatus("complete" if is_complete else "little new")

    def _all_queries(self) -> Querying[None]:
        inputs = self._inputs
        if names := [*inputs.boxes, *(each.name for each in inputs.filters + inputs.required)]:
            query = {names[0]: _NONSENSE}
            response = yield inputs.request(query)
            self.template = ListTemplate(boilerplate=response.results.texts)
        room = _MOST_BOUND - bool(inputs.boxes)
        yield from self._enumerate(inputs.required[:room], {})
        # A lone record can be told from its page only once the pattern is known.
        for query in self._unread[:_READ_AGAIN] if self.template.is_proved else ():
            yield from self._paginator.run(query)

    def _enumerate(self, required: list[Choice], query: Query) -> Querying[None]:
        if required:
            yield from self._each_value(required[0], query, partial(self._enumerate, required[1:]))
        else:
            yield from self._fetch_all(query)

    def _each_value(
        self, choice: Choice, query: Query, then: Callable[[Query], Querying[None]]
    ) -> Querying[bool]:
        """Returns whether the choice is informative: whether its values gave different records."""
        stale = empty = fruitful = 0
        for value in choice.values:
            gained, nonempty_queries = self._paginator.gained, self._nonempty_queries
            yield from then(query | {choice.name: value})
            if self._paginator.gained > gained:
                stale, fruitful = 0, fruitful + 1
            elif self._nonempty_queries > nonempty_queries:
                stale += 1
            else:
                empty += 1
            if stale >= _STALE_OPTIONS * max(fruitful, 1):
                return fruitful > 1
            # Within another choice, most values may well be empty: the models of other makes.
            if empty >= _EMPTY_OPTIONS and not (fruitful or query):
                return False
        return fruitful > 0

    def _fetch_all(self, query: Query) -> Querying[None]:
        """Get all that the query matches."""
        paginator = self._paginator
        before = len(paginator.seen)
        result = yield from self._run_query(query)
        self._total = None if query else result.total
        if result.records and not result.capped:
            return
        # A total that is the cap says nothing of what lies beyond it.
        total = result.total if result.total and result.total > len(result.records) else None

        def has_all() -> bool:
            return bool(total and len(paginator.seen) - before >= total)

        gained, self._still_capped = paginator.gained, []
        yield from self._split(result)
        for box in self._inputs.boxes:
            if not has_all():
                known = sorted(paginator.seen)
                yield from self._probe_keywords(query, box, known, None if query else total)
        if not has_all():
            yield from self._narrow_by_keyword()
            can_vary = bool(self._inputs.boxes or self._inputs.filters)
            is_confirmed = total is None and paginator.gained == gained and can_vary
            self._is_complete &= is_confirmed or has_all()

    def _run_query(self, query: Query, goes_on: PagingCheck = None) -> Querying[QueryResult]:
        result = yield from self._paginator.run(query, goes_on)
        self._nonempty_queries += bool(result.records)
        return result

    def _split(self, result: QueryResult) -> Querying[None]:
        """Narrow a query that was capped or refused, by the first informative filter."""
        for choice in self._filters_for(result):
            if (yield from self._each_value(choice, result.query, self._fetch_part)):
                return
            self._useless_filters.add(choice.name)
        if result.records and result.query:
            self._still_capped.append(result)

    def _fetch_part(self, query: Query) -> Querying[None]:
        def is_worth_paging(result: QueryResult) -> bool:
            return (result.total or 0) <= self._paginator.cap or not self._filters_for(result)

        result = yield from self._run_query(query, is_worth_paging)
        if result.capped and (result.new or result.abandoned):
            yield from self._split(result)

    def _filters_for(self, result: QueryResult) -> list[Choice]:
        """The unused filters. The best has just enough values to get under the cap."""
        if len(result.query) >= _MOST_BOUND:
            return []
        is_known = result.total and result.total > self._paginator.cap
        ideal = 3 * (result.total or 0) / self._paginator.cap if is_known else _USUAL_SPLIT
        taken = self._useless_filters | result.query.keys()
        filters = [each for each in self._inputs.filters if each.name not in taken]
        return sorted(filters, key=lambda each: abs(math.log((len(each.values) + 1) / ideal)))

    def _probe_keywords(
        self, query: Query, box: str, known: list[int], total: int | None
    ) -> Querying[None]:
        prober = KeywordProber(self._paginator, self._fields_of, query, box)
        yield from prober.run(known, total, self._seed_words)
        self._still_capped += prober.capped()

    def _narrow_by_keyword(self) -> Querying[None]:
        """Add a word to each query that stayed capped, while that pays."""
        still_capped, fruitless, paginator = list(self._still_capped), 0, self._paginator
        for capped in still_capped if self._inputs.boxes else ():
            box = next((b for b in self._inputs.boxes if b in capped.query), self._inputs.boxes[0])
            if len(capped.query.keys() | {box}) > _MOST_BOUND:
                continue
            gained = paginator.gained
            total = capped.total if (capped.total or 0) > paginator.cap else None
            yield from self._probe_keywords(capped.query, box, list(capped.records), total)
            has_paid = paginator.gained - gained > 0.05 * len(capped.records)
            fruitless = 0 if has_paid else fruitless + 1
            if fruitless >= (1 if paginator.is_costly else _FRUITLESS_NARROWINGS):
                return
