"""The table crawl's entry in the registry. Its rows are in the common table of records."""

from salticid.core.completeness import Completeness
from salticid.crawlers.kind import CrawlKind
from salticid.store.folder import Store


def _completeness(store: Store) -> Completeness:
    from salticid.crawlers.table.state import completeness

    return completeness(store)


KIND = CrawlKind("table", completeness=_completeness)
