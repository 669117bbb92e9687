"""What the classes that read and write tables have in common."""

import sqlite3

import msgspec


class Repository:
    """The queries on one group of tables."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def number(db: sqlite3.Connection, query: str, *values: object) -> int:
    """The first column of the first row, or 0 if there is no row or it is NULL."""
    row = db.execute(query, values).fetchone()
    return (row and row[0]) or 0


def numbers(db: sqlite3.Connection, query: str, *values: object) -> list[int]:
    """The one column of a query."""
    return [value for (value,) in db.execute(query, values)]
