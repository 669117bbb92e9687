"""Reading the responses in a WARC file that any tool wrote, whole or cut short."""

import gzip
import re
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path

from salticid.model.fetch import Response
from salticid.model.limits import DOCUMENT_BYTES, MEGABYTE
from salticid.model.text import timestamp
from salticid.model.url import web_url
from salticid.net.compression import GZIP_MAGIC

_LONGEST_LINE = 65_536
_MOST_FIELDS = 1000
_BLOCK_BYTES = DOCUMENT_BYTES + MEGABYTE
_STATUS_LINE = re.compile(r"(HTTP/\S+) +(\d{3})\b ?(.*)", re.ASCII)
_FILE_URL = re.compile("file:///[!-~]+")
_END_OF_HEAD = re.compile(rb"\r?\n\r?\n")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[^\r\n]{0,200}\r?\n")


class BrokenWarcError(Exception):
    """The rest of the file cannot be read. Its message says why, as in "is cut short"."""


def is_warc(path: Path) -> bool:
    """By its first bytes, or failing that by its name."""
    try:
        with _open(path) as stream:
            starts_like_one = stream.read(5) == b"WARC/"
    except (OSError, EOFError, zlib.error):
        starts_like_one = False
    return starts_like_one or has_warc_name(path)


def has_warc_name(path: Path) -> bool:
    return path.name.lower().removesuffix(".open").endswith((".warc", ".warc.gz"))


def read_warc(path: Path) -> Iterator[Response]:
    """Each whole record that holds a web page or file, and then perhaps BrokenWarcError."""
    try:
        with _open(path) as stream:
            while (fields := _read_fields(stream)) is not None:
                length = fields.get("content-length", "")
                if not (length.isascii() and length.isdigit() and len(length) < 20):
                    raise BrokenWarcError("has a record of no length")
                if response := _response(fields, _read_block(stream, int(length))):
                    yield response
    except EOFError:
        raise BrokenWarcError("is cut short") from None
    except (zlib.error, gzip.BadGzipFile) as error:
        # gzip takes a cut between the two bytes that open a member for a bad file.
        is_cut = repr(b"\x1f") in str(error)
        raise BrokenWarcError("is cut short" if is_cut else f"is damaged ({error})") from None
    except OSError as error:
        raise BrokenWarcError(f"cannot be read ({error.strerror})") from None


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        is_packed = file.read(2) == GZIP_MAGIC
    return gzip.open(path) if is_packed else path.open("rb")


def _read_fields(stream: BufferedIOBase) -> dict[str, str] | None:
    """A record's head, or None at the end of the file."""
    while not (line := stream.readline(_LONGEST_LINE)).strip():
        if not line:
            return None
    if not b"WARC/".startswith(line[:5]):
        raise BrokenWarcError("holds something that is not a WARC record")
    lines: list[str] = []
    for _ in range(_MOST_FIELDS):
        line = stream.readline(_LONGEST_LINE)
        if not line:
            raise EOFError
        if not line.strip():
            return dict(_fields(lines))
        lines.append(line.decode(errors="replace"))
    raise BrokenWarcError("has a record whose head never ends")


def _read_block(stream: BufferedIOBase, length: int) -> bytes:
    """Of an outsize block only the start is kept, which is still too large to be a page."""
    block = stream.read(min(length, _BLOCK_BYTES))
    left = length - len(block)
    while left:
        passed = len(stream.read(min(left, MEGABYTE)))
        if not passed:
            raise EOFError
        left -= passed
    return block


def _response(fields: dict[str, str], block: bytes) -> Response | None:
    # wget puts the address in angle brackets.
    address = fields.get("warc-target-uri", "").strip("<>")
    url = address if _FILE_URL.fullmatch(address) else web_url(address, address)
    kind = fields.get("warc-type", "").lower()
    if url is None or kind not in ("response", "resource"):
        return None
    headers = [("content-type", fields.get("content-type", ""))]
    response = Response(url, 200, "OK", "HTTP/1.1", headers, block, _time(fields.get("warc-date")))
    response.truncated = "warc-truncated" in fields
    return response if kind == "resource" or _take_http_head(response) else None


def _take_http_head(response: Response) -> bool:
    """Move the status and the headers out of the body. False if it has none."""
    head, *rest = _END_OF_HEAD.split(response.body, 1)
    first, *lines = head[:MEGABYTE].decode(errors="replace").split("\n")
    status = _STATUS_LINE.match(first.strip())
    if status is None:
        return False
    response.version, response.status, response.reason = status[1], int(status[2]), status[3]
    response.headers, response.body = _fields(lines), b"".join(rest)
    if "chunked" in (response.header("transfer-encoding") or "").lower():
        response.body = _unchunked(response.body)
    return True


def _fields(lines: list[str]) -> list[tuple[str, str]]:
    parts = (line.partition(":") for line in lines)
    return [
        (name.strip().lower(), " ".join(value.split())) for name, colon, value in parts if colon
    ]


def _unchunked(body: bytes) -> bytes:
    """Some tools join the chunks and keep the header, so a body without chunks is left alone."""
    chunks: list[bytes] = []
    at = 0
    while size := _CHUNK_SIZE.match(body, at):
        if not int(size[1], 16):
            return b"".join(chunks)
        at = size.end() + int(size[1], 16)
        chunks.append(body[size.end() : at])
    return b"".join(chunks) if len(chunks) > 1 else body


def _time(written: str | None) -> str:
    try:
        moment = datetime.fromisoformat(written or "")
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC))
    except (ValueError, OverflowError):
        return timestamp()
