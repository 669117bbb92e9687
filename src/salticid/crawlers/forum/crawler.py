"""First the search for a forum's entry, then the pass over its boards and threads."""

from msgspec import Struct
from msgspec.structs import replace

from salticid.core.crawl import Candidate, FetchedPage
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.crawlers.forum import opening
from salticid.crawlers.forum.collector import Collector
from salticid.crawlers.forum.files import Files
from salticid.crawlers.forum.page_queue import Arrival
from salticid.crawlers.forum.scorer import ForumScorer, decode
from salticid.crawlers.forum.search import Search
from salticid.crawlers.forum.state import ForumState
from salticid.crawlers.forum.summary import summary
from salticid.crawlers.forum.topic import strategy_for
from salticid.engine import seeds
from salticid.engine.crawler import Mission, Notify
from salticid.engine.run import Run
from salticid.store.folder import Store

COMMAND = "forum"


class ForumOrder(Struct, frozen=True):
    url: str
    topic: str | None = None
    attachments: bool = False
    retopic: bool = False


def prepare(store: Store, order: ForumOrder, settings: Settings, notify: Notify) -> "ForumMission":
    strategy = strategy_for(store, COMMAND, order.topic, order.retopic, notify)
    scope = seeds.open_scope(store, COMMAND, replace(settings.bounds, same_site=True), [order.url])
    return ForumMission(Run(store, COMMAND, strategy, settings, scope), strategy, order)


class ForumMission(Mission):
    def __init__(self, parts: Run, strategy: ForumScorer, order: ForumOrder) -> None:
        super().__init__(parts)
        self._strategy = strategy
        self._order = order
        self._files = Files(parts)
        self._search: Search | None = None
        self._collector: Collector | None = None

    def begin(self) -> None:
        if desk := opening.reopen(self.parts, self._strategy, self._order.url):
            self._collect(desk)
        else:
            self._search = Search(self.parts, self._order.url)
        self._advance()

    def after_page(self, visit: FetchedPage, response: int) -> None:
        lead = self._strategy.observed
        if lead and self._collector:
            self._collector.take(Arrival(lead, visit.findings, response, visit.candidate))
        self._advance()

    def after_file(self, candidate: Candidate, response: int) -> None:
        self._files.keep(candidate, response)

    def after_redirect(self, candidate: Candidate, target: str) -> None:
        if (lead := decode(candidate.evidence)) and self._collector:
            self._collector.desk.agenda.pursue(target, lead, candidate, candidate.anchor)

    async def replenish(self, is_idle: bool) -> None:
        self._advance()
        if is_idle and self._collector:
            self._collector.wind_up()
            self._advance()

    def is_blocked(self) -> bool:
        return bool(self._collector and self._collector.desk.site.has_lapsed)

    def before_commit(self) -> None:
        self._advance()
        if self._collector:
            self._collector.desk.places.save_site(self._collector.desk.site)

    def end(self, reason: StopReason) -> list[str]:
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
        if missing := self._order.attachments and self._files.count_missing(collector.desk.forum):
            notes.append(f"{counted(missing, 'attachment')} could not be fetched.")
        if not self.parts.tally.requests:
            notes.append("All was read before. To look for new posts, add --refresh.")
        return notes

    def failure(self, reason: StopReason) -> str | None:
        if self._search is None or reason in ("interrupted", "blocked"):
            return None
        return self._search.failure()

    def _advance(self) -> None:
        missed, self._strategy.missed = self._strategy.missed, []
        if search := self._search:
            search.advance()
            if search.discovery:
                self._search = None
                start, discovery = self._order.url, search.discovery
                self._collect(
                    opening.found(self.parts, self._strategy, start, discovery, search.round)
                )
        if self._collector is None:
            return
        desk = self._collector.desk
        for candidate in missed:
            if lead := decode(candidate.evidence):
                desk.agenda.pursue(candidate.url, lead)
        self._collector.catch_up()
        self.parts.tally.found["new post"] = desk.posts.added
        attached, desk.attached = desk.attached, []
        if self._order.attachments:
            for urls, source in attached:
                self._files.ask(urls, source)
            self.parts.tally.found["attachment"] = self._files.added

    def _collect(self, desk: ForumState) -> None:
        self._collector = Collector(desk)
        self._strategy.forum, self._strategy.site = desk.forum, desk.site
        if self._order.attachments:
            self._files.ask_for_missing(desk.forum)
