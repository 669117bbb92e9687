"""The records that pass between the engine, a scorer and the store."""

from typing import Any, Literal

from msgspec import Struct

from salticid.core.page import Link, PageContent

Source = Literal[
    "seed",
    "example",
    "counterexample",
    "link",
    "sitemap",
    "sitemap file",
    "feed",
    "provider",
    "query",
    "record",
    "attachment",
    "check",
]
GIVEN: tuple[Source, ...] = ("seed", "example", "counterexample")
"""The sources of the URLs that the user gave."""

RELEVANT = 0.5
"""The least relevance of a page that is called relevant."""

FIRST = 1e9
"""Candidates with this score or more go before all others, and no scorer ranks them."""


class Candidate(Struct, gc=False):
    """A URL in the queue."""

    key: int
    url: str
    depth: int = 0
    parent: int | None = None
    """The key of the page on which it was first found."""
    source: Source = "link"
    """How it was found. The target of a redirect inherits the source and the parent."""
    anchor: str = ""
    score: float = 0.0
    """Higher is fetched sooner."""
    evidence: bytes = b""
    """Stored with the queue: the request's packed `meta`, or what a scorer knows of the link."""
    memo: Any = None
    """The scorer's cache, lost when the candidate leaves memory."""
    attempts: int = 0
    hops: int = 0
    """How many redirects led to it."""
    via: int | None = None
    """The key of the URL that redirected to it."""
    form_data: str | None = None
    """Makes the request a POST of these URL-encoded fields."""


class FetchedPage(Struct, gc=False):
    """A page that has just been fetched and read."""

    candidate: Candidate
    content: PageContent
    queued_links: list[tuple[Link, Candidate]]
    """The page's links to URLs that wait in the queue, new ones included."""
    targets: list[int]
    """The keys of all its links, fetched or not."""
    duplicate: bool = False
    fetched_at: str = ""
    data: Any = None
    """What the crawler's `extract` returned."""
    response: int = 0
    """The number of its response in the archive."""


class Rating(Struct, gc=False):
    """What a scorer made of a page."""

    relevance: float | None = None
    training_record: bytes | None = None
    """Stored with the page and handed back on resuming, so that learning survives a kill."""


class StoredPage(Struct, gc=False):
    """A page from the store, for a scorer to learn from or to rate again."""

    key: int
    url: str
    title: str
    text: str
    training_record: bytes | None = None
    language: str | None = None
