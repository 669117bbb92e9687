"""Cookies, kept in memory for one run and never written anywhere."""

from email.message import Message
from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path
from typing import Any, cast
from urllib.request import Request

from salticid.model.errors import UsageError
from salticid.model.fetch import Response
from salticid.model.files import read_user_text
from salticid.model.url import host_name, site_of

_MOST_PER_SITE = 180


class Cookies:
    """One jar for each registered domain, so no cookie can be set for a public suffix."""

    def __init__(self, file: Path | None = None) -> None:
        self._jars: dict[str, CookieJar] = {}
        for cookie in _read_cookie_file(file) if file else ():
            name = cookie.domain.lstrip(".")
            if "." not in name:
                cookie.domain = f"{name}.local"  # how CookieJar spells a host with no dot
            self._jar(name).set_cookie(cookie)

    def header(self, url: str) -> str | None:
        jar = self._jars.get(site_of(host_name(url))) if self._jars else None
        if jar is None:
            return None
        request = Request(url)
        jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def take(self, response: Response) -> None:
        values = [value for name, value in response.headers if name == "set-cookie"]
        if not values:
            return
        jar = self._jar(host_name(response.url))
        if len(jar) >= _MOST_PER_SITE:
            known = {cookie.name for cookie in jar}
            values = [value for value in values if value.partition("=")[0].strip() in known]
        jar.extract_cookies(cast(Any, _SetCookies(values)), Request(response.url))

    def _jar(self, name: str) -> CookieJar:
        site = site_of(name)
        if site not in self._jars:
            host_only = DefaultCookiePolicy.DomainStrictNonDomain
            self._jars[site] = CookieJar(DefaultCookiePolicy(strict_ns_domain=host_only))
        return self._jars[site]


class _SetCookies:
    """The one method of urllib's response that CookieJar calls."""

    def __init__(self, values: list[str]) -> None:
        self._message = Message()
        for value in values:
            self._message["Set-Cookie"] = value

    def info(self) -> Message:
        return self._message


def _read_cookie_file(path: Path) -> list[Cookie]:
    """Netscape's cookies.txt. The standard reader drops session cookies and needs a title line."""
    cookies = []
    for number, raw in enumerate(read_user_text(path).splitlines(), 1):
        line = raw.strip().removeprefix("#HttpOnly_")
        if not line or line.startswith("#"):
            continue
        try:
            cookies.append(_cookie(line))
        except ValueError:
            # The line is not repeated, since it may hold a secret.
            raise UsageError(
                f"{path}, line {number}: not a cookie; export the browser's cookies as cookies.txt"
            ) from None
    if not cookies:
        raise UsageError(f"{path} holds no cookies; export the browser's cookies as cookies.txt")
    return cookies


def _cookie(line: str) -> Cookie:
    fields = line.split("\t") if "\t" in line else line.split(maxsplit=6)
    domain, subdomains, path, secure, expires, name, *value = (field.strip() for field in fields)
    for_subdomains = subdomains.upper() == "TRUE"
    return Cookie(
        version=0,
        name=name,
        value=value[0] if value else "",
        port=None,
        port_specified=False,
        domain=("." if for_subdomains else "") + domain.lstrip(".").lower(),
        domain_specified=for_subdomains,
        domain_initial_dot=for_subdomains,
        path=path,
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=max(0, int(expires.partition(".")[0] or 0)) or None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
