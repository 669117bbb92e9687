"""Receiving a response's body, within its cap and the worker's room."""

import asyncio

import aiohttp

from salticid.core import limits
from salticid.core.fetch import FetchError, Purpose, Response
from salticid.net import compression, media
from salticid.net.failures import FAULTS
from salticid.net.room import Room

_REFUSAL_BYTES = 256 * 1024
_REFUSAL_SECONDS = 5.0


async def read_body(
    answer: aiohttp.ClientResponse,
    response: Response,
    purpose: Purpose,
    room: Room,
    deadline: asyncio.Timeout,
) -> None:
    """Fill in `response.body`. A large one waits for room, and moves the deadline."""
    if not 200 <= response.status < 300:
        await _read_refusal(answer.content, response)
        return
    media_type = media.media_type(response.header("content-type"))
    if purpose == "page" and not media.may_be_readable(media_type):
        raise FetchError("unwanted", "not text", media_type[:100])
    start = await answer.content.readany()
    is_plain_page = purpose == "page" and not response.header("content-encoding")
    if is_plain_page and media.is_binary(media_type, start):
        raise FetchError("unwanted", "not text", "binary data")
    cap = media.body_cap(purpose, media_type, start)
    may_be_cut = purpose == "robots"
    if (answer.content_length or 0) > cap and not may_be_cut:
        raise compression.too_large(cap)
    chunks = [start]
    try:
        size = await _gather(answer.content, chunks, min(cap, limits.LARGE_BYTES))
        if limits.LARGE_BYTES < size <= cap:
            await _wait_for_room(room, answer.content_length or cap, deadline)
            size = await _gather(answer.content, chunks, cap)
        if size > cap and not may_be_cut:
            raise compression.too_large(cap)
        response.body, response.truncated = b"".join(chunks)[:cap], size > cap
    finally:
        chunks.clear()  # an error's traceback would keep them until the next garbage collection


async def _wait_for_room(room: Room, share: int, deadline: asyncio.Timeout) -> None:
    deadline.reschedule(None)  # the wait is not the site's fault
    await room.take(share)
    deadline.reschedule(asyncio.get_running_loop().time() + limits.LARGE_RESPONSE_SECONDS)


async def _read_refusal(content: aiohttp.StreamReader, response: Response) -> None:
    """The status of an error or a redirect stands, whatever becomes of its body."""
    chunks: list[bytes] = []
    try:
        async with asyncio.timeout(_REFUSAL_SECONDS):
            response.truncated = await _gather(content, chunks, _REFUSAL_BYTES) > _REFUSAL_BYTES
    except FAULTS:
        response.truncated = True
    response.body = b"".join(chunks)[:_REFUSAL_BYTES]


async def _gather(content: aiohttp.StreamReader, chunks: list[bytes], most: int) -> int:
    """Add to `chunks` until the body ends or passes `most`. Returns their size."""
    size = sum(map(len, chunks))
    while size <= most and (chunk := await content.readany()):
        chunks.append(chunk)
        size += len(chunk)
    return size
