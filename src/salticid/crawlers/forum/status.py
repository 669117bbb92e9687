"""The forums' part of `status`."""

from typing import TypedDict

from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import ForumPages, PageState, saved_sites
from salticid.crawlers.forum.store.reading import ForumReader, ForumRow
from salticid.store.folder import Store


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
