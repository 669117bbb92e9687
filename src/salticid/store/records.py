"""The records that were drawn out of databases, and the answers that brought them."""

import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

import msgspec

from salticid.crawlers.databases.results.model import Query, Record

_ROW = "SELECT query, fields, id, form, page_url, url, text, fetched_at FROM records"
_ALIKE_CHECKED = 20
_NEXT_CHANGE = "(SELECT coalesce(max(change), 0) + 1 FROM records)"


class RecordRow(NamedTuple):
    query: Query
    fields: dict[str, str]
    id: int
    form: int
    page_url: str
    url: str | None
    text: str
    fetched_at: str


class Origin(NamedTuple):
    """The result page that shows a record."""

    form: int
    query: Query
    page_url: str
    fetched_at: str


class Records:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, record: Record, key: int, link: int | None, origin: Origin) -> int:
        where = origin.form, _json(origin.query), origin.page_url, origin.fetched_at
        cursor = self._db.execute(
            "INSERT INTO records (form, query, page_url, fetched_at, key, link, url, text, fields,"
            f" change) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, {_NEXT_CHANGE})",
            (*where, key, link, record.url, record.text, _json(record.fields)),
        )
        return cursor.lastrowid or 0

    def renew(self, number: int, record: Record, key: int, fetched_at: str) -> None:
        self._db.execute(
            "UPDATE records SET key = ?, text = ?, fields = ?, fetched_at = ?,"
            f" change = {_NEXT_CHANGE} WHERE id = ?",
            (key, record.text, _json(record.fields), fetched_at, number),
        )

    def by_key(self, key: int) -> RecordRow | None:
        return next(self._rows("key = ?", key), None)

    def by_link(self, link: int) -> list[RecordRow]:
        return list(self._rows("link = ? LIMIT ?", link, _ALIKE_CHECKED))

    def fields(self, number: int) -> dict[str, str]:
        return next(self._rows("id = ?", number)).fields

    def of_form(self, form: int, limit: int = -1, offset: int = 0) -> Iterator[RecordRow]:
        """In the order in which they were found."""
        return self._rows("form = ? ORDER BY id LIMIT ? OFFSET ?", form, limit, offset)

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM records").fetchone()[0])

    def _rows(self, clause: str, *values: Any) -> Iterator[RecordRow]:
        for query, fields, *rest in self._db.execute(f"{_ROW} WHERE {clause}", values):
            yield RecordRow(msgspec.json.decode(query), msgspec.json.decode(fields), *rest)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
