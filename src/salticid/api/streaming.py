"""`Collection.stream` and `Collection.astream`: a crawl's pages, as they are committed."""

import asyncio
import sys
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from threading import Event
from typing import Self

from salticid.api.options import CrawlOptions
from salticid.api.running import Launcher, start_thread, wait_for
from salticid.engine.crawler import Crawler
from salticid.engine.run import Run
from salticid.export.common import PageRecord, page_record
from salticid.store.folder import reading

_MOST_UNREAD = 100
_BATCH = 100


class PageStream(Launcher):
    """Pages are read back from the collection, so none waits in memory for a slow reader."""

    commit_seconds = 0.2

    def __init__(self, folder: Path, crawler: Crawler, options: CrawlOptions) -> None:
        super().__init__(folder, crawler, options)
        self._has_news = Event()
        self._last_response: int | None = None
        self._pages_committed = 0
        self._pages_read = 0

    def should_pause(self) -> bool:
        """The crawl waits for its reader, so that a forgotten stream fetches little."""
        return self._pages_committed - self._pages_read > _MOST_UNREAD

    def on_commit(self, run: Run) -> None:
        super().on_commit(run)
        if self._last_response is None:  # the first commit comes before the first request
            self._last_response = run.store.pages.last_change()
        self._pages_committed = run.stats.pages
        self._has_news.set()

    def pages(self) -> Generator[PageRecord, None, None]:
        """Start the crawl. Closing the generator stops it, and waits for its last commit."""
        result = start_thread(self.crawl)
        result.add_done_callback(lambda _: self._has_news.set())
        try:
            is_over = False
            while not is_over:
                self._has_news.wait(0.5)
                self._has_news.clear()
                is_over, committed = result.done(), self._pages_committed
                yield from self._unread()
                self._pages_read = committed
            result.result()
        finally:
            # At exit the crawl's thread no longer runs, and ending there is as safe as a kill.
            if not (result.done() or sys.is_finalizing()):
                self.stop.set()
                wait_for(result)

    def _unread(self) -> Iterator[PageRecord]:
        while self._last_response is not None:
            with reading(self.folder) as store:
                batch = list(islice(store.pages.changed_since(self._last_response), _BATCH))
            if not batch:
                return
            self._last_response = batch[-1].response
            yield from map(page_record, batch)


class AsyncPageStream:
    """Not an async generator, which after a `break` would stop the crawl only some time later."""

    def __init__(self, stream: PageStream) -> None:
        self._stop = stream.stop
        self._pages = stream.pages()

    def __del__(self) -> None:
        with suppress(ValueError):  # a thread is still inside it, and has been told to stop
            self._pages.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> PageRecord:
        step = asyncio.get_running_loop().run_in_executor(None, next, self._pages, None)
        try:
            page = await asyncio.shield(step)
        except asyncio.CancelledError:
            self._stop.set()
            with suppress(Exception):  # the cancellation is what the caller must see
                await asyncio.shield(step)
            await self.aclose()
            raise
        if page is None:
            raise StopAsyncIteration
        return page

    async def aclose(self) -> None:
        """Stop the crawl, and wait for its last commit."""
        await asyncio.to_thread(self._pages.close)
