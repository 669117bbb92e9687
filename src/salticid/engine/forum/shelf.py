"""What has been fetched already, so that no page is fetched twice in a round."""

from typing import Literal, NamedTuple

from salticid.engine.parts import Parts
from salticid.model.forum_crawl import Hint, Sight
from salticid.model.limits import REDIRECTS
from salticid.model.url import url_key
from salticid.model.wall import FORBIDDEN, LOGIN
from salticid.store.forum_pages import response_at
from salticid.store.urls import NOINDEX
from salticid.strategy.forum.steering import POSTPONED
from salticid.worker.forum import study
from salticid.worker.parsing import parse

REFUSALS = (LOGIN, FORBIDDEN)


class Fate(NamedTuple):
    """What became of a URL, at the end of its redirects."""

    state: Literal["wanted", "queued", "fetched", "failed"]
    url: str
    requests: int = 0
    response: int = 0
    reason: str = ""


def fate_of(parts: Parts, url: str, round: int) -> Fate:
    """What happened before the round began does not count."""
    for hops in range(REDIRECTS + 1):
        key = url_key(url)
        entry = parts.urls.get(key)
        if entry and entry.state == "queued":
            return Fate("queued", url)
        if entry is None or (entry.run or 0) < round or entry.reason == POSTPONED:
            return Fate("wanted", url)
        if entry.state == "redirected":
            url = entry.detail or url
            continue
        is_page = entry.state == "fetched" or entry.reason == NOINDEX
        if is_page and (response := response_at(parts.store.db, key)):
            return Fate("fetched", url, hops + 1, response)
        tries = max(entry.candidate.attempts, entry.state == "failed")
        return Fate("failed", url, hops + tries, reason=entry.reason or "")
    return Fate("failed", url, REDIRECTS, reason="too many redirects")


def look_again(parts: Parts, response: int, hint: Hint) -> Sight | None:
    """Study an archived page. None if it cannot be read."""
    try:
        return study(parse(parts.store.archive.read(response)), hint)
    except Exception:  # one bad page never stops a crawl
        return None
