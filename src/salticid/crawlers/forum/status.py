"""The forums' part of `status`."""

from typing import TypedDict

import msgspec

from salticid.crawlers.forum.site import Site
from salticid.crawlers.forum.store.forums import saved_sites
from salticid.crawlers.forum.store.pages import ForumPages, PageState
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.store.folder import Store


class OwnCounts(TypedDict):
    """The totals that a forum shows on its own pages."""

    threads: int | None
    posts: int | None


class UnreadPage(TypedDict):
    """A page of a forum that could not be read."""

    url: str
    reason: str | None


class ForumStatus(TypedDict):
    """One of the `forums` of `status`."""

    id: int
    url: str
    title: str
    boards: int
    threads: int
    posts: int
    gone_posts: int
    complete: bool
    own_counts: OwnCounts
    patterns: dict[str, str | None]
    ignored_in_urls: list[str]
    avoided_links: list[str]
    walled: list[UnreadPage]
    failed: list[UnreadPage]


def forum_status(store: Store) -> list[ForumStatus]:
    """For each forum: its counts, what was learned of its URLs, and what could not be read."""
    saved = saved_sites(store.db)
    reports: list[ForumStatus] = []
    for forum in ForumReader(store.db).forums():
        site = msgspec.json.decode(saved[forum.id], type=Site)
        pages = ForumPages(store.db, forum.id)
        idle = (f"{atom} ({role})" for role, atoms in site.idle.items() for atom in sorted(atoms))
        reports.append(
            {
                "id": forum.id,
                "url": forum.url,
                "title": forum.title,
                "boards": forum.boards,
                "threads": forum.threads,
                "posts": forum.posts,
                "gone_posts": forum.gone_posts,
                "complete": site.is_complete,
                "own_counts": {"threads": site.totals.threads, "posts": site.totals.posts},
                "patterns": {name: pattern.expression for name, pattern in site.patterns.items()},
                "ignored_in_urls": list(idle),
                "avoided_links": [clue for clue in site.trials if site.avoids(clue)],
                "walled": _unread(site, pages, "walled"),
                "failed": _unread(site, pages, "failed"),
            }
        )
    return reports


def _unread(site: Site, pages: ForumPages, state: PageState) -> list[UnreadPage]:
    return [{"url": site.shown(page.url), "reason": page.reason} for page in pages.in_state(state)]
