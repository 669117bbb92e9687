"""robots.txt, by RFC 9309."""

from protego import Protego

from salticid.core.limits import ROBOTS_BYTES
from salticid.net.media import decode_unicode


def robots_text(body: bytes) -> str:
    if len(body) >= ROBOTS_BYTES:
        # A rule that the cap cut in two would say something else.
        body = body[:ROBOTS_BYTES].rpartition(b"\n")[0]
    return decode_unicode(body)


class Robots:
    """The rules of one origin, as they bear on one user agent."""

    def __init__(self, text: str, user_agent: str) -> None:
        self._rules = Protego.parse(text)
        self._user_agent = user_agent

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._user_agent)

    @property
    def crawl_delay(self) -> float:
        return self._rules.crawl_delay(self._user_agent) or 0.0

    @property
    def sitemaps(self) -> list[str]:
        return list(self._rules.sitemaps)
