"""Search history: each user's profession, queries, clicks and cached hits, and watched queries.

These have a database of their own, `accounts.db`, which can be deleted without harm to the
collection. In its tables a user is a `reader`, a click an `opening`, and a hit list an `answer`.
"""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from salticid.core.errors import SalticidError
from salticid.core.text import timestamp

DATABASE = "accounts.db"
LOCAL_USER = 0
"""The user who needs no account. Any other user's number is an account's id."""

_CACHED_HIT_LISTS = 100
_TABLES = """
CREATE TABLE IF NOT EXISTS professions (reader INTEGER PRIMARY KEY, profession TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS searches (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader INTEGER NOT NULL,
    query TEXT NOT NULL,
    times INTEGER NOT NULL,
    hits INTEGER NOT NULL,
    searched_at TEXT NOT NULL,
    UNIQUE (reader, query)
);
CREATE INDEX IF NOT EXISTS searches_by_age ON searches (reader, id);
CREATE TABLE IF NOT EXISTS openings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    reader INTEGER NOT NULL,
    query TEXT NOT NULL,
    document INTEGER NOT NULL,
    UNIQUE (reader, query, document)
);
CREATE TABLE IF NOT EXISTS answers (
    id INTEGER PRIMARY KEY,
    reader INTEGER NOT NULL,
    query TEXT NOT NULL,
    conditions TEXT NOT NULL,  -- a digest of all else that the answer depends on
    answer BLOB NOT NULL,
    UNIQUE (reader, query, conditions)
);
"""
# The first release kept spellings apart that differ only in case.
_MERGE_SPELLINGS = """
UPDATE searches SET times = merged.times
FROM (
    SELECT max(id) AS id, sum(times) AS times FROM searches GROUP BY reader, folded(query)
) AS merged WHERE searches.id = merged.id;
DELETE FROM searches WHERE id NOT IN (SELECT max(id) FROM searches GROUP BY reader, folded(query));
DELETE FROM answers;
"""
# Comparing lengths first spares most calls of a Python function.
_OF_QUERY = "reader = ?1 AND length(query) = length(?2) AND folded(query) = folded(?2)"
_WATCH_TABLES = """
CREATE TABLE IF NOT EXISTS looks (query TEXT PRIMARY KEY, at TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS sightings (
    query TEXT NOT NULL,
    document INTEGER NOT NULL,
    at TEXT NOT NULL,
    PRIMARY KEY (query, document)
) WITHOUT ROWID;
"""


@dataclass(frozen=True)
class PastSearch:
    """A distinct query in a user's history."""

    query: str
    times: int
    hits: int
    searched_at: str


@contextmanager
def accounts_db(folder: Path) -> Iterator[sqlite3.Connection]:
    """A connection that commits when the block ends well. The file is made if it is missing."""
    path = folder / DATABASE
    try:
        # Only its owner may read it.
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        with closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            # Every search writes here, so a commit makes few syncs and creates no file.
            db.execute("PRAGMA journal_mode = TRUNCATE")
            db.execute("PRAGMA synchronous = NORMAL")
            db.create_function("folded", 1, str.lower, deterministic=True)
            if db.execute("PRAGMA user_version").fetchone()[0] < 2 and os.access(path, os.W_OK):
                script = f"{_TABLES} {_MERGE_SPELLINGS} PRAGMA user_version = 2;"
                db.executescript(f"BEGIN IMMEDIATE; {script} COMMIT;")
            yield db
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SalticidError(
            f"cannot use {path}: {cause}; if it is damaged, delete it "
            "(only accounts and search history are lost)"
        ) from error


class SearchLog:
    """One user's rows in accounts.db."""

    def __init__(self, db: sqlite3.Connection, user: int) -> None:
        self._db = db
        self._user = user

    def profession(self) -> str | None:
        row = self._execute("SELECT profession FROM professions WHERE reader = ?").fetchone()
        return row[0] if row else None

    def set_profession(self, profession: str | None) -> None:
        self._execute("DELETE FROM professions WHERE reader = ?")
        if profession:
            self._execute("INSERT INTO professions VALUES (?, ?)", profession)

    def add_search(self, query: str, hits: int) -> None:
        """It takes the place of the same query in another case."""
        earlier = self._execute(f"DELETE FROM searches WHERE {_OF_QUERY} RETURNING times", query)
        times = 1 + sum(count for (count,) in earlier)
        sql = (
            "INSERT INTO searches (reader, query, times, hits, searched_at) VALUES (?, ?, ?, ?, ?)"
        )
        self._execute(sql, query, times, hits, timestamp())

    def has_search(self, query: str) -> bool:
        return bool(self._execute(f"SELECT 1 FROM searches WHERE {_OF_QUERY}", query).fetchone())

    def searches(self, limit: int | None = None) -> list[PastSearch]:
        """The user's queries, the newest first."""
        select = "SELECT query, times, hits, searched_at FROM searches WHERE reader = ?"
        rows = self._execute(f"{select} ORDER BY id DESC LIMIT ?", -1 if limit is None else limit)
        return [PastSearch(*row) for row in rows]

    def add_click(self, query: str, document: int) -> None:
        sql = "REPLACE INTO openings (reader, query, document) VALUES (?, ?, ?)"
        self._execute(sql, query, document)

    def clicks(self, limit: int) -> list[tuple[str, int]]:
        """The query and document of each click, the newest first."""
        sql = "SELECT query, document FROM openings WHERE reader = ? ORDER BY id DESC LIMIT ?"
        return self._execute(sql, limit).fetchall()

    def cached_hits(self, query: str, key: str = "") -> bytes | None:
        """The query's latest hit list whose key starts so."""
        sql = "SELECT answer FROM answers WHERE reader = ? AND query = ? AND conditions GLOB ?"
        row = self._execute(f"{sql} ORDER BY id DESC", query, f"{key}*").fetchone()
        return row[0] if row else None

    def cache_hits(self, query: str, key: str, hits: bytes) -> None:
        sql = "REPLACE INTO answers (reader, query, conditions, answer) VALUES (?, ?, ?, ?)"
        self._execute(sql, query, key, hits)
        oldest = "SELECT id FROM answers WHERE reader = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
        self._execute(f"DELETE FROM answers WHERE id IN ({oldest})", _CACHED_HIT_LISTS)

    def forget(self, query: str | None = None) -> int:
        """Delete one query or all, with their cached hits and clicks. Returns how many went."""
        rows = f"WHERE (reader = ?1 AND ?2 IS NULL) OR (?2 IS NOT NULL AND {_OF_QUERY})"
        self._execute(f"DELETE FROM answers {rows}", query)
        self._execute(f"DELETE FROM openings {rows}", query)
        return self._execute(f"DELETE FROM searches {rows}", query).rowcount

    def _execute(self, sql: str, *values: object) -> sqlite3.Cursor:
        """Run a statement whose first parameter is the user."""
        return self._db.execute(sql, (self._user, *values))


class WatchState(NamedTuple):
    """When a watched query was last checked, and what it had matched by then."""

    at: str | None
    first_seen: dict[int, str]
    """When each match was first seen, by its document's number."""


def watch_state(folder: Path, query: str) -> WatchState:
    if not os.access(folder / DATABASE, os.R_OK):
        return WatchState(None, {})
    with accounts_db(folder) as db:
        if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'looks'").fetchone():
            return WatchState(None, {})
        at = db.execute("SELECT max(at) FROM looks WHERE query = ?", (query,)).fetchone()[0]
        rows = db.execute("SELECT document, at FROM sightings WHERE query = ?", (query,))
        return WatchState(at, dict(rows))


def save_watch_state(folder: Path, query: str, documents: Iterable[int], at: str) -> None:
    with accounts_db(folder) as db:
        db.executescript(_WATCH_TABLES)
        db.execute("REPLACE INTO looks VALUES (?, ?)", (query, at))
        rows = ((query, document, at) for document in documents)
        db.executemany("INSERT OR IGNORE INTO sightings VALUES (?, ?, ?)", rows)
