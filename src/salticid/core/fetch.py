"""One request and what came of it: the records that pass between the engine and a worker."""

from typing import Any, Literal

from msgspec import Struct

from salticid.core.errors import SalticidError
from salticid.core.page import PageContent
from salticid.core.url import web_url

CHALLENGE = "challenge for browsers"
LOGIN = "behind a login"
MISSING = "soft 404"
BARRED = "barred by robots.txt"
TRAP = "trap"
PRIVATE = "private address"
OTHER_SITE = "another site"
EXCLUDED = "excluded"
NOT_INCLUDED = "not included"
TOO_DEEP = "too deep"
BLOCKLISTED = "on the blocklist"
BY_BOUNDS = (PRIVATE, BLOCKLISTED, OTHER_SITE, EXCLUDED, NOT_INCLUDED, TOO_DEEP)
"""The refusals that other options would lift."""

FORBIDDEN = "HTTP 403"
"""No block page by itself, but it is how some sites answer once a login has lapsed."""
REDIRECT_STATUSES = (301, 302, 303, 307, 308)
TRANSIENT_STATUSES = (408, 425, 500, 502, 503, 504, 520, 521, 522, 523, 524)
_ABOUT_THE_BODY = ("content-encoding", "content-length", "content-type", "transfer-encoding")


class BlockPage(Struct, frozen=True, gc=False):
    """A challenge, a login page or a soft 404."""

    reason: str
    """One of the names above."""
    evidence: str
    """A few words on how it was recognised. They may quote the page."""

    def __str__(self) -> str:
        return f"{self.reason} ({self.evidence})"


TO_HOME = BlockPage(MISSING, "it redirects to the home page")

# Why a host is suspended.
CHALLENGED = (
    "it answers with a challenge for browsers, which salticid does not solve; "
    "try later, or ask the site's owner to let it in"
)
LAPSED = (
    "the login has lapsed; log in again, export the browser's cookies, "
    "and run the same command with that file as --cookies"
)
LOGIN_WANTED = "it now asks for a login; pass your browser's cookies with --cookies"


Purpose = Literal["page", "robots", "sitemap", "file", "script"]
"""`script` is all that a page's scripts load, code or data."""

Blame = Literal["page", "transient", "host", "proxy", "guard", "unwanted", "worker", "code"]
"""Whose fault a failure is, which decides what happens next.

page: this URL will never work. transient: another try may work. host: nothing there will work.
proxy: nothing at all will work. guard: the address is private. unwanted: it is not text.
worker: ours, as when the worker died. code: a user's function raised an exception.
"""


class Job(Struct, gc=False):
    """A request, complete, so that any worker can make it."""

    id: int
    url: str
    purpose: Purpose = "page"
    trusted: bool = False
    """Whether the host may have a private address."""
    headers: dict[str, str] = {}
    form_data: str | None = None
    meta: Any = None
    """For the crawler's `extract`."""
    may_be_feed: bool = False
    """Whether a feed or a sitemap is welcome in place of a page."""


class Response(Struct, gc=False):
    """An HTTP response."""

    url: str
    status: int
    reason: str
    version: str
    headers: list[tuple[str, str]]
    """In order, with their names in lower case."""
    body: bytes
    """As it was sent, so perhaps compressed."""
    fetched_at: str
    truncated: bool = False
    waited: float = 0.0
    """Seconds from sending the request, once connected, to the head of the answer."""

    def header(self, name: str) -> str | None:
        """The first of that name, or all of them if together they describe the body."""
        values = [value for field, value in self.headers if field == name]
        if not values:
            return None
        return ", ".join(values) if name in _ABOUT_THE_BODY else values[0]

    def redirect_target(self) -> str | None:
        """None if this is no redirect, or one that leads to no web address."""
        location = self.header("location") if self.status in REDIRECT_STATUSES else None
        return web_url(self.url, location) if location else None

    def header_map(self) -> dict[str, str]:
        """The headers by name, with repeated ones joined."""
        joined: dict[str, str] = {}
        for name, value in self.headers:
            # A robot's name in one X-Robots-Tag does not hold for the next.
            separator = "\n" if name == "x-robots-tag" else ", "
            joined[name] = f"{joined[name]}{separator}{value}" if name in joined else value
        return joined


class Failure(Struct, gc=False):
    """Why a request gave no page."""

    blame: Blame
    reason: str
    """A few words, the same for all failures of the kind."""
    detail: str = ""
    trace: str = ""
    """The traceback of an exception in a user's function."""
    place: str = ""
    """Where that exception was raised, which tells one bug from another."""

    def __str__(self) -> str:
        return f"{self.reason} ({self.detail})" if self.detail else self.reason


class FetchError(SalticidError):
    """A request failed."""

    def __init__(self, blame: Blame, reason: str, detail: str = "") -> None:
        self.failure = Failure(blame, reason, detail)
        super().__init__(str(self.failure))


class Sitemap(Struct, gc=False):
    """The URLs that a sitemap lists."""

    pages: list[str]
    sitemaps: list[str]
    modified: dict[str, str] = {}
    """The latest moment, in UTC, at which a page may have changed, where the sitemap says."""


class Outcome(Struct, gc=False):
    """What a worker hands back. A response may come with a failure to read it."""

    id: int
    seconds: float = 0.0
    response: Response | None = None
    """Without its body, which is in `record`."""
    record: bytes = b""
    """The response as a compressed WARC record."""
    failure: Failure | None = None
    content: PageContent | None = None
    targets: list[int] = []
    """The key of each of the page's links."""
    base_url: str | None = None
    """What the page's relative links are resolved against."""
    canonical: str | None = None
    fingerprint: int | None = None
    data: Any = None
    """What the crawler's `extract` returned. Read it through `ResponseReader.data_of`."""
    extract_error: Failure | None = None
    block_page: BlockPage | None = None
    is_shell: bool = False
    """Whether the page seems to leave its content to scripts."""
    hides_comments: bool = False
    """Whether it is a thread whose further comments a button loads."""
    offers_more: bool = False
    """Whether it seems to have a list that a button or scrolling extends."""
    age: float = 0.0
    """The seconds from the answer's end until the worker had read it."""
    answered_at: float = 0.0
    """The latest moment at which the answer can have ended, by the engine's monotonic clock."""
    robots: str = ""
    sitemap: Sitemap | None = None
