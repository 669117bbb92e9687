"""Rationing the sentence model."""

import time


class Allowance:
    """A number of texts to begin with, and more for the time that the process spends waiting.

    So a polite crawl, which mostly waits, always has the model; a fast one is not held up by it.
    """

    def __init__(self, texts: int, per_idle_second: float) -> None:
        self._most = texts
        self._left = float(texts)
        self._rate = per_idle_second
        self._idle = _idle_seconds()

    def take(self, wanted: int) -> int:
        """How many of the wanted texts the model may read now."""
        idle = max(self._idle, _idle_seconds())
        self._left = min(self._left + self._rate * (idle - self._idle), self._most)
        self._idle = idle
        granted = min(wanted, int(self._left))
        self._left -= granted
        return granted


def _idle_seconds() -> float:
    return time.monotonic() - time.process_time()
