"""Which proxy a request goes through."""

import os
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

from salticid.core.errors import UsageError
from salticid.core.url import Login, host_name, host_of

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
_SOCKS = ("socks", "socks4", "socks4a", "socks5", "socks5h")
_PORTS = {"http": 80, "https": 443} | dict.fromkeys(_SOCKS, 1080)


class Proxy(NamedTuple):
    """A proxy's address. As text it leaves out the login."""

    scheme: str
    host: str
    port: int
    login: Login | None
    source: str
    """The flag or variable that named it."""

    @property
    def is_socks(self) -> bool:
        return self.scheme in _SOCKS

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}:{self.port}, from {self.source}"


class Proxies:
    """The proxy that the user chose, or else those of `http_proxy` and the like."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = _parse(chosen, "--proxy") if chosen else None
        self._from_environment: dict[str, Proxy] = {}
        self._is_exempt = lru_cache(maxsize=4096)(proxy_bypass)  # it reads all variables anew
        variables = {} if chosen else getproxies()
        for scheme in ("http", "https"):
            key = scheme if variables.get(scheme) else "all"
            if value := variables.get(key):
                self._from_environment[scheme] = _parse(value, _source_of(key))

    def in_use(self) -> list[Proxy]:
        return [self._chosen] if self._chosen else [*dict.fromkeys(self._from_environment.values())]

    def route(self, url: str) -> Proxy | None:
        if not self._from_environment:
            return self._chosen
        # A proxy's loopback is not ours.
        if host_name(url) in _LOOPBACK or self._is_exempt(host_of(url)):
            return None
        return self._from_environment.get(url.partition(":")[0])


def _source_of(key: str) -> str:
    names = sorted(name for name in os.environ if name.lower() == f"{key}_proxy")
    return names[-1] if names else "the system's settings"  # lower case wins, and sorts last


def _parse(value: str, source: str) -> Proxy:
    try:
        parts = urlsplit(value.strip() if "://" in value else f"http://{value.strip()}")
        if parts.scheme in _PORTS and parts.hostname and parts.port != 0:
            login = unquote(parts.username or ""), unquote(parts.password or "")
            port = parts.port or _PORTS[parts.scheme]
            return Proxy(parts.scheme, parts.hostname, port, login if any(login) else None, source)
    except ValueError:
        pass
    # The value is not repeated, since it may hold a password.
    raise UsageError(
        f"{source} is not an HTTP or SOCKS proxy; "
        "write it like http://127.0.0.1:8080 or socks5://127.0.0.1:1080"
    )
