"""Sending out requests, within the budget, the scope, robots.txt and each host's pace."""

import heapq
from itertools import count
from typing import NamedTuple

from salticid.core.crawl import Candidate
from salticid.core.fetch import Job, Purpose
from salticid.core.limits import SITEMAPS_PER_RUN
from salticid.core.url import host_of, origin_of
from salticid.engine.crawler import Mission
from salticid.engine.rendering.queue import RenderQueue
from salticid.engine.runners.base import Runner
from salticid.engine.scheduler import STALLED_SECONDS, RobotsRequest, ScriptRequest
from salticid.engine.scope import BARRED, TRAP

# Skipping sends nothing, so a long run of it must pause for commits and for Ctrl-C.
_STEPS_PER_TURN = 2_000


class Sent(NamedTuple):
    task: Candidate | RobotsRequest | ScriptRequest
    job: Job
    at: float


class Dispatcher:
    def __init__(self, mission: Mission, runner: Runner, stage: RenderQueue) -> None:
        self._mission = mission
        self._parts = mission.parts
        self._runner = runner
        self._stage = stage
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
                self._run_errand(errand, now)
            elif self._stage.is_in_use and self._stage.holds(host):
                parts.scheduler.hold(host)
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

    def _run_errand(self, errand: RobotsRequest | ScriptRequest, now: float) -> None:
        if isinstance(errand, RobotsRequest):
            self._send(errand, "robots", now)
        elif errand.outcome.cancelled():
            self._parts.scheduler.reconsider(host_of(errand.url))
        else:
            self._parts.tally.requests += 1
            errand.job.id, errand.is_sent = next(self._numbers), True
            self._submit(errand, errand.job, now)

    def _consider(self, candidate: Candidate, now: float) -> None:
        parts = self._parts
        refusal = parts.scope.refusal(candidate) or parts.strategy.regret(candidate)
        if refusal is None and parts.intake.is_trapped(candidate):
            refusal = TRAP
        if refusal:
            self._skip(candidate, refusal)
        elif (rules := parts.robots.rules(candidate.url)) is None:
            self._get_rules(candidate)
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

    def _get_rules(self, candidate: Candidate) -> None:
        """Many hosts answer in one scheme only, yet link to themselves in the other."""
        parts, url = self._parts, candidate.url
        parent = parts.intake.parent_url(candidate) or url
        is_detour = host_of(parent) == host_of(url) and origin_of(parent) != origin_of(url)
        if is_detour and (failure := parts.robots.dead_ends.get(origin_of(url))):
            parts.frontier.settle(candidate, "failed", failure.reason, failure.detail or None)
            parts.tally.failed += 1
        else:
            parts.robots.send_for(url, is_detour)

    def _skip(self, candidate: Candidate, reason: str) -> None:
        self._parts.frontier.settle(candidate, "skipped", reason)
        self._parts.tally.skipped += 1

    def _send(self, task: Candidate | RobotsRequest, purpose: Purpose, now: float) -> None:
        parts = self._parts
        job = Job(next(self._numbers), task.url, purpose, parts.scope.trusts(task.url))
        if isinstance(task, Candidate):
            job.headers = self._mission.headers_for(task)
        if isinstance(task, Candidate) and purpose == "page":
            job.form_data = task.form_data
            job.study, job.hint = parts.strategy.study, parts.strategy.hint(task)
            job.with_context = parts.strategy.reads_context
        if cookie := parts.cookies.header(task.url):
            job.headers["Cookie"] = cookie
        self._submit(task, job, now)

    def _submit(
        self, task: Candidate | RobotsRequest | ScriptRequest, job: Job, now: float
    ) -> None:
        scheduler, host = self._parts.scheduler, host_of(task.url)
        scheduler.pace(host).on_request(now)
        scheduler.reconsider(host)
        self.in_flight[job.id] = Sent(task, job, now)
        self._runner.submit(job)
