"""Which proxy a request goes through."""

from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from salticid.core.errors import UsageError
from salticid.core.url import host_name, host_of

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


class Proxies:
    """The proxy that the user chose, or else those of `http_proxy` and the like."""

    def __init__(self, chosen: str | None) -> None:
        self._chosen = _checked(chosen, "--proxy") if chosen else None
        variables = {} if chosen else getproxies()
        self._from_environment = {
            scheme: _checked(proxy, f"the proxy variable for {scheme}")
            for scheme in ("http", "https")
            if (proxy := variables.get(scheme) or variables.get("all"))
        }

    def route(self, url: str) -> str | None:
        if not self._from_environment:
            return self._chosen
        # A proxy's loopback is not ours.
        if host_name(url) in _LOOPBACK or proxy_bypass(host_of(url)):
            return None
        return self._from_environment.get(url.partition(":")[0])


def _checked(proxy: str, source: str) -> str:
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    try:
        parts = urlsplit(proxy)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        # The value is not repeated, since it may hold a password.
        raise UsageError(f"{source} is not an HTTP proxy; write it like http://127.0.0.1:8080")
    return proxy
