"""The accounts of `serve`, with their passwords and sessions, and its settings: in accounts.db."""

import hashlib
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Semaphore
from typing import Any, NamedTuple

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from salticid.core.errors import UsageError
from salticid.store.history import DATABASE, SearchLog, accounts_db

SESSION_SECONDS = 30 * 86_400
SHORTEST_PASSWORD = 8
LONGEST_NAME = 60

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

_hasher = PasswordHasher()
# Each hash takes 64 MB, so only two are computed at once.
_hashing = Semaphore(2)


class Account(NamedTuple):
    """A registered user."""

    id: int
    name: str
    is_owner: bool


class Accounts:
    """One collection's accounts. Reading creates no file."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def register(self, name: str, password: str) -> Account:
        """Create an account. The first one is the owner's."""
        name = _clean_name(name)
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise UsageError(f"a name has 1 to {LONGEST_NAME} visible characters")
        password_hash = _new_hash(password)
        with self._db() as db:
            added = db.execute(
                "INSERT OR IGNORE INTO members (name, folded, is_owner, password_hash)"
                " VALUES (?, ?, NOT EXISTS (SELECT 1 FROM members), ?)",
                (name, name.casefold(), password_hash),
            ).rowcount
        if not added:
            raise UsageError(f"the name {name!r} is taken; choose another, or sign in")
        return self.named(name)

    def verify(self, name: str, password: str) -> Account | None:
        """The account, if the password is right."""
        row = self._row("SELECT id, password_hash FROM members WHERE folded = ?", name_key(name))
        if row is None:
            _hash(password)  # an unknown name takes as long as a wrong password
            return None
        account_id, password_hash = row
        try:
            with _hashing:
                _hasher.verify(password_hash, _normalised(password))
        except VerificationError:
            return None
        return self._find("id = ?", account_id)

    def named(self, name: str) -> Account:
        if account := self._find("folded = ?", name_key(name)):
            return account
        raise UsageError(f"{self._folder} has no account called {name!r}")

    def owner(self) -> Account | None:
        return self._find("is_owner")

    def set_password(self, account: Account, password: str) -> None:
        """Change the password, and end all of the account's sessions."""
        values = _new_hash(password), account.id
        with self._db() as db:
            db.execute("UPDATE members SET password_hash = ? WHERE id = ?", values)
            db.execute("DELETE FROM sessions WHERE member = ?", (account.id,))

    def remove(self, account: Account) -> None:
        """Delete the account with its profession, history and sessions."""
        if account.is_owner:
            raise UsageError("the owner's account cannot be deleted")
        with self._db() as db:
            log = SearchLog(db, account.id)
            log.forget()
            log.set_profession(None)
            db.execute("DELETE FROM sessions WHERE member = ?", (account.id,))
            db.execute("DELETE FROM members WHERE id = ?", (account.id,))

    def begin_session(self, account: Account) -> str:
        """Sign the account in, and return the session's token."""
        token, now = secrets.token_urlsafe(32), time.time()
        session = _digest(token), account.id, now + SESSION_SECONDS
        with self._db() as db:
            db.execute("DELETE FROM sessions WHERE expires <= ?", (now,))
            db.execute("INSERT INTO sessions VALUES (?, ?, ?)", session)
        return token

    def by_token(self, token: str) -> Account | None:
        session = "SELECT member FROM sessions WHERE digest = ? AND expires > ?"
        return self._find(f"id = ({session})", _digest(token), time.time())

    def end_session(self, token: str) -> None:
        with self._db() as db:
            db.execute("DELETE FROM sessions WHERE digest = ?", (_digest(token),))

    def is_registration_open(self) -> bool:
        return self.setting("registration") == "open"

    def set_registration_open(self, is_open: bool) -> None:
        self.set_setting("registration", "open" if is_open else "closed")

    def setting(self, name: str) -> str | None:
        row = self._row("SELECT value FROM settings WHERE name = ?", name)
        return row[0] if row else None

    def set_setting(self, name: str, value: str) -> None:
        with self._db() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, value))

    def _find(self, clause: str, *values: object) -> Account | None:
        row = self._row(f"SELECT id, name, is_owner FROM members WHERE {clause}", *values)
        return Account(row[0], row[1], bool(row[2])) if row else None

    def _row(self, query: str, *values: object) -> Any:
        if not (self._folder / DATABASE).exists():
            return None
        with self._db() as db:
            return db.execute(query, values).fetchone()

    @contextmanager
    def _db(self) -> Iterator[sqlite3.Connection]:
        with accounts_db(self._folder) as db:
            db.executescript(_TABLES)
            yield db


def name_key(name: str) -> str:
    """Two names with the same key are the same account's."""
    return _clean_name(name).casefold()


def _clean_name(name: str) -> str:
    return " ".join(_normalised(name).split())


def _normalised(text: str) -> str:
    """Keyboards differ in how they spell an accented letter."""
    return unicodedata.normalize("NFKC", text)


def _new_hash(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise UsageError(f"a password needs at least {SHORTEST_PASSWORD} characters")
    return _hash(password)


def _hash(password: str) -> str:
    with _hashing:
        return _hasher.hash(_normalised(password))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
