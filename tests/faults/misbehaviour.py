"""The ways in which a response goes wrong, each with the reason that salticid must give for it.

benchmarks/misbehaving.py serves the same ones.
"""

import gzip
import random
import socket
import struct
import time
import zlib
from functools import cache
from typing import Any, NamedTuple

import brotli
from loopback import Reply, html, redirect

from salticid.core import limits

OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n"
PAGE = html("Unlucky").encode()


class Fault(NamedTuple):
    reply: Any
    reason: str


def raw(*parts, pause=0.0):
    """Writes the bytes as they are, and hangs up."""

    def respond(request):
        for part in parts:
            request.handler.wfile.write(part)
            time.sleep(pause)

    return respond


def endless(start, chunk, pause=0.0):
    """Goes on until the crawler hangs up, or far past any limit."""
    return raw(start, *[chunk] * 2000, pause=pause)


def stall(start=b""):
    def respond(request):
        request.handler.wfile.write(start)
        request.handler.connection.settimeout(200)
        request.handler.connection.recv(1)

    return respond


def reset(start=b""):
    def respond(request):
        connection = request.handler.connection
        connection.sendall(start)
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(connection.detach())

    return respond


def packed(body, encoding):
    return Reply(body, headers={"Content-Encoding": encoding})


def length(size):
    return OK + f"Content-Length: {size}\r\n\r\n".encode()


def typed(media_type):
    return f"HTTP/1.1 200 OK\r\nContent-Type: {media_type}\r\n\r\n".encode()


@cache
def gzip_bomb():
    """Four gigabytes of spaces. After a full flush, each block packs to the same bytes."""
    packer = zlib.compressobj(9, wbits=31)
    first, block = (
        packer.compress(b" " * limits.MEGABYTE) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2)
    )
    return first + block * 4000


@cache
def brotli_bomb():
    packer = brotli.Compressor(quality=2)
    parts = [packer.process(b" " * limits.MEGABYTE) for _ in range(100)]
    return b"".join(parts) + packer.finish()


def ring(request):
    path = request.path
    return redirect(path.removesuffix("back") if path.endswith("back") else f"{path}back")


def onward(request):
    path, _, step = request.path.partition("?step=")
    return redirect(f"{path}?step={int(step or 0) + 1}")


def broken_connections():
    return {
        "hang-up": Fault(raw(), "connection lost"),
        "reset": Fault(reset(), "connection lost"),
        "reset-in-head": Fault(reset(OK), "connection lost"),
        "reset-in-body": Fault(reset(length(9999) + PAGE), "body cut short"),
        "shorter-than-said": Fault(raw(length(9999), PAGE), "body cut short"),
        "no-last-chunk": Fault(raw(CHUNKED, b"2\r\nhi\r\n"), "body cut short"),
    }


def slow_answers():
    return {
        "silence": Fault(stall(), "timed out"),
        "silence-in-body": Fault(stall(length(9999) + PAGE), "timed out"),
        "drip-in-head": Fault(endless(OK + b"X-Slow: ", b"x", 0.1), "timed out"),
        "drip-in-body": Fault(endless(OK + b"\r\n", b"x", 0.1), "timed out"),
    }


def malformed_heads():
    heads = {
        "babble": b"hello\r\n\r\n",
        "binary-head": b"\x16\x03\x01\xff\xfe\0\r\n\r\n",
        "two-lengths": OK + b"Content-Length: 5\r\nContent-Length: 9\r\n\r\n123456789",
        "huge-header": OK + b"X-Big: " + b"x" * 2 * limits.HEADER_BYTES + b"\r\n\r\n",
        "bad-chunk-size": CHUNKED + b"zz\r\nhi\r\n0\r\n\r\n",
    }
    return {name: Fault(raw(head), "not valid HTTP") for name, head in heads.items()} | {
        "late-bad-chunk": Fault(
            raw(CHUNKED + b"2\r\nhi\r\n", b"zz\r\n", pause=0.05), "not valid HTTP"
        ),
        "endless-head": Fault(endless(OK, b"X-More: yes\r\n" * 100), "not valid HTTP"),
    }


def oversize_bodies():
    filler = b"x" * 100_000
    bodies = {
        "endless": endless(OK + b"\r\n", filler),
        "endless-chunks": endless(CHUNKED, b"%x\r\n%b\r\n" % (len(filler), filler)),
        "endless-pdf": endless(typed("application/pdf"), filler),
        "says-a-terabyte": stall(length(10**12) + PAGE),
        "gzip-bomb": packed(gzip_bomb(), "gzip"),
        "deflate-bomb": packed(gzip_bomb()[10:], "deflate"),
        "brotli-bomb": packed(brotli_bomb(), "br"),
        "nested-bomb": packed(brotli.compress(gzip.compress(gzip_bomb())), "gzip, gzip, br"),
        "bomb-around-a-page": packed(gzip_bomb(), "br, gzip"),
        "bomb-in-parts": packed(gzip.compress(b" " * limits.MEGABYTE) * 90, "gzip"),
    }
    return {name: Fault(reply, "too large") for name, reply in bodies.items()}


def lying_bodies():
    noise = random.Random(0).randbytes(5000)
    onion = PAGE
    for _ in range(20):
        onion = gzip.compress(onion)
    return {
        "noise-as-gzip": Fault(packed(b"\x1f\x8b" + noise, "gzip"), "broken compression"),
        "plain-as-brotli": Fault(packed(PAGE, "br"), "broken compression"),
        "half-a-gzip": Fault(packed(gzip.compress(PAGE)[:150], "gzip"), "broken compression"),
        "half-a-brotli": Fault(packed(brotli.compress(PAGE)[:150], "br"), "broken compression"),
        "onion": Fault(packed(onion, ",".join(["gzip"] * 20)), "broken compression"),
        "unasked-zstd": Fault(packed(b"\x28\xb5\x2f\xfd" + noise, "zstd"), "broken compression"),
        "noise-as-html": Fault(Reply(noise), "unreadable"),
        "noise-as-pdf": Fault(Reply(b"%PDF-1.4" + noise), "unreadable"),
        "endless-video": Fault(endless(typed("video/mp4"), noise), "not text"),
    }


def refusals():
    return {
        "loop": Fault(lambda request: redirect(request.path), "too many redirects"),
        "ring": Fault(ring, "too many redirects"),
        "ever-onward": Fault(onward, "too many redirects"),
        "to-mail": Fault(redirect("mailto:ann@example.org"), "redirects to no web address"),
        "to-nowhere": Fault(Reply(status=302), "redirects to no web address"),
        "endless-404": Fault(endless(b"HTTP/1.1 404 No\r\n\r\n", b"x" * 10_000), "HTTP 404"),
        "cut-404": Fault(raw(b"HTTP/1.1 404 No\r\nContent-Length: 99\r\n\r\nx"), "HTTP 404"),
        "switching": Fault(raw(b"HTTP/1.1 101 Switching\r\nUpgrade: other\r\n\r\n"), "HTTP 101"),
        **{f"status-{n}": Fault(Reply(status=n), f"HTTP {n}") for n in (304, 500, 502, 503, 999)},
    }


QUICK_KINDS = [broken_connections, malformed_heads, oversize_bodies, lying_bodies, refusals]


def reason_given(collection, url):
    """What `why` says at the end of the URL's redirects."""
    seen = set()
    while (fate := collection.why(url))["state"] == "redirected" and url not in seen:
        seen.add(url)
        url = fate["detail"]
    return fate["reason"] or fate["state"]
