"""First the search for a forum's entry, then the pass over its boards and threads."""

from collections.abc import Sequence
from typing import NamedTuple

from salticid.core.log import notify
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.text import counted
from salticid.crawlers.forum import opening
from salticid.crawlers.forum.collector import Collector
from salticid.crawlers.forum.extraction import page_data
from salticid.crawlers.forum.files import Files
from salticid.crawlers.forum.model import ForumPageData, ForumRequest, Hint
from salticid.crawlers.forum.page_queue import Arrival
from salticid.crawlers.forum.scorer import ForumScorer
from salticid.crawlers.forum.search import Search
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.summary import summary
from salticid.crawlers.topic.trainer import adopt_topic
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "forum"
_RANKED_FOR = "forum.ranked_for"


class ForumSpec(NamedTuple):
    """What the user asked of `forum`."""

    url: str
    topic: str | None = None
    attachments: bool = False
    retopic: bool = False


class ForumCrawler(Crawler):
    """Collects a forum's posts, given any page of it."""

    name = COMMAND
    # It tells a private board from a lapsed login by itself, and a refresh reads only what is new.
    policy = Policy(refresh="own", detects_logout=False, catches_errors=False)
    meta_type = ForumRequest
    scorer: ForumScorer

    def __init__(self, spec: ForumSpec) -> None:
        self._spec = spec
        self._search: Search | None = None
        self._collector: Collector | None = None

    def start(self) -> list[Request]:
        return [Request(self._spec.url)]

    extract = staticmethod(page_data.extract)

    def on_setup(self, store: Store, settings: Settings) -> None:
        """If the topic has changed, what is stored and queued is rescored first."""
        adopt_topic(store, self._spec.topic, self._spec.retopic)
        if not store.topic:
            self.scorer = ForumScorer(None)
            return
        from salticid.crawlers.forum.interest import Interest
        from salticid.ml.encoder import load_encoder

        self.scorer = ForumScorer(Interest(store.topic, load_encoder(notify)))
        if store.facts.get(_RANKED_FOR) != store.topic:
            store.facts.put(_RANKED_FOR, store.topic)
            urls = Urls(store.db, COMMAND)
            for batch in urls.ranked_batches():
                self.scorer.rescore(batch)
                urls.put(batch)

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return stored_scope(store, COMMAND, bounds, seeds, same_site=True)

    def on_open(self) -> None:
        self._files = Files(self.context)
        if desk := opening.reopen(self.context, self.scorer, self._spec.url):
            self._collect(desk)
        else:
            self._search = Search(self.context, self._spec.url)
        self._advance()

    def worker_meta(self, request: Request) -> Hint:
        return self.scorer.hint(request.meta)

    def on_page(self, request: Request, data: ForumPageData) -> None:
        if request.meta and self._collector:
            response = request.fetched.response
            self._collector.take(Arrival(request.meta, data, response, request.candidate))
        self._advance()

    def on_file(self, request: Request, response: int) -> None:
        self._files.keep(request.candidate, response)

    def on_redirect(self, request: Request, target: str) -> None:
        if request.meta and self._collector:
            agenda = self._collector.desk.agenda
            agenda.pursue(target, request.meta, request.candidate, request.anchor)

    def on_failure(self, request: Request, reason: str) -> None:
        if request.meta and self._collector:
            self._collector.desk.agenda.pursue(request.url, request.meta)

    async def on_turn(self, is_idle: bool) -> None:
        self._advance()
        if is_idle and self._collector:
            self._collector.wind_up()
            self._advance()

    def is_blocked(self) -> bool:
        return bool(self._collector and self._collector.desk.site.has_lapsed)

    def on_commit(self) -> None:
        self._advance()
        if self._collector:
            self._collector.desk.places.save_site(self._collector.desk.site)

    def on_close(self, reason: StopReason) -> list[str]:
        collector = self._collector
        if collector is None:
            return ["The forum's entry has not been found yet."]
        if reason == "budget":
            collector.read_again()
        notes = list(summary(collector.desk, collector.gone))
        if collector.desk.site.hides_old_threads:
            notes.append(
                "Some boards list only their recent threads, so older ones may be missing."
            )
        if reason != "finished":
            return notes
        if missing := self._spec.attachments and self._files.count_missing(collector.desk.forum):
            notes.append(f"{counted(missing, 'attachment')} could not be fetched.")
        if not self.context.stats.requests:
            notes.append("All was read before. To look for new posts, add --refresh.")
        return notes

    def why_failed(self) -> str | None:
        return self._search.failure() if self._search else None

    def _advance(self) -> None:
        if search := self._search:
            search.advance()
            if search.discovery:
                self._search = None
                start, discovery = self._spec.url, search.discovery
                self._collect(
                    opening.found(self.context, self.scorer, start, discovery, search.round)
                )
        if self._collector is None:
            return
        desk = self._collector.desk
        self._collector.catch_up()
        self.context.stats.found["new post"] = desk.posts.added
        attached, desk.attached = desk.attached, []
        if self._spec.attachments:
            for urls, source in attached:
                self._files.ask(urls, source)
            self.context.stats.found["attachment"] = self._files.added

    def _collect(self, desk: ForumState) -> None:
        self._collector = Collector(desk)
        self.scorer.forum, self.scorer.site = desk.forum, desk.site
        if self._spec.attachments:
            self._files.ask_for_missing(desk.forum)
