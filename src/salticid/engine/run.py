"""The parts that one run is made of."""

from salticid.core.settings import Settings
from salticid.engine.enqueuer import Enqueuer
from salticid.engine.frontier import Frontier
from salticid.engine.robots import RobotsCache
from salticid.engine.scheduler import Scheduler
from salticid.engine.scope import BARRED, BY_BOUNDS, TRAP, Scope
from salticid.engine.scorer import Scorer
from salticid.engine.stats import RunStats
from salticid.net.cookies import Cookies
from salticid.store.folder import Store
from salticid.store.urls import Urls


class Run:
    def __init__(
        self, store: Store, command: str, strategy: Scorer, settings: Settings, scope: Scope
    ) -> None:
        manners = settings.manners
        self.store = store
        self.strategy = strategy
        self.settings = settings
        self.scope = scope
        self.cookies = Cookies(manners.cookies)
        self.run = store.runs.begin(command)
        self.urls = Urls(store.db, command)
        self._sites_saved = -1
        self._reopen()
        self.tally = RunStats(settings.budget, strategy.selective)
        self.frontier = Frontier(self.urls, strategy, self.run)
        self.intake = Enqueuer(self.urls, self.frontier, scope, strategy, self.tally, self.run)
        self.scheduler = Scheduler(self.frontier, store.hosts, manners.delay, strategy.selective)
        self.robots = RobotsCache(store.hosts, self.scheduler, scope, manners.user_agent)

    def save(self, is_last: bool) -> None:
        """Write what is only in memory, for the coming commit."""
        self.frontier.save(with_scores=is_last)
        self.scheduler.save()
        if len(self.scope.sites) != self._sites_saved:
            self._sites_saved = len(self.scope.sites)
            self.store.facts.put(f"{self.urls.command}.sites", sorted(self.scope.sites))
            self.store.facts.put(f"{self.urls.command}.scope", self.scope.signature())

    def _reopen(self) -> None:
        """Queue again what the options of this run may allow. The scope is checked once more."""
        if self.store.facts.get(f"{self.urls.command}.scope") != self.scope.signature():
            self.urls.requeue("skipped", BY_BOUNDS)
        if self.settings.retry_failed:
            self.urls.requeue("failed")
            self.urls.requeue("skipped", (BARRED, TRAP))
            self.store.hosts.forget_robots()
