"""Block pages: what a site may serve in place of a page."""

from msgspec import Struct

CHALLENGE = "challenge for browsers"
LOGIN = "behind a login"
MISSING = "soft 404"

FORBIDDEN = "HTTP 403"
"""No block page by itself, but it is how some sites answer once a login has lapsed."""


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
