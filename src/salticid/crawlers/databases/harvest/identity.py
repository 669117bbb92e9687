"""Telling when two results are one record, though queries show it in different ways."""

import re
from urllib.parse import parse_qsl

from xxhash import xxh3_64_intdigest

from salticid.core.url import canonical
from salticid.crawlers.databases.results.model import Ask
from salticid.store.records import Record

_OF_THE_QUERY = re.compile(r"#|rank|score|relevance|relevancy|position", re.IGNORECASE)
_TRACKING = re.compile(r"pos(?:ition)?|rank|offset|start|ref|from|back|return|hl|highlight|qid")


def link_key(site: str, record: Record, ask: Ask) -> int | None:
    """Of the record's link, without what that repeats of the search."""
    if record.url is None:
        return None
    address, _, query = canonical(record.url).partition("?")
    sent = set(parse_qsl(ask.form_data or ask.url.partition("?")[2]))
    typed = {value for value in ask.query.values() if not value.isdecimal()}
    kept = [
        (name, value)
        for name, value in parse_qsl(query)
        if not (_is_echo(name, value, sent, typed) or _TRACKING.fullmatch(name))
    ]
    return _key(f"{site} {address} {kept}")


def record_key(site: str, record: Record, link: int | None) -> int:
    values = [value for name, value in record.fields.items() if not _OF_THE_QUERY.fullmatch(name)]
    # Highlighting moves the spaces and the borders of fields, but never the letters.
    letters = "".join(filter(str.isalnum, "|".join(values) or record.text))
    return _key(f"{site} {link} {letters}")


def are_alike(one: dict[str, str], other: dict[str, str]) -> bool:
    """Whether two results with one link differ only as in an excerpt or a price."""
    same = sum(other.get(name) == value for name, value in one.items())
    return same > 0 and 2 * same >= min(len(one), len(other))


def _is_echo(name: str, value: str, sent: set[tuple[str, str]], typed: set[str]) -> bool:
    return (name, value) in sent or (value in typed and name in ("q", "query", "search", "s"))


def _key(text: str) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace")) >> 1
