"""The records that pass between the parts of a forum's crawl."""

from typing import Literal

from msgspec import Struct, field

from salticid.core.page import Kind, Link
from salticid.crawlers.forum.extraction.model import Crumb, Post, Row, Totals
from salticid.crawlers.forum.extraction.template import Template
from salticid.engine.request import TypedMeta
from salticid.page.pagination.links import Pager

Role = Literal["index", "thread"]


GUESSED = "unmarked "
"""The prefix of a link type that neither a row nor a pager pointed out."""
HIDES_COMMENTS = "more comments are behind a button"
"""Stored as the reason of a page that was read, but not whole."""


class ForumRequest(TypedMeta, frozen=True, omit_defaults=True):
    """What a URL is expected to be: one page of one board or thread."""

    forum: int
    role: Role
    owner: int
    """The id of the board or thread."""
    number: int = 1
    link_type: str = field(default="", name="clue")
    """The unproven type of link that this request tests. Empty if the URL fits a pattern."""
    is_secondary: bool = field(default=False, name="spare")
    """A list whose threads are probably listed elsewhere too."""
    topic_score: float = field(default=0.0, name="interest")
    """How well the title matches the topic."""
    first_url: str | None = field(default=None, name="first")
    """Where page 1 was read."""
    fallback_url: str | None = field(default=None, name="beyond")
    """The page after this one, to go on with if this one fails."""
    fallback_number: int | None = None
    """Its number, if the pager gave one."""
    other_link: tuple[str, str] | None = None
    """The URL and type of another link to this page, to try if this one leads to nothing new."""
    previous_rows: int | None = field(default=None, name="previous")
    """A hash of the rows on the page before."""
    first_rows: int | None = None
    """A hash of those on page 1, to which the last page's "next" may lead back."""
    may_be_outside: bool = False
    """Its row suggests that it holds nothing of the selection."""
    posts_before: int = 0
    """The posts on the earlier pages, where a selection of days keeps some from being stored."""

    @property
    def is_guess(self) -> bool:
        return self.link_type.startswith(GUESSED)


class Activity(Struct, frozen=True, omit_defaults=True):
    """What a list's row shows of the activity in a board or thread."""

    numbers: tuple[int, ...] = ()
    date: str | None = None
    last_post: str | None = None


class ExtractMeta(Struct, frozen=True):
    """What `extract` is told of a page. Without a role, it reads both posts and rows."""

    template: Template
    role: Role | None = None


class ForumPageData(Struct):
    """What `extract` returns for a page."""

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
    unlinked_rows: int = 0
    """The rows whose titles are no links."""
    hides_comments: bool = False
    """Under some post, a script would load more comments."""
    totals: Totals = field(default_factory=Totals)
    all_time_url: str | None = None
    """The same list without its limit to recent threads."""
    learned: Template = field(default_factory=Template)
    """The template of this page alone, to be merged into the site's."""
    version: int = 0
    """The version of the template that the page was read with."""

    @property
    def is_list(self) -> bool:
        return self.kind in ("entry", "index")
