"""HTTP/1.1 on one connection, read as leniently as browsers read it.

HTTP libraries refuse a malformed header, since a server that guessed could be used to smuggle
requests. A crawler passes nothing on, and one such header on robots.txt would cost it a whole site.
"""

import asyncio
import re
from collections.abc import AsyncGenerator, Mapping
from contextlib import suppress
from string import punctuation
from typing import cast
from urllib.parse import quote

from salticid.core import limits
from salticid.core.fetch import FetchError, Response
from salticid.core.text import one_line, timestamp

_BUFFER_BYTES = 512 * 1024
_STATUS_LINE = re.compile(rb"\s*.{0,4}?HTTP(?:/(\d)(?:\.(\d))?)?\S*[ \t]*(\d{3})?(.*)", re.I)
_BYTES_TO_TELL = 64
_HEAD_END = re.compile(rb"\n\r?\n")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_NAME = re.compile(rb"[\w!#$%&'*+.^`|~-]+")
_CHUNK_SIZE = re.compile(rb"\s*+([0-9a-fA-F]{1,16})[ \t]*+(?:;[^\n]*+)?\r?\n")
_CHUNK_LINE_BYTES = 4096
_TRAILERS = re.compile(rb"(?:[^\r\n]++\r?\n)*+\r?\n")
_NOT_IN_A_LINE = re.compile(r"[\0\r\n]")
_NOT_IN_A_TARGET = re.compile(r"[\0- ]")
_NO_BODY = (101, 204, 205, 304)
_MISCOUNTED_BYTES = 4
_SURPLUS_SECONDS = 0.5
_DOCUMENT_END = re.compile(rb"(?:</html>|%%EOF)\s*\Z", re.IGNORECASE)

Pieces = AsyncGenerator[bytes]


def request_head(method: str, target: str, headers: Mapping[str, str]) -> bytes:
    lines = [f"{name}: {value}" for name, value in headers.items()]
    if _NOT_IN_A_TARGET.search(target):
        raise FetchError("page", "not a valid URL", "it has a space or a control character")
    if _NOT_IN_A_LINE.search("".join(lines)):
        raise FetchError("page", "not a valid request", "a header has a line break")
    return "\r\n".join([f"{method} {target} HTTP/1.1", *lines, "", ""]).encode(errors="replace")


def parse_head(head: bytes, url: str) -> Response:
    """A response with no body yet. A line that is no header is dropped."""
    head = head.replace(b"\0", b" ").lstrip()
    first, *lines = _FOLD.sub(b" ", head).splitlines() or [b""]
    status = _STATUS_LINE.match(first)
    if status is None:
        raise _invalid(f"it begins with {one_line(_text(first[:40]))!r}")
    if len(lines) > limits.HEADERS or max(map(len, lines), default=0) > limits.HEADER_BYTES:
        raise _invalid("its headers are too many or too long")
    headers = []
    for line in lines:
        name, colon, value = line.partition(b":")
        if colon and _NAME.fullmatch(name := name.rstrip()):
            field = name.decode().lower()
            # An address goes back to the server byte for byte, whatever its encoding.
            is_address = field in ("location", "refresh") and not value.isascii()
            text = quote(value, punctuation + " ") if is_address else _text(value)
            headers.append((field, text.strip(" \t")))
    major, minor, code, reason = status.groups()
    version = "HTTP/1.1" if (major or b"", minor or b"") >= (b"1", b"1") else "HTTP/1.0"
    return Response(
        url, int(code or 200), _text(reason.strip()), version, headers, b"", timestamp()
    )


def declared_length(response: Response) -> int | None:
    """None if the body is chunked, or runs until the connection closes."""
    if response.status in _NO_BODY:
        return 0
    if _is_chunked(response):
        return None
    values = (each.strip() for each in (response.header("content-length") or "").split(","))
    lengths = {int(each) for each in values if each.isascii() and each.isdigit() and len(each) < 20}
    if len(lengths) > 1:
        raise _invalid("it gives two different lengths")
    return lengths.pop() if lengths else None


class Connection(asyncio.Protocol):
    """One request at a time: `send`, `read_head`, and then `body`. They raise FetchError."""

    transport: asyncio.Transport

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._waiter: asyncio.Future[bool] | None = None
        self._is_paused = False
        self._is_closed = False
        self._is_broken = False
        self._is_between_requests = False
        self._tail = b""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        self._buffer += data
        if len(self._buffer) > _BUFFER_BYTES and not self._is_paused:
            self._is_paused = True
            self.transport.pause_reading()
        self._wake(True)

    def connection_lost(self, error: Exception | None) -> None:
        self._is_closed, self._is_broken = True, error is not None
        self._wake(True)

    @property
    def is_reusable(self) -> bool:
        return self._is_between_requests and not (self._is_closed or self._buffer.strip())

    def close(self) -> None:
        self.transport.abort()

    def send(self, request: bytes) -> None:
        self._is_between_requests, self._tail = False, b""
        if not self.transport.is_closing():
            self.transport.write(request)

    async def read_head(self, url: str) -> Response:
        while True:
            response = parse_head(await self._head(), url)
            if response.status // 100 != 1 or response.status == 101:
                return response

    async def body(self, response: Response, length: int | None) -> Pieces:
        """The body as it comes. Only if it is read to its end can the connection be reused."""
        if length is not None:
            pieces = self._counted(length, may_overrun=response.status not in _NO_BODY)
        elif _is_chunked(response) and not await self._opens_with_markup():
            pieces = self._chunked()
        else:
            pieces = self._until_closed()
        async for piece in pieces:
            self._tail = (self._tail + piece[-_BYTES_TO_TELL:])[-_BYTES_TO_TELL:]
            yield piece
        self._is_between_requests &= _keeps_alive(response)

    async def _head(self) -> bytes:
        searched = 0
        while True:
            if searched == 0:
                del self._buffer[: len(self._buffer) - len(self._buffer.lstrip())]
            if end := _HEAD_END.search(self._buffer, searched):
                return self._take(end.end())[: end.start()]
            if len(self._buffer) > limits.HEAD_BYTES:
                raise _invalid("its headers are too many or too long")
            if len(self._buffer) > _BYTES_TO_TELL and not _STATUS_LINE.match(self._buffer):
                return self._take(_BYTES_TO_TELL)
            searched = max(0, len(self._buffer) - 2)
            if not await self._receive():
                raise FetchError("transient", "connection lost")

    async def _counted(self, left: int, may_overrun: bool) -> Pieces:
        while left:
            if not (self._buffer or await self._receive()):
                self._check_whole(is_nearly=left <= _MISCOUNTED_BYTES)
                return
            piece = self._take(left)
            left -= len(piece)
            yield piece
        self._is_between_requests = not self._buffer.strip()
        if self._is_between_requests or not may_overrun or self._buffer.startswith(b"HTTP/"):
            return
        # The server miscounted, as when it counts characters. What follows is the page's end.
        with suppress(FetchError):
            while self._buffer or await self._receive(_SURPLUS_SECONDS):
                yield self._take(len(self._buffer))

    async def _chunked(self) -> Pieces:
        left = 0
        while True:
            pieces = []
            while self._buffer and left >= 0:
                if left:
                    pieces.append(self._take(left))
                    left -= len(pieces[-1])
                elif (size := self._chunk_size()) is None:
                    break
                else:
                    left = size or -1
            if pieces:
                yield b"".join(pieces)
            elif left < 0:
                await self._skip_trailers()
                return
            elif not await self._receive():
                self._check_whole(is_nearly=False)
                return

    def _chunk_size(self) -> int | None:
        """None until its whole line has come."""
        if line := _CHUNK_SIZE.match(self._buffer):
            size = int(line[1], 16)
            del self._buffer[: line.end()]
            return size
        if len(self._buffer) > _CHUNK_LINE_BYTES or b"\n" in self._buffer.lstrip():
            raise _invalid("a chunk has no size")
        return None

    async def _skip_trailers(self) -> None:
        """The body is whole, so whatever goes wrong here costs only the connection."""
        with suppress(FetchError):
            if not self._buffer:
                await self._receive(_SURPLUS_SECONDS)
        if trailers := _TRAILERS.match(self._buffer):
            del self._buffer[: trailers.end()]
            self._is_between_requests = True

    async def _until_closed(self) -> Pieces:
        while self._buffer or await self._receive():
            yield self._take(len(self._buffer))
        self._check_whole(is_nearly=not self._is_broken)

    async def _opens_with_markup(self) -> bool:
        """Scripts that relay another server's answer pass on its header, but not its chunks."""
        if not self._buffer:
            await self._receive()
        return self._buffer.lstrip().startswith(b"<")

    def _check_whole(self, is_nearly: bool) -> None:
        """The connection has ended. A browser would show half a page, but an archive must not."""
        if not (is_nearly or _DOCUMENT_END.search(self._tail)):
            raise FetchError("transient", "body cut short")

    def _take(self, most: int) -> bytes:
        piece = bytes(self._buffer if most >= len(self._buffer) else self._buffer[:most])
        del self._buffer[:most]
        return piece

    async def _receive(self, seconds: float | None = None) -> bool:
        """Wait for more bytes. Returns False at the connection's end."""
        if self._is_closed:
            return False
        loop, size = asyncio.get_running_loop(), len(self._buffer)
        self._waiter = loop.create_future()
        timer = loop.call_later(seconds or limits.SILENCE_SECONDS, self._wake, False)
        try:
            if self._is_paused:
                self._is_paused = False
                self.transport.resume_reading()
            is_in_time = await self._waiter
        finally:
            timer.cancel()
        if not is_in_time and len(self._buffer) == size:
            raise FetchError("transient", "timed out", "it fell silent")
        return len(self._buffer) > size

    def _wake(self, is_in_time: bool) -> None:
        if self._waiter and not self._waiter.done():
            self._waiter.set_result(is_in_time)


def _is_chunked(response: Response) -> bool:
    return "chunked" in (response.header("transfer-encoding") or "").lower()


def _keeps_alive(response: Response) -> bool:
    wish = (response.header("connection") or "").lower()
    is_usual = response.version == "HTTP/1.1" and response.status != 101
    return "close" not in wish and (is_usual or "keep-alive" in wish)


def _invalid(detail: str) -> FetchError:
    # Worth a retry: this may be the tail of an earlier response that overran its length.
    return FetchError("transient", "not valid HTTP", detail)


def _text(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        return raw.decode("latin-1")
