"""Telling whether a response is a challenge, a login page or a soft 404."""

from salticid.core.blocking import CHALLENGE, LOGIN, MISSING, BlockPage
from salticid.core.fetch import Response
from salticid.page.blocking.challenges import challenge_in
from salticid.page.blocking.logins import login_in
from salticid.page.blocking.missing import missing_in
from salticid.page.blocking.short_page import LONGEST_BLOCK_PAGE, ShortPage
from salticid.page.page import ParsedPage
from salticid.page.responses import parse

_SIGNS = ((CHALLENGE, challenge_in), (LOGIN, login_in), (MISSING, missing_in))
_CHALLENGE_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Sucuri sends its test as a 307 that leads nowhere.
_REFUSALS = (307, 401, 403, 405, 429, 503)


def find_block_page(page: ParsedPage, is_refusal: bool = False) -> BlockPage | None:
    """A block page is short, so most pages are cleared by the length of their text alone."""
    if len(page.text) > LONGEST_BLOCK_PAGE or (document := page.document) is None:
        return None
    short = ShortPage(page, document, is_refusal)
    for reason, sign_in in _SIGNS:
        if evidence := sign_in(short):
            return None if page.is_discussion() else BlockPage(reason, evidence)
    return None


def block_page_in_success(page: ParsedPage, response: Response) -> BlockPage | None:
    """The block page that a 2xx response really is, if it is one."""
    return _block_page_in_headers(response) or find_block_page(page)


def block_page_in_error(response: Response, page_type: type[ParsedPage]) -> BlockPage | None:
    """The block page that a response of another status is, if it is one."""
    block_page = _block_page_in_headers(response)
    if block_page or response.status not in _REFUSALS or response.redirect_target():
        return block_page
    block_page = _block_page_in_body(response, page_type)
    if block_page and (block_page.reason == CHALLENGE or response.status == 403):
        return block_page
    return BlockPage(LOGIN, "HTTP 401") if response.status == 401 else None


def _block_page_in_headers(response: Response) -> BlockPage | None:
    for name, value in response.headers:
        if name in _CHALLENGE_HEADERS and value.lower() in ("challenge", "captcha"):
            return BlockPage(CHALLENGE, _CHALLENGE_HEADERS[name])
    return None


def _block_page_in_body(response: Response, page_type: type[ParsedPage]) -> BlockPage | None:
    if "html" not in (response.header("content-type") or "html"):
        return None
    try:
        return find_block_page(parse(response, page_type), is_refusal=True)
    except Exception:  # a body that cannot be read leaves the status to speak
        return None
