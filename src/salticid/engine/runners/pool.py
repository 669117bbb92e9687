"""What runners with several workers share: dealing out jobs, and replacing a worker that dies."""

import asyncio

from salticid.engine.runners.base import JOBS_PER_WORKER, Runner
from salticid.model.errors import SalticidError
from salticid.model.fetch import Failure, Job, Outcome
from salticid.model.settings import Manners
from salticid.model.url import host_of

_DEATHS_IN_A_ROW = 10


class Slot:
    """One worker's place in the pool, which outlives the worker."""

    def __init__(self) -> None:
        self.unsent: list[Job] = []
        self.sent: set[int] = set()
        self.deaths = 0
        self.has_unsent = asyncio.Event()

    @property
    def load(self) -> int:
        return len(self.unsent) + len(self.sent)

    async def next_batch(self) -> list[Job]:
        await self.has_unsent.wait()
        self.has_unsent.clear()
        batch, self.unsent = self.unsent, []
        self.sent.update(job.id for job in batch)
        return batch


class Pool(Runner):
    def __init__(self, manners: Manners, workers: int) -> None:
        super().__init__()
        self.capacity = workers * JOBS_PER_WORKER
        self._manners = manners
        self._slots = [Slot() for _ in range(workers)]
        self._tasks = [asyncio.create_task(self._keep_filled(slot)) for slot in self._slots]

    def submit(self, job: Job) -> None:
        # A host stays with one worker, and so on one connection, unless that one is behind.
        usual = self._slots[hash(host_of(job.url)) % len(self._slots)]
        idlest = min(self._slots, key=lambda slot: slot.load)
        slot = usual if usual.load <= 1.25 * idlest.load else idlest
        slot.unsent.append(job)
        slot.has_unsent.set()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _work(self, slot: Slot) -> None:
        """Start a worker and give it the slot's jobs. Returns when it dies."""
        raise NotImplementedError

    def _done(self, slot: Slot, outcome: Outcome) -> None:
        slot.sent.remove(outcome.id)
        slot.deaths = 0
        self._deliver(outcome)

    async def _keep_filled(self, slot: Slot) -> None:
        try:
            while slot.deaths < _DEATHS_IN_A_ROW:
                await self._work(slot)
                slot.deaths += 1
                # Their requests may have been made, so the engine must pace and count the repeats.
                while slot.sent:
                    failure = Failure("worker", "its worker died")
                    self._deliver(Outcome(slot.sent.pop(), failure=failure))
            raise SalticidError("the workers keep dying; check the memory, or use fewer --workers")
        except Exception as error:
            self._fail(error)
