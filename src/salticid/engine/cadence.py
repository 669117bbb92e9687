"""How often a run commits."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

SHORTEST_SECONDS = 1.0
LONGEST_SECONDS = 10.0
_SHARE_OF_TIME = 0.05


class Cadence:
    """Every second, unless committing would then take more than a twentieth of the time.

    In a large collection, a commit rewrites index pages all over the file, and ten seconds' work
    touches few more of them than one second's.
    """

    def __init__(self) -> None:
        self._due_at = 0.0

    def is_due(self, now: float) -> bool:
        return now >= self._due_at

    @contextmanager
    def timing(self) -> Iterator[None]:
        started = time.monotonic()
        yield
        now = time.monotonic()
        pause = (now - started) / _SHARE_OF_TIME
        self._due_at = now + min(max(pause, SHORTEST_SECONDS), LONGEST_SECONDS)
