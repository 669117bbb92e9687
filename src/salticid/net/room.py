"""Back-pressure in bytes: how much of large bodies one worker may hold at once."""

import asyncio
from typing import Any


class Room:
    """A share lasts until the task that took it ends, since a job reads the body that it fetched.

    It is taken whole and in advance, so those who have one can always finish.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._shares: dict[asyncio.Task[Any], int] = {}
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()

    async def take(self, share: int) -> None:
        """Wait for the share, first come first served. It replaces the task's earlier one."""
        task = asyncio.current_task()
        assert task is not None
        self._free(task)
        async with self._queue:
            while self._shares and sum(self._shares.values()) + share > self._size:
                self._freed.clear()
                await self._freed.wait()
            self._shares[task] = share
            task.add_done_callback(self._free)

    def _free(self, task: asyncio.Task[Any]) -> None:
        if self._shares.pop(task, None) is not None:
            self._freed.set()
