"""Taking in a page: rating and storing it, queueing its links, and calling `on_page`."""

from contextlib import nullcontext
from itertools import islice
from typing import Any

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.core.errors import UsageError
from salticid.core.fetch import Outcome
from salticid.core.text import counted, one_line
from salticid.core.url import web_url
from salticid.engine.enqueuer import OutLinks
from salticid.engine.request import Request
from salticid.engine.run import Run
from salticid.engine.user_code import UserCodeError, user_code
from salticid.store.pages import Placement
from salticid.store.records import CrawlerRows, Record, record_of_row
from salticid.store.urls import NOINDEX


class PageHandler:
    """All that comes of one page is written here, between two commits."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._policy = run.crawler.policy
        self._rows = CrawlerRows(run.store.db, run.name)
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
        out_links = OutLinks()
        if self._policy.follows_links:
            run.enqueuer.traps.observe(content, parent_url)
            out_links = run.enqueuer.sort_links(candidate, links, targets)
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
        self._rows.replace(request.fetched, records, (each.key for each in moved))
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
