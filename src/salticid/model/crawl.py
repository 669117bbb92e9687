"""The records that pass between the engine and a strategy."""

from typing import Any

from msgspec import Struct

from salticid.model.page import Link, Reading


class Candidate(Struct, gc=False):
    """A URL in the queue."""

    key: int
    url: str
    depth: int = 0
    parent: int | None = None
    """The key of the page on which it was first found."""
    source: str = "link"
    """How it was found: seed, example, counterexample, link, sitemap or redirect."""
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


class Visit(Struct, gc=False):
    """A fetched page, as a strategy sees it."""

    candidate: Candidate
    reading: Reading
    leads: list[tuple[Link, Candidate]]
    """Its links to pages that wait in the queue, new ones included."""
    targets: list[int]
    """The keys of all its links, fetched or not."""
    duplicate: bool = False


class Verdict(Struct, gc=False):
    """What a strategy made of a page."""

    relevance: float | None = None
    lesson: bytes | None = None
    """Stored with the page and handed back on resuming, so that learning survives a kill."""


class StoredPage(Struct, gc=False):
    """A page of an earlier moment, to be learned from or judged again."""

    key: int
    url: str
    title: str
    text: str
    lesson: bytes | None = None
