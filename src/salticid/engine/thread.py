"""Running a crawl on a thread of its own, so that it works inside a running event loop too."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from threading import Event, Thread
from typing import Any, TypeVar

from salticid.engine.workers.runtime import new_event_loop

Result = TypeVar("Result")


def run_on_thread(work: Callable[[], Coroutine[Any, Any, Result]], stop: Event) -> Result:
    """Ctrl-C sets `stop`, waits for the last commit, and is raised again. A second is at once."""
    result: Future[Result] = Future()

    def main() -> None:
        try:
            with asyncio.Runner(loop_factory=new_event_loop) as runner:
                value = runner.run(work())
            result.set_result(value)
        except BaseException as error:
            result.set_exception(error)

    try:
        Thread(target=main, name="salticid-crawl", daemon=True).start()
        _wait_for(result)
    except KeyboardInterrupt:
        stop.set()
        _wait_for(result)
        raise
    return result.result()


def _wait_for(result: Future[Result]) -> None:
    # In steps, since a wait with no end is deaf to Ctrl-C on Windows.
    while not wait([result], timeout=0.5).done:
        pass
