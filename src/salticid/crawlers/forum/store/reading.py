"""Reading stored forums: their boards, threads, posts and attachments."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse
from typing import Any, NamedTuple, TypedDict, cast

import msgspec

from salticid.store.repository import Repository, number, numbers

# A link that was taken for a board or a thread stays in its table, so that it is not tried again.
_IS_BOARD = (
    "name IS NOT NULL AND (EXISTS (SELECT 1 FROM forum_pages WHERE role = 'index'"
    " AND owner = boards.id AND number = 1 AND state = 'read')"
    " OR EXISTS (SELECT 1 FROM threads WHERE board = boards.id))"
)
_HAS_POSTS = "EXISTS (SELECT 1 FROM posts WHERE thread = threads.id)"
_HAS_LIVE_POSTS = "EXISTS (SELECT 1 FROM posts WHERE thread = threads.id AND gone_at IS NULL)"
_IS_REPOST = "EXISTS (SELECT 1 FROM posts AS old WHERE digest = posts.digest AND id < posts.id)"
_RELEVANCE = (
    "(SELECT max(relevance) FROM forum_pages JOIN pages USING (key)"
    " WHERE role = 'thread' AND owner = threads.id)"
)
_THREADS = f"""
SELECT threads.id, threads.forum, threads.url, title, board, name, path,
    (SELECT count(*) FROM posts WHERE thread = threads.id),
    (SELECT author FROM posts WHERE thread = threads.id ORDER BY position LIMIT 1),
    (SELECT date FROM posts WHERE thread = threads.id ORDER BY position DESC LIMIT 1),
    {_RELEVANCE} AS relevance
FROM threads LEFT JOIN boards ON boards.id = board WHERE {_HAS_POSTS}
"""


class ForumRow(TypedDict):
    """A forum. The counts of threads and posts leave out what is gone."""

    id: int
    url: str
    title: str
    boards: int
    threads: int
    posts: int
    gone_posts: int


@dataclass(frozen=True)
class BoardRow:
    """A board, with the number of its threads."""

    id: int
    url: str
    name: str
    path: list[str]
    """Outermost first, and ending with its own name."""
    threads: int


class ThreadRow(NamedTuple):
    """A thread, with its board, its first author and its last date."""

    id: int
    forum: int
    url: str
    title: str
    board_id: int | None
    board: str | None
    board_path: list[str]
    posts: int
    author: str | None
    last_date: str | None
    relevance: float | None


class PostRow(NamedTuple):
    """A stored post."""

    id: int
    thread: int
    url: str
    position: int
    author: str | None
    author_id: str | None
    author_url: str | None
    date: str | None
    date_text: str | None
    text: str
    html: str
    reply_to: int | None
    parent: int | None
    fetched_at: str
    changed_at: str
    gone_at: str | None
    accepted: bool
    quotes: list[dict[str, Any]]
    links: list[str]
    attachments: list[str]

    @property
    def markdown(self) -> str:
        """The body, with its quotes where they stood."""
        from salticid.crawlers.forum.post_body import markdown_of

        return markdown_of(self.html, self.url)


class Member(NamedTuple):
    """An author, with the id and the link of their profile if the site shows them."""

    name: str
    id: str | None
    url: str | None


class ForumParts(NamedTuple):
    """The ids of the pages that `forum` read, and of the posts that open a thread."""

    pages: set[int]
    opening_posts: set[int]


class ForumReader(Repository):
    """Queries for exports and browsing. A `limit` of -1 means no limit."""

    def forums(self) -> list[ForumRow]:
        posts = "FROM posts JOIN threads ON threads.id = thread WHERE forum = forums.id"
        query = f"""
            SELECT id, url, title,
                (SELECT count(*) FROM boards WHERE forum = forums.id AND {_IS_BOARD}),
                (SELECT count(*) FROM threads WHERE forum = forums.id AND {_HAS_LIVE_POSTS}),
                (SELECT count(*) - count(gone_at) {posts}), (SELECT count(gone_at) {posts})
            FROM forums ORDER BY id"""
        names, rows = ForumRow.__annotations__, self._db.execute(query)
        return [cast(ForumRow, dict(zip(names, row, strict=True))) for row in rows]

    def boards(self, forum: int) -> list[BoardRow]:
        """In the order in which they were found."""
        threads = f"SELECT count(*) FROM threads WHERE board = boards.id AND {_HAS_POSTS}"
        query = f"SELECT id, url, name, path, ({threads}) FROM boards WHERE forum = ?"
        rows = self._db.execute(f"{query} AND {_IS_BOARD} ORDER BY id", (forum,))
        return [
            BoardRow(board, url, name, _path(path, name), count)
            for board, url, name, path, count in rows
        ]

    def threads(
        self,
        forum: int | None = None,
        board: int | None = None,
        min_relevance: float | None = None,
        limit: int = -1,
        offset: int = 0,
    ) -> Iterator[ThreadRow]:
        """In the order in which the forum listed them."""
        tests = {"threads.forum = ?": forum, "board = ?": board, "relevance >= ?": min_relevance}
        given = {test: value for test, value in tests.items() if value is not None}
        clause = "".join(f" AND {test}" for test in given)
        query = f"{_THREADS}{clause} ORDER BY threads.id LIMIT ? OFFSET ?"
        return map(_thread, self._db.execute(query, (*given.values(), limit, offset)))

    def thread(self, thread: int) -> ThreadRow | None:
        row = self._db.execute(f"{_THREADS} AND threads.id = ?", (thread,)).fetchone()
        return _thread(row) if row else None

    def posts(
        self, thread: int, limit: int = -1, offset: int = 0, unique: bool = False
    ) -> Iterator[PostRow]:
        """In order, with those that are gone. `unique` leaves out what its author said before."""
        clause = f" AND NOT {_IS_REPOST}" if unique else ""
        columns = ", ".join(PostRow._fields).replace("html", "unpack(html)")
        query = (
            f"SELECT {columns} FROM posts WHERE thread = ?{clause}"
            " ORDER BY position LIMIT ? OFFSET ?"
        )
        rows = self._db.execute(query, (thread, limit, offset))
        for *plain, accepted, quotes, links, files in rows:
            lists = map(msgspec.json.decode, (quotes, links, files))
            yield PostRow._make([*plain, bool(accepted), *lists])

    def parts(self) -> ForumParts:
        pages = "SELECT pages.id FROM urls JOIN pages USING (key) WHERE command = 'forum'"
        openings = "SELECT id FROM posts WHERE position = 1 AND NOT is_comment"
        return ForumParts(set(numbers(self._db, pages)), set(numbers(self._db, openings)))

    def members(self) -> list[Member]:
        query = "SELECT DISTINCT author, author_id, author_url FROM posts WHERE author NOTNULL"
        return list(map(Member._make, self._db.execute(query)))

    def count_posts(self) -> int:
        return number(self._db, "SELECT count(*) FROM posts")

    def locate_post(self, post: int) -> tuple[int, int] | None:
        """A post's thread, and how many posts come before it there."""
        place: tuple[int, int] | None = self._db.execute(
            "SELECT thread, (SELECT count(*) FROM posts AS earlier"
            " WHERE earlier.thread = posts.thread AND earlier.position < posts.position)"
            " FROM posts WHERE id = ?",
            (post,),
        ).fetchone()
        return place

    def attachment_path(self, url: str) -> str | None:
        row = self._db.execute("SELECT path FROM attachments WHERE url = ?", (url,)).fetchone()
        return row[0] if row else None

    def missing_attachments(self, forum: int) -> Iterator[str]:
        """The URLs of a forum's attachments that are not stored."""
        query = (
            "SELECT attachments FROM posts JOIN threads ON threads.id = thread"
            " WHERE forum = ? AND attachments != '[]' AND gone_at IS NULL"
        )
        for (urls,) in self._db.execute(query, (forum,)).fetchall():
            yield from filterfalse(self.attachment_path, msgspec.json.decode(urls))


def _thread(row: tuple[Any, ...]) -> ThreadRow:
    thread, forum, url, title, board, name, path, *rest = row
    return ThreadRow(thread, forum, url, title, name and board, name, _path(path, name), *rest)


def _path(outer: str | None, name: str | None) -> list[str]:
    return [*msgspec.json.decode(outer), name] if outer and name else []
