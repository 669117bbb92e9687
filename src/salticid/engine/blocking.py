"""Handling challenges, login pages and soft 404s that a site serves in place of a page."""

import re
from collections import Counter, deque
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from salticid.core.crawl import GIVEN, Candidate
from salticid.core.errors import notify
from salticid.core.fetch import (
    CHALLENGE,
    CHALLENGED,
    FORBIDDEN,
    LAPSED,
    LOGIN,
    LOGIN_WANTED,
    MISSING,
    TO_HOME,
    BlockPage,
    Failure,
    Outcome,
    Response,
)
from salticid.core.text import counted
from salticid.core.url import host_name, host_of, origin_of, site_of, url_key
from salticid.engine.run import Run
from salticid.engine.scheduler import Suspension
from salticid.page.blocking.addresses import (
    is_login_url,
    may_be_sitemap,
    redirects_to_home,
    without_return_address,
)
from salticid.page.blocking.detection import LONGEST_BLOCK_PAGE, says_login
from salticid.store.changes import Changes
from salticid.store.urls import UrlEntry

TO_LOGIN = BlockPage(LOGIN, "it redirects to a login page")
ON_THE_WAY = "reached only by a redirect to a wall"
_REDIRECTS_REMEMBERED = 500
_BLOCK_URLS_REMEMBERED = 50_000
_REFUSAL = BlockPage(FORBIDDEN, "")
BLOCKS_TO_SUSPEND = 8
_REFUSALS_AT_THE_END = 3
_LEAST_WEIGHT = 0.1
_SECTIONS_REMEMBERED = 10_000
_OVERTAKEN = 16
_DIGITS = re.compile(r"\d+")


class RedirectTracer:
    """Remembers redirects. One to a login page is followed at first: it may set a session."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._block_urls: dict[str, BlockPage] = {}
        # Several requests are out at once, so others have gone the same way before we know.
        self._latest: deque[tuple[str, int]] = deque(maxlen=_REDIRECTS_REMEMBERED)

    def note_block_url(self, url: str, block_page: BlockPage) -> None:
        """Later redirects to this URL need not be followed."""
        if len(self._block_urls) >= _BLOCK_URLS_REMEMBERED:
            self._block_urls.clear()
        self._block_urls[without_return_address(url)] = (
            TO_LOGIN if block_page.reason == LOGIN else block_page
        )

    def block_page_ahead(self, candidate: Candidate, target: str) -> BlockPage | None:
        """The block page that a redirect leads to, if that is known without following it."""
        address, key = without_return_address(target), url_key(target)
        self._latest.append((address, candidate.key))
        if key == candidate.key:
            return None
        if address in self._block_urls:
            return self._block_urls[address]
        end = self._run.urls.destination(key)
        if end is None or end.state == "skipped":
            is_unseen = is_login_url(target) and not self._may_follow(candidate, target)
            return TO_LOGIN if is_unseen else None
        if end.state == "queued" and (end.candidate.hops or end.candidate.key == candidate.key):
            return None
        if end.reason == LOGIN or is_login_url(end.candidate.url):
            return TO_LOGIN
        return self._block_urls.get(without_return_address(end.candidate.url))

    def seeks_login(self, candidate: Candidate) -> bool:
        """Whether the link promised a login page, in a crawl that keeps such pages."""
        if not self._run.crawler.policy.detects_logout:
            return False
        earlier = islice(self._run.urls.redirected_from(candidate), candidate.hops)
        first = [candidate, *earlier][-1]
        return is_login_url(first.url) or says_login(first.anchor)

    def retrace(self, last: Candidate, block_page: BlockPage) -> list[Candidate]:
        """Undo the redirects to `last`. Returns the URLs that they began at, each as taken."""
        frontier = self._run.frontier
        firsts: list[Candidate] = []
        steps, seen = [last], {last.key}
        for step in steps:
            earlier = []
            if step is last or not _is_first(step):
                self.note_block_url(step.url, block_page)
                earlier = self._redirected_to(step)
            if not _is_first(step):
                self._forget(step, is_queued=step is last)
            else:
                firsts.append(step)
                step.hops = 0
                if step is not last:
                    frontier.add([step])
                    frontier.take(step)
            for entry in earlier:
                if entry.candidate.key not in seen:
                    seen.add(entry.candidate.key)
                    steps.append(entry.candidate)
                    self._undo(entry, step)
        return firsts

    def _redirected_to(self, step: Candidate) -> list[UrlEntry]:
        address = without_return_address(step.url)
        keys = {key for each, key in self._latest if each == address}
        if step.hops and step.via is not None:
            keys.add(step.via)
        found = self._run.urls.find(sorted(keys))
        return [entry for entry in found if entry.state == "redirected"]

    def _undo(self, redirect: UrlEntry, step: Candidate) -> None:
        frontier = self._run.frontier
        Changes(self._run.store.db).unmark_gone(redirect.candidate.key, redirect.run)
        target = frontier.loaded(url_key(redirect.detail or step.url))
        if target and not (_is_first(target) or frontier.is_taken(target.key)):
            self._forget(target, is_queued=True)

    def _forget(self, step: Candidate, is_queued: bool) -> None:
        """Mark the URL skipped, so that it is fetched again when a redirect leads to it."""
        if is_queued:
            self._run.frontier.settle(step, "skipped", ON_THE_WAY)
        else:
            self._run.urls.put([step], "skipped", ON_THE_WAY, run=self._run.number)

    def _may_follow(self, candidate: Candidate, target: str) -> bool:
        rules = self._run.robots.rules(target)
        onward = replace(candidate, url=target, hops=candidate.hops + 1)
        return not self._run.scope.refusal(onward) and (rules is None or rules.allows(target))


def _is_first(step: Candidate) -> bool:
    return not step.hops or step.via is None


class LoginTracker:
    """Knows on which hosts the user is logged in, and counts the pages that stayed closed."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.detects_logout = run.crawler.policy.detects_logout
        suspensions = run.store.hosts.suspensions()
        self._paused = {host for host, why in suspensions.items() if why in (LAPSED, LOGIN_WANTED)}
        self._retried: set[int] = set()
        self._closed: Counter[bool] = Counter()
        """The URLs behind a login, by whether the user has one there."""
        if problem := run.cookies.login_problem(run.scope.sites):
            notify(f"{problem[0].upper()}{problem[1:]}.")
        if run.settings.http_settings.cookies and self.detects_logout:
            self._retry_refused()

    def covers(self, host: str) -> bool:
        """Whether a block page on this host may mean that a login has lapsed."""
        return self.detects_logout and (host in self._paused or self._run.cookies.has_login(host))

    def sign_of_logout(self, candidate: Candidate, response: Response) -> BlockPage | None:
        """Some sites answer a lapsed login with a 403 or the home page, and no login form."""
        if not self.covers(host_of(candidate.url)):
            return None
        if response.status == 403:
            return _REFUSAL
        target = response.redirect_target()
        if target and candidate.source != "query" and redirects_to_home(candidate.url, target):
            home = self._run.urls.get(url_key(target))
            return TO_HOME if home and home.state == "fetched" else None
        return None

    def may_be_logout(self, candidate: Candidate, block_page: BlockPage) -> bool:
        is_evidence = block_page.reason != MISSING or block_page == TO_HOME
        is_first_try = candidate.key not in self._retried
        return is_evidence and is_first_try and self.covers(host_of(candidate.url))

    def cause(self, host: str) -> str:
        return LAPSED if self._run.cookies.has_login(host) else LOGIN_WANTED

    def count(self, candidate: Candidate, block_page: BlockPage, number: int) -> None:
        if self.detects_logout and block_page.reason in (LOGIN, FORBIDDEN):
            self._closed[self._run.cookies.has_login(host_of(candidate.url))] += number

    def notes(self) -> list[str]:
        notes = []
        if closed := self._closed[True]:
            notes.append(
                f"Your login did not open {counted(closed, 'URL')}; "
                "if it has lapsed, run the same command with fresh --cookies."
            )
        if closed := self._closed[False]:
            notes.append(f"Behind a login: {counted(closed, 'URL')}. Members can pass --cookies.")
        return notes

    def _retry_refused(self) -> None:
        """Queue again each failed page that a login may open."""
        run = self._run
        refused = run.store.db.execute(
            "SELECT key, url FROM urls WHERE state != 'queued' AND state = 'failed'"
            " AND reason IN (?, ?) AND +command = ? AND source != 'query'",
            (LOGIN, FORBIDDEN, run.urls.command),
        )
        keys = [key for key, url in refused if run.cookies.has_login(host_of(url))]
        self._retried.update(keys)
        run.frontier.add([entry.candidate for entry in run.urls.find(keys)])


class BlockedRequest(NamedTuple):
    """A request that was answered with a block page."""

    candidate: Candidate
    block_page: BlockPage
    request: int
    """Requests are numbered as they are sent."""
    weight: float
    section: str | None
    """Only a page of this section can clear it. None if any page can."""


class BlockDetector:
    """One host's blocked requests that no later page has yet shown to be exceptions.

    A block page counts in full in a section where pages could be read. Elsewhere it counts
    for less, since that section may never have been open to us.
    """

    def __init__(self, read: Iterable[str]) -> None:
        self.pending: list[BlockedRequest] = []
        self._cleared: deque[BlockedRequest] = deque(maxlen=_OVERTAKEN)
        self._sections: set[str] = set()
        self._pages = 0
        for url in read:
            self._count_page(url)

    def add(self, candidate: Candidate, block_page: BlockPage, request: int) -> None:
        section: str | None = _section(candidate.url)
        weight = 1.0
        if block_page.reason == CHALLENGE or candidate.source == "query":
            section = None
        elif section not in self._sections:
            least = _LEAST_WEIGHT if block_page.reason == LOGIN else 0.0
            section, weight = None, max(least, 1 / max(self._pages, 1))
        self.pending.append(BlockedRequest(candidate, block_page, request, weight, section))

    def clear(self, url: str, request: int) -> list[BlockedRequest]:
        """A page was read. Returns the blocked requests that it shows to be exceptions."""
        sections = None, self._count_page(url)
        cleared = [
            each for each in self.pending if each.request < request and each.section in sections
        ]
        if cleared:
            self.pending = [each for each in self.pending if each not in cleared]
            self._cleared += cleared
        return cleared

    def is_sure(self) -> bool:
        """Whether to suspend the host now. URLs that did so before do not count again."""
        fresh = (each.weight for each in self.pending if not each.candidate.attempts)
        return sum(fresh) >= BLOCKS_TO_SUSPEND

    def is_likely(self) -> bool:
        """Whether to suspend it when nothing else is left. One 403 may be a page for the staff."""
        weights = (
            each.weight if _is_certain(each) else each.weight / _REFUSALS_AT_THE_END
            for each in self.pending
        )
        return round(sum(weights), 6) >= 1

    def cleared_too_soon(self) -> list[BlockedRequest]:
        """The requests cleared by a page that the server answered out of order."""
        first = min(each.request for each in self.pending)
        return [each for each in self._cleared if each.request >= first - _OVERTAKEN]

    def _count_page(self, url: str) -> str:
        section = _section(url)
        self._pages += 1
        if len(self._sections) < _SECTIONS_REMEMBERED:
            self._sections.add(section)
        return section


def _is_certain(blocked: BlockedRequest) -> bool:
    return blocked.block_page.reason in (CHALLENGE, LOGIN) or blocked.candidate.source == "query"


def _section(url: str) -> str:
    """The first folder, or else the script that takes the query."""
    path, _, query = url.split("/", 3)[3].partition("?")
    first, _, rest = path.partition("/")
    return _DIGITS.sub("0", first) if rest or query else ""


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
            if self._detectors and outcome.block_page is None:
                self._passed(candidate.url, outcome)
            return False
        self._run.crawler.on_block_page(self._run.request_of(candidate), outcome)
        firsts = [candidate]
        # Whoever sent a form's query waits for that very request.
        if block_page.reason in (CHALLENGE, LOGIN) and candidate.source != "query":
            firsts = self._redirects.retrace(candidate, block_page)
        for first in firsts:
            is_sent_to_login = block_page.reason == LOGIN and first is not candidate
            found = TO_LOGIN if is_sent_to_login else block_page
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
        if found and content and self._redirects.seeks_login(candidate):
            self._redirects.note_block_url(candidate.url, found)
            return None
        if found or content or candidate.source == "attachment":
            return found
        target = response.redirect_target()
        if target and (found := self._redirects.block_page_ahead(candidate, target)):
            return None if found is TO_LOGIN and self._redirects.seeks_login(candidate) else found
        return self._logins.sign_of_logout(candidate, response)

    def _may_block_host(self, first: Candidate, block_page: BlockPage, reached: str) -> bool:
        if block_page.reason == CHALLENGE:
            is_own = site_of(host_name(first.url)) == site_of(host_name(reached))
            return is_own or first.source in GIVEN
        return self._logins.may_be_logout(first, block_page)

    def _hold_pending(self, candidate: Candidate, block_page: BlockPage, request: int) -> None:
        host = host_of(candidate.url)
        if host not in self._detectors:
            read = self._run.store.pages.latest_urls(host) if self._logins.covers(host) else ()
            self._detectors[host] = BlockDetector(read)
        detector = self._detectors[host]
        if host in self._run.scheduler.suspensions:
            self._keep_queued(candidate)
            return
        detector.add(candidate, block_page, request)
        if detector.is_sure():
            self._suspend(host, detector)

    def _passed(self, url: str, outcome: Outcome) -> None:
        is_page = outcome.content or (outcome.response and outcome.response.status == 304)
        if is_page and (detector := self._detectors.get(host_of(url))):
            for blocked in detector.clear(url, outcome.id):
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
            Changes(self._run.store.db).unmark_gone(blocked.candidate.key, entry.run)
            self._count(blocked.candidate, blocked.block_page, -1)
            blocked.candidate.attempts = 1
            self._run.frontier.add([blocked.candidate])

    def _fail(self, candidate: Candidate, block_page: BlockPage) -> None:
        self._run.give_up(candidate, Failure("page", block_page.reason, block_page.evidence))
        self._count(candidate, block_page, 1)

    def _count(self, candidate: Candidate, block_page: BlockPage, number: int) -> None:
        self._counts[block_page.reason] += number
        self._logins.count(candidate, block_page, number)
