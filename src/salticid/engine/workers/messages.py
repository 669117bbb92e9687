"""Messages between the engine and the processes that it starts, over their standard streams.

Only our own processes read these, so pickle is safe here.
"""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import Callable
from threading import Thread
from typing import Any

HEAD_BYTES = 4


def frame(message: object) -> bytes:
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(HEAD_BYTES) + data


class EngineChannel:
    """The engine, as a process that it started sees it."""

    def __init__(self, leave: Callable[[], object] = lambda: None) -> None:
        """When the engine has gone, even by a kill, this process calls `leave` and ends."""
        self._leave = leave
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the engine decides what Ctrl-C means
        # Whatever a library prints must not land among the messages.
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)

    def receive(self) -> Any:
        size = int.from_bytes(sys.stdin.buffer.read(HEAD_BYTES))
        data = sys.stdin.buffer.read(size)
        if not size or len(data) < size:
            self._end()
        return pickle.loads(data)

    def listen(self, take: Callable[[Any], object]) -> None:
        """Have the running event loop call `take` with each further message."""
        loop = asyncio.get_running_loop()

        def relay() -> None:
            while True:
                loop.call_soon_threadsafe(take, self.receive())

        Thread(target=relay, daemon=True).start()

    def send(self, message: object) -> None:
        """This blocks while the engine is behind, which is the back-pressure."""
        try:
            self._output.write(frame(message))
            self._output.flush()
        except OSError:
            self._end()

    def _end(self) -> None:
        try:
            self._leave()
        finally:
            os._exit(0)
