"""Live search: scoring unfetched links against a query, and crawling the best of them.

The crawler's queue lasts for one run, but the pages that it fetches stay in the collection.
"""

import asyncio
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from threading import Event
from typing import NamedTuple

import msgspec
import numpy as np
import Stemmer

from salticid.core.crawl import Candidate, Source
from salticid.core.page import Link
from salticid.core.patterns import site_name
from salticid.core.progress import StopReason
from salticid.core.settings import Bounds, Settings
from salticid.core.text import counted
from salticid.core.url import url_key
from salticid.crawlers import registry
from salticid.engine.crawler import Crawler, Policy, Scorer
from salticid.engine.provider_search import ProviderResults, ProviderSearch
from salticid.engine.request import Request
from salticid.engine.scope import Scope
from salticid.ml.vectors import Floats
from salticid.search.analysis import words_of
from salticid.search.documents import source_of
from salticid.search.embeddings import Embedder
from salticid.search.index import url_words
from salticid.search.query import Query
from salticid.store.folder import Store
from salticid.store.urls import State

_WORDS_SHARE = 0.55
_PROFESSION_BOOST = 0.6
_MAX_SCAN_WORDS = 4
_MAX_KNOWN_LINKS = 3000
_SCAN_SECONDS = 1.0
_SCAN_BATCH = 2000
COMMAND = "live"
_MAX_SEEDS = 50
_CAUSES_TOLD = 3
_PROVIDER_RESULTS = 20
_POLL_SECONDS = 0.1
_MIN_SCORE = 0.25
_PAGE_LENGTH = 2000
_LINKS_READ = 500
_LINKS_TAKEN = 10
_OWN_SHARE, _CONTEXT_SHARE, _PAGE_SHARE = 0.7, 0.15, 0.15
_CONCURRENCY = 4
_FOR_GOOD = "reason GLOB 'HTTP 4*' AND reason NOT IN ('HTTP 408', 'HTTP 429')"


class ScoredLink(NamedTuple):
    """An unfetched link, and how well it matches the query."""

    link: Link
    score: float
    parent: int | None = None
    """The key of a page that holds the link. A provider's result has none."""


class LinkMatcher:
    """Scores short texts, such as links' anchors and URLs, against a query without an index."""

    def __init__(self, query: Query, embedder: Embedder, profession_vector: Floats | None) -> None:
        self.text = query.text
        self._query = query
        self._table = embedder.table
        self._stemmer = Stemmer.Stemmer("english")
        self._weights = {self._stemmer.stemWord(w): embedder.weight(w) for w in query.words}
        self._query_vector = embedder.table.encode([query.text])[0]
        self._profession = profession_vector

    def __call__(self, texts: Sequence[str]) -> list[float]:
        vectors = self._table.encode(texts)
        held = np.array([self._share_of_words(text) for text in texts], np.float32)
        similarity = np.maximum(vectors @ self._query_vector, 0)
        scores = _WORDS_SHARE * held + (1 - _WORDS_SHARE) * similarity
        if self._profession is not None:
            scores *= 1 + _PROFESSION_BOOST * np.maximum(vectors @ self._profession, 0)
        return list(map(float, scores))

    def rank(self, links: Iterable[tuple[Link, int | None]]) -> list[ScoredLink]:
        """Score the links that the query's conditions allow: the best first, each URL once."""
        allowed = [(link, parent) for link, parent in links if self._allows(link)]
        scores = self([f"{_describe(link)} {link.context}" for link, _ in allowed])
        firsts: dict[int, ScoredLink] = {}
        for (link, parent), score in sorted(zip(allowed, scores, strict=True), key=lambda x: -x[1]):
            firsts.setdefault(url_key(link.url), ScoredLink(link, score, parent))
        return list(firsts.values())

    def known_links(self, db: sqlite3.Connection) -> list[ScoredLink]:
        """Rank the links that the collection has seen and not fetched."""
        stems = sorted(self._weights, key=lambda stem: -self._weights[stem])[:_MAX_SCAN_WORDS]
        # A stem may end in a letter that the word lacks: "fli" for "fly".
        roots = [stem.removesuffix("i") or stem for stem in stems if self._weights[stem] > 0.5]
        if not roots:
            return []
        found = chain(_queued_links(db, roots), _links_on_pages(db, roots))
        firsts = {(link.url, link.text): (link, parent) for link, parent in found}
        unfetched = (pair for pair in firsts.values() if not is_finished(db, url_key(pair[0].url)))
        return self.rank(islice(unfetched, _MAX_KNOWN_LINKS))

    def _share_of_words(self, text: str) -> float:
        stems = set(self._stemmer.stemWords(words_of(text)))
        held = sum(weight for stem, weight in self._weights.items() if stem in stems)
        return held / (sum(self._weights.values()) or 1)

    def _allows(self, link: Link) -> bool:
        host, sites = source_of(link.url), []
        for condition in self._query.conditions:
            if condition.name == "site":
                name = condition.value.partition("/")[0].rsplit(":", 1)[0]
                is_met = f".{host}".endswith(f".{name}")
                sites += [] if condition.is_negated else [is_met]
            else:
                phrase, words = (" ".join(words_of(t)) for t in (condition.value, _describe(link)))
                is_met = condition.name == "phrase" and f" {phrase} " in f" {words} "
            if is_met and condition.is_negated:
                return False
        return any(sites) or not sites


def is_finished(db: sqlite3.Connection, key: int) -> bool:
    """Whether the page needs no request: it is stored or redirected, or it failed for good."""
    query = (
        "SELECT 1 FROM pages WHERE key = :key UNION ALL"
        " SELECT 1 FROM urls WHERE key = :key AND (state IN ('fetched', 'redirected')"
        f" OR state = 'failed' AND {_FOR_GOOD})"
    )
    return db.execute(query, {"key": key}).fetchone() is not None


class _LowConcurrency(Scorer):
    def max_concurrency(self) -> int:
        return _CONCURRENCY


@dataclass(eq=False)
class LiveCrawler(Crawler):
    """Opens the links that best fit a query, and goes on from the best pages.

    A provider is asked if it is named, or if the collection has nothing to go on.
    """

    name = COMMAND
    policy = Policy(refresh="own", detects_logout=False, catches_errors=False)
    scorer = _LowConcurrency()

    matcher: LinkMatcher
    provider: str | None
    has_hits: bool
    """Whether the collection answers the query already."""
    on_links: Callable[[list[ScoredLink]], None]
    stop_event: Event

    def __post_init__(self) -> None:
        self._priorities: dict[str, float] = {}
        self._provider_task: asyncio.Task[ProviderResults] | None = None
        self._notes: list[str] = []

    def on_setup(self, store: Store, settings: Settings) -> None:
        self._search = ProviderSearch(self.provider, settings.http_settings)
        _delete_urls(store, "queued", "skipped")
        passing = f"DELETE FROM urls WHERE command = ? AND state = 'failed' AND NOT ({_FOR_GOOD})"
        store.db.execute(passing, (COMMAND,))

    def make_scope(self, store: Store, bounds: Bounds, seeds: Sequence[Request]) -> Scope:
        """A private host is open only if the user gave it to an earlier crawl."""
        commands = (kind.command for kind in registry.KINDS)
        hosts = [host for name in commands for host in store.facts.get(f"{name}.hosts", [])]
        return Scope(bounds, map(site_name, hosts), hosts)

    def on_open(self) -> None:
        links = self.matcher.known_links(self.context.store.db)
        taken = self._enqueue_best([scored for scored in links if scored.score >= _MIN_SCORE])
        if self.matcher.text and (self.provider or not (taken or self.has_hits)):
            question = self._search.seeds(self.matcher.text, limit=_PROVIDER_RESULTS)
            self._provider_task = asyncio.create_task(question)

    def on_page(self, request: Request, data: None) -> Iterator[Request]:
        page, match = request.fetched.content, self.matcher
        links = [] if page.nofollow else [link for link in page.links if not link.nofollow]
        links = links[:_LINKS_READ]
        (page_score,) = match([f"{page.title}. {page.text[:_PAGE_LENGTH]}"])
        own_scores = match([_describe(link) for link in links])
        context_scores = match([link.context for link in links])
        scores = [
            _OWN_SHARE * own + link.in_main * (_CONTEXT_SHARE * around + _PAGE_SHARE * page_score)
            for link, own, around in zip(links, own_scores, context_scores, strict=True)
        ]
        best = sorted(zip(scores, links, strict=True), key=lambda pair: -pair[0])
        for score, link in best[:_LINKS_TAKEN]:
            if score >= _MIN_SCORE and self._raise_priority(link.url, score):
                yield Request(link.url, priority=score, anchor=link.text)

    async def on_turn(self, is_idle: bool) -> None:
        """The provider is waited for only when there is nothing else to do."""
        if self._provider_task is None:
            return
        while is_idle and not (self._provider_task.done() or self._is_over()):
            await asyncio.wait([self._provider_task], timeout=_POLL_SECONDS)
        if self._provider_task.done():
            found, self._provider_task = self._provider_task.result(), None
            self._notes += found.notes
            links = (Link(each.url, each.title, each.description) for each in found.results)
            self._enqueue_best(self.matcher.rank((link, None) for link in links))

    def on_close(self, reason: StopReason) -> list[str]:
        if self._provider_task:
            self._provider_task.cancel()
            self._notes.append(f"{self._search.name} did not answer in time.")
        causes = filter(None, map(self.context.why_not_fetched, self._priorities))
        for cause, count in Counter(causes).most_common(_CAUSES_TOLD):
            cause = cause.replace(" with --retry-failed", "")  # the next live search does so
            self._notes.append(f"{counted(count, 'link')} could not be opened: {cause}.")
        # What was not opened must not count as queued, nor steer the next search.
        _delete_urls(self.context.store, "queued")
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
        if priority <= self._priorities.get(url, 0) or is_finished(self.context.store.db, key):
            return False
        self._priorities[url] = priority
        return True

    def _is_over(self) -> bool:
        return self.stop_event.is_set() or self.context.stats.out_of_time

    def _enqueue_best(self, links: list[ScoredLink]) -> list[ScoredLink]:
        """Show and queue the best of those that the scope allows."""
        taken = list(islice(filter(self._is_in_scope, links), _MAX_SEEDS))
        for link, score, parent in taken:
            source: Source = "provider" if parent is None else "link"
            priority = max(score, _MIN_SCORE)
            if self._raise_priority(link.url, priority):
                request = Request(
                    link.url, priority=priority, parent=parent, anchor=link.text, source=source
                )
                self.context.enqueue(request)
        self.on_links(taken)
        return taken

    def _is_in_scope(self, scored: ScoredLink) -> bool:
        return not self.context.scope.refusal(Candidate(url_key(scored.link.url), scored.link.url))


def _describe(link: Link) -> str:
    return f"{link.text} {url_words(link.url).partition('/')[2]}"


def _queued_links(db: sqlite3.Connection, roots: list[str]) -> Iterator[tuple[Link, int | None]]:
    """The queue is scanned too, since sitemaps list URLs that no page links to."""
    select = "SELECT url, anchor, parent FROM urls NOT INDEXED"
    condition = "state = 'queued' AND form_data IS NULL AND source IN ('sitemap', 'link')"
    rows = _scan(db, select, "urls", condition, "url || ' ' || anchor", roots)
    return ((Link(url, anchor), parent) for url, anchor, parent in rows)


def _links_on_pages(db: sqlite3.Connection, roots: list[str]) -> Iterator[tuple[Link, int | None]]:
    select = "SELECT unpack(links), (SELECT key FROM pages WHERE id = page) FROM links"
    for links, key in _scan(db, select, "links", "1", "unpack(links)", roots):
        for url, text in msgspec.json.decode(links):
            described = f"{url} {text}".lower()
            if any(root in described for root in roots):
                yield Link(url, text), key


def _scan(
    db: sqlite3.Connection, select: str, table: str, condition: str, text: str, roots: list[str]
) -> Iterator[sqlite3.Row]:
    """The rows whose text holds a root, the newest first, for as long as a user would wait."""
    deadline = time.monotonic() + _SCAN_SECONDS
    holds = " OR ".join(f"{text} LIKE ?" for _ in roots)
    query = f"{select} WHERE rowid > ? AND rowid <= ? AND {condition} AND ({holds})"
    (last,) = db.execute(f"SELECT coalesce(max(rowid), 0) FROM {table}").fetchone()
    for end in range(last, 0, -_SCAN_BATCH):
        yield from db.execute(query, (end - _SCAN_BATCH, end, *(f"%{root}%" for root in roots)))
        if time.monotonic() > deadline:
            break


def _delete_urls(store: Store, *states: State) -> None:
    rows = [(COMMAND, state) for state in states]
    store.db.executemany("DELETE FROM urls WHERE command = ? AND state = ?", rows)
