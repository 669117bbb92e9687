"""Sending out requests, within the budget, the scope, robots.txt and each host's pace."""

import heapq
from itertools import count
from typing import NamedTuple

from salticid.engine.mission import Mission
from salticid.engine.runners.base import Runner
from salticid.engine.scheduler import STALLED_SECONDS, Errand
from salticid.engine.scope import BARRED, TRAP
from salticid.model.crawl import Candidate
from salticid.model.fetch import Job, Purpose
from salticid.model.limits import SITEMAPS_PER_RUN
from salticid.model.url import host_of

# Skipping sends nothing, so a long run of it must pause for commits and for Ctrl-C.
_STEPS_PER_TURN = 2_000


class Sent(NamedTuple):
    task: Candidate | Errand
    at: float


class Dispatcher:
    def __init__(self, mission: Mission, runner: Runner) -> None:
        self._mission = mission
        self._parts = mission.parts
        self._runner = runner
        self._numbers = count()
        self._deferred: list[tuple[float, int, Candidate]] = []
        self._sitemaps = 0
        self.in_flight: dict[int, Sent] = {}

    def defer(self, candidate: Candidate, until: float) -> None:
        """Keep a candidate out of the queue for a while, so that others go first."""
        heapq.heappush(self._deferred, (until, next(self._numbers), candidate))

    def has_work(self, now: float) -> bool:
        troubles = self._parts.scheduler.troubles
        is_coming = any(host_of(each.url) not in troubles for _, _, each in self._deferred)
        return is_coming or self._parts.scheduler.has_work(now)

    def dispatch(self, now: float) -> float | None:
        """Send all that may go now. Returns when to try again, if nothing arrives before."""
        parts = self._parts
        while self._deferred and self._deferred[0][0] <= now:
            parts.frontier.give_back(heapq.heappop(self._deferred)[2])
        for _ in range(_STEPS_PER_TURN):
            if parts.tally.budget_spent or not self._has_room(now):
                return None
            host = parts.scheduler.next_host(now)
            if host is None:
                moments = [parts.scheduler.next_moment(), *(at for at, _, _ in self._deferred[:1])]
                return min((moment for moment in moments if moment is not None), default=None)
            if errand := parts.scheduler.take_errand(host):
                self._send(errand, "robots", now)
            elif candidate := parts.frontier.peek(host):
                self._consider(candidate, now)
        return now

    def _has_room(self, now: float) -> bool:
        width = self._parts.strategy.width()
        if len(self.in_flight) >= self._runner.capacity:
            return False
        if len(self.in_flight) < width:
            return True
        # A stalled request must not hold up the rest.
        awaited = sum(
            isinstance(sent.task, Candidate) and now - sent.at < STALLED_SECONDS
            for sent in self.in_flight.values()
        )
        return awaited < width

    def _consider(self, candidate: Candidate, now: float) -> None:
        parts = self._parts
        refusal = parts.scope.refusal(candidate) or parts.strategy.regret(candidate)
        if refusal is None and parts.intake.is_trapped(candidate):
            refusal = TRAP
        if refusal:
            self._skip(candidate, refusal)
        elif (rules := parts.robots.rules(candidate.url)) is None:
            parts.robots.send_for(candidate.url)
        elif not rules.allows(candidate.url):
            self._skip(candidate, BARRED)
        elif candidate.source != "sitemap file":
            parts.tally.requests += 1
            parts.frontier.take(candidate)
            self._send(candidate, "file" if candidate.source == "attachment" else "page", now)
        elif self._sitemaps < SITEMAPS_PER_RUN:
            self._sitemaps += 1
            parts.frontier.take(candidate)
            # What it says may spare requests, so the host's pages wait for it.
            parts.scheduler.pause(host_of(candidate.url))
            self._send(candidate, "sitemap", now)
        else:
            self._skip(candidate, TRAP)

    def _skip(self, candidate: Candidate, reason: str) -> None:
        self._parts.frontier.settle(candidate, "skipped", reason)
        self._parts.tally.skipped += 1

    def _send(self, task: Candidate | Errand, purpose: Purpose, now: float) -> None:
        parts = self._parts
        job = Job(next(self._numbers), task.url, purpose, parts.scope.trusts(task.url))
        if isinstance(task, Candidate):
            job.headers = self._mission.headers_for(task)
        if isinstance(task, Candidate) and purpose == "page":
            job.form_data = task.form_data
            job.study, job.hint = parts.strategy.study, parts.strategy.hint(task)
        if cookie := parts.cookies.header(task.url):
            job.headers["Cookie"] = cookie
        parts.scheduler.pace(host_of(task.url)).ask(now)
        parts.scheduler.reconsider(host_of(task.url))
        self.in_flight[job.id] = Sent(task, now)
        self._runner.submit(job)
