"""Bringing a collection of an older format up to date.

A migration states its own SQL and calls none of the code that makes today's tables, since that
code will change again.
"""

import sqlite3

_TO_FORMAT_2 = """
-- URLs and hosts


-- Responses and changes


-- Pages
ALTER TABLE texts ADD COLUMN outline TEXT;


-- Topics


-- Forums


-- Records and forms


-- Runs

"""

_MIGRATIONS = {2: _TO_FORMAT_2}


def migrate(db: sqlite3.Connection) -> None:
    """Take each step in one transaction, so that a kill leaves one format or the next."""
    (found,) = db.execute("PRAGMA user_version").fetchone()
    for version, script in _MIGRATIONS.items():
        if version > found:
            db.executescript(f"BEGIN; {script} PRAGMA user_version = {version}; COMMIT;")
