"""Running a crawler on a collection, on a thread of its own, and streaming its pages."""

import asyncio
import sys
from collections.abc import Callable, Coroutine, Generator, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from copy import copy
from itertools import islice
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Any, Self, TypeVar

from salticid.api.background_index import BackgroundIndex
from salticid.api.options import CrawlOptions, keep_from, settings_from
from salticid.api.run_options import recorded_options
from salticid.core.blas import one_thread
from salticid.core.completeness import Completeness
from salticid.core.errors import UsageError
from salticid.core.progress import Progress
from salticid.core.url import Logins, typed_url
from salticid.crawlers import registry
from salticid.crawlers.page import Page
from salticid.crawlers.topic.trainer import apply_marks
from salticid.engine.crawler import Crawler
from salticid.engine.loop import CrawlLoop, Monitor
from salticid.engine.request import Request
from salticid.engine.run import Run
from salticid.engine.runners import make_runner
from salticid.engine.workers.reader import ResponseReader
from salticid.engine.workers.worker import WorkerSetup, new_event_loop, seldom_collected
from salticid.export.common import PageRecord, page_record
from salticid.importing.rereading import apply_keep
from salticid.store.folder import Store, check, reading, writing
from salticid.store.removals import Removals

if TYPE_CHECKING:
    from salticid.crawlers.redaction import Redactor

_MOST_UNREAD = 100
_BATCH = 100

Result = TypeVar("Result")


class Launcher(Monitor):
    """Joins the engine to a collection, its search index and the caller.

    Making one checks the options and calls the crawler's `start`, so that a mistake in either
    is raised before a collection is made.
    """

    def __init__(
        self,
        folder: Path,
        crawler: Crawler,
        options: CrawlOptions,
        logins: Logins | None = None,
        arguments: Mapping[str, object] | None = None,
    ) -> None:
        """`arguments` are the command's own, which are stored with the options."""
        self.folder = folder
        self.stop = options.get("stop") or Event()
        self._crawler = crawler
        self._settings = settings = settings_from(options, logins)
        self._keep = keep_from(options)
        self._report = options.get("on_progress")
        self.seeds = _seeds_of(crawler, settings.secrets.logins)
        self._recorded = recorded_options({**(arguments or {}), **options}, settings, self.seeds)
        policy = crawler.policy
        self._reader = ResponseReader(
            Page, crawler.extract, policy.link_context, policy.catches_errors
        )
        has_workers = settings.ray or (settings.workers or 1) > 1
        reader = self._reader.portable() if has_workers else self._reader
        self._setup = WorkerSetup(settings.http_settings, reader)

    def run(self) -> Progress:
        """Block until the crawl stops."""
        return run_on_thread(self.crawl, self.stop)

    async def crawl(self) -> Progress:
        opening = writing(self.folder, create_with=registry.TABLES)
        with one_thread(), seldom_collected(), opening as store:
            apply_keep(store, self._keep)
            self._reader.keep = self._setup.reader.keep = store.keep
            self._reader.redact = self._setup.reader.redact = _redactor(store)
            run = Run(store, self._crawler, self.seeds, self._settings, self._reader)
            store.runs.set_options(run.number, self._recorded)
            with BackgroundIndex(self.folder) as self._index:
                runner = make_runner(self._settings, self._setup)
                progress = await CrawlLoop(run, runner, self).crawl()
            apply_marks(store)  # only a crawl toward the topic takes them up as it goes
            return progress

    def should_stop(self) -> bool:
        return self.stop.is_set()

    def on_progress(self, progress: Progress) -> None:
        if self._report:
            self._report(progress)

    def on_commit(self, run: Run) -> None:
        self._index.on_commit()

    def on_last_commit(self, report_waiting: Callable[[str], bool]) -> None:
        self._index.finish(
            lambda done, total: not report_waiting(f"Indexing words: {done:,} of {total:,}")
        )

    def on_failed_start(self, run: Run) -> None:
        if run.store.topic != run.start.topic:
            from salticid.crawlers.topic.trainer import restore_topic

            restore_topic(run.store, run.start.topic)
            registry.follow_topic(run.store)

    def completeness(self, run: Run) -> Completeness:
        return registry.completeness(run.store, run.name)


class PageStream(Launcher):
    """Pages are read back from the collection, so none waits in memory for a slow reader."""

    commit_seconds = 0.2

    def __init__(
        self,
        folder: Path,
        crawler: Crawler,
        options: CrawlOptions,
        logins: Logins,
        arguments: Mapping[str, object],
    ) -> None:
        super().__init__(folder, crawler, options, logins, arguments)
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
                records = [page_record(store, page) for page in batch]
            if not batch:
                return
            self._last_response = batch[-1].response
            yield from records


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


def _redactor(store: Store) -> "Redactor | None":
    if not Removals(store.db).all():
        return None
    from salticid.crawlers.redaction import redactor_of

    return redactor_of(store)


def check_links(folder: Path, options: CrawlOptions) -> Progress:
    """Ask for each linked URL that no crawl has asked for."""
    from salticid.reports.audit.link_check import LinkCheck

    check(folder, must_exist=True)
    return Launcher(folder, LinkCheck(), options).run()


def start_thread(work: Callable[[], Coroutine[Any, Any, Result]]) -> Future[Result]:
    """The work gets an event loop of its own, so the caller may be inside a running one."""
    result: Future[Result] = Future()

    def main() -> None:
        try:
            with asyncio.Runner(loop_factory=new_event_loop) as runner:
                value = runner.run(work())
            result.set_result(value)
        except BaseException as error:
            result.set_exception(error)

    Thread(target=main, name="salticid-crawl", daemon=True).start()
    return result


def run_on_thread(work: Callable[[], Coroutine[Any, Any, Result]], stop: Event) -> Result:
    """Ctrl-C sets `stop`, waits for the last commit, and is raised again. A second is at once."""
    result = start_thread(work)
    try:
        wait_for(result)
    except KeyboardInterrupt:
        stop.set()
        wait_for(result)
        raise
    return result.result()


def wait_for(result: Future[Any]) -> None:
    # In steps, since a wait with no end is deaf to Ctrl-C on Windows.
    while not wait([result], timeout=0.5).done:
        pass


def _seeds_of(crawler: Crawler, logins: Logins) -> list[Request]:
    started = crawler.start()
    seeds = []
    for request in [started] if isinstance(started, Request) else started or ():
        if not isinstance(request, Request):
            raise UsageError(f"start must yield Requests, not a {type(request).__name__}")
        seed = copy(request)
        seed.url, seed.source = typed_url(request.url, logins), request.source or "seed"
        seeds.append(seed)
    return seeds
