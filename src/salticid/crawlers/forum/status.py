"""The forums' part of `status`."""

from typing import Any

import msgspec

from salticid.crawlers.forum.site import Site
from salticid.crawlers.forum.store.forums import saved_sites
from salticid.crawlers.forum.store.pages import ForumPages, PageState
from salticid.crawlers.forum.store.reading import ForumReader
from salticid.store.folder import Store


def forum_status(store: Store) -> list[dict[str, Any]]:
    """For each forum: its counts, what was learned of its URLs, and what could not be read."""
    saved = saved_sites(store.db)
    reports = []
    for forum in ForumReader(store.db).forums():
        site = msgspec.json.decode(saved[forum.id], type=Site)
        pages = ForumPages(store.db, forum.id)
        idle = (f"{atom} ({role})" for role, atoms in site.idle.items() for atom in sorted(atoms))
        reports.append(
            forum._asdict()
            | {
                "complete": site.is_complete,
                "own_counts": msgspec.to_builtins(site.totals),
                "patterns": {name: pattern.expression for name, pattern in site.patterns.items()},
                "ignored_in_urls": list(idle),
                "avoided_links": [clue for clue in site.trials if site.avoids(clue)],
                "walled": _unread(site, pages, "walled"),
                "failed": _unread(site, pages, "failed"),
            }
        )
    return reports


def _unread(site: Site, pages: ForumPages, state: PageState) -> list[dict[str, str | None]]:
    return [{"url": site.shown(page.url), "reason": page.reason} for page in pages.in_state(state)]
