"""The records of a pager."""

from typing import Literal

from msgspec import Struct

PagerRole = Literal["page", "first", "previous", "next", "last"]


class PagerLink(Struct):
    """A link to another page of the same list or thread."""

    url: str
    role: PagerRole
    number: int | None = None


class Pager(Struct):
    """A page's number, and the links to the other pages. Pages count from 1."""

    links: list[PagerLink] = []
    current: int = 1
    last: int | None = None
    """The highest page number known, or None if only a "next" link tells that there are more."""

    @property
    def next_url(self) -> str | None:
        following = (
            link.url
            for link in self.links
            if link.number == self.current + 1 or link.role == "next"
        )
        return next(following, None)
