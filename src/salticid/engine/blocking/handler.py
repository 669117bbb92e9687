"""Acting on block pages: failing their URLs, or suspending a host that serves only those."""

from collections import Counter

from salticid.core.blocking import CHALLENGE, CHALLENGED, LOGIN, MISSING, BlockPage
from salticid.core.crawl import GIVEN, Candidate
from salticid.core.fetch import Failure, Outcome
from salticid.core.text import counted
from salticid.core.url import host_name, host_of, origin_of, site_of
from salticid.engine.blocking.detector import BlockDetector, BlockedRequest
from salticid.engine.blocking.logins import LoginTracker, stored_urls
from salticid.engine.blocking.redirects import TO_LOGIN, RedirectTracer
from salticid.engine.run import Run
from salticid.engine.scheduler import Suspension
from salticid.page.blocking.addresses import is_login_url, may_be_sitemap
from salticid.page.blocking.short_page import LONGEST_BLOCK_PAGE


class BlockHandler:
    """Sees every response, and takes over the URLs that were answered with a block page.

    Such a URL stays queued until the host is suspended, or a later page shows that only the URL
    is closed. So detecting a lapsed login or a challenge costs no extra requests.
    """

    def __init__(self, run: Run) -> None:
        self._run = run
        self._logins = LoginTracker(self._run)
        self._redirects = RedirectTracer(self._run)
        self._detectors: dict[str, BlockDetector] = {}
        self._counts: Counter[str] = Counter()

    def intercept(self, candidate: Candidate, outcome: Outcome) -> bool:
        """Returns whether it was a block page, and the candidate has been dealt with."""
        if candidate.source == "sitemap file":
            return self._drop_stray_sitemap(candidate, outcome)
        block_page = self._block_page(candidate, outcome)
        if block_page is None:
            if self._detectors and outcome.block_page is None and _is_page(outcome):
                self._passed(candidate.url, outcome.id)
            return False
        self._run.crawler.on_block_page(self._run.request_of(candidate), outcome)
        firsts = [candidate]
        # Whoever sent a form's query waits for that very request.
        if block_page.reason in (CHALLENGE, LOGIN) and candidate.source != "query":
            firsts = self._redirects.retrace(candidate, block_page)
        for first in firsts:
            found = (
                TO_LOGIN if block_page.reason == LOGIN and first is not candidate else block_page
            )
            if self._may_block_host(first, found, candidate.url):
                self._hold_pending(first, found, outcome.id)
            else:
                self._fail(first, found)
        return True

    def resolve_pending(self) -> None:
        """With nothing else to fetch, decide on the URLs that are still pending."""
        for host, detector in self._detectors.items():
            if detector.is_likely():
                self._suspend(host, detector)
            while detector.pending:
                blocked = detector.pending.pop()
                self._fail(blocked.candidate, blocked.block_page)

    def notes(self) -> list[str]:
        """What the user should know at the end of the run."""
        found, notes = self._counts, []
        if found[CHALLENGE]:
            urls = counted(found[CHALLENGE], "URL")
            notes.append(f"{urls} met a challenge for browsers, which salticid does not solve.")
        if found[MISSING]:
            pages = counted(found[MISSING], "soft 404")
            notes.append(f"Left out {pages}, which `salticid audit` lists.")
        return [*notes, *self._logins.notes()]

    def _drop_stray_sitemap(self, candidate: Candidate, outcome: Outcome) -> bool:
        """A login page that was read as a sitemap would not be fetched when a page leads to it."""
        target = outcome.response.redirect_target() if outcome.response else None
        if target is None or may_be_sitemap(target):
            return False
        self._run.frontier.settle(candidate, "read", "redirects to a page")
        return True

    def _block_page(self, candidate: Candidate, outcome: Outcome) -> BlockPage | None:
        found, response, content = outcome.block_page, outcome.response, outcome.content
        if response is None:
            return None
        if found and found.reason != LOGIN:
            # A search that finds nothing may say so in the words of a soft 404.
            return None if found.reason == MISSING and candidate.source == "query" else found
        if found is None and content and candidate.hops and len(content.text) <= LONGEST_BLOCK_PAGE:
            found = TO_LOGIN if is_login_url(candidate.url) else None  # a script draws its form
        if found and content and self._is_wanted_login(candidate):
            self._redirects.note_block_url(candidate.url, found)
            return None
        if found or content or candidate.source == "attachment":
            return found
        target = response.redirect_target()
        if target and (found := self._redirects.block_page_ahead(candidate, target)):
            return None if found is TO_LOGIN and self._is_wanted_login(candidate) else found
        return self._logins.sign_of_logout(candidate, response)

    def _is_wanted_login(self, candidate: Candidate) -> bool:
        """A login page that was linked as one is kept, unless the crawler detects logouts."""
        return self._logins.detects_logout and self._redirects.seeks_login(candidate)

    def _may_block_host(self, first: Candidate, block_page: BlockPage, reached: str) -> bool:
        if block_page.reason == CHALLENGE:
            is_own = site_of(host_name(first.url)) == site_of(host_name(reached))
            return is_own or first.source in GIVEN
        return self._logins.may_be_logout(first, block_page)

    def _hold_pending(self, candidate: Candidate, block_page: BlockPage, request: int) -> None:
        host = host_of(candidate.url)
        if host not in self._detectors:
            read = stored_urls(self._run.store.db, host) if self._logins.covers(host) else ()
            self._detectors[host] = BlockDetector(read)
        detector = self._detectors[host]
        if host in self._run.scheduler.suspensions:
            self._keep_queued(candidate)
            return
        detector.add(candidate, block_page, request)
        if detector.is_sure():
            self._suspend(host, detector)

    def _passed(self, url: str, request: int) -> None:
        if detector := self._detectors.get(host_of(url)):
            for blocked in detector.clear(url, request):
                self._fail(blocked.candidate, blocked.block_page)

    def _suspend(self, host: str, detector: BlockDetector) -> None:
        is_challenge = detector.pending[-1].block_page.reason == CHALLENGE
        cause = CHALLENGED if is_challenge else self._logins.cause(host)
        self._run.scheduler.suspend(host, Suspension(cause, blocked=True))
        # The block page may have stood in the place of robots.txt too.
        self._run.store.hosts.forget_robots(origin_of(detector.pending[-1].candidate.url))
        for blocked in detector.cleared_too_soon():
            self._take_back(blocked)
        while detector.pending:
            self._keep_queued(detector.pending.pop(0).candidate)

    def _keep_queued(self, candidate: Candidate) -> None:
        candidate.attempts = 1
        self._run.frontier.give_back(candidate)

    def _take_back(self, blocked: BlockedRequest) -> None:
        entry = self._run.urls.get(blocked.candidate.key)
        if entry and entry.state == "failed" and self._logins.detects_logout:
            self._run.stats.failed -= 1
            self._count(blocked.candidate, blocked.block_page, -1)
            blocked.candidate.attempts = 1
            self._run.frontier.add([blocked.candidate])

    def _fail(self, candidate: Candidate, block_page: BlockPage) -> None:
        self._run.give_up(candidate, Failure("page", block_page.reason, block_page.evidence))
        self._count(candidate, block_page, 1)

    def _count(self, candidate: Candidate, block_page: BlockPage, number: int) -> None:
        self._counts[block_page.reason] += number
        self._logins.count(candidate, block_page, number)


def _is_page(outcome: Outcome) -> bool:
    is_unchanged = outcome.response is not None and outcome.response.status == 304
    return is_unchanged or outcome.content is not None
