"""The threads of a collection: those that `forum` collected, and any that another crawl met."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from salticid.core.errors import SalticidError
from salticid.crawlers.forum.extraction.model import Post
from salticid.crawlers.forum.extraction.page import ForumAwarePage
from salticid.crawlers.forum.qa.answers import Message
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.page.responses import parse
from salticid.store.folder import Store
from salticid.store.pages import PageFilter


class Thread(NamedTuple):
    title: str
    messages: list[Message]


def threads(store: Store, wanted: PageFilter) -> Iterator[Thread]:
    reader = ForumReader(store.db)
    for thread in reader.threads(min_relevance=wanted.min_relevance):
        posts = (post for post in reader.posts(thread.id) if post.position == 1 or not post.gone_at)
        messages = [Message(post.url, post.author, post.text, post.accepted) for post in posts]
        yield Thread(thread.title, messages)
    clause, values = wanted.sql()
    rows = store.db.execute(
        f"SELECT response FROM pages WHERE kind = 'thread' AND duplicate_of IS NULL AND {clause}"
        " AND key NOT IN (SELECT key FROM forum_pages WHERE key IS NOT NULL)",
        values,
    )
    for (response,) in rows.fetchall():
        try:
            found = thread_on(parse(store.archive.read(response), ForumAwarePage))
        except SalticidError:  # its WARC file was moved away
            continue
        if found:
            yield found


def thread_on(page: ForumAwarePage) -> Thread | None:
    """None unless the page is the first of a thread."""
    view = page.forum
    if view is None or view.pager.current > 1 or not view.posts:
        return None
    messages = [
        Message(_address(post, page.url), post.author, post.text, post.accepted)
        for post in view.posts
    ]
    return Thread(view.title or page.title, messages)


def _address(post: Post, page_url: str) -> str:
    return post.permalink or (f"{page_url}#{post.anchor}" if post.anchor else page_url)


def standing(store: Store) -> Counter[str]:
    query = "SELECT author, count(*) FROM posts WHERE position > 1 AND author NOTNULL GROUP BY 1"
    return Counter(dict(store.db.execute(query)))
