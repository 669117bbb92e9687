"""How templates show values."""

import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import unquote

from salticid.api.advice import reworded
from salticid.core.text import counted, printable
from salticid.search.results import Hit

_STORED_AT = {"page": "/pages", "post": "/posts", "form": "/databases"}
_CONTROLS = {
    "--attachments": "“Fetch attached files too”",
    "--delay": "“Seconds between requests”",
    "--exclude": "“Follow no address like”",
    "--harvest": "“Harvest”",
    "--include": "“Follow only addresses like”",
    "--max-depth": "“Most links from the start”",
    "--max-pages": "“Page budget”",
    "--max-time": "“Time limit”",
    "--refresh": "“Revisit for what is new or changed”",
    "--retopic": "“Change the collection's topic”",
    "--retry-failed": "“Try again what failed”",
    "--same-site": "“Stay on the starting sites”",
    "--topic": "“Topic”",
}


def is_web_address(url: str | None) -> bool:
    """Only these become links: a crawled `javascript:` or `file:` address stays text."""
    return bool(url and url.startswith(("http://", "https://")))


def address(url: str) -> str:
    return printable(unquote(url.removeprefix("https://").removeprefix("http://").rstrip("/")))


def stored_path(hit: Hit) -> str | None:
    return f"{_STORED_AT[hit.kind]}/{hit.id}" if hit.kind in _STORED_AT else None


def pieces(hit: Hit) -> Iterator[tuple[str, bool]]:
    """The snippet in pieces, and whether each is highlighted."""
    at = 0
    for start, end in hit.highlights:
        yield hit.snippet[at:start], False
        yield hit.snippet[start:end], True
        at = end
    yield hit.snippet[at:], False


def pairs(rows: list[dict[str, Any]], label: str, number: str) -> list[tuple[Any, Any]]:
    return [(row[label], row[number]) for row in rows]


def paragraphs(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def sentence(message: str) -> str:
    """Errors are worded for a terminal: with flags, in lower case, and without a full stop."""
    message = reworded(message, _CONTROLS, "serve").replace("add “", "choose “")
    message = re.sub("`([^`]+)`", r"“\1”", message)
    first_word = message.partition(" ")[0]
    opening = message[:1].upper() if first_word.isalpha() else message[:1]
    return f"{opening}{message[1:].rstrip('.')}."


def moment(timestamp: str) -> str:
    return timestamp[:16].replace("T", " ") + (" UTC" if timestamp.endswith("Z") else "")


def clock(seconds: float) -> str:
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


FILTERS: dict[str, Callable[..., Any]] = {
    "address": address,
    "clock": clock,
    "counted": counted,
    "moment": moment,
    "number": "{:,}".format,
    "pairs": pairs,
    "paragraphs": paragraphs,
    "percent": "{:.0%}".format,
    "pieces": pieces,
    "sentence": sentence,
    "stored_path": stored_path,
}
