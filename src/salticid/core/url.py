"""URLs: resolving them as browsers do, and telling when two name the same page."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from ada_url import join_url
from xxhash import xxh3_64_intdigest

from salticid.core.errors import UsageError

if TYPE_CHECKING:
    from publicsuffixlist import PublicSuffixList

Login = tuple[str, str]
"""A user name and a password."""
Logins = dict[str, Login]
"""By origin."""

_NO_BASE = "about:blank"
_MISTYPED = re.compile(r"/(?!/)|\.|https?//", re.IGNORECASE)
_WEB_SCHEMES = ("http://", "https://")
_HAS_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:(?!\d+(?:[/?#]|$))", re.IGNORECASE)
_ROUTE = re.compile(r"#(?:!/?|/)[^/]")
_IP_ADDRESS = re.compile(r"[\d.]+|\[.*\]")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]+")
_ESCAPE = re.compile(r"%[0-9A-Fa-f]{2}")
# An escape of one of these means something else than the character itself.
_DELIMITERS = frozenset("%/?#&=+;")
# The second kind is ASP.NET's: /(S(...))/page.aspx
_PATH_SESSION = re.compile(r"(?i:;(?:jsessionid|phpsessid|sid)=)[^/?]*|/\((?:[A-Z]\([\w-]+\))+\)")
# Tracking parameters and session ids.
# Short names such as `s` and `sid` also number stories, so those need a token for a value.
_IGNORED_PARAMETER = re.compile(
    r"(?:utm_\w+|fbclid|gclid|msclkid|mc_[ce]id|phpsessid|jsessionid|aspsessionid\w*)(?:=.*)?"
    r"|(?:oscsid|zenid|cfid|cftoken)=.*"
    r"|(?:s|sid|sess|sessid|session|session_?id)=(?=.*[a-z])(?=.*\d)[0-9a-z]{16,}"
    r"|(?:sid|sess|sessid|session_?id)=[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}",
    re.IGNORECASE,
)


def resolve(base: str, reference: str) -> str | None:
    """The absolute URL that `reference` names on the page at `base`, or None if it is broken."""
    try:
        return join_url(base, reference)
    except ValueError:
        return None


def web_url(base: str, reference: str) -> str | None:
    """Like `resolve`, but only http(s), without credentials, and with no fragment but a route."""
    url = resolve(base, reference)
    if url is None or not url.startswith(_WEB_SCHEMES):
        return None
    if "#" in url:
        url = url.partition("#")[0] + route_of(url)
    if "@" in url:
        scheme, _, authority, rest = url.split("/", 3)
        return f"{scheme}//{authority.rpartition('@')[2]}/{rest}"
    return url


def route_of(url: str) -> str:
    """The fragment, if it names a view of a single-page site, as `#/about` and `#!/about` do."""
    fragment = url[url.find("#") :]
    return fragment if _ROUTE.match(fragment) else ""


def with_anchor(url: str, anchor: str | None) -> str:
    """The link to a section of a page. A route stays as it is, since more might break it."""
    if not anchor or "#" in url:
        return url
    return f"{url}#{quote(anchor, safe='/?:@!$&*+,;=')}"


def with_encoded_query(reference: str, encoding: str) -> str:
    """Browsers send a path in UTF-8, but a query in the encoding of the page that links to it."""
    if encoding == "utf-8" or reference.isascii():
        return reference
    rest, sign, fragment = reference.partition("#")
    path, mark, query = rest.partition("?")
    query = _NOT_ASCII.sub(lambda run: quote(run[0], "", encoding, "xmlcharrefreplace"), query)
    return f"{path}{mark}{query}{sign}{fragment}"


def typed_url(text: str, logins: Logins | None = None) -> str:
    """Complete a URL that a person typed, supplying a missing scheme. UsageError if invalid.

    Its `user:password@` is left out, and put into `logins`.
    """
    typed = text.strip()
    if not _HAS_SCHEME.match(typed):
        typed = f"https://{typed.removeprefix('//')}"
        guess = web_url(_NO_BASE, typed)
        if guess and _speaks_plain_http(guess):
            typed = typed.replace("https", "http", 1)
    url = web_url(_NO_BASE, typed)
    if url is None or _MISTYPED.match(text.strip()):
        raise UsageError(
            f"{without_login(text)!r} is not a web address; write it like https://example.org/page"
        )
    if logins is not None and "@" in typed and (login := login_in(join_url(_NO_BASE, typed))):
        logins[origin_of(url)] = login
    return url


def login_in(url: str) -> Login | None:
    user, _, password = host_of(url).rpartition("@")[0].partition(":")
    return (unquote(user), unquote(password)) if user or password else None


def without_login(text: str) -> str:
    """A URL, valid or not, without its `user:password@`, so that a message may quote it."""
    start = text.find("//") + 2 if "//" in text.partition("@")[0] else 0
    login, at, rest = text[start:].rpartition("@")
    return text[:start] + rest if at and ":" in login else text


def _speaks_plain_http(url: str) -> bool:
    """Whether the host is one that seldom has a certificate: local, numeric, or on its own port."""
    name = host_name(url)
    is_local = "." not in name or name.endswith((".test", ".local", ".localhost"))
    return is_local or is_ip_address(name) or name != host_of(url)


def origin_of(url: str) -> str:
    """The scheme, host and port: what one robots.txt governs."""
    return url[: url.index("/", 8)]


def host_of(url: str) -> str:
    """The host, with its port if it has one."""
    return url.split("/", 3)[2]


def host_name(url: str) -> str:
    """The host without its port."""
    host = host_of(url)
    return host if host.endswith("]") else host.rsplit(":", 1)[0]


def is_ip_address(name: str) -> bool:
    return _IP_ADDRESS.fullmatch(name) is not None


@lru_cache(maxsize=65536)
def site_of(name: str) -> str:
    """The registered domain of a host name: `example.co.uk` for `www.example.co.uk`."""
    if is_ip_address(name):
        return name
    return _suffixes().privatesuffix(name) or name


@cache
def _suffixes() -> "PublicSuffixList":
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()


def canonical(url: str) -> str:
    """The canonical form of a URL. It is for comparing, and must never be fetched."""
    if "#" in url:
        return canonical(url.partition("#")[0]) + route_of(url)
    address, _, query = url.partition("://")[2].partition("?")
    if "%" in url:
        address = _ESCAPE.sub(_normalize_escape, address)
        query = _ESCAPE.sub(_normalize_escape, query)
    if ";" in address or "/(" in address:
        address = _PATH_SESSION.sub("", address)
    if not query:
        return address
    separator = ";" if ";" in query and "&" not in query else "&"
    pairs = [pair for pair in query.split(separator) if pair]
    kept = [pair for pair in pairs if not _IGNORED_PARAMETER.fullmatch(pair)]
    # Sorting by name alone keeps the order of a repeated parameter, which can matter.
    kept.sort(key=lambda pair: pair.partition("=")[0])
    return f"{address}?{'&'.join(kept)}" if kept else address


def _normalize_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    if "!" <= character <= "~" and character not in _DELIMITERS:
        return character
    return escape[0].upper()


@lru_cache(maxsize=16_384)  # a site's pages repeat most of their links
def url_key(url: str, form_data: str | None = None) -> int:
    """A page's identity: a hash of its canonical URL that fits SQLite's integers."""
    request = canonical(url) if form_data is None else f"{canonical(url)} {form_data}"
    return xxh3_64_intdigest(request.encode()) >> 1
