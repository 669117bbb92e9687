"""The forums of a collection, with their boards and threads."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass

import msgspec

from salticid.crawlers.forum.model import Mark, Role

_TABLES = {"index": "boards", "thread": "threads"}
_NO_KEY = ""
_MARK = msgspec.json.Decoder(Mark | None)


@dataclass
class Board:
    id: int
    key: str
    url: str
    name: str | None
    path: list[str]
    parent: int | None
    mark: Mark | None


@dataclass
class Thread:
    id: int
    key: str
    url: str
    title: str
    board: int | None
    mark: Mark | None
    listed: int


def add_forum(db: sqlite3.Connection, url: str, title: str) -> int:
    query = "INSERT INTO forums (url, title, site) VALUES (?, ?, '')"
    return db.execute(query, (url, title)).lastrowid or 0


def entry_urls(db: sqlite3.Connection) -> list[str]:
    return [url for (url,) in db.execute("SELECT url FROM forums")]


def saved_sites(db: sqlite3.Connection) -> dict[int, str]:
    """The JSON of what was learned of each forum."""
    return dict(db.execute("SELECT id, site FROM forums ORDER BY id"))


class Places:
    """The boards and threads of one forum."""

    def __init__(self, db: sqlite3.Connection, forum: int) -> None:
        self._db = db
        self._forum = forum

    def save_site(self, site: object) -> None:
        self._db.execute("UPDATE forums SET site = ? WHERE id = ?", (_json(site), self._forum))

    def board(self, board: int | None) -> Board | None:
        return self._board("id = ?", board)

    def board_at(self, key: str) -> Board | None:
        return self._board("forum = ? AND key = ?", self._forum, key)

    def boards_named(self, name: str) -> list[Board]:
        """Of those that have been read."""
        query = (
            "SELECT id FROM boards WHERE forum = ? AND name = ? AND EXISTS (SELECT 1 FROM"
            " forum_pages WHERE role = 'index' AND owner = id AND number = 1 AND state = 'read')"
        )
        ids = self._db.execute(query, (self._forum, name)).fetchall()
        return [board for (each,) in ids if (board := self.board(each))]

    def add_board(self, key: str, url: str, name: str | None, parent: Board | None) -> Board:
        path = [*parent.path, parent.name] if parent and parent.name else []
        row = (self._forum, key, url, name, _json(path), parent and parent.id)
        query = "INSERT INTO boards (forum, key, url, name, path, parent) VALUES (?, ?, ?, ?, ?, ?)"
        board = self._db.execute(query, row).lastrowid or 0
        return Board(board, key, url, name, path, parent.id if parent else None, None)

    def save_board(self, board: Board) -> None:
        self._db.execute(
            "UPDATE boards SET key = ?, url = ?, name = ?, path = ?, mark = ? WHERE id = ?",
            (board.key, board.url, board.name, _json(board.path), _json(board.mark), board.id),
        )

    def hand_over(self, old: Board, new: Board) -> None:
        """A board has a new URL, and was taken for a new board."""
        self._db.execute("UPDATE threads SET board = ? WHERE board = ?", (new.id, old.id))
        self._db.execute("UPDATE boards SET parent = ? WHERE parent = ?", (new.id, old.id))
        self._db.execute("DELETE FROM boards WHERE id = ?", (old.id,))
        self._db.execute("DELETE FROM forum_pages WHERE role = 'index' AND owner = ?", (old.id,))

    def has_sub_boards(self, board: int) -> bool:
        query = "SELECT 1 FROM boards WHERE parent = ?"
        return self._db.execute(query, (board,)).fetchone() is not None

    def thread(self, thread: int) -> Thread | None:
        return self._thread("id = ?", thread)

    def thread_at(self, key: str) -> Thread | None:
        return self._thread("forum = ? AND key = ?", self._forum, key)

    def add_thread(self, key: str, url: str, title: str) -> Thread:
        query = "INSERT INTO threads (forum, key, url, title, listed) VALUES (?, ?, ?, ?, 0)"
        thread = self._db.execute(query, (self._forum, key, url, title)).lastrowid or 0
        return Thread(thread, key, url, title, None, None, 0)

    def save_thread(self, thread: Thread) -> None:
        values = (thread.key, thread.url, thread.title, thread.board, _json(thread.mark))
        self._db.execute(
            "UPDATE threads SET (key, url, title, board, mark, listed) = (?, ?, ?, ?, ?, ?)"
            " WHERE id = ?",
            (*values, thread.listed, thread.id),
        )

    def drop_thread(self, thread: int) -> None:
        """For one that has no posts."""
        self._db.execute("DELETE FROM threads WHERE id = ?", (thread,))
        self._db.execute("DELETE FROM forum_pages WHERE role = 'thread' AND owner = ?", (thread,))

    def distinct_urls(self, role: Role, most: int) -> list[str]:
        """Of the latest boards or threads that were read, and found to be no other's twin."""
        query = (
            f"SELECT place.url FROM {_TABLES[role]} AS place JOIN forum_pages"
            " ON role = ? AND owner = place.id AND number = 1 AND state = 'read'"
            " WHERE place.forum = ? ORDER BY place.id DESC LIMIT ?"
        )
        return [url for (url,) in self._db.execute(query, (role, self._forum, most))]

    def rekey(self, role: Role, key_of: Callable[[Role, str], str]) -> list[int]:
        """Of those that now share a key, one that was read or listed keeps it. Returns the rest."""
        table = _TABLES[role]
        query = (
            f"SELECT place.url, id FROM {table} AS place LEFT JOIN forum_pages"
            " ON role = ? AND owner = id AND number = 1 WHERE place.forum = ?"
            " ORDER BY state IS NOT 'read', coalesce(mark, 'null') = 'null', id"
        )
        keepers: dict[str, int] = {}
        twins = []
        for url, place in self._db.execute(query, (role, self._forum)).fetchall():
            if keepers.setdefault(key_of(role, url), place) != place:
                twins.append(place)
        keys = [*keepers.items(), *((_NO_KEY, twin) for twin in twins)]
        self._db.executemany(f"UPDATE {table} SET key = ? WHERE id = ?", keys)
        return twins

    def _board(self, clause: str, *values: object) -> Board | None:
        query = f"SELECT id, key, url, name, path, parent, mark FROM boards WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        board, key, url, name, path, parent, mark = row
        return Board(board, key, url, name, msgspec.json.decode(path), parent, _mark(mark))

    def _thread(self, clause: str, *values: object) -> Thread | None:
        query = f"SELECT id, key, url, title, board, mark, listed FROM threads WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        thread, key, url, title, board, mark, listed = row
        return Thread(thread, key, url, title, board, _mark(mark), listed)


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _mark(text: str | None) -> Mark | None:
    mark: Mark | None = _MARK.decode(text) if text else None
    return mark
