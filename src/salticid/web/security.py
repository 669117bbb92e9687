"""The server's defences: host and origin checks, response headers, and the login throttle."""

import math
import socket
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import ip_address
from threading import Lock
from typing import NamedTuple
from urllib.parse import urlsplit

from fastapi import HTTPException
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from salticid.core.errors import UsageError
from salticid.core.text import counted

WINDOW_SECONDS = 15 * 60
# The limit for a name is the widest, so that one stranger cannot lock its owner out.
_FOR_NAME_AT_ADDRESS, _FOR_ADDRESS, _FOR_NAME = 5, 20, 100
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
}
_FORWARDED = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


@dataclass(frozen=True)
class ServerAddress:
    """Where the server listens, and the host names that it answers to."""

    ip: str
    port: int
    names: tuple[str, ...] = ()

    @property
    def is_shared(self) -> bool:
        """Whether other machines may reach the server, so that accounts are required."""
        return bool(self.names) or not ip_address(self.ip).is_loopback

    @property
    def url(self) -> str:
        address = ip_address(self.ip)
        if address.is_unspecified:
            return f"http://localhost:{self.port}/"
        return f"http://{f'[{address}]' if address.version == 6 else address}:{self.port}/"

    def accepts_host(self, host_header: str) -> bool:
        """An unknown name may be a stranger's that was pointed here: DNS rebinding."""
        name = _host_name(host_header)
        try:
            return ip_address(name).is_loopback or self.is_shared
        except ValueError:
            own = socket.gethostname().lower()
            names = (*self.names, own, f"{own}.local") if self.is_shared else ()
            return name in ("localhost", *names)


def checked_name(name: str) -> str:
    """The host of a name given to `serve`, without its port."""
    if not (name.isascii() and _host_name(name)):
        raise UsageError(f"--name cannot be {name!r}; write it like search.example.org")
    return _host_name(name)


def _host_name(authority: str) -> str:
    """The host without its port. Empty if it is malformed."""
    try:
        parts = urlsplit(f"//{authority}")
    except ValueError:
        return ""
    is_plain = parts.netloc == authority and "@" not in authority
    return (parts.hostname or "").removesuffix(".") if is_plain else ""


class SecurityMiddleware:
    """Refuses unknown hosts and cross-site requests, and adds HEADERS to every response."""

    def __init__(self, app: ASGIApp, address: ServerAddress) -> None:
        self._app = app
        self._address = address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                is_static = scope["path"].startswith("/static/")
                headers["Cache-Control"] = "no-cache" if is_static else "no-store"
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope))
        await (refusal or self._app)(scope, receive, send_with_headers)

    def _refusal(self, method: str, headers: Headers) -> PlainTextResponse | None:
        # A proxy that rewrites Host would otherwise open a private server to all.
        is_proxied = not self._address.is_shared and any(name in headers for name in _FORWARDED)
        if is_proxied or not self._address.accepts_host(headers.get("host", "")):
            advice = "To reach it by a name or through a proxy, start it with --name HOST."
            return PlainTextResponse(f"salticid does not answer to this name. {advice}\n", 400)
        is_link = method == "GET" and headers.get("sec-fetch-dest", "document") == "document"
        if comes_from_another_site(headers) and not is_link:
            return PlainTextResponse("salticid takes no requests from other sites.\n", 403)
        return None


def comes_from_another_site(headers: Headers) -> bool:
    """Browsers send one of these headers with all that can change something; scripts need none."""
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Over plain HTTP, browsers send that header to loopback alone.
    origin = headers.get("origin") or headers.get("referer")
    try:
        return origin is not None and urlsplit(origin).netloc != headers.get("host")
    except ValueError:
        return True


class _Attempt(NamedTuple):
    at: float
    address: str
    name: str


class LoginThrottle:
    """Slows down the guessing of passwords, by address and by name."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._attempts: deque[_Attempt] = deque()
        self._lock = Lock()

    def count_attempt(self, address: str, name: str) -> None:
        """Raises a 429 after too many. Counting comes first, so parallel tries gain nothing."""
        with self._lock:
            now, attempts = self._clock(), self._attempts
            while attempts and attempts[0].at <= now - WINDOW_SECONDS:
                attempts.popleft()
            from_address = [each for each in attempts if each.address == address]
            for recent, limit in (
                ([each for each in from_address if each.name == name], _FOR_NAME_AT_ADDRESS),
                (from_address, _FOR_ADDRESS),
                ([each for each in attempts if each.name == name], _FOR_NAME),
            ):
                if len(recent) >= limit:
                    raise _too_many(math.ceil(recent[0].at + WINDOW_SECONDS - now))
            attempts.append(_Attempt(now, address, name))

    def reset(self, address: str, name: str) -> None:
        with self._lock:
            self._attempts = deque(each for each in self._attempts if each[1:] != (address, name))


def _too_many(seconds: int) -> HTTPException:
    message = f"too many attempts; try again in {counted(math.ceil(seconds / 60), 'minute')}"
    return HTTPException(429, message, {"Retry-After": str(seconds)})
