"""Acting on each outcome: pace the host, then store the page, follow, retry or give up."""

import time
from contextlib import nullcontext
from itertools import islice
from typing import Any

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.core.errors import SalticidError, UsageError
from salticid.core.fetch import (
    PRIVATE,
    REDIRECT_STATUSES,
    TRANSIENT_STATUSES,
    Failure,
    Outcome,
    Response,
    Sitemap,
)
from salticid.core.limits import ATTEMPTS, REDIRECTS
from salticid.core.text import counted, one_line
from salticid.core.url import host_of, url_key, web_url
from salticid.engine.blocking import BlockHandler
from salticid.engine.dispatcher import Dispatcher, Task
from salticid.engine.enqueuer import OutLinks
from salticid.engine.rendering.renderer import RenderQueue
from salticid.engine.request import Request
from salticid.engine.revisits import NOT_MODIFIED, find_revisit
from salticid.engine.run import Run
from salticid.engine.scheduler import RobotsRequest, ScriptRequest, Suspension
from salticid.engine.user_code import UserCodeError, user_code
from salticid.net.politeness import MAX_FAILURES, retry_after
from salticid.store.pages import Placement
from salticid.store.records import Record, record_of_row
from salticid.store.urls import NOINDEX, State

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
        self.blocks = BlockHandler(run)

    def notes(self) -> list[str]:
        return [*self._pages.notes(), *self.blocks.notes()]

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
        if outcome.response and self._run.credentials.answers(job, outcome.response):
            self._repeat(task, outcome)
        elif not (isinstance(task, Candidate) and self._render_queue.takes(task, job, outcome)):
            self._conclude(task, outcome)

    def receive_rendered(self) -> None:
        for candidate, served, kept in self._render_queue.finished():
            if served.response and kept.record is not served.record:
                self._archive(served.response, served.record)
            self._conclude(candidate, kept)

    def _repeat(self, task: Candidate | RobotsRequest, outcome: Outcome) -> None:
        """Ask again, now that the server has said what kind of login it wants."""
        if task.attempts >= ATTEMPTS:
            self._conclude(task, outcome)
        elif isinstance(task, RobotsRequest):
            again = task._replace(attempts=task.attempts + 1)
            self._run.scheduler.add_auxiliary(host_of(task.url), again)
        else:
            task.attempts += 1
            self._run.frontier.give_back(task)
            if task.source == "sitemap file":
                self._run.scheduler.unpause(host_of(task.url))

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
        elif not self.blocks.intercept(task, outcome):
            try:
                with run.refresh.noting_new_urls(task) if run.refresh else nullcontext():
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
        run, is_seed = self._run, candidate.source == "seed"
        if is_seed and not (sitemap.pages or sitemap.sitemaps):
            self._give_up(candidate, Failure("page", "a feed with no entries"))
            return
        run.enqueuer.add_listed(candidate, sitemap.pages, "feed" if is_seed else "sitemap")
        run.enqueuer.add_listed(candidate, sitemap.sitemaps, "sitemap file")
        run.frontier.settle(candidate, "read")
        if run.refresh:
            run.refresh.apply_sitemap(sitemap, run.frontier)

    def _archive(self, response: Response, record: bytes) -> int:
        run, key, original = self._run, url_key(response.url), None
        if revisit := find_revisit(run.store, key, response.status, record):
            original, record = revisit
        elif response.status == NOT_MODIFIED:
            record = b""  # a replay would serve it in the page's place
        run.stats.size += len(record)
        return run.store.archive.add(response, record, key, run.number, original)

    def _pace(self, task: Task, outcome: Outcome) -> None:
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
            is_feed = candidate.source == "seed" and not run.store.pages.by_key(candidate.key)
            is_sitemap = is_feed or candidate.source == "sitemap file"
            candidate.evidence = b""
            run.store.pages.add_opt_outs(candidate.key, run.robots.opt_outs(candidate.url, True))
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
        run.give_up(candidate, failure, state)


class PageHandler:
    """All that comes of one page is written here, between two commits."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._policy = run.crawler.policy
        self._bad_urls = 0
        self._first_bad_url = ""

    def handle(self, candidate: Candidate, outcome: Outcome, response: int) -> None:
        """Raises UserCodeError, with the URL still queued, if `extract` or a filter failed."""
        run, content = self._run, outcome.content
        assert content is not None and outcome.response is not None
        data = run.reader.data_of(outcome)
        request = run.request_of(candidate)
        parent_url = run.enqueuer.parent_url(candidate)
        original = run.store.pages.near_duplicate(candidate.key, outcome.fingerprint)
        is_dead_end = content.nofollow or candidate.source == "counterexample"
        links, targets = ([], []) if is_dead_end else (content.links, outcome.targets)
        run.scope.note_actions(key for key, link in zip(targets, links, strict=True) if link.acts)
        if site_opt_outs := run.robots.opt_outs(candidate.url, content.waives_tdm):
            content.opt_outs = sorted(site_opt_outs.union(content.opt_outs))
        out_links = OutLinks()
        if self._policy.follows_links:
            out_links = run.enqueuer.sort_links(candidate, links, targets)
            run.enqueuer.watch_for_traps(candidate, content, outcome.canonical, out_links)
        request.fetched = fetched = FetchedPage(
            candidate,
            content,
            out_links.pairs,
            targets,
            duplicate=original is not None,
            fetched_at=outcome.response.fetched_at,
            data=data,
            response=response,
        )
        rating = run.scorer.rate(fetched)
        run.enqueuer.add_links(out_links)
        place = Placement(
            candidate.key, response, candidate.depth, parent_url, outcome.fingerprint, original
        )
        is_stored = self._store(fetched, place, rating)
        if not self._call_on_page(request, outcome.base_url or candidate.url):
            return
        if is_stored:
            run.stats.count_page(content, rating.relevance, fetched.duplicate)
        else:
            run.stats.skipped += 1
        run.stats.handled += 1

    def notes(self) -> list[str]:
        if not self._bad_urls:
            return []
        return [
            f"Left out {counted(self._bad_urls, 'request')} with no web address, "
            f"such as {self._first_bad_url!r}."
        ]

    def _store(self, fetched: FetchedPage, place: Placement, rating: Rating) -> bool:
        """Take the URL off the queue. Returns whether it is kept as a page."""
        run, candidate = self._run, fetched.candidate
        if run.refresh:
            run.refresh.compare(fetched)
        if discard := self._policy.discard or (NOINDEX if fetched.content.noindex else None):
            run.frontier.settle(candidate, "skipped", discard)
            return False
        run.store.pages.put(fetched.content, place, rating)
        if self._policy.refresh != "refetch":
            candidate.evidence = b""  # only a refetch needs the meta again
        run.frontier.settle(candidate, "fetched")
        return True

    def _call_on_page(self, request: Request, base_url: str) -> bool:
        """What it yields is held back until it has ended. Returns whether it succeeded."""
        run, candidate = self._run, request.candidate
        try:
            with user_code("on_page") if self._policy.catches_errors else nullcontext():
                requests, records = _sort_yielded(
                    run.crawler.on_page(request, request.fetched.data)
                )
        except UserCodeError as error:
            failure = error.failure
            run.urls.put([candidate], "failed", failure.reason, failure.detail, run.number)
            run.count_failure(candidate, failure, "failed")
            return False
        resolved = (each for each in requests if self._resolve(each, candidate, base_url))
        run.enqueuer.add_requests(resolved)
        moved = islice(run.urls.redirected_from(candidate), candidate.hops)
        self._run.rows.replace(request.fetched, records, (each.key for each in moved))
        if records:
            run.stats.found["record"] = run.stats.found.get("record", 0) + len(records)
        return True

    def _resolve(self, request: Request, page: Candidate, base_url: str) -> bool:
        """Make it a link from the page. Returns whether it names a web address."""
        url = web_url(base_url, request.url)
        if url is None:
            self._bad_urls += 1
            self._first_bad_url = self._first_bad_url or one_line(request.url)[:100]
            return False
        request.url = url
        if request.parent is None:
            request.parent = page.key
        if request.depth is None:
            request.depth = page.depth + 1
        return True


def _sort_yielded(result: Any) -> tuple[list[Request], list[Record]]:
    requests, records = [], []
    for item in [result] if isinstance(result, dict | Request) else result or ():
        if isinstance(item, Request):
            item.packed_meta()  # it may have been changed since the request was made
            requests.append(item)
        elif isinstance(item, dict):
            records.append(record_of_row(item))
        else:
            raise UsageError(f"on_page must yield a Request or a dict, not {type(item).__name__}")
    return requests, records
