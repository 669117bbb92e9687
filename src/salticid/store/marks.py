"""The user's marks of pages as relevant or not.

They have a database of their own, so that `mark` never waits for a crawl's transaction.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from salticid.core.url import url_key

DATABASE = "marks.db"
# The row stays, with a new number, so that a running crawl hears of it.
_TAKEN_BACK = -1
_TABLE = """
CREATE TABLE IF NOT EXISTS marks (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    topic TEXT NOT NULL,
    url TEXT NOT NULL,
    relevant INTEGER NOT NULL,
    UNIQUE (topic, url)
)
"""


class Mark(NamedTuple):
    """The user's word on whether a page is relevant."""

    number: int
    key: int
    relevant: bool | None
    """None for a mark that was taken back."""


def copy_marks(source: Path, folder: Path) -> None:
    """Bring another collection's marks, for all its topics. Where both have one, ours stays."""
    if not (source / DATABASE).exists():
        return
    address = f"{(source / DATABASE).resolve().as_uri()}?mode=ro"
    with closing(sqlite3.connect(address, uri=True)) as db:
        rows = db.execute("SELECT topic, url, relevant FROM marks ORDER BY number").fetchall()
    with closing(sqlite3.connect(folder / DATABASE, timeout=30)) as db, db:
        db.execute(_TABLE)
        db.executemany("INSERT OR IGNORE INTO marks (topic, url, relevant) VALUES (?, ?, ?)", rows)


class Marks:
    """The marks that were made for one topic."""

    def __init__(self, folder: Path, topic: str) -> None:
        self._path = folder / DATABASE
        self._topic = topic

    def put(self, url: str, relevant: bool | None) -> None:
        with self._connection() as db:
            db.execute(
                "REPLACE INTO marks (topic, url, relevant) VALUES (?, ?, ?)",
                (self._topic, url, _TAKEN_BACK if relevant is None else relevant),
            )

    def since(self, number: int = 0) -> list[Mark]:
        if not self._path.exists():
            return []
        with self._connection() as db:
            rows = db.execute(
                "SELECT number, url, relevant FROM marks WHERE topic = ? AND number > ? ORDER BY 1",
                (self._topic, number),
            )
            return [
                Mark(number, url_key(url), None if relevant == _TAKEN_BACK else bool(relevant))
                for number, url, relevant in rows
            ]

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self._path, timeout=30, isolation_level=None)) as db:
            db.execute(_TABLE)
            yield db
