"""The records of a WARC file that any tool wrote, packed or not, whole or cut short."""

import gzip
import zlib
from collections.abc import Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple

from salticid.core.limits import DOCUMENT_BYTES, MEGABYTE
from salticid.net.compression import GZIP_MAGIC

_LONGEST_LINE = 65_536
_MOST_FIELDS = 1000
_BLOCK_BYTES = DOCUMENT_BYTES + MEGABYTE


class Record(NamedTuple):
    fields: dict[str, str]
    """Their names are in lower case."""
    block: bytes

    def field(self, name: str) -> str:
        """Empty if it is missing. Without the angle brackets that wget puts round addresses."""
        return self.fields.get(f"warc-{name}", "").strip("<>")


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


def read_records(path: Path) -> Iterator[Record]:
    """Each whole record, and then perhaps BrokenWarcError."""
    try:
        with _open(path) as stream:
            yield from _records(stream)
    except EOFError:
        raise BrokenWarcError("is cut short") from None
    except (zlib.error, gzip.BadGzipFile) as error:
        # gzip takes a cut between the two bytes that open a member for a bad file.
        is_cut = repr(b"\x1f") in str(error)
        raise BrokenWarcError("is cut short" if is_cut else f"is damaged ({error})") from None
    except OSError as error:
        raise BrokenWarcError(f"cannot be read ({error.strerror})") from None


def header_pairs(lines: list[str]) -> list[tuple[str, str]]:
    """The fields of a WARC or HTTP head. A line that starts with a space continues the last."""
    pairs: list[tuple[str, str]] = []
    for line in lines:
        name, colon, value = line.partition(":")
        if line.startswith((" ", "\t")) and pairs:
            name, value = pairs.pop()
            value = f"{value} {line}"[:_LONGEST_LINE]
        elif not colon:
            continue
        pairs.append((name.strip().lower(), " ".join(value.split())))
    return pairs


def _open(path: Path) -> BufferedIOBase:
    with path.open("rb") as file:
        is_packed = file.read(2) == GZIP_MAGIC
    return gzip.open(path) if is_packed else path.open("rb")


def _records(stream: BufferedIOBase) -> Iterator[Record]:
    line = _next_line(stream)
    while line:
        if not b"WARC/".startswith(line[:5]):
            raise BrokenWarcError("holds something that is not a WARC record")
        fields = _read_fields(stream)
        length = fields.get("content-length", "")
        if not (length.isascii() and length.isdigit() and len(length) < 20):
            raise BrokenWarcError("has a record of no length")
        record = Record(fields, _read_block(stream, int(length)))
        try:
            # Only reading past a packed record's end has its checksum checked.
            line = _next_line(stream)
        except (OSError, EOFError, zlib.error) as error:
            if not str(error).startswith("CRC"):
                yield record
            raise
        yield record


def _next_line(stream: BufferedIOBase) -> bytes:
    """The next that is not blank. Empty at the end of the file."""
    while (line := stream.readline(_LONGEST_LINE)).isspace():
        pass
    return line


def _read_fields(stream: BufferedIOBase) -> dict[str, str]:
    lines: list[str] = []
    for _ in range(_MOST_FIELDS):
        line = stream.readline(_LONGEST_LINE)
        if not line:
            raise EOFError
        if not line.strip():
            return dict(header_pairs(lines))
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
