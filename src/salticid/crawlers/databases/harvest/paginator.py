"""Running one query: filling in the form, paging, and telling whether records were held back."""

import dataclasses
import math
import re
from collections.abc import Callable, Generator
from typing import NamedTuple, TypeVar

from salticid.crawlers.databases.forms.model import BUTTON_KINDS, Field, Form, Option, submission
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
_MOST_BOXES = 3
_ANY = re.compile(r"\W*(?:$|(?:any|all|alle|tous|todos|either|both|select|choose|please)\b)", re.I)
_ORDER = re.compile(r"sort|order|\bdir\b|direction|layout|display|\bview\b|format|output", re.I)
_PAGE_SIZE = re.compile(
    r"per.?page|page.?size|\b_?(?:limit|rows|rpp|num|count|show|hits|size)\b|results", re.I
)
_KEYWORDS = re.compile(r"^_?(?:q|s|kw)\b|query|search|keyword|term|text|title|name", re.I)
_NOT_WORDS = re.compile(r"\b(?:zip|postcode|price|min|max|date|year|isbn|phone)", re.I)
_CLEARS = re.compile(r"reset|clear|cancel|lucky|remove|\brm_|delete|\badd(?![a-z])|save", re.I)
_SIGNS = frozenset("+-–—−×✕✖xX")
_DATE_PATTERN = re.compile(r"[\dDMYJTAdmy]{1,4}([-/. ])[\dDMYJTAdmy]{1,4}\1[\dDMYJTAdmy]{1,4}")


class Choice(NamedTuple):
    """A select, or a group of radio buttons or checkboxes."""

    name: str
    values: list[str]


class FormInputs:
    """Sorts a form's inputs into text boxes, filters and required choices."""

    def __init__(self, form: Form) -> None:
        self._form = form
        self._defaults: Query = {}
        self.filters: list[Choice] = []
        """The choices that narrow a search, and can be left open."""
        self.required: list[Choice] = []
        """The choices that cannot be left open, so that each value has to be tried."""
        for field in form.inputs:
            if field.name and len(field.options) > 1:
                self._classify(field)
        boxes = [field for field in form.inputs if field.name and takes_words(field)]
        boxes.sort(key=_box_rank)
        self.boxes = [field.name for field in boxes[:_MOST_BOXES]]
        """The text boxes, with the likeliest to take any word first."""
        # A box may hold a prompt, or the words of the search that the page shows.
        self._defaults |= {field.name: "" for field in boxes}

    def request(self, query: Query) -> QueryRequest:
        """The request for the query's first page."""
        buttons = [field for field in self._form.fields if field.kind in BUTTON_KINDS]
        pressed = next((each for each in buttons if _searches(each)), None)
        return QueryRequest(query, 1, *submission(self._form, self._defaults | query, pressed))

    def _classify(self, field: Field) -> None:
        about = f"{field.name} {field.label}"
        values = list(dict.fromkeys(option.value for option in field.options))
        sizes = [value for value in values if value.isdecimal() and len(value) <= 4]
        if _PAGE_SIZE.search(about) and len(sizes) >= len(values) - 1 and _are_round(sizes):
            self._defaults[field.name] = max(sizes, key=int)
        elif not _ORDER.search(about):
            self._add_choice(field, values)

    def _add_choice(self, field: Field, values: list[str]) -> None:
        open_value = next((each.value for each in field.options[:2] if _is_open(each)), None)
        choice = Choice(field.name, [value for value in values if value != open_value])
        if field.multiple and not field.required:
            # Ticked boxes widen a search, so they stay as they are.
            if sum(option.selected for option in field.options) < 2:
                self.filters.append(choice)
            return
        if field.required or (open_value is None and field.value is not None):
            # What the form offers first is the likeliest to work.
            choice.values.sort(key=lambda value: value != field.value)
            self._defaults[field.name] = choice.values[0] if choice.values else ""
            self.required.append(choice)
            return
        if open_value is not None:
            self._defaults[field.name] = open_value
        self.filters.append(choice)


def takes_words(field: Field) -> bool:
    """A box that holds a number or shows the pattern of a date wants no words."""
    shown, about = field.value or field.placeholder, f"{field.name} {field.label}"
    is_number = shown.isdecimal() and (_PAGE_SIZE.search(about) or not _KEYWORDS.search(about))
    return field.kind == "text" and not (is_number or _DATE_PATTERN.fullmatch(shown))


def _searches(button: Field) -> bool:
    """One that shows only a sign, such as + or ×, edits the form instead."""
    is_sign = button.label.strip() in _SIGNS
    return not (is_sign or _CLEARS.search(f"{button.label} {button.name}"))


def _is_open(option: Option) -> bool:
    """Whether choosing it restricts nothing, as with "Any" or "- select -"."""
    return not option.value or bool(_ANY.match(option.text))


def _are_round(sizes: list[str]) -> bool:
    return bool(sizes) and all(int(size) % 5 == 0 or int(size) % 12 == 0 for size in sizes)


def _box_rank(field: Field) -> tuple[bool, bool, bool]:
    about = f"{field.name} {field.label}"
    return not field.required, bool(_NOT_WORDS.search(about)), not _KEYWORDS.search(about)


@dataclasses.dataclass
class QueryResult:
    """What one query gave."""

    query: Query
    records: dict[int, None] = dataclasses.field(default_factory=dict)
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
