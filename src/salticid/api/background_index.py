"""When a crawl indexes its words: in its idle time, and otherwise hardly at all.

A search catches up first, so a stored page is findable at once either way.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from salticid.core.errors import BusyError

_INTERVAL_SECONDS = 3.0
_IDLE_SHARE = 0.5
# Below these a backlog is not worth leaving, and above them it would hold a search up for long.
_LEFT_TO_A_SEARCH = range(1_000, 10_000)


class BackgroundIndex:
    """Call it only from the thread that crawls, whose busy time it measures."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._thread = ThreadPoolExecutor(1, "salticid-index")
        self._work: Future[None] | None = None
        self._looked_at, self._busy = time.monotonic(), time.thread_time()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def on_commit(self) -> None:
        """Index one batch on a thread, if the crawl has mostly been waiting."""
        now, busy = time.monotonic(), time.thread_time()
        if now - self._looked_at < _INTERVAL_SECONDS or (self._work and not self._work.done()):
            return
        self._await_work()
        if busy - self._busy < _IDLE_SHARE * (now - self._looked_at):
            self._work = self._thread.submit(self._index, lambda done, _: done > 0)
        self._looked_at, self._busy = now, busy

    def finish(self, on_batch: Callable[[int, int], bool]) -> None:
        """After the last commit. `on_batch` is called only if there is much to do."""
        self._await_work()
        self._index(
            lambda done, total: (
                total in _LEFT_TO_A_SEARCH
                or (total >= _LEFT_TO_A_SEARCH.stop and on_batch(done, total))
            )
        )

    def _await_work(self) -> None:
        work, self._work = self._work, None
        if work:
            work.result()

    def _index(self, on_batch: Callable[[int, int], bool]) -> None:
        from salticid.search.indexer import index_words

        with suppress(BusyError):  # a search is seeing to it
            index_words(self._folder, on_batch, patience=0)
