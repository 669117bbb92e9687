"""The TypedDicts of the records and reports that a `Collection` returns. All are plain dicts."""

from salticid.core.checks import Check
from salticid.core.removal import Erased
from salticid.crawlers.databases.export import FormRecord
from salticid.crawlers.forum.export import PostRecord, QaRecord
from salticid.crawlers.forum.replies import ReplyRecord
from salticid.crawlers.forum.selection import ListedBoard
from salticid.export.chunks import ChunkRecord
from salticid.export.common import ItemRecord, LinkRecord, PageRecord
from salticid.reports.types import (
    AuditReport,
    Description,
    GraphReport,
    GrepPage,
    HistoryEntry,
    PageChange,
    PageDiff,
    Status,
    WatchReport,
    WhyReport,
)

__all__ = [
    "AuditReport",
    "Check",
    "ChunkRecord",
    "Description",
    "Erased",
    "FormRecord",
    "GraphReport",
    "GrepPage",
    "HistoryEntry",
    "ItemRecord",
    "LinkRecord",
    "ListedBoard",
    "PageChange",
    "PageDiff",
    "PageRecord",
    "PostRecord",
    "QaRecord",
    "ReplyRecord",
    "Status",
    "WatchReport",
    "WhyReport",
]
