"""The records that pass between the engine and a strategy."""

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
    "provider",
    "query",
    "attachment",
    "check",
]
GIVEN: tuple[Source, ...] = ("seed", "example", "counterexample")

RELEVANT = 0.5
"""The least relevance of a page that is called relevant."""

FIRST = 1e9
"""Candidates with this score or more go before all others, and no strategy ranks them."""


class Candidate(Struct, gc=False):
    """A URL in the queue."""

    key: int
    url: str
    depth: int = 0
    parent: int | None = None
    """The key of the page on which it was first found."""
    source: Source = "link"
    """How it was found. The target of a redirect inherits it, and the parent too."""
    anchor: str = ""
    score: float = 0.0
    """Higher is fetched sooner."""
    evidence: bytes = b""
    """What the strategy has gathered about it. Stored with the queue."""
    memo: Any = None
    """The strategy's cache, lost when the candidate leaves memory."""
    attempts: int = 0
    hops: int = 0
    """The redirects that led to it."""
    via: int | None = None
    """The key of the URL that redirected to it."""
    form_data: str | None = None
    """Makes the request a POST of these URL-encoded fields."""


class Request(Struct, gc=False):
    """A URL that a strategy asks for. If it is queued already, its score and evidence change."""

    url: str
    score: float
    parent: int | None = None
    depth: int = 0
    anchor: str = ""
    source: Source = "link"
    evidence: bytes = b""
    form_data: str | None = None
    again: bool = False
    """Fetch it even if it was fetched before."""


class FetchedPage(Struct, gc=False):
    """A fetched page, as a strategy sees it."""

    candidate: Candidate
    reading: PageContent
    leads: list[tuple[Link, Candidate]]
    """Its links to pages that wait in the queue, new ones included."""
    targets: list[int]
    """The keys of all its links, fetched or not."""
    duplicate: bool = False
    fetched_at: str = ""
    fingerprint: int | None = None
    findings: Any = None
    """What the strategy's study found, in the worker."""


class Rating(Struct, gc=False):
    """What a strategy made of a page."""

    relevance: float | None = None
    lesson: bytes | None = None
    """Stored with the page and handed back on resuming, so that learning survives a kill."""
    discard: str | None = None
    """Why it is not to be kept as a page, if it is not. The response is archived all the same."""


class StoredPage(Struct, gc=False):
    """A page of an earlier moment, to be learned from or judged again."""

    key: int
    url: str
    title: str
    text: str
    lesson: bytes | None = None
