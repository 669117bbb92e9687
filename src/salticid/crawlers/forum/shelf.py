"""What has been fetched already, so that no page is fetched twice in a round."""

from typing import Literal, NamedTuple

from salticid.core.blocking import FORBIDDEN, LOGIN
from salticid.core.limits import REDIRECTS
from salticid.core.url import url_key
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.extraction.page_data import extract
from salticid.crawlers.forum.model import ForumPageData, Hint
from salticid.crawlers.forum.scorer import POSTPONED
from salticid.crawlers.forum.store.pages import response_at
from salticid.engine.context import RunContext
from salticid.page.responses import parse
from salticid.store.urls import NOINDEX

REFUSALS = (LOGIN, FORBIDDEN)


class Fate(NamedTuple):
    """What became of a URL, at the end of its redirects."""

    state: Literal["wanted", "queued", "fetched", "failed"]
    url: str
    requests: int = 0
    response: int = 0
    reason: str = ""


def fate_of(context: RunContext, url: str, round: int) -> Fate:
    """What happened before the round began does not count."""
    for hops in range(REDIRECTS + 1):
        key = url_key(url)
        entry = context.urls.get(key)
        if entry and entry.state == "queued":
            return Fate("queued", url)
        if entry is None or (entry.run or 0) < round or entry.reason == POSTPONED:
            return Fate("wanted", url)
        if entry.state == "redirected":
            url = entry.detail or url
            continue
        is_page = entry.state == "fetched" or entry.reason == NOINDEX
        if is_page and (response := response_at(context.store.db, key)):
            return Fate("fetched", url, hops + 1, response)
        tries = max(entry.candidate.attempts, entry.state == "failed")
        return Fate("failed", url, hops + tries, reason=entry.reason or "")
    return Fate("failed", url, REDIRECTS, reason="too many redirects")


def look_again(context: RunContext, response: int, hint: Hint) -> ForumPageData | None:
    """Study an archived page. None if it cannot be read."""
    try:
        return extract(parse(context.store.archive.read(response), ForumAwarePage), hint)
    except Exception:  # one bad page never stops a crawl
        return None
