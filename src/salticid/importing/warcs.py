"""Reading the responses in a WARC file that any tool wrote.

warcio parses the WARC and HTTP headers. Its `ArchiveIterator` is not used, because it reads a
truncated file as if it were whole, refuses one that was gzipped in one piece, and has no limits.
"""

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import NamedTuple, cast

from warcio.limitreader import LimitReader
from warcio.statusandheaders import StatusAndHeadersParser

from salticid.core.fetch import Response
from salticid.core.limits import DOCUMENT_BYTES, MEGABYTE
from salticid.core.text import timestamp
from salticid.core.url import web_url
from salticid.core.warc import as_response
from salticid.net.compression import GZIP_MAGIC

_HEAD_PARSER = StatusAndHeadersParser([], verify=False)
_HEAD_BYTES = MEGABYTE
_BLOCK_BYTES = DOCUMENT_BYTES + MEGABYTE
_BODY_HEADERS = ("content-type", "content-encoding")
_STATUS_LINE = re.compile(r"(HTTP/\S+) +(\d{3})\b ?(.*)", re.ASCII)
_FILE_URL = re.compile("file://[!-.0-~]*/[!-~]+")
_CHUNK_SIZE = re.compile(rb"(?:\r?\n)?([0-9a-fA-F]{1,8})[^\r\n]{0,200}\r?\n")


class _WarcRecord(NamedTuple):
    fields: dict[str, str]
    """The WARC headers, with their names in lower case."""
    block: bytes

    def field(self, name: str) -> str:
        """A `WARC-` header or "", without the angle brackets that wget puts round URLs."""
        return self.fields.get(f"warc-{name}", "").strip("<>")


class BrokenWarcError(Exception):
    """The rest of the file cannot be read. Its message says why, as in "is cut short"."""


def is_warc(path: Path) -> bool:
    """Whether the file's first bytes or its name show a WARC file."""
    with suppress(OSError, EOFError, zlib.error), _open(path) as stream:
        if stream.read(5) == b"WARC/":
            return True
    return has_warc_name(path)


def has_warc_name(path: Path) -> bool:
    return path.name.lower().removesuffix(".open").endswith((".warc", ".warc.gz"))


class Original(NamedTuple):
    """Where the body of a `revisit` record was captured before."""

    url: str
    fetched_at: str | None
    digest: str


@dataclass
class Capture:
    """A response to import, with what the records around it say of it."""

    response: Response
    is_get: bool = True
    """False for a form's results and the like, which are not the page at their URL."""
    repeats: Original | None = None
    rendered: Response | None = None
    """What a browser made of the response."""


def is_wacz(path: Path) -> bool:
    return path.suffix.lower() == ".wacz"


def read_wacz(path: Path) -> Iterator[Capture]:
    """Those of each WARC file in the package."""
    try:
        with zipfile.ZipFile(path) as package:
            names = [name for name in package.namelist() if name.startswith("archive/")]
            for name in filter(lambda name: has_warc_name(Path(name)), names):
                yield from read_warc(zipfile.Path(package, name))
    except (zipfile.BadZipFile, NotImplementedError, RuntimeError, OSError) as error:
        raise BrokenWarcError(f"cannot be read ({error})") from None


def read_warc(path: Path | zipfile.Path) -> Iterator[Capture]:
    """Yields the whole captures, then raises BrokenWarcError if the file is cut or damaged."""
    # A capture is held back until the next, since its request or its rendering may follow it.
    held: Capture | None = None
    held_ids: set[str] = set()
    other_method_ids: set[str] = set()
    try:
        for record in _read_records(path):
            ids = {record.field("record-id"), record.field("concurrent-to")} - {""}
            if record.field("type") == "request" and not record.block.startswith(b"GET "):
                other_method_ids = ids
                if held and ids & held_ids:
                    held.is_get = False
            elif held and _is_rendering_of(record, held_ids):
                held.rendered = _rendering(record, held.response)
            elif capture := _capture(record):
                if held:
                    yield held
                held, held_ids = capture, ids
                held.is_get = not ids & other_method_ids
    except BrokenWarcError:
        if held:
            yield held
        raise
    if held:
        yield held


def _capture(record: _WarcRecord) -> Capture | None:
    kind, url = record.field("type"), _url(record.field("target-uri"))
    if url is None or kind not in ("response", "resource", "revisit"):
        return None
    fetched_at = _parse_time(record.field("date")) or timestamp()
    response = as_response(url, record.fields.get("content-type", ""), record.block, fetched_at)
    response.truncated = bool(record.field("truncated") or record.field("segment-number"))
    if kind == "revisit":
        if not _take_http_head(response):
            response.headers = []
        earlier_url = _url(record.field("refers-to-target-uri")) or url
        earlier = _parse_time(record.field("refers-to-date"))
        original = Original(earlier_url, earlier, record.field("payload-digest"))
        return Capture(response, repeats=original)
    return Capture(response) if kind == "resource" or _take_http_head(response) else None


def _is_rendering_of(record: _WarcRecord, ids: set[str]) -> bool:
    is_html = "html" in record.fields.get("content-type", "")
    return record.field("type") == "conversion" and record.field("refers-to") in ids and is_html


def _rendering(record: _WarcRecord, sent: Response) -> Response:
    page = as_response(sent.url, record.fields["content-type"], record.block, sent.fetched_at)
    page.headers += [pair for pair in sent.headers if pair[0] not in _BODY_HEADERS]
    return page


def _url(address: str) -> str | None:
    return address if _FILE_URL.fullmatch(address) else web_url(address, address)


def _take_http_head(response: Response) -> bool:
    """Move the status and the headers out of the body. False if it has none."""
    block = BytesIO(response.body)
    first = block.readline(_HEAD_BYTES)
    status = _STATUS_LINE.match(first.decode(errors="replace").strip())
    if status is None:
        return False
    response.version, response.status, response.reason = status[1], int(status[2]), status[3]
    response.headers = _read_headers(block, first)
    response.body = block.read()
    if "chunked" in (response.header("transfer-encoding") or "").lower():
        response.body = _unchunked(response.body)
    return True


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


def _parse_time(written: str) -> str | None:
    try:
        moment = datetime.fromisoformat(written)
        return timestamp(moment.replace(tzinfo=moment.tzinfo or UTC))
    except (ValueError, OverflowError):
        return None


def _read_records(path: Path | zipfile.Path) -> Iterator[_WarcRecord]:
    """Yields the whole records, then raises BrokenWarcError if the file is cut or damaged."""
    try:
        with _open(path) as stream:
            yield from _parse_records(stream)
    except EOFError:
        raise BrokenWarcError("is cut short") from None
    except (zlib.error, gzip.BadGzipFile) as error:
        # gzip takes a cut between the two bytes that open a member for a bad file.
        is_cut = repr(b"\x1f") in str(error)
        raise BrokenWarcError("is cut short" if is_cut else f"is damaged ({error})") from None
    except OSError as error:
        raise BrokenWarcError(f"cannot be read ({error.strerror})") from None


@contextmanager
def _open(path: Path | zipfile.Path) -> Iterator[BufferedIOBase]:
    with path.open("rb") as file:
        is_packed = file.read(2) == GZIP_MAGIC
        file.seek(0)
        yield gzip.GzipFile(fileobj=file) if is_packed else cast(BufferedIOBase, file)


def _parse_records(stream: BufferedIOBase) -> Iterator[_WarcRecord]:
    line = _next_line(stream)
    while line:
        if not b"WARC/".startswith(line[:5]):
            raise BrokenWarcError("holds something that is not a WARC record")
        start = stream.tell()
        fields = dict(_read_headers(stream, line))
        if stream.tell() - start >= _HEAD_BYTES:
            raise BrokenWarcError("has a record whose head never ends")
        length = fields.get("content-length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise BrokenWarcError("has a record of no length") if stream.read(1) else EOFError
        record = _WarcRecord(fields, _read_block(stream, int(length)))
        try:
            # Only reading past a packed record's end has its checksum checked.
            line = _next_line(stream)
        except (OSError, EOFError, zlib.error) as error:
            if not str(error).startswith("CRC"):
                yield record
            raise
        yield record


def _next_line(stream: BufferedIOBase) -> bytes:
    """The next line that is not blank, or nothing at the end of the file."""
    while (line := stream.readline(_HEAD_BYTES)).isspace():
        pass
    return line


def _read_block(stream: BufferedIOBase, length: int) -> bytes:
    """Keeps only the start of an oversized block, which is still too large to be a page."""
    block = stream.read(min(length, _BLOCK_BYTES))
    left = length - len(block)
    while left:
        if not (passed := stream.read(min(left, MEGABYTE))):
            raise EOFError
        left -= len(passed)
    return block


def _read_headers(stream: BufferedIOBase, first_line: bytes) -> list[tuple[str, str]]:
    """The WARC or HTTP headers that follow the first line, with their names in lower case."""
    headers = _HEAD_PARSER.parse(LimitReader(stream, _HEAD_BYTES), first_line).headers
    return [(name.strip().lower(), " ".join(value.split())) for name, value in headers]
