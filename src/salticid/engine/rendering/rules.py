"""What a page's scripts may ask for and be told, beyond the rules for all requests."""

import json
import re

from salticid.core.fetch import Response
from salticid.core.url import origin_of
from salticid.net.browser.base import BrowserRequest

_QUERY_BYTES = 100_000
_GRAPHQL_QUERY = re.compile(r"\s*(?:query\b|fragment\b|\{)")
_GRAPHQL_ACTION = re.compile(r"\b(?:mutation|subscription)\b")
_SENT = re.compile(r"accept|content-type|origin|referer|authorization|api-?key|x-(?!.*method).+")
_KEPT_BACK = re.compile(
    r"set-cookie2?|content-(?:encoding|length)|transfer-encoding|connection|link|alt-svc"
)
_ALLOW_ORIGIN = "access-control-allow-origin"
_FRESH = re.compile(r"\bmax-age=[1-9]")


def only_reads(ask: BrowserRequest) -> bool:
    """A GET, or a POST that is plainly a GraphQL query. Any other request may change something."""
    if ask.method == "GET":
        return True
    if ask.method != "POST" or not ask.body or len(ask.body) > _QUERY_BYTES:
        return False
    try:
        message = json.loads(ask.body.decode())
    except (ValueError, RecursionError):
        return False
    batch = message if isinstance(message, list) and message else [message]
    queries = [each.get("query") if isinstance(each, dict) else None for each in batch]
    return all(
        isinstance(query, str) and _GRAPHQL_QUERY.match(query) and not _GRAPHQL_ACTION.search(query)
        for query in queries
    )


def headers_to_send(ask: BrowserRequest, url: str) -> dict[str, str]:
    """What a script told one origin does not follow a redirect to another."""
    is_same = origin_of(url) == origin_of(ask.url)
    return {
        name.title(): value
        for name, value in ask.headers.items()
        if (_SENT.fullmatch(name) if is_same else name in ("accept", "origin"))
    }


def headers_to_show(response: Response) -> dict[str, str]:
    headers = response.header_map()
    return {name: value for name, value in headers.items() if not _KEPT_BACK.fullmatch(name)}


def may_read(page_url: str, response: Response) -> bool:
    """The same-origin policy, which Playwright lifts for the requests that it answers."""
    origin = origin_of(page_url)
    return origin_of(response.url) == origin or response.header(_ALLOW_ORIGIN) in ("*", origin)


def may_be_reused(headers: dict[str, str]) -> bool:
    return _FRESH.search(headers.get("cache-control", "")) is not None and "vary" not in headers
