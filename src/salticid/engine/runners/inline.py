"""Running jobs on the engine's own event loop."""

import asyncio

from salticid.core.fetch import Job, Outcome
from salticid.engine.runners.base import Runner
from salticid.engine.workers.worker import Worker, WorkerSetup


class InlineRunner(Runner):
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
