"""Reverse searching: finding the hub pages that list sites like the good ones."""

from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Sites
from salticid.engine.context import RunContext
from salticid.engine.provider_search import ProviderResults, ProviderSearch
from salticid.engine.request import Request
from salticid.store.repository import number

_FEW_SITES = 5
_PAGES_PER_SITE = 8
_FIRST_SCORE = 0.5
_HUB_SCORE = 0.25


class ReverseSearch:
    """Finds hubs through the provider, if any, and in the pages that other commands stored."""

    def __init__(
        self, context: RunContext, scorer: DatabaseScorer, provider: ProviderSearch | None
    ) -> None:
        self._context = context
        self._scorer = scorer
        self._provider = provider
        self._sites = Sites(context.store.db)
        query = "SELECT 1 FROM runs WHERE command != ?"
        self._has_other_crawls = number(context.store.db, query, context.urls.command)
        self._looked_at = -1
        self.notes: list[str] = []

    async def start(self, urls: list[str]) -> None:
        """Ask once for each topic and provider, and again at a refresh."""
        store, provider = self._context.store, self._provider
        if provider is None:
            return
        question = [provider.name, store.topic, urls]
        if store.facts.get("forms.asked") != question or self._context.settings.refresh:
            found = await provider.seeds(store.topic, urls, run=self._context)
            self._queue(found, _FIRST_SCORE)
            if found.results:
                store.facts.put("forms.asked", question)

    async def replenish(self, is_idle: bool) -> None:
        """When few sites wait, search for the pages that link to a good one."""
        context, scorer = self._context, self._scorer
        has_source = self._provider or self._has_other_crawls
        if not (has_source and scorer.locator.crosses_sites) or context.stats.budget_spent:
            return
        is_low = scorer.sites_waiting < _FEW_SITES and context.stats.pages > self._looked_at
        if not (is_low or is_idle):
            return
        self._looked_at, queued = context.stats.pages, context.queue_size
        for site in scorer.locator.sites.values():
            if (site.databases or site.is_seed) and not site.reverse_searched:
                await self._search_for(site.name)
                site.reverse_searched = not (self._provider and self._provider.has_failed)
                scorer.locator.changed.add(site.name)
                if context.queue_size > queued:
                    return

    async def _search_for(self, site: str) -> None:
        context = self._context
        if self._has_other_crawls:
            urls = self._sites.pages_linking_to(site, context.urls.command, _PAGES_PER_SITE)
            context.enqueue(*(Request(url, priority=_HUB_SCORE, source="provider") for url in urls))
        if self._provider:
            self._queue(await self._provider.about(site, _PAGES_PER_SITE, context), _HUB_SCORE)

    def _queue(self, found: ProviderResults, score: float) -> None:
        self.notes += found.notes
        for rank, result in enumerate(found.results):
            priority = score / (1 + rank / 20)
            request = Request(result.url, priority=priority, anchor=result.title, source="provider")
            self._context.enqueue(request)
