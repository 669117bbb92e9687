"""Runners with several workers: the pool that distributes jobs, and worker processes."""

import asyncio
import pickle
from asyncio.subprocess import PIPE, Process
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from typing import Any, Self

from salticid.core.children import child_environment, module_command
from salticid.core.errors import SalticidError
from salticid.core.fetch import Failure, Job, Outcome
from salticid.core.url import host_of
from salticid.engine.runners.base import JOBS_PER_WORKER, Runner
from salticid.engine.workers.messages import HEAD_BYTES, frame
from salticid.engine.workers.worker import WorkerSetup

_BUFFER_BYTES = 4_000_000
_DEATHS_IN_A_ROW = 10


class Child:
    """One of our modules as a child process. multiprocessing would run the user's script again."""

    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @classmethod
    async def start(cls, module: str, variables: dict[str, str], stderr: int | None = None) -> Self:
        process = await asyncio.create_subprocess_exec(
            *module_command(module),
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            limit=_BUFFER_BYTES,
            env=child_environment() | variables,
        )
        return cls(process)

    def send(self, message: object) -> None:
        with suppress(OSError, RuntimeError):  # it died, and `messages` is about to end
            if not self._input.is_closing():
                self._input.write(frame(message))

    async def messages(self) -> AsyncIterator[Any]:
        """The child's messages, until it ends."""
        with suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await self._output.readexactly(HEAD_BYTES))
                yield pickle.loads(await self._output.readexactly(size))

    async def stop(self, patience: float = 0.0) -> None:
        """Kill the child, unless it ends by itself within so many seconds."""
        self._input.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._output.read(), patience)
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()


class PoolWorker:
    """A living worker."""

    def __init__(self, send: Callable[[list[Job]], None]) -> None:
        self.send = send
        self.jobs: set[int] = set()


class Pool(Runner):
    """Distributes jobs to workers that may come and go."""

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


class ProcessRunner(Pool):
    """Runs jobs in worker processes on this machine, and replaces those that die."""

    def __init__(self, setup: WorkerSetup, workers: int) -> None:
        super().__init__()
        for _ in range(workers):
            self._start(self._keep_one(setup))

    async def _keep_one(self, setup: WorkerSetup) -> None:
        while True:
            child = await Child.start("salticid.engine.workers.process", {})
            try:
                child.send(setup)
                worker = self._join(child.send)
                async for outcome in child.messages():
                    self._done(worker, outcome)
                self._remove(worker)
            finally:
                await child.stop()
