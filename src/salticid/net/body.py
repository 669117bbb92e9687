"""Receiving a response's body, within its size limit and the worker's memory budget."""

import asyncio
from typing import Any

import aiohttp

from salticid.core import limits
from salticid.core.fetch import FetchError, Purpose, Response
from salticid.net import compression, media
from salticid.net.errors import REQUEST_ERRORS

_ERROR_BODY_BYTES = 256 * 1024
_ERROR_BODY_SECONDS = 5.0


class MemoryBudget:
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


async def read_body(
    incoming: aiohttp.ClientResponse,
    response: Response,
    purpose: Purpose,
    memory: MemoryBudget,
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
            await _wait_for_memory(memory, incoming.content_length or cap, deadline)
            size = await _read_chunks(incoming.content, chunks, cap)
        if size > cap and not may_be_cut:
            raise compression.too_large(cap)
        response.body, response.truncated = b"".join(chunks)[:cap], size > cap
    finally:
        chunks.clear()  # an error's traceback would keep them until the next garbage collection


async def _wait_for_memory(memory: MemoryBudget, share: int, deadline: asyncio.Timeout) -> None:
    deadline.reschedule(None)  # the wait is not the site's fault
    await memory.take(share)
    deadline.reschedule(asyncio.get_running_loop().time() + limits.LARGE_RESPONSE_SECONDS)


async def _read_error_body(content: aiohttp.StreamReader, response: Response) -> None:
    """Read the body of an error or a redirect. Its status counts even if that fails."""
    chunks: list[bytes] = []
    try:
        async with asyncio.timeout(_ERROR_BODY_SECONDS):
            response.truncated = (
                await _read_chunks(content, chunks, _ERROR_BODY_BYTES) > _ERROR_BODY_BYTES
            )
    except REQUEST_ERRORS:
        response.truncated = True
    response.body = b"".join(chunks)[:_ERROR_BODY_BYTES]


async def _read_chunks(content: aiohttp.StreamReader, chunks: list[bytes], limit: int) -> int:
    """Add to `chunks` until the body ends or passes `limit`. Returns their size."""
    size = sum(map(len, chunks))
    while size <= limit and (chunk := await content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return size
