"""Responses as WARC 1.1 records, each a gzip member of its own."""

import zlib
from base64 import b32encode
from hashlib import sha1
from uuid import uuid4

from isal import isal_zlib

from salticid.model.fetch import Response
from salticid.model.settings import USER_AGENT
from salticid.model.text import timestamp

_GZIP = 31
# Cookies are secrets. The body is stored whole, so its framing on the wire no longer holds.
_LEFT_OUT = frozenset({"set-cookie", "set-cookie2", "transfer-encoding", "content-length"})


def response_record(response: Response) -> bytes:
    lines = [f"{response.version} {response.status} {response.reason}"]
    lines += [f"{name}: {value}" for name, value in response.headers if name not in _LEFT_OUT]
    lines.append(f"content-length: {len(response.body)}")
    fields = {
        "WARC-Type": "response",
        "WARC-Date": response.fetched_at,
        "WARC-Target-URI": response.url,
        "WARC-Payload-Digest": _digest(response.body),
        "Content-Type": "application/http; msgtype=response",
    }
    if response.truncated:
        fields["WARC-Truncated"] = "length"
    return _record(fields, _head(lines) + response.body)


def parse_response(record: bytes) -> Response:
    """The reverse of `response_record`. Raises ValueError for anything else."""
    try:
        warc_head, http_head, rest = zlib.decompress(record, _GZIP).split(b"\r\n\r\n", 2)
    except zlib.error as error:
        raise ValueError(str(error)) from error
    fields = dict(_fields(warc_head))
    version, status, reason = http_head.partition(b"\r\n")[0].decode().split(" ", 2)
    return Response(
        url=fields["WARC-Target-URI"],
        status=int(status),
        reason=reason,
        version=version,
        headers=_fields(http_head),
        body=rest.removesuffix(b"\r\n\r\n"),
        fetched_at=fields["WARC-Date"],
        truncated="WARC-Truncated" in fields,
    )


def info_record(filename: str) -> bytes:
    """The record that opens a file."""
    fields = {
        "WARC-Type": "warcinfo",
        "WARC-Date": timestamp(),
        "WARC-Filename": filename,
        "Content-Type": "application/warc-fields",
    }
    return _record(fields, f"software: {USER_AGENT}\r\nformat: WARC File Format 1.1\r\n".encode())


def _record(fields: dict[str, str], block: bytes) -> bytes:
    lines = [
        "WARC/1.1",
        f"WARC-Record-ID: <urn:uuid:{uuid4()}>",
        *(f"{name}: {value}" for name, value in fields.items()),
        f"WARC-Block-Digest: {_digest(block)}",
        f"Content-Length: {len(block)}",
    ]
    return isal_zlib.compress(_head(lines) + block + b"\r\n\r\n", 1, _GZIP)


def _head(lines: list[str]) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode(errors="replace")


def _fields(head: bytes) -> list[tuple[str, str]]:
    lines = (line.partition(": ") for line in head.decode().split("\r\n")[1:])
    return [(name, value) for name, _, value in lines]


def _digest(content: bytes) -> str:
    return "sha1:" + b32encode(sha1(content, usedforsecurity=False).digest()).decode()
