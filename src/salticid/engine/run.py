"""One run of a crawler: its queue, scope, scheduler and counts, which the engine's steps share."""

from collections.abc import Sequence

from salticid.core.crawl import Candidate
from salticid.core.errors import UsageError
from salticid.core.fetch import BARRED, BLOCKLISTED, BY_BOUNDS, MISSING, TRAP, Failure
from salticid.core.settings import Settings
from salticid.core.text import counted
from salticid.core.url import origin_of
from salticid.engine.crawler import Crawler, Scorer, name_of
from salticid.engine.enqueuer import Enqueuer
from salticid.engine.failed_start import Start
from salticid.engine.frontier import Frontier
from salticid.engine.refresh import GONE, open_refresh
from salticid.engine.request import Request, request_of
from salticid.engine.robots import RobotsCache
from salticid.engine.scheduler import Scheduler
from salticid.engine.stats import RunStats
from salticid.engine.user_code import ErrorLog
from salticid.engine.workers.reader import ResponseReader
from salticid.net.cookies import Cookies
from salticid.net.credentials import Credentials
from salticid.store.folder import Store
from salticid.store.records import CrawlerRows
from salticid.store.removals import Removals
from salticid.store.scopes import save_sites
from salticid.store.urls import State, Urls

_HEADER_ORIGINS = "header_origins"


class Run:
    """The state of one run. Crawlers see it only through `RunContext`."""

    def __init__(
        self,
        store: Store,
        crawler: Crawler,
        seeds: Sequence[Request],
        settings: Settings,
        reader: ResponseReader,
    ) -> None:
        self.name = name_of(crawler)
        self.urls = Urls(store.db, self.name)
        self.start = Start(store, self.urls, seeds)
        crawler.on_setup(store, settings)
        http = settings.http_settings
        self.store = store
        self.crawler = crawler
        self.seeds = seeds
        self.settings = settings
        self.reader = reader
        self.scorer = crawler.scorer or Scorer()
        self.scope = crawler.make_scope(store, settings.bounds, seeds)
        self.scope.removals = Removals(store.db).all()
        self.cookies = Cookies(http.cookies)
        self.credentials = Credentials(
            settings.secrets, self.cookies, self._named_origins(), self.scope.sites
        )
        self.number = store.runs.begin(self.name)
        self.refresh = open_refresh(
            store, self.urls, self.number, settings, crawler.policy.refresh, self.scope
        )
        self.rows = CrawlerRows(store.db, self.name, self.number if self.refresh else None)
        self._sites_saved = -1
        self.retried_traps: set[int] = set()
        """URLs that were taken for traps, and that the user asks for all the same."""
        self._requeue_allowed()
        self.errors = ErrorLog()
        self.stats = RunStats(settings.budget, self.scorer.selective)
        self.frontier = Frontier(self.urls, self.scorer, self.number)
        self.enqueuer = Enqueuer(self)
        self.scheduler = Scheduler(
            self.frontier, store.hosts, http.delay, self.scorer.selective, self.scope.is_waiting
        )
        self.robots = RobotsCache(store, self.scheduler, self.scope, http.user_agent)
        # A topic leads to hundreds of hosts for a page or two each. Under a budget of requests,
        # their tdmrep.json waits until some are left over.
        self.defers_tdm = self.scorer.selective and settings.budget.requests is not None

    def request_of(self, candidate: Candidate) -> Request:
        return request_of(candidate, self.crawler.meta_type)

    def give_up(self, candidate: Candidate, failure: Failure, state: State = "failed") -> None:
        """Take a request that gave no page off the queue, and tell the scorer and the crawler."""
        self.scorer.miss(candidate)
        if self.refresh and failure.reason in (*GONE, MISSING) and candidate.source != "query":
            self.refresh.mark_gone(candidate)
            self.rows.page_is_gone(candidate.key)
        self.frontier.settle(candidate, state, failure.reason, failure.detail or None)
        self.count_failure(candidate, failure, state)
        self.crawler.on_failure(self.request_of(candidate), failure.reason)

    def count_failure(self, candidate: Candidate, failure: Failure, state: State) -> None:
        if failure.blame == "code":
            self.errors.add(candidate.url, failure)
        if state == "failed":
            self.stats.failed += 1
        else:
            self.stats.skipped += 1

    def save(self, is_last: bool) -> None:
        """Write what is only in memory, for the coming commit."""
        self.frontier.save(with_scores=is_last)
        self.scheduler.save()
        if (sites := len(self.scope.sites) + len(self.scope.by_site)) != self._sites_saved:
            self._sites_saved = sites
            save_sites(self.store.facts, self.name, self.scope.sites, self.scope.by_site)
            self.store.facts.put(f"{self.name}.scope", self.scope.signature())

    def waiting_notes(self) -> list[str]:
        queues = self.urls.host_queues() if self.scope.named_sites else []
        if waiting := sum(count for host, _, count in queues if self.scope.is_waiting(host)):
            return [f"Left in the queue: {counted(waiting, 'URL')} of sites that you did not name."]
        return []

    def _named_origins(self) -> list[str]:
        """The seeds' origins. Without seeds, headers go where the last ones went."""
        origins = sorted({origin_of(seed.url) for seed in self.seeds if seed.source == "seed"})
        if self.settings.secrets.headers:
            origins = origins or self.store.facts.get(_HEADER_ORIGINS, [])
            if not origins:
                raise UsageError("--header goes only to the hosts of the URLs you give; give one")
            self.store.facts.put(_HEADER_ORIGINS, origins)
        return origins

    def _requeue_allowed(self) -> None:
        """Queue again what the options of this run may allow. The scope is checked once more."""
        is_waiting = self.scope.is_waiting
        if self.store.facts.get(f"{self.name}.scope") != self.scope.signature():
            self.urls.requeue("skipped", BY_BOUNDS, is_waiting)
            # The blocklist is the one bound that a run changes for all sites.
            self.urls.requeue("skipped", [BLOCKLISTED], self.scope.is_blocklisted)
        if self.settings.retry_failed:
            self.urls.requeue("failed", None, is_waiting)
            self.retried_traps = {each.key for each in self.urls.skipped_for(TRAP)}
            self.urls.requeue("skipped", (BARRED, TRAP), is_waiting)
            self.store.hosts.forget_robots()
