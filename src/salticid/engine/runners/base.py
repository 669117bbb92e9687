"""The interface of runners, and the runner that needs no other process."""

import asyncio
import time
from contextlib import suppress

from salticid.core.fetch import Job, Outcome
from salticid.engine.workers.worker import Worker, WorkerSetup

JOBS_PER_WORKER = 256


class Runner:
    """Gives exactly one outcome for each job, in any order. Lives inside an event loop."""

    def __init__(self) -> None:
        self._outcomes: list[Outcome] = []
        self._error: BaseException | None = None
        self._arrived = asyncio.Event()

    @property
    def capacity(self) -> int:
        """How many jobs may be out at once."""
        return JOBS_PER_WORKER

    def submit(self, job: Job) -> None:
        raise NotImplementedError

    async def close(self) -> None:
        """Abandon the jobs that are still out."""
        raise NotImplementedError

    async def collect(self, seconds: float) -> list[Outcome]:
        """The outcomes so far, after waiting at most so long for the first."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._arrived.wait()
        self._arrived.clear()
        if self._error:
            raise self._error
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    def _deliver(self, outcome: Outcome) -> None:
        outcome.answered_at = time.monotonic() - outcome.age
        self._outcomes.append(outcome)
        self._arrived.set()

    def _fail(self, error: BaseException) -> None:
        self._error = error
        self._arrived.set()


class InlineRunner(Runner):
    """Runs jobs on the engine's own event loop."""

    def __init__(self, setup: WorkerSetup) -> None:
        super().__init__()
        self._worker = Worker(setup)
        self._tasks: set[asyncio.Task[Outcome]] = set()

    def submit(self, job: Job) -> None:
        task = asyncio.create_task(self._worker.do(job))
        self._tasks.add(task)
        task.add_done_callback(self._finish)

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self._worker.close()

    def _finish(self, task: asyncio.Task[Outcome]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        if error := task.exception():
            self._fail(error)
        else:
            self._deliver(task.result())
