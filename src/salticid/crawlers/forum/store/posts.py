"""Storing posts, and matching those on a page with those already stored.

A post keeps its id and its position through edits and deletions, and even when it is gone.
"""

import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any, NamedTuple

from xxhash import xxh3_64_intdigest

from salticid.core.removal import ERASED
from salticid.crawlers.forum.extraction.model import Post
from salticid.store.packing import pack
from salticid.store.repository import number, to_json
from salticid.store.runs import Facts

LAST_CHANGE = "posts.last_change"
_CONTENT = (
    "site_id, digest, url, author, date, date_text, language, accepted, quotes, links,"
    " attachments, text, html, author_id, author_url, is_comment"
)
_VALUES = ", ".join(f":{name}" for name in _CONTENT.split(", "))
_QUOTED_START = 40
_POSTS_LOOKED_BACK = 300


class StoredPost(NamedTuple):
    """The columns of `posts` that identify a post."""

    id: int
    position: int
    page: int
    round: int
    response: int
    site_id: str | None
    digest: int
    author: str | None
    date: str | None
    date_text: str | None


_SELECT_STORED = f"SELECT {', '.join(StoredPost._fields)} FROM posts"


class ThreadPage(NamedTuple):
    """One page of a thread, as one response showed it."""

    thread: int
    page: int
    round: int
    response: int
    posts_before: int = 0
    """The fewest posts that stand on earlier pages, whether they are stored or not."""


class Posts:
    """Writes posts, and counts those added and edited in this run."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._facts = Facts(db)
        highest = number(self._db, "SELECT max(change) FROM posts")
        self._changes = count(1 + max(highest, self._facts.get(LAST_CHANGE, 0)))
        self.added = 0
        self.edited = 0

    def put_page(
        self,
        at: ThreadPage,
        posts: Sequence[Post],
        language: str | None,
        fetched_at: str,
        is_wanted_date: Callable[[str | None], bool] = lambda _: True,
    ) -> int:
        """Returns how many of the posts belong to this page, rather than to an earlier one."""
        matches = _match(self._db, at, posts)
        self._drop_misread(at, {known.id for known in matches if known})
        ids = {place: known.id for place, known in enumerate(matches) if known}
        own = [
            place for place, known in enumerate(matches) if not (known and _is_repeat(known, at))
        ]
        last_known = max((place for place in own if place in ids), default=-1)
        first_at_end = next((place for place in own if place > last_known), None)
        position = self._end_of_pages(at, at.page - 1) if own else 0
        for place in own:
            post, known = posts[place], matches[place]
            if not known and ERASED in (post.author, post.text):
                continue
            values = _content(post) | at._asdict() | {"language": language, "at": fetched_at}
            values["change"] = next(self._changes)
            values["parent"] = None if post.parent is None else ids.get(post.parent)
            if known:
                self._update(known, values)
                position = number(self._db, "SELECT position FROM posts WHERE id = ?", known.id)
                continue
            if place == first_at_end:
                position = self._end_of_pages(at, at.page)
            position += 1
            if is_wanted_date(post.date):
                ids[place] = self._insert(values | {"position": position}, post)
        return len(own)

    def count_in(self, thread: int) -> int:
        query = "SELECT count(*) FROM posts WHERE thread = ? AND gone_at IS NULL"
        return number(self._db, query, thread)

    def count_without_comments(self, thread: int) -> int:
        query = "SELECT count(*) FROM posts WHERE thread = ? AND gone_at IS NULL AND NOT is_comment"
        return number(self._db, query, thread)

    def with_authors(self, forum: int, round: int) -> Iterator[tuple[int, int, str, str]]:
        """The thread, page, author and text of each post of several lines that a round has seen."""
        return self._db.execute(
            "SELECT thread, page, author, text FROM posts JOIN threads ON threads.id = thread"
            " WHERE forum = ? AND round = ? AND author IS NOT NULL AND instr(text, char(10))",
            (forum, round),
        )

    def touch(self, thread: int) -> None:
        """Have the search index take up a thread's posts again."""
        for known in _stored_where(self._db, "thread = ?", thread):
            query = "UPDATE posts SET change = ? WHERE id = ?"
            self._db.execute(query, (next(self._changes), known.id))

    def mark_gone(self, forum: int, round: int, moment: str) -> int:
        """Mark the posts not seen in this round, in threads that were read in full or are gone.

        A page that was read, and yet has a reason, has shown only some of its comments.
        """
        return self._db.execute(
            "UPDATE posts SET gone_at = ?3 WHERE gone_at IS NULL AND round < ?2 AND thread IN ("
            " SELECT owner FROM forum_pages WHERE forum = ?1 AND role = 'thread' AND round = ?2"
            " GROUP BY owner HAVING min(number) = 1 AND max(state IN ('read', 'gone'))"
            " AND min(state IN ('read', 'gone', 'useless')))"
            " AND NOT (is_comment AND thread IN (SELECT owner FROM forum_pages WHERE forum = ?1"
            " AND role = 'thread' AND state = 'read' AND reason IS NOT NULL))",
            (forum, round, moment),
        ).rowcount

    def _update(self, known: StoredPost, values: dict[str, Any]) -> None:
        is_reread = known.round == values["round"]
        text = values["date_text"]
        if known.date and not is_reread and (text == known.date_text or ":" not in (text or "")):
            # "2 hours ago" was more exact than the "3 years ago" that it has become.
            values |= {"date": known.date, "date_text": known.date_text}
        self.edited += known.digest != values["digest"] and not is_reread
        values["id"] = known.id
        self._db.execute(
            f"UPDATE posts SET ({_CONTENT}) = ({_VALUES}), change = :change"
            f" WHERE id = :id AND ({_CONTENT}) IS NOT ({_VALUES})",
            values,
        )
        seen = "page = :page, round = :round, fetched_at = :at, gone_at = NULL, number = :number"
        # A deletion may move a reply to another page than its parent's.
        seen += ", parent = coalesce(:parent, parent)"
        self._db.execute(f"UPDATE posts SET {seen} WHERE id = :id", values)

    def _insert(self, values: dict[str, Any], post: Post) -> int:
        thread, position = values["thread"], values["position"]
        if _stored_where(self._db, "thread = ? AND position = ?", thread, position):
            self._shift(thread, position, 1)
        inserted = self._db.execute(
            f"INSERT INTO posts (change, thread, position, page, round, response, reply_to, parent,"
            f" number, fetched_at, {_CONTENT}) VALUES (:change, :thread, :position, :page, :round,"
            f" :response, :reply_to, :parent, :number, :at, {_VALUES})",
            values | {"reply_to": self._quoted_post(thread, position, post)},
        )
        self.added += 1
        return inserted.lastrowid or 0

    def _end_of_pages(self, at: ThreadPage, last: int) -> int:
        """The last position up to that page, with room left for pages that could not be read."""
        row = self._db.execute(
            "SELECT page, position FROM posts WHERE thread = ? AND page <= ?"
            " ORDER BY page DESC, position DESC LIMIT 1",
            (at.thread, last),
        ).fetchone()
        page, position = row or (0, 0)
        missing = max(at.page - 1 - page, 0)
        size = missing and len(_stored_where(self._db, "thread = ? AND page = ?", at.thread, page))
        return max(int(position + missing * size), at.posts_before)

    def _drop_misread(self, at: ThreadPage, matched: set[int]) -> None:
        """Delete what an earlier reading of the response took for a post by mistake."""
        clause = "thread = ? AND page = ? AND response = ? ORDER BY +position DESC"
        for known in _stored_where(self._db, clause, at.thread, at.page, at.response):
            if known.id not in matched:
                # The search index must never meet this post's change number again.
                self._facts.put(LAST_CHANGE, next(self._changes))
                self._db.execute("DELETE FROM posts WHERE id = ?", (known.id,))
                for column in ("reply_to", "parent"):
                    unlink = f"UPDATE posts SET {column} = NULL WHERE thread = ? AND {column} = ?"
                    self._db.execute(unlink, (at.thread, known.id))
                self._shift(at.thread, known.position, -1)
                self.added = max(0, self.added - 1)

    def _shift(self, thread: int, start: int, step: int) -> None:
        query = "UPDATE posts SET position = position + ? WHERE thread = ? AND position >= ?"
        self._db.execute(query, (step, thread, start))

    def _quoted_post(self, thread: int, position: int, post: Post) -> int | None:
        """The earlier post that its first quote links to, or else repeats."""
        for quote in post.quotes[:3]:
            for site_id in re.findall(r"\d+", (quote.url or "").split("/", 3)[-1])[-1:]:
                for known in _stored_where(self._db, "thread = ? AND site_id = ?", thread, site_id):
                    if quote.author in (None, known.author) and known.position < position:
                        return known.id
            start = quote.text.partition("\n")[0][:_QUOTED_START].rstrip("….")
            source = start and number(
                self._db,
                "SELECT id FROM posts WHERE thread = ?1 AND position BETWEEN ?2 - ?3 AND ?2 - 1"
                " AND (?4 IS NULL OR author = ?4) AND instr(text, ?5) ORDER BY position DESC",
                *(thread, position, _POSTS_LOOKED_BACK, quote.author, start),
            )
            if source:
                return source
        return None


def _is_repeat(known: StoredPost, at: ThreadPage) -> bool:
    """Whether a post is shown again, as some threads show their first or best on every page."""
    return known.page < at.page and (known.round == at.round or known.position == 1)


def _content(post: Post) -> dict[str, Any]:
    quotes = [{"author": quote.author, "text": quote.text} for quote in post.quotes]
    lists = {"quotes": quotes, "links": post.links, "attachments": post.attachments}
    return {
        "site_id": post.id,
        "digest": _digest(post),
        "url": post.permalink,
        "author": post.author,
        "date": post.date,
        "date_text": post.date_text,
        "accepted": post.accepted,
        "text": post.text,
        "html": pack(post.html),
        "author_id": post.author_id,
        "author_url": post.author_url,
        "is_comment": post.is_comment,
        "number": post.number,
        **{name: to_json(value) for name, value in lists.items()},
    }


def _digest(post: Post) -> int:
    return digest_of_post(post.author, post.text)


def digest_of_post(author: str | None, text: str) -> int:
    return xxh3_64_intdigest(f"{author}\n{text}".encode(errors="replace")) >> 1


def _stored_where(db: sqlite3.Connection, clause: str, *values: object) -> list[StoredPost]:
    return [StoredPost(*row) for row in db.execute(f"{_SELECT_STORED} WHERE {clause}", values)]


def _match(
    db: sqlite3.Connection, at: ThreadPage, posts: Sequence[Post]
) -> list[StoredPost | None]:
    """For each post, the stored post that it is, if any. The surest evidence is tried first."""
    matches: list[StoredPost | None] = [None] * len(posts)
    taken: set[int] = set()
    for find in (_by_id, _by_text, _by_byline, _by_response):
        for place, post in enumerate(posts):
            if matches[place] is None:
                free = (known for known in find(db, at, post) if known.id not in taken)
                if known := next(free, None):
                    matches[place] = known
                    taken.add(known.id)
    return matches


def find_duplicate_thread(
    db: sqlite3.Connection, forum: int, thread: int, post: Post, title: str
) -> int | None:
    """Another thread of the forum that opens with this very post."""
    rows = db.execute(
        "SELECT thread, title, date, date_text FROM posts JOIN threads ON threads.id = thread"
        " WHERE digest = ? AND thread != ? AND +forum = ? AND +position = 1 AND +site_id IS ?",
        (_digest(post), thread, forum, post.id),
    )
    # Some sites count posts within each thread, and some people post one text twice.
    is_numbered = post.id not in (None, "0", "1")
    for duplicate, its_title, date, date_text in rows:
        is_same_time = date == post.date or date_text == post.date_text
        if is_numbered or (is_same_time and (title == its_title or _is_timed(post))):
            return int(duplicate)
    return None


def _by_id(db: sqlite3.Connection, at: ThreadPage, post: Post) -> list[StoredPost]:
    """Match by the site's id and one more sign, since some sites count anew on each page."""
    return [
        known
        for known in _stored_where(db, "thread = ? AND site_id = ?", at.thread, post.id)
        if known.digest == _digest(post)
        or (known.author == post.author and (_is_same_time(known, post) or known.page == at.page))
        or (known.page == at.page and _is_same_time(known, post))
    ]


def _by_text(db: sqlite3.Connection, at: ThreadPage, post: Post) -> list[StoredPost]:
    """Match by author and text.

    A member may well say "thanks" twice in a day, but a post moves only to an earlier page.
    """
    clause = "digest = ? AND thread = ? ORDER BY +position"
    return [
        known
        for known in _stored_where(db, clause, _digest(post), at.thread)
        if known.page >= at.page
        or (_is_same_time(known, post) and (known.position == 1 or _is_timed(post)))
        if not _has_other_id(known, post) or (_is_timed(post) and known.date == post.date)
    ]


def _by_byline(db: sqlite3.Connection, at: ThreadPage, post: Post) -> list[StoredPost]:
    """Match by author and date: an edited post on a site that does not number its posts."""
    clause = "thread = ?1 AND page IN (?2, ?2 + 1)"
    return [
        known
        for known in _stored_where(db, clause, at.thread, at.page)
        if known.round < at.round and known.author == post.author
        if _is_same_time(known, post) and not _has_other_id(known, post)
    ]


def _by_response(db: sqlite3.Connection, at: ThreadPage, post: Post) -> list[StoredPost]:
    """Match what an earlier reading of the same response stored."""
    clause = "thread = ? AND page = ? AND response = ? ORDER BY +position"
    return _stored_where(db, clause, at.thread, at.page, at.response)


def _has_other_id(known: StoredPost, post: Post) -> bool:
    return bool(known.site_id and post.id and known.site_id != post.id)


def _is_same_time(known: StoredPost, post: Post) -> bool:
    return known.date == post.date or known.date_text == post.date_text


def _is_timed(post: Post) -> bool:
    return "T" in (post.date or "") and ":" in (post.date_text or ":")
