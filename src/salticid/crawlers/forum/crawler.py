"""The forum crawler: first the search for a forum's entry, then a pass over the forum."""

from collections.abc import Sequence
from typing import NamedTuple

from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.text import counted
from salticid.crawlers.forum.attachments import AttachmentFetcher
from salticid.crawlers.forum.collector import Collector
from salticid.crawlers.forum.entry_finder import EntrySearch, ForumEntry
from salticid.crawlers.forum.extraction import page_data
from salticid.crawlers.forum.model import ExtractMeta, ForumPageData, ForumRequest
from salticid.crawlers.forum.page_queue import ForumResult
from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.forum.site import ForumSite
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.store.forums import add_forum, saved_sites
from salticid.crawlers.forum.summary import summary
from salticid.crawlers.topic.trainer import adopt_topic
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "forum"
_STARTS_FACT = "forum.starts"
_RANKED_FOR_FACT = "forum.ranked_for"


class ForumSpec(NamedTuple):
    """The arguments of `forum`."""

    url: str
    topic: str | None = None
    attachments: bool = False
    retopic: bool = False


class ForumCrawler(Crawler):
    """Collects a forum's posts, given any page of it."""

    name = COMMAND
    # The collector tells a private board from a lapsed login. A refresh reads only what is new.
    policy = Policy(refresh="own", detects_logout=False, catches_errors=False)
    meta_type = ForumRequest
    scorer: ForumScorer

    def __init__(self, spec: ForumSpec) -> None:
        self._spec = spec
        self._search: EntrySearch | None = None
        self._collector: Collector | None = None

    def start(self) -> list[Request]:
        return [Request(self._spec.url)]

    extract = staticmethod(page_data.extract)

    def on_setup(self, store: Store, settings: Settings) -> None:
        """If the topic has changed, what is stored and queued is rescored first."""
        adopt_topic(store, self._spec.topic, self._spec.retopic)
        self.scorer = ForumScorer(store.topic)
        if store.topic and store.facts.get(_RANKED_FOR_FACT) != store.topic:
            store.facts.put(_RANKED_FOR_FACT, store.topic)
            urls = Urls(store.db, COMMAND)
            for batch in urls.ranked_batches():
                self.scorer.rescore(batch)
                urls.put(batch)

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return stored_scope(store, COMMAND, bounds, seeds, same_site=True)

    def on_open(self) -> None:
        self._attachments = AttachmentFetcher(self.context)
        if not self._reopen(self._spec.url):
            self._search = EntrySearch(self.context, self._spec.url)
        self._advance()

    def worker_meta(self, request: Request) -> ExtractMeta:
        return self.scorer.extract_meta(request.meta)

    def on_page(self, request: Request, data: ForumPageData) -> None:
        if request.meta and self._collector:
            response = request.fetched.response
            self._collector.on_page(ForumResult(request.meta, data, response, request.candidate))
        self._advance()

    def on_file(self, request: Request, response: int) -> None:
        self._attachments.store(request.candidate, response)

    def on_redirect(self, request: Request, target: str) -> None:
        if request.meta and self._collector:
            queue = self._collector.state.queue
            queue.dispatch(target, request.meta, request.candidate, request.anchor)

    def on_failure(self, request: Request, reason: str) -> None:
        if request.meta and self._collector:
            self._collector.state.queue.dispatch(request.url, request.meta)

    async def on_turn(self, is_idle: bool) -> None:
        self._advance()
        if is_idle and self._collector:
            self._collector.on_idle()
            self._advance()

    def is_blocked(self) -> bool:
        return bool(self._collector and self._collector.state.site.login_lapsed)

    def on_commit(self) -> None:
        self._advance()
        if self._collector:
            self._collector.state.repo.save_site()

    def on_close(self, reason: StopReason) -> list[str]:
        collector = self._collector
        if collector is None:
            return ["The forum's entry has not been found yet."]
        if reason == "budget":
            collector.reread_outdated()
        notes = list(summary(collector.state, collector.gone))
        if reason != "finished":
            return notes
        forum = collector.state.forum
        if missing := self._spec.attachments and self._attachments.count_missing(forum):
            notes.append(f"{counted(missing, 'attachment')} could not be fetched.")
        if not self.context.stats.requests:
            notes.append("All was read before. To look for new posts, add --refresh.")
        return notes

    def why_failed(self) -> str | None:
        return self._search.failure() if self._search else None

    def _advance(self) -> None:
        """Do all that needs no further response."""
        if search := self._search:
            search.advance()
            if search.found:
                self._search = None
                self._on_entry_found(search.found, search.round)
        if self._collector is None:
            return
        state = self._collector.state
        self._collector.process_resolved()
        self.context.stats.found["new post"] = state.posts.added
        attached, state.attached = state.attached, []
        if self._spec.attachments:
            for urls, source in attached:
                self._attachments.add(urls, source)
            self.context.stats.found["attachment"] = self._attachments.added

    def _reopen(self, url: str) -> int | None:
        """Resume the stored forum that the URL is known to belong to, if any. Returns its id."""
        store = self.context.store
        known = store.facts.get(_STARTS_FACT, {}).get(url)
        for forum, site in saved_sites(store.db).items():
            if forum == known or site.is_entry(url):
                collector = Collector(ForumState(self.context, self.scorer, forum, site))
                collector.resume()
                self._use(collector)
                return forum
        return None

    def _on_entry_found(self, entry: ForumEntry, round: int) -> None:
        store, page = self.context.store, entry.page
        forum = self._reopen(page.url)
        if forum is None:
            site = ForumSite(page.url, round, is_flat=entry.is_flat)
            forum = add_forum(store.db, site.public_url(page.url), page.window_title or page.title)
            collector = Collector(ForumState(self.context, self.scorer, forum, site))
            collector.begin(entry)
            self._use(collector)
        store.facts.put(_STARTS_FACT, store.facts.get(_STARTS_FACT, {}) | {self._spec.url: forum})

    def _use(self, collector: Collector) -> None:
        self._collector = collector
        self.scorer.forum, self.scorer.site = collector.state.forum, collector.state.site
        if self._spec.attachments:
            self._attachments.add_missing(collector.state.forum)
