"""What every runner promises."""

import asyncio
import time
from contextlib import suppress

from salticid.core.fetch import Job, Outcome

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
