"""The mission of a live search. Its queue lasts one run; the pages that it opens stay."""

import asyncio
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from itertools import islice
from threading import Event

from salticid.core.crawl import Candidate, FetchedPage, Rating, Request, Source
from salticid.core.page import Link
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.url import url_key
from salticid.engine.crawler import Mission
from salticid.engine.provider_search import ProviderResults, ProviderSearch
from salticid.engine.run import Run
from salticid.engine.scope import Scope, site_name
from salticid.engine.scorer import Scorer
from salticid.search.leads import Fitter, Lead, SettledKeys, describe
from salticid.store.folder import Store
from salticid.store.urls import State

COMMAND = "live"
_FIRST_LEADS = 50
_PROVIDER_RESULTS = 20
_PATIENCE = 0.1
_CRAWLING_COMMANDS = ("crawl", "forum", "forms")

Fit = Callable[[Sequence[str]], list[float]]
"""How well each text answers the query, from 0 to 1."""

PROMISING = 0.25

_PAGE_LENGTH = 2000
_LINKS_READ = 500
_LINKS_TAKEN = 10
_OWN_SHARE, _CONTEXT_SHARE, _PAGE_SHARE = 0.7, 0.15, 0.15
_AT_ONCE = 4


class LiveStrategy(Scorer):
    follows_links = False

    def __init__(self, fit: Fit, describe: Callable[[Link], str], stored: Container[int]) -> None:
        """`stored` holds the keys of the pages that need no request."""
        self._fit = fit
        self._describe = describe
        self._stored = stored
        self._wants: list[Request] = []
        self._scores: dict[int, float] = {}

    def offer(self, want: Request) -> None:
        """A URL is asked for again only with a better score."""
        key = url_key(want.url)
        if want.score > self._scores.get(key, 0) and key not in self._stored:
            self._scores[key] = want.score
            self._wants.append(want)

    def observe(self, visit: FetchedPage) -> Rating:
        reading, page = visit.reading, visit.candidate
        links = [] if reading.nofollow else [link for link in reading.links if not link.nofollow]
        links = links[:_LINKS_READ]
        (page_fit,) = self._fit([f"{reading.title}. {reading.text[:_PAGE_LENGTH]}"])
        own_fits = self._fit([self._describe(link) for link in links])
        context_fits = self._fit([link.context for link in links])
        scores = [
            _OWN_SHARE * own + link.in_main * (_CONTEXT_SHARE * around + _PAGE_SHARE * page_fit)
            for link, own, around in zip(links, own_fits, context_fits, strict=True)
        ]
        best = sorted(zip(scores, links, strict=True), key=lambda pair: -pair[0])
        for score, link in best[:_LINKS_TAKEN]:
            if score >= PROMISING:
                self.offer(Request(link.url, score, page.key, page.depth + 1, link.text))
        return Rating()

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        """Each keeps the score that it was offered with."""

    def wants(self) -> list[Request]:
        wants, self._wants = self._wants, []
        return wants

    def width(self) -> int:
        return _AT_ONCE


@dataclass(frozen=True)
class LiveOrder:
    fitter: Fitter
    provider: str | None
    has_hits: bool
    """Whether the collection answers the query already."""
    on_leads: Callable[[list[Lead]], None]
    stop: Event


class LiveMission(Mission):
    """A provider is asked if it is named, or if the collection has nothing to go on."""

    def __init__(self, store: Store, settings: Settings, order: LiveOrder) -> None:
        self._seeder = ProviderSearch(order.provider, settings.manners)
        _forget(store, "queued", "skipped")
        self._strategy = LiveStrategy(order.fitter, describe, SettledKeys(store.db))
        # A private host is open only if the user gave it to an earlier crawl.
        hosts = [
            host for name in _CRAWLING_COMMANDS for host in store.facts.get(f"{name}.hosts", [])
        ]
        scope = Scope(settings.bounds, map(site_name, hosts), hosts)
        super().__init__(Run(store, COMMAND, self._strategy, settings, scope))
        self._order = order
        self._asking: asyncio.Task[ProviderResults] | None = None
        self._notes: list[str] = []

    def begin(self) -> None:
        order = self._order
        leads = order.fitter.known_leads(self.parts.store.db)
        taken = self._take([lead for lead in leads if lead.fit >= PROMISING])
        if order.fitter.text and (order.provider or not (taken or order.has_hits)):
            question = self._seeder.seeds(order.fitter.text, limit=_PROVIDER_RESULTS)
            self._asking = asyncio.create_task(question)

    async def replenish(self, is_idle: bool) -> None:
        """The provider is waited for only when there is nothing else to do."""
        if self._asking is None:
            return
        while is_idle and not (self._asking.done() or self._is_over()):
            await asyncio.wait([self._asking], timeout=_PATIENCE)
        if self._asking.done():
            found, self._asking = self._asking.result(), None
            self._notes += found.notes
            links = (Link(each.url, each.title, each.description) for each in found.results)
            self._take(self._order.fitter.leads((link, None) for link in links))

    def end(self, reason: StopReason) -> list[str]:
        if self._asking:
            self._asking.cancel()
            self._notes.append(f"{self._seeder.name} did not answer in time.")
        # What was not opened must not count as queued, nor steer the next search.
        _forget(self.parts.store, "queued")
        if not self.parts.tally.requests and reason == "finished" and not self._notes:
            return [
                "No unopened link fits the query; --provider NAME asks a search engine for more."
            ]
        return self._notes

    def _is_over(self) -> bool:
        return self._order.stop.is_set() or self.parts.tally.out_of_time

    def _take(self, leads: list[Lead]) -> list[Lead]:
        """Show and queue the best of those that the scope allows."""
        taken = list(islice(filter(self._is_in_scope, leads), _FIRST_LEADS))
        for link, fit, parent in taken:
            source: Source = "provider" if parent is None else "link"
            self._strategy.offer(
                Request(link.url, max(fit, PROMISING), parent, 0, link.text, source)
            )
        self._order.on_leads(taken)
        return taken

    def _is_in_scope(self, lead: Lead) -> bool:
        return not self.parts.scope.refusal(Candidate(url_key(lead.link.url), lead.link.url))


def _forget(store: Store, *states: State) -> None:
    rows = [(COMMAND, state) for state in states]
    store.db.executemany("DELETE FROM urls WHERE command = ? AND state = ?", rows)
