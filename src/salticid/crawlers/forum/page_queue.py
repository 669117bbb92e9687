"""A forum's queue: its order, its pages, and the state that their readers share.

Each page is fetched once in a round.
"""

from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec.structs import replace

from salticid.core.crawl import Candidate, FetchedPage, Rating
from salticid.core.fetch import FORBIDDEN, LOGIN
from salticid.core.limits import REDIRECTS
from salticid.core.url import url_key
from salticid.crawlers.forum.extraction.page import ForumAwarePage, extract
from salticid.crawlers.forum.extraction.template import Template
from salticid.crawlers.forum.model import (
    GUESSED,
    HIDES_COMMENTS,
    ExtractMeta,
    ForumPageData,
    ForumRequest,
    Role,
)
from salticid.crawlers.forum.paging import learn_paging, next_pages, number_of_next
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import (
    ForumPage,
    ForumPages,
    ForumRepository,
    PageState,
    response_at,
)
from salticid.crawlers.forum.store.posts import Posts
from salticid.engine.context import RunContext
from salticid.engine.crawler import Scorer
from salticid.engine.request import Request, request_of
from salticid.page.page import parse
from salticid.store.urls import NOINDEX

AVOIDED = "of a sort that has led to nothing new"
POSTPONED = "left for a run on its own forum"
LISTED_ELSEWHERE = "lists threads that are listed elsewhere"
OUTSIDE = "outside the boards or days that were asked for"
REPEATED = "repeats another page"
REFUSALS = (LOGIN, FORBIDDEN)
SECONDARY_LISTS = f"{GUESSED}lists beside the main one"
ALL_TIME = "lists without their limit in time"

_MAX_CONCURRENCY = 8
_PAGES_TO_SETTLE = 3
_TITLE_TOKENS = 32
_URLS_COMPARED = 200


class ForumScorer(Scorer):
    """Depth first, so that posts come early and the queue stays short. A topic outweighs that."""

    def __init__(self, topic: str | None) -> None:
        self.forum: int | None = None
        self.site: ForumSite | None = None
        self.duplicates: set[tuple[Role, int]] = set()
        """Boards and threads that were queued before their URLs were known to be duplicates."""
        self._is_testing_link = False
        self._topic = topic
        self.selective = bool(topic)
        self._language: str | None = None

    def score_titles(self, titles: Sequence[str]) -> list[float]:
        """How well each matches the topic, from 0 to 1. Good for ordering only."""
        if not (self._topic and titles):
            return [0.0] * len(titles)
        from salticid.crawlers.topic.topic import lone_topic

        wording = lone_topic(self._topic, self._language).wording
        similarities = wording.encoder.encode(titles, _TITLE_TOKENS) @ wording.vector
        return [
            0.8 * max(similarity, 0.0) + 0.2 * wording.named_in(title)
            for similarity, title in zip(similarities.tolist(), titles, strict=True)
        ]

    def score(self, request: ForumRequest) -> float:
        if request.is_secondary:
            return request.topic_score - (3 if request.number > 1 else 2)
        if request.role == "thread" and request.number > 1:
            return 2 + request.topic_score
        if request.is_guess and not (self.site and self.site.has_worked(request.link_type)):
            return request.topic_score - 1
        if self._topic and request.role == "index":
            # A list is as good as the best title that it may hold.
            return request.topic_score + (0.3 if request.number == 1 else 0.1)
        rank = 3 if request.role == "thread" else 2 if request.number == 1 else 1
        return request.topic_score + rank / 1000

    def rescore(self, candidates: Sequence[Candidate]) -> None:
        """Score queued requests by a new topic."""
        scores = self.score_titles([candidate.anchor for candidate in candidates])
        for candidate, topic_score in zip(candidates, scores, strict=True):
            queued = request_of(candidate, ForumRequest)
            if queued.meta:
                queued.meta = replace(queued.meta, topic_score=topic_score)
                candidate.score, candidate.evidence = self.score(queued.meta), queued.packed_meta()

    def rate(self, fetched: FetchedPage) -> Rating:
        if not self._topic:
            return Rating()
        from salticid.crawlers.topic.topic import page_relevance

        data: ForumPageData = fetched.data
        posts = data.posts if data.kind == "thread" else []
        text = "\n".join(post.text for post in posts) or fetched.content.text
        title = data.title or fetched.content.title
        self._language = fetched.content.language or self._language
        return Rating(page_relevance(self._topic, replace(fetched.content, title=title, text=text)))

    def extract_meta(self, request: ForumRequest | None) -> ExtractMeta:
        """Called as each request is sent. Attachments and the entry search have no `request`."""
        site = self.site
        self._is_testing_link = bool(request and site and not site.has_worked(request.link_type))
        return ExtractMeta(site.template if site else Template(), request.role if request else None)

    def skip_reason(self, candidate: Candidate) -> str | None:
        request = request_of(candidate, ForumRequest).meta
        return self.reason_to_skip(request) if request else None

    def reason_to_skip(self, request: ForumRequest) -> str | None:
        if self.site is None or request.forum != self.forum:
            return POSTPONED
        if request.is_secondary and request.number == 1 and self.site.avoids(SECONDARY_LISTS):
            return LISTED_ELSEWHERE
        if request.may_be_outside and request.number == 1:
            is_thread = request.role == "thread"
            if self.site.trusts_row_dates if is_thread else not self.site.seeks_boards:
                return OUTSIDE
        is_duplicate = request.number == 1 and (request.role, request.owner) in self.duplicates
        return AVOIDED if is_duplicate or self.site.avoids(request.link_type) else None

    def max_concurrency(self) -> int:
        """One request at a time while a response may yet change what is fetched next."""
        is_settled = self.site is not None and self.site.template.pages >= _PAGES_TO_SETTLE
        return _MAX_CONCURRENCY if is_settled and not self._is_testing_link else 1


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
        was_skipped = status.reason in (AVOIDED, OUTSIDE)
        is_allowed_now = was_skipped and not self._scorer.reason_to_skip(request)
        if status.state == "new" or is_allowed_now:
            self._enqueue(status.url, request, source, title)
        elif status.state != "queued":
            self.resolved.append((request, status))

    def retry(self, state: PageState) -> None:
        """Fetch the pages in that state again, even within this round."""
        for page in self.pages.in_state(state):
            self.fetch_again(page)

    def fetch_again(self, page: ForumPage) -> None:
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


class ForumState:
    """One forum during a run: its learned state, its queue and its tables."""

    def __init__(
        self, context: RunContext, scorer: ForumScorer, forum: int, site: ForumSite
    ) -> None:
        self.context = context
        self.scorer = scorer
        self.forum = forum
        self.site = site
        self.queue = PageQueue(context, scorer, forum, site)
        self.pages = self.queue.pages
        self.repo = ForumRepository(context.store.db, forum, site)
        self.posts = Posts(context.store.db)
        self.attached: list[tuple[list[str], Candidate | None]] = []
        """The attachments of the pages that were just read, each with its page."""

    def accept(self, response: ForumResult) -> None:
        """Record that a page was what its request expected, and learn from its URL."""
        request, link_type = response.request, response.request.link_type
        page, pattern = self.pages.of(request), self.site.pattern(request.role)
        url = page.url if page else response.data.url
        self.site.record(link_type, True)
        if request.number > 1:
            learn_paging(self.site, request, url)
        elif link_type != ALL_TIME and (link_type or pattern.fits(url)):
            pattern.learn(url)
        flaw = HIDES_COMMENTS if response.data.hides_comments else None
        self.queue.close(replace(request, link_type=""), url, "read", flaw)
        self.record_reading(response)

    def record_reading(self, response: ForumResult) -> None:
        guessed = any(post.date_order_guessed for post in response.data.posts)
        version = self.site.version(response.data.version)
        self.pages.record_reading(response.request, response.id, version, guessed)

    def reject(self, request: ForumRequest, url: str, reason: str) -> None:
        """Record that a link led to nothing of use."""
        self.site.record(request.link_type, False)
        self.queue.close(request, url, "useless", reason)
        if request.other_link:
            url, link_type = request.other_link
            self.queue.add_again(url, replace(request, link_type=link_type, other_link=None))

    def learn_from_duplicate(self, role: Role, one: str, other: str) -> None:
        distinct = self.repo.distinct_urls(role, _URLS_COMPARED)
        if self.site.learn_from_duplicate(role, one, other, distinct):
            self.scorer.duplicates.update((role, owner) for owner in self.repo.rekey(role))

    def queue_next_page(self, response: ForumResult, inherited: ForumRequest) -> bool:
        """Returns whether there is a next page. Its request is a copy of `inherited`."""
        found = next_pages(self.site, response.request, response.data)
        if not found:
            return False
        best, *others = found
        request = replace(
            inherited,
            number=number_of_next(inherited, response.data, best.url),
            link_type=best.link_type,
            first_url=inherited.first_url or response.data.url,
            fallback_url=best.fallback_url,
            fallback_number=best.fallback_number,
            other_link=(others[0].url, others[0].link_type) if others else None,
        )
        self.queue.add(best.url, request, response.candidate)
        return True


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
