"""Where jobs run: in the engine's process, in worker processes, or on a Ray cluster."""

import asyncio
import pickle
import tempfile
import time
from asyncio.subprocess import DEVNULL, PIPE, Process
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

from salticid.core.children import child_environment, module_command
from salticid.core.errors import SalticidError
from salticid.core.fetch import Failure, Job, Outcome
from salticid.core.settings import Settings
from salticid.core.url import host_of
from salticid.engine.workers.cluster import LOCAL, ClusterSpec, private_cluster_variables
from salticid.engine.workers.messages import HEAD_BYTES, frame
from salticid.engine.workers.worker import Worker, WorkerSetup
from salticid.net.sockets import allow_many_connections

JOBS_PER_WORKER = 256
_BUFFER_BYTES = 4_000_000
_DEATHS_IN_A_ROW = 10
# Long enough for an autoscaler to bring up a node.
_WORKERLESS_SECONDS = 300
_SHUTDOWN_SECONDS = 20.0


class Runner:
    """Gives exactly one outcome for each job, in any order. Lives inside an event loop."""

    def __init__(self) -> None:
        self._outcomes: list[Outcome] = []
        self._error: BaseException | None = None
        self._arrived = asyncio.Event()
        self._tasks: set[asyncio.Task[Outcome | None]] = set()

    @property
    def capacity(self) -> int:
        """How many jobs may be out at once."""
        return JOBS_PER_WORKER

    def submit(self, job: Job) -> None:
        raise NotImplementedError

    async def close(self) -> None:
        """Abandon the jobs that are still out."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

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

    def _start(self, work: Coroutine[Any, Any, Outcome | None]) -> None:
        """Run it in the background, and deliver its outcome if any. An error ends the crawl."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._finish)

    def _finish(self, task: asyncio.Task[Outcome | None]) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        if error := task.exception():
            self._error = error
            self._arrived.set()
        elif outcome := task.result():
            self._deliver(outcome)


class InlineRunner(Runner):
    """Runs jobs on the engine's own event loop."""

    def __init__(self, setup: WorkerSetup) -> None:
        super().__init__()
        self._worker = Worker(setup)

    def submit(self, job: Job) -> None:
        self._start(self._worker.do(job))

    async def close(self) -> None:
        await super().close()
        await self._worker.close()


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
        self._most_workers = 0
        self._deaths = 0

    @property
    def capacity(self) -> int:
        return max(1, len(self._workers)) * JOBS_PER_WORKER

    def submit(self, job: Job) -> None:
        if not self._unsent:
            asyncio.get_running_loop().call_soon(self._distribute)
        self._unsent.append(job)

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


class RayRunner(Pool):
    """Runs jobs on Ray actors, through the process of `workers/driver.py`."""

    def __init__(self, spec: ClusterSpec) -> None:
        super().__init__()
        self._spec = spec
        self._start(self._drive())
        self._start(self._require_a_worker())

    async def _drive(self) -> None:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            is_local = self._spec.address == LOCAL
            variables = private_cluster_variables(Path(home)) if is_local else {}
            driver = await Child.start("salticid.engine.workers.driver", variables, stderr=DEVNULL)
            try:
                driver.send(self._spec)
                await self._relay(driver)
            finally:
                await driver.stop(_SHUTDOWN_SECONDS)

    async def _relay(self, driver: Child) -> None:
        def send(number: int, batch: list[Job]) -> None:
            driver.send((number, pickle.dumps(batch)))

        workers: dict[int, PoolWorker] = {}
        async for event, number, content in driver.messages():
            if event == "outcomes":
                for outcome in content:
                    self._done(workers[number], pickle.loads(outcome))
            elif event == "joined":
                workers[number] = self._join(partial(send, number))
            elif event == "left":
                self._remove(workers.pop(number, None))
            else:
                raise SalticidError(content)
        raise SalticidError(
            f"lost the Ray cluster at {self._spec.address}; the same command resumes the crawl"
        )

    async def _require_a_worker(self) -> None:
        seconds = 0
        while seconds < _WORKERLESS_SECONDS:
            await asyncio.sleep(1)
            seconds = 0 if self._workers else seconds + 1
        raise SalticidError(
            f"the Ray cluster at {self._spec.address} has had no free CPU for "
            f"{_WORKERLESS_SECONDS // 60} minutes; free one or add a node, and resume"
        )


def make_runner(settings: Settings, setup: WorkerSetup) -> Runner:
    """Must be called inside a running event loop."""
    allow_many_connections()  # worker processes inherit it
    if settings.ray:
        return RayRunner(ClusterSpec(settings.ray, settings.workers, setup))
    if settings.workers and settings.workers > 1:
        return ProcessRunner(setup, settings.workers)
    return InlineRunner(setup)
