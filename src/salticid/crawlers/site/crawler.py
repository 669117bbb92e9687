"""The crawler of `crawl`: it follows every link in scope, and reads the seeds' sitemaps."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from salticid.core.crawl import FIRST, Candidate, FetchedPage, Rating
from salticid.core.errors import UsageError
from salticid.core.page import Link
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.url import origin_of
from salticid.engine.crawler import Crawler, Policy, Scorer
from salticid.engine.request import Request
from salticid.engine.scope import Scope, stored_scope
from salticid.store.folder import Store

COMMAND = "crawl"
NO_SEEDS = "there is nowhere to start; give a URL, or a --topic to search for"
_PROVIDERS_ASKED = "crawl.providers_asked"
_RESULTS_FETCHED_FIRST = 8


class BreadthFirst(Scorer):
    """Fetches the links nearest to a seed first."""

    def rate(self, fetched: FetchedPage) -> Rating:
        self.score_all([candidate for _, candidate in fetched.queued_links])
        return Rating()

    def score_all(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.score = -candidate.depth


@dataclass(eq=False)
class SiteCrawler(Crawler):
    """Crawls the seeds' sites, breadth first. The focused crawlers build on it."""

    name = COMMAND
    meta_type = None
    is_focused = False
    """A focused crawl may leave the seeds' sites, and steers by the words around links."""

    seeds: list[str]
    provider: str | None
    link_filter: Callable[[Link], object] | None

    def __post_init__(self) -> None:
        self.policy = Policy(
            follows_links=True,
            link_filter=self.link_filter,
            link_context=self.is_focused or self.link_filter is not None,
            refresh="conditional",
            catches_errors=False,
        )
        self.scorer = BreadthFirst()
        self._origins_mapped: set[str] = set()
        self._has_searched = False
        self._provider_notes: list[str] = []

    def start(self) -> Iterator[Request]:
        return map(Request, self.seeds)

    def on_setup(self, store: Store, settings: Settings) -> None:
        if not self.seeds and store.facts.get(f"{COMMAND}.bounds") is None:
            raise UsageError(NO_SEEDS)

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        return stored_scope(store, COMMAND, bounds, seeds, same_site=not self.is_focused)

    async def on_turn(self, is_idle: bool) -> None:
        if not self._has_searched:
            self._has_searched = True
            if self.provider or not self.context.urls.any():
                await self._ask_provider()

    def on_page(self, request: Request, data: Any) -> None:
        if request.source != "seed" or self.context.scope.bounds_at(request.url).max_depth == 0:
            return
        origin = origin_of(request.url)
        if origin not in self._origins_mapped:
            self._origins_mapped.add(origin)
            self.context.enqueue_sitemaps(origin)

    def on_close(self, reason: StopReason) -> list[str]:
        return list(self._provider_notes)

    def why_failed(self) -> str | None:
        if self.context.stats.pages:
            return None
        if not self.context.urls.any() and self._provider_notes:
            return f"no seeds were found: {' '.join(self._provider_notes)}"
        return self.context.why_none_was_fetched(self._starting_urls())

    def _starting_urls(self) -> list[str]:
        return self.seeds

    async def _ask_provider(self) -> None:
        """Ask a search provider for seeds, once for each provider and topic."""
        from salticid.engine.provider_search import ProviderSearch

        store = self.context.store
        search = ProviderSearch(self.provider, self.context.settings.http_settings)
        asked, question = store.facts.get(_PROVIDERS_ASKED, []), [search.name, store.topic]
        if question in asked:
            return
        found = await search.seeds(store.topic, self.seeds, run=self.context)
        self._provider_notes = found.notes
        if found.results:
            store.facts.put(_PROVIDERS_ASKED, [*asked, question])
        for rank, result in enumerate(found.results):
            # The rest must earn their turn against the links that the first ones bring.
            priority = FIRST if rank < _RESULTS_FETCHED_FIRST else 0.5
            self.context.enqueue(
                Request(result.url, priority=priority, anchor=result.title, source="provider")
            )
