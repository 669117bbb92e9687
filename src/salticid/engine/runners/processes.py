"""Running jobs in worker processes on this machine."""

from salticid.core.settings import HttpSettings
from salticid.engine.runners.child import Child
from salticid.engine.runners.pool import Pool


class ProcessRunner(Pool):
    def __init__(self, manners: HttpSettings, workers: int) -> None:
        super().__init__()
        for _ in range(workers):
            self._start(self._keep_one(manners))

    async def _keep_one(self, manners: HttpSettings) -> None:
        while True:
            child = await Child.start("salticid.engine.workers.process", {})
            try:
                child.send(manners)
                member = self._join(child.send)
                async for outcome in child.messages():
                    self._done(member, outcome)
                self._bury(member)
            finally:
                await child.stop()
