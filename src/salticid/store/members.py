"""The accounts of `serve`, their sessions and its settings, kept in `accounts.db`."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from salticid.store.accounts import Log, accounts

_TABLES = """
CREATE TABLE IF NOT EXISTS members (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- never reused, so no account inherits a history
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    is_owner INTEGER NOT NULL,
    password_hash TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS sessions (
    digest TEXT PRIMARY KEY,  -- of the token, so that a copy of this file signs nobody in
    member INTEGER NOT NULL,
    expires REAL NOT NULL  -- Unix time
);
CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
"""


class Member(NamedTuple):
    id: int
    name: str
    is_owner: bool


@contextmanager
def members(folder: Path) -> Iterator["Members"]:
    with accounts(folder) as db:
        db.executescript(_TABLES)
        yield Members(db)


class Members:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, name: str, password_hash: str) -> Member | None:
        """None if the name is taken. The first member is the owner."""
        self._db.execute(
            "INSERT OR IGNORE INTO members (name, folded, is_owner, password_hash)"
            " VALUES (?, ?, NOT EXISTS (SELECT 1 FROM members), ?)",
            (name, name.casefold(), password_hash),
        )
        is_added = self._db.execute("SELECT changes()").fetchone()[0]
        return self.named(name) if is_added else None

    def named(self, name: str) -> Member | None:
        return self._find("folded = ?", name.casefold())

    def owner(self) -> Member | None:
        return self._find("is_owner")

    def remove(self, member: int) -> None:
        """With all that is known of them."""
        log = Log(self._db, member)
        log.forget()
        log.set_profession(None)
        self._db.execute("DELETE FROM sessions WHERE member = ?", (member,))
        self._db.execute("DELETE FROM members WHERE id = ?", (member,))

    def password_hash(self, name: str) -> str | None:
        query = "SELECT password_hash FROM members WHERE folded = ?"
        row = self._db.execute(query, (name.casefold(),)).fetchone()
        return row[0] if row else None

    def set_password_hash(self, member: int, password_hash: str) -> None:
        """It ends all their sessions."""
        query = "UPDATE members SET password_hash = ? WHERE id = ?"
        self._db.execute(query, (password_hash, member))
        self._db.execute("DELETE FROM sessions WHERE member = ?", (member,))

    def begin_session(self, digest: str, member: int, now: float, seconds: float) -> None:
        self._db.execute("DELETE FROM sessions WHERE expires <= ?", (now,))
        self._db.execute("INSERT INTO sessions VALUES (?, ?, ?)", (digest, member, now + seconds))

    def in_session(self, digest: str, now: float) -> Member | None:
        session = "SELECT member FROM sessions WHERE digest = ? AND expires > ?"
        return self._find(f"id = ({session})", digest, now)

    def end_session(self, digest: str) -> None:
        self._db.execute("DELETE FROM sessions WHERE digest = ?", (digest,))

    def setting(self, name: str) -> str | None:
        row = self._db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def set_setting(self, name: str, value: str) -> None:
        self._db.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _find(self, clause: str, *values: object) -> Member | None:
        query = f"SELECT id, name, is_owner FROM members WHERE {clause}"
        row = self._db.execute(query, values).fetchone()
        return Member(row[0], row[1], bool(row[2])) if row else None
