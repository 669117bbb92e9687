"""The HTTP client: one request, no redirects, capped in bytes and time."""

import asyncio
import socket
import ssl
import time
from typing import cast

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.connector import Connection
from yarl import URL

from salticid.core import limits
from salticid.core.fetch import FetchError, Job, Response
from salticid.core.settings import HttpSettings
from salticid.core.text import timestamp
from salticid.core.url import host_name
from salticid.net import compression, guard
from salticid.net.body import MemoryBudget, read_body
from salticid.net.errors import (
    REQUEST_ERRORS,
    PrivateAddressError,
    proxy_login_error,
    to_fetch_error,
)
from salticid.net.proxy import Proxies

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.9,*/*;q=0.5"
_FORM_HEADERS = {"Content-Type": "application/x-www-form-urlencoded"}
_IDLE_SECONDS = 5.0  # so that a broad crawl holds few idle sockets


class GuardedResolver(aiohttp.ThreadedResolver):
    """A resolver that drops private addresses, so DNS rebinding cannot get past the guard."""

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        public = [each for each in found if not guard.is_private(each["host"])]
        if found and not public:
            raise PrivateAddressError(f"{host} is {found[0]['host']}")
        return public


class _TimedResponse(aiohttp.ClientResponse):
    """Measures the time from sending the request to the response's headers."""

    waited = 0.0

    async def start(self, connection: Connection) -> aiohttp.ClientResponse:
        sent_at = time.monotonic()
        try:
            await super().start(connection)
        except (aiohttp.ClientOSError, aiohttp.ServerDisconnectedError) as error:
            # If aiohttp saw these, it would repeat the request outside the budget and the delay.
            raise to_fetch_error(error) from error
        self.waited = time.monotonic() - sent_at
        return self


class Client:
    """Fetches single URLs. Must be made and closed inside a running event loop."""

    def __init__(self, settings: HttpSettings) -> None:
        self._proxies = Proxies(settings.proxy)
        self._user_agent = settings.user_agent
        self._tls: ssl.SSLContext | None = None
        self._memory = MemoryBudget(limits.HELD_BYTES)
        self._unguarded = self._session(aiohttp.ThreadedResolver())
        self._guarded = self._session(GuardedResolver())

    async def close(self) -> None:
        await self._unguarded.close()
        await self._guarded.close()

    async def fetch(self, job: Job) -> Response:
        """Raises FetchError for every failure."""
        if not job.trusted and guard.is_private(host_name(job.url)):
            raise FetchError("guard", "private address")
        proxy = self._proxies.route(job.url)
        session = self._unguarded if proxy or job.trusted else self._guarded
        try:
            async with (
                asyncio.timeout(limits.RESPONSE_SECONDS) as deadline,
                session.request(
                    "GET" if job.form_data is None else "POST",
                    URL(job.url, encoded=True),
                    headers=job.headers if job.form_data is None else _FORM_HEADERS | job.headers,
                    data=None if job.form_data is None else job.form_data.encode(),
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=self._tls_context() if job.url.startswith("https") else True,
                ) as incoming,
            ):
                if proxy and incoming.status == 407:
                    raise proxy_login_error()
                response = _without_body(cast(_TimedResponse, incoming), job.url)
                await read_body(incoming, response, job.purpose, self._memory, deadline)
                return response
        except REQUEST_ERRORS as error:
            raise to_fetch_error(error) from error

    def _tls_context(self) -> ssl.SSLContext:
        # Our own, so that SSL_CERT_FILE counts even if it was set after aiohttp was imported.
        if self._tls is None:
            self._tls = ssl.create_default_context()
        return self._tls

    def _session(self, resolver: aiohttp.ThreadedResolver) -> aiohttp.ClientSession:
        return aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(
                resolver=resolver, limit=0, ttl_dns_cache=300, keepalive_timeout=_IDLE_SECONDS
            ),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            headers={
                "User-Agent": self._user_agent,
                "Accept": _ACCEPT,
                "Accept-Encoding": compression.ACCEPTED,
            },
            timeout=aiohttp.ClientTimeout(
                sock_connect=limits.CONNECT_SECONDS, sock_read=limits.SILENCE_SECONDS
            ),
            max_field_size=limits.HEADER_BYTES,
            max_headers=limits.HEADERS,
            response_class=_TimedResponse,
        )


def _without_body(incoming: _TimedResponse, url: str) -> Response:
    version = incoming.version or aiohttp.HttpVersion11
    return Response(
        url=url,
        status=incoming.status,
        reason=incoming.reason or "",
        version=f"HTTP/{version.major}.{version.minor}",
        headers=[(_text(name).lower(), _text(value)) for name, value in incoming.raw_headers],
        body=b"",
        fetched_at=timestamp(),
        waited=incoming.waited,
    )


def _text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
