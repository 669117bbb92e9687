"""Acting on each outcome: pace the host, then store, follow, retry or give up."""

import time

from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.errors import SalticidError
from salticid.core.fetch import (
    PASSING_STATUSES,
    REDIRECT_STATUSES,
    Failure,
    Outcome,
    Response,
    Sitemap,
)
from salticid.core.limits import ATTEMPTS, REDIRECTS
from salticid.core.url import host_of, url_key
from salticid.engine.blocking.handler import BlockHandler
from salticid.engine.crawler import Mission
from salticid.engine.dispatcher import Dispatcher
from salticid.engine.enqueuer import OutLinks
from salticid.engine.rendering.queue import RenderQueue
from salticid.engine.scheduler import RobotsRequest, ScriptRequest, Suspension
from salticid.engine.scope import PRIVATE
from salticid.net.politeness import MAX_FAILURES, retry_after
from salticid.store.pages import Placement
from salticid.store.urls import NOINDEX, State

_STRIKES_TO_DOUBT = 3


class Keeper:
    def __init__(self, mission: Mission) -> None:
        self._mission = mission
        self._parts = mission.parts

    def keep_page(self, candidate: Candidate, outcome: Outcome, response: int) -> None:
        parts, reading = self._parts, outcome.reading
        assert reading is not None and outcome.response is not None
        pages, intake = parts.store.pages, parts.intake
        parent_url = intake.parent_url(candidate)
        original = pages.near_duplicate(candidate.key, outcome.fingerprint)
        is_dead_end = reading.nofollow or candidate.source == "counterexample"
        links, targets = ([], []) if is_dead_end else (reading.links, outcome.targets)
        leads = OutLinks()
        if parts.strategy.follows_links:
            intake.traps.observe(reading, parent_url)
            leads = intake.gather(candidate, links, targets)
        visit = FetchedPage(
            candidate,
            reading,
            leads.pairs,
            targets,
            duplicate=original is not None,
            fetched_at=outcome.response.fetched_at,
            fingerprint=outcome.fingerprint,
            findings=outcome.findings,
        )
        verdict = parts.strategy.observe(visit)
        intake.admit(leads)
        self._mission.before_page(visit, response)
        if discard := verdict.discard or (NOINDEX if reading.noindex else None):
            parts.frontier.settle(candidate, "skipped", discard)
            parts.tally.skipped += 1
        else:
            place = Placement(
                candidate.key, response, candidate.depth, parent_url, outcome.fingerprint, original
            )
            pages.put(reading, place, verdict)
            parts.frontier.settle(candidate, "fetched")
            parts.tally.count_page(reading, verdict.relevance, visit.duplicate)
        self._mission.after_page(visit, response)

    def keep_file(self, candidate: Candidate, response: int) -> None:
        self._parts.frontier.settle(candidate, "fetched")
        self._mission.after_file(candidate, response)

    def keep_sitemap(self, candidate: Candidate, sitemap: Sitemap) -> None:
        self._parts.intake.add_listed(candidate, sitemap.pages, "sitemap")
        self._parts.intake.add_listed(candidate, sitemap.sitemaps, "sitemap file")
        self._parts.frontier.settle(candidate, "read")
        self._mission.after_sitemap(sitemap)


class ProxyError(SalticidError):
    """No request can be made at all."""


class ResponseHandler:
    def __init__(self, mission: Mission, dispatcher: Dispatcher, stage: RenderQueue) -> None:
        self._mission = mission
        self._parts = mission.parts
        self._dispatcher = dispatcher
        self._stage = stage
        self._keeper = Keeper(mission)
        self._walls = BlockHandler(mission)

    def notes(self) -> list[str]:
        return self._walls.notes()

    def wind_up(self) -> None:
        self._walls.wind_up()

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
            self._parts.cookies.extract(outcome.response)
        may_render = outcome.is_shell or self._stage.is_in_use
        if not (
            may_render and isinstance(task, Candidate) and self._stage.takes(task, job, outcome)
        ):
            self._conclude(task, outcome)

    def receive_rendered(self) -> None:
        for candidate, served, kept in self._stage.finished():
            if served.response and kept.record is not served.record:
                self._archive(served.response, served.record)
            self._conclude(candidate, kept)

    def _conclude(self, task: Candidate | RobotsRequest, outcome: Outcome) -> None:
        parts = self._parts
        response, failure = outcome.response, outcome.failure
        stored = self._archive(response, outcome.record) if response else 0
        if isinstance(task, Candidate) and task.source == "sitemap file":
            parts.scheduler.unpause(host_of(task.url))
        if isinstance(task, RobotsRequest):
            parts.robots.receive(task, outcome)
        elif failure:
            self._failed(task, failure)
        elif not self._walls.intercept(task, outcome):
            self._answered(task, outcome, stored)
        parts.intake.heed_strategy()

    def _answered(self, candidate: Candidate, outcome: Outcome, stored: int) -> None:
        if outcome.response and not 200 <= outcome.response.status < 300:
            self._turned_away(candidate, outcome.response)
        elif outcome.sitemap:
            self._keeper.keep_sitemap(candidate, outcome.sitemap)
        elif candidate.source == "attachment":
            self._keeper.keep_file(candidate, stored)
        else:
            self._keeper.keep_page(candidate, outcome, stored)

    def _archive(self, response: Response, record: bytes) -> int:
        parts = self._parts
        parts.tally.size += len(record)
        return parts.store.archive.add(response, record, url_key(response.url), parts.run)

    def _pace(self, task: Candidate | RobotsRequest | ScriptRequest, outcome: Outcome) -> None:
        scheduler = self._parts.scheduler
        host, now = host_of(task.url), outcome.answered_at
        pace = scheduler.pace(host)
        response, failure = outcome.response, outcome.failure
        # A page that fails again says more about itself than about its host.
        is_news = isinstance(task, RobotsRequest) or not task.attempts
        if response and response.status in (429, 503):
            wait = retry_after(response.header("retry-after"), response.header("date"))
            pace.on_overload(now, outcome.seconds, wait, is_news or response.status == 429)
            cause = Suspension(f"it keeps answering HTTP {response.status}", response.status == 429)
        elif failure and failure.blame == "passing":
            before = pace.failures
            pace.on_no_response(now, outcome.seconds, is_news)
            if pace.failures > max(before, _STRIKES_TO_DOUBT - 1) and isinstance(task, Candidate):
                # A run of bad pages, or a host that is down? Asking for robots.txt tells.
                self._parts.robots.send_for(task.url)
            cause = Suspension(str(failure))
        else:
            pace.on_response(now, outcome.seconds, response.waited if response else 0.0)
            pace.has_served |= response is not None and isinstance(task, Candidate)
            cause = None
        if cause and pace.failures >= MAX_FAILURES:
            scheduler.set_aside(host, cause)
        scheduler.reconsider(host)
        if self._stage.is_in_use:
            scheduler.release(host)

    def _failed(self, candidate: Candidate, failure: Failure) -> None:
        if failure.blame == "passing":
            self._retry(candidate, failure, ATTEMPTS)
        elif failure.blame == "worker":
            # The page may be what killed it, but most of those that were out with it are not.
            self._retry(candidate, failure, 2 * ATTEMPTS)
        elif failure.blame == "host":
            self._hold(candidate, Suspension(str(failure)))
        elif failure.blame == "guard":
            self._parts.scope.note_private(host_of(candidate.url))
            self._give_up(candidate, Failure("guard", PRIVATE, failure.detail), "skipped")
        else:
            self._give_up(candidate, failure, "failed" if failure.blame == "page" else "skipped")

    def _turned_away(self, candidate: Candidate, response: Response) -> None:
        failure = Failure("page", f"HTTP {response.status}")
        if response.status in REDIRECT_STATUSES:
            self._redirected(candidate, response)
        elif response.status == 304 and self._mission.headers_for(candidate):
            self._mission.after_unchanged(candidate)
        elif response.status == 429:
            self._retry(candidate, failure, MAX_FAILURES)
        elif response.status in PASSING_STATUSES:
            self._retry(candidate, failure, ATTEMPTS)
        else:
            self._give_up(candidate, failure)

    def _redirected(self, candidate: Candidate, response: Response) -> None:
        target = response.redirect_target()
        if target is None:
            self._give_up(candidate, Failure("page", "redirects to no web address"))
        elif candidate.hops >= REDIRECTS:
            self._give_up(candidate, Failure("page", "too many redirects"))
        else:
            self._parts.intake.redirect(candidate, target, response.status in (307, 308))
            self._mission.after_redirect(candidate, target)

    def _retry(self, candidate: Candidate, failure: Failure, most: int) -> None:
        scheduler, host = self._parts.scheduler, host_of(candidate.url)
        candidate.attempts += 1
        if trouble := scheduler.trouble(host, time.monotonic()):
            self._hold(candidate, trouble)
        elif candidate.attempts >= most:
            self._give_up(candidate, failure)
        else:
            # A little after the host's own rest, so that another of its pages gets a turn.
            rested = max(time.monotonic(), scheduler.pace(host).ready_at)
            self._dispatcher.defer(candidate, rested + 0.5 * candidate.attempts)

    def _hold(self, candidate: Candidate, trouble: Suspension) -> None:
        """The fault is the host's, so the URL stays in the queue."""
        candidate.attempts = 0
        self._parts.frontier.give_back(candidate)
        self._parts.scheduler.set_aside(host_of(candidate.url), trouble)

    def _give_up(self, candidate: Candidate, failure: Failure, state: State = "failed") -> None:
        parts = self._parts
        if candidate.source == "sitemap file":
            parts.frontier.settle(candidate, "read", failure.reason)  # most sites have none
            return
        parts.strategy.miss(candidate)
        self._mission.after_failure(candidate, failure)
        parts.frontier.settle(candidate, state, failure.reason, failure.detail or None)
        if state == "failed":
            parts.tally.failed += 1
        else:
            parts.tally.skipped += 1
