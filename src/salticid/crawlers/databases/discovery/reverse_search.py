"""Reverse searching: finding the centre pages that list sites like the good ones."""

from salticid.core.crawl import Request
from salticid.crawlers.databases.scorer import DatabaseScorer
from salticid.crawlers.databases.store import Sites
from salticid.engine.provider_search import ProviderResults, ProviderSearch
from salticid.engine.run import Run

_FEW_SITES = 5
_PAGES_PER_SITE = 8
_FIRST_SCORE = 0.5
_CENTRE_SCORE = 0.25


class ReverseSearch:
    """Asks the provider, if the run has one, and the links of pages that other commands stored."""

    def __init__(self, parts: Run, strategy: DatabaseScorer, seeder: ProviderSearch | None) -> None:
        self._parts = parts
        self._strategy = strategy
        self._seeder = seeder
        self._is_shared = parts.store.db.execute(
            "SELECT 1 FROM runs WHERE command != ?", (parts.urls.command,)
        ).fetchone()
        self._looked_at = -1
        self.notes: list[str] = []

    async def start(self, urls: list[str]) -> None:
        """Ask once for each topic and provider, and again at a refresh."""
        store, seeder = self._parts.store, self._seeder
        if seeder is None:
            return
        question = [seeder.name, store.topic, urls]
        if store.facts.get("forms.asked") != question or self._parts.settings.refresh:
            found = await seeder.seeds(store.topic, urls)
            self._queue(found, _FIRST_SCORE)
            if found.results:
                store.facts.put("forms.asked", question)

    async def replenish(self, is_idle: bool) -> None:
        parts, strategy = self._parts, self._strategy
        if (
            not strategy.locator.roams
            or parts.tally.budget_spent
            or not (self._seeder or self._is_shared)
        ):
            return
        is_low = strategy.sites_waiting < _FEW_SITES and parts.tally.pages > self._looked_at
        if not (is_low or is_idle):
            return
        self._looked_at, queued = parts.tally.pages, parts.frontier.size
        for site in strategy.locator.sites.values():
            if (site.databases or site.given) and not site.reverse_searched:
                await self._search_for(site.name)
                site.reverse_searched = not (self._seeder and self._seeder.has_failed)
                strategy.locator.changed.add(site.name)
                if parts.frontier.size > queued:
                    return

    async def _search_for(self, site: str) -> None:
        parts = self._parts
        if self._is_shared:
            urls = Sites(parts.store.db).pages_linking_to(site, parts.urls.command, _PAGES_PER_SITE)
            parts.intake.add_wanted(Request(url, _CENTRE_SCORE, source="provider") for url in urls)
        if self._seeder:
            self._queue(await self._seeder.about(site, _PAGES_PER_SITE), _CENTRE_SCORE)

    def _queue(self, found: ProviderResults, score: float) -> None:
        self.notes += found.notes
        self._parts.intake.add_wanted(
            Request(result.url, score / (1 + rank / 20), anchor=result.title, source="provider")
            for rank, result in enumerate(found.results)
        )
