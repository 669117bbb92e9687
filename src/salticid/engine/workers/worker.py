"""A worker: it fetches a job's URL, and has the response read."""

import asyncio
import gc
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from salticid.core.fetch import FetchError, Job, Outcome, Response
from salticid.core.settings import HttpSettings
from salticid.engine.workers.reader import ResponseReader
from salticid.net import media
from salticid.net.client import Client

_NEW_OBJECTS = 30_000
_SLICE_SECONDS = 0.01
_QUICK_BYTES = 1_000_000


@contextmanager
def seldom_collected() -> Iterator[None]:
    """Collect cycles seldom. A page makes hardly any, and the usual passes cost 8% of the CPU."""
    usual = gc.get_threshold()
    is_raised = 0 < usual[0] < _NEW_OBJECTS
    if is_raised:
        gc.set_threshold(_NEW_OBJECTS, *usual[1:])
    try:
        yield
    finally:
        if is_raised:
            gc.set_threshold(*usual)


def new_event_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()


class WorkerSetup(NamedTuple):
    """What each worker of a run is given once."""

    http_settings: HttpSettings
    reader: ResponseReader


class TimeSlicer:
    """Does CPU work on the event loop in short slices, so that no host that is due must wait."""

    def __init__(self) -> None:
        self._waiting: deque[tuple[Callable[[], None], asyncio.Future[None]]] = deque()

    def run(self, work: Callable[[], None]) -> asyncio.Future[None]:
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._run_some)
        done = loop.create_future()
        self._waiting.append((work, done))
        return done

    def _run_some(self) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        while self._waiting and time.monotonic() < deadline:
            work, done = self._waiting.popleft()
            if done.cancelled():
                continue
            try:
                work()
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)
        if self._waiting:
            asyncio.get_running_loop().call_soon(self._run_some)


class Worker:
    """Fetches and reads pages. It must be made and closed inside a running event loop."""

    def __init__(self, setup: WorkerSetup) -> None:
        self._client = Client(setup.http_settings)
        self._read = setup.reader.read
        self._slicer = TimeSlicer()
        # One thread, so that only one huge page is in memory as a tree.
        self._thread = ThreadPoolExecutor(1, "salticid-reader")

    async def close(self) -> None:
        await self._client.close()
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def do(self, job: Job) -> Outcome:
        started = time.monotonic()
        try:
            response = await self._client.fetch(job)
        except FetchError as error:
            return Outcome(job.id, time.monotonic() - started, failure=error.failure)
        outcome = Outcome(job.id, time.monotonic() - started, response)
        if _is_quick(response):
            await self._slicer.run(partial(self._read, job, response, outcome))
        else:
            # On the event loop, a huge page would stall every connection.
            loop = asyncio.get_running_loop()
            await loop.run_in_executor(self._thread, self._read, job, response, outcome)
        outcome.age = time.monotonic() - started - outcome.seconds
        return outcome


def _is_quick(response: Response) -> bool:
    """Whether reading takes only some tens of milliseconds. A thread would cost 6% more."""
    media_type = media.media_type(response.header("content-type"))
    if response.header("content-encoding"):
        return len(response.body) < _QUICK_BYTES // 5 and "html" in media_type
    return len(response.body) < _QUICK_BYTES and not media.is_document(media_type, response.body)
