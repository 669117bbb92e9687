"""What has become of each page of each board and thread."""

import sqlite3
from typing import Literal, NamedTuple

import msgspec

from salticid.crawlers.forum.model import ForumRequest, Role

PageState = Literal["queued", "read", "walled", "failed", "gone", "useless"]
"""A walled page asks for a login. A useless one is not the forum's, or repeats another."""
_REQUEST = msgspec.msgpack.Decoder(ForumRequest)


class ForumPage(NamedTuple):
    """A row of `forum_pages`: one page of a board or thread."""

    request: ForumRequest
    url: str
    round: int
    state: PageState
    reason: str | None
    response: int | None


class ForumPages:
    """What has become of each page of each board and thread of one forum."""

    def __init__(self, db: sqlite3.Connection, forum: int) -> None:
        self._db = db
        self._forum = forum

    def get(self, role: Role, owner: int, number: int = 1) -> ForumPage | None:
        found = self._select("role = ? AND owner = ? AND number = ?", role, owner, number)
        return found[0] if found else None

    def of(self, request: ForumRequest) -> ForumPage | None:
        return self.get(*_page_key(request))

    def put(
        self,
        request: ForumRequest,
        url: str,
        round: int,
        state: PageState,
        reason: str | None = None,
    ) -> None:
        self._db.execute(
            "INSERT INTO forum_pages (forum, role, owner, number, url, round, lead, state, reason)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE"
            " SET (url, round, lead, state, reason)"
            " = (excluded.url, excluded.round, excluded.lead, excluded.state, excluded.reason)",
            (
                self._forum,
                *_page_key(request),
                url,
                round,
                msgspec.msgpack.encode(request),
                state,
                reason,
            ),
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

    def forget_after(self, request: ForumRequest, round: int) -> None:
        """Delete the pages that earlier rounds read after this one, which now ends the thread."""
        query = "DELETE FROM forum_pages WHERE role = ? AND owner = ? AND number > ? AND round < ?"
        self._db.execute(f"{query} AND state = 'read'", (*_page_key(request), round))

    def was_read_earlier(self, request: ForumRequest, key: int, round: int) -> bool:
        """Whether the URL with this key has served as an earlier page, as in a pager's loop."""
        query = (
            "SELECT 1 FROM forum_pages WHERE role = ? AND owner = ? AND number < ?"
            " AND key = ? AND round = ?"
        )
        return self._db.execute(query, (*_page_key(request), key, round)).fetchone() is not None

    def in_state(self, state: PageState) -> list[ForumPage]:
        """The pages in a state other than `read`."""
        return self._select("forum = ? AND state != 'read' AND state = ?", self._forum, state)

    def starting_points(self) -> list[ForumPage]:
        """The first pages of the lists that no other list names, or else of the only thread."""
        clause = "role = ? AND number = 1 AND owner IN (SELECT id FROM {} WHERE forum = ? AND {})"
        lists = self._select(clause.format("boards", "parent IS NULL"), "index", self._forum)
        useful = [page for page in lists if page.state != "useless"]
        return useful or self._select(clause.format("threads", "TRUE"), "thread", self._forum)

    def not_visited(self, round: int) -> list[ForumPage]:
        """The first pages of the threads that were read once, but not in this round."""
        clause = "forum = ? AND role = 'thread' AND number = 1 AND state = 'read' AND round < ?"
        return self._select(clause, self._forum, round)

    def has_read_thread(self, round: int) -> bool:
        clause = "forum = ? AND role = 'thread' AND state = 'read' AND round = ? LIMIT 1"
        return bool(self._select(clause, self._forum, round))

    def outdated(self, round: int, version: int, limit: int) -> list[ForumPage]:
        """The round's pages of another version: all with guessed dates, and `limit` more."""
        clause = (
            "forum = ? AND round = ? AND state IN ('read', 'failed')"
            " AND edition != ? AND guessed = ? ORDER BY response LIMIT ?"
        )
        return [
            *self._select(clause, self._forum, round, version, True, -1),
            *self._select(clause, self._forum, round, version, False, limit),
        ]

    def _select(self, clause: str, *values: object) -> list[ForumPage]:
        query = f"SELECT lead, url, round, state, reason, response FROM forum_pages WHERE {clause}"
        rows = self._db.execute(query, values)
        return [ForumPage(_REQUEST.decode(request), *rest) for request, *rest in rows]


def response_at(db: sqlite3.Connection, key: int) -> int | None:
    """The latest response from a URL, by its stored page if it has one."""
    for query in (
        "SELECT response FROM pages JOIN urls USING (key) WHERE key = ?"
        " AND command = 'forum' AND state = 'fetched'",
        "SELECT id FROM responses WHERE key = ? ORDER BY id DESC LIMIT 1",
    ):
        if row := db.execute(query, (key,)).fetchone():
            return int(row[0])
    return None


def fetched_at(db: sqlite3.Connection, response: int) -> str:
    query = "SELECT fetched_at FROM responses WHERE id = ?"
    return str(db.execute(query, (response,)).fetchone()[0])


def _page_key(request: ForumRequest) -> tuple[Role, int, int]:
    return request.role, request.owner, request.number
