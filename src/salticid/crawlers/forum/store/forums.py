"""The forums of a collection, their boards and threads, and the state of each page."""

import sqlite3
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from salticid.crawlers.forum.model import Activity, ForumRequest, Role
from salticid.crawlers.forum.site import ForumSite
from salticid.store.repository import number, to_json

_TABLES = {"index": "boards", "thread": "threads"}
_NO_KEY = ""
_MARK = "coalesce(mark, 'null')"
ACTIVITY = msgspec.json.Decoder(Activity | None)

PageState = Literal["queued", "read", "walled", "failed", "gone", "useless"]
"""A walled page asks for a login. A useless one is not the forum's, or repeats another."""
_REQUEST = msgspec.msgpack.Decoder(ForumRequest)


class StoredBoard(Struct):
    """A row of `boards`. The entry is a board too, the only one without a name."""

    id: int
    key: str
    url: str
    name: str | None
    path: list[str]
    parent: int | None
    activity: Activity | None

    @property
    def full_path(self) -> list[str]:
        return [*self.path, self.name] if self.name else []


class StoredThread(Struct):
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


def saved_sites(db: sqlite3.Connection) -> dict[int, ForumSite]:
    rows = db.execute("SELECT id, site FROM forums ORDER BY id")
    return {forum: msgspec.json.decode(site, type=ForumSite) for forum, site in rows}


class _ForumTables:
    """Queries that concern one forum."""

    def __init__(self, db: sqlite3.Connection, forum: int, site: ForumSite) -> None:
        self._db = db
        self._forum = forum
        self._site = site


class ForumRepository(_ForumTables):
    """The boards and threads of one forum."""

    def save_site(self) -> None:
        query = "UPDATE forums SET site = ? WHERE id = ?"
        self._db.execute(query, (to_json(self._site), self._forum))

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
        key, url = self._site.key("index", url), self._site.public_url(url)
        path = [*parent.path, parent.name] if parent and parent.name else []
        row = (self._forum, key, url, name, to_json(path), parent and parent.id)
        query = "INSERT INTO boards (forum, key, url, name, path, parent) VALUES (?, ?, ?, ?, ?, ?)"
        board = self._db.execute(query, row).lastrowid or 0
        return StoredBoard(board, key, url, name, path, parent.id if parent else None, None)

    def save_board(self, board: StoredBoard) -> None:
        query = "UPDATE boards SET key = ?, url = ?, name = ?, path = ?, mark = ? WHERE id = ?"
        values = board.key, board.url, board.name, to_json(board.path), to_json(board.activity)
        self._db.execute(query, (*values, board.id))

    def replace_board(self, old: StoredBoard, new: StoredBoard) -> None:
        """Move all that `old` holds to `new`, which is the same board at a new URL."""
        self._db.execute("UPDATE threads SET board = ? WHERE board = ?", (new.id, old.id))
        self._db.execute("UPDATE boards SET parent = ? WHERE parent = ?", (new.id, old.id))
        self.drop("index", old.id)

    def has_sub_boards(self, board: int) -> bool:
        return bool(number(self._db, "SELECT 1 FROM boards WHERE parent = ?", board))

    def count_threads(self, board: int) -> int:
        """Those of its sub-boards count too."""
        boards = "SELECT id FROM boards WHERE id = ?1 OR parent = ?1"
        return number(self._db, f"SELECT count(*) FROM threads WHERE board IN ({boards})", board)

    def thread(self, thread: int) -> StoredThread | None:
        return self._thread("id = ?", thread)

    def thread_at(self, url: str) -> StoredThread | None:
        return self._thread("forum = ? AND key = ?", self._forum, self._site.key("thread", url))

    def get_or_add_thread(self, url: str, title: str) -> StoredThread:
        if known := self.thread_at(url):
            return known
        key, url = self._site.key("thread", url), self._site.public_url(url)
        query = "INSERT INTO threads (forum, key, url, title, listed) VALUES (?, ?, ?, ?, 0)"
        thread = self._db.execute(query, (self._forum, key, url, title)).lastrowid or 0
        return StoredThread(thread, key, url, title, None, None, 0)

    def save_thread(self, thread: StoredThread) -> None:
        values = (thread.key, thread.url, thread.title, thread.board, to_json(thread.activity))
        self._db.execute(
            "UPDATE threads SET (key, url, title, board, mark, listed) = (?, ?, ?, ?, ?, ?)"
            " WHERE id = ?",
            (*values, thread.listed, thread.id),
        )

    def drop(self, role: Role, owner: int) -> None:
        """Delete a board that has no threads, or a thread that has no posts."""
        self._db.execute(f"DELETE FROM {_TABLES[role]} WHERE id = ?", (owner,))
        self._db.execute("DELETE FROM forum_pages WHERE role = ? AND owner = ?", (role, owner))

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
            f" ORDER BY state IS NOT 'read', {_MARK} = 'null', id"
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
        query = f"SELECT id, key, url, name, path, parent, {_MARK} FROM boards WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        board, key, url, name, path, parent, activity = row
        path = msgspec.json.decode(path)
        return StoredBoard(board, key, url, name, path, parent, ACTIVITY.decode(activity))

    def _thread(self, clause: str, *values: object) -> StoredThread | None:
        query = f"SELECT id, key, url, title, board, {_MARK}, listed FROM threads WHERE {clause}"
        row = self._db.execute(f"{query} ORDER BY id", values).fetchone()
        if row is None:
            return None
        thread, key, url, title, board, activity, listed = row
        return StoredThread(thread, key, url, title, board, ACTIVITY.decode(activity), listed)


_POSTS_ON_PAGE = (
    "(SELECT count(*) FROM posts WHERE thread = owner AND page = forum_pages.number"
    " AND NOT is_comment)"
)
_FULL_PAGE = f"""
SELECT min({_POSTS_ON_PAGE}) FROM forum_pages WHERE role = 'thread' AND number = 1 AND owner IN (
    SELECT owner FROM forum_pages WHERE forum = ? AND role = 'thread' AND number = 2
    AND state = 'read')"""
# The two lowest bits of an edition are those of `ForumSite.version`.
_OUTDATED = f"""state IN ('read', 'failed') AND (edition >> 2 != ?3 >> 2
    OR role = 'index' AND edition & 2 != ?3 & 2
    OR role = 'thread' AND edition & 1 != ?3 & 1 AND {_POSTS_ON_PAGE} >= ?4)"""


class ForumPage(NamedTuple):
    """A row of `forum_pages`: one page of a board or thread."""

    request: ForumRequest
    url: str
    round: int
    state: PageState
    reason: str | None
    response: int | None


class ForumPages(_ForumTables):
    """What has become of each page of each board and thread of one forum."""

    def get(self, role: Role, owner: int, number: int = 1) -> ForumPage | None:
        found = self._select("role = ? AND owner = ? AND number = ?", role, owner, number)
        return found[0] if found else None

    def of(self, request: ForumRequest) -> ForumPage | None:
        return self.get(*_page_key(request))

    def put(
        self, request: ForumRequest, url: str, state: PageState, reason: str | None = None
    ) -> None:
        values = url, self._site.round, msgspec.msgpack.encode(request), state, reason
        self._db.execute(
            "INSERT INTO forum_pages (forum, role, owner, number, url, round, lead, state, reason)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET (url, round, lead, state, reason)"
            " = (excluded.url, excluded.round, excluded.lead, excluded.state, excluded.reason)",
            (self._forum, *_page_key(request), *values),
        )

    def record_reading(
        self, request: ForumRequest, response: int, version: int, guessed: bool
    ) -> None:
        self._db.execute(
            "UPDATE forum_pages SET response = ?1, edition = ?2, guessed = ?3,"
            " key = (SELECT key FROM responses WHERE id = ?1)"
            " WHERE role = ?4 AND owner = ?5 AND number = ?6",
            (response, version, guessed, *_page_key(request)),
        )

    def last_of_thread(self, thread: int) -> ForumPage | None:
        """The last page that has been read."""
        clause = "role = 'thread' AND owner = ? AND state = 'read' ORDER BY number DESC LIMIT 1"
        return next(iter(self._select(clause, thread)), None)

    def forget_after(self, request: ForumRequest) -> None:
        """Delete the pages that earlier rounds read after this one, which now ends the thread."""
        query = "DELETE FROM forum_pages WHERE role = ? AND owner = ? AND number > ? AND round < ?"
        self._db.execute(f"{query} AND state = 'read'", (*_page_key(request), self._site.round))

    def was_read_earlier(self, request: ForumRequest, key: int) -> bool:
        """Whether the URL with this key has served as an earlier page, as in a pager's loop."""
        query = (
            "SELECT 1 FROM forum_pages WHERE role = ? AND owner = ? AND number < ?"
            " AND key = ? AND round = ?"
        )
        return bool(number(self._db, query, *_page_key(request), key, self._site.round))

    def in_state(self, state: PageState) -> list[ForumPage]:
        """The pages in a state other than `read`."""
        return self._select("forum = ? AND state != 'read' AND state = ?", self._forum, state)

    def read_in_part(self) -> list[ForumPage]:
        return self._select("forum = ? AND state = 'read' AND reason IS NOT NULL", self._forum)

    def before_last(self, role: Role, owner: int) -> list[ForumPage]:
        """The pages of a board or thread that this round has read, except its last."""
        clause = "role = ? AND owner = ? AND round = ? AND state = 'read' ORDER BY number"
        return self._select(clause, role, owner, self._site.round)[:-1]

    def starting_points(self) -> list[ForumPage]:
        """The first pages of the lists that no other list names, or else of the only thread."""
        clause = "role = ? AND number = 1 AND owner IN (SELECT id FROM {} WHERE forum = ? AND {})"
        lists = self._select(clause.format("boards", "parent IS NULL"), "index", self._forum)
        useful = [page for page in lists if page.state != "useless"]
        return useful or self._select(clause.format("threads", "TRUE"), "thread", self._forum)

    def not_visited(self) -> list[ForumPage]:
        """The first pages of the threads that were read once, but not in this round."""
        clause = "forum = ? AND role = 'thread' AND number = 1 AND state = 'read' AND round < ?"
        return self._select(clause, self._forum, self._site.round)

    def has_read_thread(self) -> bool:
        clause = "forum = ? AND role = 'thread' AND state = 'read' AND round = ? LIMIT 1"
        return bool(self._select(clause, self._forum, self._site.round))

    def outdated(self, version: int, limit: int) -> list[ForumPage]:
        """The round's pages that this version may read better: all with guessed dates, and
        `limit` more. A first paging style matters only to pages of its role that may be full."""
        fewest = 0 if self._site.selection.has_days else number(self._db, _FULL_PAGE, self._forum)
        clause = f"forum = ?1 AND round = ?2 AND {_OUTDATED} AND guessed = ?5"
        clause += " ORDER BY response LIMIT ?6"
        values = self._forum, self._site.round, version, fewest // 2
        return [
            *self._select(clause, *values, True, -1),
            *self._select(clause, *values, False, limit),
        ]

    def _select(self, clause: str, *values: object) -> list[ForumPage]:
        query = f"SELECT lead, url, round, state, reason, response FROM forum_pages WHERE {clause}"
        rows = self._db.execute(query, values)
        return [ForumPage(_REQUEST.decode(request), *rest) for request, *rest in rows]


def response_at(db: sqlite3.Connection, key: int) -> int:
    """The latest response from a URL, by its stored page if it has one. 0 if there is none."""
    of_page = (
        "SELECT response FROM pages JOIN urls USING (key) WHERE key = ?"
        " AND command = 'forum' AND state = 'fetched'"
    )
    latest = "SELECT id FROM responses WHERE key = ? ORDER BY id DESC LIMIT 1"
    return number(db, of_page, key) or number(db, latest, key)


def fetched_at(db: sqlite3.Connection, response: int) -> str:
    query = "SELECT fetched_at FROM responses WHERE id = ?"
    return str(db.execute(query, (response,)).fetchone()[0])


def _page_key(request: ForumRequest) -> tuple[Role, int, int]:
    return request.role, request.owner, request.number
