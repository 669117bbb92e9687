"""Which host is asked next: the one with the best work, among those that politeness allows."""

import asyncio
import heapq
import math
import time
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from salticid.core.crawl import FIRST
from salticid.core.fetch import Job, Outcome
from salticid.engine.frontier import Frontier
from salticid.net.politeness import LONGEST_WAIT, Throttle
from salticid.store.hosts import Hosts

SUSPENSION_SECONDS = 900.0
STALLED_SECONDS = 2.0
_WORTH_A_REQUEST = 0.5
_WORTH_WAITING_SECONDS = 5.0


class RobotsRequest(NamedTuple):
    """A request for the robots.txt of `origin`, which a redirect may have led elsewhere."""

    url: str
    origin: str
    hops: int = 0
    attempts: int = 0
    changes_scheme: bool = False
    """Only a link that changes the scheme led here, so a failure is not the whole host's."""
    is_tdm: bool = False
    """It asks for the origin's tdmrep.json instead."""


class ScriptRequest:
    """A request of a page's scripts. It is dropped unsent if its outcome is cancelled."""

    def __init__(self, job: Job, attempts: int) -> None:
        self.job = job
        self.url = job.url
        self.attempts = attempts
        self.is_sent = False
        self.outcome: asyncio.Future[Outcome] = asyncio.Future()


_Turn = tuple[float, float, str]
"""Negated score, when it was last asked, and the host, so that equal hosts take turns."""


class Suspension(NamedTuple):
    """Why a host is not asked for now. Its queue is kept."""

    cause: str
    blocked: bool = False
    """The host turned us away, as opposed to being out of order."""


class Scheduler:
    """Keeps the hosts in order of their best queued score.

    The dispatcher calls `next_host` for each request. The response handler calls `reconsider` after
    each answer, and `suspend` when a host fails or turns us away.
    """

    def __init__(
        self,
        frontier: Frontier,
        hosts: Hosts,
        delay: float,
        selective: bool,
        is_waiting: Callable[[str], bool] = lambda host: False,
    ) -> None:
        """`is_waiting` says whether a host's queue is left for another run."""
        self._frontier = frontier
        self._is_waiting = is_waiting
        self._hosts = hosts
        self._delay = delay
        self._selective = selective
        self._paces: dict[str, Throttle] = {}
        self._auxiliary: dict[str, deque[RobotsRequest | ScriptRequest]] = {}
        self._paused: set[str] = set()
        self._held: set[str] = set()
        self._open: dict[str, _Turn] = {}
        self._open_heap: list[_Turn] = []
        self._closed: set[str] = set()
        self._awaited: dict[str, float] = {}
        """The best scores of the hosts that are closed or paused."""
        self._wake_times: dict[str, float] = {}
        self._wake_heap: list[tuple[float, str]] = []
        self._starting: set[str] = set()
        """The hosts that were asked for robots.txt, and for no page since."""
        self._expected: dict[str, float] = {}
        """Those of them that are not overdue, and when they will be. The earliest is first."""
        self._unsaved: set[str] = set()
        self._retry_at: dict[str, float] = {}
        self.suspensions: dict[str, Suspension] = {}

    def pace(self, host: str) -> Throttle:
        if host not in self._paces:
            ready_at = time.monotonic() + self._hosts.seconds_to_rest(host)
            self._paces[host] = Throttle(self._delay, ready_at)
        return self._paces[host]

    def reconsider(self, host: str) -> None:
        """To be called when a host's pace has changed."""
        self._frontier.changed_hosts.add(host)
        self._unsaved.add(host)

    def next_host(self, now: float) -> str | None:
        self._catch_up(now)
        while self._open_heap:
            negated, _, host = turn = self._open_heap[0]
            if self._open.get(host) == turn:
                return None if self._should_wait(-negated, now) else host
            heapq.heappop(self._open_heap)
        return None

    def next_moment(self) -> float | None:
        """When the next resting host wakes."""
        return self._wake_heap[0][0] if self._wake_heap else None

    def has_work(self, now: float) -> bool:
        """Whether any host that is not suspended has something to fetch."""
        self._catch_up(now)
        return bool(self._open or self._closed)

    def add_auxiliary(self, host: str, request: RobotsRequest | ScriptRequest) -> None:
        """Queue a request that is not in the frontier, and goes before its host's pages."""
        self._auxiliary.setdefault(host, deque()).append(request)
        self.reconsider(host)

    def take_auxiliary(self, host: str) -> RobotsRequest | ScriptRequest | None:
        requests = self._auxiliary.get(host)
        if not requests:
            return None
        if len(requests) == 1:
            del self._auxiliary[host]
        return requests.popleft()

    def note_starting(self, host: str, now: float) -> None:
        """The host's first page now goes before those of hosts that were never contacted."""
        if host not in self._starting:
            self._starting.add(host)
            self._expected[host] = now + 2 * self._delay + STALLED_SECONDS

    def note_started(self, host: str) -> None:
        self._starting.discard(host)
        self._expected.pop(host, None)

    def hosts_starting(self, now: float) -> int:
        """How many hosts should soon take their first request for a page."""
        while self._expected and next(iter(self._expected.values())) <= now:
            del self._expected[next(iter(self._expected))]
        return len(self._expected)

    def pause(self, host: str) -> None:
        """Hold back a host's pages, but not its robots.txt or the requests of scripts."""
        self._paused.add(host)
        self.reconsider(host)

    def unpause(self, host: str) -> None:
        self._paused.discard(host)
        self.reconsider(host)

    def hold(self, host: str) -> None:
        """Like `pause`, while the browser catches up."""
        self._held.add(host)
        self._frontier.changed_hosts.add(host)

    def release(self, host: str | None = None) -> None:
        """Undo `hold` for one host, or for all."""
        hosts = self._held & {host} if host else self._held
        self._frontier.changed_hosts |= hosts
        self._held -= hosts

    def suspend(self, host: str, suspension: Suspension) -> None:
        """Stop asking a host. A long crawl tries it again later, but no crawl waits for it."""
        self.suspensions[host] = suspension
        self.note_started(host)
        self._retry_at[host] = time.monotonic() + SUSPENSION_SECONDS
        self.reconsider(host)

    def suspension(self, host: str, now: float) -> Suspension | None:
        """Why the host is suspended, if it is. Asking for too long a wait is one reason."""
        wait = self.pace(host).ready_at - now
        if wait > LONGEST_WAIT and host not in self.suspensions:
            self.suspensions[host] = Suspension(f"it asks us to wait {wait / 60:.0f} minutes", True)
            self._unsaved.add(host)
        return self.suspensions.get(host)

    def save(self) -> None:
        now = time.monotonic()
        for host in self._unsaved:
            suspension = self.suspensions.get(host)
            self._hosts.put(host, self.pace(host).ready_at - now, suspension and suspension.cause)
        self._unsaved.clear()

    def _catch_up(self, now: float) -> None:
        changed = self._frontier.changed_hosts
        while self._wake_heap and self._wake_heap[0][0] <= now:
            moment, host = heapq.heappop(self._wake_heap)
            if self._wake_times.get(host) == moment:
                del self._wake_times[host]
                changed.add(host)
        while changed:
            self._place(changed.pop(), now)
        if len(self._open_heap) > 4 * len(self._open) + 1000:
            self._open_heap = list(self._open.values())
            heapq.heapify(self._open_heap)

    def _place(self, host: str, now: float) -> None:
        """File a host as open (it may be asked now), closed (it will be), or neither."""
        listed = self._open.pop(host, None)
        self._closed.discard(host)
        self._awaited.pop(host, None)
        has_auxiliary = host in self._auxiliary
        if not has_auxiliary and self._is_waiting(host):
            return
        score = math.inf if has_auxiliary else self._frontier.best_score(host)
        if score is None or self._is_suspended(host, now):
            return
        pace = self.pace(host)
        may_go = has_auxiliary or not (host in self._paused or host in self._held)
        if pace.ready_at > now:
            self._wake_at(host, pace.ready_at)
        elif pace.has_capacity and may_go:
            asked_at = -math.inf if host in self._starting else pace.requested_at
            turn = self._open[host] = (-score, asked_at, host)
            if turn != listed:
                heapq.heappush(self._open_heap, turn)
            return
        if may_go:
            self._closed.add(host)
        if self._selective and (may_go or host in self._paused):
            self._awaited[host] = self._frontier.best_score(host) or 0.0

    def _is_suspended(self, host: str, now: float) -> bool:
        if self.suspension(host, now) is None:
            return False
        retry_at = max(self._retry_at.get(host, 0.0), self.pace(host).ready_at)
        if retry_at > now:
            self._wake_at(host, retry_at)
            return True
        del self.suspensions[host]
        return False

    def _wake_at(self, host: str, moment: float) -> None:
        if self._wake_times.get(host) != moment:
            self._wake_times[host] = moment
            heapq.heappush(self._wake_heap, (moment, host))

    def _should_wait(self, score: float, now: float) -> bool:
        """Whether a far better link, whose host is free in a moment, should get the request."""
        if not self._selective or score >= FIRST:
            return False
        patience = max(_WORTH_WAITING_SECONDS, 2 * self._delay)
        far_better = max(score, 0.0) / _WORTH_A_REQUEST
        for host in [host for host, best in self._awaited.items() if best > far_better]:
            pace = self.pace(host)
            is_stalled = pace.in_flight and now - pace.requested_at > STALLED_SECONDS
            if pace.failures or is_stalled or pace.ready_at - now > patience:
                continue
            if host in self._paused and now - pace.requested_at > patience and pace.requested_at:
                continue
            return True
        return False
