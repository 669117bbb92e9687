"""The database crawl's entry in the registry."""

from salticid.crawlers.databases.export import EXPORTS
from salticid.crawlers.databases.schema import TABLES
from salticid.crawlers.databases.status import databases_status
from salticid.crawlers.kind import CrawlKind
from salticid.store.folder import Store


def _follow_topic(store: Store) -> None:
    from salticid.crawlers.databases.retopic import follow_topic

    follow_topic(store)


KIND = CrawlKind("forms", TABLES, EXPORTS, {"databases": databases_status}, _follow_topic)
