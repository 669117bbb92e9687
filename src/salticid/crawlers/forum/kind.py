"""The forum crawl's entry in the registry."""

from salticid.crawlers.forum import export
from salticid.crawlers.forum.qa import export as qa_export
from salticid.crawlers.forum.status import forum_status
from salticid.crawlers.forum.store.schema import TABLES
from salticid.crawlers.kind import CrawlKind

KIND = CrawlKind("forum", TABLES, export.EXPORTS | qa_export.EXPORTS, {"forums": forum_status})
