"""The process that keeps a crawl's actors on a Ray cluster, and relays their jobs and outcomes.

Ray takes over a process's signals and may end it, and each call costs time that the one writer
cannot spare. So the engine leaves Ray to this process.
"""

import asyncio
import os
from contextlib import suppress
from itertools import count
from typing import Any

from salticid.core.errors import SalticidError
from salticid.core.version import __version__
from salticid.engine.workers.cluster import LOCAL, ClusterSpec
from salticid.engine.workers.messages import EngineChannel
from salticid.engine.workers.worker import WorkerSetup

# More than one writer can keep busy; see docs/methods/performance.md.
_MOST_UNASKED = 16


class _Driver:
    def __init__(self, engine: EngineChannel, setup: WorkerSetup) -> None:
        import ray

        from salticid.engine.workers.actor import Actor

        self._engine = engine
        self._setup = setup
        self._actor_class: Any = ray.remote(num_cpus=1, scheduling_strategy="SPREAD")(Actor)
        self._actors: dict[int, Any] = {}
        self._numbers = count()

    async def run(self, workers: int) -> None:
        self._engine.listen(self._pass_on)
        await asyncio.gather(*(self._keep_one() for _ in range(workers)))

    def _pass_on(self, message: tuple[int, bytes]) -> None:
        number, batch = message
        if actor := self._actors.get(number):
            actor.submit.remote(batch)

    async def _keep_one(self) -> None:
        """An actor waits for a free CPU on any node, so the crawl goes on with those it has."""
        import ray

        while True:
            number, actor = next(self._numbers), self._actor_class.remote()
            try:
                await self._start(actor)
                self._actors[number] = actor
                self._engine.send(("joined", number, None))
                while True:
                    self._engine.send(("outcomes", number, await actor.collect.remote()))
            except ray.exceptions.RayError as error:
                if "ModuleNotFoundError" in str(error) or "ImportError" in str(error):
                    raise _not_installed("cannot import it") from error
            # One that was only cut off must not go on with jobs that are given out again.
            ray.kill(actor)
            self._actors.pop(number, None)
            self._engine.send(("left", number, None))

    async def _start(self, actor: Any) -> None:
        if (version := await actor.version.remote()) != __version__:
            raise _not_installed(f"has {version}")
        proxies = {name: os.environ[name] for name in os.environ if name.lower().endswith("_proxy")}
        await actor.start.remote(self._setup, proxies)


def _not_installed(cause: str) -> SalticidError:
    return SalticidError(
        f"a node of the Ray cluster {cause}; install salticid {__version__} on every node"
    )


def _connect(spec: ClusterSpec) -> int:
    """Returns how many workers to keep."""
    import ray

    if spec.address == LOCAL:
        workers = spec.workers or min(os.cpu_count() or 1, _MOST_UNASKED)
        room = 200_000_000  # outcomes pass through it for a moment
        ray.init(LOCAL, num_cpus=workers, object_store_memory=room, include_dashboard=False)
        return workers
    ray.init(spec.address, log_to_driver=False)
    cpus = int(ray.cluster_resources().get("CPU", 1))
    return spec.workers or min(cpus, _MOST_UNASKED)


def _leave() -> None:
    import ray

    ray.shutdown()


def main() -> None:
    engine = EngineChannel(_leave)
    spec: ClusterSpec = engine.receive()
    try:
        workers = _connect(spec)
        asyncio.run(_Driver(engine, spec.setup).run(workers))
    except Exception as error:
        cause = next(iter(str(error).splitlines()), repr(error))
        is_ours = isinstance(error, SalticidError)
        message = cause if is_ours else f"cannot use Ray at {spec.address}: {cause}"
        engine.send(("failed", 0, message))
    finally:
        with suppress(Exception):
            _leave()


if __name__ == "__main__":
    main()
