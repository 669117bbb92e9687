"""Telling which stored post a post on a page is, through edits, deletions and repeats."""

import sqlite3
from collections.abc import Sequence
from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from salticid.crawlers.forum.extraction.model import Post


class Known(NamedTuple):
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


_KNOWN = f"SELECT {', '.join(Known._fields)} FROM posts"


class Showing(NamedTuple):
    """One page of a thread, as one response showed it."""

    thread: int
    page: int
    round: int
    response: int


def digest_of(post: Post) -> int:
    return xxh3_64_intdigest(f"{post.author}\n{post.text}".encode(errors="replace")) >> 1


def known_where(db: sqlite3.Connection, clause: str, *values: object) -> list[Known]:
    return [Known(*row) for row in db.execute(f"{_KNOWN} WHERE {clause}", values)]


def match(db: sqlite3.Connection, at: Showing, posts: Sequence[Post]) -> list[Known | None]:
    """For each post, the stored one that it is, by the surest sign that there is."""
    matches: list[Known | None] = [None] * len(posts)
    taken: set[int] = set()
    for find in (_by_id, _by_words, _by_byline, _by_response):
        for place, post in enumerate(posts):
            if matches[place] is None:
                free = (known for known in find(db, at, post) if known.id not in taken)
                if known := next(free, None):
                    matches[place] = known
                    taken.add(known.id)
    return matches


def twin_thread(
    db: sqlite3.Connection, forum: int, thread: int, post: Post, title: str
) -> int | None:
    """Another thread of the forum that opens with this very post."""
    rows = db.execute(
        "SELECT thread, title, date, date_text FROM posts JOIN threads ON threads.id = thread"
        " WHERE digest = ? AND thread != ? AND +forum = ? AND +position = 1 AND +site_id IS ?",
        (digest_of(post), thread, forum, post.id),
    )
    # Some sites count posts within each thread, and some people post one text twice.
    is_numbered = post.id not in (None, "0", "1")
    for twin, its_title, date, date_text in rows:
        is_same_time = date == post.date or date_text == post.date_text
        if is_numbered or (is_same_time and (title == its_title or _is_timed(post))):
            return int(twin)
    return None


def _by_id(db: sqlite3.Connection, at: Showing, post: Post) -> list[Known]:
    """Some sites count anew on each page."""
    return [
        known
        for known in known_where(db, "thread = ? AND site_id = ?", at.thread, post.id)
        if known.digest == digest_of(post)
        or (known.author == post.author and (_is_same_time(known, post) or known.page == at.page))
        or (known.page == at.page and _is_same_time(known, post))
    ]


def _by_words(db: sqlite3.Connection, at: Showing, post: Post) -> list[Known]:
    """A member may well say "thanks" twice in a day, but a post moves only to an earlier page."""
    clause = "digest = ? AND thread = ? ORDER BY +position"
    return [
        known
        for known in known_where(db, clause, digest_of(post), at.thread)
        if known.page >= at.page
        or (_is_same_time(known, post) and (known.position == 1 or _is_timed(post)))
        if not _has_other_id(known, post) or (_is_timed(post) and known.date == post.date)
    ]


def _by_byline(db: sqlite3.Connection, at: Showing, post: Post) -> list[Known]:
    """An edited post on a site that does not number them."""
    return [
        known
        for known in known_where(db, "thread = ? AND page IN (?, ? + 1)", at.thread, *[at.page] * 2)
        if known.round < at.round and known.author == post.author
        if _is_same_time(known, post) and not _has_other_id(known, post)
    ]


def _by_response(db: sqlite3.Connection, at: Showing, post: Post) -> list[Known]:
    """What an earlier reading of this same response made of it."""
    clause = "thread = ? AND page = ? AND response = ? ORDER BY +position"
    return known_where(db, clause, at.thread, at.page, at.response)


def _has_other_id(known: Known, post: Post) -> bool:
    return bool(known.site_id and post.id and known.site_id != post.id)


def _is_same_time(known: Known, post: Post) -> bool:
    return known.date == post.date or known.date_text == post.date_text


def _is_timed(post: Post) -> bool:
    return "T" in (post.date or "") and ":" in (post.date_text or ":")
