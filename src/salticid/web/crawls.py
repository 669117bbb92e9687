"""The server's crawls: one at a time, each on a thread."""

import logging
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Literal

from pydantic import BaseModel, Field

from salticid.api.browsing import CollectionReader, CollectionSummary
from salticid.api.collection import Collection
from salticid.api.crawl_spec import CrawlSpec, Kind, ServerSettings
from salticid.core.errors import BusyError, SalticidError, UsageError
from salticid.core.log import notify
from salticid.core.progress import Progress
from salticid.store.accounts import Accounts

_KINDS: tuple[Kind, ...] = ("crawl", "forum", "forms")
# A mistake in an order shows at once; loading a model may take longer, and is not waited for.
_START_SECONDS = 3
# Indexing may be cut off anywhere, so closing gives it only a moment.
_INDEX_SECONDS = 5

_JobState = Literal["running", "stopping", "ended", "failed"]

_MOST_SAMPLES = 240


class HarvestSample(BaseModel):
    requests: int
    finds: int


class CrawlResponse(BaseModel):
    order: CrawlSpec
    state: _JobState
    error: str | None
    progress: Progress | None = Field(description="Its last one has a `stop_reason`.")
    sought: str = Field(description="What counts as a find, such as `relevant page`.")
    samples: list[HarvestSample] = Field(description="Finds over requests is the harvest rate.")

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "stopping")


class CrawlJob:
    """The crawl's thread writes it, and any may read it."""

    def __init__(self, order: CrawlSpec, before: CollectionSummary) -> None:
        self.order = order
        self.stop = Event()
        self.begun = Event()
        """Set once the crawl has reported, or has ended."""
        self.ended = Event()
        self.error: Exception | None = None
        self.progress: Progress | None = None
        self._before = before
        self._samples: list[HarvestSample] = []

    def note(self, progress: Progress) -> None:
        sample = HarvestSample(requests=progress.requests, finds=self._finds(progress))
        earlier = [each for each in self._samples if each.requests < sample.requests]
        if len(earlier) >= _MOST_SAMPLES:
            # Thinned evenly over the requests, so that a long crawl keeps its start.
            steps = {
                each.requests * _MOST_SAMPLES // 2 // sample.requests: each for each in earlier
            }
            earlier = list(steps.values())
        self._samples = [*earlier, sample] if sample.requests else []
        self.progress = progress
        self.begun.set()

    def end(self, error: Exception | None) -> None:
        self.error = error
        self.ended.set()
        self.begun.set()

    def snapshot(self) -> CrawlResponse:
        state: _JobState = "stopping" if self.stop.is_set() else "running"
        if self.ended.is_set():
            state = "failed" if self.error else "ended"
        return CrawlResponse(
            order=self.order,
            state=state,
            error=self._error_message(),
            progress=self.progress,
            sought=self._sought(self.progress),
            samples=self._samples,
        )

    def _error_message(self) -> str | None:
        if isinstance(self.error, SalticidError):
            return self.error.with_flags
        return str(self.error) if self.error else None

    def _sought(self, progress: Progress | None) -> str:
        if self.order.kind == "forum":
            return "new post"
        if self.order.kind == "forms":
            return "record" if self.order.harvest else "database"
        return "page" if progress is None or progress.relevant is None else "relevant page"

    def _finds(self, progress: Progress) -> int:
        counts = {"page": progress.pages, "relevant page": progress.relevant or 0} | progress.found
        # These two are counted over all runs.
        earlier = {"database": self._before.databases, "record": self._before.records}
        sought = self._sought(progress)
        return max(0, counts.get(sought, 0) - earlier.get(sought, 0))


class _SupersededError(Exception):
    pass


class CrawlManager:
    def __init__(self, collection: Collection, house: ServerSettings) -> None:
        self._collection = collection
        self._browser = CollectionReader(collection.path)
        self._accounts = Accounts(collection.path)
        self._house = house
        self._lock = Lock()
        self._thread: Thread | None = None
        self.job: CrawlJob | None = None
        """The latest."""

    def start(self, order: CrawlSpec) -> CrawlJob:
        with self._lock:
            if self.job and not self.job.ended.is_set():
                raise BusyError("a crawl is running; stop it first, or wait for it")
            self.stop()  # the last one may still be indexing
            previous, job = self.job, CrawlJob(order, self._browser.summary())
            self.job = job
            self._thread = Thread(target=self._run, args=(job,), daemon=True)
            self._thread.start()
            job.begun.wait(_START_SECONDS)
            if job.error and job.progress is None:
                self.job = previous
                raise job.error
            return job

    def resumable(self) -> dict[Kind, CrawlSpec]:
        """The order that carries on each kind of crawl that the collection has seen."""
        commands = self._browser.commands_run()
        orders = {kind: self._last_order(kind) for kind in _KINDS if kind in commands}
        return {kind: order for kind, order in orders.items() if order}

    def resume(self, kind: Kind, max_pages: int | None) -> CrawlJob:
        order = self.resumable().get(kind)
        if order is None:
            raise UsageError(f"there is no run of `{kind}` to resume; start one")
        return self.start(order.model_copy(update={"max_pages": max_pages or order.max_pages}))

    def stop(self) -> None:
        if job := self.job:
            job.stop.set()

    def close(self) -> None:
        """Stop, and wait for the last commit."""
        self.stop()
        if self.job and self._thread:
            self.job.ended.wait()
            self._thread.join(_INDEX_SECONDS)

    def _run(self, job: CrawlJob) -> None:
        def note(progress: Progress) -> None:
            if job.progress is None:
                self._remember(job.order)
            job.note(progress)

        try:
            job.order.run(self._collection, self._house.plus(stop=job.stop, on_progress=note))
        except Exception as error:
            if not isinstance(error, SalticidError):
                logging.getLogger("uvicorn.error").exception("The crawl failed.")
            job.end(error)
        else:
            job.end(None)
            self._finish_index(job)

    def _finish_index(self, job: CrawlJob) -> None:
        """The slow part of indexing, until the next crawl wants the machine."""

        def check(*_: object) -> None:
            if job.stop.is_set():
                raise _SupersededError

        try:
            check()
            self._collection.index(on_progress=check)
        except (_SupersededError, BusyError):
            pass
        except SalticidError as error:
            notify(f"Indexing was not finished: {error.with_flags}")

    def _remember(self, order: CrawlSpec) -> None:
        # The topic is the collection's by now, and a refresh that has begun goes on by itself.
        again = order.model_copy(update={"topic": None, "retopic": False, "refresh": False})
        with suppress(SalticidError):
            self._accounts.set_setting(f"order.{order.kind}", again.model_dump_json())

    def _last_order(self, kind: Kind) -> CrawlSpec | None:
        """One that was given elsewhere is known only by what the collection kept of it."""
        with suppress(SalticidError):
            if saved := self._accounts.setting(f"order.{kind}"):
                return CrawlSpec.model_validate_json(saved)
        if kind != "forum":
            return CrawlSpec(kind=kind)
        forums = self._browser.forums()
        return CrawlSpec(kind=kind, urls=[forums[-1].url]) if forums else None
