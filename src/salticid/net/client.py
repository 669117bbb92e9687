"""The HTTP client: one request, no redirects, capped in bytes and time."""

import asyncio
import time
from contextlib import aclosing
from typing import Any

from salticid.core import limits
from salticid.core.fetch import FetchError, Job, Purpose, Response
from salticid.core.settings import HttpSettings
from salticid.core.url import host_name, host_of, origin_of
from salticid.net import compression, guard, media
from salticid.net.connections import ConnectionPool, Route, proxy_headers, proxy_login_error
from salticid.net.proxy import Proxies
from salticid.net.wire import Connection, Pieces, declared_length, request_head

_ACCEPT = "text/html,application/xhtml+xml,application/pdf;q=0.9,text/plain;q=0.9,*/*;q=0.5"
_FORM_TYPE = "application/x-www-form-urlencoded"
_SNIFFED_BYTES = 8
_ERROR_BODY_BYTES = 256 * 1024
_ERROR_BODY_SECONDS = 5.0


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


class Client:
    """Fetches single URLs. Must be made and closed inside a running event loop."""

    def __init__(self, settings: HttpSettings) -> None:
        self._proxies = Proxies(settings.proxy)
        self._memory = _MemoryBudget(limits.HELD_BYTES)
        self._pool = ConnectionPool(settings.identity)
        self._headers = {
            "User-Agent": settings.identity,
            "Accept": _ACCEPT,
            "Accept-Encoding": compression.ACCEPTED,
        }

    async def close(self) -> None:
        await self._pool.close()

    async def fetch(self, job: Job) -> Response:
        """Raises FetchError for every failure."""
        if not job.trusted and guard.is_private(host_name(job.url)):
            raise FetchError("guard", "private address")
        route = Route(origin_of(job.url), self._proxies.route(job.url), job.trusted)
        request = self._request(job, route)
        connection = await self._pool.take(route)
        try:
            async with asyncio.timeout(limits.RESPONSE_SECONDS) as deadline:
                sent_at = time.monotonic()
                connection.send(request)
                response = await connection.read_head(job.url)
                response.waited = time.monotonic() - sent_at
                if route.is_forwarded and response.status == 407:
                    raise proxy_login_error(route.proxy)
                if 200 <= response.status < 300:
                    is_xml = media.is_xml(media.media_type(response.header("content-type")))
                    purpose = "sitemap" if job.may_be_feed and is_xml else job.purpose
                    await self._read_body(connection, response, purpose, deadline)
                else:
                    await _read_error_body(connection, response)
                return response
        except TimeoutError:
            raise FetchError("transient", "timed out", "it was too slow") from None
        finally:
            self._pool.give_back(route, connection)

    def _request(self, job: Job, route: Route) -> bytes:
        url = job.url.partition("#")[0]
        headers = {"Host": host_of(url), **self._headers}
        body = b"" if job.form_data is None else job.form_data.encode()
        if job.form_data is not None:
            headers["Content-Type"] = _FORM_TYPE
        headers |= {name.title(): value for name, value in job.headers.items()}
        if job.form_data is not None:
            headers["Content-Length"] = str(len(body))
        if route.is_forwarded:
            headers |= proxy_headers(route.proxy)
        target = url if route.is_forwarded else url.removeprefix(route.origin)
        return request_head("GET" if job.form_data is None else "POST", target, headers) + body

    async def _read_body(
        self,
        connection: Connection,
        response: Response,
        purpose: Purpose,
        deadline: asyncio.Timeout,
    ) -> None:
        """Fill in `response.body`. A large body waits for memory, and gets a later deadline."""
        length = declared_length(response)
        chunks: list[bytes] = []
        pieces = connection.body(response, length)
        try:
            await _read_chunks(pieces, chunks, _SNIFFED_BYTES)
            cap = _cap_if_wanted(response, purpose, b"".join(chunks))
            may_be_cut = purpose == "robots"
            if (length or 0) > cap and not may_be_cut:
                raise compression.too_large(cap)
            size = await _read_chunks(pieces, chunks, min(cap, limits.LARGE_BYTES))
            if limits.LARGE_BYTES < size <= cap:
                deadline.reschedule(None)  # the wait is not the site's fault
                await self._memory.take(length or cap)
                now = asyncio.get_running_loop().time()
                deadline.reschedule(now + limits.LARGE_RESPONSE_SECONDS)
                size = await _read_chunks(pieces, chunks, cap)
            if size > cap and not may_be_cut:
                raise compression.too_large(cap)
            response.body, response.truncated = b"".join(chunks)[:cap], size > cap
        finally:
            chunks.clear()  # an error's traceback would keep them until the next garbage collection
            await pieces.aclose()


def _cap_if_wanted(response: Response, purpose: Purpose, start: bytes) -> int:
    """The most bytes that this body may have. Raises FetchError if it is no use to read on."""
    media_type = media.media_type(response.header("content-type"))
    if purpose == "page":
        if not (media.may_be_readable(media_type) or media.is_document(media_type, start)):
            raise FetchError("unwanted", "not text", media_type[:100])
        if not response.header("content-encoding") and media.is_binary(media_type, start):
            raise FetchError("unwanted", "not text", "binary data")
    return media.body_cap(purpose, media_type, start)


async def _read_error_body(connection: Connection, response: Response) -> None:
    """Read the body of an error or a redirect. Its status counts even if that fails."""
    chunks: list[bytes] = []
    try:
        async with (
            asyncio.timeout(_ERROR_BODY_SECONDS),
            aclosing(connection.body(response, declared_length(response))) as pieces,
        ):
            size = await _read_chunks(pieces, chunks, _ERROR_BODY_BYTES)
        response.truncated = size > _ERROR_BODY_BYTES
    except (FetchError, TimeoutError):
        response.truncated = True
    response.body = b"".join(chunks)[:_ERROR_BODY_BYTES]


async def _read_chunks(pieces: Pieces, chunks: list[bytes], limit: int) -> int:
    """Add to `chunks` until the body ends or passes `limit`. Returns their size."""
    size = sum(map(len, chunks))
    while size <= limit and (chunk := await anext(pieces, b"")):
        chunks.append(chunk)
        size += len(chunk)
    return size
