"""What a URL shows of a block page."""

import re
from urllib.parse import unquote

from salticid.core.url import host_of

_WORD = (
    r"(?:wp-|user[-_]?|member[-_]?|service|account[-_]?)?(?:log|sign)[-_]?(?:in|on)"
    r"(?:[-_]?(?:form|page|required))?|anmelden|anmeldung|einloggen|connexion|se-connecter"
    r"|iniciar[-_]sesion|inloggen|logowanie|accedi|giris"
)
_IN_PATH = re.compile(
    rf"/(?:special:)?(?:{_WORD}|sessions?/new|oauth2?/(?:v[\d.]+/)?authorize|openid-connect/auth)"
    r"(?:\.[a-z]{2,6})?(?:/(?:index(?:\.[a-z]+)?|login)?)?(?:;.*)?$"
)
_IN_QUERY = re.compile(
    r"(?:^|[&;])(?:action|act|do|mode|page|p|view|route|title|module|controller)="
    rf"(?:special:|account/)?(?:{_WORD})(?:[&;]|$)|^(?:{_WORD})/?(?:&|$)"
)
_WAY_BACK = re.compile(
    r"[^=]*(?:next|return|redir|continue|dest|back|goto|refer|target|came_from)[^=]*=.*"
    r"|[^=]*=(?:\.?/|https?:).*"
)
_SITEMAP = re.compile(r"map|xml|\.gz|\.txt|rss|atom|feed", re.IGNORECASE)
_HOME = re.compile(r"(?:index\.\w+|default\.\w+|home/?|[a-z]{2}/?)?")


def is_login_url(url: str) -> bool:
    path, _, query = url[url.find("/", 8) :].lower().partition("?")
    return bool(_IN_PATH.search(path) or (query and _IN_QUERY.search(unquote(query))))


def without_return_address(url: str) -> str:
    """A login page's URL without what varies with the page that was asked for."""
    address, _, query = url.partition("?")
    if not query or is_login_url(address):
        return address.partition(";")[0]
    kept = [pair for pair in query.split("&") if not _WAY_BACK.fullmatch(unquote(pair).lower())]
    return f"{address}?{'&'.join(kept)}".removesuffix("?")


def may_be_sitemap(url: str) -> bool:
    return _SITEMAP.search(url) is not None and not is_login_url(url)


def redirects_to_home(url: str, target: str) -> bool:
    """Whether a redirect leads from within a site to its home page."""
    path, target_path = (each.split("/", 3)[3] for each in (url, target))
    is_deep = not _HOME.fullmatch(path.partition("?")[0])
    return is_deep and not target_path and host_of(url) == host_of(target)
