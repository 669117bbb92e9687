"""A worker in a process of its own: jobs come on standard input, outcomes go to its output.

It ends when its input does, so it never outlives a crawl that was killed.
"""

import asyncio
import os
import pickle
import signal
import sys
from threading import Thread
from typing import Any, BinaryIO

from salticid.model.fetch import Job
from salticid.worker.events import new_event_loop
from salticid.worker.worker import Worker

HEAD_BYTES = 4


def frame(message: object) -> bytes:
    """Only our own processes read these, so pickle is safe here."""
    data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(data).to_bytes(HEAD_BYTES) + data


def _receive(pipe: BinaryIO) -> Any:
    size = int.from_bytes(pipe.read(HEAD_BYTES))
    data = pipe.read(size)
    if not size or len(data) < size:
        os._exit(0)
    return pickle.loads(data)


async def _serve(jobs: BinaryIO, outcomes: BinaryIO) -> None:
    worker = Worker(_receive(jobs))
    loop = asyncio.get_running_loop()
    batches: asyncio.Queue[list[Job]] = asyncio.Queue()

    def listen() -> None:
        while True:
            loop.call_soon_threadsafe(batches.put_nowait, _receive(jobs))

    async def do(job: Job) -> None:
        # This blocks while the engine is behind, which is the back-pressure.
        outcomes.write(frame(await worker.do(job)))
        outcomes.flush()

    Thread(target=listen, daemon=True).start()
    async with asyncio.TaskGroup() as tasks:
        while True:
            for job in await batches.get():
                tasks.create_task(do(job))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the engine decides what Ctrl-C means
    # Whatever a library prints must not land among the outcomes.
    outcomes = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        asyncio.Runner(loop_factory=new_event_loop).run(_serve(sys.stdin.buffer, outcomes))
    except* BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
