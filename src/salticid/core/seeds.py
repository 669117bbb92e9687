"""Reading a seed file: a list, a table, a browser's bookmarks or JSON."""

import re
from collections.abc import Iterator
from pathlib import Path

from salticid.core.errors import UsageError, notify
from salticid.core.files import is_json, read_json_values, read_standard_input, read_user_text
from salticid.core.lists import LineError, column_rank, has_other_scheme, is_web_address, read_list
from salticid.core.text import counted
from salticid.core.url import Logins, typed_url

_MARKUP = re.compile(r"\s*+<(?:[!?]|[a-z][a-z0-9]*+[\s>])", re.IGNORECASE)


def read_seeds(path: Path, logins: Logins | None = None) -> list[str]:
    """The file's URLs, each once and in order. The content decides the format. `-` is stdin."""
    is_piped = str(path) == "-"
    name = "standard input" if is_piped else str(path)
    text = read_standard_input() if is_piped else read_user_text(path)
    if _MARKUP.match(text):
        found = list(_in_markup(text, logins))
    elif is_json(text):
        values = read_json_values(text, name, "mend it")
        found = [_url(address, logins) for value in values for address in _in_json(value)]
    else:
        found = list(_in_list(text, name, logins))
    seeds = list(dict.fromkeys(filter(None, found)))
    if not seeds:
        raise UsageError(f"{name} holds no web address; put one URL on each line")
    if others := found.count(None):
        notify(f"Passed over {counted(others, 'link')} in {name}: not http or https.")
    return seeds


def _in_list(text: str, name: str, logins: Logins | None) -> Iterator[str | None]:
    for line, address in read_list(text, name):
        url = _url(address, logins)
        if url is None and not has_other_scheme(address):
            raise LineError(name, line, address, "is not a web address; mend or remove it")
        yield url


def _in_markup(text: str, logins: Logins | None) -> Iterator[str | None]:
    """The links of exported bookmarks or of any page, a sitemap's URLs, or the sites of OPML."""
    from selectolax.lexbor import LexborHTMLParser

    for node in LexborHTMLParser(text).css("a[href], outline[htmlurl], loc"):
        written = node.attributes.get("href") or node.attributes.get("htmlurl")
        address = (node.text() if node.tag == "loc" else written or "").strip()
        # Without its scheme, a link is relative to a page that we do not know.
        yield _url(address, logins) if "://" in address else None


def _in_json(root: object) -> Iterator[str]:
    """An object with an address gives that alone, so its icon and its links are no seeds."""
    stack = [root]
    while stack:
        value = stack.pop()
        if isinstance(value, str) and (is_web_address(value.strip()) or "://" in value):
            yield value.strip()
        elif isinstance(value, list):
            stack += reversed(value)
        elif isinstance(value, dict):
            texts = [(key, each.strip()) for key, each in value.items() if isinstance(each, str)]
            named = [(rank, each) for key, each in texts if (rank := column_rank(key)) is not None]
            if addresses := [pair for pair in named if ":" in pair[1] or is_web_address(pair[1])]:
                yield min(addresses)[1]
            else:
                stack += (each for each in reversed(value.values()) if not isinstance(each, str))


def _url(address: str, logins: Logins | None) -> str | None:
    try:
        return typed_url(address, logins)
    except UsageError:
        return None
