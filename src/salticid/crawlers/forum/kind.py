"""The forum crawl's entry in the registry, and its part of `status`."""

from typing import TypedDict

from salticid.crawlers.forum.export import POSTS, QA
from salticid.crawlers.forum.replies import REPLIES
from salticid.crawlers.forum.shortfalls import completeness
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.contents import CONTENTS
from salticid.crawlers.forum.store.forums import ForumPages, PageState, saved_sites
from salticid.crawlers.forum.store.reading import ForumReader, ForumRow
from salticid.crawlers.forum.store.schema import TABLES
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.store.folder import Store
from salticid.store.repository import numbers


class OwnCounts(TypedDict):
    """The totals that a forum shows on its own pages."""

    threads: int | None
    posts: int | None


class UnreadPage(TypedDict):
    """A page of a forum that could not be read."""

    url: str
    reason: str | None


class ForumStatus(ForumRow):
    """One of the `forums` of `status`."""

    complete: bool
    own_counts: OwnCounts
    patterns: dict[str, str | None]
    ignored_in_urls: list[str]
    avoided_links: list[str]
    walled: list[UnreadPage]
    failed: list[UnreadPage]


def forum_status(store: Store) -> list[ForumStatus]:
    """For each forum: its counts, what was learned of its URLs, and what could not be read."""
    sites = saved_sites(store.db)
    return [_status(store, forum, sites[forum["id"]]) for forum in ForumReader(store.db).forums()]


def _status(store: Store, forum: ForumRow, site: ForumSite) -> ForumStatus:
    pages = ForumPages(store.db, forum["id"], site)
    ignored = [f"{part} ({role})" for role, parts in site.ignored.items() for part in sorted(parts)]
    return {
        **forum,
        "complete": site.is_complete,
        "own_counts": {"threads": site.totals.threads, "posts": site.totals.posts},
        "patterns": {name: pattern.expression for name, pattern in site.patterns.items()},
        "ignored_in_urls": ignored,
        "avoided_links": list(filter(site.avoids, site.link_stats)),
        "walled": _unread(site, pages, "walled"),
        "failed": _unread(site, pages, "failed"),
    }


def _unread(site: ForumSite, pages: ForumPages, state: PageState) -> list[UnreadPage]:
    return [
        {"url": site.public_url(page.url), "reason": page.reason} for page in pages.in_state(state)
    ]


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
    {"posts": POSTS, "qa": QA, "replies": REPLIES},
    {"forums": forum_status},
    hidden_documents=_hidden_documents,
    find_item=_find_post,
    contents=CONTENTS,
    completeness=completeness,
)
