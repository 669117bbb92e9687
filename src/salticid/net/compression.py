"""Unpacking a body without letting it grow past a cap."""

import zlib

import brotli

from salticid.model.fetch import FetchError
from salticid.model.limits import MEGABYTE

ACCEPTED = "gzip, deflate, br"
GZIP_MAGIC = b"\x1f\x8b"


def unpack(body: bytes, encoding: str | None, cap: int) -> bytes:
    """Undo a Content-Encoding. The result is cut at `cap` + 1 bytes, so that excess shows."""
    for name in reversed((encoding or "").lower().split(",")[:4]):
        try:
            body = _unpack_one(body, name.strip(), cap + 1)
        except (zlib.error, brotli.error) as error:
            raise FetchError("page", "broken compression", str(error)) from error
    return body[: cap + 1]


def too_large(cap: int) -> FetchError:
    return FetchError("page", "too large", f"over {cap // MEGABYTE} MB")


def _unpack_one(body: bytes, name: str, most: int) -> bytes:
    if name in ("gzip", "x-gzip") and body.startswith(GZIP_MAGIC):
        return _inflate(body, zlib.MAX_WBITS | 16, most)
    if name == "deflate" and body:
        # Servers disagree on whether "deflate" has zlib's header.
        has_header = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
        return _inflate(body, zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS, most)
    if name == "br":
        return bytes(brotli.Decompressor().process(body, output_buffer_limit=most))
    if name == "zstd":
        raise FetchError("page", "broken compression", "zstd was sent but not asked for")
    # Servers also put charsets and "none" here, or name gzip and send plain text.
    return body


def _inflate(body: bytes, window: int, most: int) -> bytes:
    inflater = zlib.decompressobj(window)
    content = inflater.decompress(body, most)
    if not inflater.eof and len(content) < most:
        raise zlib.error("the stream is cut short")
    return content
