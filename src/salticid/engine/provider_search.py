"""Asking a search provider for pages to start from. Its failures never stop a crawl."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from salticid.core.settings import HttpSettings
from salticid.core.url import host_name, site_of, url_key
from salticid.engine.context import RunContext
from salticid.net.providers import choose_provider, open_provider
from salticid.net.providers.base import (
    SHORT_WAIT,
    Provider,
    ProviderError,
    ResultPages,
    SearchResult,
)

SECONDS = 90.0
"""The time for one question, with all its pages and retries, since the last wait that was asked."""
_LONG_WAIT = 120.0
_POLL_SECONDS = 0.1
_SITES_ASKED = 3

Results = dict[int, SearchResult]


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
        self._settings = http_settings
        self._provider: Provider | None = None

    async def seeds(
        self,
        topic: str | None,
        urls: Sequence[str] = (),
        limit: int = 40,
        run: RunContext | None = None,
    ) -> ProviderResults:
        """Pages on the topic. Without one, or a provider of words, pages about the URLs' sites.

        A `run` that waits for the answer bounds its time, shows the wait, and can interrupt it.
        """
        sites = list(dict.fromkeys(site_of(host_name(url)) for url in urls))[:_SITES_ASKED]

        def questions(provider: Provider) -> list[ResultPages]:
            if topic and (provider.searches_words or not sites):
                return [provider.search(topic)]
            return [provider.about(site) for site in sites]

        was_working = not self.has_failed
        found = await self._ask(questions, limit, run)
        if was_working and not (found.results or found.notes):
            found.notes.append(f"{self.name} found no pages; try other words, or give a URL")
        return found

    async def about(
        self, domain: str, limit: int = 20, run: RunContext | None = None
    ) -> ProviderResults:
        """Pages that mention the domain or lie on it, for reverse searching."""
        return await self._ask(lambda provider: [provider.about(domain)], limit, run)

    async def _ask(
        self, questions: Callable[[Provider], list[ResultPages]], limit: int, run: RunContext | None
    ) -> ProviderResults:
        if self.has_failed:
            return ProviderResults([], [])
        results: Results = {}
        try:
            provider = self._provider = self._provider or open_provider(self.name, self._settings)
            note = await _Question(provider, results, run).ask(questions(provider), limit)
        except ProviderError as error:
            note = error.with_flags
        self.has_failed = note is not None
        return ProviderResults(list(results.values()), [note] if note else [])


class _Question:
    """Gathers results for as long as the provider and the run allow."""

    def __init__(self, provider: Provider, results: Results, run: RunContext | None) -> None:
        self._provider = provider
        self._results = results
        self._run = run
        self._seconds_at_start = self._seconds_left
        provider.may_wait = self._may_wait

    async def ask(self, asked: list[ResultPages], limit: int) -> str | None:
        """Returns why it was given up, if it was."""
        gathering = asyncio.create_task(self._gather(asked, limit))
        deadline = time.monotonic() + SECONDS
        try:
            while not (await asyncio.wait([gathering], timeout=_POLL_SECONDS))[0]:
                deadline = max(deadline, self._provider.busy_until + SECONDS)
                if note := self._why_give_up(deadline):
                    return note
            gathering.result()
            return None
        finally:
            gathering.cancel()
            await asyncio.wait([gathering])

    async def _gather(self, asked: list[ResultPages], limit: int) -> None:
        results = self._results
        for done, pages in enumerate(asked, 1):
            share = limit * done // len(asked)
            while len(results) < share and (page := await anext(pages, None)) is not None:
                for result in page:
                    if len(results) < share:
                        results.setdefault(url_key(result.url), result)

    def _why_give_up(self, deadline: float) -> str | None:
        name = self._provider.name
        if time.monotonic() > deadline:
            return f"{name} took over {SECONDS:g} s; try later, or name another provider"
        if self._seconds_to_spare <= 0:
            return f"{name} was cut short by --max-time; allow more time, or give a URL"
        if self._run and not self._run.report_waiting(self._activity()):
            return f"{name} had not answered yet."
        return None

    def _activity(self) -> str:
        provider = self._provider
        wait = math.ceil(provider.busy_until - time.monotonic())
        if wait <= 0:
            return f"Asking {provider.name} for pages"
        countdown = f"{provider.name} asks us to wait {wait} s more"
        return f"{countdown}; {provider.advice}" if provider.advice else countdown

    def _may_wait(self, seconds: float) -> bool:
        """A long wait is worth it only with nothing to crawl, and with a run to count it down."""
        longest = _LONG_WAIT if self._run and not self._results else SHORT_WAIT
        return seconds <= min(longest, self._seconds_to_spare)

    @property
    def _seconds_left(self) -> float:
        return self._run.stats.time_left if self._run else math.inf

    @property
    def _seconds_to_spare(self) -> float:
        """Once there are results, half of the time is kept for fetching them."""
        left = self._seconds_left
        return left - self._seconds_at_start / 2 if self._results and left < math.inf else left
