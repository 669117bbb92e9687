"""The stored pages, with their texts, links and training records."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import msgspec
from msgspec.structs import asdict

from salticid.core.crawl import RELEVANT, Rating, StoredPage
from salticid.core.page import Heading, PageContent
from salticid.core.patterns import is_on_site
from salticid.store.packing import pack
from salticid.store.repository import Repository, number, to_json

NEAR_BITS = 3
_LATEST_URLS = 5_000

_STORED = (
    "SELECT key, url, title, unpack(text), lesson, language FROM pages"
    " JOIN texts ON texts.page = id LEFT JOIN lessons ON lessons.page = id"
)
_ROW = """
SELECT pages.id, pages.response, pages.url, status, pages.title, unpack(text), pages.kind,
    pages.relevance, pages.depth, pages.parent, pages.language, pages.published,
    pages.description, original.url, fetched_at, pages.author, pages.gone_at,
    pages.changed_at, pages.opt_outs
FROM pages
JOIN texts ON texts.page = pages.id
JOIN responses ON responses.id = pages.response
LEFT JOIN pages AS original ON original.id = pages.duplicate_of
"""
_PUT = """
REPLACE INTO pages (id, key, response, url, title, description, kind, language,
    published, depth, parent, duplicate_of, relevance, author, opt_outs, changed_at)
VALUES (:id, :key, :response, :url, :title, :description, :kind, :language, :published, :depth,
    :parent, :duplicate_of, :relevance, :author, :opt_outs,
    coalesce(:unchanged_since, strftime('%Y-%m-%dT%H:%M:%SZ')))
"""
_EARLIER = """
SELECT id, changed_at, title, unpack(text), gone_at
FROM pages LEFT JOIN texts ON page = id WHERE key = ?
"""
# A duplicate that becomes an original is new to an export with `unique`.
_TOUCH = "UPDATE pages SET changed_at = strftime('%Y-%m-%dT%H:%M:%SZ') WHERE id = ?"
_RELEVANT_IN_RUN = (
    "FROM pages WHERE relevance >= ?"
    " AND (? IS NULL OR (SELECT run FROM responses WHERE id = response) = ?)"
)
_ALIKE = " UNION ALL ".join(
    f"SELECT page, bits FROM fingerprints WHERE {quarter} & 65535 = ?"
    for quarter in ("bits", "(bits >> 16)", "(bits >> 32)", "(bits >> 48)")
)


class PageRow(NamedTuple):
    """A stored page."""

    id: int
    response: int
    url: str
    status: int
    title: str
    text: str
    kind: str
    relevance: float | None
    depth: int
    parent: str | None
    language: str | None
    published: str | None
    description: str | None
    duplicate_of: str | None
    fetched_at: str
    author: str | None
    gone_at: str | None
    changed_at: str
    opt_outs: str | None


@dataclass(frozen=True)
class PageListing:
    """A page as a list shows it, without its text."""

    id: int
    url: str
    title: str
    relevance: float | None
    gone_at: str | None


class Placement(NamedTuple):
    """Where a page stands in the collection."""

    key: int
    response: int
    depth: int = 0
    parent: str | None = None
    fingerprint: int | None = None
    duplicate_of: int | None = None


class Item(NamedTuple):
    """As much of a page, post, form or record as a filter needs."""

    id: int
    url: str
    changed_at: str


class _HasItem(Protocol):
    @property
    def id(self) -> int: ...
    @property
    def url(self) -> str: ...
    @property
    def changed_at(self) -> str: ...


class PageFilter(NamedTuple):
    """What an export takes."""

    min_relevance: float | None = None
    unique: bool = False
    since: str = ""
    sites: frozenset[str] = frozenset()
    matches: Mapping[str, Container[int]] | None = None
    """For each kind of document, the ids that a query found."""
    opted_out: Container[str] = ()
    """The URLs whose publishers refuse the export's use."""

    def sql(self) -> tuple[str, tuple[Any, ...]]:
        """The conditions on `pages`. The rows that meet them must still pass `admits`."""
        clause = (
            "(? IS NULL OR pages.relevance >= ?) AND pages.changed_at >= ?"
            # A store that is kept in step must hear that the address of a moved page is dead.
            " AND (NOT ? OR pages.duplicate_of IS NULL OR (? != '' AND pages.gone_at IS NOT NULL))"
        )
        return clause, (self.min_relevance, self.min_relevance, self.since, self.unique, self.since)

    def admits(self, kind: str, item: _HasItem) -> bool:
        """Whether a `page`, `post`, `form` or `record` passes the filters that all kinds share."""
        return (
            item.changed_at >= self.since
            and (not self.sites or is_on_site(item.url, self.sites))
            and item.url not in self.opted_out
            and (self.matches is None or item.id in self.matches.get(kind, ()))
        )


class Pages(Repository):
    """The table of pages, and those that hold their bulky parts."""

    def put(self, content: PageContent, place: Placement, rating: Rating) -> None:
        """Store a page. One that is there already is replaced, and keeps its id."""
        values = asdict(content) | place._asdict() | {"relevance": rating.relevance}
        values["opt_outs"] = " ".join(content.opt_outs)
        earlier, since, *shown = self._db.execute(_EARLIER, (place.key,)).fetchone() or (None, None)
        is_unchanged = shown == [content.title, content.text, None]
        values |= {"id": earlier, "unchanged_since": since if is_unchanged else None}
        page = self._db.execute(_PUT, values).lastrowid or 0
        links = to_json([(link.url, link.text) for link in content.links])
        self._db.execute(
            "REPLACE INTO texts (page, text, outline) VALUES (?, ?, ?)",
            (page, _stored_text(content), to_json(content.outline)),
        )
        self._db.execute("REPLACE INTO links VALUES (?, ?)", (page, pack(links)))
        if rating.training_record is not None:
            self._db.execute("REPLACE INTO lessons VALUES (?, ?)", (page, rating.training_record))
        if earlier:
            self._hand_over_duplicates(page, place.fingerprint)
        if place.fingerprint is not None and place.duplicate_of is None:
            self._db.execute("REPLACE INTO fingerprints VALUES (?, ?)", (page, place.fingerprint))
            for dead in self._near(place.fingerprint, are_gone=True) if self._has_gone() else ():
                self._make_duplicate(dead, of=page)
        else:
            self._db.execute("DELETE FROM fingerprints WHERE page = ?", (page,))

    def set_text(self, page: int, content: PageContent, fingerprint: int | None) -> None:
        """Give a page the text of another reading, and judge anew whether it is a duplicate."""
        query = "UPDATE texts SET text = ?1, outline = ?2 WHERE page = ?3 AND unpack(text) != ?4"
        values = _stored_text(content), to_json(content.outline), page, content.text
        if not self._db.execute(query, values).rowcount:
            return
        self._db.execute(_TOUCH, (page,))
        self._db.execute("DELETE FROM lessons WHERE page = ?", (page,))
        self._hand_over_duplicates(page, fingerprint)
        self._db.execute("DELETE FROM fingerprints WHERE page = ?", (page,))
        key = number(self._db, "SELECT key FROM pages WHERE id = ?", page)
        original = self.near_duplicate(key, fingerprint)
        self._db.execute("UPDATE pages SET duplicate_of = ? WHERE id = ?", (original, page))
        if original is None and fingerprint is not None:
            self._db.execute("INSERT INTO fingerprints VALUES (?, ?)", (page, fingerprint))

    def _hand_over_duplicates(self, page: int, fingerprint: int | None) -> None:
        """When a page no longer has the text that others repeat, the first of them stands in."""
        heir = number(self._db, "SELECT min(id) FROM pages WHERE duplicate_of = ?", page)
        if not heir:
            return
        earlier = number(self._db, "SELECT bits FROM fingerprints WHERE page = ?", page)
        if fingerprint is None or not _are_near(earlier, fingerprint):
            self._db.execute("REPLACE INTO fingerprints VALUES (?, ?)", (heir, earlier))
            query = "UPDATE pages SET duplicate_of = nullif(?, id) WHERE duplicate_of = ?"
            self._db.execute(query, (heir, page))
            self._db.execute(_TOUCH, (heir,))

    def give_way(self, page: int) -> None:
        """A page is gone or erased, so a live one with its text becomes the original."""
        query = "SELECT min(id) FROM pages WHERE duplicate_of = ? AND gone_at IS NULL"
        if heir := number(self._db, query, page):
            query = "REPLACE INTO fingerprints SELECT ?, bits FROM fingerprints WHERE page = ?"
            self._db.execute(query, (heir, page))
            self._make_duplicate(page, of=heir)
            self._db.execute(_TOUCH, (heir,))

    def join_duplicates(self, after: int) -> None:
        """Look among all pages for the originals of those with a higher id."""
        query = "SELECT page, bits FROM fingerprints WHERE page > ? ORDER BY page"
        for page, bits in self._db.execute(query, (after,)).fetchall():
            if (first := min(self._near(bits), default=page)) < page:
                self._make_duplicate(page, of=first)

    def near_duplicate(self, key: int, fingerprint: int | None) -> int | None:
        """The id of the first live page, other than the one at `key`, with nearly this text."""
        near = set() if fingerprint is None else self._near(fingerprint)
        if near:
            near.discard(number(self._db, "SELECT id FROM pages WHERE key = ?", key))
        return min(near, default=None)

    def _near(self, fingerprint: int, are_gone: bool = False) -> set[int]:
        """The originals with nearly this text: those that are live, or those that are gone."""
        quarters = [(fingerprint >> shift) & 65535 for shift in (0, 16, 32, 48)]
        alike = self._db.execute(_ALIKE, quarters)
        near = {page for page, bits in alike if _are_near(bits, fingerprint)}
        query = "SELECT gone_at IS NOT NULL FROM pages WHERE id = ?"
        return {page for page in near if number(self._db, query, page) == are_gone}

    def _has_gone(self) -> bool:
        return bool(number(self._db, "SELECT 1 FROM pages WHERE gone_at IS NOT NULL"))

    def _make_duplicate(self, page: int, of: int) -> None:
        self._db.execute("DELETE FROM fingerprints WHERE page = ?", (page,))
        query = "UPDATE pages SET duplicate_of = nullif(?1, id) WHERE duplicate_of = ?2 OR id = ?2"
        self._db.execute(query, (of, page))

    def revise(self, ratings: Iterable[tuple[int, Rating]]) -> None:
        """Set the relevance of the pages at some keys, and any training records."""
        for key, rating in ratings:
            self._db.execute(
                "UPDATE pages SET relevance = ? WHERE key = ?", (rating.relevance, key)
            )
            if rating.training_record is not None:
                self._db.execute(
                    "REPLACE INTO lessons SELECT id, ? FROM pages WHERE key = ?",
                    (rating.training_record, key),
                )

    def add_opt_outs(self, key: int, uses: set[str]) -> None:
        query = "SELECT opt_outs FROM pages WHERE key = ? AND opt_outs IS NOT NULL"
        if uses and (row := self._db.execute(query, (key,)).fetchone()):
            joined = " ".join(sorted(uses.union(row[0].split())))
            self._db.execute("UPDATE pages SET opt_outs = ? WHERE key = ?", (joined, key))

    def opt_outs(self) -> Iterator[tuple[int, str, int, list[str] | None]]:
        """Each page's key, URL and response, and its opt-outs if they were recorded."""
        rows = self._db.execute("SELECT key, url, response, opt_outs FROM pages")
        for key, url, response, uses in rows:
            yield key, url, response, None if uses is None else uses.split()

    def urls_at(self, origin: str) -> list[str]:
        query = "SELECT url FROM pages WHERE instr(url, ?) = 1"
        return [url for (url,) in self._db.execute(query, (f"{origin}/",))]

    def stored(self, key: int) -> StoredPage | None:
        row = self._db.execute(f"{_STORED} WHERE key = ?", (key,)).fetchone()
        return StoredPage(*row) if row else None

    def stored_between(self, after: int, through: int) -> Iterator[StoredPage]:
        """The pages whose ids lie in that range, oldest first."""
        query = f"{_STORED} WHERE id > ? AND id <= ? ORDER BY id"
        return (StoredPage(*row) for row in self._db.execute(query, (after, through)))

    def by_key(self, key: int) -> PageRow | None:
        return next(self._rows("pages.key = ?", (key,)), None)

    def by_id(self, page: int) -> PageRow | None:
        return next(self._rows("pages.id = ?", (page,)), None)

    def outline(self, page: int) -> list[Heading]:
        """Its headings in order. A page that the first release stored has none."""
        row = self._db.execute("SELECT outline FROM texts WHERE page = ?", (page,)).fetchone()
        return msgspec.json.decode(row[0], type=list[Heading]) if row and row[0] else []

    def rows(self, wanted: PageFilter) -> Iterator[PageRow]:
        clause, values = wanted.sql()
        rows = self._rows(f"{clause} ORDER BY pages.id", values)
        return (row for row in rows if wanted.admits("page", row))

    def listing(
        self, best_first: bool, limit: int, offset: int, only_relevant: bool
    ) -> list[PageListing]:
        order = "relevance DESC, id" if best_first else "id DESC"
        query = "SELECT id, url, title, relevance, gone_at FROM pages"
        query += f" WHERE relevance >= {RELEVANT}" if only_relevant else ""
        query += f" ORDER BY {order} LIMIT ? OFFSET ?"
        return [PageListing(*row) for row in self._db.execute(query, (limit, offset))]

    def latest_urls(self, host: str) -> list[str]:
        query = "SELECT url FROM pages WHERE instr(url, ?) IN (5, 6) ORDER BY id DESC LIMIT ?"
        return [url for (url,) in self._db.execute(query, (f"://{host}/", _LATEST_URLS))]

    def changed_since(self, response: int) -> Iterator[PageRow]:
        return self._rows("pages.response > ? ORDER BY pages.response", (response,))

    def links(self, wanted: PageFilter) -> Iterator[tuple[str, str, str]]:
        """The source, target and text of each link."""
        clause, values = wanted.sql()
        query = "SELECT id, url, changed_at, unpack(links) FROM pages JOIN links ON page = id"
        for *page, links in self._db.execute(f"{query} WHERE {clause} ORDER BY id", values):
            source = Item(*page)
            for target, text in msgspec.json.decode(links) if wanted.admits("page", source) else ():
                yield source.url, target, text

    def best(self, count: int, run: int | None = None) -> list[tuple[float, str, str]]:
        """Relevance, title and URL of the most relevant pages, of one run or of all."""
        return self._db.execute(
            f"SELECT relevance, title, pages.url {_RELEVANT_IN_RUN} AND duplicate_of IS NULL"
            " ORDER BY relevance DESC LIMIT ?",
            (RELEVANT, run, run, count),
        ).fetchall()

    def count_relevant(self, run: int | None = None) -> int:
        return number(self._db, f"SELECT count(*) {_RELEVANT_IN_RUN}", RELEVANT, run, run)

    def count(self) -> int:
        return number(self._db, "SELECT count(*) FROM pages")

    def count_duplicates(self) -> int:
        return number(self._db, "SELECT count(duplicate_of) FROM pages")

    def count_changed_since(self, response: int) -> int:
        return number(self._db, "SELECT count(*) FROM pages WHERE response > ?", response)

    def last_id(self) -> int:
        return number(self._db, "SELECT max(id) FROM pages")

    def last_change(self) -> int:
        return number(self._db, "SELECT max(response) FROM pages")

    def _rows(self, clause: str, values: tuple[Any, ...]) -> Iterator[PageRow]:
        return map(PageRow._make, self._db.execute(f"{_ROW} WHERE {clause}", values))


def _stored_text(content: PageContent) -> str | bytes:
    """A forum's pages only repeat its posts. Other text is read too often to be worth packing."""
    return content.text if content.kind == "other" else pack(content.text)


def _are_near(one: int, other: int) -> bool:
    return ((one ^ other) % 2**64).bit_count() <= NEAR_BITS
