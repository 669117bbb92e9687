"""Running a live search, and reporting each better list of hits as it comes."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Event

from salticid.api.options import CrawlOptions, settings_from
from salticid.api.running import Launcher
from salticid.core.errors import BusyError
from salticid.core.progress import Progress
from salticid.core.text import one_line
from salticid.core.url import url_key
from salticid.ml.words import guess_language, word_table
from salticid.net.providers import choose_provider
from salticid.search.documents import source_of
from salticid.search.embeddings import embedder_for
from salticid.search.engine import cache_key, engine_for
from salticid.search.hits import HitList
from salticid.search.live import LinkMatcher, LiveCrawler, ScoredLink, is_finished
from salticid.search.paging import results_page
from salticid.search.query import parse
from salticid.search.results import Hit, Results, SearchRequest
from salticid.search.searcher import Searcher
from salticid.search.sought import Sought
from salticid.search.subjects import Subject
from salticid.store.folder import DATABASE, reading

_PAGES = 20
_SECONDS = 30
_UPDATE_SECONDS = 0.5
_BUSY = "Another salticid is writing to the collection, so this answer is from what is stored."


class LiveSearch:
    """One live search: its crawl, and its results of stored hits and unfetched links."""

    found: HitList
    """The latest answer, and below its key in the log, so that the user can go on reading it."""
    key: tuple[str, str]

    def __init__(
        self,
        folder: Path,
        request: SearchRequest,
        on_update: Callable[[Results], None] | None,
        subjects: Sequence[Subject],
    ) -> None:
        self._subjects = subjects
        self._folder = folder
        self._engine = engine_for(folder)
        self._request = request
        self._on_update = on_update
        self._links: dict[int, ScoredLink] = {}
        self._shown: list[tuple[str, str]] | None = None
        self._shown_at = 0.0
        self._fetched = 0

    def run(self, provider: str | None, options: CrawlOptions) -> Results:
        # Bad options and an unknown provider are reported before any work.
        settings_from(options)
        provider = provider and choose_provider(provider)
        stop, report = options.get("stop") or Event(), options.get("on_progress")

        def on_progress(progress: Progress) -> None:
            self._fetched = progress.pages
            if report:
                report(progress)
            if time.monotonic() - self._shown_at >= _UPDATE_SECONDS:
                self._update()

        budgeted = options | CrawlOptions(stop=stop, on_progress=on_progress)
        if options.get("max_pages") is None and options.get("max_time") is None:
            budgeted |= CrawlOptions(max_pages=_PAGES, max_time=_SECONDS)
        crawler = self._crawler(provider, stop)
        try:
            notes = Launcher(self._folder, crawler, budgeted).run().notes
        except BusyError:
            notes = (_BUSY,)
        results = self._results(is_last=True)
        results = replace(results, notes=(*notes, *results.notes))
        if self._on_update:
            self._on_update(results)
        return results

    def _crawler(self, provider: str | None, stop: Event) -> LiveCrawler:
        request = self._request
        profession_vector, has_hits = None, False
        if (self._folder / DATABASE).exists():
            stored = self._engine.with_searcher(partial(self._engine.find, request))
            has_hits = bool(stored.entries) and not stored.is_corrected
        if profession := request.profession:
            profession_vector = word_table(guess_language(profession)).encode([profession])[0]
        embedder = embedder_for(None if request.text.isascii() else guess_language(request.text))
        matcher = LinkMatcher(parse(request.text), embedder, profession_vector)
        return LiveCrawler(matcher, provider, has_hits, self._add_links, stop)

    def _add_links(self, links: list[ScoredLink]) -> None:
        self._links |= {url_key(scored.link.url): scored for scored in links}
        self._update()

    def _update(self) -> None:
        if self._on_update is None:
            return
        results = self._results(is_last=False)
        self._shown_at = time.monotonic()
        listed = [(hit.kind, hit.url) for hit in results.hits]
        if listed != self._shown:
            self._shown = listed
            self._on_update(results)

    def _results(self, is_last: bool) -> Results:
        """Unopened links get a third of the list while the crawl runs, and then what is left."""
        limit = self._request.limit
        with reading(self._folder) as store:
            links = [each for key, each in self._links.items() if not is_finished(store.db, key)]
        # A link has no subject until it is opened.
        links = [] if self._request.subject else links
        links = [each for each in links if self._request.source in (None, source_of(each.link.url))]
        links.sort(key=lambda scored: -scored.score)
        # A word that no stored page has may be on the web, so it is not corrected away.
        request = replace(self._request, exact=bool(self._links))

        def work(searcher: Searcher) -> Results:
            self.found = self._engine.find(request, searcher, self._subjects)
            self.key = cache_key(self._request, searcher)
            stored = results_page(request, self.found, searcher)
            room = max(limit - len(stored.hits), 0 if is_last else limit // 3)
            link_hits = [self._hit(scored, searcher) for scored in links[:room]]
            hits = (*stored.hits[: limit - len(link_hits)], *link_hits)
            return replace(
                stored, hits=hits, total=stored.total + len(links), fetched=self._fetched
            )

        return self._engine.with_searcher(work)

    def _hit(self, scored: ScoredLink, searcher: Searcher) -> Hit:
        link = scored.link
        snippet = Sought(parse(self._request.text), searcher).highlighter.snippet(link.context)
        return Hit(
            url=link.url,
            title=one_line(link.text),
            snippet=snippet.text,
            highlights=snippet.highlights,
            score=round(scored.score, 4),
            kind="link",
            source=source_of(link.url),
            reasons=("not opened yet; its address and description fit the query",),
        )
