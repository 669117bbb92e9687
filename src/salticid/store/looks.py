"""What each watched query had matched at the last look. It is history, so it is in accounts.db."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from salticid.store.accounts import accounts

_TABLES = """
CREATE TABLE IF NOT EXISTS looks (query TEXT PRIMARY KEY, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sightings (
    query TEXT NOT NULL,
    document INTEGER NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (query, document)
) WITHOUT ROWID;
"""


class Look(NamedTuple):
    at: str | None
    first_seen: dict[int, str]
    """By each document's number."""


def last_look(folder: Path, query: str) -> Look:
    with accounts(folder) as db:
        db.executescript(_TABLES)
        at = db.execute("SELECT max(at) FROM looks WHERE query = ?", (query,)).fetchone()[0]
        rows = db.execute("SELECT document, at FROM sightings WHERE query = ?", (query,))
        return Look(at, dict(rows))


def note_look(folder: Path, query: str, documents: Iterable[int], at: str) -> None:
    with accounts(folder) as db:
        db.executescript(_TABLES)
        db.execute("REPLACE INTO looks VALUES (?, ?)", (query, at))
        rows = ((query, document, at) for document in documents)
        db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", rows)
