"""Cookies, kept in memory for one run and never written anywhere."""

import time
from collections import defaultdict
from collections.abc import Collection
from email.message import Message
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from urllib.request import Request

from salticid.core.fetch import Response
from salticid.core.url import host_name, site_of
from salticid.net.cookie_files import read_cookies

_MOST_PER_SITE = 180


class Cookies:
    """A run's cookies. Each registered domain has its own jar, so a public suffix has none."""

    def __init__(self, file: Path | None = None) -> None:
        self._jars: dict[str, CookieJar] = {}
        self._file = file
        self._file_domains: dict[str, bool] = defaultdict(bool)
        """The file's domains, and whether each has a cookie that has not expired."""
        for cookie in read_cookies(file) if file else ():
            is_alive = not cookie.is_expired(int(time.time()))
            self._file_domains[cookie.domain] |= is_alive
            name = cookie.domain.lstrip(".")
            if "." not in name:
                cookie.domain = f"{name}.local"  # how CookieJar spells a host with no dot
            if is_alive:
                self._jar(name).set_cookie(cookie)

    def has_login(self, host: str) -> bool:
        """Whether the user's file has, or once had, a cookie for the host."""
        if not self._file_domains:
            return False
        name = host_name(f"//{host}/")
        labels = name.split(".")
        domains = [name, *(f".{'.'.join(labels[at:])}" for at in range(len(labels)))]
        return any(domain in self._file_domains for domain in domains)

    def login_problem(self, hosts: Collection[str]) -> str | None:
        """Why the user's file cannot log in at the sites of these hosts, or None if it may."""
        if self._file is None:
            return None
        sites = {site_of(host_name(f"//{host}/")) for host in hosts}
        alive = [
            is_alive
            for domain, is_alive in self._file_domains.items()
            if not sites or site_of(domain.lstrip(".")) in sites
        ]
        if any(alive):
            return None
        where = f" for {', '.join(sorted(sites)[:3])}" if sites else ""
        if alive:
            return f"all cookies{where} in {self._file} have expired; log in, and export them again"
        return f"there is no cookie{where} in {self._file}; export them while that site is open"

    def header(self, url: str) -> str | None:
        jar = self._jars.get(site_of(host_name(url))) if self._jars else None
        if jar is None:
            return None
        request = Request(url)
        jar.add_cookie_header(request)
        return request.get_header("Cookie")

    def extract(self, response: Response) -> None:
        values = [value for name, value in response.headers if name == "set-cookie"]
        if not values:
            return
        jar = self._jar(host_name(response.url))
        if len(jar) >= _MOST_PER_SITE:
            known = {cookie.name for cookie in jar}
            values = [value for value in values if value.partition("=")[0].strip() in known]
        headers = Message()
        for value in values:
            headers["Set-Cookie"] = value
        reply: Any = SimpleNamespace(info=lambda: headers)  # all that CookieJar calls
        jar.extract_cookies(reply, Request(response.url))

    def _jar(self, name: str) -> CookieJar:
        site = site_of(name)
        if site not in self._jars:
            host_only = DefaultCookiePolicy.DomainStrictNonDomain
            self._jars[site] = CookieJar(DefaultCookiePolicy(strict_ns_domain=host_only))
        return self._jars[site]
