"""The pages of a forum that are still to be read: each is asked for once in a round."""

from collections import deque
from typing import NamedTuple

from salticid.core.crawl import Candidate
from salticid.core.url import url_key
from salticid.crawlers.forum.model import ForumPageData, ForumRequest
from salticid.crawlers.forum.scorer import AVOIDED, ForumScorer
from salticid.crawlers.forum.shelf import Fate, fate_of
from salticid.crawlers.forum.site import GUESSED, Site
from salticid.crawlers.forum.store.pages import ForumPage, ForumPages, PageState
from salticid.engine.context import RunContext
from salticid.engine.request import Request


class Arrival(NamedTuple):
    """A page of the forum, fresh or from the archive."""

    lead: ForumRequest
    sight: ForumPageData
    response: int
    candidate: Candidate | None


def outdoes_guess(page: ForumPage, clue: str) -> bool:
    """Whether a list now points out a first page that was only guessed at, and never read."""
    was_guess = page.lead.number == 1 and page.lead.clue.startswith(GUESSED)
    is_unread = page.state == "queued" or page.reason == AVOIDED
    return was_guess and is_unread and not clue.startswith(GUESSED)


class PageQueue:
    def __init__(self, context: RunContext, scorer: ForumScorer, forum: int, site: Site) -> None:
        self._context = context
        self._scorer = scorer
        self._site = site
        self.pages = ForumPages(context.store.db, forum)
        self.settled: deque[tuple[ForumRequest, Fate]] = deque()
        """Those that need no request, since their URLs were dealt with for another reason."""

    def ask(
        self, url: str, lead: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        page = self.pages.get(lead.role, lead.owner, lead.number)
        if page is None or (page.round < self._site.round and page.state != "queued"):
            self.insist(url, lead, source, title)
        elif outdoes_guess(page, lead.clue) or self._is_now_sure(page, url, lead):
            self.pages.put(lead, url, self._site.round, "queued")
            fate = fate_of(self._context, url, self._site.round)
            if fate.state == "fetched":
                self.settled.append((lead, fate))
            else:
                self._want(url, lead, source, title)

    def insist(
        self, url: str, lead: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        """Ask for a page whatever became of it before."""
        self.pages.put(lead, url, self._site.round, "queued")
        self.pursue(url, lead, source, title)

    def pursue(
        self, url: str, lead: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        fate = fate_of(self._context, url, self._site.round)
        # The same URL may have been passed over as a link of another sort.
        if fate.state == "wanted" or (fate.reason == AVOIDED and not self._scorer.objection(lead)):
            self._want(fate.url, lead, source, title)
        elif fate.state != "queued":
            self.settled.append((lead, fate))

    def retry(self, state: PageState) -> None:
        """Fetch again the pages in that state, though it was in this very round."""
        for page in self.pages.in_state(state):
            self.pages.put(page.lead, page.url, self._site.round, "queued")
            self._want(page.url, page.lead)

    def pursue_all(self) -> None:
        """Catch up with what the engine has skipped, or has fetched on another's behalf."""
        for page in self.pages.in_state("queued"):
            self.pursue(page.url, page.lead)

    def close(
        self, lead: ForumRequest, url: str, state: PageState, reason: str | None = None
    ) -> None:
        """The URL that was asked for is kept, since a redirect may lead elsewhere next time."""
        page = self.pages.get(lead.role, lead.owner, lead.number)
        self.pages.put(lead, page.url if page else url, self._site.round, state, reason)

    def _is_now_sure(self, page: ForumPage, url: str, lead: ForumRequest) -> bool:
        """Whether a URL that waits as a trial has turned out to fit a pattern."""
        if lead.clue or not page.lead.clue or url_key(page.url) != url_key(url):
            return False
        return fate_of(self._context, url, 0).state == "queued"

    def _want(
        self, url: str, lead: ForumRequest, source: Candidate | None = None, title: str = ""
    ) -> None:
        want = Request(url, lead, priority=self._scorer.score(lead), anchor=title, again=True)
        if source:
            want.parent, want.depth = source.key, source.depth + (lead.number == 1)
        self._context.enqueue(want)
