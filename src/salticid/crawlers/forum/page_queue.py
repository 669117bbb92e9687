"""The pages of a forum that are still to be read. Each is fetched once in a round."""

from collections import deque
from typing import Literal, NamedTuple

from salticid.core.crawl import Candidate
from salticid.core.fetch import FORBIDDEN, LOGIN
from salticid.core.limits import REDIRECTS
from salticid.core.url import url_key
from salticid.crawlers.forum.extraction.page import ForumAwarePage, extract
from salticid.crawlers.forum.model import GUESSED, ExtractMeta, ForumPageData, ForumRequest
from salticid.crawlers.forum.scorer import AVOIDED, POSTPONED, ForumScorer
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import ForumPage, ForumPages, PageState, response_at
from salticid.engine.context import RunContext
from salticid.engine.request import Request
from salticid.page.page import parse
from salticid.store.urls import NOINDEX

REFUSALS = (LOGIN, FORBIDDEN)


class UrlStatus(NamedTuple):
    """What became of a URL, at the end of its redirects."""

    state: Literal["new", "queued", "fetched", "failed"]
    url: str
    requests: int = 0
    response: int = 0
    reason: str = ""


class ForumResult(NamedTuple):
    """A page of the forum, fresh or from the archive."""

    request: ForumRequest
    data: ForumPageData
    id: int
    """Its number in the archive."""
    candidate: Candidate | None


class PageQueue:
    """Tracks pages by board or thread and number, and passes their URLs to the engine's queue."""

    def __init__(
        self, context: RunContext, scorer: ForumScorer, forum: int, site: ForumSite
    ) -> None:
        self._context = context
        self._scorer = scorer
        self._site = site
        self.pages = ForumPages(context.store.db, forum, site)
        self.resolved: deque[tuple[ForumRequest, UrlStatus]] = deque()
        """Pages whose URLs were already fetched or given up. The collector takes them from here."""

    def add(
        self, url: str, request: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        """Queue a page, unless this round has it already and the new link is no better."""
        page = self.pages.of(request)
        if page is None or (page.round < self._site.round and page.state != "queued"):
            self.add_again(url, request, source, title)
        elif replaces_guess(page, request.link_type) or self._now_fits_pattern(page, url, request):
            self.pages.put(request, url, "queued")
            status = url_status(self._context, url, self._site.round)
            if status.state == "fetched":
                self.resolved.append((request, status))
            else:
                self._enqueue(url, request, source, title)

    def add_again(
        self, url: str, request: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        """Queue a page whatever became of it before."""
        self.pages.put(request, url, "queued")
        self.dispatch(url, request, source, title)

    def dispatch(
        self, url: str, request: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        """Have the engine fetch a queued page, or resolve it if its URL's outcome is known."""
        status = url_status(self._context, url, self._site.round)
        # The same URL may have been skipped as a link of another type.
        is_allowed_now = status.reason == AVOIDED and not self._scorer.reason_to_skip(request)
        if status.state == "new" or is_allowed_now:
            self._enqueue(status.url, request, source, title)
        elif status.state != "queued":
            self.resolved.append((request, status))

    def retry(self, state: PageState) -> None:
        """Fetch the pages in that state again, even within this round."""
        for page in self.pages.in_state(state):
            self.pages.put(page.request, page.url, "queued")
            self._enqueue(page.url, page.request)

    def dispatch_all(self) -> None:
        """Catch up with what the engine has skipped, or has fetched for another request."""
        for page in self.pages.in_state("queued"):
            self.dispatch(page.url, page.request)

    def close(
        self, request: ForumRequest, url: str, state: PageState, reason: str | None = None
    ) -> None:
        """Set a page's final state. It keeps its URL, since a redirect may change next time."""
        page = self.pages.of(request)
        self.pages.put(request, page.url if page else url, state, reason)

    def _now_fits_pattern(self, page: ForumPage, url: str, request: ForumRequest) -> bool:
        """Whether a URL that is queued as an unproven link has turned out to fit a pattern."""
        if request.link_type or not page.request.link_type or url_key(page.url) != url_key(url):
            return False
        return url_status(self._context, url, 0).state == "queued"

    def _enqueue(
        self, url: str, request: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        priority = self._scorer.score(request)
        fetch = Request(url, request, priority=priority, anchor=title, again=True)
        if source:
            fetch.parent, fetch.depth = source.key, source.depth + (request.number == 1)
        self._context.enqueue(fetch)


def replaces_guess(page: ForumPage, link_type: str) -> bool:
    """Whether a list's row now leads to a first page that was only a guess, and is unread."""
    was_guess = page.request.number == 1 and page.request.is_guess
    is_unread = page.state == "queued" or page.reason == AVOIDED
    return was_guess and is_unread and not link_type.startswith(GUESSED)


def url_status(context: RunContext, url: str, round: int) -> UrlStatus:
    """What became of a URL in this round. Earlier fetches do not count."""
    for hops in range(REDIRECTS + 1):
        key = url_key(url)
        entry = context.urls.get(key)
        if entry and entry.state == "queued":
            return UrlStatus("queued", url)
        if entry is None or (entry.run or 0) < round or entry.reason == POSTPONED:
            return UrlStatus("new", url)
        if entry.state == "redirected":
            url = entry.detail or url
            continue
        is_page = entry.state == "fetched" or entry.reason == NOINDEX
        if is_page and (response := response_at(context.store.db, key)):
            return UrlStatus("fetched", url, hops + 1, response)
        tries = max(entry.candidate.attempts, entry.state == "failed")
        return UrlStatus("failed", url, hops + tries, reason=entry.reason or "")
    return UrlStatus("failed", url, REDIRECTS, reason="too many redirects")


def extract_archived(context: RunContext, response: int, meta: ExtractMeta) -> ForumPageData | None:
    """Run `extract` on an archived page. None if it cannot be read."""
    try:
        return extract(parse(context.store.archive.read(response), ForumAwarePage), meta)
    except Exception:  # one bad page never stops a crawl
        return None
