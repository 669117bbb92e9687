"""robots.txt, by RFC 9309."""

import re

import webencodings
from protego import Protego

from salticid.core.limits import ROBOTS_BYTES
from salticid.net.opt_outs import SiteOptOuts

_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent\b[ \t:]*([^#\n]*)", re.IGNORECASE | re.MULTILINE)
_TOKEN = re.compile(r"[\w.-]*")
_IN_BROWSER_STYLE = re.compile(r"^Mozilla/.*?\bcompatible;\s*")
_US, _OTHERS = "us", "others"


def robots_text(body: bytes) -> str:
    if len(body) >= ROBOTS_BYTES:
        # A rule that the cap cut in two would say something else.
        body = body[:ROBOTS_BYTES].rpartition(b"\n")[0]
    return webencodings.decode(body, "utf-8")[0]  # or UTF-16, by its byte order mark


def product_token(user_agent: str) -> str:
    """The name in `MyBot/1.0 (me@a.org)` or `Mozilla/5.0 (compatible; MyBot/1.0)`."""
    token = _TOKEN.match(_IN_BROWSER_STYLE.sub("", user_agent.strip()))
    return token[0].lower() if token else ""


class Robots:
    """The rules of one origin, as they apply to one user agent."""

    def __init__(self, text: str, user_agent: str, tdm_file: str | None = None) -> None:
        token = product_token(user_agent)

        # Protego takes any group whose name begins a word of ours, so it is told whose each is.
        def renamed(line: re.Match[str]) -> str:
            name = line[1].strip()
            if name.split()[:1] == ["*"]:
                return "User-agent: *"
            is_ours = token and token in map(product_token, name.replace("*", "").split(","))
            return f"User-agent: {_US if is_ours else _OTHERS}"

        text = _AGENT_LINE.sub(renamed, "\n".join(text.splitlines()))
        self._rules = Protego.parse(text)
        self.opt_outs = SiteOptOuts(text, _US, tdm_file or "")
        self.has_tdm_file = tdm_file is not None
        """Whether the site's tdmrep.json has been asked for."""
        self.crawl_delay = self._rules.crawl_delay(_US) or 0.0
        self.sitemaps = list(self._rules.sitemaps)

    def allows(self, url: str) -> bool:
        return self._rules.can_fetch(url.partition("#")[0], _US)
