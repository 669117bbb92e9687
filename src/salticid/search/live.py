"""The crawler of a live search. Its queue lasts one run; the pages that it opens stay."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Event

from salticid.core.crawl import Candidate, Source
from salticid.core.page import Link
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.url import url_key
from salticid.crawlers import registry
from salticid.engine.crawler import Crawler, Policy
from salticid.engine.provider_search import ProviderResults, ProviderSearch
from salticid.engine.request import Request
from salticid.engine.scope import Scope, site_name
from salticid.engine.scorer import Scorer
from salticid.search.leads import Fitter, Lead, SettledKeys, describe
from salticid.store.folder import Store
from salticid.store.urls import State

COMMAND = "live"
_FIRST_LEADS = 50
_PROVIDER_RESULTS = 20
_PATIENCE = 0.1

PROMISING = 0.25

_PAGE_LENGTH = 2000
_LINKS_READ = 500
_LINKS_TAKEN = 10
_OWN_SHARE, _CONTEXT_SHARE, _PAGE_SHARE = 0.7, 0.15, 0.15
_AT_ONCE = 4


class _FewAtOnce(Scorer):
    def max_concurrency(self) -> int:
        return _AT_ONCE


@dataclass(frozen=True)
class LiveSpec:
    """One live search: its query, and where to report the links that fit it."""

    fitter: Fitter
    provider: str | None
    has_hits: bool
    """Whether the collection answers the query already."""
    on_leads: Callable[[list[Lead]], None]
    stop: Event


class LiveCrawler(Crawler):
    """Opens the links that best fit a query, and goes on from the best pages.

    A provider is asked if it is named, or if the collection has nothing to go on.
    """

    name = COMMAND
    policy = Policy(refresh="own", detects_logout=False, catches_errors=False)
    scorer = _FewAtOnce()

    def __init__(self, spec: LiveSpec) -> None:
        self._spec = spec
        self._priorities: dict[int, float] = {}
        self._asking: asyncio.Task[ProviderResults] | None = None
        self._notes: list[str] = []

    def on_setup(self, store: Store, settings: Settings) -> None:
        self._provider = ProviderSearch(self._spec.provider, settings.http_settings)
        _forget(store, "queued", "skipped")
        self._stored = SettledKeys(store.db)

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        """A private host is open only if the user gave it to an earlier crawl."""
        commands = (kind.command for kind in registry.KINDS)
        hosts = [host for name in commands for host in store.facts.get(f"{name}.hosts", [])]
        return Scope(bounds, map(site_name, hosts), hosts)

    def on_open(self) -> None:
        spec = self._spec
        leads = spec.fitter.known_leads(self.context.store.db)
        taken = self._take([lead for lead in leads if lead.fit >= PROMISING])
        if spec.fitter.text and (spec.provider or not (taken or spec.has_hits)):
            question = self._provider.seeds(spec.fitter.text, limit=_PROVIDER_RESULTS)
            self._asking = asyncio.create_task(question)

    def on_page(self, request: Request, data: None) -> Iterator[Request]:
        page, fit = request.fetched.content, self._spec.fitter
        links = [] if page.nofollow else [link for link in page.links if not link.nofollow]
        links = links[:_LINKS_READ]
        (page_fit,) = fit([f"{page.title}. {page.text[:_PAGE_LENGTH]}"])
        own_fits = fit([describe(link) for link in links])
        context_fits = fit([link.context for link in links])
        scores = [
            _OWN_SHARE * own + link.in_main * (_CONTEXT_SHARE * around + _PAGE_SHARE * page_fit)
            for link, own, around in zip(links, own_fits, context_fits, strict=True)
        ]
        best = sorted(zip(scores, links, strict=True), key=lambda pair: -pair[0])
        for score, link in best[:_LINKS_TAKEN]:
            if score >= PROMISING and self._raise_priority(link.url, score):
                yield Request(link.url, priority=score, anchor=link.text)

    async def on_turn(self, is_idle: bool) -> None:
        """The provider is waited for only when there is nothing else to do."""
        if self._asking is None:
            return
        while is_idle and not (self._asking.done() or self._is_over()):
            await asyncio.wait([self._asking], timeout=_PATIENCE)
        if self._asking.done():
            found, self._asking = self._asking.result(), None
            self._notes += found.notes
            links = (Link(each.url, each.title, each.description) for each in found.results)
            self._take(self._spec.fitter.leads((link, None) for link in links))

    def on_close(self, reason: StopReason) -> list[str]:
        if self._asking:
            self._asking.cancel()
            self._notes.append(f"{self._provider.name} did not answer in time.")
        # What was not opened must not count as queued, nor steer the next search.
        _forget(self.context.store, "queued")
        if not self.context.stats.requests and reason == "finished" and not self._notes:
            return [
                "No unopened link fits the query; --provider NAME asks a search engine for more."
            ]
        return self._notes

    def why_failed(self) -> None:
        """The search still answers from what is stored."""

    def _raise_priority(self, url: str, priority: float) -> bool:
        """Whether to ask for the URL: it is not stored, and was not asked for as urgently."""
        key = url_key(url)
        if priority <= self._priorities.get(key, 0) or key in self._stored:
            return False
        self._priorities[key] = priority
        return True

    def _is_over(self) -> bool:
        return self._spec.stop.is_set() or self.context.stats.out_of_time

    def _take(self, leads: list[Lead]) -> list[Lead]:
        """Show and queue the best of those that the scope allows."""
        taken = list(islice(filter(self._is_in_scope, leads), _FIRST_LEADS))
        for link, fit, parent in taken:
            source: Source = "provider" if parent is None else "link"
            priority = max(fit, PROMISING)
            if self._raise_priority(link.url, priority):
                self.context.enqueue(
                    Request(
                        link.url, priority=priority, parent=parent, anchor=link.text, source=source
                    )
                )
        self._spec.on_leads(taken)
        return taken

    def _is_in_scope(self, lead: Lead) -> bool:
        return not self.context.scope.refusal(Candidate(url_key(lead.link.url), lead.link.url))


def _forget(store: Store, *states: State) -> None:
    rows = [(COMMAND, state) for state in states]
    store.db.executemany("DELETE FROM urls WHERE command = ? AND state = ?", rows)
