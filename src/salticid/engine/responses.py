"""Acting on each outcome: pace the host, then store the page, follow, retry or give up."""

import time

from salticid.core.crawl import Candidate
from salticid.core.errors import SalticidError
from salticid.core.fetch import (
    REDIRECT_STATUSES,
    TRANSIENT_STATUSES,
    Failure,
    Outcome,
    Response,
    Sitemap,
)
from salticid.core.limits import ATTEMPTS, REDIRECTS
from salticid.core.url import host_of, url_key
from salticid.engine.blocking.handler import BlockHandler
from salticid.engine.dispatcher import Dispatcher
from salticid.engine.pages import PageHandler
from salticid.engine.refresh import GONE
from salticid.engine.rendering.renderer import RenderQueue
from salticid.engine.run import Run
from salticid.engine.scheduler import RobotsRequest, ScriptRequest, Suspension
from salticid.engine.scope import PRIVATE
from salticid.engine.user_code import UserCodeError
from salticid.net.politeness import MAX_FAILURES, retry_after
from salticid.store.urls import State

_FAILURES_TO_PROBE = 3


class ProxyError(SalticidError):
    """No request can be made at all."""


class ResponseHandler:
    """Takes each outcome from the workers or the browser, and decides what becomes of its URL."""

    def __init__(self, run: Run, dispatcher: Dispatcher, render_queue: RenderQueue) -> None:
        self._run = run
        self._dispatcher = dispatcher
        self._render_queue = render_queue
        self._pages = PageHandler(run)
        self._blocks = BlockHandler(run)

    def notes(self) -> list[str]:
        return [*self._pages.notes(), *self._blocks.notes()]

    def resolve_pending(self) -> None:
        self._blocks.resolve_pending()

    def receive(self, outcome: Outcome) -> None:
        task, job, _ = self._dispatcher.in_flight.pop(outcome.id)
        failure = outcome.failure
        if failure and failure.blame == "proxy":
            raise ProxyError(f"{failure}; check --proxy and the proxy variables")
        self._pace(task, outcome)
        if isinstance(task, ScriptRequest):
            # Its cookies are not taken, so no script can earn the crawl a pass for a challenge.
            task.outcome.set_result(outcome)
            return
        if outcome.response:
            self._run.cookies.extract(outcome.response)
        may_render = outcome.is_shell or self._render_queue.is_in_use
        if not (
            may_render
            and isinstance(task, Candidate)
            and self._render_queue.takes(task, job, outcome)
        ):
            self._conclude(task, outcome)

    def receive_rendered(self) -> None:
        for candidate, served, kept in self._render_queue.finished():
            if served.response and kept.record is not served.record:
                self._archive(served.response, served.record)
            self._conclude(candidate, kept)

    def _conclude(self, task: Candidate | RobotsRequest, outcome: Outcome) -> None:
        run = self._run
        response, failure = outcome.response, outcome.failure
        archived = self._archive(response, outcome.record) if response else 0
        if isinstance(task, Candidate) and task.source == "sitemap file":
            run.scheduler.unpause(host_of(task.url))
        if isinstance(task, RobotsRequest):
            run.robots.receive(task, outcome)
        elif failure:
            self._on_failure(task, failure)
        elif not self._blocks.intercept(task, outcome):
            try:
                self._on_response(task, outcome, archived)
            except UserCodeError as error:
                run.give_up(task, error.failure)

    def _on_response(self, candidate: Candidate, outcome: Outcome, archived: int) -> None:
        run = self._run
        if outcome.response and not 200 <= outcome.response.status < 300:
            self._on_other_status(candidate, outcome.response)
        elif outcome.sitemap:
            self._on_sitemap(candidate, outcome.sitemap)
        elif candidate.source == "attachment":
            run.frontier.settle(candidate, "fetched")
            run.crawler.on_file(run.request_of(candidate), archived)
        else:
            self._pages.handle(candidate, outcome, archived)

    def _on_sitemap(self, candidate: Candidate, sitemap: Sitemap) -> None:
        run = self._run
        run.enqueuer.add_listed(candidate, sitemap.pages, "sitemap")
        run.enqueuer.add_listed(candidate, sitemap.sitemaps, "sitemap file")
        run.frontier.settle(candidate, "read")
        if run.refresh:
            run.refresh.apply_sitemap(sitemap, run.frontier)

    def _archive(self, response: Response, record: bytes) -> int:
        run = self._run
        run.stats.size += len(record)
        return run.store.archive.add(response, record, url_key(response.url), run.number)

    def _pace(self, task: Candidate | RobotsRequest | ScriptRequest, outcome: Outcome) -> None:
        scheduler = self._run.scheduler
        host, now = host_of(task.url), outcome.answered_at
        pace = scheduler.pace(host)
        response, failure = outcome.response, outcome.failure
        # A page that fails again says more about itself than about its host.
        is_first_try = isinstance(task, RobotsRequest) or not task.attempts
        if response and response.status in (429, 503):
            wait = retry_after(response.header("retry-after"), response.header("date"))
            pace.on_overload(now, outcome.seconds, wait, is_first_try or response.status == 429)
            cause = Suspension(f"it keeps answering HTTP {response.status}", response.status == 429)
        elif failure and failure.blame == "transient":
            before = pace.failures
            pace.on_no_response(now, outcome.seconds, is_first_try)
            if pace.failures > max(before, _FAILURES_TO_PROBE - 1) and isinstance(task, Candidate):
                # A run of bad pages, or a host that is down? Asking for robots.txt tells.
                self._run.robots.fetch(task.url)
            cause = Suspension(str(failure))
        else:
            pace.on_response(now, outcome.seconds, response.waited if response else 0.0)
            pace.has_served |= response is not None and isinstance(task, Candidate)
            cause = None
        if cause and pace.failures >= MAX_FAILURES:
            scheduler.suspend(host, cause)
        scheduler.reconsider(host)
        if self._render_queue.is_in_use:
            scheduler.release(host)

    def _on_failure(self, candidate: Candidate, failure: Failure) -> None:
        if failure.blame == "transient":
            self._retry(candidate, failure, ATTEMPTS)
        elif failure.blame == "worker":
            # The page may be what killed it, but most of those that were out with it are not.
            self._retry(candidate, failure, 2 * ATTEMPTS)
        elif failure.blame == "host":
            self._keep_queued(candidate, Suspension(str(failure)))
        elif failure.blame == "guard":
            self._run.scope.note_private(host_of(candidate.url))
            self._give_up(candidate, Failure("guard", PRIVATE, failure.detail), "skipped")
        else:
            self._give_up(candidate, failure, "failed" if failure.blame == "page" else "skipped")

    def _on_other_status(self, candidate: Candidate, response: Response) -> None:
        run, failure = self._run, Failure("page", f"HTTP {response.status}")
        if response.status in REDIRECT_STATUSES:
            self._on_redirect(candidate, response)
        elif response.status == 304 and run.refresh and run.refresh.conditional_headers(candidate):
            is_sitemap = candidate.source == "sitemap file"
            candidate.evidence = b""
            run.frontier.settle(candidate, "read" if is_sitemap else "fetched")
        elif response.status == 429:
            self._retry(candidate, failure, MAX_FAILURES)
        elif response.status in TRANSIENT_STATUSES:
            self._retry(candidate, failure, ATTEMPTS)
        else:
            self._give_up(candidate, failure)

    def _on_redirect(self, candidate: Candidate, response: Response) -> None:
        run, target = self._run, response.redirect_target()
        if target is None:
            self._give_up(candidate, Failure("page", "redirects to no web address"))
        elif candidate.hops >= REDIRECTS:
            self._give_up(candidate, Failure("page", "too many redirects"))
        else:
            run.enqueuer.redirect(candidate, target, response.status in (307, 308))
            if run.refresh and url_key(target) != candidate.key:
                run.refresh.mark_gone(candidate)
            run.crawler.on_redirect(run.request_of(candidate), target)

    def _retry(self, candidate: Candidate, failure: Failure, most: int) -> None:
        scheduler, host = self._run.scheduler, host_of(candidate.url)
        candidate.attempts += 1
        if suspension := scheduler.suspension(host, time.monotonic()):
            self._keep_queued(candidate, suspension)
        elif candidate.attempts >= most:
            self._give_up(candidate, failure)
        else:
            # A little after the host's own rest, so that another of its pages gets a turn.
            rested = max(time.monotonic(), scheduler.pace(host).ready_at)
            self._dispatcher.defer(candidate, rested + 0.5 * candidate.attempts)

    def _keep_queued(self, candidate: Candidate, suspension: Suspension) -> None:
        """The fault is the host's, so the URL stays in the queue."""
        candidate.attempts = 0
        self._run.frontier.give_back(candidate)
        self._run.scheduler.suspend(host_of(candidate.url), suspension)

    def _give_up(self, candidate: Candidate, failure: Failure, state: State = "failed") -> None:
        run = self._run
        if candidate.source == "sitemap file":
            run.frontier.settle(candidate, "read", failure.reason)  # most sites have none
            return
        if run.refresh and failure.reason in GONE:
            run.refresh.mark_gone(candidate)
        run.give_up(candidate, failure, state)
