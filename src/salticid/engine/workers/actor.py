"""A worker as a Ray actor. Jobs and outcomes pass as bytes, which the driver need not open."""

import asyncio
import os
import pickle

from salticid.core.fetch import Job
from salticid.core.version import __version__
from salticid.engine.workers.worker import Worker, WorkerSetup
from salticid.net.sockets import allow_many_connections


class Actor:
    """What Ray runs on a node."""

    def __init__(self) -> None:
        self._outcomes: list[bytes] = []
        self._arrived = asyncio.Event()

    async def version(self) -> str:
        return __version__

    async def start(self, setup: WorkerSetup, proxy_variables: dict[str, str]) -> None:
        if proxy_variables:  # the user's, in place of the node's own
            for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
                del os.environ[name]
            os.environ.update(proxy_variables)
        allow_many_connections()
        self._worker = Worker(setup)

    async def submit(self, batch: bytes) -> None:
        try:
            await asyncio.gather(*map(self._do, pickle.loads(batch)))
        except Exception:
            os._exit(1)  # as a worker process would, so that no job is waited for in vain

    async def collect(self) -> list[bytes]:
        """The outcomes so far, once there is one."""
        await self._arrived.wait()
        self._arrived.clear()
        outcomes, self._outcomes = self._outcomes, []
        return outcomes

    async def _do(self, job: Job) -> None:
        outcome = await self._worker.do(job)
        self._outcomes.append(pickle.dumps(outcome))
        self._arrived.set()
