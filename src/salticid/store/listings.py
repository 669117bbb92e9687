"""Quick counts and lists, for browsing a collection."""

import sqlite3
from typing import NamedTuple


class Holdings(NamedTuple):
    topic: str | None = None
    has_relevance: bool = False
    pages: int = 0
    posts: int = 0
    databases: int = 0
    records: int = 0
    """Harvested through forms; a crawler's own rows are not counted."""


class ListedPage(NamedTuple):
    id: int
    url: str
    title: str
    relevance: float | None


def commands_run(db: sqlite3.Connection) -> list[str]:
    query = "SELECT command FROM runs GROUP BY command ORDER BY max(id) DESC"
    return [command for (command,) in db.execute(query)]


def pages(db: sqlite3.Connection, best_first: bool, limit: int, offset: int) -> list[ListedPage]:
    order = "relevance DESC, id" if best_first else "id DESC"
    query = f"SELECT id, url, title, relevance FROM pages ORDER BY {order} LIMIT ? OFFSET ?"
    return list(map(ListedPage._make, db.execute(query, (limit, offset))))
