"""The HTTP client: one request, no redirects, capped in bytes and time."""

import asyncio
import os
import socket
import ssl
import time
from functools import cached_property
from typing import Any, cast

import aiohttp
from aiohttp.abc import ResolveResult
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from yarl import URL

from salticid.core import limits
from salticid.core.fetch import FetchError, Job, Purpose, Response
from salticid.core.settings import HttpSettings
from salticid.core.text import one_line, timestamp
from salticid.core.url import host_name
from salticid.net import compression, guard, media
from salticid.net.proxy import Proxies

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.9,*/*;q=0.5"
_FORM_HEADERS = {"Content-Type": "application/x-www-form-urlencoded"}
_IDLE_SECONDS = 5.0  # so that a broad crawl holds few idle sockets
_ERROR_BODY_BYTES = 256 * 1024
_ERROR_BODY_SECONDS = 5.0
_PROXY_LOGIN = "the proxy wants a user name and password"
_REQUEST_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ValueError)
"""Every exception that a request can raise."""


class PrivateAddressError(OSError):
    """A name resolved to an address that the guard refuses."""


class _MemoryBudget:
    """Limits the bytes of large bodies that one worker holds at once.

    A share lasts until the task that took it ends, since that task also parses the body. It is
    taken whole and in advance, so a task that has one can always finish.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._shares: dict[asyncio.Task[Any], int] = {}
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, share: int) -> None:
        """Wait for the share, first come first served. It replaces the task's earlier one."""
        task = asyncio.current_task()
        assert task is not None
        self._free(task)
        async with self._queue:
            while self._shares and sum(self._shares.values()) + share > self._size:
                self._freed.clear()
                await self._freed.wait()
            self._shares[task] = share
            task.add_done_callback(self._free)

    def _free(self, task: asyncio.Task[Any]) -> None:
        if self._shares.pop(task, None) is not None:
            self._freed.set()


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
            raise _to_fetch_error(error) from error
        self.waited = time.monotonic() - sent_at
        return self


class Client:
    """Fetches single URLs. Must be made and closed inside a running event loop."""

    def __init__(self, settings: HttpSettings) -> None:
        self._proxies = Proxies(settings.proxy)
        self._user_agent = settings.identity
        self._memory = _MemoryBudget(limits.HELD_BYTES)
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
                    ssl=self._tls_context if job.url.startswith("https") else True,
                ) as incoming,
            ):
                if proxy and incoming.status == 407:
                    raise FetchError("proxy", _PROXY_LOGIN, "HTTP 407")
                response = _without_body(cast(_TimedResponse, incoming), job.url)
                is_xml = media.is_xml(media.media_type(response.header("content-type")))
                purpose = "sitemap" if job.may_be_feed and is_xml else job.purpose
                await _read_body(incoming, response, purpose, self._memory, deadline)
                return response
        except _REQUEST_ERRORS as error:
            raise _to_fetch_error(error) from error

    @cached_property
    def _tls_context(self) -> ssl.SSLContext:
        # Our own, so that SSL_CERT_FILE counts even if it was set after aiohttp was imported.
        return ssl.create_default_context()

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


async def _read_body(
    incoming: aiohttp.ClientResponse,
    response: Response,
    purpose: Purpose,
    memory: _MemoryBudget,
    deadline: asyncio.Timeout,
) -> None:
    """Fill in `response.body`. A large body waits for memory, and gets a later deadline."""
    if not 200 <= response.status < 300:
        await _read_error_body(incoming.content, response)
        return
    media_type = media.media_type(response.header("content-type"))
    if purpose == "page" and not media.may_be_readable(media_type):
        raise FetchError("unwanted", "not text", media_type[:100])
    start = await incoming.content.readany()
    is_plain_page = purpose == "page" and not response.header("content-encoding")
    if is_plain_page and media.is_binary(media_type, start):
        raise FetchError("unwanted", "not text", "binary data")
    cap = media.body_cap(purpose, media_type, start)
    may_be_cut = purpose == "robots"
    if (incoming.content_length or 0) > cap and not may_be_cut:
        raise compression.too_large(cap)
    chunks = [start]
    try:
        size = await _read_chunks(incoming.content, chunks, min(cap, limits.LARGE_BYTES))
        if limits.LARGE_BYTES < size <= cap:
            deadline.reschedule(None)  # the wait is not the site's fault
            await memory.take(incoming.content_length or cap)
            deadline.reschedule(asyncio.get_running_loop().time() + limits.LARGE_RESPONSE_SECONDS)
            size = await _read_chunks(incoming.content, chunks, cap)
        if size > cap and not may_be_cut:
            raise compression.too_large(cap)
        response.body, response.truncated = b"".join(chunks)[:cap], size > cap
    finally:
        chunks.clear()  # an error's traceback would keep them until the next garbage collection


async def _read_error_body(content: aiohttp.StreamReader, response: Response) -> None:
    """Read the body of an error or a redirect. Its status counts even if that fails."""
    chunks: list[bytes] = []
    try:
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            size = await _read_chunks(content, chunks, _ERROR_BODY_BYTES)
        response.truncated = size > _ERROR_BODY_BYTES
    except _REQUEST_ERRORS:
        response.truncated = True
    response.body = b"".join(chunks)[:_ERROR_BODY_BYTES]


async def _read_chunks(content: aiohttp.StreamReader, chunks: list[bytes], limit: int) -> int:
    """Add to `chunks` until the body ends or passes `limit`. Returns their size."""
    size = sum(map(len, chunks))
    while size <= limit and (chunk := await content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return size


def _to_fetch_error(error: Exception) -> FetchError:
    """An exception of aiohttp or of a socket, in words that a user can read."""
    if isinstance(error, aiohttp.ClientProxyConnectionError):
        return FetchError("proxy", "the proxy cannot be reached", f"{error.host}:{error.port}")
    if isinstance(error, aiohttp.ClientHttpProxyError):
        if error.status == 407:
            return FetchError("proxy", _PROXY_LOGIN, "HTTP 407")
        return FetchError("transient", "the proxy could not connect", f"HTTP {error.status}")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        return FetchError("transient", "timed out", "while connecting")
    if isinstance(error, aiohttp.SocketTimeoutError):
        return FetchError("transient", "timed out", "it fell silent")
    if isinstance(error, TimeoutError):
        return FetchError("transient", "timed out", "it was too slow")
    if isinstance(error, aiohttp.ClientConnectorError):
        return _connection_error(error.os_error)
    if isinstance(error, aiohttp.ClientPayloadError):
        return FetchError("transient", "body cut short")
    if isinstance(error, aiohttp.ClientResponseError | HttpProcessingError):
        # Worth a retry: this may be the tail of an earlier response that overran its length.
        return FetchError("transient", "not valid HTTP", one_line(error.message)[:100])
    if isinstance(error, ValueError):
        return FetchError("page", "not a valid URL", str(error)[:100])
    return FetchError("transient", "connection lost")


def _connection_error(cause: Exception) -> FetchError:
    if isinstance(cause, PrivateAddressError):
        return FetchError("guard", "private address", str(cause))
    if isinstance(cause, ssl.SSLCertVerificationError):
        return FetchError("host", "bad TLS certificate", cause.verify_message)
    if isinstance(cause, ssl.SSLError):
        # One handshake may break by chance. If all do, the host is set aside soon enough.
        return FetchError("transient", "TLS failed", cause.reason or "")
    if isinstance(cause, socket.gaierror):
        is_temporary = cause.errno == socket.EAI_AGAIN
        return FetchError("transient" if is_temporary else "host", "host name not found")
    number = getattr(cause, "errno", None)
    return FetchError("transient", "cannot connect", os.strerror(number).lower() if number else "")
