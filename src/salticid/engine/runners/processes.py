"""Running jobs in worker processes on this machine."""

from salticid.engine.runners.child import Child
from salticid.engine.runners.pool import Pool
from salticid.engine.workers.worker import WorkerSetup


class ProcessRunner(Pool):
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
