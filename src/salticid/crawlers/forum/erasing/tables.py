"""What else goes with erased posts, and taking their quotes out of the posts that stay."""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from salticid.core.blanking import Blanker
from salticid.core.removal import ERASED, Removal, openings_of
from salticid.core.url import host_of, url_key
from salticid.crawlers.forum.erasing.markup import MarkupBlanker, flattened, is_erased_quote
from salticid.crawlers.forum.extraction.model import Quote
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.store.forums import saved_sites
from salticid.crawlers.forum.store.posts import digest_of_post
from salticid.page.boxes.tree import BoxTree
from salticid.page.document import Document
from salticid.store.packing import pack
from salticid.store.repository import to_json

_POSTS = (
    "SELECT thread, posts.id, posts.url, responses.url, author, author_url, text, quotes,"
    " attachments FROM posts JOIN responses ON responses.id = response ORDER BY thread"
)
_QUOTES = msgspec.json.Decoder(list[Quote])


class _Post(msgspec.Struct):
    thread: int
    id: int
    url: str
    page_url: str
    author: str | None
    author_url: str | None
    text: str
    quotes: str
    attachments: str


def templates_by_host(db: sqlite3.Connection) -> dict[str, Template]:
    return {host_of(site.entry): site.template for site in saved_sites(db).values()}


def authors(db: sqlite3.Connection) -> list[str]:
    query = "SELECT DISTINCT author FROM posts WHERE author IS NOT NULL"
    return [author for (author,) in db.execute(query)]


def texts_apart_from(db: sqlite3.Connection, removal: Removal) -> Iterator[str]:
    """The posts of the threads in which its author took no part."""
    for posts in _threads(db):
        if not any(removal.erases_work(post.author, post.url) for post in posts):
            yield from (post.text for post in posts)


class ErasedPosts:
    """Finds the posts that a removal erases, and adds to it what goes with them."""

    def __init__(self, db: sqlite3.Connection, removal: Removal) -> None:
        self._db = db
        self._removal = removal
        self._blanker = Blanker([removal])
        self.ids: list[int] = []
        self.quotes: dict[int, list[str]] = {}
        """For each post that stays, the texts of its quotes that go."""
        self._files: set[str] = set()
        self._others_files: set[str] = set()
        for thread, url in db.execute("SELECT id, url FROM threads"):
            if removal.glob and removal.erases(url):
                removal.urls.update(self._page_keys(thread))
        for posts in _threads(db):
            self._search_thread(posts)
        removal.urls.update(map(url_key, self._files - self._others_files))

    def _search_thread(self, posts: list[_Post]) -> None:
        removal, erased, others = self._removal, list[_Post](), list[_Post]()
        for post in posts:
            is_erased = removal.erases_work(post.author, post.url) or removal.erases(post.page_url)
            (erased if is_erased else others).append(post)
            files = self._files if is_erased else self._others_files
            files.update(msgspec.json.decode(post.attachments))
        self.ids += [post.id for post in erased]
        if erased and (removal.name or others):
            removal.shown_on.update(self._page_keys(posts[0].thread))
            for post in erased:
                removal.openings |= openings_of(post.text)
                if removal.name and post.author_url:
                    removal.urls.add(url_key(post.author_url))
        texts = [flattened(post.text) for post in erased]
        for post in (each for each in others if each.quotes != "[]"):
            for quote in _QUOTES.decode(post.quotes):
                is_covered = removal.name is None or removal.covers(post.url)
                if is_covered and is_erased_quote(quote, self._blanker, texts):
                    self.quotes.setdefault(post.id, []).append(quote.text)
                    # What a quote of someone else repeats is not known by its opening.
                    if quote.author is None or self._blanker.is_name(quote.author):
                        removal.openings |= openings_of(quote.text)

    def _page_keys(self, thread: int) -> set[int]:
        query = "SELECT url, key FROM forum_pages WHERE role = 'thread' AND owner = ?"
        rows = self._db.execute(query, (thread,)).fetchall()
        return {key for url, read_at in rows for key in (url_key(url), read_at) if key}


def blank_posts(
    db: sqlite3.Connection, removal: Removal, blanker: Blanker, quotes: dict[int, list[str]]
) -> None:
    """Take the erased quotes and names out of the posts that stay."""

    def is_touched(post: int, url: str, html: str, quoted: str) -> bool:
        if post in quotes:
            return True
        if removal.name and not removal.covers(url):
            return False
        has_quotes = quoted != "[]" or "&gt;" in html
        return blanker.mentions(html) or (has_quotes and blanker.has_passage(html))

    rows = db.execute("SELECT id, url, unpack(html), quotes FROM posts")
    for post in [row[0] for row in rows if is_touched(*row)]:
        _blank_post(db, post, blanker, quotes.get(post, []))


def _blank_post(db: sqlite3.Connection, post: int, blanker: Blanker, erased: Sequence[str]) -> None:
    query = "SELECT url, author, text, quotes, unpack(html) FROM posts WHERE id = ?"
    url, author, text, quotes, html = before = db.execute(query, (post,)).fetchone()
    tree = BoxTree(Document(html, url))
    markup = MarkupBlanker(tree, blanker)
    markup.blank_quotes(erased)
    markup.finish()
    if markup.has_changed and (body := tree.document.tree.body):
        html = body.inner_html
    text = "\n".join(
        blanker.blank(line) if line.startswith(">") else blanker.without_names(line)
        for line in text.split("\n")
    )
    kept = [
        {"author": quote.author, "text": blanker.blank(quote.text)}
        for quote in _QUOTES.decode(quotes)
        if quote.text not in (*erased, ERASED) and not blanker.is_name(quote.author)
    ]
    if (text, to_json(kept), html) != before[2:]:
        db.execute(
            "UPDATE posts SET text = ?, quotes = ?, html = ?, digest = ?,"
            " change = (SELECT max(change) + 1 FROM posts) WHERE id = ?",
            (text, to_json(kept), pack(html), digest_of_post(author, text), post),
        )


def drop_empty_forums(db: sqlite3.Connection) -> None:
    in_use = "SELECT forum FROM boards UNION SELECT forum FROM threads"
    db.execute(f"DELETE FROM forums WHERE id NOT IN ({in_use})")
    db.execute("DELETE FROM forum_pages WHERE forum NOT IN (SELECT id FROM forums)")


def _threads(db: sqlite3.Connection) -> Iterator[list[_Post]]:
    posts = (_Post(*row) for row in db.execute(_POSTS))
    return (list(group) for _, group in groupby(posts, lambda post: post.thread))
