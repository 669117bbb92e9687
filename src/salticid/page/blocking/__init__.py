"""Telling a challenge, a login wall or a soft 404 from a page."""

from salticid.core.blocking import CHALLENGE, LOGIN, MISSING, BlockPage
from salticid.page.blocking.challenges import challenge_in
from salticid.page.blocking.logins import login_in
from salticid.page.blocking.missing import missing_in
from salticid.page.blocking.notice import LONGEST_WALL, Notice
from salticid.page.page import ParsedPage

_SIGNS = ((CHALLENGE, challenge_in), (LOGIN, login_in), (MISSING, missing_in))


def wall_in(page: ParsedPage, is_refusal: bool = False) -> BlockPage | None:
    """A wall has little to say, so most pages are cleared by the length of their text alone."""
    if len(page.text) > LONGEST_WALL or (document := page.document) is None:
        return None
    notice = Notice(page, document, is_refusal)
    for reason, sign_in in _SIGNS:
        if evidence := sign_in(notice):
            return None if _is_discussion(page) else BlockPage(reason, evidence)
    return None


def _is_discussion(page: ParsedPage) -> bool:
    """A short thread or board may well be titled "Page not found" or "Login"."""
    if page.forum is None:
        return False
    if page.kind in ("entry", "index") and page.forum.read_listing():
        return True
    is_thread = page.kind == "thread"
    return any(post.author and (is_thread or post.date or post.id) for post in page.posts)
