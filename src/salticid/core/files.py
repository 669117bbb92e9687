"""Reading the text and the JSON of users' files: seed lists, blocklists and cookie files."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from salticid.core.errors import UsageError
from salticid.core.limits import MEGABYTE

USER_FILE_BYTES = 200 * MEGABYTE

# A list has too few accents to tell one old code page from another, so only one is offered.
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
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
_LINE_END = re.compile(r"\r\r?\n|\r")
# Joined files have byte order marks in their middle, and text from a page has invisible spaces.
_INVISIBLE = re.compile("[\ufeff\u200b\u200e\u200f\u2060]")
# White space, commas, comments and Markdown's code fences.
_JSON_GAP = re.compile(r"(?:[\s,]++|(?:#|//).*+|```[ \w]*+)*+")
_JSON_START = re.compile(_JSON_GAP.pattern + r'(?:\{|\[\s*+(?:["{\[\]]|\Z))')


def detect_encoding(raw: bytes) -> str | None:
    """The name of the Python codec that a user's file was saved in. None if it seems binary."""
    import chardet

    return chardet.detect(
        raw, include_encodings=_ENCODINGS, max_bytes=len(raw) + 1, compat_names=False
    )["encoding"]


def read_user_text(path: Path) -> str:
    """The file's text, with plain newlines. Raises UsageError if it is no text file."""
    try:
        with path.expanduser().open("rb") as file:
            return _to_text(file.read(USER_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}; check the path") from None


def read_standard_input() -> str:
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("nothing is piped to standard input; pipe the list in, or name a file")
    return _to_text(sys.stdin.buffer.read(USER_FILE_BYTES + 1), "standard input")


def _to_text(raw: bytes, name: str) -> str:
    if len(raw) > USER_FILE_BYTES:
        raise UsageError(f"{name} is over {USER_FILE_BYTES // MEGABYTE} MB; split it")
    for start, what in _NOT_TEXT.items():
        if raw.startswith(start):
            raise UsageError(f"{name} is {what}")
    # Old Windows tools end a file with Ctrl-Z.
    text = raw.decode(detect_encoding(raw.rstrip(b"\x1a")) or "utf-8", errors="replace")
    text = _LINE_END.sub("\n", _INVISIBLE.sub("", text.rstrip("\x1a\0")))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise UsageError(f"{name}, line {line}: a zero byte is not text; save it as UTF-8 text")
    return text


def is_json(text: str) -> bool:
    return _JSON_START.match(text) is not None


def read_json_values(text: str, name: str, remedy: str) -> Iterator[Any]:
    """One JSON value, or one after another, as in JSON lines. No error quotes the text."""
    decoder = json.JSONDecoder(strict=False)
    at = 0
    while (gap := _JSON_GAP.match(text, at)) and gap.end() < len(text):
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except json.JSONDecodeError as error:
            where = f"{name}, line {error.lineno}"
            if error.pos >= len(text.rstrip()):
                raise UsageError(f"{where}: the JSON is cut short; {remedy}") from None
            cause = f"column {error.colno}: the JSON is broken ({error.msg})"
            raise UsageError(f"{where}, {cause}; {remedy}") from None
        except (RecursionError, ValueError):
            raise UsageError(f"{name} is JSON too deep or too odd to read; {remedy}") from None
        yield value
