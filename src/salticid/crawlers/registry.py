"""The built-in kinds of crawl. The rest of the package learns their tables and exports here."""

from salticid.core.errors import UsageError
from salticid.crawlers.databases import kind as databases
from salticid.crawlers.forum import kind as forum
from salticid.crawlers.kind import CrawlKind, HiddenDocuments
from salticid.export import pages, records
from salticid.export.table import Export
from salticid.store.folder import Store

KINDS = (CrawlKind("crawl", exports=pages.EXPORTS), forum.KIND, databases.KIND)

TABLES = "".join(kind.tables for kind in KINDS)


def _all_exports() -> dict[str, Export]:
    exports: dict[str, Export] = {}
    for group in [*(kind.exports for kind in KINDS), records.EXPORTS]:
        for name, export in group.items():
            exports[name] = exports[name].followed_by(export) if name in exports else export
    return exports


EXPORTS = _all_exports()


def export_named(name: str) -> Export:
    if name not in EXPORTS:
        raise UsageError(f"there is no export called {name!r}; choose from {', '.join(EXPORTS)}")
    return EXPORTS[name]


def statuses(store: Store) -> dict[str, object]:
    """Each kind's parts of `status`."""
    return {key: part(store) for kind in KINDS for key, part in kind.status.items()}


def follow_topic(store: Store) -> None:
    for kind in KINDS:
        if kind.follow_topic:
            kind.follow_topic(store)


def hidden_documents(store: Store) -> list[HiddenDocuments]:
    hooks = filter(None, (kind.hidden_documents for kind in KINDS))
    return [hidden for hook in hooks for hidden in hook(store)]
