"""The crawls that the server runs: one at a time, each on a thread."""

import logging
from contextlib import suppress
from threading import Event, Lock, Thread
from typing import Literal

from pydantic import BaseModel, Field

from salticid.api.browsing import Activity, CollectionReader, CollectionSummary
from salticid.api.collection import Collection
from salticid.api.crawl_spec import CrawlSpec, Kind, ServerSettings
from salticid.core.errors import BusyError, SalticidError, UsageError, notify
from salticid.core.progress import Progress
from salticid.store.accounts import Accounts

_KINDS: tuple[Kind, ...] = ("crawl", "forum", "forms")
# A mistake in a spec shows at once; loading a model may take longer, and is not waited for.
_START_SECONDS = 3
# Indexing may be cut off anywhere, so closing gives it only a moment.
_INDEX_SECONDS = 5
_MAX_SAMPLES = 240

_JobState = Literal["running", "stopping", "ended", "failed"]


class HarvestSample(BaseModel):
    """A point of a crawl's harvest curve."""

    requests: int
    finds: int


class CrawlResponse(BaseModel):
    """A crawl's state and progress."""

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
    """One crawl and its progress. The crawl's thread writes to it, and any thread may read."""

    def __init__(self, spec: CrawlSpec, before: CollectionSummary) -> None:
        self.spec = spec
        self.stop = Event()
        self.started = Event()
        """Set once the crawl has reported, or has ended."""
        self.ended = Event()
        self.error: Exception | None = None
        self.progress: Progress | None = None
        self.last_run: int | None = None
        """Once it has ended: the number of the collection's latest run at that time."""
        self._before = before
        self._samples: list[HarvestSample] = []

    def on_progress(self, progress: Progress) -> None:
        sample = HarvestSample(requests=progress.requests, finds=self._finds(progress))
        earlier = [each for each in self._samples if each.requests < sample.requests]
        if len(earlier) >= _MAX_SAMPLES:
            # Thinned evenly over the requests, so that a long crawl keeps its start.
            steps = {each.requests * _MAX_SAMPLES // 2 // sample.requests: each for each in earlier}
            earlier = list(steps.values())
        self._samples = [*earlier, sample] if sample.requests else []
        self.progress = progress
        self.started.set()

    def end(self, error: Exception | None, activity: Activity | None) -> None:
        self.error = error
        self.last_run = activity.run.id if activity else None
        self.ended.set()
        self.started.set()

    def snapshot(self) -> CrawlResponse:
        state: _JobState = "stopping" if self.stop.is_set() else "running"
        if self.ended.is_set():
            state = "failed" if self.error else "ended"
        error = self.error.with_flags if isinstance(self.error, SalticidError) else self.error
        return CrawlResponse(
            order=self.spec,
            state=state,
            error=str(error) if error else None,
            progress=self.progress,
            sought=self._target(self.progress),
            samples=self._samples,
        )

    def _target(self, progress: Progress | None) -> str:
        if self.spec.kind == "forum":
            return "new post"
        if self.spec.kind == "forms":
            return "record" if self.spec.harvest else "database"
        return "page" if progress is None or progress.relevant is None else "relevant page"

    def _finds(self, progress: Progress) -> int:
        counts = {"page": progress.pages, "relevant page": progress.relevant or 0} | progress.found
        # These two are counted over all runs.
        earlier = {"database": self._before.databases, "record": self._before.records}
        target = self._target(progress)
        return max(0, counts.get(target, 0) - earlier.get(target, 0))


class CrawlManager:
    """Starts, stops and resumes the server's crawls, and indexes after each."""

    def __init__(self, collection: Collection, settings: ServerSettings) -> None:
        self._collection = collection
        self._reader = CollectionReader(collection.path)
        self._accounts = Accounts(collection.path)
        self._settings = settings
        self._lock = Lock()
        self._thread: Thread | None = None
        self.job: CrawlJob | None = None
        """The latest crawl."""

    def start(self, spec: CrawlSpec) -> CrawlJob:
        """Start a crawl. An error that comes before its first progress is raised here."""
        with self._lock:
            if self.job and not self.job.ended.is_set():
                raise BusyError("a crawl is running; stop it first, or wait for it")
            self.stop()  # the last one may still be indexing
            previous, job = self.job, CrawlJob(spec, self._reader.summary())
            self.job = job
            self._thread = Thread(target=self._run, args=(job,), daemon=True)
            self._thread.start()
            job.started.wait(_START_SECONDS)
            if job.error and job.progress is None:
                self.job = previous
                raise job.error
            return job

    def resumable(self) -> dict[Kind, CrawlSpec]:
        """The spec that resumes each kind of crawl that the collection has seen."""
        commands = self._reader.commands_run()
        specs = {kind: self._last_spec(kind) for kind in _KINDS if kind in commands}
        return {kind: spec for kind, spec in specs.items() if spec}

    def resume(self, kind: Kind, max_pages: int | None) -> CrawlJob:
        spec = self.resumable().get(kind)
        if spec is None:
            raise UsageError(f"there is no run of `{kind}` to resume; start one")
        return self.start(spec.model_copy(update={"max_pages": max_pages or spec.max_pages}))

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
        def on_progress(progress: Progress) -> None:
            if job.progress is None:
                self._save_spec(job.spec)
            job.on_progress(progress)

        try:
            job.spec.run(
                self._collection, self._settings.plus(stop=job.stop, on_progress=on_progress)
            )
        except Exception as error:
            if not isinstance(error, SalticidError):
                logging.getLogger("uvicorn.error").exception("The crawl failed.")
            job.end(error, self._activity())
        else:
            job.end(None, self._activity())
            self._finish_index(job)

    def _activity(self) -> Activity | None:
        with suppress(SalticidError):  # the job must end even if its collection is unreadable
            return self._reader.activity()
        return None

    def _finish_index(self, job: CrawlJob) -> None:
        """Run the slow part of indexing, until another crawl starts."""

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

    def _save_spec(self, spec: CrawlSpec) -> None:
        # The topic is the collection's by now, and a refresh that has begun goes on by itself.
        again = spec.model_copy(update={"topic": None, "retopic": False, "refresh": False})
        with suppress(SalticidError):
            self._accounts.set_setting(f"order.{spec.kind}", again.model_dump_json())

    def _last_spec(self, kind: Kind) -> CrawlSpec | None:
        """For a crawl that no server started, the spec is rebuilt from the collection."""
        with suppress(SalticidError):
            if saved := self._accounts.setting(f"order.{kind}"):
                return CrawlSpec.model_validate_json(saved)
        if kind != "forum":
            return CrawlSpec(kind=kind)
        forums = self._reader.forums()
        return CrawlSpec(kind=kind, urls=[forums[-1]["url"]]) if forums else None


class _SupersededError(Exception):
    """Interrupts indexing when the job is stopped."""
