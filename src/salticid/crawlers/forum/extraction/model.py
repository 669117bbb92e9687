"""What is read from the pages of a forum."""

from typing import Literal

from msgspec import Struct


class Quote(Struct):
    """Words that a post repeats from elsewhere."""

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
    text: str = ""
    """All its words. View counts and relative dates change these with no new post."""
    sticky: bool = False


class Crumb(Struct):
    """A step on the way from the site's home to the page. The last may be the page itself."""

    text: str
    url: str | None


class Totals(Struct):
    """A forum's own counts."""

    threads: int | None = None
    posts: int | None = None


class Template(Struct):
    """What a site's pages have in common. It survives `msgspec.json`, and its size is bounded."""

    pages: int = 0
    """The thread pages of several posts that it was learned from."""
    bodies: dict[str, int] = {}
    """On how many of those pages each place held the posts' bodies; so too the next three."""
    openings: dict[str, int] = {}
    authors: dict[str, int] = {}
    dates: dict[str, int] = {}
    day_first: int = 0
    """The dates seen that can only be read day first, less those that can only be month first."""
    signatures: list[int] = []
    """Hashes of an author's name with a line that ends several of their posts."""
    endings: dict[str, list[int]] = {}
    """For recent authors: hashes of a post of theirs, and then of its last lines."""
