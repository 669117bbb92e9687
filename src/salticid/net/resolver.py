"""Looking up host names, each on a thread of its own, so that a dead one holds up no other."""

import asyncio
import socket
import threading
import time
from concurrent.futures import Future

from aiohappyeyeballs import AddrInfoType

from salticid.core import limits
from salticid.core.fetch import FetchError
from salticid.net import guard

_FRESH_SECONDS = 300.0
_CACHED = 10_000
_NOT_FOUND = "host name not found"

Addresses = list[AddrInfoType]


class Resolver:
    """Asks the system, and remembers its answers. The event loop's own asks two at a time."""

    def __init__(self) -> None:
        self._lookups: dict[tuple[str, int], tuple[Future[Addresses], float]] = {}

    async def resolve(self, name: str, port: int, public_only: bool = False) -> Addresses:
        """With `public_only`, DNS rebinding cannot get past the guard. Raises FetchError."""
        lookup = self._lookup(name, port)
        try:
            if not lookup.done():
                async with asyncio.timeout(limits.LOOKUP_SECONDS):
                    await asyncio.wrap_future(lookup)
            found = lookup.result()
        except TimeoutError:
            raise FetchError("transient", "timed out", "while looking up its name") from None
        except (socket.gaierror, UnicodeError) as error:
            is_temporary = getattr(error, "errno", None) == socket.EAI_AGAIN
            raise FetchError("transient" if is_temporary else "host", _NOT_FOUND) from None
        if not public_only:
            return found
        if public := [each for each in found if not guard.is_private(each[4][0])]:
            return public
        raise FetchError("guard", "private address", f"{name} is {found[0][4][0]}")

    def _lookup(self, name: str, port: int) -> Future[Addresses]:
        lookup, stale_at = self._lookups.get((name, port), (None, 0.0))
        if lookup and time.monotonic() < stale_at and not (lookup.done() and lookup.exception()):
            return lookup
        if len(self._lookups) >= _CACHED:
            del self._lookups[next(iter(self._lookups))]
        lookup = Future()
        lookup.set_running_or_notify_cancel()  # so that one who stops waiting cannot cancel it
        self._lookups[name, port] = lookup, time.monotonic() + _FRESH_SECONDS
        # A look-up cannot be interrupted, and a pool's threads would be waited for at exit.
        threading.Thread(target=_ask_system, args=(name, port, lookup), daemon=True).start()
        return lookup


def _ask_system(name: str, port: int, lookup: Future[Addresses]) -> None:
    try:
        lookup.set_result(list(socket.getaddrinfo(name, port, type=socket.SOCK_STREAM)))
    except Exception as error:
        lookup.set_exception(error)
