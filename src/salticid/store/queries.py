"""What many queries have in common."""

import sqlite3


def number(db: sqlite3.Connection, query: str, *values: object) -> int:
    """The first column of the first row, or 0 if there is no row or it is NULL."""
    row = db.execute(query, values).fetchone()
    return (row and row[0]) or 0


def numbers(db: sqlite3.Connection, query: str) -> list[int]:
    """The one column of a query."""
    return [value for (value,) in db.execute(query)]
