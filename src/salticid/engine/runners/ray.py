"""Running jobs on a Ray cluster, through the process of `workers/driver.py`."""

import asyncio
import pickle
import tempfile
from asyncio.subprocess import DEVNULL
from functools import partial
from pathlib import Path

from salticid.core.errors import SalticidError
from salticid.core.fetch import Job
from salticid.engine.runners.pool import Child, Pool, PoolWorker
from salticid.engine.workers.cluster import LOCAL, ClusterSpec, private_cluster_variables

# Long enough for an autoscaler to bring up a node.
_WORKERLESS_SECONDS = 300
_SHUTDOWN_SECONDS = 20.0


class RayRunner(Pool):
    """Runs jobs on Ray actors."""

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
