"""The rows of `export records`: harvested through a form, or yielded by a crawler."""

import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import msgspec
from xxhash import xxh3_64_intdigest

from salticid.core.crawl import FetchedPage
from salticid.core.text import timestamp
from salticid.core.url import web_url
from salticid.store.pages import Item
from salticid.store.record_changes import RecordChanges
from salticid.store.repository import Repository, number, numbers, to_json

_ROW = """
SELECT query, fields, normalized, id, form, page_url, url, text, fetched_at, changed_at, gone_at
FROM records
"""
_PUT = """
INSERT INTO records (form, query, page_url, fetched_at, key, link, url, text, fields, normalized,
    change)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (key) DO UPDATE
SET (page_url, fetched_at, url, text, fields, normalized, change, gone_at) = (
    excluded.page_url, excluded.fetched_at, excluded.url, excluded.text, excluded.fields,
    excluded.normalized, excluded.change, NULL)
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
    normalized: dict[str, Any] = {}
    """Some of the fields as numbers and ISO dates."""


class RecordRow(NamedTuple):
    query: dict[str, str]
    fields: dict[str, Any]
    normalized: dict[str, Any]
    id: int
    form: int
    page_url: str
    url: str | None
    text: str
    fetched_at: str
    changed_at: str
    gone_at: str | None

    @property
    def item(self) -> Item:
        return Item(self.id, self.url or self.page_url, self.changed_at)


class Origin(NamedTuple):
    """The result page that shows a record."""

    form: int
    query: dict[str, str]
    page_url: str
    fetched_at: str


class RecordTable(msgspec.Struct):
    """Some rows of one table, with all its columns."""

    columns: list[str]
    rows: list[RecordRow]
    count: int


class Records(Repository):
    """The table of records."""

    def add(self, record: Record, key: int, link: int | None, origin: Origin) -> int:
        where = origin.form, to_json(origin.query), origin.page_url, origin.fetched_at
        cursor = self._db.execute(
            "INSERT INTO records (form, query, page_url, fetched_at, key, link, url, text, fields,"
            f" normalized, change) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, {_NEXT_CHANGE})",
            (*where, key, link, record.url, *_values(record)),
        )
        return cursor.lastrowid or 0

    def renew(self, row: int, record: Record, key: int, fetched_at: str) -> None:
        self._db.execute(
            "UPDATE records SET key = ?, text = ?, fields = ?, normalized = ?, fetched_at = ?,"
            f" gone_at = NULL, change = {_NEXT_CHANGE} WHERE id = ?",
            (key, *_values(record), fetched_at, row),
        )

    def set_fields(self, row: int, fields: dict[str, Any], normalized: dict[str, Any]) -> None:
        query = (
            f"UPDATE records SET fields = ?, normalized = ?, change = {_NEXT_CHANGE} WHERE id = ?"
        )
        self._db.execute(query, (to_json(fields), to_json(normalized), row))

    def harvested_after(self, row: int, limit: int) -> list[RecordRow]:
        return list(self._rows("id > ? AND +form > ? ORDER BY id LIMIT ?", row, _NO_FORM, limit))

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

    def table(
        self, source: int | str, order: str | None, descending: bool, limit: int, offset: int
    ) -> RecordTable:
        """The records of a form's id or a crawler's name, ordered by a field's value."""
        where, value = "form = ?1", source
        if isinstance(source, str):
            where, value = f"form = {_NO_FORM} AND query = ?1", to_json({"crawler": source})
        names = f"SELECT each.key FROM records, json_each(fields) AS each WHERE {where}"
        columns = list(dict.fromkeys(name for (name,) in self._db.execute(names, (value,))))
        cell = "(SELECT value FROM json_each(records.{}) AS each WHERE each.key = ?2)"
        key = f"coalesce({cell.format('normalized')}, {cell.format('fields')}) COLLATE NOCASE"
        direction = "DESC" if descending else "ASC"
        clause = f"{where} ORDER BY {key} {direction} NULLS LAST, id LIMIT ?3 OFFSET ?4"
        rows = list(self._rows(clause, value, order, limit, offset))
        count = number(self._db, f"SELECT count(*) FROM records WHERE {where}", value)
        return RecordTable(columns, rows, count)

    def crawlers(self) -> dict[str, int]:
        """How many rows each crawler has."""
        name = "json_extract(query, '$.crawler')"
        query = f"SELECT {name}, count(*) FROM records WHERE form = {_NO_FORM} GROUP BY query"
        return dict(self._db.execute(query))

    def gone(self) -> list[int]:
        return numbers(self._db, "SELECT id FROM records WHERE gone_at IS NOT NULL")

    def count(self) -> int:
        """How many were harvested through forms."""
        return number(self._db, "SELECT count(*) FROM records WHERE form > ?", _NO_FORM)

    def count_of_crawlers(self) -> int:
        """How many rows `table` and users' crawlers hold, without those that are gone."""
        query = "SELECT count(*) FROM records WHERE form = ? AND gone_at IS NULL"
        return number(self._db, query, _NO_FORM)

    def _rows(self, clause: str, *values: Any) -> Iterator[RecordRow]:
        decode = msgspec.json.decode
        for query, fields, normal, *rest in self._db.execute(f"{_ROW} WHERE {clause}", values):
            yield RecordRow(decode(query), decode(fields), decode(normal), *rest)


class CrawlerRows:
    """One crawler's rows. They belong to no form, and `query` holds the crawler's name.

    In a refresh, `run` is its number: what differs is noted, and no row is deleted.
    """

    def __init__(self, db: sqlite3.Connection, crawler: str, run: int | None = None) -> None:
        self._db = db
        self._crawler = crawler
        self._query = to_json({"crawler": crawler})
        self._records = Records(db)
        self._changes = None if run is None else RecordChanges(db, run)
        # Counted here, so that a deleted row's number is not used again while the index is open.
        self.last_change = number(db, "SELECT max(change) FROM records")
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
        seen: Counter[str | None] = Counter()
        for record in records:
            record.url = record.url and web_url(page.content.url, record.url)
            # A row with an address stays the same row when others are put before it.
            seen[record.url] += 1
            keys = [_key(f"{each} {record.url}", seen[record.url]) for each in links]
            old = next((key for key in keys if key in earlier), keys[0])
            earlier.discard(old)
            if old != keys[0]:
                query = "UPDATE records SET key = ?, link = ? WHERE key = ?"
                self._db.execute(query, (keys[0], link, old))
            self._put(keys[0], link, record, page.content.url, page.fetched_at, self._changes)
        self._drop(earlier)

    def page_is_gone(self, key: int) -> None:
        rows = self._db.execute(_KEYS_OF_LINK, (_key(self._crawler, key),)).fetchall()
        self._drop(key for (key,) in rows)

    def get(self, item: int) -> RecordRow | None:
        return self._records.by_key(_key(f"{self._crawler} item", item))

    def put(self, item: int, record: Record, page_url: str, fetched_at: str, is_news: bool) -> None:
        """Store the row of an item that may be shown on any page, under a number of its own."""
        key = _key(f"{self._crawler} item", item)
        self._put(key, None, record, page_url, fetched_at, self._changes if is_news else None)

    def item_is_gone(self, item: int) -> None:
        self._drop([_key(f"{self._crawler} item", item)])

    def unseen_are_gone(self, since_change: int, is_meant: Callable[[str], bool]) -> None:
        """Mark the rows that were not stored again since then, if their page's URL is meant."""
        query = "SELECT key, page_url FROM records WHERE form = ? AND query = ? AND change <= ?"
        rows = self._db.execute(query, (_NO_FORM, self._query, since_change))
        self._drop([key for key, page_url in rows if is_meant(page_url)])

    def page_urls(self) -> Iterator[str]:
        """Where the rows that are not gone were read."""
        query = "SELECT page_url FROM records WHERE form = ? AND query = ? AND gone_at IS NULL"
        return (url for (url,) in self._db.execute(query, (_NO_FORM, self._query)))

    def _put(
        self,
        key: int,
        link: int | None,
        record: Record,
        page_url: str,
        fetched_at: str,
        changes: RecordChanges | None,
    ) -> None:
        before = self._records.by_key(key) if changes else None
        self.last_change += 1
        where = _NO_FORM, self._query, page_url, fetched_at
        self._db.execute(_PUT, (*where, key, link, record.url, *_values(record), self.last_change))
        if changes and before and not before.gone_at:
            changes.compare(before.id, before.fields, record.fields)
        elif changes:
            changes.note(number(self._db, "SELECT id FROM records WHERE key = ?", key), "new")

    def _drop(self, keys: Iterable[int]) -> None:
        for key in keys:
            if self._changes is None:
                self._db.execute("DELETE FROM records WHERE key = ?", (key,))
            elif (row := self._records.by_key(key)) and not row.gone_at:
                self.last_change += 1
                query = "UPDATE records SET gone_at = ?, change = ? WHERE id = ?"
                self._db.execute(query, (timestamp(), self.last_change, row.id))
                self._changes.note(row.id, "gone")


def record_of_row(row: dict[Any, Any]) -> Record:
    """Raises TypeError if a value has no form in JSON."""
    fields = msgspec.json.decode(msgspec.json.encode(row))
    text = "\n".join(as_text(value) for value in fields.values() if value is not None)
    url = fields.get("url")
    return Record(url if isinstance(url, str) else None, text, fields)


def as_text(value: Any) -> str:
    """A field's value, as a person reads it."""
    return value if isinstance(value, str) else to_json(value)


def _values(record: Record) -> tuple[str, str, str]:
    return record.text, to_json(record.fields), to_json(record.normalized)


def _key(owner: object, part: int) -> int:
    return xxh3_64_intdigest(f"{owner} {part}".encode()) >> 1
