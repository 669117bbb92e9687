"""What is read from one page."""

from typing import Literal

from msgspec import Struct

Kind = Literal["entry", "index", "thread", "other"]


class Link(Struct, gc=False):
    """A link to a web page. A page lists each target once."""

    url: str
    text: str
    context: str = ""
    """The words on either side of the link."""
    heading: str = ""
    """The nearest heading above it."""
    in_main: bool = True
    """False in navigation, footers and the like."""
    nofollow: bool = False
    acts: bool = False
    """Whether its text or markup shows that following it would log out, delete or the like."""
    scripted: bool = False
    """Whether a click would first ask, or send another method than GET."""


class Heading(Struct, gc=False, array_like=True):
    """One entry of a page's outline."""

    offset: int
    """Where it begins in the page's text, in characters."""
    level: int
    text: str
    anchor: str | None
    """What follows `#` in a link to it."""


class Keep(Struct, frozen=True):
    """What of a page is its text: by default the main content."""

    all: bool = False
    selector: str | None = None


MAIN, ALL = Keep(), Keep(all=True)


class PageContent(Struct, gc=False):
    """The part of a page that a crawl stores and steers by."""

    url: str
    title: str
    text: str
    links: list[Link]
    kind: Kind = "other"
    description: str | None = None
    language: str | None = None
    published: str | None = None
    author: str | None = None
    noindex: bool = False
    nofollow: bool = False
    outline: list[Heading] = []
    lacks_selection: bool = False
    """The user's selector matches no text here, so this is the main text."""
    opt_outs: list[str] = []
    """The uses that its publisher refuses."""
    waives_tdm: bool = False
    """Whether it lifts its site's TDM reservation."""
