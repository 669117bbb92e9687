"""Writing responses as WARC 1.1 records, one gzip member each, and reading ours back."""

import zlib
from base64 import b32encode
from collections.abc import Iterable
from hashlib import sha1
from uuid import uuid4

from isal import isal_zlib

from salticid.core.fetch import Response
from salticid.core.settings import USER_AGENT
from salticid.core.text import timestamp
from salticid.core.url import host_of, origin_of

_GZIP = 31
_BREAK = b"\r\n\r\n"
_HEADER = "Salticid-Header"
# Cookies are secrets. The body is stored whole, so its framing on the wire no longer applies.
_OMITTED_HEADERS = frozenset({"set-cookie", "set-cookie2", "transfer-encoding", "content-length"})


def response_record(response: Response, form_data: str | None = None) -> bytes:
    """With `form_data` a request record follows, so that a replay can tell POSTs apart."""
    record_id = _new_id()
    # There is no digest of the block, since gzip's checksum covers it.
    fields = (
        f"WARC-Record-ID: {record_id}\r\n{_capture_fields(response)}"
        f"WARC-Payload-Digest: {digest(response.body)}\r\n"
    )
    if response.truncated:
        fields += "WARC-Truncated: length\r\n"
    if response.url.startswith("file:"):
        # The standard keeps `response` for what came with a protocol's own framing.
        fields += f"Content-Type: {response.header('content-type')}\r\n"
        return _gzip(_record("resource", fields, "", response.body))
    fields += "Content-Type: application/http; msgtype=response\r\n"
    record = _record("response", fields, _http_head(response), response.body)
    is_compressed = response.header("content-encoding") in ("gzip", "br")
    member = zlib.compress(record, 0, _GZIP) if is_compressed else _gzip(record)
    return member if form_data is None else member + _post_record(response, form_data, record_id)


def conversion_record(response: Response, original: bytes) -> bytes:
    """A page as a browser rendered it. `original` is the record of what the site sent."""
    original_id = record_fields(original)["WARC-Record-ID"]
    # A replay serves this block as it is, so the headers go into fields of our own.
    headers = [f"{_HEADER}: {line}" for line in _header_lines(response)]
    fields = (
        f"WARC-Record-ID: {_new_id()}\r\n{_capture_fields(response)}"
        f"WARC-Refers-To: {original_id}\r\n"
        f"WARC-Payload-Digest: {digest(response.body)}\r\n"
        f"Content-Type: {response.header('content-type')}\r\n{''.join(headers)}"
    )
    return _gzip(_record("conversion", fields, "", response.body))


def revisit_record(response: Response, record: bytes, original: bytes) -> bytes:
    """What stands in for `record` when the response only repeats the one in `original`.

    It has no block, so a replay serves the original's status and headers too.
    """
    earlier = record_fields(original)
    profile = "server-not-modified" if response.status == 304 else "identical-payload-digest"
    fields = (
        f"WARC-Record-ID: {record_fields(record)['WARC-Record-ID']}\r\n{_capture_fields(response)}"
        f"WARC-Profile: http://netpreserve.org/warc/1.1/revisit/{profile}\r\n"
        f"WARC-Refers-To-Target-URI: {earlier['WARC-Target-URI']}\r\n"
        f"WARC-Refers-To-Date: {earlier['WARC-Date']}\r\n"
        f"WARC-Payload-Digest: {earlier['WARC-Payload-Digest']}\r\n"
    )
    return zlib.compress(_record("revisit", fields, "", b""), 9, _GZIP)


def record_fields(record: bytes) -> dict[str, str]:
    """The WARC fields of one of our own records. Raises ValueError if it is damaged."""
    return dict(_parse_record(record)[0])


def form_data_of(record: bytes) -> str | None:
    """The fields that were posted, if the request follows the response in `record`."""
    unpacker = zlib.decompressobj(_GZIP)
    unpacker.decompress(record)
    if not unpacker.unused_data:
        return None
    return _parse_record(unpacker.unused_data)[1].partition(_BREAK)[2].decode()


def parse_response(record: bytes) -> Response:
    """The response in one of our own records. Raises ValueError if it is damaged."""
    pairs, block = _parse_record(record)
    fields = dict(pairs)
    response = as_response(
        fields["WARC-Target-URI"], fields["Content-Type"], block, fields["WARC-Date"]
    )
    response.truncated = "WARC-Truncated" in fields
    if fields["WARC-Type"] == "conversion":
        response.headers = _parse_fields(value for name, value in pairs if name == _HEADER)
    elif fields["WARC-Type"] == "response":
        head, response.body = block.split(_BREAK, 1)
        first, *lines = head.decode().split("\r\n")
        response.version, status, response.reason = first.split(" ", 2)
        response.status, response.headers = int(status), _parse_fields(lines)
    return response


def as_response(url: str, content_type: str, content: bytes, fetched_at: str) -> Response:
    """A file or a `resource` record, as if a server had sent it."""
    headers = [("content-type", content_type)]
    return Response(url, 200, "OK", "HTTP/1.1", headers, content, fetched_at)


def info_record(filename: str) -> bytes:
    """The record that opens a file."""
    fields = (
        f"WARC-Record-ID: {_new_id()}\r\nWARC-Date: {timestamp()}\r\n"
        f"WARC-Filename: {filename}\r\nContent-Type: application/warc-fields\r\n"
    )
    about = f"software: {USER_AGENT}\r\nformat: WARC File Format 1.1\r\n".encode()
    return _gzip(_record("warcinfo", f"{fields}WARC-Block-Digest: {digest(about)}\r\n", "", about))


def _post_record(response: Response, form_data: str, response_id: str) -> bytes:
    """Of the request's headers only those that describe the form are kept, so never a cookie."""
    body = form_data.encode()
    fields = (
        f"WARC-Record-ID: {_new_id()}\r\n{_capture_fields(response)}"
        f"WARC-Concurrent-To: {response_id}\r\nWARC-Payload-Digest: {digest(body)}\r\n"
        "Content-Type: application/http; msgtype=request\r\n"
    )
    head = (
        f"POST {response.url.removeprefix(origin_of(response.url))} HTTP/1.1\r\n"
        f"host: {host_of(response.url)}\r\ncontent-type: application/x-www-form-urlencoded\r\n"
        f"content-length: {len(body)}\r\n\r\n"
    )
    return _gzip(_record("request", fields, head, body))


def _capture_fields(response: Response) -> str:
    return f"WARC-Date: {response.fetched_at}\r\nWARC-Target-URI: {response.url}\r\n"


def _http_head(response: Response) -> str:
    return (
        f"{response.version} {response.status} {response.reason}\r\n"
        f"{''.join(_header_lines(response))}content-length: {len(response.body)}\r\n\r\n"
    )


def _header_lines(response: Response) -> list[str]:
    return [
        f"{name}: {value}\r\n" for name, value in response.headers if name not in _OMITTED_HEADERS
    ]


def _record(kind: str, fields: str, http_head: str, payload: bytes) -> bytes:
    head = http_head.encode(errors="replace")
    length = len(head) + len(payload)
    start = f"WARC/1.1\r\nWARC-Type: {kind}\r\n{fields}Content-Length: {length}\r\n\r\n"
    return b"".join((start.encode(errors="replace"), head, payload, _BREAK))


def _gzip(record: bytes) -> bytes:
    return isal_zlib.compress(record, 1, _GZIP)


def _parse_record(record: bytes) -> tuple[list[tuple[str, str]], bytes]:
    """The fields and the block of the first member."""
    try:
        head, block = zlib.decompress(record, _GZIP).removesuffix(_BREAK).split(_BREAK, 1)
    except zlib.error as error:
        raise ValueError(str(error)) from error
    return _parse_fields(head.decode().split("\r\n")[1:]), block


def _parse_fields(lines: Iterable[str]) -> list[tuple[str, str]]:
    parts = (line.partition(": ") for line in lines)
    return [(name, value) for name, _, value in parts]


def _new_id() -> str:
    return f"<urn:uuid:{uuid4()}>"


def digest(content: bytes) -> str:
    return "sha1:" + b32encode(sha1(content, usedforsecurity=False).digest()).decode()
