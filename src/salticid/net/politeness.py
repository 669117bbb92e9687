"""The pace of requests to one host."""

import time
from email.utils import mktime_tz, parsedate_tz

AT_ONCE_WITHOUT_DELAY = 8
SLOW_SECONDS = 1.0
LONGEST_BACKOFF = 60.0
LONGEST_WAIT = 600.0
STRIKES = 6
_ANSWERS_TO_KNOW = 3
_SHARE_OF_WAIT = 0.85


class Pace:
    """When a host may next be asked. All times are on the monotonic clock.

    The host must never see two requests closer together than the delay, even if the first was held
    up on its way. So the delay is counted back from the answer, not on from the sending: by most
    of the shortest time that this host has ever taken to answer.
    """

    def __init__(self, delay: float, ready_at: float = 0.0) -> None:
        self._chosen_delay = delay
        self.delay = delay
        self.ready_at = ready_at
        self.in_flight = 0
        self.asked_at = 0.0
        self.has_served = False
        self.strikes = 0
        self._backoff = 0.0
        self._struck_at = 0.0
        self._answers = 0
        self._shortest_wait = SLOW_SECONDS

    def obey_crawl_delay(self, seconds: float) -> None:
        self.delay = max(self._chosen_delay, seconds)

    @property
    def has_room(self) -> bool:
        return self.in_flight < (1 if self.delay or self._backoff else AT_ONCE_WITHOUT_DELAY)

    def ask(self, now: float) -> None:
        self.in_flight += 1
        self.asked_at = now

    def answered(self, now: float, seconds: float, waited: float = 0.0) -> None:
        """The host coped. A back-off halves, and a slow answer earns a rest of its own length.

        `waited` is the part of `seconds` between the sending and the head of the answer.
        """
        self.in_flight -= 1
        self._answers += 1
        self._shortest_wait = min(self._shortest_wait, waited or self._shortest_wait)
        if now - seconds >= self._struck_at:
            self.strikes = 0
            self._backoff = self._backoff / 2 if self._backoff > 0.1 else 0.0
        if self._chosen_delay > 0 and seconds > SLOW_SECONDS:
            self.rest(now, min(seconds, LONGEST_BACKOFF))
        elif waited and self._answers >= _ANSWERS_TO_KNOW and not self._backoff:
            self.rest(now - _SHARE_OF_WAIT * self._shortest_wait)
        else:
            self.rest(now)

    def pushed_back(
        self, now: float, seconds: float, retry_after: float | None, counts: bool
    ) -> None:
        """The host said 429 or 503."""
        if self._strike(now, seconds, counts):
            self._backoff = min(max(1.0, 2 * self._backoff, 2 * self.delay), LONGEST_BACKOFF)
        self.rest(now, retry_after or 0.0)

    def dropped(self, now: float, seconds: float, counts: bool) -> None:
        """No answer came. One such may be the page's fault; a run of them is the host's."""
        is_run = self._strike(now, seconds, counts) and self.strikes > 2
        self.rest(now, min(2.0 ** (self.strikes - 3), LONGEST_BACKOFF) if is_run else 0.0)

    def rest(self, now: float, seconds: float = 0.0) -> None:
        self.ready_at = max(self.ready_at, now + max(self.delay, self._backoff, seconds))

    def _strike(self, now: float, seconds: float, counts: bool) -> bool:
        """Requests that were out together fail together, and count once."""
        self.in_flight -= 1
        if not counts or now - seconds < self._struck_at:
            return False
        self._struck_at = now
        self.strikes += 1
        return True


def retry_after(value: str | None, server_date: str | None = None) -> float | None:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    text = (value or "").strip()
    if text.isascii() and text.replace(".", "", 1).isdigit():
        return min(float(text), 1e7)
    until = _moment(text)
    if until is None:
        return None
    # By the server's own clock where it tells it, since ours may differ.
    return min(max(0.0, until - (_moment(server_date or "") or time.time())), 1e7)


def _moment(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return mktime_tz(parts) if parts else None
    except (ValueError, OverflowError):
        return None
