"""Doing CPU work on the event loop, a slice of time at a turn."""

import asyncio
import time
from collections import deque
from collections.abc import Callable

_SLICE_SECONDS = 0.01


class Slices:
    """Many answers arrive together. Read all at once, they would hold up every host that is due."""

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
