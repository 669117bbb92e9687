"""The forums of a collection, their boards and threads, and the state of each page."""

import sqlite3
from dataclasses import dataclass

import msgspec

from salticid.crawlers.forum.model import Activity, Role
from salticid.crawlers.forum.site import Site

_TABLES = {"index": "boards", "thread": "threads"}
_NO_KEY = ""
_ACTIVITY = msgspec.json.Decoder(Activity | None)


@dataclass
class StoredBoard:
    """A row of `boards`. The entry is a board too, the only one without a name."""

    id: int
    key: str
    url: str
    name: str | None
    path: list[str]
    parent: int | None
    activity: Activity | None


@dataclass
class StoredThread:
    """A row of `threads`. `listed` is the last round in which a list named it."""

    id: int
    key: str
    url: str
    title: str
    board: int | None
    activity: Activity | None
    listed: int


def add_forum(db: sqlite3.Connection, url: str, title: str) -> int:
    query = "INSERT INTO forums (url, title, site) VALUES (?, ?, '')"
    return db.execute(query, (url, title)).lastrowid or 0


def entry_urls(db: sqlite3.Connection) -> list[str]:
    return [url for (url,) in db.execute("SELECT url FROM forums")]


def saved_sites(db: sqlite3.Connection) -> dict[int, str]:
    """The JSON of each forum's ForumSite."""
    return dict(db.execute("SELECT id, site FROM forums ORDER BY id"))


class ForumRepository:
    """The boards and threads of one forum."""

    def __init__(self, db: sqlite3.Connection, forum: int, site: Site) -> None:
        self._db = db
        self._forum = forum
        self._site = site

    def save_site(self) -> None:
        query = "UPDATE forums SET site = ? WHERE id = ?"
        self._db.execute(query, (_json(self._site), self._forum))

    def board(self, board: int | None) -> StoredBoard | None:
        return self._board("id = ?", board)

    def board_at(self, url: str) -> StoredBoard | None:
        return self._board("forum = ? AND key = ?", self._forum, self._site.key("index", url))

    def boards_named(self, name: str) -> list[StoredBoard]:
        """The boards of this name that have been read."""
        query = (
            "SELECT id FROM boards WHERE forum = ? AND name = ? AND EXISTS (SELECT 1 FROM"
            " forum_pages WHERE role = 'index' AND owner = id AND number = 1 AND state = 'read')"
        )
        ids = self._db.execute(query, (self._forum, name)).fetchall()
        return [board for (each,) in ids if (board := self.board(each))]

    def get_or_add_board(
        self, url: str, name: str | None = None, parent: StoredBoard | None = None
    ) -> StoredBoard:
        if known := self.board_at(url):
            return known
        key, url = self._site.key("index", url), self._site.shown(url)
        path = [*parent.path, parent.name] if parent and parent.name else []
        row = (self._forum, key, url, name, _json(path), parent and parent.id)
        query = "INSERT INTO boards (forum, key, url, name, path, parent) VALUES (?, ?, ?, ?, ?, ?)"
        board = self._db.execute(query, row).lastrowid or 0
        return StoredBoard(board, key, url, name, path, parent.id if parent else None, None)

    def save_board(self, board: StoredBoard) -> None:
        self._db.execute(
            "UPDATE boards SET key = ?, url = ?, name = ?, path = ?, mark = ? WHERE id = ?",
            (board.key, board.url, board.name, _json(board.path), _json(board.activity), board.id),
        )

    def replace_board(self, old: StoredBoard, new: StoredBoard) -> None:
        """Move all that `old` holds to `new`, which is the same board at a new URL."""
        self._db.execute("UPDATE threads SET board = ? WHERE board = ?", (new.id, old.id))
        self._db.execute("UPDATE boards SET parent = ? WHERE parent = ?", (new.id, old.id))
        self._db.execute("DELETE FROM boards WHERE id = ?", (old.id,))
        self._db.execute("DELETE FROM forum_pages WHERE role = 'index' AND owner = ?", (old.id,))

    def has_sub_boards(self, board: int) -> bool:
        query = "SELECT 1 FROM boards WHERE parent = ?"
        return self._db.execute(query, (board,)).fetchone() is not None

    def thread(self, thread: int) -> StoredThread | None:
        return self._thread("id = ?", thread)

    def thread_at(self, url: str) -> StoredThread | None:
        return self._thread("forum = ? AND key = ?", self._forum, self._site.key("thread", url))

    def get_or_add_thread(self, url: str, title: str) -> StoredThread:
        if known := self.thread_at(url):
            return known
        key, url = self._site.key("thread", url), self._site.shown(url)
        query = "INSERT INTO threads (forum, key, url, title, listed) VALUES (?, ?, ?, ?, 0)"
        thread = self._db.execute(query, (self._forum, key, url, title)).lastrowid or 0
        return StoredThread(thread, key, url, title, None, None, 0)

    def save_thread(self, thread: StoredThread) -> None:
        values = (thread.key, thread.url, thread.title, thread.board, _json(thread.activity))
        self._db.execute(
            "UPDATE threads SET (key, url, title, board, mark, listed) = (?, ?, ?, ?, ?, ?)"
            " WHERE id = ?",
            (*values, thread.listed, thread.id),
        )

    def drop_thread(self, thread: int) -> None:
        """Delete a thread that has no posts."""
        self._db.execute("DELETE FROM threads WHERE id = ?", (thread,))
        self._db.execute("DELETE FROM forum_pages WHERE role = 'thread' AND owner = ?", (thread,))

    def distinct_urls(self, role: Role, limit: int) -> list[str]:
        """The URLs of the latest boards or threads that were read and are no duplicates."""
        query = (
            f"SELECT place.url FROM {_TABLES[role]} AS place JOIN forum_pages"
            " ON role = ? AND owner = place.id AND number = 1 AND state = 'read'"
            " WHERE place.forum = ? ORDER BY place.id DESC LIMIT ?"
        )
        return [url for (url,) in self._db.execute(query, (role, self._forum, limit))]

    def rekey(self, role: Role) -> list[int]:
        """Compute all keys again, and return the ids that have become duplicates.

        Of several with one key, one that was read or listed keeps it.
        """
        table = _TABLES[role]
        query = (
            f"SELECT place.url, id FROM {table} AS place LEFT JOIN forum_pages"
            " ON role = ? AND owner = id AND number = 1 WHERE place.forum = ?"
            " ORDER BY state IS NOT 'read', coalesce(mark, 'null') = 'null', id"
        )
        owners: dict[str, int] = {}
        duplicates = []
        for url, place in self._db.execute(query, (role, self._forum)).fetchall():
            if owners.setdefault(self._site.key(role, url), place) != place:
                duplicates.append(place)
        keys = [*owners.items(), *((_NO_KEY, duplicate) for duplicate in duplicates)]
        self._db.executemany(f"UPDATE {table} SET key = ? WHERE id = ?", keys)
        return duplicates

    def _board(self, clause: str, *values: object) -> StoredBoard | None:
        query = f"SELECT id, key, url, name, path, parent, mark FROM boards WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        board, key, url, name, path, parent, activity = row
        return StoredBoard(
            board,
            key,
            url,
            name,
            msgspec.json.decode(path),
            parent,
            _ACTIVITY.decode(activity or "null"),
        )

    def _thread(self, clause: str, *values: object) -> StoredThread | None:
        query = f"SELECT id, key, url, title, board, mark, listed FROM threads WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        thread, key, url, title, board, activity, listed = row
        return StoredThread(
            thread, key, url, title, board, _ACTIVITY.decode(activity or "null"), listed
        )


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
