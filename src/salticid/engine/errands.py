"""Requests that are not in the queue, and go before their host's pages."""

import asyncio
from typing import NamedTuple

from salticid.model.fetch import Job, Outcome


class Errand(NamedTuple):
    """A request for the robots.txt of `origin`, which a redirect may have led elsewhere."""

    url: str
    origin: str
    hops: int = 0
    attempts: int = 0
    is_detour: bool = False
    """Only a link that changes the scheme led here, so a failure is not the whole host's."""


class Load:
    """A request of a page's scripts. It is dropped unsent if its outcome is cancelled."""

    def __init__(self, job: Job, attempts: int) -> None:
        self.job = job
        self.url = job.url
        self.attempts = attempts
        self.is_sent = False
        self.outcome: asyncio.Future[Outcome] = asyncio.Future()
