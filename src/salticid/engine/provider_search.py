"""Asking a search provider for pages to start from. Its failures never stop a crawl."""

import asyncio
from collections.abc import Callable, Sequence
from typing import NamedTuple

from salticid.core.settings import HttpSettings
from salticid.core.url import host_name, site_of, url_key
from salticid.net.providers import choose_provider, open_provider
from salticid.net.providers.base import Provider, ProviderError, ResultPages, SearchResult

SECONDS = 90.0
"""The time for one question, with all its pages and retries."""
_SITES_ASKED = 3


class ProviderResults(NamedTuple):
    """The pages that a provider named."""

    results: list[SearchResult]
    """Best first, each page once. They come from a stranger, so the address guard applies."""
    notes: list[str]
    """Lines for the user."""


class ProviderSearch:
    """One run's provider. After a failure, which is noted once, it is not asked again."""

    def __init__(self, provider: str | None, http_settings: HttpSettings) -> None:
        """Raises UsageError for an unknown name."""
        self.name = choose_provider(provider)
        self.has_failed = False
        self._http_settings = http_settings
        self._provider: Provider | None = None

    async def seeds(
        self, topic: str | None, urls: Sequence[str] = (), limit: int = 40
    ) -> ProviderResults:
        """Pages on the topic. Without one, or a provider of words, pages about the URLs' sites."""
        sites = list(dict.fromkeys(site_of(host_name(url)) for url in urls))[:_SITES_ASKED]

        def questions(provider: Provider) -> list[ResultPages]:
            if topic and (provider.searches_words or not sites):
                return [provider.search(topic)]
            return [provider.about(site) for site in sites]

        was_working = not self.has_failed
        found = await self._ask(questions, limit)
        if was_working and not (found.results or found.notes):
            found.notes.append(f"{self.name} found no pages; try other words, or give a URL")
        return found

    async def about(self, domain: str, limit: int = 20) -> ProviderResults:
        """Pages that mention the domain or lie on it, for reverse searching."""
        return await self._ask(lambda provider: [provider.about(domain)], limit)

    async def _ask(
        self, questions: Callable[[Provider], list[ResultPages]], limit: int
    ) -> ProviderResults:
        if self.has_failed:
            return ProviderResults([], [])
        results: dict[int, SearchResult] = {}
        notes = []
        try:
            self._provider = self._provider or open_provider(self.name, self._http_settings)
            asked = questions(self._provider)
            async with asyncio.timeout(SECONDS):
                for done, pages in enumerate(asked, 1):
                    await _gather(pages, results, limit * done // len(asked))
        except ProviderError as error:
            notes.append(error.with_flags)
        except TimeoutError:
            notes.append(
                f"{self.name} took over {SECONDS:g} s; try later, or name another provider"
            )
        self.has_failed = bool(notes)
        return ProviderResults(list(results.values()), notes)


async def _gather(pages: ResultPages, results: dict[int, SearchResult], limit: int) -> None:
    while len(results) < limit and (page := await anext(pages, None)) is not None:
        for result in page:
            if len(results) < limit:
                results.setdefault(url_key(result.url), result)
