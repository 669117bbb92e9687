"""Reading the text of the files that users hand us, however they were saved."""

import codecs
import re
import sys
from pathlib import Path

from salticid.core.errors import UsageError
from salticid.core.limits import MEGABYTE

USER_FILE_BYTES = 200 * MEGABYTE

# UTF-32 comes first, since its mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_NOT_TEXT = {
    b"PK\x03\x04": "a workbook, a document or a zip file; save what it lists as CSV or text",
    b"\xd0\xcf\x11\xe0": "a workbook or a document; save what it lists as CSV or text",
    b"{\\rtf": "rich text; save it as plain text",
    b"%PDF-": "a PDF; save what it lists as text",
    b"PAR1": "a Parquet file; export it as CSV or JSON lines",
    b"\x1f\x8b": "packed with gzip; unpack it",
    b"mozLz40\0": "Firefox's packed backup; export from Firefox instead",
    b"bplist00": "Safari's own file; export from Safari instead",
    b"SQLite format 3\0": "a database; export from the program that keeps it",
}
_SNIFFED_BYTES = 4096
_LINE_END = re.compile(r"\r\r?\n|\r")
# Joined files have marks in their middle, and text copied from a page has invisible spaces.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")


def read_user_text(path: Path) -> str:
    """Line ends become plain newlines. Raises UsageError if it is no text."""
    try:
        with path.expanduser().open("rb") as file:
            return _text(file.read(USER_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None


def read_standard_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("nothing is piped to standard input; pipe the list in, or name a file")
    return _text(sys.stdin.buffer.read(USER_FILE_BYTES + 1), "standard input")


def wide_encoding(raw: bytes) -> str | None:
    """UTF-16 or UTF-32, by its mark. Without one, UTF-16 shows by a zero in every other byte."""
    for mark, name in _MARKS:
        if raw.startswith(mark):
            return name
    start = raw[:_SNIFFED_BYTES]
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 20 and min(even, odd) <= max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _text(raw: bytes, name: str) -> str:
    if len(raw) > USER_FILE_BYTES:
        raise UsageError(f"{name} is over {USER_FILE_BYTES // MEGABYTE} MB; split it")
    for start, what in _NOT_TEXT.items():
        if raw.startswith(start):
            raise UsageError(f"{name} is {what}")
    # Old Windows tools end a file with Ctrl-Z.
    text = _LINE_END.sub("\n", _INVISIBLE.sub("", _decoded(raw).rstrip("\x1a\0")))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(f"{name}, line {line}: a zero byte is not text; save it as UTF-8 text")
    return text


def _decoded(raw: bytes) -> str:
    if encoding := wide_encoding(raw):
        return raw.decode(encoding, errors="replace")
    try:
        return raw.decode()
    except UnicodeDecodeError:
        # Line by line, since a file may have been added to with another editor.
        return "".join(map(_decoded_line, raw.splitlines(keepends=True)))


def _decoded_line(line: bytes) -> str:
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.removeprefix(codecs.BOM_UTF8).decode("cp1252", errors="replace")
