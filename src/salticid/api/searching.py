"""`Collection.search` and `Collection.index`."""

from contextlib import suppress

from salticid.api.base import Base
from salticid.model.errors import BusyError, UsageError
from salticid.search import query
from salticid.search.indexer import Indexer, count_pending
from salticid.store.folder import is_being_written, reading, writing


class Searching(Base):
    def search(self, text: str, /, *, limit: int = 10) -> list[query.Hit]:
        """The best pages for a query. Any text is a valid one."""
        if limit < 1:
            raise UsageError(f"--limit must be 1 or more, not {limit}")
        with reading(self.path) as store:
            is_behind = count_pending(store) > 0
        if is_behind and not is_being_written(self.path):
            with suppress(BusyError):
                self.index()
        with reading(self.path) as store:
            return query.search(store, text, limit)

    def index(self, *, rebuild: bool = False) -> int:
        """Bring the index up to date, and return how many pages that took."""
        with writing(self.path) as store, Indexer(store, rebuild) as indexer:
            indexer.follow()
        return indexer.added
