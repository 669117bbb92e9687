"""Which cookies, login and headers of the user go with a request. None of them is ever stored."""

import netrc
import os
import re
from base64 import b64encode
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path
from urllib.error import URLError
from urllib.request import (
    HTTPDigestAuthHandler,
    HTTPPasswordMgr,
    Request,
    parse_http_list,
    parse_keqv_list,
)

from salticid.core.errors import notify
from salticid.core.fetch import Job, Response
from salticid.core.settings import Secrets
from salticid.core.url import Login, host_name, host_of, origin_of, site_of
from salticid.net.cookies import Cookies

_CHALLENGE = re.compile(r"(?:^|,)\s*(basic|digest)\b\s*(.*)", re.IGNORECASE)
_NETRC_NAMES = (".netrc", "_netrc")


class Credentials:
    """Adds the user's secrets to the requests that they are meant for.

    `named` are the origins that the user gave. The headers go to those, and a URL's login to its
    own. A `.netrc` is not written for one crawl, so it counts only on the sites of `hosts`.
    """

    def __init__(
        self, secrets: Secrets, cookies: Cookies, named: Iterable[str], hosts: Collection[str]
    ) -> None:
        self._secrets = secrets
        self._cookies = cookies
        self._named = set(map(_without_www, named))
        self._hosts = hosts
        self._logins = {_without_www(origin): login for origin, login in secrets.logins.items()}
        self._netrc = _read_netrc() if secrets.netrc else {}
        self._is_empty = not (secrets.headers or self._logins or self._netrc)
        self._asked: set[str] = set()
        self._digests: dict[str, _Digest] = {}

    def add_to(self, job: Job) -> None:
        if cookie := self._cookies.header(job.url):
            job.headers["Cookie"] = cookie
        if self._is_empty:
            return
        if authorization := self._authorization(job):
            job.headers.setdefault("Authorization", authorization)
        if self._gets_headers(job.url):
            given = self._secrets.headers
            job.headers |= given
            if cookie and "Cookie" in given:
                job.headers["Cookie"] = _merged_cookies(given["Cookie"], cookie)

    def has_login(self, url: str) -> bool:
        """Whether anything that may log the user in goes to the URL's host."""
        if self._cookies.has_login(host_of(url)):
            return True
        return not self._is_empty and (self._gets_headers(url) or self._login(url) is not None)

    def answers(self, job: Job, response: Response) -> bool:
        """Take note of a 401's challenge. Returns whether the same request may now succeed."""
        login = self._login(job.url) if response.status == 401 else None
        if login is None:
            return False
        origin, sent = origin_of(job.url), job.headers.get("Authorization", "")
        challenges = [value for name, value in response.headers if name == "www-authenticate"]
        for scheme, fields in (
            each.groups() for each in map(_CHALLENGE.search, challenges) if each
        ):
            if scheme.lower() == "basic":
                self._asked.add(origin)
                return not sent
            digest = _Digest(login, fields)
            if digest.authorization(job):
                self._digests[origin] = digest
                return digest.is_stale or not sent.startswith("Digest")
        return False

    def _gets_headers(self, url: str) -> bool:
        return bool(self._secrets.headers) and not self._named.isdisjoint(_aliases(url))

    def _authorization(self, job: Job) -> str | None:
        login, origin = self._login(job.url), origin_of(job.url)
        if login is None:
            return None
        if digest := self._digests.get(origin):
            return digest.authorization(job)
        # A password goes in the clear only where the user or the server asked for that.
        if (
            origin.startswith("https")
            or _without_www(origin) in self._named
            or origin in self._asked
        ):
            return basic_authorization(login)
        return None

    def _login(self, url: str) -> Login | None:
        aliases = _aliases(url)
        if login := next(filter(None, map(self._logins.get, aliases)), None):
            return login
        name = host_name(url)
        if name not in self._netrc or site_of(name) not in self._sites:
            return None
        origin = aliases[0]
        is_downgrade = origin not in self._named and f"https{origin[4:]}" in self._named
        return None if is_downgrade else self._netrc[name]

    @cached_property
    def _sites(self) -> set[str]:
        return {site_of(host_name(f"//{host}/")) for host in self._hosts}


class _Digest:
    """One server's Digest challenge, answered by the standard library."""

    def __init__(self, login: Login, fields: str) -> None:
        self._passwords = HTTPPasswordMgr()
        self._handler = HTTPDigestAuthHandler(self._passwords)
        self._login = login
        pairs = [pair for pair in parse_http_list(fields) if pair.partition("=")[2]]
        self._challenge = {name.lower(): value for name, value in parse_keqv_list(pairs).items()}
        self.is_stale = self._challenge.get("stale", "").lower() == "true"

    def authorization(self, job: Job) -> str | None:
        """None if the challenge is of a kind that cannot be answered."""
        realm = self._challenge.get("realm", "")
        self._passwords.add_password(realm, origin_of(job.url), *self._login)
        request = Request(job.url, method="GET" if job.form_data is None else "POST")
        try:
            answer = self._handler.get_authorization(request, self._challenge)
        except (ValueError, URLError):
            return None
        return answer and f"Digest {answer}"


def basic_authorization(login: Login) -> str:
    return f"Basic {b64encode(':'.join(login).encode(errors='surrogateescape')).decode()}"


def _without_www(origin: str) -> str:
    return origin.replace("//www.", "//", 1)


def _aliases(url: str) -> list[str]:
    """The origins whose secrets the URL may have. What was meant for HTTPS stays encrypted."""
    origin = _without_www(origin_of(url))
    return [origin, origin.replace("https:", "http:", 1)]


def _merged_cookies(given: str, from_jar: str) -> str:
    """The site's own cookies replace those of the same name in the user's header."""
    pairs = (pair.strip() for pair in f"{given};{from_jar}".split(";"))
    return "; ".join({pair.partition("=")[0]: pair for pair in pairs if pair}.values())


def _read_netrc() -> dict[str, Login]:
    """The logins by host. The `default` entry has no host of its own, and is not used."""
    chosen = os.environ.get("NETRC")
    for path in [chosen] if chosen else [f"~/{name}" for name in _NETRC_NAMES]:
        try:
            entries = netrc.netrc(Path(path).expanduser()).hosts
        except (FileNotFoundError, RuntimeError):  # the second, for want of a home folder
            continue
        except (netrc.NetrcParseError, OSError, UnicodeError):
            # The parser's message may quote a password.
            notify(f"{path} cannot be read as a .netrc file, so its logins are not used.")
            continue
        return {
            host.lower(): (user, password or "")
            for host, (user, _, password) in entries.items()
            if host != "default"
        }
    return {}
