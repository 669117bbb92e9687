"""The forum crawl's entry in the registry."""

from salticid.crawlers.forum import export
from salticid.crawlers.forum.qa import export as qa_export
from salticid.crawlers.forum.status import forum_status
from salticid.crawlers.forum.store.schema import TABLES
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.store.folder import Store
from salticid.store.queries import numbers


def _hidden_documents(store: Store) -> list[HiddenDocuments]:
    """Deleted posts, and the pages of threads, which would double their posts."""
    deleted = numbers(store.db, "SELECT id FROM posts WHERE gone_at IS NOT NULL")
    thread_pages = numbers(
        store.db,
        "SELECT pages.id FROM forum_pages JOIN pages USING (key)"
        " WHERE role = 'thread' AND state = 'read'",
    )
    return [HiddenDocuments("post", deleted), HiddenDocuments("page", thread_pages, always=False)]


KIND = CrawlKind(
    "forum",
    TABLES,
    export.EXPORTS | qa_export.EXPORTS,
    {"forums": forum_status},
    hidden_documents=_hidden_documents,
)
