"""The built-in kinds of crawl. The rest of the package learns their tables and exports here."""

from typing import Any, TypedDict, cast

from salticid.core.completeness import Completeness, combined
from salticid.core.errors import UsageError
from salticid.crawlers.databases import kind as databases
from salticid.crawlers.databases.kind import DatabasesStatus
from salticid.crawlers.forum import kind as forum
from salticid.crawlers.forum.kind import ForumStatus
from salticid.crawlers.gaps import queue_completeness, site_completeness
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.crawlers.table import kind as table
from salticid.export.base import Export
from salticid.export.chunks import chunk_export
from salticid.export.common import LINKS, PAGES, RECORDS
from salticid.store import tables
from salticid.store.folder import Store
from salticid.store.records import Records

_SITE = CrawlKind(
    "crawl",
    exports={"pages": PAGES, "links": LINKS, "chunks": chunk_export()},
    completeness=site_completeness,
)
KINDS = (_SITE, forum.KIND, databases.KIND, table.KIND)
_WITHOUT_SCOPE = ("add", "audit", "live")
"""These runs fetch or read pages, but set out to collect no whole."""

TABLES = "".join(kind.tables for kind in KINDS)
CONTENTS = (
    *tables.COMMON,
    *(table for kind in KINDS for table in kind.contents),
    tables.RECORDS,
    tables.RECORD_CHANGES,
)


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


def completeness(store: Store, command: str | None = None) -> Completeness:
    """What the runs of one command have left out, or those of all. Users' crawlers count too."""
    commands = [command] if command else store.runs.commands()
    return combined(_completeness(store, each) for each in commands if each not in _WITHOUT_SCOPE)


def _completeness(store: Store, command: str) -> Completeness:
    kind = next((kind for kind in KINDS if kind.command == command), None)
    if kind is None:
        return queue_completeness(store, command)
    return kind.completeness(store) if kind.completeness else Completeness()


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
    gone = HiddenDocuments("record", Records(store.db).gone())
    return [gone, *(hidden for hook in hooks for hidden in hook(store))]
