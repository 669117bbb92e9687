"""The rows of `export records`: harvested through a form, or yielded by a crawler."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from salticid.core.crawl import FetchedPage
from salticid.core.url import web_url
from salticid.store.pages import Item
from salticid.store.repository import Repository, number, to_json

_ROW = "SELECT query, fields, id, form, page_url, url, text, fetched_at, changed_at FROM records"
_PUT = """
INSERT INTO records (form, query, page_url, fetched_at, key, link, url, text, fields, change)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE SET (fetched_at, url, text, fields, change)
    = (excluded.fetched_at, excluded.url, excluded.text, excluded.fields, excluded.change)
"""
_KEYS_OF_LINK = "SELECT key FROM records WHERE link = ?"
_ALIKE_CHECKED = 20
_NEXT_CHANGE = "(SELECT coalesce(max(change), 0) + 1 FROM records)"
_NO_FORM = 0


class Record(msgspec.Struct):
    """One item's values, with the address of its own page if it has one."""

    url: str | None
    text: str
    fields: dict[str, Any]


class RecordRow(NamedTuple):
    query: dict[str, str]
    fields: dict[str, Any]
    id: int
    form: int
    page_url: str
    url: str | None
    text: str
    fetched_at: str
    changed_at: str

    @property
    def item(self) -> Item:
        return Item(self.id, self.url or self.page_url, self.changed_at)


class Origin(NamedTuple):
    """The result page that shows a record."""

    form: int
    query: dict[str, str]
    page_url: str
    fetched_at: str


class Records(Repository):
    """The table of records."""

    def add(self, record: Record, key: int, link: int | None, origin: Origin) -> int:
        where = origin.form, to_json(origin.query), origin.page_url, origin.fetched_at
        cursor = self._db.execute(
            "INSERT INTO records (form, query, page_url, fetched_at, key, link, url, text, fields,"
            f" change) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {_NEXT_CHANGE})",
            (*where, key, link, record.url, record.text, to_json(record.fields)),
        )
        return cursor.lastrowid or 0

    def renew(self, row: int, record: Record, key: int, fetched_at: str) -> None:
        self._db.execute(
            "UPDATE records SET key = ?, text = ?, fields = ?, fetched_at = ?,"
            f" change = {_NEXT_CHANGE} WHERE id = ?",
            (key, record.text, to_json(record.fields), fetched_at, row),
        )

    def by_key(self, key: int) -> RecordRow | None:
        return next(self._rows("key = ?", key), None)

    def by_link(self, link: int) -> list[RecordRow]:
        return list(self._rows("link = ? LIMIT ?", link, _ALIKE_CHECKED))

    def fields(self, row: int) -> dict[str, str]:
        return next(self._rows("id = ?", row)).fields

    def of_form(self, form: int, limit: int = -1, offset: int = 0) -> Iterator[RecordRow]:
        """In the order in which they were found."""
        return self._rows("form = ? ORDER BY id LIMIT ? OFFSET ?", form, limit, offset)

    def of_crawlers(self) -> Iterator[tuple[str, RecordRow]]:
        """The rows that crawlers yielded, in that order, each with its crawler's name."""
        return ((row.query["crawler"], row) for row in self.of_form(_NO_FORM))

    def count(self) -> int:
        """How many were harvested through forms."""
        return number(self._db, "SELECT count(*) FROM records WHERE form > ?", _NO_FORM)

    def count_of_crawlers(self) -> int:
        """How many users' crawlers have yielded."""
        return number(self._db, "SELECT count(*) FROM records WHERE form = ?", _NO_FORM)

    def _rows(self, clause: str, *values: Any) -> Iterator[RecordRow]:
        for query, fields, *rest in self._db.execute(f"{_ROW} WHERE {clause}", values):
            yield RecordRow(msgspec.json.decode(query), msgspec.json.decode(fields), *rest)


class CrawlerRows:
    """One crawler's rows. They belong to no form, and `query` holds the crawler's name."""

    def __init__(self, db: sqlite3.Connection, crawler: str) -> None:
        self._db = db
        self._crawler = crawler
        self._query = to_json({"crawler": crawler})
        # Counted here, so that a deleted row's number is not used again while the index is open.
        self._change = number(db, "SELECT max(change) FROM records")
        self._has_any = bool(number(db, "SELECT 1 FROM records WHERE form = ?", _NO_FORM))

    def replace(self, page: FetchedPage, records: Sequence[Record], moved: Iterable[int]) -> None:
        """Store a page's rows in place of those that it gave before, so that none is doubled.

        `moved` has the keys of the URLs that redirect to the page, where it may have been.
        """
        if not (records or self._has_any):
            return
        self._has_any = True
        link = _key(self._crawler, page.candidate.key)
        links = [link, *(_key(self._crawler, key) for key in moved)]
        earlier = {key for each in links for (key,) in self._db.execute(_KEYS_OF_LINK, (each,))}
        for position, record in enumerate(records):
            key = _key(link, position)
            earlier.discard(key)
            self._change += 1
            where = _NO_FORM, self._query, page.content.url, page.fetched_at
            values = record.url and web_url(page.content.url, record.url), record.text
            self._db.execute(
                _PUT, (*where, key, link, *values, to_json(record.fields), self._change)
            )
        self._db.executemany("DELETE FROM records WHERE key = ?", [(key,) for key in earlier])


def record_of_row(row: dict[Any, Any]) -> Record:
    """Raises TypeError if a value has no form in JSON."""
    fields = msgspec.json.decode(msgspec.json.encode(row))
    text = "\n".join(as_text(value) for value in fields.values() if value is not None)
    url = fields.get("url")
    return Record(url if isinstance(url, str) else None, text, fields)


def as_text(value: Any) -> str:
    """A field's value, as a person reads it."""
    return value if isinstance(value, str) else to_json(value)


def _key(owner: object, part: int) -> int:
    return xxh3_64_intdigest(f"{owner} {part}".encode()) >> 1
