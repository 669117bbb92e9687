"""Sending out requests, within the budget, the scope, robots.txt and each host's pace."""

import heapq
from itertools import count
from typing import NamedTuple

from salticid.core.crawl import Candidate
from salticid.core.fetch import BARRED, TRAP, Job, Purpose
from salticid.core.limits import SITEMAPS_PER_RUN
from salticid.core.url import host_of, origin_of
from salticid.engine.rendering.renderer import RenderQueue
from salticid.engine.run import Run
from salticid.engine.runners import Runner
from salticid.engine.scheduler import STALLED_SECONDS, RobotsRequest, ScriptRequest

# Skipping sends nothing, so a long run of it must pause for commits and for Ctrl-C.
_STEPS_PER_TURN = 2_000
_FEWEST_STARTING = 3  # so that a few dead hosts do not stall the end of a budget

Task = Candidate | RobotsRequest | ScriptRequest


class InFlight(NamedTuple):
    """A request that a worker has, and when it was sent."""

    task: Task
    job: Job
    at: float


class Dispatcher:
    """The one place where a request is allowed, counted and handed to a worker."""

    def __init__(self, run: Run, runner: Runner, render_queue: RenderQueue) -> None:
        self._run = run
        self._runner = runner
        self._render_queue = render_queue
        self._numbers = count()
        self._deferred: list[tuple[float, int, Candidate]] = []
        self._sitemaps = 0
        self.in_flight: dict[int, InFlight] = {}

    def defer(self, candidate: Candidate, until: float) -> None:
        """Keep a candidate out of the queue for a while, so that others go first."""
        heapq.heappush(self._deferred, (until, next(self._numbers), candidate))

    def has_work(self, now: float) -> bool:
        suspensions = self._run.scheduler.suspensions
        is_coming = any(host_of(each.url) not in suspensions for _, _, each in self._deferred)
        return is_coming or self._run.scheduler.has_work(now)

    def dispatch(self, now: float) -> float | None:
        """Send all that may go now. Returns when to try again, if nothing arrives before."""
        run = self._run
        while self._deferred and self._deferred[0][0] <= now:
            run.frontier.give_back(heapq.heappop(self._deferred)[2])
        for _ in range(_STEPS_PER_TURN):
            if run.stats.budget_spent or not self._has_room(now):
                return None
            host = run.scheduler.next_host(now)
            if host is None:
                moments = [run.scheduler.next_moment(), *(at for at, _, _ in self._deferred[:1])]
                return min((moment for moment in moments if moment is not None), default=None)
            if request := run.scheduler.take_auxiliary(host):
                self._send_auxiliary(request, now)
            elif self._render_queue.is_in_use and self._render_queue.holds(host):
                run.scheduler.hold(host)
            elif candidate := run.frontier.peek(host):
                if self._has_enough_hosts(now) and run.robots.rules(candidate.url) is None:
                    return run.scheduler.next_moment()
                self._consider(candidate, now)
        return now

    def _has_room(self, now: float) -> bool:
        max_concurrency = self._run.scorer.max_concurrency()
        if len(self.in_flight) >= self._runner.capacity:
            return False
        if len(self.in_flight) < max_concurrency:
            return True
        # A stalled request must not hold up the rest.
        awaited = sum(
            isinstance(sent.task, Candidate) and now - sent.at < STALLED_SECONDS
            for sent in self.in_flight.values()
        )
        return awaited < max_concurrency

    def _has_enough_hosts(self, now: float) -> bool:
        """Whether the hosts whose robots.txt was just asked for will use up the budget."""
        budget, stats = self._run.settings.budget.requests, self._run.stats
        if budget is None:
            return False
        wanted = max(budget - stats.requests, _FEWEST_STARTING)
        return self._run.scheduler.hosts_starting(now) >= wanted

    def _send_auxiliary(self, request: RobotsRequest | ScriptRequest, now: float) -> None:
        if isinstance(request, RobotsRequest):
            self._send(request, "robots", now)
        elif request.outcome.cancelled():
            self._run.scheduler.reconsider(host_of(request.url))
        else:
            self._run.stats.requests += 1
            request.job.id, request.is_sent = next(self._numbers), True
            self._submit(request, request.job, now)

    def _consider(self, candidate: Candidate, now: float) -> None:
        run = self._run
        refusal = run.scope.refusal(candidate) or run.scorer.skip_reason(candidate)
        if refusal:
            self._skip(candidate, refusal)
        elif series := run.enqueuer.trap_of(candidate):
            self._skip(candidate, TRAP, series)
        elif (rules := run.robots.rules(candidate.url)) is None:
            self._get_rules(candidate, now)
        elif not rules.allows(candidate.url):
            self._skip(candidate, BARRED)
        elif not (rules.has_tdm_file or run.defers_tdm or run.crawler.policy.discard):
            run.robots.fetch_tdm_file(origin_of(candidate.url))
        elif candidate.source != "sitemap file":
            run.stats.requests += 1
            run.frontier.take(candidate)
            self._send(candidate, "file" if candidate.source == "attachment" else "page", now)
        elif self._sitemaps < SITEMAPS_PER_RUN:
            self._sitemaps += 1
            run.frontier.take(candidate)
            # What a sitemap says may spare requests, so the host's pages wait for it.
            run.scheduler.pause(host_of(candidate.url))
            self._send(candidate, "sitemap", now)
        else:
            self._skip(candidate, TRAP)

    def _get_rules(self, candidate: Candidate, now: float) -> None:
        """Fetch robots.txt first. Many hosts answer in one scheme only, yet link to the other."""
        run, url = self._run, candidate.url
        parent = run.enqueuer.parent_url(candidate) or url
        changes_scheme = host_of(parent) == host_of(url) and origin_of(parent) != origin_of(url)
        if changes_scheme and (failure := run.robots.unreachable.get(origin_of(url))):
            run.frontier.settle(candidate, "failed", failure.reason, failure.detail or None)
            run.stats.failed += 1
        else:
            run.scheduler.note_starting(host_of(url), now)
            run.robots.fetch(url, changes_scheme)

    def _skip(self, candidate: Candidate, reason: str, detail: str | None = None) -> None:
        self._run.frontier.settle(candidate, "skipped", reason, detail)
        self._run.scheduler.note_started(host_of(candidate.url))
        self._run.stats.skipped += 1

    def _send(self, task: Candidate | RobotsRequest, purpose: Purpose, now: float) -> None:
        run = self._run
        job = Job(next(self._numbers), task.url, purpose, run.scope.trusts(task.url))
        if isinstance(task, Candidate) and run.refresh:
            job.headers = run.refresh.conditional_headers(task)
        if isinstance(task, Candidate) and purpose == "page":
            job.form_data = task.form_data
            job.may_be_feed = task.source == "seed" and run.crawler.policy.follows_links
            job.meta = run.crawler.worker_meta(run.request_of(task))
        run.credentials.add_to(job)
        self._submit(task, job, now)

    def _submit(self, task: Task, job: Job, now: float) -> None:
        scheduler, host = self._run.scheduler, host_of(task.url)
        if isinstance(task, Candidate):
            scheduler.note_started(host)
        scheduler.pace(host).on_request(now)
        scheduler.reconsider(host)
        self.in_flight[job.id] = InFlight(task, job, now)
        self._runner.submit(job)
