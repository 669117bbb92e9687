"""The records that pass between the parts of a forum's crawl."""

from typing import Literal

from msgspec import Struct, field

from salticid.core.page import Kind, Link
from salticid.crawlers.forum.extraction.model import Crumb, Post, Row, Template, Totals
from salticid.engine.request import TypedMeta
from salticid.page.pagination.model import Pager

Role = Literal["index", "thread"]


class ForumRequest(TypedMeta, frozen=True, omit_defaults=True):
    """What a URL is expected to be: one page of one board or thread."""

    forum: int
    role: Role
    owner: int
    number: int = 1
    clue: str = ""
    """The sort of link that it is a trial of. Without one, it fits a learned pattern."""
    spare: bool = False
    """A list whose threads are probably listed elsewhere too."""
    interest: float = 0.0
    """How near the topic its title is."""
    first: str | None = None
    """Where the first page was read."""
    beyond: str | None = None
    """The page after it, should this one fail."""
    previous: int | None = None
    """A hash of the rows on the page before it."""


class Mark(Struct, frozen=True, omit_defaults=True):
    """What a row in a list shows of the activity in its board or thread."""

    numbers: tuple[int, ...] = ()
    date: str | None = None
    last_post: str | None = None


class Hint(Struct, frozen=True):
    """What a worker is told of a page. Without a role, it reads the page in every way."""

    template: Template
    role: Role | None = None


class ForumPageData(Struct):
    """What a worker saw in a page."""

    url: str
    window_title: str
    links: list[Link]
    language: str | None = None
    kind: Kind = "other"
    thread_chance: float = 0.0
    title: str = ""
    crumbs: list[Crumb] = []
    pager: Pager = field(default_factory=Pager)
    rows: list[Row] = []
    posts: list[Post] = []
    totals: Totals = field(default_factory=Totals)
    wider: str | None = None
    """The same list without its limit to recent threads."""
    lesson: Template = field(default_factory=Template)
    """What this page alone teaches."""
    edition: int = 0
    """Of the template that it was read with."""

    @property
    def is_list(self) -> bool:
        return self.kind in ("entry", "index")
