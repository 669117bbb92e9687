"""What is read from a page of search results."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from salticid.store.records import Record

Query = dict[str, str]
"""The inputs that are filled in, by name. All others stay as the form has them."""


class Pattern(Struct, frozen=True):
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


class Guide(Struct, frozen=True):
    """What a database's earlier pages say about reading the next."""

    pattern: Pattern | None = None
    is_proved: bool = False
    """Whether the pattern has found different records on two pages."""
    furniture: frozenset[int] = frozenset()
    """Hashes of the texts that it shows even when nothing is found."""


class ResultPage(Struct):
    records: list[Record] = []
    pattern: Pattern | None = None
    next_url: str | None = None
    next_data: str | None = None
    """The fields to POST to `next_url`, where a button turns the page."""
    total: int | None = None
    """How many records the page says that the query matches."""
    says_none: bool = False
    says_capped: bool = False
    texts: frozenset[int] = frozenset()
    """Hashes of all that could be taken for a record."""


class Ask(Struct):
    """A request for a page of a query's results."""

    query: Query
    page: int
    url: str
    form_data: str | None = None


class Answer(Struct):
    """What came of an `Ask`. A harvest's answers are all that it needs to resume."""

    query: Query
    page: int
    results: ResultPage = field(default_factory=ResultPage)
    """Without its records, which are stored apart."""
    records: list[int] = []
    """Their numbers in the collection."""
    foreign: list[int] = []
    """Those of them that another form showed first."""
    links_repeat: bool = False
    """Whether different records on the page had the same link."""
    failure: str | None = None


HarvestState = Literal[
    "running", "complete", "little new", "no records", "failed", "barred", "needs POST", "skipped"
]


class Ending(NamedTuple):
    state: HarvestState
    detail: str | None = None
