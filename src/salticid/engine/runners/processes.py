"""Running jobs in worker processes on this machine."""

import asyncio
import os
import pickle
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from salticid.engine.runners.pool import Pool, Slot
from salticid.model.fetch import Job
from salticid.worker.process import HEAD_BYTES, frame

_BUFFER_BYTES = 4_000_000


class ProcessRunner(Pool):
    """Not multiprocessing, which would run the user's script again in every worker."""

    async def _work(self, slot: Slot) -> None:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "salticid.worker.process"),
            stdin=PIPE,
            stdout=PIPE,
            limit=_BUFFER_BYTES,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        )
        feeder = asyncio.create_task(self._feed(slot, process))
        assert process.stdout is not None
        try:
            with suppress(asyncio.IncompleteReadError):
                while True:
                    size = int.from_bytes(await process.stdout.readexactly(HEAD_BYTES))
                    self._done(slot, pickle.loads(await process.stdout.readexactly(size)))
        finally:
            feeder.cancel()
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _feed(self, slot: Slot, process: Process) -> None:
        assert process.stdin is not None
        process.stdin.write(frame(self._manners))
        while not process.stdin.is_closing():
            batch: list[Job] = await slot.next_batch()
            with suppress(OSError, RuntimeError):  # it died, and `_work` is about to see that
                process.stdin.write(frame(batch))
