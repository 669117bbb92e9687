"""The state that the readers of one forum's boards and threads share."""

from msgspec.structs import replace

from salticid.core.crawl import Candidate
from salticid.crawlers.forum.model import ForumRequest, Role
from salticid.crawlers.forum.page_queue import ForumResult, PageQueue
from salticid.crawlers.forum.paging import learn_paging, next_page
from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.store.forums import ForumRepository
from salticid.crawlers.forum.store.posts import Posts
from salticid.engine.context import RunContext

REPEATED = "repeats another page"
ALL_TIME = "lists without their limit in time"
_URLS_COMPARED = 200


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
        self.queue.close(replace(request, link_type=""), url, "read")
        self.record_reading(response)

    def record_reading(self, response: ForumResult) -> None:
        guessed = any(post.date_order_guessed for post in response.data.posts)
        version = self.site.version(response.data.version)
        self.pages.record_reading(response.request, response.id, version, guessed)

    def reject(self, request: ForumRequest, url: str, reason: str) -> None:
        """Record that a link led to nothing of use."""
        self.site.record(request.link_type, False)
        self.queue.close(request, url, "useless", reason)

    def learn_from_duplicate(self, role: Role, one: str, other: str) -> None:
        distinct = self.repo.distinct_urls(role, _URLS_COMPARED)
        if self.site.learn_from_duplicate(role, one, other, distinct):
            self.scorer.duplicates.update((role, owner) for owner in self.repo.rekey(role))

    def queue_next_page(self, response: ForumResult, inherited: ForumRequest) -> bool:
        """Returns whether there is a next page. Its request is a copy of `inherited`."""
        found = next_page(self.site, response.request, response.data)
        if found:
            request = replace(
                inherited,
                number=inherited.number + 1,
                link_type=found.link_type,
                first_url=inherited.first_url or response.data.url,
                fallback_url=found.fallback_url,
            )
            self.queue.add(found.url, request, response.candidate)
        return found is not None
