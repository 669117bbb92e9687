"""Bulky text is stored deflated, as a BLOB. Short text, and all that format 1 stored, is TEXT."""

import sqlite3

from isal import isal_zlib

_WORTH_PACKING = 300
_RAW = -15
_LONGEST_CHARACTER = 4


def pack(text: str) -> str | bytes:
    return text if len(text) < _WORTH_PACKING else isal_zlib.compress(text.encode(), 1, _RAW)


def unpack(value: str | bytes | None, length: int = 0) -> str | None:
    """The text. With `length`, only so many characters are unpacked."""
    if isinstance(value, bytes):
        octets = isal_zlib.decompressobj(_RAW).decompress(value, _LONGEST_CHARACTER * length)
        value = octets.decode(errors="ignore")  # the last character may be cut
    return value[:length] if value and length else value


def add_unpack_function(db: sqlite3.Connection) -> None:
    """Let queries say `unpack(text)` and `unpack(text, length)`."""
    db.create_function("unpack", -1, unpack, deterministic=True)
