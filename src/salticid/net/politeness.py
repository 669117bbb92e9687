"""Politeness: the delay between requests to one host, and backing off when it struggles."""

import time
from email.utils import mktime_tz, parsedate_tz

LONGEST_WAIT = 600.0
MAX_FAILURES = 6
_CONCURRENCY_WITHOUT_DELAY = 8
_SLOW_SECONDS = 1.0
LONGEST_BACKOFF = 60.0
_SUSPECTED_BACKOFF = 0.5
_RESPONSES_TO_KNOW_LATENCY = 3
_SHARE_OF_LATENCY = 0.85


class Throttle:
    """Decides when the next request may go to one host. Times are on the monotonic clock.

    The host must never see two requests closer together than the delay, even if the first was held
    up on its way. So the delay is counted from the response, not from the sending, less most of
    the shortest latency that this host has shown.
    """

    def __init__(self, delay: float, ready_at: float = 0.0) -> None:
        self._chosen_delay = delay
        self.delay = delay
        self.ready_at = ready_at
        self.in_flight = 0
        self.requested_at = 0.0
        self.has_served = False
        self.failures = 0  # in a row
        self._backoff = 0.0
        self._failed_at = 0.0
        self._responses = 0
        self._shortest_latency = _SLOW_SECONDS

    def obey_crawl_delay(self, seconds: float) -> None:
        self.delay = max(self._chosen_delay, seconds)

    @property
    def has_capacity(self) -> bool:
        return self.in_flight < (1 if self.delay or self._backoff else _CONCURRENCY_WITHOUT_DELAY)

    def on_request(self, now: float) -> None:
        self.in_flight += 1
        self.requested_at = now

    def on_response(self, now: float, seconds: float, latency: float = 0.0) -> None:
        """Halve the back-off. After a slow response, pause for as long as it took.

        `latency` is the part of `seconds` between the sending and the response's headers.
        """
        self.in_flight -= 1
        self._responses += 1
        self._shortest_latency = min(self._shortest_latency, latency or self._shortest_latency)
        if now - seconds >= self._failed_at:
            self.failures = 0
            self._backoff = self._backoff / 2 if self._backoff > 0.1 else 0.0
        if self._chosen_delay > 0 and seconds > _SLOW_SECONDS:
            self.pause(now, min(seconds, LONGEST_BACKOFF))
        elif latency and self._responses >= _RESPONSES_TO_KNOW_LATENCY and not self._backoff:
            self.pause(now - _SHARE_OF_LATENCY * self._shortest_latency)
        else:
            self.pause(now)

    def on_overload(
        self, now: float, seconds: float, retry_after: float | None, counts: bool
    ) -> None:
        """Double the back-off after a 429 or a 503."""
        if self._count_failure(now, seconds, counts):
            self._backoff = min(max(1.0, 2 * self._backoff, 2 * self.delay), LONGEST_BACKOFF)
        self.pause(now, retry_after or 0.0)

    def slow_down(self, now: float) -> None:
        """Back off on a mere suspicion of a rate limit. This does not add up."""
        self._backoff = max(
            self._backoff, min(max(_SUSPECTED_BACKOFF, 4 * self.delay), LONGEST_BACKOFF)
        )
        self.pause(now)

    def on_no_response(self, now: float, seconds: float, counts: bool) -> None:
        """Pause only after several in a row, since a single one may be the page's fault."""
        is_run = self._count_failure(now, seconds, counts) and self.failures > 2
        self.pause(now, min(2.0 ** (self.failures - 3), LONGEST_BACKOFF) if is_run else 0.0)

    def pause(self, now: float, seconds: float = 0.0) -> None:
        self.ready_at = max(self.ready_at, now + max(self.delay, self._backoff, seconds))

    def _count_failure(self, now: float, seconds: float, counts: bool) -> bool:
        """Requests that were in flight together fail together, and count once."""
        self.in_flight -= 1
        if not counts or now - seconds < self._failed_at:
            return False
        self._failed_at = now
        self.failures += 1
        return True


def retry_after(value: str | None, server_date: str | None = None) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    text = (value or "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return min(float(text), 1e7)
    until = _parse_http_date(text)
    if until is None:
        return None
    # Use the server's own clock if it is given, since ours may differ.
    return min(max(0.0, until - (_parse_http_date(server_date or "") or time.time())), 1e7)


def _parse_http_date(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
