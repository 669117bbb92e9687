"""One crawl that the server runs, and what is known of it so far."""

from threading import Event
from typing import Literal

from pydantic import BaseModel, Field

from salticid.api.crawl_spec import CrawlSpec
from salticid.core.progress import Progress
from salticid.store.listings import Holdings

State = Literal["running", "stopping", "ended", "failed"]

_MOST_SAMPLES = 240


class Sample(BaseModel):
    requests: int
    finds: int


class Snapshot(BaseModel):
    order: CrawlSpec
    state: State
    error: str | None
    progress: Progress | None = Field(description="Its last one has a `stop_reason`.")
    sought: str = Field(description="What counts as a find, such as `relevant page`.")
    samples: list[Sample] = Field(description="Finds over requests is the harvest rate.")

    @property
    def is_active(self) -> bool:
        return self.state in ("running", "stopping")


class Job:
    """The crawl's thread writes it, and any may read it."""

    def __init__(self, order: CrawlSpec, before: Holdings) -> None:
        self.order = order
        self.stop = Event()
        self.begun = Event()
        """Set once the crawl has reported, or has ended."""
        self.ended = Event()
        self.error: Exception | None = None
        self.progress: Progress | None = None
        self._before = before
        self._samples: list[Sample] = []

    def note(self, progress: Progress) -> None:
        sample = Sample(requests=progress.requests, finds=self._finds(progress))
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

    def snapshot(self) -> Snapshot:
        state: State = "stopping" if self.stop.is_set() else "running"
        if self.ended.is_set():
            state = "failed" if self.error else "ended"
        return Snapshot(
            order=self.order,
            state=state,
            error=str(self.error) if self.error else None,
            progress=self.progress,
            sought=self._sought(self.progress),
            samples=self._samples,
        )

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
