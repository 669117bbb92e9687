"""The forum crawl's entry in the registry."""

from salticid.crawlers.forum.export import POSTS
from salticid.crawlers.forum.qa.export import QA
from salticid.crawlers.forum.status import forum_status
from salticid.crawlers.forum.store.schema import TABLES
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.store.folder import Store
from salticid.store.repository import numbers


def _hidden_documents(store: Store) -> list[HiddenDocuments]:
    """Deleted posts, and the pages of threads, which would double their posts."""
    deleted = numbers(store.db, "SELECT id FROM posts WHERE gone_at IS NOT NULL")
    thread_pages = numbers(
        store.db,
        "SELECT pages.id FROM forum_pages JOIN pages USING (key)"
        " WHERE role = 'thread' AND state = 'read'",
    )
    return [HiddenDocuments("post", deleted), HiddenDocuments("page", thread_pages, always=False)]


def _find_post(store: Store, url: str) -> tuple[str, int] | None:
    query = "SELECT key FROM posts JOIN responses ON responses.id = response WHERE posts.url = ?"
    row = store.db.execute(query, (url,)).fetchone()
    return ("post", row[0]) if row else None


KIND = CrawlKind(
    "forum",
    TABLES,
    {"posts": POSTS, "qa": QA},
    {"forums": forum_status},
    hidden_documents=_hidden_documents,
    find_item=_find_post,
)
