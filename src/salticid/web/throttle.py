"""Slowing down the guessing of passwords."""

import math
import time
from collections import deque
from collections.abc import Callable
from threading import Lock
from typing import NamedTuple

from fastapi import HTTPException

from salticid.core.text import counted

WINDOW_SECONDS = 15 * 60
# The limit for a name is the widest, so that one stranger cannot lock its owner out.
_FOR_NAME_AT_ADDRESS, _FOR_ADDRESS, _FOR_NAME = 5, 20, 100


class _Attempt(NamedTuple):
    at: float
    address: str
    name: str


class LoginThrottle:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._attempts: deque[_Attempt] = deque()
        self._lock = Lock()

    def admit(self, address: str, name: str) -> None:
        """An attempt counts before its outcome is known, so that parallel ones gain nothing."""
        with self._lock:
            now, attempts = self._clock(), self._attempts
            while attempts and attempts[0].at <= now - WINDOW_SECONDS:
                attempts.popleft()
            from_address = [each for each in attempts if each.address == address]
            for recent, limit in (
                ([each for each in from_address if each.name == name], _FOR_NAME_AT_ADDRESS),
                (from_address, _FOR_ADDRESS),
                ([each for each in attempts if each.name == name], _FOR_NAME),
            ):
                if len(recent) >= limit:
                    raise _too_many(math.ceil(recent[0].at + WINDOW_SECONDS - now))
            attempts.append(_Attempt(now, address, name))

    def forgive(self, address: str, name: str) -> None:
        with self._lock:
            self._attempts = deque(each for each in self._attempts if each[1:] != (address, name))


def _too_many(seconds: int) -> HTTPException:
    message = f"too many attempts; try again in {counted(math.ceil(seconds / 60), 'minute')}"
    return HTTPException(429, message, {"Retry-After": str(seconds)})
