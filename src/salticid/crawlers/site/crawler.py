"""The mission of `crawl`: toward a topic, or through whole sites."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from salticid.core.crawl import FIRST, Candidate, FetchedPage, Rating
from salticid.core.errors import UsageError
from salticid.core.fetch import Failure, Sitemap
from salticid.core.progress import StopReason
from salticid.core.settings import Settings
from salticid.core.url import origin_of, url_key, web_url
from salticid.crawlers.site.provider_seeds import SeedFinder
from salticid.crawlers.topic.trainer import TopicTrainer, settle_topic
from salticid.engine import refresh, seeds
from salticid.engine.crawler import Mission, Notify
from salticid.engine.run import Run
from salticid.engine.scorer import Scorer
from salticid.store.folder import Store
from salticid.store.urls import Urls

COMMAND = "crawl"
NO_SEEDS = "there is nowhere to start; give a URL, or a --topic to search for"


class BreadthFirst(Scorer):
    reads_context = False

    def observe(self, visit: FetchedPage) -> Rating:
        self.appraise([candidate for _, candidate in visit.leads])
        return Rating()

    def appraise(self, candidates: Sequence[Candidate]) -> None:
        for candidate in candidates:
            candidate.score = -candidate.depth


class CrawlOrder(Struct, frozen=True):
    seeds: list[str]
    topic: str | None = None
    examples: dict[str, bool] = {}
    """Whether each URL is relevant."""
    retopic: bool = False
    provider: str | None = None


def prepare(store: Store, order: CrawlOrder, settings: Settings, notify: Notify) -> "CrawlMission":
    starts = [*order.seeds, *(url for url, relevant in order.examples.items() if relevant)]
    is_resumed = not starts and store.facts.get("crawl.bounds") is not None
    if not (starts or is_resumed or order.topic or store.topic):
        raise UsageError(NO_SEEDS)
    is_by_example = order.topic is None and store.topic is None and order.examples
    if is_by_example and not any(order.examples.values()):
        raise UsageError("a --counterexample needs a topic; add --topic or an --example")
    settle_topic(store, "" if is_by_example else order.topic, order.retopic)
    strategy = make_strategy(store.topic, notify)
    tutor = None if store.topic is None else TopicTrainer(store, strategy)
    if tutor:
        from salticid.crawlers.databases.retopic import follow_topic

        tutor.resume(Urls(store.db, COMMAND))
        follow_topic(store, notify)
    if settings.refresh:
        refresh.begin_round(store, COMMAND, settings.full)
    bounds = seeds.remembered_bounds(store, COMMAND, settings.bounds, is_resumed)
    if store.topic is None:
        bounds = replace(bounds, same_site=True)
    scope = seeds.open_scope(store, COMMAND, bounds, starts, list(order.examples))
    return CrawlMission(Run(store, COMMAND, strategy, settings, scope), order, tutor)


def make_strategy(topic: str | None, notify: Notify) -> Scorer:
    if topic is None:
        return BreadthFirst()
    from salticid.crawlers.topic.scorer import TopicScorer
    from salticid.ml.encoder import load_encoder

    return TopicScorer(topic, load_encoder(notify))


class CrawlMission(Mission):
    def __init__(self, parts: Run, order: CrawlOrder, tutor: TopicTrainer | None) -> None:
        super().__init__(parts)
        self._order = order
        self._tutor = tutor
        self._untaught: dict[str, bool] = parts.store.facts.get("crawl.untaught", {})
        self._untaught |= order.examples
        self._mapped: set[str] = set()
        self._revisits = refresh.Revisits(parts) if refresh.has_begun(parts.store) else None
        self._finder = SeedFinder(parts, order.provider, order.seeds, bool(order.examples))

    def begin(self) -> None:
        parts, examples = self.parts, self._order.examples
        parts.frontier.warm_up()
        seeds.queue_seeds(parts, self._order.seeds, "seed")
        # Examples go first, so that the seeds' links are judged by them.
        seeds.queue_seeds(parts, [url for url in examples if examples[url]], "example", 2 * FIRST)
        counterexamples = [url for url in examples if not examples[url]]
        seeds.queue_seeds(parts, counterexamples, "counterexample", 2 * FIRST)
        self._teach_examples()

    async def replenish(self, is_idle: bool) -> None:
        await self._finder.search_once()

    def headers_for(self, candidate: Candidate) -> dict[str, str]:
        return self._revisits.headers_for(candidate) if self._revisits else {}

    def after_failure(self, candidate: Candidate, failure: Failure) -> None:
        if self._revisits and failure.reason in refresh.GONE:
            self._revisits.gone(candidate)

    def after_redirect(self, candidate: Candidate, target: str) -> None:
        if self._revisits and url_key(target) != candidate.key:
            self._revisits.gone(candidate)

    def after_sitemap(self, sitemap: Sitemap) -> None:
        if self._revisits:
            self._revisits.heed(sitemap)

    def before_page(self, visit: FetchedPage, response: int) -> None:
        if self._revisits:
            self._revisits.compare(visit.candidate, visit.reading, response)
            if self._tutor and visit.candidate.key in self._tutor.marked:
                self._tutor.doubt_all()

    def after_page(self, visit: FetchedPage, response: int) -> None:
        source = visit.candidate.source
        if source in ("example", "counterexample"):
            self._teach_examples()
        if source == "seed" and self.parts.scope.bounds.max_depth != 0:
            self._queue_sitemaps(visit.reading.url)

    def before_commit(self) -> None:
        self.parts.store.facts.put("crawl.untaught", self._untaught)
        if self._tutor:
            self._tutor.take_marks()

    def end(self, reason: StopReason) -> list[str]:
        self._teach_examples()
        if self._tutor and reason != "interrupted":
            self._tutor.judge()
        notes = list(self._finder.notes)
        if self._revisits and self.parts.settings.refresh:
            notes.append(self._revisits.summary())
        for url in list(self._untaught):
            if cause := seeds.why_not_fetched(self.parts, url):
                notes.append(f"Could not learn from {url}: {cause}.")
                del self._untaught[url]
        return notes

    def failure(self, reason: StopReason) -> str | None:
        if self.parts.tally.pages or reason in ("interrupted", "blocked"):
            return None
        if self._finder.failure:
            return self._finder.failure
        examples = [url for url, relevant in self._order.examples.items() if relevant]
        return seeds.why_none_was_fetched(self.parts, self._order.seeds or examples)

    def _teach_examples(self) -> None:
        """An example becomes a mark once its page is in. A mark made by hand outranks it."""
        if self._tutor is None:
            return
        for url, relevant in list(self._untaught.items()):
            entry = self.parts.urls.destination(url_key(url))
            if entry and entry.state == "fetched":
                if entry.candidate.key not in self._tutor.marked:
                    self._tutor.marks.put(entry.candidate.url, relevant)
                del self._untaught[url]
        self._tutor.take_marks()

    def _queue_sitemaps(self, url: str) -> None:
        origin = origin_of(url)
        if origin in self._mapped:
            return
        self._mapped.add(origin)
        rules = self.parts.robots.rules(url)
        named = [web_url(url, location) for location in (rules.sitemaps if rules else [])]
        self.parts.intake.add_sitemaps(
            [each for each in named if each] or [f"{origin}/sitemap.xml"]
        )
