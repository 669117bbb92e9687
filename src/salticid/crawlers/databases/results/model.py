"""A query, the request for each of its result pages, and what is read from them."""

from msgspec import Struct, field

from salticid.store.records import Record

Query = dict[str, str]
"""The inputs that are filled in, by name. All others stay as the form has them."""


class RecordPattern(Struct, frozen=True):
    """How one database marks up a record. It finds a lone record, which nothing repeats."""

    path: int
    """A hash of the tags from the root down to a record."""
    shape: frozenset[str]
    """The tags and classes in and around it."""
    before: int = 0
    after: int = 0
    """How many siblings on either side belong to it, as a <dt> does to its <dd>."""
    link: str | None = None
    """Where in it the record's own link stands."""


class ResultTemplate(Struct, frozen=True):
    """What a database's earlier result pages have shown of their layout."""

    pattern: RecordPattern | None = None
    is_proved: bool = False
    """Whether the pattern has found different records on two pages."""
    boilerplate: frozenset[int] = frozenset()
    """Hashes of the texts that are shown even when nothing is found."""


class ResultPage(Struct):
    """What was read from one result page."""

    records: list[Record] = []
    pattern: RecordPattern | None = None
    next_url: str | None = None
    next_data: str | None = None
    """The fields to POST to `next_url`, where a button turns the page."""
    total: int | None = None
    """How many records the page says that the query matches."""
    says_none: bool = False
    says_capped: bool = False
    texts: frozenset[int] = frozenset()
    """Hashes of the texts of all the elements that could be taken for a record."""


class QueryRequest(Struct):
    """A request for a page of a query's results."""

    query: Query
    page: int
    url: str
    form_data: str | None = None


class QueryResponse(Struct):
    """What came of a `QueryRequest`. These are stored, and are all a harvest needs to resume."""

    query: Query
    page: int
    results: ResultPage = field(default_factory=ResultPage)
    """The page without its records, which are stored apart."""
    records: list[int] = []
    """The ids of its records."""
    foreign: list[int] = []
    """The ids of the records that another form showed first."""
    links_repeat: bool = False
    """Whether different records on the page had the same link."""
    failure: str | None = None
