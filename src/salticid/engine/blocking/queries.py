"""What a run needs from the collection when it meets a wall."""

import sqlite3

from salticid.core.blocking import FORBIDDEN, LOGIN

_PAGES_RECALLED = 5_000


def refused_urls(db: sqlite3.Connection, command: str) -> list[tuple[int, str]]:
    """The key and URL of each that a login may open."""
    return db.execute(
        "SELECT key, url FROM urls WHERE state != 'queued' AND state = 'failed'"
        " AND reason IN (?, ?) AND +command = ? AND source != 'query'",
        (LOGIN, FORBIDDEN, command),
    ).fetchall()


def stored_urls(db: sqlite3.Connection, host: str) -> list[str]:
    """Those of a host's latest pages."""
    query = "SELECT url FROM pages WHERE instr(url, ?) IN (5, 6) ORDER BY id DESC LIMIT ?"
    return [url for (url,) in db.execute(query, (f"://{host}/", _PAGES_RECALLED))]


def unmark_gone(db: sqlite3.Connection, key: int, run: int | None) -> None:
    """The page was marked gone in that run for a redirect, which then led to a wall."""
    query = "DELETE FROM changes WHERE key = ? AND run = ? AND kind = 'gone'"
    if db.execute(query, (key, run)).rowcount:
        db.execute("UPDATE pages SET gone_at = NULL WHERE key = ?", (key,))
