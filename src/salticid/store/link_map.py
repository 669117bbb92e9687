"""The stored pages' links, read in bulk, with redirects seen through."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import msgspec

from salticid.core.limits import REDIRECTS
from salticid.core.url import url_key

_KEYS_CACHED = 200_000


class Hop(NamedTuple):
    """One redirect."""

    url: str
    target: str


class LinkMap:
    """The link graph of the stored pages."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.key = lru_cache(_KEYS_CACHED)(url_key)
        query = "SELECT key, url, detail FROM urls WHERE state != 'queued' AND state = 'redirected'"
        self.redirects = {key: Hop(url, target) for key, url, target in db.execute(query)}

    def chain(self, key: int) -> list[Hop]:
        """The redirects that start at a URL, up to the first that repeats."""
        hops: dict[int, Hop] = {}
        while key in self.redirects and key not in hops and len(hops) <= REDIRECTS:
            hops[key] = self.redirects[key]
            key = self.key(hops[key].target)
        return list(hops.values())

    def destination(self, key: int) -> int:
        """The key of the URL at which the redirects from `key` end."""
        return self.key(self.chain(key)[-1].target) if key in self.redirects else key

    def links(self) -> Iterator[tuple[int, str, list[tuple[str, str]]]]:
        """Each page's id and URL, and its links' URLs and texts. Pages that are gone have none."""
        query = "SELECT id, url, unpack(links) FROM pages JOIN links ON page = id"
        for page, url, links in self._db.execute(f"{query} WHERE gone_at IS NULL"):
            yield page, url, msgspec.json.decode(links)
