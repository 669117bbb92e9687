"""Seeds for `crawl` from a search provider."""

from collections.abc import Sequence

from salticid.core.crawl import FIRST, Request
from salticid.engine.run import Run

_ASKED = "crawl.providers_asked"
_FETCHED_FIRST = 8


class SeedFinder:
    """Asks only if a provider is named, or there is no other seed; and once for each topic."""

    def __init__(
        self, parts: Run, provider: str | None, seeds: Sequence[str], has_examples: bool
    ) -> None:
        self._parts = parts
        self._provider = provider
        self._seeds = seeds
        self._is_alone = not (seeds or has_examples or parts.urls.any())
        self._is_due = self._is_alone or provider is not None
        self.notes: list[str] = []
        self.failure: str | None = None

    async def search_once(self) -> None:
        if not self._is_due:
            return
        self._is_due = False
        from salticid.engine.provider_search import ProviderSearch

        store = self._parts.store
        seeder = ProviderSearch(self._provider, self._parts.settings.manners)
        asked, question = store.facts.get(_ASKED, []), [seeder.name, store.topic]
        if question in asked:
            return
        found = await seeder.seeds(store.topic, self._seeds)
        self.notes = found.notes
        if found.results:
            store.facts.put(_ASKED, [*asked, question])
        elif self._is_alone:
            self.failure = f"no seeds were found: {' '.join(found.notes)}"
        # The rest must earn their turn against the links that the first ones bring.
        self._parts.intake.add_wanted(
            Request(
                result.url,
                FIRST if rank < _FETCHED_FIRST else 0.5,
                anchor=result.title,
                source="provider",
            )
            for rank, result in enumerate(found.results)
        )
