"""Telling from a response that it stands in the place of the page that was asked for."""

from salticid.core.blocking import CHALLENGE, LOGIN, BlockPage
from salticid.core.fetch import Response
from salticid.page.blocking import wall_in
from salticid.page.page import ParsedPage
from salticid.page.responses import parse

_CHALLENGE_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
# Sucuri sends its test as a 307 that leads nowhere.
_REFUSALS = (307, 401, 403, 405, 429, 503)


def wall_in_page(page: ParsedPage, response: Response) -> BlockPage | None:
    """For a response that calls itself a success."""
    return _wall_in_headers(response) or wall_in(page)


def wall_in_refusal(response: Response) -> BlockPage | None:
    """For any other."""
    wall = _wall_in_headers(response)
    if wall or response.status not in _REFUSALS or response.redirect_target():
        return wall
    wall = _wall_in_body(response)
    if wall and (wall.reason == CHALLENGE or response.status == 403):
        return wall
    return BlockPage(LOGIN, "HTTP 401") if response.status == 401 else None


def _wall_in_headers(response: Response) -> BlockPage | None:
    for name, value in response.headers:
        if name in _CHALLENGE_HEADERS and value.lower() in ("challenge", "captcha"):
            return BlockPage(CHALLENGE, _CHALLENGE_HEADERS[name])
    return None


def _wall_in_body(response: Response) -> BlockPage | None:
    if "html" not in (response.header("content-type") or "html"):
        return None
    try:
        return wall_in(parse(response), is_refusal=True)
    except Exception:  # a body that cannot be read leaves the status to speak
        return None
