"""A query, the request for each of its result pages, and what is read from them."""

from msgspec import Struct, field

from salticid.page.listing.model import Listing

Query = dict[str, str]
"""The inputs that are filled in, by name. All others stay as the form has them."""


class ResultPage(Listing):
    """What was read from one result page."""

    next_data: str | None = None
    """The fields to POST to `next_url`, where a button turns the page."""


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
