"""The built-in kinds of crawl. The rest of the package learns their tables and exports here."""

from typing import Any, TypedDict, cast

from salticid.core.errors import UsageError
from salticid.crawlers.databases import kind as databases
from salticid.crawlers.databases.kind import DatabasesStatus
from salticid.crawlers.forum import kind as forum
from salticid.crawlers.forum.kind import ForumStatus
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.export.base import Export
from salticid.export.common import LINKS, PAGES, RECORDS
from salticid.store.folder import Store

KINDS = (CrawlKind("crawl", exports={"pages": PAGES, "links": LINKS}), forum.KIND, databases.KIND)

TABLES = "".join(kind.tables for kind in KINDS)


class KindStatuses(TypedDict):
    """The parts of `status` that the kinds add."""

    forums: list[ForumStatus]
    databases: DatabasesStatus | None


def _all_exports() -> dict[str, Export[Any]]:
    exports: dict[str, Export[Any]] = {}
    for group in [*(kind.exports for kind in KINDS), {"records": RECORDS}]:
        for name, export in group.items():
            exports[name] = exports[name].followed_by(export) if name in exports else export
    return exports


EXPORTS = _all_exports()


def export_named(name: str) -> Export[Any]:
    if name not in EXPORTS:
        raise UsageError(f"there is no export called {name!r}; choose from {', '.join(EXPORTS)}")
    return EXPORTS[name]


def statuses(store: Store) -> KindStatuses:
    parts = {key: part(store) for kind in KINDS for key, part in kind.status.items()}
    return cast(KindStatuses, parts)


def find_item(store: Store, url: str) -> tuple[str, int] | None:
    """What a kind has stored at this URL, such as `post`, and the key of the page showing it."""
    found = (kind.find_item(store, url) for kind in KINDS if kind.find_item)
    return next(filter(None, found), None)


def follow_topic(store: Store) -> None:
    """Let each kind rate what it has stored by the collection's topic."""
    for kind in KINDS:
        if kind.follow_topic:
            kind.follow_topic(store)


def hidden_documents(store: Store) -> list[HiddenDocuments]:
    hooks = filter(None, (kind.hidden_documents for kind in KINDS))
    return [hidden for hook in hooks for hidden in hook(store)]
