"""Reverse searching: matching a query against links, by their URLs and descriptions."""

import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import msgspec
import numpy as np
import Stemmer

from salticid.core.page import Link
from salticid.core.url import url_key
from salticid.ml.vectors import Floats
from salticid.search.documents import source_of
from salticid.search.index import url_words
from salticid.search.meaning import Language
from salticid.search.syntax import Query
from salticid.search.words import words_of

_WORDS_SHARE = 0.55
_FIELD_BOOST = 0.6
_WORDS_SOUGHT = 4
_LINKS_WEIGHED = 3000
_SCAN_SECONDS = 1.0
_ROWS_AT_ONCE = 2000


class Lead(NamedTuple):
    """A link that may answer the query."""

    link: Link
    fit: float
    parent: int | None = None
    """The key of a page that holds it. A provider's result has none."""


class SettledKeys:
    """The keys of the pages that need no request: stored, redirected or failed."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, key: object) -> bool:
        query = (
            "SELECT 1 FROM pages WHERE key = :key UNION ALL"
            " SELECT 1 FROM urls WHERE key = :key AND state IN ('fetched', 'redirected', 'failed')"
        )
        return self._db.execute(query, {"key": key}).fetchone() is not None


class Fitter:
    """Says how well short texts fit a query, without an index."""

    def __init__(self, query: Query, language: Language, field: Floats | None) -> None:
        self.text = query.text
        self._query = query
        self._table = language.table
        self._stemmer = Stemmer.Stemmer("english")
        self._weights = {self._stemmer.stemWord(w): language.weight(w) for w in query.words}
        self._sense = language.table.encode([query.text])[0]
        self._field = field

    def __call__(self, texts: Sequence[str]) -> list[float]:
        vectors = self._table.encode(texts)
        held = np.array([self._share_of_words(text) for text in texts], np.float32)
        fits = _WORDS_SHARE * held + (1 - _WORDS_SHARE) * np.maximum(vectors @ self._sense, 0)
        if self._field is not None:
            fits *= 1 + _FIELD_BOOST * np.maximum(vectors @ self._field, 0)
        return list(map(float, fits))

    def leads(self, links: Iterable[tuple[Link, int | None]]) -> list[Lead]:
        """The best first, each URL once. Links that the query's conditions rule out are dropped."""
        allowed = [(link, parent) for link, parent in links if self._allows(link)]
        fits = self([f"{describe(link)} {link.context}" for link, _ in allowed])
        leads = [Lead(link, fit, parent) for (link, parent), fit in zip(allowed, fits, strict=True)]
        firsts: dict[int, Lead] = {}
        for lead in sorted(leads, key=lambda lead: -lead.fit):
            firsts.setdefault(url_key(lead.link.url), lead)
        return list(firsts.values())

    def known_leads(self, db: sqlite3.Connection) -> list[Lead]:
        """Among the links that the collection has met and not fetched."""
        stems = sorted(self._weights, key=lambda stem: -self._weights[stem])[:_WORDS_SOUGHT]
        # A stem may end in a letter that the word lacks: "fli" for "fly".
        roots = [stem.removesuffix("i") or stem for stem in stems if self._weights[stem] > 0.5]
        if not roots:
            return []
        stored = SettledKeys(db)
        found = chain(_queued_links(db, roots), _links_on_pages(db, roots))
        firsts = {(link.url, link.text): (link, parent) for link, parent in found}
        unfetched = (pair for pair in firsts.values() if url_key(pair[0].url) not in stored)
        return self.leads(islice(unfetched, _LINKS_WEIGHED))

    def _share_of_words(self, text: str) -> float:
        stems = set(self._stemmer.stemWords(words_of(text)))
        held = sum(weight for stem, weight in self._weights.items() if stem in stems)
        return held / (sum(self._weights.values()) or 1)

    def _allows(self, link: Link) -> bool:
        host, sites = source_of(link.url), []
        for condition in self._query.conditions:
            if condition.name == "site":
                name = condition.value.partition("/")[0].rsplit(":", 1)[0]
                is_met = f".{host}".endswith(f".{name}")
                sites += [] if condition.is_negated else [is_met]
            else:
                phrase, words = (" ".join(words_of(t)) for t in (condition.value, describe(link)))
                is_met = condition.name == "phrase" and f" {phrase} " in f" {words} "
            if is_met and condition.is_negated:
                return False
        return any(sites) or not sites


def describe(link: Link) -> str:
    return f"{link.text} {url_words(link.url).partition('/')[2]}"


def _queued_links(db: sqlite3.Connection, roots: list[str]) -> Iterator[tuple[Link, int | None]]:
    """Sitemaps list URLs that no page links to."""
    select = "SELECT url, anchor, parent FROM urls NOT INDEXED"
    condition = "state = 'queued' AND form_data IS NULL AND source IN ('sitemap', 'link')"
    rows = _scan(db, select, "urls", condition, "url || ' ' || anchor", roots)
    return ((Link(url, anchor), parent) for url, anchor, parent in rows)


def _links_on_pages(db: sqlite3.Connection, roots: list[str]) -> Iterator[tuple[Link, int | None]]:
    select = "SELECT links, (SELECT key FROM pages WHERE id = page) FROM links"
    for links, key in _scan(db, select, "links", "1", "links", roots):
        for url, text in msgspec.json.decode(links):
            described = f"{url} {text}".lower()
            if any(root in described for root in roots):
                yield Link(url, text), key


def _scan(
    db: sqlite3.Connection, select: str, table: str, condition: str, text: str, roots: list[str]
) -> Iterator[sqlite3.Row]:
    """The rows whose text holds a root, the newest first, for as long as a reader would wait."""
    deadline = time.monotonic() + _SCAN_SECONDS
    holds = " OR ".join(f"{text} LIKE ?" for _ in roots)
    query = f"{select} WHERE rowid > ? AND rowid <= ? AND {condition} AND ({holds})"
    (last,) = db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()
    for end in range(last, 0, -_ROWS_AT_ONCE):
        yield from db.execute(query, (end - _ROWS_AT_ONCE, end, *(f"%{root}%" for root in roots)))
        if time.monotonic() > deadline:
            break
