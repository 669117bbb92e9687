"""Decompressing a body without letting it grow past a size limit."""

import re
import zlib

import brotli

from salticid.core.fetch import FetchError
from salticid.core.limits import MEGABYTE, PACKINGS

ACCEPTED = "gzip, deflate, br"
GZIP_MAGIC = b"\x1f\x8b"

# Servers also put charsets and "none" into Content-Encoding.
_CODINGS = ("gzip", "x-gzip", "deflate", "br", "zstd")
_GZIP_MEMBERS = 100
_GZIP_TRAILER_BYTES = 8
_UP_TO_ZERO = re.compile(rb"[^\0]*\0")
_FLUSHED = b"\0\0\xff\xff"
_CUT_SHORT = "the stream is cut short"


def unpack(body: bytes, encoding: str | None, cap: int, may_be_cut: bool = False) -> bytes:
    """Undo a Content-Encoding. More than `cap` bytes are a FetchError, unless they `may_be_cut`."""
    names = [name.strip() for name in (encoding or "").lower().split(",")]
    layers = [name for name in names if name in _CODINGS]
    if len(layers) > PACKINGS:
        raise _broken(f"packed {len(layers)} times over")
    while layers:
        try:
            body = _decompress(body, layers.pop(), cap + 1)
        except (zlib.error, brotli.error) as error:
            raise _broken(str(error)) from error
        if layers and len(body) > cap:
            raise too_large(cap)
    if len(body) > cap and not may_be_cut:
        raise too_large(cap)
    return body[:cap]


def too_large(cap: int) -> FetchError:
    return FetchError("page", "too large", f"over {cap // MEGABYTE} MB")


def _broken(detail: str) -> FetchError:
    return FetchError("page", "broken compression", detail)


def _decompress(body: bytes, name: str, limit: int) -> bytes:
    if not body:
        return body
    if name == "deflate":
        # Servers disagree on whether "deflate" has zlib's header.
        has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
        return _inflate(body[2:] if has_header else body, limit)[0]
    if name == "br":
        decompressor = brotli.Decompressor()
        content = bytes(decompressor.process(body, output_buffer_limit=limit))
        if not decompressor.is_finished() and len(content) < limit:
            raise _broken(_CUT_SHORT)
        return content
    if name == "zstd":
        raise _broken("zstd was sent but not asked for")
    # Servers also name gzip and send plain text.
    return _gunzip(body, limit) if body.startswith(GZIP_MAGIC) else body


def _gunzip(body: bytes, limit: int) -> bytes:
    """Caches build pages from several gzip members. Any other trailing bytes are ignored."""
    parts = []
    for _ in range(_GZIP_MEMBERS):
        content, rest = _inflate(body[_gzip_header_size(body) :], limit)
        body = rest[_GZIP_TRAILER_BYTES:]
        parts.append(content)
        limit -= len(content)
        if not limit or not body.startswith(GZIP_MAGIC):
            return b"".join(parts)
    raise _broken(f"it has over {_GZIP_MEMBERS} parts")


def _gzip_header_size(body: bytes) -> int:
    """By RFC 1952: ten bytes, and the optional fields that its flags announce."""
    flags, size = int.from_bytes(body[3:4]), 10
    if flags & 4:
        size += 2 + int.from_bytes(body[size : size + 2], "little")
    for text_flag in (8, 16):
        if flags & text_flag and (text := _UP_TO_ZERO.match(body, size)):
            size = text.end()
    return size + (flags & 2)


def _inflate(body: bytes, limit: int) -> tuple[bytes, bytes]:
    """The content of a bare stream, and what follows. Like browsers, it needs no checksum."""
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
    content = inflater.decompress(body, limit)
    if not (inflater.eof or body.endswith(_FLUSHED)) and len(content) < limit:
        raise _broken(_CUT_SHORT)
    return content, inflater.unused_data
