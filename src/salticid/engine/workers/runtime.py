"""The event loop and the garbage collector, as the engine and the workers set them up."""

import asyncio
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_NEW_OBJECTS = 30_000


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
