"""What runners with several workers share: dealing out jobs to workers that come and go."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Coroutine
from typing import Any

from salticid.core.errors import SalticidError
from salticid.core.fetch import Failure, Job, Outcome
from salticid.core.url import host_of
from salticid.engine.runners.base import JOBS_PER_WORKER, Runner

_DEATHS_IN_A_ROW = 10


class PoolWorker:
    """A living worker."""

    def __init__(self, send: Callable[[list[Job]], None]) -> None:
        self.send = send
        self.jobs: set[int] = set()


class Pool(Runner):
    def __init__(self) -> None:
        super().__init__()
        self._workers: list[PoolWorker] = []
        self._unsent: list[Job] = []
        self._tasks: list[asyncio.Task[None]] = []
        self._most_workers = 0
        self._deaths = 0

    @property
    def capacity(self) -> int:
        return max(1, len(self._workers)) * JOBS_PER_WORKER

    def submit(self, job: Job) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._distribute)
        self._unsent.append(job)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        """Run it until the pool closes. An error in it ends the crawl."""
        task = asyncio.create_task(work)
        task.add_done_callback(self._note_error)
        self._tasks.append(task)

    def _note_error(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            self._fail(error)

    def _join(self, send: Callable[[list[Job]], None]) -> PoolWorker:
        self._workers.append(PoolWorker(send))
        self._most_workers = max(self._most_workers, len(self._workers))
        self._distribute()
        return self._workers[-1]

    def _done(self, worker: PoolWorker, outcome: Outcome) -> None:
        worker.jobs.remove(outcome.id)
        self._deaths = 0
        self._deliver(outcome)

    def _remove(self, worker: PoolWorker | None) -> None:
        """A worker died, perhaps before it had joined."""
        if worker:
            self._workers.remove(worker)
            # Their requests may have been made, so the engine must pace and count the repeats.
            for job in worker.jobs:
                self._deliver(Outcome(job, failure=Failure("worker", "its worker died")))
        self._deaths += 1
        if self._deaths >= _DEATHS_IN_A_ROW * max(1, self._most_workers):
            raise SalticidError("the workers keep dying; check the memory, or use fewer --workers")

    def _distribute(self) -> None:
        if not self._workers:
            return
        batches: dict[PoolWorker, list[Job]] = defaultdict(list)
        for job in self._unsent:
            # A host stays with one worker, and so on one connection, unless that one is behind.
            usual = self._workers[hash(host_of(job.url)) % len(self._workers)]
            idlest = min(self._workers, key=lambda worker: len(worker.jobs))
            worker = usual if len(usual.jobs) <= 1.25 * len(idlest.jobs) else idlest
            worker.jobs.add(job.id)
            batches[worker].append(job)
        self._unsent.clear()
        for worker, batch in batches.items():
            worker.send(batch)
