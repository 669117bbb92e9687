"""Small helpers for text: safe printing, counts, timestamps and ranges of scripts."""

import json
import re
from datetime import UTC, datetime

from xxhash import xxh3_128_hexdigest

from salticid.core.errors import UsageError

# Scripts written without spaces, as ranges for a character class: Thai and Lao, Myanmar, Khmer,
# kana, and Chinese characters.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff"
    "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
)
HANGUL = "\uac00-\ud7af"
"""Korean has spaces, but joins its particles to the words."""

# Escape sequences drive a terminal, and direction overrides can disguise an address.
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """The text without control characters, except newlines and tabs."""
    return _CONTROLS.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(" ".join(text.split())).split())


def json_line(value: object) -> str:
    """JSON on one line, safe to print: no character in it drives a terminal or breaks a line."""
    text = json.dumps(value, ensure_ascii=False)
    if text.isascii() and "\x7f" not in text:
        return text
    return _UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def content_hash(*values: object) -> str:
    """The `hash` of an exported record: it differs exactly when one of the values does."""
    return xxh3_128_hexdigest(json.dumps(values).encode())


def checked_topic(topic: str | None) -> str | None:
    if topic is None:
        return None
    if not any(character.isalnum() for character in topic):
        raise UsageError("the topic has no words; describe it, as in --topic 'sea birds'")
    return one_line(topic)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def timestamp(moment: datetime | None = None) -> str:
    """ISO 8601 in UTC, to the second. The default is now."""
    return (moment or datetime.now(UTC)).astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
