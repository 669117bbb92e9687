"""The records that are read from a forum's pages."""

from typing import Literal

from msgspec import Struct


class Quote(Struct):
    """Text that a post quotes."""

    author: str | None
    text: str
    url: str | None = None
    """The quoted post, with its fragment."""


class Post(Struct):
    """One post, as one page shows it."""

    author: str | None
    date: str | None
    """ISO 8601. It has an offset only where the site gives one, and may be a day alone."""
    date_text: str | None
    text: str
    """The author's own words, without quotes, signature or edit notes."""
    html: str = ""
    """The body with its quotes, reduced to harmless tags and absolute web links."""
    quotes: list[Quote] = []
    links: list[str] = []
    attachments: list[str] = []
    id: str | None = None
    """The site's own number for the post. Some sites count within the thread."""
    anchor: str | None = None
    """The fragment that leads to the post on this page."""
    permalink: str | None = None
    number: int | None = None
    """As shown. Some sites count from the first reply, and some show the id here."""
    accepted: bool = False
    author_url: str | None = None
    author_id: str | None = None
    """The site's own number or name for the member, from the link to their profile."""
    parent: int | None = None
    """For a nested reply or a comment: the place, among the page's posts, of the one above it."""
    is_comment: bool = False
    """A short remark under a post, in a style of its own. Sites seldom count these as posts."""
    date_order_guessed: bool = False
    """Day and month could be swapped: read the page again once the template knows the order."""


class RowLink(Struct):
    """A link in a row other than its main one."""

    url: str
    text: str
    role: Literal["board", "page", "last_post", "user", "other"]


class Row(Struct):
    """One board or thread in a list of them."""

    url: str
    title: str
    kind: Literal["board", "thread"]
    table: int = 0
    """Rows that are aligned with each other share this number."""
    links: list[RowLink] = []
    numbers: list[int] = []
    """Its counts in page order: replies and views, or threads and posts."""
    date: str | None = None
    """The latest date in the row."""
    sticky: bool = False


class Crumb(Struct):
    """One breadcrumb. The last may be the page itself."""

    text: str
    url: str | None


class Totals(Struct):
    """A forum's own counts."""

    threads: int | None = None
    posts: int | None = None


def post_url(post: Post, page_url: str) -> str:
    return post.permalink or (f"{page_url}#{post.anchor}" if post.anchor else page_url)
