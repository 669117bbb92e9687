"""A user's file of URLs to start from: a list, a table, a browser's bookmarks or JSON."""

import json
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from salticid.core.errors import UsageError
from salticid.core.files import read_standard_input, read_user_text
from salticid.core.lists import LineError, column_rank, has_other_scheme, is_web_address, read_list
from salticid.core.text import counted
from salticid.core.url import typed_url

_MARKUP = re.compile(r"\s*+<(?:[!?]|[a-z][a-z0-9]*+[\s>])", re.IGNORECASE)
_JSON = re.compile(r'\{|\[\s*+["{\[\]]')
_IDLE = re.compile(r"(?:\s++|(?:#|// |```).*+)*+")


def read_seeds(path: Path) -> list[str]:
    """Each once, in the file's order. The content decides the format; `-` is standard input."""
    is_piped = str(path) == "-"
    name = "standard input" if is_piped else str(path)
    text = read_standard_input() if is_piped else read_user_text(path)
    if _MARKUP.match(text):
        found = list(_in_markup(text))
    elif _JSON.match(text, _past_comments(text, 0)):
        found = list(_in_json(text, name))
    else:
        found = list(_in_list(text, name))
    seeds = list(dict.fromkeys(filter(None, found)))
    if not seeds:
        raise UsageError(f"{name} holds no web address; put one URL on each line")
    if others := found.count(None):
        what = counted(others, "link")
        logging.getLogger("salticid").warning(f"Passed over {what} in {name}: not http or https.")
    return seeds


def _in_list(text: str, name: str) -> Iterator[str | None]:
    for line, address in read_list(text, name):
        url = _url(address)
        if url is None and not has_other_scheme(address):
            raise LineError(name, line, address, "is not a web address; mend or remove it")
        yield url


def _in_markup(text: str) -> Iterator[str | None]:
    """The links of exported bookmarks or of any page, a sitemap's URLs, or the sites of OPML."""
    from selectolax.lexbor import LexborHTMLParser

    for node in LexborHTMLParser(text).css("a[href], outline[htmlurl], loc"):
        written = node.attributes.get("href") or node.attributes.get("htmlurl")
        address = (node.text() if node.tag == "loc" else written or "").strip()
        # Without its scheme, a link is relative to a page that we do not know.
        yield _url(address) if "://" in address else None


def _in_json(text: str, name: str) -> Iterator[str | None]:
    """One value, or one after another, as in JSON lines."""
    decoder = json.JSONDecoder(strict=False)
    at = 0
    while (at := _past_comments(text, at)) < len(text):
        try:
            value, at = decoder.raw_decode(text, at)
            yield from map(_url, _addresses_under(value))
        except json.JSONDecodeError as error:
            where = f"{name}, line {error.lineno}, column {error.colno}"
            raise UsageError(f"{where}: the JSON is broken ({error.msg}); mend it") from None
        except (RecursionError, ValueError):
            raise UsageError(f"{name} is JSON too deep or too odd to read; simplify it") from None


def _past_comments(text: str, at: int) -> int:
    idle = _IDLE.match(text, at)
    return idle.end() if idle else at


def _addresses_under(value: object) -> Iterator[str]:
    """An object with an address stands for that alone, so its icon and its links are no seeds."""
    if isinstance(value, list):
        for item in value:
            if isinstance(item, str) and (is_web_address(item.strip()) or "://" in item):
                yield item.strip()
            else:
                yield from _addresses_under(item)
    elif isinstance(value, dict):
        texts = [(column_rank(key), each) for key, each in value.items() if isinstance(each, str)]
        named = [(rank, each.strip()) for rank, each in texts if rank is not None]
        if addresses := [pair for pair in named if ":" in pair[1] or is_web_address(pair[1])]:
            yield min(addresses)[1]
        else:
            for each in value.values():
                yield from _addresses_under(each)


def _url(address: str) -> str | None:
    try:
        return typed_url(address)
    except UsageError:
        return None
