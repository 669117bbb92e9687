"""Starting one of our modules as a process, and exchanging messages with it."""

import asyncio
import pickle
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Any, Self

from salticid.core.children import child_environment, module_command
from salticid.engine.workers.messages import HEAD_BYTES, frame

_BUFFER_BYTES = 4_000_000


class Child:
    """Not multiprocessing, which would run the user's script again in every process."""

    def __init__(self, process: Process) -> None:
        assert process.stdin and process.stdout
        self._process, self._input, self._output = process, process.stdin, process.stdout

    @classmethod
    async def start(cls, module: str, variables: dict[str, str], stderr: int | None = None) -> Self:
        process = await asyncio.create_subprocess_exec(
            *module_command(module),
            stdin=PIPE,
            stdout=PIPE,
            stderr=stderr,
            limit=_BUFFER_BYTES,
            env=child_environment() | variables,
        )
        return cls(process)

    def send(self, message: object) -> None:
        with suppress(OSError, RuntimeError):  # it died, and `messages` is about to end
            if not self._input.is_closing():
                self._input.write(frame(message))

    async def messages(self) -> AsyncIterator[Any]:
        """Ends when the process does."""
        with suppress(asyncio.IncompleteReadError):
            while True:
                size = int.from_bytes(await self._output.readexactly(HEAD_BYTES))
                yield pickle.loads(await self._output.readexactly(size))

    async def stop(self, patience: float = 0.0) -> None:
        """Give it so many seconds to end by itself."""
        self._input.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._output.read(), patience)
        with suppress(ProcessLookupError):
            self._process.kill()
        await self._process.communicate()
