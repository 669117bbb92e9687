"""robots.txt, by RFC 9309."""

import webencodings
from protego import Protego

from salticid.core.limits import ROBOTS_BYTES


def robots_text(body: bytes) -> str:
    if len(body) >= ROBOTS_BYTES:
        # A rule that the cap cut in two would say something else.
        body = body[:ROBOTS_BYTES].rpartition(b"\n")[0]
    return webencodings.decode(body, "utf-8")[0]  # or UTF-16, by its byte order mark


class Robots:
    """The rules of one origin, as they apply to one user agent."""

    def __init__(self, text: str, user_agent: str) -> None:
        self._rules = Protego.parse(text)
        self._user_agent = user_agent
        self.crawl_delay = self._rules.crawl_delay(user_agent) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url, self._user_agent)
